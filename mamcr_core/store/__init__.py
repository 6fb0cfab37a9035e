"""Saved audits. Nothing here reads or writes a pickle."""
