"""What every chart function returns."""

import html
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Chart:
    question: str  # what the chart answers
    sentence: str  # the answer, computed from the data
    # Plotly's {"data": [...], "layout": {...}} in JSON values, since building a `go.Figure` is slow. It has a
    # `height`, and no title, background or font colour, so that it suits light and dark pages.
    figure: dict[str, Any]


def literal(text: str) -> str:
    """Users' text, made inert: Plotly obeys tags and entities in ticks, legends and hover text.

    Pass the result as data (`text`, `hovertext`, `customdata`), never inside a `hovertemplate`.
    """
    return html.escape(text, quote=False)
