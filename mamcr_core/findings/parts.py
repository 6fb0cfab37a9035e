"""Some good models' curves on part of the rows: a segment, or one side of another feature."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mamcr_core.explainers.effect_axes import Axis, axes_of
from mamcr_core.explainers.effects import effect_curves, outcome_means
from mamcr_core.facts.condition import Condition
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
    """One term's partial dependence on the rows that meet a condition, for each of the models asked."""

    where: Condition
    axis: Axis  # with the part's own points
    curves: np.ndarray  # (models asked, points, outputs shown)
    means: tuple[float, ...] = ()  # by output: added to the curves, they give mean predictions. Empty where none do

    def curve(self, findings: Findings, models: Sequence[str], place: int) -> Curve:
        """Gives the centred curves of the `place`th output shown, over those of the models that are good."""
        values, shares = self.of_the_good(findings, models, place), np.array(self.axis.shares)
        centred = values - (values @ shares)[:, None] / shares.sum()
        lower, median, upper = np.quantile(centred, [0, 0.5, 1], 0)
        output, observed = findings.whole.effect_outputs[place], np.array(self.axis.observed[place], float)
        return Curve(self.axis, output, lower, median, upper, centred, observed, None)

    def of_the_good(self, findings: Findings, models: Sequence[str], place: int) -> np.ndarray:
        """Gives the good models' curves (models, points): as mean predictions if it has `means`, or else as changes."""
        values = self.curves[good_among(findings, models), :, place].astype(float)
        return values + self.means[place] if self.means else values

    def belongs_to(self, evidence: Evidence, models: Sequence[str]) -> bool:
        axis, outputs = self.axis, len(evidence.effect_outputs)
        return (
            evidence.has_features([axis.feature])
            and self.curves.shape == (len(models), len(axis.labels), outputs)
            and list(map(len, axis.observed)) == [len(axis.shares)] * outputs
            and 0 < len(axis.values) <= len(axis.labels) == len(axis.shares)
            and len(self.means) in (0, outputs)
        )


def widest_output(parts: Sequence[PartCurves]) -> int:
    """Gives the place, among the outputs shown, of the one that the first model's curves move most."""
    return int(np.sum([np.ptp(part.curves[0], axis=0) for part in parts], 0).argmax())


def models_asked(evidence: Evidence, problem: Problem) -> list[Fit]:
    """Picks the reference, and a few sampled models from all through the widest set."""
    usable = (fit for fit in evidence.models.records if fit.origin == "sampled" and fit.beats_baseline)
    sampled = sorted((fit for fit in usable if fit.stored or problem.can_fit(fit.recipe)), key=lambda fit: fit.gap)
    return [evidence.references[0], *sampled[:: -(-len(sampled) // (MODELS_ASKED - 1)) or 1]]


def good_among(findings: Findings, models: Sequence[str]) -> np.ndarray:
    """Marks the models asked that are good at this ε. The first is the reference, which always is."""
    fits = (findings.whole.models.records[findings.whole.position[name]] for name in models[1:])
    return np.array([True, *(fit.is_good(findings.epsilon) for fit in fits)])


def on_rows(problem: Problem, rows: np.ndarray) -> Problem:
    """Gives a problem for asking models about these rows alone. Its folds must not be used."""
    part = replace(problem, dataset=replace(problem.dataset.take(rows), classes_shown=problem.dataset.outputs_shown))
    part.memoised("encoder", lambda: problem.encoder)
    return part


def curves_on(part: Problem, where: Condition, terms: Sequence[Term], models: Sequence[Model]) -> list[PartCurves]:
    """Gives the models' curves on a part's rows, for each of the terms that varies there."""
    axes = tuple(axis for j, name in terms for axis in axes_of(part.dataset, j) if axis.part == name)
    curves, means = (
        np.array([effect_curves(part, axes, model) for model in models], np.float32),
        outcome_means(part.dataset),
    )
    pieces = np.split(curves, np.cumsum([len(axis.labels) for axis in axes]), 1)
    return [PartCurves(where, axis, piece.copy(), means) for axis, piece in zip(axes, pieces, strict=False)]
