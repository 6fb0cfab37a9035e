"""Scores for the labels of a category that has too many for a column each: cross-fitted target encoding.

A label gets two scores for each output. One is its own effect, a ridge estimate on top of an additive model of the
other features. The other is what the features that go with the label add, so that it can stand in for them.
"""

from dataclasses import replace

import numpy as np

from mamcr_core.data.dataset import Dataset, Task
from mamcr_core.data.screening.variance import share_between
from mamcr_core.evaluation.encoding import Encoder, LabelScores, level_places, places_among
from mamcr_core.evaluation.rows import Examples, as_outputs, examples_of
from mamcr_core.models.base import Recipe
from mamcr_core.models.linear.additive import Additive, AdditiveModel
from mamcr_core.models.link import inverse_link

PARTS = 10
TURNS = 3
SWEEPS = 4
LONGEST_STEP = 2.0  # of a logit, since Newton's method overshoots where a class is rare


def training_examples(dataset: Dataset, units: np.ndarray, plain: Encoder, kept: LabelScores | None = None) -> Examples:
    """Gives these rows under an encoder that has scored their labels, or that has the `kept` scores.

    Each row is coded by scores that were learnt without its part of the units. Its own outcome would flatter them.
    """
    rows, scored = examples_of(dataset, plain), plain.preprocessing.scored
    if not scored:
        return rows
    parts = np.random.default_rng(0).permutation(units.max() + 1)[units] % PARTS
    scores = _learn(rows, parts)
    for j, tables in scores.items():
        tables[0] = kept[j][0] if kept else tables[0]
        tables[:, -1] = tables[0, -1]  # a label that the table never had reads the very last line
    shifted = dataset.values.copy()
    shifted[:, scored] += (1 + parts[:, None]) * [scores[j].shape[1] for j in scored]
    return examples_of(replace(dataset, values=shifted), Encoder(plain.preprocessing, scores)).shown_as(dataset.values)


def _learn(rows: Examples, parts: np.ndarray) -> LabelScores:
    """Gives each category's tables of scores: one from all the rows, and then one without each part of them."""
    plain, (centre, scale) = rows.encoder, rows.standard
    places = {j: places_among(plain.features[j], plain.features[j].common) for j in plain.scores}
    labels = [level_places(place, rows.values[:, j]) for j, place in places.items()]
    sizes = [place[-1] + 1 for place in places.values()]
    wanted = (as_outputs(rows.target, rows.task, rows.n_classes).T - centre) / scale
    scores, recipe = plain.scores, Recipe(Additive.name, Additive().grid()[0])
    # At first a feature that goes with the labels takes some of their effect. Each turn gives more of it back.
    for turn in range(1, TURNS + 1):
        fit = Additive().fit(replace(rows, encoder=Encoder(plain.preprocessing, scores)) if turn > 1 else rows, recipe)
        blind = AdditiveModel(plain, fit.slopes, fit.intercepts)
        others, decided = (blind.logits(rows) - centre) / scale, _decided_part(blind, rows, labels) / scale
        weightings = [np.where(parts == part, 0, rows.weights) for part in range(-1, PARTS if turn == TURNS else 0)]
        own = _Ridge(rows.task, wanted, others, labels, sizes).tables(weightings)
        typical = _Ridge("regression", decided, np.zeros_like(others), labels, sizes).tables(weightings)
        scores = {}
        for (j, place), in_rows, *both in zip(places.items(), labels, own, typical, strict=True):
            tables = np.concatenate(both, -1)
            spread = tables[0, in_rows].std(0)
            scores[j] = (tables / np.where(spread > 1e-9, spread, np.inf))[:, place].astype(np.float32)
    return scores


def _decided_part(model: AdditiveModel, rows: Examples, labels: list[np.ndarray]) -> np.ndarray:
    """Sums the model's terms, each as far as the labels decide it, and gives (outputs, rows).

    The other terms would only add the luck of a few rows.
    """
    terms = model.terms(rows)
    shares = np.array(
        [max(0, *(share_between(each, term[:, term.std(0).argmax()]) for each in labels)) for term in terms]
    )
    part = np.tensordot(shares**2, terms, 1).T
    return part - np.average(part, 1, rows.weights)[:, None]


class _Ridge:
    """An effect for each label of each category, on top of an offset. Arrays by row are (outputs, rows)."""

    def __init__(
        self, task: Task, wanted: np.ndarray, offset: np.ndarray, labels: list[np.ndarray], sizes: list[int]
    ) -> None:
        self.task, self.wanted, self.offset, self.labels, self.sizes = task, wanted, offset, labels, sizes

    def tables(self, weightings: list[np.ndarray]) -> list[np.ndarray]:
        """Gives each category's effects as (weightings, labels, outputs). The first weighting sets the penalties."""
        penalties = self._penalties(weightings[0])
        fits = [self._fit(weights, penalties)[0] for weights in weightings]
        return [np.transpose(each, (0, 2, 1)) for each in zip(*fits, strict=True)]

    def _fit(self, weights: np.ndarray, penalties: np.ndarray) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
        """Backfits the effects, and gives each category's (outputs, labels), its degrees of freedom, and the logits.

        With G and H a label's summed residuals and variances, Newton's step for its effect e is (G - λe) / (H + λ).
        """
        effects, logits = [np.zeros((len(self.wanted), size)) for size in self.sizes], self.offset.copy()
        freedom, is_linear = np.zeros_like(penalties), self.task == "regression"
        for _ in range(1 if is_linear and len(effects) == 1 else SWEEPS):
            for i, (labels, size) in enumerate(zip(self.labels, self.sizes, strict=True)):
                predicted = inverse_link(self.task, logits.copy())
                variances = np.ones_like(predicted) if is_linear else predicted * (1 - predicted)
                gradients, hessians = (
                    np.array([np.bincount(labels, weights * output, size) for output in each])
                    for each in (self.wanted - predicted, variances)
                )
                penalty = penalties[i, :, None]
                step = (gradients - penalty * effects[i]) / (hessians + penalty)
                step = step if is_linear else step.clip(-LONGEST_STEP, LONGEST_STEP)
                effects[i] += step
                logits += step[:, labels]
                freedom[i] = (hessians / (hessians + penalty)).sum(1)
        return effects, freedom, logits

    def _penalties(self, weights: np.ndarray) -> np.ndarray:
        """Gives λ for (categories, outputs) by MacKay's fixed point: λ = noise × degrees of freedom / Σ e²."""
        penalties = np.full((len(self.labels), len(self.wanted)), 3.0)
        for _ in range(SWEEPS):
            effects, freedom, logits = self._fit(weights, penalties)
            noise = np.ones(1)
            if self.task == "regression":
                noise = (self.wanted - logits) ** 2 @ weights / (len(weights) - freedom.sum(0)).clip(1)
            squares = np.array([(each**2).sum(1) for each in effects])
            penalties = (noise * freedom / squares.clip(1e-12)).clip(1e-3, 1e6)
        return penalties
