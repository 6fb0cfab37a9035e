"""Histogram gradient boosting, with categories and blanks split as they are.

Each round adds one tree for each output to the logit: F ← F + rate × tree. A tree is fitted to the rows' gradients g =
w (p - y) and hessians h = w p (1 - p), or h = w for a quantity. `splitting` has the gain of a split, and `growing` the
value of a leaf.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mamcr_core.data.anonymity import FEWEST_INDIVIDUALS
from mamcr_core.evaluation.metrics import METRICS, Metric
from mamcr_core.evaluation.plan import WIDE
from mamcr_core.evaluation.rows import Examples, Rows
from mamcr_core.models.base import InnerFold, ModelClass, Recipe
from mamcr_core.models.fitted import Model
from mamcr_core.models.trees.bins import CodeBins
from mamcr_core.models.trees.boosted import BoostedModel
from mamcr_core.models.trees.growing import Ensemble, TrainingData, TreeParameters, empty_ensemble, grow, workspace_for
from mamcr_core.models.trees.lanes import by_column
from mamcr_core.models.trees.splitting import BARRED

LEAVES = (4, 10, 28, 64)
SLOW_RATE, FAST_RATE = 0.15, 0.35
MANY_ROUNDS = 100  # a signal that takes so many at the slow rate is learnt as well at the fast one
MOST_STEPS, PATIENCE_STEPS = 63, 6  # rounds times their rate
ROUNDS_A_LOOK = 10
USUAL_SETTINGS = {"leaves": 10, "rounds": 60}
WORTH_MORE_TREES = 0.003  # of the gain over guessing; less is not worth its time in thousands of refits
MOST_PENALTY = 10.0
MOST_LEAF_ROWS = 40
MORE_ROUNDS_ON_ALL_ROWS = 1.15
COLUMNS_A_TREE = 60  # a wider table offers each tree a random part


def _penalty(rows: float) -> float:
    """Gives λ, the ridge penalty on the leaves' values, for so many rows."""
    return float(np.clip(rows / 150, 1, MOST_PENALTY))


def _constraints(bins: CodeBins, recipe: Recipe, outputs: int) -> tuple[np.ndarray, np.ndarray]:
    """Gives a recipe's `monotone` and `apart` as `TrainingData` takes them.

    A class's chance rises where its own trees rise and all the others' fall.
    """
    monotone, apart = np.zeros((outputs, len(bins.owner)), np.int8), np.zeros((0, 0), bool)
    for feature, sign, output in recipe.monotone:
        own, *scores = np.flatnonzero(bins.owner == feature)
        monotone[:, own], monotone[:, scores] = np.where(np.arange(outputs) == output, sign, -sign), BARRED
    if recipe.is_additive:
        first = np.array([bins.terms.index(term) for term in bins.terms])
        apart = first[:, None] != first
    elif recipe.apart:
        one, other = ([term in side for term in bins.terms] for side in recipe.apart)
        apart = np.outer(one, other) | np.outer(other, one)
    return monotone, apart


class _Growth:
    """A fit that can be continued."""

    def __init__(self, training: Examples, recipe: Recipe) -> None:
        rows, settings = training.collapsed, recipe.settings
        self.task, self.bins = rows.task, rows.encoder.derived(CodeBins)
        self.centre, self.scale = rows.standard
        if rows.task == "regression":
            self.start, y = np.zeros(1), (rows.target[None] - self.centre) / self.scale
        else:
            guess = rows.never_certain()
            self.start = np.log(guess / (1 - guess) if rows.task == "binary" else guess)
            y = (rows.target == np.arange(rows.n_classes)[-rows.n_outputs :, None]).astype(float)
        if recipe.tilt:
            y = y + recipe.tilt.shift(rows, y)
        # Scaled so that the penalty counts in rows that are worth as much as these weighted ones.
        weights = training.weights
        effective_rows = weights.sum() ** 2 / (weights**2 / training.counts).sum()
        leaf_rows = np.clip(effective_rows / 30, FEWEST_INDIVIDUALS - 0.5, MOST_LEAF_ROWS)
        (monotone, apart), whose = _constraints(self.bins, recipe, len(y)), rows.individuals.codes
        self._data = TrainingData(
            rows.coded(self.bins),
            rows.memoised("codes by column", by_column, rows.coded(self.bins)),
            self.bins.sizes,
            self.bins.ordered | (np.abs(monotone[0]) == 1),
            y,
            rows.weights * (effective_rows / weights.sum()),
            np.arange(len(rows)) if whose is None else whose.astype(np.int64),
            rows.counts if whose is None else np.ones_like(rows.counts),
            rows.task == "regression",
            monotone,
            apart,
        )
        shares, most = (leaf_rows / effective_rows, 1 / effective_rows), settings.get("most_columns", 2**31)
        self._parameters = TreeParameters(
            settings["leaves"], float(settings["rate"]), *shares, _penalty(effective_rows), most
        )
        # Drawn whatever is dropped, so that dropping a feature which no tree uses changes nothing.
        chances = np.random.default_rng(recipe.seed).random((settings["rounds"], len(self.bins.owner)))
        share = settings["column_share"] * min(1, max(COLUMNS_A_TREE / chances.shape[1], 0.25))
        marks = np.add(chances < share, chances < settings["column_share"], dtype=np.uint8)
        self._offered = np.where(self._allowed(recipe.without), marks, 0)
        self._tested = np.zeros(chances.shape[1], np.uint8)
        first = self.start if rows.task == "regression" else np.exp(self.start)
        self._state = np.repeat(first[:, None], len(rows), 1)
        self.ensemble, self.rounds = (
            empty_ensemble(len(y), settings["rounds"], settings["leaves"], len(self.bins.owner)),
            0,
        )
        self._work = workspace_for(self._data, settings["leaves"])

    def reach(self, rounds: int) -> "_Growth":
        """Grows the ensemble to so many rounds."""
        so_far = self._tested, self._state, self.ensemble, self.rounds
        grow(self._data, self._parameters, *self._work, self._offered, *so_far, rounds)
        self.rounds = rounds
        return self

    def branch(self, without: Sequence[int]) -> "_Growth":
        """Gives a copy that goes on without these features. Its trees last only until any other grows on."""
        other = copy(self)
        other._offered = np.where(self._allowed(without), self._offered, 0)
        other._tested, other._state = self._tested.copy(), self._state.copy()
        return other

    @property
    def model(self) -> BoostedModel:
        return BoostedModel(self.task, self.bins, self.ensemble, self.start, self.centre, self.scale)

    def _allowed(self, without: Sequence[int]) -> np.ndarray:
        allowed = np.ones(self.bins.owner[-1] + 1, bool)
        allowed[list(without)] = False
        return allowed[self.bins.owner]


class Boosting(ModelClass):
    """The class of boosted trees.

    `leaves` is the most in a tree, `rate` the learning rate, and `column_share` scales each column's chance of being
    offered to a tree. In a wide table the trees keep to the first `most_columns` that they test, which spares LOFO most
    of its refits.
    """

    name = "boosting"
    default_models = 60
    coalition_budget = 12_000_000
    takes_weights = takes_tilt = takes_monotone = can_lean = True

    def grid(self) -> list[dict[str, Any]]:
        return [{"leaves": leaves, "rounds": 60, "rate": SLOW_RATE, "column_share": 1.0} for leaves in LEAVES]

    def tune(self, inner_folds: Sequence[InnerFold], metric: Metric, seed: int) -> tuple[dict[str, Any], float]:
        """Gives the best settings and their score. Larger trees are tried for as long as they help."""

        def tried(settings: dict[str, Any], most_rounds: int = 0) -> _Tried:
            rounds = most_rounds or round(MOST_STEPS / settings["rate"])
            return _best_rounds(inner_folds, Recipe(self.name, settings | {"rounds": rounds}, seed=seed), metric)

        is_wide = len(inner_folds[0].training.encoder.features) > WIDE
        smallest, *larger = (each | ({"most_columns": COLUMNS_A_TREE} if is_wide else {}) for each in self.grid())
        best = tried(smallest, MANY_ROUNDS + 2 * ROUNDS_A_LOOK)
        if best.settings["rounds"] >= MANY_ROUNDS:
            smallest, *larger = (each | {"rate": FAST_RATE} for each in (smallest, *larger))
            best = tried(smallest)
        for settings in (settings for settings in larger if settings["leaves"] <= len(inner_folds[0].training) / 8):
            other = tried(settings)
            if other.beats(best.gain):
                best = other
            # Small trees that find nothing may only be too small to show the way.
            elif settings["leaves"] > LEAVES[1] or (best.gain > 0.02 and other.gain / 0.98 < best.gain):
                break
        if (other := tried(best.settings | {"column_share": 0.4})).beats(best.gain):
            best = other
        while is_wide and best.settings["most_columns"] < len(inner_folds[0].training.encoder.features):
            other = tried(best.settings | {"most_columns": 3 * best.settings["most_columns"]})
            if not other.beats(best.gain):
                break
            best = other
        return best.settings | {"rounds": round(best.settings["rounds"] * MORE_ROUNDS_ON_ALL_ROWS)}, best.score

    def vary(self, best: dict[str, Any], share: float, rng: np.random.Generator) -> dict[str, Any]:
        """Draws settings near the best. Fewer rows get smaller trees, and fewer of them."""
        rate = best["rate"] * 2 ** rng.uniform(-0.3, 0.6)
        return best | {
            "leaves": max(2, round(best["leaves"] * share**0.25 * 2 ** rng.uniform(-0.5, 0.4))),
            "rounds": max(3, round(best["rounds"] * share**0.25 * best["rate"] / rate * 2 ** rng.uniform(-0.4, 0.3))),
            "rate": round(rate, 3),
            "column_share": round(min(best["column_share"] * 2 ** rng.uniform(-1, 0.7), 1.0), 2),
        }

    def fit(self, training: Examples, recipe: Recipe) -> Model:
        return _Growth(training, recipe).reach(recipe.settings["rounds"]).model

    def fit_variants(
        self, model: Model, training: Examples, base: Recipe, variants: Sequence[Recipe]
    ) -> Iterator[Model]:
        """Fits the variants. The rounds before a dropped feature's first use or refusal are shared, and grown once."""
        if not isinstance(model, BoostedModel):
            yield from super().fit_variants(model, training, base, variants)
            return
        tested = np.max(model.tests, axis=1)
        iterations, columns = model.ensemble.refused.max(0).nonzero()
        tested[model.bins.owner[columns], iterations] = True
        rounds = tested.shape[1]
        first_use = np.where(tested.any(1), tested.argmax(1), rounds).tolist()
        shared = [min((first_use[j] for j in recipe.without), default=rounds) for recipe in variants]
        models: list[Model] = [model] * len(variants)
        trunk = _Growth(training, base)

        def branched(recipe: Recipe, shared_rounds: int) -> Model:
            branch = trunk.reach(shared_rounds).branch(recipe.without).reach(rounds).model
            return replace(branch, ensemble=Ensemble(*map(np.copy, branch.ensemble)))

        for place in sorted(range(len(variants)), key=shared.__getitem__):
            recipe = variants[place]
            if len(recipe.without) == len(first_use):
                models[place] = self.build(training, recipe)
            elif shared[place] < rounds and (base.size or base.without):
                models[place] = branched(recipe, shared[place])
            elif shared[place] < rounds:  # the costs and the ends of the ranges both ask for these
                models[place] = training.memoised(("refit", recipe.key), branched, recipe, shared[place])
        yield from models

    def predict_variants(
        self, model: Model, training: Examples, base: Recipe, variants: Sequence[Recipe], rows: Rows
    ) -> Iterator[np.ndarray]:
        unchanged = model.predict(rows)
        for variant in self.fit_variants(model, training, base, variants):
            yield unchanged if variant is model else variant.predict(rows)

    def penalty(self, training: Examples, recipe: Recipe) -> float:
        return _penalty(training.counts.sum())

    def effort(self, settings: dict[str, Any]) -> float:
        given = USUAL_SETTINGS | settings
        return given["rounds"] / USUAL_SETTINGS["rounds"] * (given["leaves"] / USUAL_SETTINGS["leaves"]) ** 0.5

    def real_refits(self, features: int) -> float:
        return COLUMNS_A_TREE if features > WIDE else features

    def fit_seconds(self, rows: int, columns: int, outputs: int) -> float:
        return outputs * (0.002 + 1e-4 * min(columns, 60) + 1.5e-7 * rows * (8 + min(columns, 20)))


class _Tried(NamedTuple):
    """Settings with their result on the inner folds."""

    settings: dict[str, Any]
    gain: float  # over guessing
    score: float

    def beats(self, gain: float) -> bool:
        return self.gain > gain + WORTH_MORE_TREES * abs(gain)


def _best_rounds(inner_folds: Sequence[InnerFold], recipe: Recipe, metric: Metric) -> _Tried:
    """Finds the number of rounds by early stopping, with all the inner folds growing in step."""
    gain = METRICS["r2" if inner_folds[0].training.task == "regression" else "skill"]
    growths = [_Growth(inner.training, recipe) for inner in inner_folds]
    scores = [np.zeros((inner.validation.n_outputs, len(inner.validation))) for inner in inner_folds]
    best, rounds, patience = None, 0, round(PATIENCE_STEPS / recipe.settings["rate"])
    while best is None or rounds < min(recipe.settings["rounds"], best.settings["rounds"] + patience):
        predictions, rounds = [], rounds + ROUNDS_A_LOOK
        for growth, sums, inner in zip(growths, scores, inner_folds, strict=True):
            model = growth.reach(rounds).model
            sums += model.scores(inner.validation, slice(rounds - ROUNDS_A_LOOK, rounds))
            predictions.append((inner.validation, model.predictions(sums)))
        means = {each: float(np.mean([each.score(*pair) for pair in predictions])) for each in {gain, metric}}
        reached = _Tried(recipe.settings | {"rounds": rounds}, means[gain], means[metric])
        if best is None or reached.beats(best.gain):
            best = reached
    return best
