"""A pair's picture: one feature's curve, on each side of the other."""

import numpy as np

from mamcr_core.charts.chart import Chart, literal
from mamcr_core.charts.curves import MILLISECONDS_A_DAY, exact
from mamcr_core.charts.labels import hover, short_names
from mamcr_core.charts.layout import axis, figure, label_axis, scatter, stroke
from mamcr_core.charts.palette import BLUE, ORANGE, translucent
from mamcr_core.findings.directions import outcome
from mamcr_core.findings.parts import term_name
from mamcr_core.findings.view import Findings
from mamcr_core.questions.pairs.answer import pair_sentence
from mamcr_core.questions.pairs.evidence import Pair
from mamcr_core.text import amount, capitalised

MOST_LABELS = 24
STYLES = ((BLUE, "solid", "circle"), (ORANGE, "dash", "diamond"))


def pair_chart(findings: Findings, pair: Pair, models: tuple[str, ...]) -> Chart:
    """Among several classes, of the one whose curves are widest. Each curve lies around its side's mean outcome."""
    evidence, first = findings.whole, pair.sides[0].axis
    place = int(sum(np.ptp(side.curves[0], axis=0) for side in pair.sides).argmax())  # type: ignore[union-attr]
    along, other = (term_name(evidence, term) for term in (pair.along, pair.other))
    by_share = sorted(
        (-s, v, label)
        for e in pair.sides
        for s, v, label in zip(e.axis.shares, e.axis.values, e.axis.labels, strict=False)
    )
    labels = dict(sorted(list({value: label for _, value, label in by_share}.items())[:MOST_LABELS]))
    is_scale, traces = first.kind in ("number", "trend"), []
    for side, (colour, dash, symbol) in zip(pair.sides, STYLES, strict=True):
        curve, values = side.curve(findings, models, place), np.array(side.axis.values)
        shown = np.flatnonzero(is_scale | np.isin(values, list(labels)))
        x = (
            values * (MILLISECONDS_A_DAY if first.kind == "trend" else 1)
            if is_scale
            else np.searchsorted(list(labels), values[shown])
        )
        heights = (each[shown] + side.levels[place] for each in (curve.lower, curve.median, curve.upper))
        lower, median, upper = (each.clip(0, 1) if evidence.about.classes else each for each in heights)
        texts = [
            hover(f"{side.axis.labels[k]}, where {other} is {side.part}", amount(each))
            for k, each in zip(shown, median, strict=True)
        ]
        name, style = (
            literal(short_names([f"{other} is {side.part}"], 70)[0]),
            {"marker": {"color": colour, "symbol": symbol}},
        )
        if first.kind == "category" and not first.ranked:
            spread = {"array": exact(upper - median), "arrayminus": exact(median - lower), "color": colour, "width": 0}
            line = scatter([], [], "markers", texts, name=name, error_y=spread, **style)
        else:
            band = scatter([], [], "lines", fill="toself", fillcolor=translucent(colour, 0.2), line={"width": 0})
            traces.append(band | {"x": [*x.tolist(), *x[::-1].tolist()], "y": exact(np.append(upper, lower[::-1]))})
            line = scatter([], [], "lines+markers", texts, name=name, line=stroke(colour, dash, 2.5), **style)
        traces.append(line | {"x": x.tolist(), "y": exact(median)})
    ticks = list(map(literal, short_names(list(labels.values()), 18)))
    scale = axis(literal(along), type="date" if first.kind == "trend" else "linear")
    height = axis(literal(capitalised(outcome(evidence.about, evidence.effect_outputs[place]))))
    drawn = figure(
        traces,
        300,
        xaxis=scale if is_scale else label_axis(ticks, literal(along)),
        yaxis=height | ({"tickformat": ".0%"} if evidence.about.classes else {}),
    )
    return Chart(f"How does {along} act on each side of {other}?", pair_sentence(findings, pair), drawn)
