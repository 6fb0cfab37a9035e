"""The best model for each number of columns, and the sets that are enough."""

import numpy as np

from mamcr_core.catalogue import enough as say
from mamcr_core.catalogue.figures import cost_cell, cost_label
from mamcr_core.charts.chart import Chart, literal
from mamcr_core.charts.feature_rows import MOST_FEATURES, FeatureRows
from mamcr_core.charts.labels import hover, short_names
from mamcr_core.charts.layout import (
    SideColumn,
    figure,
    key,
    label_axis,
    numbers,
    percent_axis,
    rows_axis,
    scatter,
    stroke,
    upright,
)
from mamcr_core.charts.palette import BLUE, GREY, SLATE
from mamcr_core.findings.set_facts import names_in
from mamcr_core.findings.sets import FeatureSet
from mamcr_core.findings.view import Findings
from mamcr_core.questions.enough import answer
from mamcr_core.text import counted, listing

MOST_SETS = 10


def size_chart(findings: Findings) -> Chart | None:
    if findings.all_sets is None or len(steps := findings.all_sets.by_size) < 2:
        return None
    gaps, lows, highs = np.transpose([(each.fit.gap, each.fit.low, each.fit.high) for each in steps])
    good = [findings.all_sets.is_enough(each) for each in steps]
    texts = [
        hover(
            counted(len(each.features), "column"),
            cost_cell(each.fit.cost_at(findings.epsilon)),
            listing(names_in(findings, each), 15),
        )
        for each in steps
    ]
    errors = {
        "type": "data",
        "array": numbers(highs - gaps),
        "arrayminus": numbers(gaps - lows),
        "color": GREY,
        "width": 3,
    }
    marker = {"size": 11, "color": [BLUE if each else GREY for each in good]}
    changes = [_change(findings, before, each) for before, each in zip([None, *steps], steps, strict=False)]
    drawn = figure(
        [
            key("Enough", marker={"size": 11, "color": BLUE}),
            key("Not enough", marker={"size": 11, "color": GREY}),
            key(say.allowed(findings.epsilon), line=stroke(dash="dash")),
            scatter(
                gaps,
                np.arange(len(steps)),
                "lines+markers",
                texts,
                marker=marker,
                error_x=errors,
                line=stroke(GREY, width=1),
            ),
        ],
        100 + 28 * len(steps),
        xaxis=percent_axis(say.share_given_up(findings.evidence.metric.whole), zeroline=True, zerolinecolor=SLATE),
        yaxis=rows_axis([f"{len(each.features)}: {change}" for each, change in zip(steps, changes, strict=True)]),
        shapes=[upright(findings.epsilon, stroke(dash="dash"))],
        columns=[SideColumn("Gives up", [cost_label(gap, findings.epsilon) for gap in gaps], 66)],
    )
    return Chart(say.SIZE_CHART, [answer.best_of_size(findings, steps[0]), say.HOW_TO_READ_SIZES], drawn)


def _change(findings: Findings, before: FeatureSet | None, after: FeatureSet) -> str:
    if len(after.features) == len(findings.evidence.features):
        return "all columns"
    short, old = short_names(findings.evidence.features, 20), before.features if before else ()
    added = [short[j] for j in findings.order if j in after.features and j not in old]
    changes = {"+ " if old else "": added, "− ": [short[j] for j in old if j not in after.features]}
    most = 1 if all(changes.values()) else 2
    return literal("; ".join(sign + listing(names, most) for sign, names in changes.items() if names))


def sets_chart(findings: Findings, *, highlight: str | None = None, most: int = MOST_FEATURES) -> Chart | None:
    """Draws a column for each set that is enough, with a dot for each of its features."""
    if findings.all_sets is None or len(findings.all_sets.enough) < 2:
        return None
    every = findings.all_sets.enough
    shown = every[:MOST_SETS]
    counts = {each.name: sum(each.features[0] in found.features for found in shown) for each in findings.features}
    ranked = sorted((each for each in findings.features if counts[each.name]), key=lambda each: -counts[each.name])
    rows = FeatureRows(findings, highlight, most, ranked=ranked, chosen_as=say.IN_MOST_SETS)
    traces = []
    for is_sure, name, symbol in ((True, "Surely enough", "circle"), (False, "A close call", "circle-open")):
        dots = [
            (
                place,
                row,
                hover(rows.names[row], say.set_gives_up(place + 1, found.fit.cost_at(findings.epsilon))),
            )
            for place, found in enumerate(shown)
            for row, j in enumerate(rows.positions)
            if found.is_sure == is_sure and j in found.features
        ]
        if dots:
            x, y, texts = zip(*dots, strict=True)
            marker = {"size": 13, "color": BLUE, "symbol": symbol, "line": {"width": 2, "color": BLUE}}
            traces.append(scatter(x, y, "markers", texts, name=name, marker=marker))
    labels = [f"<b>{place}</b><br>{max(found.fit.gap, 0):.0%}" for place, found in enumerate(shown, 1)]
    drawn = figure(
        traces,
        100 + 26 * len(rows),
        xaxis=label_axis(labels, say.SETS_AXIS, tickangle=0, showgrid=True),
        yaxis=rows.axis() | {"showgrid": True},
        shapes=rows.band(),
    )
    captions = say.first_sets(len(shown), len(every)), rows.told("").strip()
    return Chart(say.SETS_CHART, (answer.search(findings, findings.all_sets), *captions), drawn)
