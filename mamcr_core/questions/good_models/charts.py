"""The scores of the candidate models, and which of them are good (fig. 1)."""

import numpy as np

from mamcr_core.charts.chart import Chart, literal
from mamcr_core.charts.labels import hover
from mamcr_core.charts.layout import Part, axis, figure, key, numbers, scatter, stroke, upright
from mamcr_core.charts.palette import BLUE, CLASS_COLOURS, GREY, SLATE, VERMILION, translucent
from mamcr_core.findings.view import Findings
from mamcr_core.models.registry import class_label
from mamcr_core.text import capitalised, counted

BINS = 26


def score_histogram(findings: Findings) -> Chart | None:
    evidence = findings.evidence
    sampled = evidence.models.column("is_sampled", bool)
    fits = [*(record for record in evidence.models.records if record.is_sampled), *evidence.rejected]
    if not fits:
        return None
    classes = np.array([fit.recipe.model_class for fit in fits])
    good = np.append(findings.members[sampled], np.zeros(len(evidence.rejected), bool))
    # Placed by its gap, a model falls on the right side of the threshold.
    scores = evidence.reference_score - evidence.metric.sign * abs(evidence.reference_score) * np.array(
        [fit.gap for fit in fits]
    )
    bins = _Bins(findings, scores)

    names = list(dict.fromkeys(classes.tolist()))
    series = [("Good", good, BLUE), ("Not good", ~good, translucent(GREY, 0.55))]
    if len(names) > 1:
        series[:1] = [(f"Good: {class_label(name)}", good & (classes == name), CLASS_COLOURS[name]) for name in names]
        series[-1:] = [
            (f"Not good: {class_label(name)}", ~good & (classes == name), translucent(CLASS_COLOURS[name], 0.3))
            for name in names
        ]
    lines = [
        ("Reference m*", evidence.reference_score, stroke(SLATE, width=2)),
        *([("Threshold", findings.threshold, stroke(VERMILION, "dash", 2))] if evidence.has_skill else []),
        ("Guessing", evidence.baseline, stroke(SLATE, "dot", 2)),
    ]
    totals = bins.counts(np.ones(len(scores), bool))
    traces = [
        *(bins.bars(name, chosen, colour) for name, chosen, colour in series if chosen.any()),
        scatter(bins.centres, totals, "text", text=[str(n) for n in totals.tolist()], textposition="top center"),
        *(key(f"{name} {score:.3f}", line=line) for name, score, line in lines),
    ]
    title = capitalised(evidence.metric.label) + " on held-out rows"
    reach = [*bins.centres, *(score for _, score, _ in lines)]
    drawn = figure(
        traces,
        340,
        barmode="stack",
        xaxis=axis(
            title,
            showgrid=False,
            range=numbers([min(reach) - bins.width, max(reach) + bins.width]),
        ),
        yaxis=axis("Models", range=[0, 1.14 * int(totals.max())], **({"dtick": 1} if totals.max() < 6 else {})),
        shapes=[upright(score, line) for _, score, line in lines],
    )
    return Chart("Which of the models tried count as good?", _sentence(findings, good, bins.beyond), drawn)


class _Bins:
    """Bins that part at the threshold, so that none holds models from both sides of it."""

    def __init__(self, findings: Findings, scores: np.ndarray) -> None:
        evidence = findings.evidence
        self._sign, self._threshold = evidence.metric.sign, findings.threshold
        shortfall = self._sign * (self._threshold - scores)
        widest = 2 * evidence.about.max_epsilon * abs(evidence.reference_score)
        # One hopeless model must not squeeze all the others into a single bar.
        limit = max(1.1 * self._sign * (self._threshold - evidence.baseline), widest)
        limit = limit if evidence.has_skill else np.inf
        self.beyond = int((shortfall > limit).sum())
        shortfall = np.minimum(shortfall, limit)
        marks = self._sign * (self._threshold - np.array([evidence.reference_score, evidence.baseline]))
        self.width = float(np.ptp(np.append(shortfall, marks))) / BINS or 0.01
        self._numbers, self._bin_of = np.unique(np.ceil(shortfall / self.width - 1e-9), return_inverse=True)
        self.centres = self._threshold - self._sign * (self._numbers - 0.5) * self.width

    def counts(self, chosen: np.ndarray) -> np.ndarray:
        return np.bincount(self._bin_of[chosen], minlength=len(self.centres))

    def bars(self, name: str, chosen: np.ndarray, colour: str) -> Part:
        counts = self.counts(chosen)
        spans = [f"{centre - self.width / 2:.3f} to {centre + self.width / 2:.3f}" for centre in self.centres]
        if self.beyond:
            spans[-1] += ", or worse"
        texts = [hover(name, f"{counted(n, 'model')} at {span}") for n, span in zip(counts, spans, strict=True)]
        return {
            "type": "bar",
            "name": literal(name),
            "x": numbers(self.centres),
            "y": counts.tolist(),
            "width": 0.92 * self.width,
            "marker": {"color": colour, "line": {"width": 0}},
            "hovertext": texts,
            "hoverinfo": "text",
        }


def _sentence(findings: Findings, good: np.ndarray, beyond: int) -> str:
    evidence = findings.evidence
    if not evidence.has_skill:
        return (
            f"None: m*, with {evidence.metric.label} {evidence.reference_score:.3f}, does not clearly beat guessing "
            f"({evidence.baseline:.3f})."
        )
    witnesses = int(findings.members.sum() - good.sum())
    return (
        f"{good.sum():,} of the {counted(len(good), 'sampled model')} {'is' if good.sum() == 1 else 'are'} good: each "
        "beats guessing and comes within ε of m*."
        + f" With {witnesses:,} built as witnesses, that makes {findings.members.sum():,} good models."
        * bool(witnesses)
        + (f" The outermost bar includes {counted(beyond, 'model')} beyond the scale." if beyond else "")
    )
