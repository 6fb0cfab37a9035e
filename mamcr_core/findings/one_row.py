"""The public names of docs/one-row.md."""

from mamcr_core.questions.one_row.answer import Disagreement, RowFindings

__all__ = ["Disagreement", "RowFindings"]
