"""What every chart function returns."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mamcr_core.catalogue.wording import Said, paragraph


@dataclass(frozen=True)
class Chart:
    """A figure, with the question that it answers and the facts that answer it."""

    question: str  # what the chart answers
    says: Said | Sequence[Said | None]  # the answer, as facts, with any captions
    # Plotly's {"data": [...], "layout": {...}} in JSON values, since building a `go.Figure` is slow. It has a
    # `height`, and no title, background or font colour, so that it suits light and dark pages.
    figure: dict[str, Any]

    @property
    def said(self) -> list[Said]:
        """Lists the facts and captions of the answer."""
        return [each for each in ([self.says] if isinstance(self.says, Said) else self.says) if each]

    @property
    def sentence(self) -> str:
        """Words the answer."""
        return paragraph(self.said)


def literal(text: str) -> str:
    """Escapes users' text, since Plotly obeys tags and entities in ticks, legends and hover text.

    Pass the result as data (`text`, `hovertext`, `customdata`), never inside a `hovertemplate`.
    """
    return html.escape(text, quote=False)
