"""A small chart of one feature: the good models' median curve and envelope, over the spread of the data."""

import numpy as np

from mamcr_core.catalogue import charts as say
from mamcr_core.catalogue.figures import term_words
from mamcr_core.charts.chart import literal
from mamcr_core.charts.labels import hover, short_names
from mamcr_core.charts.layout import Part, axis, figure, key, legend_height, numbers, rows_axis, scatter, stroke, swatch
from mamcr_core.charts.palette import BLUE, GREEN, GREY, SLATE, translucent
from mamcr_core.findings.claims import Curve
from mamcr_core.findings.evidence import About
from mamcr_core.text import amount

HEIGHT, KEY_HEIGHT = 230, 110
TICKS_HEIGHT = 34  # a date takes two lines
LONGEST_LEVEL, MOST_LEVELS = 18, 16
SPREAD_SHARE = 0.14  # of the plot
BLANK_AT = 1.12  # of the way along the axis
OWN = stroke(GREEN, "dash", 2.5)
OBSERVED = {"symbol": "circle-open", "size": 6, "color": SLATE}
BAND = translucent(BLUE, 0.2)
MILLISECONDS_A_DAY = 86_400_000


def curve_figure(about: About, curve: Curve, reach: tuple[float, float]) -> Part:
    """Draws one curve. `reach` is the lowest and the highest change shown, which charts side by side share."""
    scale, unit = (1, "") if about.task == "regression" else (100, " points")
    shown = labels_shown(curve)

    def signed(value: float) -> str:
        return f"+{amount(scale * value)}" if value > 0 else amount(scale * value)

    texts = [
        hover(
            curve.axis.labels[k],
            say.curve_point(signed(curve.median[k]) + unit, signed(curve.lower[k]), signed(curve.upper[k])),
            "" if np.isnan(curve.observed[k]) else f"Observed {signed(curve.observed[k])}{unit}",
            say.share_of_rows(curve.axis.shares[k]),
        )
        for k in shown
    ]
    change = axis(zeroline=True, zerolinecolor=SLATE, nticks=6, range=[scale * end for end in reach], automargin=False)
    change |= {"tickformat": "+.3~g" if unit or max(map(abs, reach)) < 1000 else "+.3~s", "labelalias": {"+0": "0"}}
    drawn = (
        _levels(curve, shown, scale, texts, change)
        if curve.axis.kind == "category"
        else _line(curve, scale, texts, change)
    )
    drawn["layout"]["showlegend"] = False
    # Were Plotly to find the margins itself, it would draw each of a dozen charts twice.
    drawn["layout"]["margin"] |= {"l": 22 + 7 * len(f"{scale * max(map(abs, reach)) / 4:.2g}"), "b": TICKS_HEIGHT}
    return drawn


def with_key(drawn: Part, about: About, curve: Curve, name: str) -> Part:
    """Gives a curve's figure a legend and titles for its axes, for where it stands alone."""
    keys = [key(say.TYPICAL, line=stroke(BLUE, width=2.5)), swatch(say.BAND, BAND), key(say.OBSERVED, marker=OBSERVED)]
    keys += [] if curve.own is None else [key(say.OWN_CURVE, line=OWN)]
    layout, is_sideways = dict(drawn["layout"]), curve.axis.kind == "category"
    titles = {"yaxis": say.change_in(about.outcome(curve.output)), "xaxis": term_words(name, curve.axis.part)}
    for side, title in ({"xaxis": titles["yaxis"]} if is_sideways else titles).items():
        layout[side] = layout[side] | {"title": axis(title)["title"], "automargin": True}
    layout |= {"showlegend": True, "height": layout["height"] + KEY_HEIGHT}
    layout["margin"] = layout["margin"] | {"t": layout["margin"]["t"] + legend_height([each["name"] for each in keys])}
    return {"data": [*(each | {"showlegend": False} for each in drawn["data"]), *keys], "layout": layout}


def labels_shown(curve: Curve) -> list[int]:
    """Gives the positions of the points to draw. Labels go from the highest, unless they have an order or a side."""
    if curve.axis.kind != "category" or curve.axis.ranked or (curve.axis.side and len(curve.median) <= MOST_LEVELS):
        return list(range(len(curve.median)))
    order = np.argsort(-curve.median, kind="stable").tolist()
    return order if len(order) <= MOST_LEVELS else order[: MOST_LEVELS // 2] + order[-MOST_LEVELS // 2 :]


def exact(values: np.ndarray) -> list[float | None]:
    """Gives values as JSON, rounded to a few digits rather than decimals, since units may be tiny."""
    return [None if np.isnan(value) else float(f"{value:.5g}") for value in values]


def _line(curve: Curve, scale: int, texts: list[str], change: Part) -> Part:
    points, count = curve.axis, len(curve.axis.values)
    is_cycle, stretch = points.kind == "cycle", MILLISECONDS_A_DAY if points.kind == "trend" else 1
    x = np.arange(count, dtype=float) if is_cycle else stretch * np.array(points.values)
    span = float(np.ptp(x)) or 1.0
    lower, median, upper = (scale * each for each in (curve.lower, curve.median, curve.upper))

    def trace(
        at: np.ndarray, heights: np.ndarray, mode: str, hovertext: list[str] | None = None, **style: object
    ) -> Part:
        return scatter([], [], mode, hovertext, **style) | {"x": at.tolist(), "y": exact(heights)}

    outline = np.append(x, x[::-1]), np.append(upper[:count], lower[:count][::-1])
    traces = [
        trace(*outline, "lines", fill="toself", fillcolor=BAND, line={"width": 0}),
        trace(x, median[:count], "lines+markers", texts[:count], line=stroke(BLUE, width=2.5), marker={"size": 4}),
    ]
    traces.append(
        trace(np.append(x, x[0] + BLANK_AT * span)[: len(median)], scale * curve.observed, "markers", marker=OBSERVED)
    )
    if curve.own is not None:
        traces.append(trace(x, scale * curve.own[:count], "lines", line=OWN))
    if points.spread:
        edges = np.linspace(x[0], x[-1], len(points.spread) + 1)
        places, shares, width = (edges[1:] + edges[:-1]) / 2, list(points.spread), span / len(points.spread)
    else:
        places, shares, width = x, list(points.shares[:count]), min(0.6 * np.diff(x).min(initial=span), span / 12)
    notes = []
    if points.has_blank:
        at = np.array([x[0] + BLANK_AT * span])
        traces.append(trace(at.repeat(2), np.array([lower[-1], upper[-1]]), "lines", line=stroke(BAND, width=10)))
        traces.append(trace(at, median[-1:], "markers", texts[-1:], marker={"size": 8, "color": BLUE}))
        places, shares = np.append(places, at), [*shares, points.shares[-1]]
        notes.append(
            {"text": "blank", "x": float(at[0]), "yref": "paper", "y": 1, "showarrow": False, "font": {"size": 11}}
        )
    along = axis(showgrid=False, nticks=5, anchor="free", position=0, tickangle=0, automargin=False)
    along |= {"type": "date"} if points.kind == "trend" else {}
    along |= {"range": [min(x[0], places[0] - width / 2) - span / 40, max(x[-1], places[-1] + width / 2) + span / 40]}
    if is_cycle or (count == 2 and points.kind == "number"):
        every = slice(None, None, -(-count // 7))
        labels = [literal(label[:3] if is_cycle else label) for label in points.labels[:count]]
        along |= {"tickmode": "array", "tickvals": x[every].tolist(), "ticktext": labels[every]}
    return figure(
        traces,
        HEIGHT,
        xaxis=along,
        yaxis=change | {"domain": [SPREAD_SHARE + 0.02, 1]},
        shapes=[_bars(places, np.array(shares), 0.9 * width, of_dates=points.kind == "trend")],
        annotations=notes,
    )


def _bars(places: np.ndarray, heights: np.ndarray, width: float, *, of_dates: bool) -> Part:
    """Draws the spread of the rows as one shape, which Plotly draws much sooner than bars on an axis of their own."""
    tops = SPREAD_SHARE * heights / (heights.max() or 1)
    sides = np.array([places - width / 2, places + width / 2])
    lefts, rights = np.char.replace(sides.astype("datetime64[ms]").astype(str), "T", "_") if of_dates else sides
    path = "".join(f"M{left},0V{top:.4f}H{right}V0Z" for left, right, top in zip(lefts, rights, tops, strict=True))
    return {"type": "path", "path": path, "yref": "paper", "fillcolor": translucent(GREY, 0.55), "line": {"width": 0}}


def _levels(curve: Curve, order: list[int], scale: int, texts: list[str], change: Part) -> Part:
    places, shares = np.arange(len(order)), np.array(curve.axis.shares)[order]
    lower, median, upper = (scale * each[order] for each in (curve.lower, curve.median, curve.upper))
    bar = {"type": "bar", "orientation": "h", "y": places.tolist(), "hoverinfo": "skip"}
    traces = [
        bar | {"x": exact(upper - lower), "base": exact(lower), "width": 0.6, "marker": {"color": BAND}},
        scatter([], places, "markers", texts, marker={"size": 8, "color": BLUE}) | {"x": exact(median)},
        scatter([], places, "markers", marker=OBSERVED) | {"x": exact(scale * curve.observed[order])},
        bar | {"x": numbers(shares), "xaxis": "x2", "width": 0.6, "marker": {"color": translucent(GREY, 0.55)}},
    ]
    if curve.own is not None:
        marker = {"symbol": "line-ns", "size": 11, "line": {"color": GREEN, "width": 2.5}}
        traces.append(scatter([], places, "markers", marker=marker) | {"x": exact(scale * curve.own[order])})
    labels = short_names([curve.axis.labels[i] for i in order], LONGEST_LEVEL)
    return figure(
        traces,
        max(HEIGHT, 60 + 16 * len(order)),
        barmode="overlay",
        xaxis=change | {"domain": [0, 0.98 - SPREAD_SHARE], "nticks": 4, "tickangle": 0},
        xaxis2={"domain": [1 - SPREAD_SHARE, 1], "visible": False, "fixedrange": True, "anchor": "y"},
        yaxis=rows_axis(list(map(literal, labels))),
    )
