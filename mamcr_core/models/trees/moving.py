"""How a boosted model is moved: each feature's splits are scaled, and a few steps along each column are added.

A feature's term is what its splits add to the mean of the rows that reach them, as in Saabas's attribution.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from mamcr_core.evaluation.rows import Rows
from mamcr_core.models.fitted import Basis
from mamcr_core.models.trees.growing import Ensemble

if TYPE_CHECKING:
    from mamcr_core.models.trees.boosted import BoostedModel

# Saved directions are laid out by these two.
STEPS = 8  # along a column, that of its blanks included
MOST_FEATURES = 32  # the most tested; the others stay as they are


class TreeBasis(Basis["BoostedModel"]):
    """The intercept comes first. Then each feature has its term's coefficient, followed by its steps'."""

    def __init__(self, model: "BoostedModel") -> None:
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

    def shifts(self, models: Sequence["BoostedModel"], rows: Rows, changes: np.ndarray) -> np.ndarray:
        changes = changes.astype(np.float32)
        by_terms = changes[..., None, self._scaled] @ self._terms(tuple(models), rows)
        return by_terms[..., 0, :] + changes @ self._step_columns(rows).T

    def moved(self, model: "BoostedModel", change: np.ndarray) -> "BoostedModel":
        change, parts = change / model.scale, self._parts(model)
        scaled = model.ensemble.values + np.einsum("of,forl->orl", change[:, self._scaled], parts)
        places, step_trees = self._step_trees
        ensemble = _joined(model.ensemble._replace(values=scaled), step_trees._replace(values=change[:, places]))
        ensemble = ensemble._replace(values=ensemble.values.astype(np.float32).astype(float))  # as they are saved
        return replace(model, ensemble=ensemble, start=model.start + change[:, 0])

    def _terms(self, models: tuple["BoostedModel", ...], rows: Rows) -> np.ndarray:
        """(outputs, models, features, rows). In a wide table most refits are one and the same model."""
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

    def _parts(self, model: "BoostedModel") -> np.ndarray:
        """(features, outputs, rounds, leaves). A refit's term can be far larger than the model's, but moves no more."""
        own, sizes = self._own_parts
        if model is self.model:
            return own
        parts, theirs = self._added(model)
        return parts * (sizes / np.maximum(theirs, sizes).clip(1e-300))[..., None, None]

    @cached_property
    def _own_parts(self) -> tuple[np.ndarray, np.ndarray]:
        return self._added(self.model)

    def _added(self, model: "BoostedModel") -> tuple[np.ndarray, np.ndarray]:
        """What each feature's splits above a leaf add to it, and the sum over the rounds of how much that varies."""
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
        """Each leaf's coefficient, and a tree for each column, whose splits each part one step from those above it."""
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
    """The step of each of a column's codes. The last is for blanks or rare levels, which may be too few for a step."""
    known = size - 1
    count = max(min(known, STEPS - has_blanks), 1)
    if not ordered:
        return np.minimum(np.arange(size), count - 1)
    return np.append(np.arange(known) * count // known, count if has_blanks else count // 2)


def _joined(first: Ensemble, second: Ensemble) -> Ensemble:
    """The rounds of both, with room for the larger trees."""
    parts = []
    for one, other in zip(first, second, strict=True):
        rounds = one.shape[1]
        both = np.zeros((len(one), rounds + other.shape[1], *map(max, one.shape[2:], other.shape[2:])), one.dtype)
        both[:, :rounds, *map(slice, one.shape[2:])] = one
        both[:, rounds:, *map(slice, other.shape[2:])] = other
        parts.append(both)
    return Ensemble(*parts)
