"""The one way to draw a span with a middle: a range with its median, or a cost with its interval."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mamcr_core.catalogue import charts as say
from mamcr_core.charts.layout import Part, bars, key, numbers, scatter, segments, stroke
from mamcr_core.charts.palette import GREY, INK, PAPER, translucent
from mamcr_core.rashomon.fit import Fit

MEDIAN = {"symbol": "diamond", "size": 9, "color": PAPER, "line": {"color": INK, "width": 1.2}}
STEADY: Part = {"unselected": {"marker": {"opacity": 1}}}  # a click on one mark must not fade the rest


def span_bars(
    places: ArrayLike, lows: ArrayLike, highs: ArrayLike, colours: Sequence[str], opacity: float = 0.65, **options: Any
) -> Part:
    """Draws a pale, outlined bar from each low to its high."""
    marker = {"color": [translucent(each, opacity) for each in colours], "line": {"color": list(colours), "width": 1}}
    return bars(np.subtract(highs, lows), places, base=numbers(lows), marker=marker, **options)


def spans(
    places: ArrayLike,
    figures: ArrayLike,
    colours: Sequence[str],
    texts: Sequence[str],
    thickness: float,
    *,
    extremes: ArrayLike | None = None,
    marker: Part = MEDIAN,
) -> list[Part]:
    """Draws a bar and a marker for each (low, middle, high), over a thin line for each pair of extremes."""
    lows, middles, highs = np.transpose(figures)
    traces = []
    if extremes is not None:
        lines = np.column_stack([extremes, places, places])
        for colour in dict.fromkeys(colours):
            traces.append(segments(*lines[np.array(colours) == colour].T, line=stroke(colour)))
    return [
        *traces,
        span_bars(places, lows, highs, colours, width=thickness, **STEADY),
        scatter(middles, places, "markers", texts, marker=marker, zorder=2, cliponaxis=False, **STEADY),
    ]


def cost_spans(costs: Sequence[Fit], colours: Sequence[str], texts: Sequence[str]) -> list[Part]:
    """Draws each cost, one a row, as a dot on its interval."""
    figures, dot = [(each.low, each.gap, each.high) for each in costs], {"size": 11, "color": list(colours)}
    return spans(np.arange(len(costs)), figures, colours, texts, 0.12, marker=dot)


def range_key() -> list[Part]:
    """Gives the legend's entries for a range's median and for its thin line."""
    return [key(say.TYPICAL, marker=MEDIAN), key(say.EXTREMES, line=stroke())]


def sampled_key(name: str) -> list[Part]:
    """Gives the legend's entries for a range that has its middle half drawn darker."""
    square = {"symbol": "square", "size": 13, "line": {"color": GREY, "width": 1.5}}
    return [
        key(name, marker=square | {"color": translucent(GREY, 0.4)}),
        key("Their middle half", marker=square | {"color": GREY}),
        key("Median", marker=MEDIAN),
    ]
