"""The one finder of interactions: a score test on the held-out errors of the best additive model.

That model gives a term one curve for all rows. Where the curve really changes with something else, the errors e go with
the products aₖ bₗ, where aₖ are a few smooth functions of the term, its waves, and bₗ are the other's: a second term's
waves, or the contrasts of a split's segments. With U = Σ w e aₖ bₗ and V its covariance, Uᵀ V⁻¹ U is χ² if nothing
interacts. For classes, all this is on the scale of the log-odds.

A first look takes V to be diagonal, so that one product of matrices tests all pairs. Each suspect is then confirmed
with the whole V, with both main effects taken out, and with the errors summed by unit.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mamcr_core.data.screening.variance import glance
from mamcr_core.evaluation.estimates import design_effect, is_beyond_luck, p_value
from mamcr_core.evaluation.plan import effective_count
from mamcr_core.evaluation.rows import Rows
from mamcr_core.evaluation.segments import Variable, any_of, variables_of
from mamcr_core.facts.condition import Condition
from mamcr_core.facts.segments import How
from mamcr_core.facts.thresholds import MOST_PLACES, SMALLEST_SIDE, WEAKER_EFFECT
from mamcr_core.findings.effects import are_opposite
from mamcr_core.models.base import Term
from mamcr_core.models.linear.pairs import WAVES, Waves
from mamcr_core.models.linear.terms import LinearModel
from mamcr_core.models.trees.bins import CodeBins
from mamcr_core.rashomon.row_losses import RowLosses

MOST_CELLS = 20_000  # rows times outputs
# How many functions of each of the two a test takes. Most interactions lie in the smoothest, which comes first.
BLOCKS = ((99, 99), (1, 99), (99, 1), (1, 1))
FLATTEST = 1e-3  # the least p (1 - p), so that no working error is boundless
SINGULAR = 1e-6  # of a matrix's largest eigenvalue


class Suspect(NamedTuple):
    """A term whose products with some other functions passed the first look."""

    term: Term
    other: int  # the position of those functions
    block: tuple[int, int]  # that stood out most
    output: int  # the column of the errors


class Regression(NamedTuple):
    """A weighted least-squares fit on some columns, after what is known was taken out of them and of the target."""

    slopes: np.ndarray
    gram: np.ndarray  # Xᵀ W X
    fitted: np.ndarray
    variance: float  # of what is left
    p_value: float  # of the cluster-robust score test that all slopes are 0


class Sides(NamedTuple):
    """The two sides of the cut that changes a term's curve most, and how the curve differs between them."""

    conditions: tuple[Condition, Condition]
    marks: list[np.ndarray]  # in the data set's rows
    how: How


class Screen:
    """Holds the additive model's errors, and the waves of some features' terms, on a glance at the held-out rows."""

    def __init__(self, losses: RowLosses, features: Sequence[int]) -> None:
        problem, dataset = losses.problem, losses.problem.dataset
        self.losses, self.outputs = losses, list(dataset.outputs_shown)
        self.places = np.sort(glance(len(losses.rows), max(MOST_CELLS // len(self.outputs), MOST_CELLS // 4)))
        self.rows, self.weights, self.units, self.truth, predicted = (
            each[self.places]
            for each in (losses.rows, losses.weights, losses.units, losses.truth, losses.predictions(losses.additive))
        )
        truth, predicted, contrasts = self.truth[:, self.outputs], predicted[:, self.outputs], np.eye(len(self.outputs))
        if len(self.outputs) > 1:  # classes mostly move together, along the first principal axis of the predictions
            contrasts = np.hstack([contrasts, np.linalg.eigh(np.cov(predicted.T))[1][:, -1:]])
        self.truth, self.errors, self.has_classes = (
            truth @ contrasts,
            (truth - predicted) @ contrasts,
            bool(dataset.classes),
        )
        variances = (predicted @ contrasts**2 - (predicted @ contrasts) ** 2).clip(FLATTEST)  # p (1 - p), for one class
        self.curvature = variances if self.has_classes else np.ones_like(predicted)

        self.coded = Rows(dataset.values[self.rows], problem.encoder)
        terms = [term for term in dict.fromkeys(problem.encoder.derived(CodeBins).terms) if term.feature in features]
        self.terms, self._waves = terms, Waves(self.coded, self.weights, terms)
        self.counts = np.array([self._waves.tables[term].shape[1] for term in terms], int)
        self.design = np.zeros((len(self.rows), len(terms), WAVES), np.float32)
        for place, term in enumerate(terms):
            self.design[:, place, : self.counts[place]] = self.waves(term)

    def waves(self, term: Term) -> np.ndarray:
        """Gives a term's orthonormal functions, as (rows, waves)."""
        return self._waves.of(self.coded, term)

    def suspects(
        self, others: np.ndarray, counts: np.ndarray, is_tested: np.ndarray, errors: np.ndarray, looks: int
    ) -> list[Suspect]:
        """Takes the first look at each term with each of the `others`, and gives those that pass, the strongest first.

        `others` is (rows, others, functions), with `counts` functions each. `is_tested` is (terms, others).
        """
        left, right = (each.reshape(len(each), -1) for each in (self.design, others.astype(np.float32, copy=False)))
        centred, by_output = errors - np.average(errors, 0, self.weights), []
        for error in (self.weights[:, None] * centred / (centred.std() or 1)).T.astype(np.float32):
            sums, variances = (left.T * error) @ right, (left.T**2 * error**2) @ right**2
            squares = (sums**2 / np.where(variances > 0, variances, 1)).reshape(-1, WAVES, *others.shape[1:])
            by_output.append([squares[:, :a, :, :b].sum((1, 3), float) for a, b in BLOCKS])
        statistics, outputs = np.max(by_output, 0), np.argmax(by_output, 0)
        freedom = np.array([np.outer(self.counts.clip(0, a), counts.clip(0, b)) for a, b in BLOCKS])
        chances, strength = p_value(statistics, freedom), (statistics - freedom)[0].round(2)
        passed, blocks = np.argwhere(is_tested & self._passes(chances.min(0), looks)).tolist(), chances.argmin(0)
        return [
            Suspect(self.terms[j], k, BLOCKS[blocks[j, k]], int(outputs[blocks[j, k], j, k]))
            for j, k in sorted(passed, key=lambda place: -strength[tuple(place)])
        ]

    def confirms(self, suspect: Suspect, other: np.ndarray, errors: np.ndarray, looks: int) -> bool:
        """Tells whether a suspect passes the full test too. `other` is (rows, functions)."""
        fit = self.interaction(suspect.term, other, errors, suspect.output, suspect.block)
        return bool(self._passes(fit.p_value, looks))

    def interaction(
        self, term: Term, other: np.ndarray, errors: np.ndarray, output: int, block: tuple[int, int] = BLOCKS[0]
    ) -> Regression:
        """Fits the products to the working errors e / (p (1 - p)), which is one Newton step from the additive model.

        A row in which `other` is NaN does not count.
        """
        own, curvature, is_known = self.waves(term), self.curvature[:, output], ~np.isnan(other).any(1)
        other, weights = np.nan_to_num(other), self.weights * curvature * is_known
        products = (own[:, : block[0], None] * other[:, None, : block[1]]).reshape(len(own), -1)
        return _regress(products, np.hstack([own, other]), errors[:, output] / curvature, weights, self.units)

    def gains(self, term: Term, steps: np.ndarray, errors: np.ndarray, output: int, marks: np.ndarray) -> np.ndarray:
        """Gives the loss that an interaction's fitted steps save in each marked part, less what luck alone would save.

        That is Σ w p (1 - p) δ², halved for classes, in units of the best model's mean gain over guessing.
        """
        losses, curvature = self.losses, self.weights * self.curvature[:, output]
        luck = self.waves(term).shape[1] * (marks @ (self.weights * errors[:, output]) ** 2) / (marks @ curvature)
        gained = losses.of_guessing(np.ones(len(losses.rows), bool)) - losses.of_class(losses.best_class)
        scale = np.average(gained, weights=losses.weights) * (2 if self.has_classes else 1)
        return (marks @ (curvature * steps**2) - luck).clip(0) / scale

    def compare(self, term: Term, parts: Sequence[np.ndarray], output: int) -> tuple[int, int, How]:
        """Gives the two parts in which a term's curve differs most, the stronger first, and how it differs.

        Each part's curve is fitted to its own outcomes, beside the other features' terms. For classes, the slopes over
        the variance that is left are those of the log-odds, as in linear discriminant analysis.
        """
        own, rest = self.waves(term), self._logit_terms.sum(0) - self._logit_terms[term.feature]
        fits = [
            _regress(own[rows], rest[rows], self.truth[rows, output], self.weights[rows], self.units[rows])
            for rows in parts
        ]
        slopes = [fit.slopes / (fit.variance + FLATTEST) if self.has_classes else fit.slopes for fit in fits]
        acts = [bool(is_beyond_luck(fit.p_value)) for fit in fits]

        def curves(a: int, b: int) -> dict[int, np.ndarray]:
            # G₁ (G₁ + G₂)⁻¹ G₂ weighs the two curves only where both parts have rows.
            sizes, axes = np.linalg.eigh(fits[a].gram @ _inverse(fits[a].gram + fits[b].gram) @ fits[b].gram)
            return {each: slopes[each] @ axes * sizes.clip(0) ** 0.5 for each in (a, b)}

        every = (curves(a, b) for a, b in combinations(range(len(parts)), 2))
        two = max(every, key=lambda each: np.linalg.norm(np.subtract(*each.values())))
        size = {each: float(np.linalg.norm(curve)) for each, curve in two.items()}
        stronger, weaker = sorted(two, key=lambda each: (not acts[each], -size[each]))
        if not acts[weaker]:
            return stronger, weaker, "absent" if acts[stronger] else "otherwise"
        if are_opposite(two[stronger], two[weaker]):
            return stronger, weaker, "opposite"
        return stronger, weaker, "stronger" if size[weaker] < WEAKER_EFFECT * size[stronger] else "otherwise"

    def sides(self, term: Term, other: Term) -> Sides | None:
        """Finds the cut of `other` that changes the term's curve most, or None where no cut leaves two fair sides.

        That cut has the largest |Σ s|² / (q (1 - q)), where s are the scores w e aₖ on one side, and q is its share.
        """
        dataset, shares = self.losses.problem.dataset, self.weights / self.weights.sum()
        variable = variables_of(dataset)[other.feature]
        variable = variable.date_part(other.part) if other.part else variable
        scores = (self.errors[:, :, None] * self.waves(term)[:, None]).reshape(len(shares), -1)
        scores = shares[:, None] * (scores - shares @ scores)
        cells, found = variable.values[self.rows], []
        for both in variable.cuts(dataset, self.rows) or self._label_cuts(variable, scores):
            marks = np.array([side.marks(cells) for side in both])
            if (sizes := marks @ shares).min() >= SMALLEST_SIDE and all(
                map(dataset.individuals[self.rows].enough, marks)
            ):
                gaps = np.subtract(*(marks @ scores / sizes[:, None])).reshape(self.errors.shape[1], -1)
                found.append(((gaps**2).sum(1) * sizes.prod() / sizes.sum(), both))
        if not found:
            return None
        changes, both = max(found, key=lambda each: float(f"{each[0].sum():.6g}"))
        _, _, how = self.compare(term, [side.marks(cells) for side in both], int(changes.argmax()))
        return Sides(both, [side.marks(variable.values) for side in both], how)

    def _label_cuts(self, variable: Variable, scores: np.ndarray) -> list[tuple[Condition, Condition]]:
        """Orders the labels along the first principal axis of their mean scores, and cuts between each two."""
        segments, codes = variable.segments(self.losses.problem.dataset, self.rows)
        named = [k for k, each in enumerate(segments) if each.values and not each.is_negated]
        if len(named) < 2:
            return []
        marks = codes == np.array(named)[:, None]
        sums, masses = marks @ scores, (marks @ self.weights)[:, None]
        order = np.array(named)[
            np.argsort(sums / masses @ np.linalg.svd(sums / masses**0.5, False)[2][0], kind="stable")
        ]
        cuts = []
        for count in range(1, len(order)):
            halves = sorted(map(sorted, np.split(order, [count])), key=lambda half: (len(half), half))
            few, rest = (any_of([segments[k] for k in half]) for half in halves)
            cuts.append((few, rest if len(rest.values) <= MOST_PLACES else replace(few, is_negated=True)))
        return cuts

    def _passes(self, chances: np.ndarray | float, looks: int) -> np.ndarray:
        return is_beyond_luck(chances, looks * len(BLOCKS) * self.errors.shape[1])

    @cached_property
    def _logit_terms(self) -> np.ndarray:
        """Gives each feature's part of the additive model's logit, as (features, rows, outputs shown)."""
        fit = self.losses.additive[0]
        model = self.losses.problem.model(fit.recipe.in_fold(0), fit.models)
        assert isinstance(model, LinearModel)
        terms = model.terms(self.coded)[..., self.outputs]
        return terms / (terms.std() or 1)


def _regress(
    columns: np.ndarray, known: np.ndarray, target: np.ndarray, weights: np.ndarray, units: np.ndarray
) -> Regression:
    """Regresses the target on the columns, given a constant and the `known` columns (Frisch, Waugh and Lovell)."""
    both, known = np.column_stack([columns, target]), np.column_stack([np.ones(len(target)), known])
    both -= known @ (_inverse((known.T * weights) @ known) @ ((known.T * weights) @ both))
    columns, target = both[:, :-1], both[:, -1]
    gram, scores = (columns.T * weights) @ columns, columns * (weights * target)[:, None]
    slopes = _inverse(gram, SINGULAR * weights.sum()) @ scores.sum(0)
    left = target - columns @ slopes
    sizes, axes = np.linalg.eigh(scores.T @ scores)
    varies = sizes > SINGULAR * ((weights * target) ** 2).sum()
    whitening = axes[:, varies] / sizes[varies] ** 0.5
    whitened = scores @ whitening
    statistic = (whitened.sum(0) ** 2).sum() / design_effect(
        whitened - np.outer(weights / weights.sum(), whitened.sum(0)), units
    )
    chance = p_value(statistic, varies.sum(), effective_count(units, weights))
    return Regression(slopes, gram, columns @ slopes, float(np.average(left**2, weights=weights)), float(chance))


def _inverse(matrix: np.ndarray, least: float = 0.0) -> np.ndarray:
    """Gives a symmetric matrix's pseudo-inverse, without the directions whose eigenvalue is slight or under `least`."""
    sizes, axes = np.linalg.eigh(matrix)
    kept = sizes > max(SINGULAR * sizes.max(initial=0), least)
    return (axes[:, kept] / sizes[kept]) @ axes[:, kept].T
