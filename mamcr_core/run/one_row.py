"""The public names of docs/one-row.md."""

from mamcr_core.questions.one_row.measure import collect_votes, explain_row

__all__ = ["collect_votes", "explain_row"]
