"""The questions that an audit answers, one a folder. registry.py lists them."""
