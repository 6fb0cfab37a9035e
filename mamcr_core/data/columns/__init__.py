"""Cells become numbers, dates and categories."""
