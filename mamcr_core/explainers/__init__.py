"""One explanation method a file, and the passes they share."""
