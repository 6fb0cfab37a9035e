"""Findings in, a document or a table file out."""
