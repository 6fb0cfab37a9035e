"""Forests and boosting, and the compiled loops that evaluate them."""
