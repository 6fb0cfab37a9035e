"""A file becomes a typed table, with a record of each decision."""
