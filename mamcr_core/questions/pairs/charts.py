"""A pair's picture: one feature's curve, on each side of the other."""

import numpy as np

from mamcr_core.catalogue import pairs as say
from mamcr_core.catalogue.figures import conditions_words
from mamcr_core.charts.chart import Chart, literal
from mamcr_core.charts.curves import MILLISECONDS_A_DAY, exact
from mamcr_core.charts.labels import hover, short_names
from mamcr_core.charts.layout import axis, figure, label_axis, scatter, stroke
from mamcr_core.charts.palette import BLUE, ORANGE, translucent
from mamcr_core.findings.pairs import Pair
from mamcr_core.findings.parts import widest_output
from mamcr_core.findings.view import Findings
from mamcr_core.questions.pairs.answer import pair_fact
from mamcr_core.text import amount, percent

MOST_LABELS = 24
STYLES = ((BLUE, "solid", "circle"), (ORANGE, "dash", "diamond"))


def pair_chart(findings: Findings, pair: Pair, models: tuple[str, ...]) -> Chart:
    """Draws the curves on each side of a pair. Among several classes, they are of the one that moves most."""
    about, first, place = findings.whole.about, pair.sides[0].axis, widest_output(pair.sides)
    fact, outcome = pair_fact(findings, pair), about.outcome(findings.whole.effect_outputs[place])
    (along, other), figure_of = say.names_of(fact), percent if outcome.is_chance else amount
    by_share = sorted(
        (-share, value, about.label(fact.subject[0], label))
        for side in pair.sides
        for share, value, label in zip(side.axis.shares, side.axis.values, side.axis.labels, strict=False)
    )
    labels = dict(sorted(list({value: label for _, value, label in by_share}.items())[:MOST_LABELS]))
    is_scale, traces = first.kind in ("number", "trend"), []
    for side, (colour, dash, symbol) in zip(pair.sides, STYLES, strict=True):
        values, where = np.array(side.axis.values), conditions_words([about.shown(side.where)])
        shown = np.flatnonzero(is_scale | np.isin(values, list(labels)))
        x = (
            values * (MILLISECONDS_A_DAY if first.kind == "trend" else 1)
            if is_scale
            else np.searchsorted(list(labels), values[shown])
        )
        lower, median, upper = np.quantile(side.of_the_good(findings, models, place)[:, shown], [0, 0.5, 1], 0)
        texts = [
            hover(say.point_where(about.label(fact.subject[0], side.axis.labels[k]), where), figure_of(each))
            for k, each in zip(shown, median, strict=True)
        ]
        name, style = literal(short_names([where], 70)[0]), {"marker": {"color": colour, "symbol": symbol}}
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
    height = axis(literal(say.height_title(outcome, has_levels=bool(pair.sides[0].means))))
    drawn = figure(
        traces,
        300,
        xaxis=scale if is_scale else label_axis(ticks, literal(along)),
        yaxis=height | ({"tickformat": ".0%"} if outcome.is_chance else {}),
    )
    return Chart(say.chart_title(along, other), fact, drawn)
