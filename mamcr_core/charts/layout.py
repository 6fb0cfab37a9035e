"""The parts that figures share."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mamcr_core.charts.palette import CLEAR, GRID, HEAT_SCALE, HIGHLIGHT, INK, SLATE

Part = dict[str, Any]  # a trace, an axis, a shape or a whole figure
DIGITS = 6
LINE_HEIGHT = 17
NARROWEST = 690
SIDE_NOTE = "side"
_LEGEND = {
    "orientation": "h",
    "x": 0,
    "xref": "container",
    "xanchor": "left",
    "y": 1,
    "yref": "container",
    "yanchor": "top",
    "traceorder": "normal",
    "bgcolor": CLEAR,
    "itemclick": False,  # most entries stand for several traces
    "itemdoubleclick": False,
}


class SideColumn(NamedTuple):
    """Text to the right of the plot, one cell a row."""

    title: str
    cells: Sequence[str]
    width: int  # in pixels
    stays: bool = False  # on a narrow page too, since the plot cannot be read without it


def numbers(values: ArrayLike) -> Any:
    """Gives an array as JSON: nested lists of rounded numbers, with None for NaN."""
    array = np.asarray(values, float)
    return np.where(np.isfinite(array), array.round(DIGITS), None).tolist()  # type: ignore[call-overload]


def figure(
    traces: Sequence[Part], height: float, *, headroom: int = 0, columns: Sequence[SideColumn] = (), **layout: Any
) -> Part:
    """Lays traces out as a figure, whose legend adds to `height`. `headroom` is the pixels kept for headings."""
    notes, right = [*layout.pop("annotations", [])], 12
    for column in columns:
        place = {"xref": "paper", "x": 1, "xanchor": "left", "xshift": right, "align": "left"}
        place |= {} if column.stays else {"name": SIDE_NOTE}
        notes.append(note(f"<b>{column.title}</b>", yref="paper", y=1, yanchor="bottom", **place))
        notes += [note(cell, y=row, **place) for row, cell in enumerate(column.cells)]
        right += column.width
        headroom = max(headroom, LINE_HEIGHT * (1 + column.title.count("<br>")))
    legend = legend_height([trace["name"] for trace in traces if "name" in trace])
    if columns and not legend:
        legend = LINE_HEIGHT  # the download button takes this corner
    shared = {
        "height": round(height) + legend,
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "margin": {"l": 8, "r": max(20, right), "t": 8 + legend + headroom, "b": 8},
        "hovermode": "closest",
        "hoverlabel": {"align": "left"},
        "dragmode": False,
        "annotations": notes,
        "showlegend": True,
        "legend": dict(_LEGEND),
    }
    return {"data": list(traces), "layout": shared | layout}


def legend_height(names: Sequence[str], width: int = NARROWEST) -> int:
    """Estimates a legend's height in pixels. Plotly makes room for a legend, but not for headings under it."""
    widths = [48 + 6 * len(name) for name in names]
    if not widths:
        return 0
    lines = 1 if sum(widths) <= width else -(-len(widths) // max(1, width // max(widths)))
    return 8 + 20 * lines


def axis(title: str = "", **options: Any) -> Part:
    return {
        "type": "linear",
        "title": {"text": title, "standoff": 8, "font": {"size": 13}},
        "automargin": True,
        "fixedrange": True,
        "showgrid": True,
        "gridcolor": GRID,
        "zeroline": False,
        "ticks": "",
    } | options


def percent_axis(title: str = "", **options: Any) -> Part:
    return axis(title, tickformat=".1~%", tickangle=0) | options


def label_axis(labels: Sequence[str], title: str = "", **options: Any) -> Part:
    """Gives an axis with these labels at 0, 1, 2..., so that a name such as 2019 is never taken for a number."""
    places = {"tickmode": "array", "tickvals": list(range(len(labels))), "ticktext": list(labels)}
    return axis(title, showgrid=False, range=[-0.5, len(labels) - 0.5], **places) | options


def rows_axis(labels: Sequence[str], **options: Any) -> Part:
    """Gives a vertical axis with the first label on top."""
    return label_axis(labels, range=[len(labels) - 0.5, -0.5], ticklabelstandoff=6) | options


def scatter(x: ArrayLike, y: ArrayLike, mode: str, hovertext: Sequence[str] | None = None, **options: Any) -> Part:
    return {"type": "scatter", "x": numbers(x), "y": numbers(y), "mode": mode} | _trace(hovertext, options)


def bars(lengths: ArrayLike, places: ArrayLike, hovertext: Sequence[str] | None = None, **options: Any) -> Part:
    """Draws horizontal bars."""
    return {"type": "bar", "orientation": "h", "x": numbers(lengths), "y": numbers(places)} | _trace(hovertext, options)


def _trace(hovertext: Sequence[str] | None, options: Part) -> Part:
    hovering: Part = {"hoverinfo": "skip"} if hovertext is None else {"hoverinfo": "text", "hovertext": list(hovertext)}
    return {"showlegend": "name" in options} | hovering | options


def segments(x0: ArrayLike, x1: ArrayLike, y0: ArrayLike, y1: ArrayLike, **options: Any) -> Part:
    """Draws many straight lines as one trace, which a browser draws far sooner than many shapes."""
    x, y = (np.column_stack(np.broadcast_arrays(start, end, np.nan)).ravel() for start, end in ((x0, x1), (y0, y1)))
    return scatter(x, y, "lines", **options)


def key(name: str, **style: Any) -> Part:
    """Gives an entry of the legend that has no data, from a `line`, a `marker` or both."""
    mode = "+".join(f"{part}s" for part in ("line", "marker") if part in style)
    return scatter([np.nan], [np.nan], mode, name=name, **style)


def swatch(name: str, colour: str) -> Part:
    """Gives an entry of the legend with a square of this colour."""
    return key(name, marker={"symbol": "square", "size": 12, "color": colour})


def stroke(colour: str = SLATE, dash: str = "solid", width: float = 1.5) -> Part:
    """Gives the style of a line."""
    return {"color": colour, "dash": dash, "width": width}


def upright(x: float, line: Part) -> Part:
    """Draws a line across the whole height."""
    return {"type": "line", "line": line, "yref": "paper", "y0": 0, "y1": 1, "x0": numbers(x), "x1": numbers(x)}


def level(y: float, line: Part) -> Part:
    """Draws a line across the whole width."""
    return {"type": "line", "line": line, "xref": "paper", "x0": 0, "x1": 1, "y0": numbers(y), "y1": numbers(y)}


def area(colour: str, **place: Any) -> Part:
    """Draws a rectangle behind the traces."""
    return {"type": "rect", "fillcolor": colour, "line": {"width": 0}, "layer": "below"} | place


def row_band(row: int) -> Part:
    """Draws the band behind a highlighted row."""
    return area(HIGHLIGHT, xref="paper", x0=0, x1=1, y0=row - 0.5, y1=row + 0.5)


def note(text: str, **place: Any) -> Part:
    """Gives an annotation without an arrow."""
    return {"text": text, "showarrow": False, "font": {"size": 12}} | place


def heatmap(
    values: ArrayLike, texts: Sequence[Sequence[str]], hovertext: Sequence[Sequence[str]], **options: Any
) -> Part:
    """Draws a heatmap whose cells print their values, so it has no colour bar."""
    return {
        "type": "heatmap",
        "z": numbers(values),
        "zmin": 0,
        "zmax": 1,
        "text": texts,
        "texttemplate": "%{text}",
        "textfont": {"size": 12, "color": INK},
        "hovertext": hovertext,
        "hoverinfo": "text",
        "hoverongaps": False,
        "colorscale": [list(step) for step in HEAT_SCALE],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    } | options
