"""Findings in, a Plotly figure out."""
