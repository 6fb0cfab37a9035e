"""The fresh models against the ranges (fig. 7), and the score as features are added (fig. 6)."""

from itertools import cycle

import numpy as np

from mamcr_core.catalogue import checks as say
from mamcr_core.catalogue.charts import RELIANCE_AXIS, span
from mamcr_core.catalogue.good_models import score_axis
from mamcr_core.charts.chart import Chart
from mamcr_core.charts.feature_rows import MOST_FEATURES, FeatureRows
from mamcr_core.charts.labels import hover, method_label
from mamcr_core.charts.layout import SideColumn, axis, figure, label_axis, numbers, percent_axis, scatter, stroke
from mamcr_core.charts.palette import BLUE, GREY, METHOD_COLOURS, VERMILION, translucent
from mamcr_core.charts.whiskers import span_bars
from mamcr_core.evaluation.plan import GOLDEN_RATIO
from mamcr_core.findings.view import Findings
from mamcr_core.models.registry import class_label
from mamcr_core.questions.checks.answer import coverage, order_check, range_check
from mamcr_core.questions.checks.evidence import INCLUSION
from mamcr_core.text import listing, percent

SYMBOLS = ("square", "diamond", "triangle-up", "triangle-down", "cross", "x", "star")
INSIDE, OUTSIDE = {"size": 4.5, "color": BLUE}, {"symbol": "x", "size": 9, "color": VERMILION}


def coverage_chart(findings: Findings, *, highlight: str | None = None, most: int = MOST_FEATURES) -> Chart | None:
    """Draws each fresh model's θ over each feature's range. None where no fresh model is within ε."""
    if (checked := coverage(findings)) is None:
        return None
    rows = FeatureRows(findings, highlight, most)
    theta, missed = checked.theta[:, rows.positions], checked.missed[:, rows.positions]
    lower, upper = checked.lower[rows.positions], checked.upper[rows.positions]
    places = rows.places + 0.44 * (np.arange(len(theta))[:, None] * GOLDEN_RATIO % 1 - 0.5)
    kind = "Range" if checked.expected is None else "Sampled range"
    ranges = [span(kind, *ends) for ends in zip(lower, upper, strict=True)]
    models = [say.fresh_model(class_label(fit.recipe.model_class)) for fit in checked.models]
    misses = [hover(rows.names[j], f"{models[i]}: {percent(theta[i, j])}", ranges[j]) for i, j in np.argwhere(missed)]
    reach = max(upper.max(), theta.max(), 0.01)
    return rows.chart(
        say.COVERAGE_CHART,
        [range_check(findings, checked)],
        [
            span_bars(
                rows.places,
                lower,
                upper,
                [GREY] * len(lower),
                0.22,
                hovertext=rows.hovers(ranges),
                width=0.66,
                name=kind,
            ),
            scatter(theta[~missed], places[~missed], "markers", name="Fresh model inside", marker=INSIDE),
            scatter(theta[missed], places[missed], "markers", misses, name="Outside", marker=OUTSIDE),
        ],
        percent_axis(RELIANCE_AXIS, range=numbers([-0.02 * reach, 1.03 * reach])),
        columns=[SideColumn("Inside", [f"{inside} of {len(theta)}" for inside in (~missed).sum(0)], 66)],
    )


def inclusion_chart(findings: Findings) -> Chart | None:
    """Draws the best model's score on the first features of each order. None where those curves cannot be had."""
    evidence, inclusion, checked = findings.evidence, findings.measured(INCLUSION), order_check(findings)
    if inclusion is None or checked is None:
        return None
    rivals, traces = [name for name in findings.explainers if name in inclusion.scores], []
    for name, symbol in [("mamcr", "circle"), *zip(rivals, cycle(SYMBOLS))]:
        order, scores, colour = inclusion.orders[name], inclusion.scores[name], METHOD_COLOURS[name]
        label = method_label(name)
        texts = [
            hover(
                f"{label}: {evidence.metric.label} {score:.3f}",
                f"Adds {listing([evidence.features[j] for j in order[before:size]], 3)}",
            )
            for before, size, score in zip((0, *inclusion.sizes), inclusion.sizes, scores, strict=False)
        ]
        # MAMCR's line is broad and lies underneath, so that it shows where the orders coincide.
        line = stroke(translucent(colour, 0.6), width=7) if name == "mamcr" else stroke(colour)
        marker = {"symbol": symbol, "size": 13 if name == "mamcr" else 7, "color": colour}
        traces.append(scatter(range(len(scores)), scores, "lines+markers", texts, name=label, line=line, marker=marker))
    xaxis = label_axis([str(size) for size in inclusion.sizes], say.ORDER_AXIS)
    drawn = figure(traces, 340, xaxis=xaxis, yaxis=axis(score_axis(evidence.metric.label)))
    return Chart(
        say.ORDER_CHART, [checked, say.MERGES_ALL if findings.explainers != evidence.explainers else ""], drawn
    )
