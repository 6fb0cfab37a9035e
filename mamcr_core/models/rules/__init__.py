"""Rule lists: conditions, mining, the CORELS search, CBA's pruning, and the fitted list."""
