"""Do the ranges hold for fresh models (fig. 7), and does the merged order pick useful features (fig. 6)?"""

from itertools import cycle

import numpy as np

from mamcr_core.charts.chart import Chart
from mamcr_core.charts.feature_rows import MOST_FEATURES, FeatureRows
from mamcr_core.charts.labels import hover, method_label
from mamcr_core.charts.layout import SideColumn, axis, bars, figure, label_axis, numbers, percent_axis, scatter, stroke
from mamcr_core.charts.palette import BLUE, GREY, METHOD_COLOURS, VERMILION, translucent
from mamcr_core.evaluation.plan import GOLDEN_RATIO
from mamcr_core.findings.view import Findings
from mamcr_core.models.registry import class_label
from mamcr_core.questions.checks.answer import Coverage, coverage
from mamcr_core.questions.checks.evidence import INCLUSION
from mamcr_core.rashomon.fit import Fit
from mamcr_core.text import capitalised, counted, listing, percent

SYMBOLS = ("square", "diamond", "triangle-up", "triangle-down", "cross", "x", "star")


def coverage_chart(findings: Findings, *, highlight: str | None = None, most: int = MOST_FEATURES) -> Chart | None:
    checked = coverage(findings)
    if checked is None:
        return None
    rows = FeatureRows(findings, highlight, most)
    theta, missed = checked.theta[:, rows.positions], checked.missed[:, rows.positions]
    places = rows.places + 0.44 * (np.arange(len(theta))[:, None] * GOLDEN_RATIO % 1 - 0.5)
    lower, upper = checked.lower[rows.positions], checked.upper[rows.positions]
    kind = "Range" if checked.expected is None else "Sampled range"
    spans = [f"{kind} {percent(low)} to {percent(high)}" for low, high in zip(lower, upper, strict=True)]
    misses = [
        hover(rows.names[row], f"{_described(checked.models[model])}, at {percent(theta[model, row])}", spans[row])
        for model, row in np.argwhere(missed)
    ]
    traces = [
        bars(
            upper - lower,
            rows.places,
            list(map(hover, rows.names, spans)),
            base=numbers(lower),
            width=0.66,
            name=kind,
            marker={"color": translucent(GREY, 0.22), "line": {"color": GREY, "width": 1}},
        ),
        scatter(
            theta[~missed], places[~missed], "markers", name="Fresh model inside", marker={"size": 4.5, "color": BLUE}
        ),
        scatter(
            theta[missed],
            places[missed],
            "markers",
            misses,
            name="Outside",
            marker={"symbol": "x", "size": 9, "color": VERMILION},
        ),
    ]
    reach = max(upper.max(), theta.max(), 0.01)
    drawn = figure(
        traces,
        90 + 28 * len(rows),
        xaxis=percent_axis("Reliance (θ)", range=numbers([-0.02 * reach, 1.03 * reach])),
        yaxis=rows.axis(),
        shapes=rows.band(),
        columns=[SideColumn("Inside", [f"{inside} of {len(theta)}" for inside in (~missed).sum(0)], 66)],
    )
    title = f"Do the {kind.lower()}s hold for fresh models?"
    return Chart(title, rows.told(_coverage_sentence(findings, checked)), drawn)


def _described(fit: Fit) -> str:
    return f"A fresh {class_label(fit.recipe.model_class).lower()} model"


def _coverage_sentence(findings: Findings, checked: Coverage) -> str:
    said = (
        f"For {counted(len(checked.models), 'fresh model')} that took no part in the ranges, "
        f"{percent(checked.covered)} of θ values fall inside"
    )
    if checked.expected is not None:
        return (
            f"{said}; chance alone predicts {percent(checked.expected)}, which is (r−1)/(r+1) for ranges from "
            f"r = {counted(int(findings.sampled.sum()), 'model')}."
        )
    if not checked.missed.any():
        return f"{said}."
    model, j = np.unravel_index(checked.beyond.argmax(), checked.theta.shape)
    return (
        f"{said}. {_described(checked.models[model])} escapes furthest: it gives {findings.evidence.features[j]} "
        f"{percent(checked.theta[model, j])}, where the range is {percent(checked.lower[j])} to "
        f"{percent(checked.upper[j])}."
    )


def inclusion_chart(findings: Findings) -> Chart | None:
    evidence = findings.evidence
    inclusion = findings.measured(INCLUSION)
    if inclusion is None or "mamcr" not in inclusion.scores:
        return None
    rivals = [name for name in findings.explainers if name in inclusion.scores]
    traces = []
    for name, symbol in [("mamcr", "circle"), *zip(rivals, cycle(SYMBOLS))]:
        order, scores, colour = inclusion.orders[name], inclusion.scores[name], METHOD_COLOURS[name]
        texts = [
            hover(
                f"{method_label(name)}: {evidence.metric.label} {score:.3f}",
                f"Adds {listing([evidence.features[j] for j in order[before:size]], 3)}",
            )
            for before, size, score in zip((0, *inclusion.sizes), inclusion.sizes, scores, strict=False)
        ]
        # MAMCR's line is broad and lies underneath, so that it shows where the orders coincide.
        line = stroke(translucent(colour, 0.6), width=7) if name == "mamcr" else stroke(colour)
        marker = {"symbol": symbol, "size": 13 if name == "mamcr" else 7, "color": colour}
        traces.append(
            scatter(
                np.arange(len(scores)),
                scores,
                "lines+markers",
                texts,
                name=method_label(name),
                line=line,
                marker=marker,
            )
        )
    drawn = figure(
        traces,
        340,
        xaxis=label_axis([str(size) for size in inclusion.sizes], "Features included, most important first"),
        yaxis=axis(f"{capitalised(evidence.metric.label)} on held-out rows"),
    )
    means = {name: float(np.mean(inclusion.scores[name])) for name in ("mamcr", *rivals)}
    return Chart("Does MAMCR's order find the useful features first?", _inclusion_sentence(findings, means), drawn)


def _inclusion_sentence(findings: Findings, means: dict[str, float]) -> str:
    evidence, ours = findings.evidence, means.pop("mamcr")
    sentence = f"Averaged over these steps, MAMCR's order gives {evidence.metric.label} {ours:.3f}"
    if means:
        best = max(means, key=lambda name: evidence.metric.sign * means[name])
        sentence += f", and the best single explainer's ({method_label(best)}) {means[best]:.3f}"
        if abs(ours - means[best]) < evidence.noise * abs(evidence.reference_score):
            sentence += ": no further apart than the noise in one score"
    fixed = findings.explainers != evidence.explainers
    return f"{sentence}." + (" MAMCR's order here merges all the explainers that were computed." if fixed else "")
