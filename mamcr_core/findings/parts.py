"""The good models' curves on part of the rows: a segment, or one side of another feature."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mamcr_core.evaluation.rows import as_outputs
from mamcr_core.explainers.effect_axes import Axis, axes_of
from mamcr_core.explainers.effects import effect_curves
from mamcr_core.findings.claims import Curve
from mamcr_core.findings.evidence import Evidence
from mamcr_core.findings.view import Findings
from mamcr_core.models.base import Term
from mamcr_core.models.fitted import Model
from mamcr_core.rashomon.fit import Fit
from mamcr_core.rashomon.problem import Problem

MODELS_ASKED = 12


@dataclass(frozen=True, eq=False)
class PartCurves:
    part: str  # in words
    axis: Axis  # with the part's own points
    curves: np.ndarray  # (models asked, points, outputs shown); each averages 0
    levels: tuple[float, ...]  # the part's mean outcome, by output shown

    def curve(self, findings: Findings, models: Sequence[str], place: int) -> Curve:
        """Of the `place`th output shown, over those of the models that are good."""
        good = self.curves[good_among(findings, models), :, place].astype(float)
        (lower, median, upper), observed = np.quantile(good, [0, 0.5, 1], 0), np.array(self.axis.observed[place], float)
        return Curve(self.axis, findings.whole.effect_outputs[place], lower, median, upper, good, observed, None)

    def belongs_to(self, evidence: Evidence, models: Sequence[str]) -> bool:
        axis, outputs = self.axis, len(evidence.effect_outputs)
        return (
            evidence.has_features([axis.feature])
            and self.curves.shape == (len(models), len(axis.labels), outputs)
            and list(map(len, axis.observed)) == [len(axis.shares)] * outputs
            and 0 < len(axis.values) <= len(axis.labels) == len(axis.shares)
            and len(self.levels) == outputs
        )


def models_asked(evidence: Evidence, problem: Problem) -> list[Fit]:
    """The reference, and sampled models from all through the widest set."""
    usable = (fit for fit in evidence.models.records if fit.origin == "sampled" and fit.beats_baseline)
    sampled = sorted((fit for fit in usable if fit.stored or problem.can_fit(fit.recipe)), key=lambda fit: fit.gap)
    return [evidence.references[0], *sampled[:: -(-len(sampled) // (MODELS_ASKED - 1)) or 1]]


def good_among(findings: Findings, models: Sequence[str]) -> np.ndarray:
    """The first is the reference."""
    fits = (findings.whole.models.records[findings.whole.position[name]] for name in models[1:])
    return np.array([True, *(fit.is_good(findings.epsilon) for fit in fits)])


def on_rows(problem: Problem, rows: np.ndarray) -> Problem:
    """For asking models about these rows alone. It has no folds."""
    part = replace(problem, dataset=replace(problem.dataset.take(rows), classes_shown=problem.dataset.outputs_shown))
    part.memoised("encoder", lambda: problem.encoder)
    return part


def curves_on(part: Problem, words: str, terms: Sequence[Term], models: Sequence[Model]) -> list[PartCurves]:
    """Of those terms that vary there."""
    dataset = part.dataset
    axes = tuple(axis for j, name in terms for axis in axes_of(dataset, j) if axis.part == name)
    curves = np.array([effect_curves(part, axes, model) for model in models], np.float32)
    means = np.average(as_outputs(dataset.target, dataset.task, len(dataset.classes)), 0, dataset.row_weights)
    levels = tuple(float(f"{means[output]:.4g}") for output in dataset.outputs_shown)
    pieces = np.split(curves, np.cumsum([len(axis.labels) for axis in axes]), 1)
    return [PartCurves(words, axis, piece.copy(), levels) for axis, piece in zip(axes, pieces, strict=False)]


def term_name(evidence: Evidence, term: Term) -> str:
    return f"the {term.part} of {evidence.features[term.feature]}" if term.part else evidence.features[term.feature]
