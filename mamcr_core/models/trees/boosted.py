"""A fitted boosted model."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mamcr_core.data.dataset import Task
from mamcr_core.evaluation.encoding import Encoder
from mamcr_core.evaluation.rows import Rows
from mamcr_core.models.fitted import Arrays, Coalitions, Model, Swaps, require, shaped
from mamcr_core.models.link import to_probabilities
from mamcr_core.models.tiles import Tile, by_tiles
from mamcr_core.models.trees.bins import CodeBins
from mamcr_core.models.trees.flat import Trees
from mamcr_core.models.trees.growing import Ensemble
from mamcr_core.models.trees.kernels import sum_over_background
from mamcr_core.models.trees.moving import TreeBasis
from mamcr_core.models.trees.rounds import Runs, mean_probabilities, sum_of_trees

COALITIONS_A_CALL = 2048


@dataclass(eq=False)
class BoostedModel(Model):
    kind = "boosted"

    task: Task
    bins: CodeBins
    ensemble: Ensemble
    start: np.ndarray  # each output's score before any tree
    centre: float
    scale: float

    def to_arrays(self) -> Arrays:
        n_splits, column, left_bins, children, values, covers, refused = self.ensemble
        # What lies beyond a tree's last split node is left over from other trees.
        leaves = np.arange(values.shape[2]) <= n_splits[..., None]
        return {
            "forks": n_splits.astype(np.uint8),
            "column": (column * leaves[..., 1:]).astype(np.uint16),
            "left_bins": left_bins * leaves[..., 1:],
            "children": children * leaves[..., 1:, None],
            "values": np.where(leaves, values, 0).astype(np.float32),
            "covers": covers * leaves,
            "refused": refused,
            "start": self.start,
            "unit": np.array([self.centre, self.scale]),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, encoder: Encoder) -> "BoostedModel":
        bins, outputs = encoder.derived(CodeBins), encoder.preprocessing.outputs
        _, rounds, leaves = arrays["values"].shape
        n_splits = shaped(arrays["forks"], np.int64, outputs, rounds)
        ensemble = Ensemble(
            n_splits,
            shaped(arrays["column"], np.uint32, outputs, rounds, leaves - 1),
            shaped(arrays["left_bins"], np.uint64, outputs, rounds, leaves - 1),
            shaped(arrays["children"], np.int16, outputs, rounds, leaves - 1, 2),
            shaped(arrays["values"], float, outputs, rounds, leaves),
            shaped(arrays["covers"], np.uint8, outputs, rounds, leaves),
            shaped(arrays["refused"], np.uint8, outputs, rounds, len(bins.owner)),
        )
        own, count = np.arange(leaves - 1)[:, None], n_splits[..., None, None]
        leads_on = np.where(
            ensemble.children < 0,
            -1 - ensemble.children <= count,
            (own < ensemble.children) & (ensemble.children < count),
        )
        require(rounds and 0 <= n_splits.min() <= n_splits.max() < leaves and ensemble.column.max() < len(bins.owner))
        require((leads_on | (own >= count)).all())
        start, unit = shaped(arrays["start"], float, outputs), shaped(arrays["unit"], float, 2)
        return cls(encoder.preprocessing.task, bins, ensemble, start, *unit.tolist())

    @cached_property
    def trees(self) -> list[Trees]:
        """Of each output."""
        return [_flat(Ensemble(*parts)) for parts in zip(*self.ensemble, strict=True)]

    @cached_property
    def tests(self) -> np.ndarray:
        """(features, outputs, rounds): whether a tree tests a feature."""
        n_splits, column = self.ensemble.n_splits, self.ensemble.column
        in_use = np.nonzero(np.arange(column.shape[2]) < n_splits[..., None])
        tests = np.zeros((self.bins.owner[-1] + 1, *n_splits.shape), bool)
        tests[self.bins.owner[column[in_use]], *in_use[:2]] = True
        return tests

    def predict(self, rows: Rows) -> np.ndarray:
        return self.predictions(self.scores(rows))

    def logits(self, rows: Rows) -> np.ndarray:
        return self.centre + self.scale * (self.scores(rows) + self.start[:, None])

    def basis(self) -> TreeBasis:
        return TreeBasis(self)

    def predict_swapped(self, rows: Rows, swaps: Swaps) -> np.ndarray:
        """Only the trees that test the feature are walked again."""
        d, owner = len(self.tests), swaps.leaders(self.bins.owner)
        tests = self.tests.copy()
        for feature, leader in enumerate(swaps.leaders(np.arange(d)).tolist() if owner is not self.bins.owner else ()):
            tests[leader] |= tests[feature]

        def summed(some: Swaps, trees: np.ndarray) -> np.ndarray:
            runs = Runs(some.features, some.starts, some.rows, some.background_rows, trees)
            return sum_of_trees(self.ensemble, owner, rows.coded(self.bins), runs)

        # What the other trees give each row is summed, or else found by subtraction, whichever walks fewer.
        tested, (unperturbed, places) = tests[swaps.features], swaps.unperturbed
        are_most = tested.mean((1, 2)) > 0.5
        walked = summed(unperturbed, tested ^ are_most[:, None, None])
        subtracted = self.scores(rows).take(unperturbed.rows, 1) - walked
        others = np.where(are_most.repeat(np.diff(unperturbed.starts)), walked, subtracted)
        return self.predictions(summed(swaps, tested) + others.take(places, 1))

    def predict_coalitions(self, plan: Coalitions) -> np.ndarray:
        explained, background = (rows.coded(self.bins).T for rows in (plan.explained, plan.background))
        means = by_tiles(
            plan, explained, background, self.bins.owner, self._predict_tile, np.float32, COALITIONS_A_CALL
        )
        means = np.moveaxis(means, 0, -1)
        # Rounding can carry a sum of probabilities just past 1.
        return self.centre + self.scale * means if self.task == "regression" else np.minimum(means, 1)

    def scores(self, rows: Rows, which: slice | np.ndarray = slice(None)) -> np.ndarray:
        """(outputs, rows): the sum of some rounds' trees, or of those that are marked among (outputs, rounds)."""
        every, trees = np.arange(len(rows), dtype=np.uint32), np.zeros((1, *self.ensemble.n_splits.shape), bool)
        trees[..., which] = True
        runs = Runs(np.zeros(1, int), np.array([0, len(rows)]), every, every, trees)
        return sum_of_trees(self.ensemble, self.bins.owner, rows.coded(self.bins), runs)

    def predictions(self, scores: np.ndarray) -> np.ndarray:
        scores = scores + self.start[:, None]
        return (self.centre + self.scale * scores if self.task == "regression" else to_probabilities(scores)).T

    def _predict_tile(self, tile: Tile) -> np.ndarray:
        if self.task == "regression":
            return sum_over_background(self.trees[0], *tile) + self.start[0]
        return mean_probabilities(self.ensemble, self.start, *tile)


def _flat(ensemble: Ensemble) -> Trees:
    first_node = np.cumsum(ensemble.n_splits) - ensemble.n_splits
    first_leaf = ensemble.n_splits.sum() + first_node + np.arange(len(first_node))
    children = ensemble.children + first_node[:, None, None]
    children = np.where(ensemble.children < 0, first_leaf[:, None, None] - 1 - ensemble.children, children)
    in_use = np.arange(ensemble.values.shape[1]) <= ensemble.n_splits[:, None]
    return Trees(
        roots=np.where(ensemble.n_splits > 0, first_node, first_leaf).astype(np.uint32),
        column=ensemble.column[in_use[:, 1:]],
        threshold=ensemble.left_bins[in_use[:, 1:]],
        children=children[in_use[:, 1:]].astype(np.uint32),
        values=ensemble.values[in_use][None],
    )
