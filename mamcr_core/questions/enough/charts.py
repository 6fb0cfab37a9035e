"""The best model for each number of columns, and the sets that are enough."""

from collections.abc import Sequence

from mamcr_core.catalogue import enough as say
from mamcr_core.catalogue.figures import cost_cell, cost_label
from mamcr_core.charts.chart import Chart, literal
from mamcr_core.charts.feature_rows import MOST_FEATURES, ChartRows, FeatureRows
from mamcr_core.charts.labels import hover, short_titles
from mamcr_core.charts.layout import SideColumn, key, label_axis, scatter, stroke
from mamcr_core.charts.palette import BLUE, GREY
from mamcr_core.charts.ranges import cost_axis
from mamcr_core.charts.whiskers import cost_spans
from mamcr_core.findings.set_facts import names_in
from mamcr_core.findings.sets import FeatureSet
from mamcr_core.findings.view import Findings
from mamcr_core.questions.enough import answer
from mamcr_core.text import counted, listing

MOST_SETS = 10


def size_chart(findings: Findings) -> Chart | None:
    """Draws what the best set of each size gives up. None where fewer than two sizes were tried."""
    if findings.all_sets is None or len(steps := findings.all_sets.by_size) < 2:
        return None
    epsilon, fits = findings.epsilon, [each.fit for each in steps]
    earlier = [(), *(each.features for each in steps[:-1])]
    labels = [_change(findings, before, each) for before, each in zip(earlier, steps, strict=True)]
    rows = ChartRows([counted(len(each.features), "column") for each in steps], labels)
    texts = rows.hovers(
        (cost_cell(findings.cost(fit)) for fit in fits), (listing(names_in(findings, each), 15) for each in steps)
    )
    return rows.chart(
        say.SIZE_CHART,
        [answer.best_of_size(findings, steps[0]), say.HOW_TO_READ_SIZES],
        [
            key("Enough", marker={"size": 11, "color": BLUE}),
            key("Not enough", marker={"size": 11, "color": GREY}),
            scatter([fit.gap for fit in fits], rows.places, "lines", line=stroke(GREY, width=1)),
            *cost_spans(fits, [BLUE if findings.all_sets.is_enough(each) else GREY for each in steps], texts),
        ],
        cost_axis(findings),
        row_height=36 if any("<br>" in label for label in labels) else 28,
        threshold=(say.allowed(epsilon), epsilon),
        columns=[SideColumn("Gives up", [cost_label(fit.gap, epsilon) for fit in fits], 66)],
    )


def _change(findings: Findings, before: Sequence[int], after: FeatureSet) -> str:
    """Labels a set with its size, and what it adds to the set before and takes from it."""
    if not after.fit.without:
        return f"{len(after.features)}: all columns"
    titles = short_titles(findings.evidence)
    added = [titles[j] for j in findings.order if j in after.features and j not in before]
    changes = {"+ " if before else "": added, "− ": [titles[j] for j in before if j not in after.features]}
    lines = (literal(sign + say.first_of(names)) for sign, names in changes.items() if names)
    return f"{len(after.features)}: {'<br>'.join(lines)}"


def sets_chart(findings: Findings, *, highlight: str | None = None, most: int = MOST_FEATURES) -> Chart | None:
    """Draws a column for each set that is enough, with a dot for each of its features."""
    if findings.all_sets is None or len(every := findings.all_sets.enough) < 2:
        return None
    shown = every[:MOST_SETS]
    counts = {each.name: sum(each.features[0] in found.features for found in shown) for each in findings.features}
    ranked = sorted((each for each in findings.features if counts[each.name]), key=lambda each: -counts[each.name])
    rows, traces = FeatureRows(findings, highlight, most, ranked, say.IN_MOST_SETS), []
    for is_sure, name, symbol in ((True, "Surely enough", "circle"), (False, "A close call", "circle-open")):
        dots = [
            (place, row, hover(rows.names[row], say.set_gives_up(place + 1, findings.cost(found.fit))))
            for place, found in enumerate(shown)
            for row, j in enumerate(rows.positions)
            if found.is_sure == is_sure and j in found.features
        ]
        if dots:
            x, y, texts = zip(*dots, strict=True)
            marker = {"size": 13, "color": BLUE, "symbol": symbol, "line": {"width": 2, "color": BLUE}}
            traces.append(scatter(x, y, "markers", texts, name=name, marker=marker))
    labels = [f"<b>{place}</b><br>{max(found.fit.gap, 0):.0%}" for place, found in enumerate(shown, 1)]
    says = answer.search(findings, findings.all_sets), say.first_sets(len(shown), len(every))
    xaxis = label_axis(labels, say.SETS_AXIS, tickangle=0, showgrid=True)
    return rows.chart(say.SETS_CHART, says, traces, xaxis, row_height=26, has_grid=True)
