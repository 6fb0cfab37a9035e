"""The random draws of one split. Every model sees the same, so differences between models are not sampling noise.

Small problems are enumerated. Otherwise draws are spread evenly along a rough prediction of the target, which
removes most of their sampling error at no cost.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil, comb

import numpy as np

from mamcr_core.evaluation.plan import GOLDEN_RATIO
from mamcr_core.evaluation.rows import Examples, Rows, distinct_rows
from mamcr_core.models.fitted import Coalitions, Swap, Swaps

BLOCK = 64  # rows, and background rows, in a block: one machine word of each for the models that use bit masks
FEWEST_BACKGROUND_ROWS = 16
FEWEST_EXPLAINED = 1000
MOST_ROUNDS = 12
SWAPS_PER_FEATURE = 10_000
EXACT_COST = 4  # it needs double precision, and sampling seldom spends the whole budget
GUIDE_ROWS = 5000


class WeightedSwaps(Swaps):
    """Swaps whose perturbed rows have weights, which sum to 1 within each swap."""

    def __init__(self, swaps: Sequence[Swap], weights: Sequence[np.ndarray]) -> None:
        super().__init__(swaps)
        self.weights = np.concatenate([each / each.sum() for each in weights])

    def means(self, values: np.ndarray) -> np.ndarray:
        """Averages a value for each perturbed row within each swap."""
        return np.add.reduceat(values * self.weights, self.starts[:-1])


@dataclass(frozen=True, eq=False)
class ShapleyPlan(Coalitions):
    """Coalitions, with the linear map from their values v(S) to Shapley values."""

    explained: Examples
    shapley: np.ndarray  # (blocks, features, coalitions): turns a block's coalition values into Shapley values
    weights: np.ndarray  # of each explained row, summing to 1

    def per_row(self, coalition_values: np.ndarray) -> np.ndarray:
        """Turns values of (blocks, coalitions, rows, outputs) into Shapley values of (rows, features, outputs)."""
        blocks, coalitions, _, outputs = coalition_values.shape
        values = self.shapley @ coalition_values.reshape(blocks, coalitions, -1)
        sums = np.bincount(self._cells, values.ravel()).reshape(len(self._turns), -1, outputs)
        return sums / self._turns[:, None, None]

    def over_rows(self, coalition_values: np.ndarray) -> np.ndarray:
        """Turns values of (blocks, coalitions, rows) into each feature's Shapley value, averaged over the rows."""
        return (self.shapley @ (coalition_values @ (self.weights / self._turns)[self.rows, None])).sum(0)[:, 0]

    @cached_property
    def _turns(self) -> np.ndarray:
        return np.bincount(self.rows.ravel())

    @cached_property
    def _cells(self) -> np.ndarray:
        """Maps each of (blocks, features, rows a block, outputs) to its place among (rows, features, outputs)."""
        features, outputs = self.masks.shape[2], self.explained.n_outputs
        by_feature = self.rows[:, None] * features + np.arange(features)[:, None]
        return (by_feature[..., None] * outputs + np.arange(outputs)).ravel()


class Draws:
    """The perturbed rows of one fold.

    `rows` are the rows to explain, and `training` supplies the values of features that a coalition leaves out. `budget`
    counts perturbed rows. Where importances are the mean over several `folds`, those share it.
    """

    most_background = BLOCK
    most_rounds = MOST_ROUNDS
    enough_rows = 4000  # rounds are added until about this many rows are explained
    swaps_a_row = 10
    swaps_a_feature = SWAPS_PER_FEATURE

    def __init__(
        self, training: Examples, rows: Examples, *, budget: int, seed: int, effort: int = 1, folds: int = 1
    ) -> None:
        self.training, self.rows, self.budget, self.seed = training, rows, budget // folds, seed
        self.effort, self.folds = effort, folds
        self.n_features = rows.values.shape[1]

    def rng(self, purpose: str) -> np.random.Generator:
        """Gives a generator that depends only on the fold's seed and on the purpose."""
        return np.random.default_rng([self.seed, *purpose.encode()])

    @property
    def swaps(self) -> WeightedSwaps:
        """Gives for each feature the rows with its value drawn from its column, independently of the row.

        A column of few values gives every row each of them. Any other is drawn at evenly spread quantiles.
        """
        for_any_budget = type(self), self.training, self.seed, self.folds
        return self.rows.memoised(for_any_budget, self._draw_swaps)

    def _draw_swaps(self) -> WeightedSwaps:
        rows, rng = self.rows, self.rng("swaps")
        budget = min(self.swaps_a_feature / self.folds, self.swaps_a_row * rows.counts.sum())
        budget *= min(1, 2 / rows.n_outputs)  # each class is ranked apart, and their mean averages the noise out
        order = self._spread_order(rows)
        repeats = np.ceil(rows.weights[order] * budget / rows.weights.sum()).astype(int)
        sampled, sampled_weights = np.repeat(order, repeats), np.repeat(rows.weights[order] / repeats, repeats)
        swaps, weights = [], []
        for feature, column in enumerate(rows.values.T):
            _, first, level = np.unique(column, return_index=True, return_inverse=True)
            shares = np.bincount(level, rows.weights) / rows.weights.sum()
            if len(rows) * len(first) <= len(sampled):
                every = np.repeat(np.arange(len(rows)), len(first))
                swaps.append(Swap(feature, every, np.tile(first, len(rows))))
                weights.append(np.outer(rows.weights, shares).ravel())
            else:
                quantiles = (rng.random() + GOLDEN_RATIO * np.arange(len(sampled))) % 1
                swaps.append(Swap(feature, sampled, first[_at_quantiles(shares, quantiles)]))
                weights.append(sampled_weights)
        return WeightedSwaps(swaps, weights)

    @cached_property
    def coalitions(self) -> ShapleyPlan:
        """Gives the plan for Shapley values: exact where the budget allows, and otherwise by sampled orders."""
        budget = self.budget // self.rows.n_outputs
        affordable = budget // EXACT_COST
        if 2**self.n_features * len(self.rows) <= affordable:
            patterns = distinct_rows(self.training.values)
            first, shares = np.unique(patterns, return_index=True)[1], np.bincount(patterns, self.training.weights)
            if 2**self.n_features * len(self.rows) * len(first) <= affordable:
                return self._every_coalition(first, shares / shares.sum())
        return self._sampled_orders(budget)

    def _every_coalition(self, background_rows: np.ndarray, background_weights: np.ndarray) -> ShapleyPlan:
        """Plans the exact Shapley values of d features, from all coalitions S and the whole background.

        φ_j = Σ over S without j of (v(S + j) - v(S)) / (d · C(d - 1, |S|))
        """
        d = self.n_features
        masks = (np.arange(2**d)[:, None] >> np.arange(d) & 1).astype(bool)
        by_others = np.array([1 / (d * comb(d - 1, others)) for others in range(d)])
        shapley = by_others[masks.sum(1) - masks.T] * np.where(masks.T, 1, -1)
        blocks = np.arange(len(self.rows))[None]
        return self._plan(
            self.rows, blocks, background_rows[None], background_weights, masks[None], shapley[None], exact=True
        )

    def _sampled_orders(self, budget: int) -> ShapleyPlan:
        """Plans Shapley values by antithetic permutation sampling.

        Each block of rows adds the features in one random order and in its reverse. φ_j is the mean of j's two marginal
        contributions, which is exact for interactions of pairs. Background rows are stratified along the guide.
        """
        rows, rng, d = self.rows, self.rng("coalitions"), self.n_features
        fewest_rows = min(len(rows), FEWEST_EXPLAINED // self.folds)
        n_background = int(np.clip(budget // (fewest_rows * 2 * d), FEWEST_BACKGROUND_ROWS, self.most_background))
        affordable = max(budget // (2 * d * n_background), fewest_rows)
        if len(rows) > affordable:
            order = self._spread_order(rows)
            picked = order[_at_quantiles(rows.weights[order], (np.arange(affordable) + rng.random()) / affordable)]
            rows = rows.take(*np.unique(picked, return_counts=True))
        per_round = ceil(len(rows) / BLOCK)
        shape = (per_round, ceil(len(rows) / per_round))
        wanted = self.effort * min(self.most_rounds, ceil(self.enough_rows / len(rows)))
        rounds = min(affordable // len(rows), ceil(wanted / self.folds))
        blocks = np.concatenate([np.resize(rng.permutation(len(rows)), shape) for _ in range(rounds)])

        # Each block takes one background row from each stratum, and the blocks together cover every stratum evenly.
        within = rng.permuted(np.tile(np.arange(len(blocks))[:, None], n_background), axis=0) + rng.random()
        quantiles = (np.arange(n_background) + within / len(blocks)) / n_background
        background_rows = np.argsort(self._guide(self.training), kind="stable")[
            _at_quantiles(self.training.weights, quantiles)
        ]

        position = rng.permuted(np.tile(np.arange(d), (len(blocks), 1)), axis=1)
        prefixes = position[:, None] < np.arange(d)[:, None]
        masks = np.concatenate([prefixes, ~prefixes], 1)  # a ring: empty, growing, full, shrinking
        shapley = (masks != np.roll(masks, 1, 1)).astype(float) + (masks != np.roll(masks, -1, 1))
        shapley = (shapley * np.where(masks, 0.5, -0.5)).transpose(0, 2, 1)
        return self._plan(
            rows, blocks, background_rows, np.full(n_background, 1 / n_background), masks, shapley, exact=False
        )

    def _plan(
        self,
        rows: Examples,
        blocks: np.ndarray,
        background_rows: np.ndarray,
        background_weights: np.ndarray,
        masks: np.ndarray,
        shapley: np.ndarray,
        *,
        exact: bool,
    ) -> ShapleyPlan:
        used, position = np.unique(background_rows, return_inverse=True)
        return ShapleyPlan(
            explained=rows,
            background=Rows(self.training.values[used], rows.encoder),
            rows=blocks,
            background_rows=position.reshape(background_rows.shape),
            background_weights=background_weights,
            masks=masks,
            exact=exact,
            shapley=np.ascontiguousarray(shapley),
            weights=rows.weights / rows.weights.sum(),
        )

    def _spread_order(self, rows: Examples) -> np.ndarray:
        """Orders rows by their outcome and then by the guide, so that evenly spaced draws are stratified."""
        guide = self._guide(rows)
        return np.lexsort([guide, rows.target > guide if rows.task == "regression" else rows.target])

    def _guide(self, rows: Rows) -> np.ndarray:
        """Gives a rough prediction of the target, by ridge regression."""
        return (rows.design @ self._guide_slopes + self.training.target.mean()).round(9)

    @cached_property
    def _guide_slopes(self) -> np.ndarray:
        every = slice(None, None, ceil(len(self.training) / GUIDE_ROWS))
        design, target = self.training.design[every].astype(float), self.training.target[every]
        return np.linalg.solve(design.T @ design + 10 * np.eye(design.shape[1]), design.T @ (target - target.mean()))


def _at_quantiles(weights: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """Gives the positions at which the cumulative weights reach these quantiles."""
    return np.searchsorted(np.cumsum(weights)[:-1] / weights.sum(), quantiles, side="right")
