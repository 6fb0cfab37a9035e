"""The scores of the sampled models, and which of them are good (fig. 1)."""

import numpy as np

from mamcr_core.catalogue import good_models as say
from mamcr_core.catalogue.figures import NO_COST
from mamcr_core.charts.chart import Chart, literal
from mamcr_core.charts.labels import hover
from mamcr_core.charts.layout import axis, bars, figure, key, numbers, scatter, stroke, upright
from mamcr_core.charts.palette import BLUE, CLASS_COLOURS, GREY, SLATE, VERMILION, translucent
from mamcr_core.findings.view import Findings
from mamcr_core.models.registry import class_label
from mamcr_core.questions.good_models.answer import good_count, sampled_fits

BINS = 26


def score_histogram(findings: Findings) -> Chart | None:
    """Draws the sampled models' held-out scores. The bins part at the floor of the set, so that none straddles it."""
    evidence, sign = findings.evidence, findings.evidence.metric.sign
    if not (fits := sampled_fits(evidence)):
        return None
    best, guessing, gaps = evidence.reference_score, evidence.baseline, np.array([fit.gap for fit in fits])
    floor, shown = sign * max(sign * findings.threshold, sign * guessing), findings.threshold_as_shown
    # A model is placed by its gap, and not by its split's score, so that it falls on the right side of the floor.
    shortfalls = sign * (floor - best) + abs(best) * gaps
    # One hopeless model must not squeeze all the others into a single bar.
    limit = max(1.1 * sign * (floor - guessing), 2 * evidence.about.max_epsilon * abs(best))
    is_cut = evidence.has_skill and shortfalls.max() > limit
    shortfalls = shortfalls.clip(max=limit if is_cut else np.inf)
    width = float(np.ptp([*shortfalls, sign * (floor - best), sign * (floor - guessing)])) / BINS or 0.01
    steps, bin_of = np.unique(np.ceil(shortfalls / width - 1e-9), return_inverse=True)
    centres, totals = floor - sign * (steps - 0.5) * width, np.bincount(bin_of)
    edges = np.sort(shown - sign * width * np.column_stack([steps - 1, steps]))

    traces = []
    for name, marks, colour in _series(findings):
        counts = np.bincount(bin_of[marks], minlength=len(steps))
        texts = [
            hover(name, say.in_a_bar(count, *edges[i], or_worse=bool(is_cut) and i == len(steps) - 1))
            for i, count in enumerate(counts)
        ]
        style = {"orientation": "v", "width": 0.92 * width, "marker": {"color": colour, "line": {"width": 0}}}
        traces.append(bars(centres, counts, texts, name=literal(name), **style))
    traces.append(scatter(centres, totals, "text", text=list(map(str, totals)), textposition="top center"))
    lines = [
        (f"Best model {best:.3f}", best, stroke(SLATE, width=2)),
        *([(f"Threshold {shown:.3f}", floor, stroke(VERMILION, "dash", 2))] if evidence.has_skill else []),
        (f"Guessing {guessing:.3f}", guessing, stroke(SLATE, "dot", 2)),
    ]
    reach = [*centres, *(score for _, score, _ in lines)]
    scale = numbers([min(reach) - width, max(reach) + width])
    drawn = figure(
        [*traces, *(key(name, line=line) for name, _, line in lines)],
        340,
        barmode="stack",
        xaxis=axis(say.score_axis(evidence.metric.label), showgrid=False, range=scale),
        yaxis=axis("Models", range=[0, 1.14 * int(totals.max())], **({"dtick": 1} if totals.max() < 6 else {})),
        shapes=[upright(score, line) for _, score, line in lines],
    )
    lucky = say.BEYOND_THE_BEST if evidence.has_skill and gaps.min() < -NO_COST else None
    return Chart(say.SCORE_CHART, [good_count(findings), lucky, say.BEYOND_THE_SCALE if is_cut else None], drawn)


def _series(findings: Findings) -> list[tuple[str, np.ndarray, str]]:
    """Divides the sampled models into good and not good, and by class. Each part has a name, marks and a colour."""
    fits = sampled_fits(findings.evidence)
    classes = np.array([fit.recipe.model_class for fit in fits])
    good = np.array([findings.evidence.has_skill and fit.is_good(findings.epsilon) for fit in fits])
    series = [("Good", good, BLUE), ("Not good", ~good, translucent(GREY, 0.55))]
    if len(names := dict.fromkeys(classes.tolist())) > 1:
        series = [
            (f"{word}: {class_label(name)}", marks & (classes == name), translucent(CLASS_COLOURS[name], opacity))
            for word, marks, opacity in (("Good", good, 1), ("Not good", ~good, 0.3))
            for name in names
        ]
    return [each for each in series if each[1].any()]
