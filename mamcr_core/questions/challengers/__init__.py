"""A few good models beside the one in use, all judged on the same rows."""
