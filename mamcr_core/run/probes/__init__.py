"""Tries to break the best model's score, before anything is built on it."""
