"""A fitted boosted model, and the basis along which it is moved."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mamcr_core.data.dataset import Task
from mamcr_core.evaluation.encoding import Encoder
from mamcr_core.evaluation.rows import Rows
from mamcr_core.models.fitted import Arrays, Basis, Coalitions, Model, Swaps, require, shaped
from mamcr_core.models.link import to_probabilities
from mamcr_core.models.tiles import Tile, by_tiles
from mamcr_core.models.trees.bins import CodeBins
from mamcr_core.models.trees.flat import Trees
from mamcr_core.models.trees.growing import Ensemble
from mamcr_core.models.trees.kernels import sum_over_background
from mamcr_core.models.trees.rounds import Runs, mean_probabilities, sum_of_trees

COALITIONS_A_CALL = 2048
# Saved directions are laid out by these two.
STEPS = 8  # that a move adds along a column, that of its blanks included
MOST_FEATURES = 32  # the most tested ones are moved, and the others stay as they are


@dataclass(eq=False)
class BoostedModel(Model):
    """A model whose logit is centre + scale × (start + the sum of its trees)."""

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
            "column": np.where(leaves[..., 1:], column, 0).astype(np.uint16),
            "left_bins": np.where(leaves[..., 1:], left_bins, 0),
            "children": np.where(leaves[..., 1:, None], children, 0),
            "values": np.where(leaves, values, 0).astype(np.float32),
            "covers": np.where(leaves, covers, 0),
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
        """Gives the trees of each output, laid out flat."""
        return [_flat(Ensemble(*parts)) for parts in zip(*self.ensemble, strict=True)]

    @cached_property
    def tests(self) -> np.ndarray:
        """Marks whether each tree tests each feature, as (features, outputs, rounds)."""
        n_splits, column = self.ensemble.n_splits, self.ensemble.column
        in_use = np.nonzero(np.arange(column.shape[2]) < n_splits[..., None])
        tests = np.zeros((self.bins.owner[-1] + 1, *n_splits.shape), bool)
        tests[self.bins.owner[column[in_use]], *in_use[:2]] = True
        return tests

    def predict(self, rows: Rows) -> np.ndarray:
        return self.predictions(self.scores(rows))

    def logits(self, rows: Rows) -> np.ndarray:
        return self.centre + self.scale * (self.scores(rows) + self.start[:, None])

    def basis(self) -> "TreeBasis":
        return TreeBasis(self)

    def predict_swapped(self, rows: Rows, swaps: Swaps) -> np.ndarray:
        """Predicts the perturbed rows. Only the trees that test the swapped feature are walked again."""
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
        """Sums the trees of some rounds, or those marked among (outputs, rounds), and gives (outputs, rows)."""
        every, trees = np.arange(len(rows), dtype=np.uint32), np.zeros((1, *self.ensemble.n_splits.shape), bool)
        trees[..., which] = True
        runs = Runs(np.zeros(1, int), np.array([0, len(rows)]), every, every, trees)
        return sum_of_trees(self.ensemble, self.bins.owner, rows.coded(self.bins), runs)

    def predictions(self, scores: np.ndarray) -> np.ndarray:
        """Turns sums of trees into predictions of (rows, outputs)."""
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


class TreeBasis(Basis[BoostedModel]):
    """Moves a boosted model by scaling each feature's term, and by adding a few steps along each column.

    A feature's term is what its splits add to the mean of the rows that reach them, as in Saabas's attribution. The
    intercept comes first. Then each feature has its term's coefficient, followed by those of its steps.
    """

    def __init__(self, model: BoostedModel) -> None:
        bins, self.model = model.bins, model
        self._features = np.sort(np.argsort(-model.tests.sum((1, 2)), kind="stable")[:MOST_FEATURES])
        owners, self._scaled, self._stepped = [-1], list[int](), dict[int, np.ndarray]()
        for feature in self._features.tolist():
            self._scaled.append(len(owners))
            owners.append(feature)
            for column in np.flatnonzero(bins.owner == feature).tolist():
                steps = _steps(bins.sizes[column], ordered=bins.ordered[column], has_blanks=feature in bins.with_blanks)
                if steps.any():
                    self._stepped[column] = len(owners) + steps
                    owners += [feature] * (steps.max() + 1)
        self.owners = np.array(owners)
        self.coefficients = np.zeros((len(model.start), len(owners)))
        self.coefficients[:, self._scaled] = model.scale

    def columns(self, rows: Rows, output: int) -> np.ndarray:
        columns = self._step_columns(rows).copy()
        columns[:, self._scaled] = self._terms((self.model,), rows)[output, 0].T
        return columns

    def shifts(self, models: Sequence[BoostedModel], rows: Rows, changes: np.ndarray) -> np.ndarray:
        changes = changes.astype(np.float32)
        by_terms = changes[..., None, self._scaled] @ self._terms(tuple(models), rows)
        return by_terms[..., 0, :] + changes @ self._step_columns(rows).T

    def moved(self, model: BoostedModel, change: np.ndarray) -> BoostedModel:
        change, parts = change / model.scale, self._parts(model)
        scaled = model.ensemble.values + np.einsum("of,forl->orl", change[:, self._scaled], parts)
        places, step_trees = self._step_trees
        ensemble = _joined(model.ensemble._replace(values=scaled), step_trees._replace(values=change[:, places]))
        ensemble = ensemble._replace(values=ensemble.values.astype(np.float32).astype(float))  # as they are saved
        return replace(model, ensemble=ensemble, start=model.start + change[:, 0])

    def _terms(self, models: tuple[BoostedModel, ...], rows: Rows) -> np.ndarray:
        """Gives the terms as (outputs, models, features, rows). Models that are the same are worked out once."""
        distinct = {model: place for place, model in enumerate(dict.fromkeys(models))}

        def work_out() -> np.ndarray:
            terms = np.zeros((len(self.coefficients), len(distinct), len(self._features), len(rows)), np.float32)
            for model, place in distinct.items():
                for term, (feature, values) in enumerate(zip(self._features, self._parts(model), strict=True)):
                    if (trees := model.tests[feature]).any():
                        part = replace(model, ensemble=model.ensemble._replace(values=values))
                        terms[:, place, term] = part.scores(rows, trees)
            return terms

        terms = rows.memoised((self, models), work_out)
        return terms if len(distinct) == len(models) else terms[:, [distinct[model] for model in models]]

    def _parts(self, model: BoostedModel) -> np.ndarray:
        """Gives each feature's part of each leaf, as (features, outputs, rounds, leaves).

        A refit's term can be far larger than the model's, so it is scaled down to move no more than that.
        """
        own, sizes = self._own_parts
        if model is self.model:
            return own
        parts, theirs = self._added(model)
        return parts * (sizes / np.maximum(theirs, sizes).clip(1e-300))[..., None, None]

    @cached_property
    def _own_parts(self) -> tuple[np.ndarray, np.ndarray]:
        return self._added(self.model)

    def _added(self, model: BoostedModel) -> tuple[np.ndarray, np.ndarray]:
        """Gives what each feature's splits above a leaf add to it, and the spread of that, summed over the rounds."""
        ensemble, (outputs, rounds, leaves) = model.ensemble, model.ensemble.values.shape
        in_use = [np.nonzero(node < ensemble.n_splits) for node in range(leaves - 1)]
        # Split nodes come first, and the leaves lie at the end, where their negative numbers point.
        at_leaves, (covers, sums) = slice(None, leaves - 1, -1), np.zeros((2, 2 * leaves, outputs, rounds))
        covers[at_leaves] = (np.moveaxis(ensemble.covers, 2, 0) + 0.5) ** 2
        sums[at_leaves] = np.moveaxis(ensemble.values, 2, 0) * covers[at_leaves]
        for node, trees in reversed(list(enumerate(in_use))):
            children = ensemble.children[*trees, node].T
            covers[node, *trees], sums[node, *trees] = covers[children, *trees].sum(0), sums[children, *trees].sum(0)
        means, added = sums / covers.clip(1e-9), np.zeros((*sums.shape, len(self._features)))
        for node, trees in enumerate(in_use):
            children, tested = ensemble.children[*trees, node].T, model.bins.owner[ensemble.column[*trees, node]]
            moves = (means[children, *trees] - means[node, *trees])[..., None] * (tested[:, None] == self._features)
            added[children, *trees] = added[node, *trees] + moves
        parts = np.ascontiguousarray(added[at_leaves].swapaxes(0, -1))
        return parts, np.sqrt((parts**2 * ensemble.covers.astype(float) ** 2).sum(-1)).sum(-1)

    def _step_columns(self, rows: Rows) -> np.ndarray:
        def work_out() -> np.ndarray:
            codes, columns = rows.coded(self.model.bins), np.zeros((len(rows), len(self.owners)), np.float32)
            columns[:, 0] = 1
            for column, places in self._stepped.items():
                columns[np.arange(len(rows)), places[codes[:, column]]] = 1
            return columns

        return rows.memoised(self, work_out)

    @cached_property
    def _step_trees(self) -> tuple[np.ndarray, Ensemble]:
        """Gives each leaf's coefficient, and for each column a tree with one leaf for each of its steps."""
        steps, stepped = np.arange(STEPS - 1), self._stepped.values()
        first, n_splits = (
            np.array([places.min() for places in stepped]),
            np.array([np.ptp(places) for places in stepped]),
        )
        bits = np.uint64(1) << np.arange(64, dtype=np.uint64)
        left_bins = np.array([(places - places.min() <= steps[:, None]) @ bits[: len(places)] for places in stepped])
        onward = np.where(steps + 1 < n_splits[:, None], steps + 1, -2 - steps)
        children = np.stack(np.broadcast_arrays(-1 - steps, onward), -1)
        places = first[:, None] + np.minimum(np.arange(STEPS), n_splits[:, None])
        parts = n_splits, np.repeat(list(self._stepped), STEPS - 1).reshape(-1, STEPS - 1), left_bins, children
        return places, Ensemble(
            *(
                np.broadcast_to(part, (len(self.coefficients), *part.shape))
                for part in (*parts, places, 0 * places, 0 * n_splits[:, None])
            )
        )


def _steps(size: int, *, ordered: bool, has_blanks: bool) -> np.ndarray:
    """Gives the step of each of a column's codes. The last code is for blanks or rare levels, which may get none."""
    known = size - 1
    count = max(min(known, STEPS - 1 if has_blanks else STEPS), 1)
    if not ordered:
        return np.minimum(np.arange(size), count - 1)
    return np.append(np.arange(known) * count // known, count if has_blanks else count // 2)


def _joined(first: Ensemble, second: Ensemble) -> Ensemble:
    """Joins the rounds of two ensembles, with room for the larger trees."""
    parts = []
    for one, other in zip(first, second, strict=True):
        rounds = one.shape[1]
        both = np.zeros((len(one), rounds + other.shape[1], *map(max, one.shape[2:], other.shape[2:])), one.dtype)
        both[:, :rounds, *map(slice, one.shape[2:])] = one
        both[:, rounds:, *map(slice, other.shape[2:])] = other
        parts.append(both)
    return Ensemble(*parts)
