"""The parts that figures share."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mamcr_core.charts.palette import CLEAR, GRID, SLATE

Part = dict[str, Any]  # a trace, an axis, a shape or a whole figure
DIGITS = 6


def numbers(values: ArrayLike) -> Any:
    """As JSON: nested lists, with None for NaN."""
    array = np.asarray(values, float)
    return np.where(np.isfinite(array), array.round(DIGITS), None).tolist()  # type: ignore[call-overload]


def figure(traces: Iterable[Part], height: float, **layout: Any) -> Part:
    shared = {
        "height": round(height),
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "margin": {"l": 8, "r": 16, "t": 12, "b": 8},
        "hovermode": "closest",
        "hoverlabel": {"align": "left"},
        "dragmode": False,
        "showlegend": True,
        "legend": legend(),
    }
    return {"data": list(traces), "layout": shared | layout}


def legend(**options: Any) -> Part:
    """A key above the plot. Clicking it hides nothing, since most entries stand for several traces."""
    return {
        "orientation": "h",
        "x": 0,
        "xref": "container",
        "xanchor": "left",
        "y": 1,
        "yref": "container",
        "yanchor": "top",
        "traceorder": "normal",
        "bgcolor": CLEAR,
        "itemclick": False,
        "itemdoubleclick": False,
    } | options


def axis(title: str = "", **options: Any) -> Part:
    return {
        "type": "linear",
        "title": {"text": title, "standoff": 8, "font": {"size": 13}},
        "automargin": True,
        "fixedrange": True,
        "showgrid": True,
        "gridcolor": GRID,
        "zeroline": False,
    } | options


def percent_axis(title: str = "", **options: Any) -> Part:
    return axis(title, tickformat=".1~%", tickangle=0) | options


def label_axis(labels: Sequence[str], title: str = "", **options: Any) -> Part:
    """Places 0, 1, 2... with these labels, so that a name such as 2019 is never taken for a number."""
    places = {"tickmode": "array", "tickvals": list(range(len(labels))), "ticktext": list(labels)}
    return axis(title, showgrid=False, range=[-0.5, len(labels) - 0.5], **places) | options


def rows_axis(labels: Sequence[str], **options: Any) -> Part:
    """The first label on top."""
    return label_axis(labels, range=[len(labels) - 0.5, -0.5], ticklabelstandoff=6) | options


def panels(count: int, gap: float = 0.025) -> list[tuple[str, list[float]]]:
    """For panels side by side: the suffix of each one's axis names, and its part of the width."""
    width = (1 - gap * (count - 1)) / count
    starts = [index * (width + gap) for index in range(count)]
    return [(str(index + 1) if index else "", [start, min(1, start + width)]) for index, start in enumerate(starts)]


def scatter(x: ArrayLike, y: ArrayLike, mode: str, hovertext: Sequence[str] | None = None, **options: Any) -> Part:
    return {"type": "scatter", "x": numbers(x), "y": numbers(y), "mode": mode} | _trace(hovertext, options)


def bars(lengths: ArrayLike, places: ArrayLike, hovertext: Sequence[str] | None = None, **options: Any) -> Part:
    """Horizontal bars."""
    return {"type": "bar", "orientation": "h", "x": numbers(lengths), "y": numbers(places)} | _trace(hovertext, options)


def _trace(hovertext: Sequence[str] | None, options: Part) -> Part:
    hovering: Part = {"hoverinfo": "skip"} if hovertext is None else {"hoverinfo": "text", "hovertext": list(hovertext)}
    return {"showlegend": "name" in options} | hovering | options


def segments(x0: ArrayLike, x1: ArrayLike, y0: ArrayLike, y1: ArrayLike, **options: Any) -> Part:
    """Many straight lines as one trace, which a browser draws far sooner than many shapes."""
    x, y = (np.column_stack(np.broadcast_arrays(start, end, np.nan)).ravel() for start, end in ((x0, x1), (y0, y1)))
    return scatter(x, y, "lines", **options)


def key(name: str, **style: Any) -> Part:
    """An entry of the legend alone, given a `line`, a `marker` or both."""
    mode = "+".join(f"{part}s" for part in ("line", "marker") if part in style)
    return scatter([np.nan], [np.nan], mode, name=name, **style)


def swatch(name: str, colour: str) -> Part:
    return key(name, marker={"symbol": "square", "size": 12, "color": colour})


def stroke(colour: str = SLATE, dash: str = "solid", width: float = 1.5) -> Part:
    return {"color": colour, "dash": dash, "width": width}


def upright(x: float, line: Part, suffix: str = "") -> Part:
    """A line across the whole height of a panel."""
    place = {"xref": f"x{suffix}", "x0": numbers(x), "x1": numbers(x), "yref": f"y{suffix} domain", "y0": 0, "y1": 1}
    return {"type": "line", "line": line} | place


def level(y: float, line: Part) -> Part:
    """A line across the whole width."""
    return {"type": "line", "line": line, "xref": "paper", "x0": 0, "x1": 1, "y0": numbers(y), "y1": numbers(y)}


def area(colour: str, **place: Any) -> Part:
    return {"type": "rect", "fillcolor": colour, "line": {"width": 0}, "layer": "below"} | place


def note(text: str, **place: Any) -> Part:
    return {"text": text, "showarrow": False, "font": {"size": 12}} | place


def heading(text: str, domain: Sequence[float]) -> Part:
    """Above a panel."""
    return note(text, xref="paper", x=sum(domain) / 2, xanchor="center", yref="paper", y=1, yanchor="bottom")
