"""Histogram gradient boosting, with categories and blanks split as they are."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mamcr_core.evaluation.encoding import centre_and_scale
from mamcr_core.evaluation.metrics import METRICS, Metric
from mamcr_core.evaluation.rows import Examples, Rows
from mamcr_core.models.base import ModelClass, Recipe, Trial
from mamcr_core.models.fitted import Coalitions, Model, Swap
from mamcr_core.models.tiles import Tile, by_tiles, to_probabilities
from mamcr_core.models.trees.bins import CodeBins
from mamcr_core.models.trees.flat import Trees
from mamcr_core.models.trees.growing import Grown, Lesson, Shape, grow, room_for
from mamcr_core.models.trees.kernels import add_leaves_of_small_trees, sum_over_donors, write_pair_sums

LEAVES = (4, 10, 28, 64)
MOST_ROUNDS = 400
ROUNDS_A_LOOK = 10
PATIENCE_ROUNDS = 40
WORTH_MORE_TREES = 0.003  # of the gain over guessing; less is not worth its time in thousands of refits
MOST_PENALTY = 10.0
MOST_LEAF_ROWS = 40
MORE_ROUNDS_ON_ALL_ROWS = 1.15
COLUMNS_A_TREE = 60  # a wider table offers each tree a random part


class _Growth:
    """A fit that can be continued."""

    def __init__(self, training: Examples, recipe: Recipe) -> None:
        rows, settings = training.collapsed, recipe.settings
        self.task, self.bins, self.recipe = rows.task, rows.encoder.derived(CodeBins), recipe
        self.centre, self.scale = 0.0, 1.0
        if rows.task == "regression":
            self.centre, self.scale = centre_and_scale(rows.target, rows.weights)
            self.start, wanted = np.zeros(1), (rows.target[None] - self.centre) / self.scale
        else:
            shares = rows.never_certain()
            self.start = np.log(shares / (1 - shares) if rows.task == "binary" else shares)
            wanted = (rows.target == np.arange(rows.n_classes)[-rows.n_outputs :, None]).astype(float)
        if recipe.tilt:
            wanted = wanted + recipe.tilt.shift(rows, wanted)
        # Scaled so that the penalty counts in rows that are worth as much as these weighted ones.
        weights = training.weights
        effective_rows = weights.sum() ** 2 / (weights**2 / training.counts).sum()
        leaf_rows = np.clip(effective_rows / 30, 2, MOST_LEAF_ROWS)
        self._lesson = Lesson(
            rows.coded(self.bins),
            self.bins.sizes,
            self.bins.ordered,
            wanted,
            rows.weights * (effective_rows / weights.sum()),
            rows.task == "regression",
        )
        penalty = float(np.clip(effective_rows / 150, 1, MOST_PENALTY))
        self._shape = Shape(
            settings["leaves"], float(settings["rate"]), leaf_rows / effective_rows, 1 / effective_rows, penalty
        )
        # Drawn whatever is dropped, so that dropping a feature which no tree uses changes nothing.
        chances = np.random.default_rng(recipe.seed).random((settings["rounds"], len(self.bins.owner)))
        share = settings["column_share"] * min(1, max(COLUMNS_A_TREE / chances.shape[1], 0.25))
        self._offered = (chances < share) & ~np.isin(self.bins.owner, recipe.without)
        first = self.start if rows.task == "regression" else np.exp(self.start)
        self._state = np.repeat(first[:, None], len(rows), 1)
        self._grown, self.rounds = room_for(len(wanted), settings["rounds"], settings["leaves"]), 0

    def reach(self, rounds: int) -> "_Growth":
        grow(self._lesson, self._shape, self._offered, self._state, self._grown, self.rounds, rounds)
        self.rounds = rounds
        return self

    def branch(self, without: Sequence[int]) -> "_Growth":
        """A copy that goes on without these features."""
        other, allowed = copy(self), np.ones(self.bins.owner[-1] + 1, bool)
        allowed[list(without)] = False
        other._offered, other._state = self._offered & allowed[self.bins.owner], self._state.copy()
        other._grown = Grown(*(part.copy() for part in self._grown))
        return other

    def trees(self, first: int = 0) -> list[Trees]:
        """Of each output, from that round on."""
        outputs = range(len(self._state))
        return [_flat(Grown(*(part[output, first : self.rounds] for part in self._grown))) for output in outputs]


def _flat(grown: Grown) -> Trees:
    first_fork = np.cumsum(grown.forks) - grown.forks
    first_leaf = grown.forks.sum() + first_fork + np.arange(len(first_fork))
    children = grown.children + first_fork[:, None, None]
    children = np.where(grown.children < 0, first_leaf[:, None, None] - 1 - grown.children, children)
    in_use = np.arange(grown.values.shape[1]) <= grown.forks[:, None]
    return Trees(
        roots=np.where(grown.forks > 0, first_fork, first_leaf).astype(np.uint32),
        column=grown.column[in_use[:, 1:]],
        threshold=grown.left_bins[in_use[:, 1:]],
        children=children[in_use[:, 1:]].astype(np.uint32),
        values=grown.values[in_use][None],
    )


class BoostedModel(Model):
    def __init__(self, growth: _Growth, first_round: int = 0) -> None:
        self.task, self.bins, self.recipe = growth.task, growth.bins, growth.recipe
        self.trees = growth.trees(first_round)
        self.start, self.centre, self.scale = growth.start, growth.centre, growth.scale

    @cached_property
    def tests(self) -> np.ndarray:
        """(outputs, features, rounds): whether a tree tests a feature."""
        tests = np.zeros((len(self.trees), self.bins.owner[-1] + 1, len(self.trees[0].roots)), bool)
        for marks, trees in zip(tests, self.trees, strict=True):
            forked = np.flatnonzero(trees.roots < len(trees.column))
            tree_of_fork = forked[np.searchsorted(trees.roots[forked], np.arange(len(trees.column)), "right") - 1]
            marks[self.bins.owner[trees.column], tree_of_fork] = True
        return tests

    def predict(self, rows: Rows) -> np.ndarray:
        return self.predictions(self.scores(self.inputs(rows)))

    def predict_swapped(self, rows: Rows, swaps: Sequence[Swap]) -> Iterator[np.ndarray]:
        """Only the trees that test the feature are walked again."""
        inputs = self.inputs(rows)
        whole = self.scores(inputs)
        for swap in swaps:
            made_up, columns = inputs.take(swap.rows, 1), self.bins.owner == swap.feature
            if len(swap.rows) < inputs.shape[1]:
                others = whole.take(swap.rows, 1) - self.scores(made_up, swap.feature)
            else:
                others = (whole - self.scores(inputs, swap.feature)).take(swap.rows, 1)
            made_up[columns] = inputs[columns].take(swap.donors, 1)
            yield self.predictions(others + self.scores(made_up, swap.feature))

    def predict_coalitions(self, plan: Coalitions) -> np.ndarray:
        explained, background = self.inputs(plan.explained), self.inputs(plan.background)
        means = np.moveaxis(
            by_tiles(plan, explained, background, self.bins.owner, self._predict_tile, np.float32), 0, -1
        )
        # Rounding can carry a sum of probabilities just past 1.
        return self.centre + self.scale * means if self.task == "regression" else np.minimum(means, 1)

    def inputs(self, rows: Rows) -> np.ndarray:
        return np.ascontiguousarray(rows.coded(self.bins).T)

    def scores(self, inputs: np.ndarray, testing: int | None = None) -> np.ndarray:
        """(outputs, rows): the sum of the trees, or of those that test one feature."""
        scores = np.zeros((len(self.trees), inputs.shape[1]))
        for output, trees in enumerate(self.trees):
            some = trees if testing is None else trees._replace(roots=trees.roots[self.tests[output, testing]])
            add_leaves_of_small_trees(some, inputs, scores[output])
        return scores

    def predictions(self, scores: np.ndarray) -> np.ndarray:
        scores = scores + self.start[:, None]
        return (self.centre + self.scale * scores if self.task == "regression" else to_probabilities(scores)).T

    def _predict_tile(self, tile: Tile) -> np.ndarray:
        if self.task == "regression":
            return sum_over_donors(self.trees[0], *tile)
        shape = (len(self.trees), len(tile.keeps), tile.rows.shape[1], len(tile.weights))
        scores = np.empty(shape, tile.weights.dtype)
        for trees, sums, start in zip(self.trees, scores, self.start.tolist(), strict=True):
            write_pair_sums(trees, tile.rows, tile.donors, tile.keeps, sums)
            sums += start
        return to_probabilities(scores) @ tile.weights


class Boosting(ModelClass):
    """`leaves` is the most in a tree, and `column_share` scales each column's chance of being offered to one."""

    name = "boosting"
    default_models = 60
    coalition_budget = 12_000_000
    takes_weights = takes_tilt = True

    def grid(self) -> list[dict[str, Any]]:
        return [{"leaves": leaves, "rounds": 60, "rate": 0.15, "column_share": 1.0} for leaves in LEAVES]

    def tune(self, trials: Sequence[Trial], metric: Metric, seed: int) -> tuple[dict[str, Any], float]:
        """Larger trees are tried for as long as they help. Rounds are added while the loss on the tested rows falls."""

        def tried(settings: dict[str, Any]) -> _Tried:
            return _best_rounds(trials, Recipe(self.name, settings | {"rounds": MOST_ROUNDS}, seed=seed), metric)

        smallest, *larger = self.grid()
        best = tried(smallest)
        for settings in (settings for settings in larger if settings["leaves"] <= len(trials[0].training) / 8):
            other = tried(settings)
            if other.beats(best.gain):
                best = other
            # Small trees that find nothing may only be too small to show the way.
            elif settings["leaves"] > LEAVES[1] or 0.02 < best.gain > other.gain / 0.98:
                break
        if (other := tried(best.settings | {"column_share": 0.4})).beats(best.gain):
            best = other
        return best.settings | {"rounds": round(best.settings["rounds"] * MORE_ROUNDS_ON_ALL_ROWS)}, best.score

    def vary(self, best: dict[str, Any], share: float, rng: np.random.Generator) -> dict[str, Any]:
        """Fewer rows bear smaller trees and fewer of them."""
        rate = best["rate"] * 2 ** rng.uniform(-0.3, 0.6)
        return best | {
            "leaves": max(2, round(best["leaves"] * share**0.25 * 2 ** rng.uniform(-0.5, 0.4))),
            "rounds": max(3, round(best["rounds"] * share**0.25 * best["rate"] / rate * 2 ** rng.uniform(-0.4, 0.3))),
            "rate": round(rate, 3),
            "column_share": round(min(best["column_share"] * 2 ** rng.uniform(-1, 0.7), 1.0), 2),
        }

    def fit(self, training: Examples, recipe: Recipe) -> Model:
        return BoostedModel(_Growth(training, recipe).reach(recipe.settings["rounds"]))

    def predict_variants(
        self, model: Model, training: Examples, recipes: Sequence[Recipe], rows: Rows
    ) -> Iterator[np.ndarray]:
        """The rounds before a dropped feature's first use would come out the same, so they are grown once."""
        if not isinstance(model, BoostedModel):
            yield from super().predict_variants(model, training, recipes, rows)
            return
        tested = np.max(model.tests, axis=0)
        rounds = tested.shape[1]
        first_use = np.where(tested.any(1), tested.argmax(1), rounds)
        shared = [int(first_use[list(recipe.without)].min(initial=rounds)) for recipe in recipes]
        predictions = [model.predict(rows)] * len(recipes)
        trunk = _Growth(training, model.recipe)
        for place in sorted(range(len(recipes)), key=shared.__getitem__):
            recipe = recipes[place]
            if len(recipe.without) == len(first_use):
                predictions[place] = self.build(training, recipe).predict(rows)
            elif shared[place] < rounds:
                branch = trunk.reach(shared[place]).branch(recipe.without)
                predictions[place] = BoostedModel(branch.reach(rounds)).predict(rows)
        yield from predictions

    def fit_seconds(self, rows: int, columns: int, outputs: int) -> float:
        return outputs * (0.002 + 1e-4 * min(columns, 60) + 1.5e-7 * rows * (8 + min(columns, 20)))


class _Tried(NamedTuple):
    settings: dict[str, Any]
    gain: float  # over guessing
    score: float

    def beats(self, gain: float) -> bool:
        return self.gain > gain + WORTH_MORE_TREES * abs(gain)


def _best_rounds(trials: Sequence[Trial], recipe: Recipe, metric: Metric) -> _Tried:
    """All trials grow in step."""
    gain = METRICS["r2" if trials[0].training.task == "regression" else "skill"]
    growths = [_Growth(trial.training, recipe) for trial in trials]
    scores = [np.zeros((trial.tested.n_outputs, len(trial.tested))) for trial in trials]
    best, rounds = None, 0
    while best is None or rounds < min(MOST_ROUNDS, best.settings["rounds"] + PATIENCE_ROUNDS):
        predictions, rounds = [], rounds + ROUNDS_A_LOOK
        for growth, sums, trial in zip(growths, scores, trials, strict=True):
            added = BoostedModel(growth.reach(rounds), rounds - ROUNDS_A_LOOK)
            sums += added.scores(added.inputs(trial.tested))
            predictions.append((trial.tested, added.predictions(sums)))
        means = {each: float(np.mean([each.score(*pair) for pair in predictions])) for each in {gain, metric}}
        reached = _Tried(recipe.settings | {"rounds": rounds}, means[gain], means[metric])
        if best is None or reached.beats(best.gain):
            best = reached
    return best
