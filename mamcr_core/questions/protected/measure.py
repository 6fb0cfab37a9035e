"""The stage for protected attributes: their stand-ins, and how good models treat their groups."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from mamcr_core.data.dataset import Dataset
from mamcr_core.data.limits import FEWEST_NAMED_ROWS
from mamcr_core.evaluation.metrics import decide, roc_auc
from mamcr_core.evaluation.plan import FOLDS
from mamcr_core.evaluation.rows import Examples
from mamcr_core.findings.evidence import ModelRecord
from mamcr_core.models.base import Recipe
from mamcr_core.models.linear.logistic import Linear
from mamcr_core.questions.protected.evidence import PROTECTED, GroupRates, Protected
from mamcr_core.rashomon.membership import judge
from mamcr_core.rashomon.problem import Problem, Runner
from mamcr_core.rashomon.reference import References
from mamcr_core.run.problems import positions_of
from mamcr_core.run.stage import Run, Stage

MODELS_COMPARED = 60
MOST_GROUPS = 8
FEWEST_GROUP_ROWS = 10  # a rate on fewer rows is left out
MOST_CLASSES_COMPARED = 5
PROXY_ROWS = 10_000

Measure = Callable[[np.ndarray, np.ndarray, np.ndarray], float | None]


def _measure(run: Run) -> None:
    protected = positions_of(run.problem.dataset, run.settings.protected)
    sampled = [record for record in run.models if record.is_sampled and record.split_score is None]
    run.measured |= PROTECTED.holding(examine_protected(run.problem, run.workers, run.references, sampled, protected))


STAGE = Stage(
    "Comparing the groups of protected attributes",
    2,
    _measure,
    lambda run: run.has_skill and bool(run.settings.protected),
)


def examine_protected(
    problem: Problem, run: Runner, references: References, sampled: Sequence[ModelRecord], protected: tuple[int, ...]
) -> tuple[Protected, ...]:
    """Some sampled models are compared with their twins: the same recipes with every protected column dropped."""
    others = [record.recipe for record in sampled if record.origin != "reference"]
    recipes = [fit.recipe for fit in references.chosen] + others[:: -(-len(others) // MODELS_COMPARED) or 1]
    recipes += [recipe.dropping(*protected) for recipe in recipes]
    results = run(
        group_rates, [(recipe, protected) for recipe in recipes], lambda item: problem.fit_seconds(item[0]) + 0.01
    )
    judged = [
        judge(problem, recipe, result["score"], references.chosen[recipe.split].score)
        for recipe, result in zip(recipes, results, strict=True)
    ]
    unprotected = tuple(j for j in range(problem.n_features) if j not in protected)
    found = []
    for position, feature in enumerate(protected):
        models = tuple(
            GroupRates(
                not scored.recipe.without,
                scored.gap,
                scored.beats_baseline,
                tuple(map(tuple, result["rates"][position])),
            )
            for scored, result in zip(judged, results, strict=True)
        )
        sets = [unprotected, *((j,) for j in unprotected)]
        together, *alone = run(proxy_auc, [(feature, inputs) for inputs in sets], lambda _: 0.02)
        proxies = (
            sorted(zip(unprotected, alone, strict=True), key=lambda pair: -pair[1]) if together is not None else []
        )
        groups = _Subgroups(problem.dataset, feature).labels
        found.append(Protected(feature, groups, _measure_names(problem.dataset), models, together, tuple(proxies)))
    return tuple(found)


class _Subgroups:
    """An attribute's commonest values, or the quarters of a number with many. Any other row is in no group."""

    def __init__(self, dataset: Dataset, feature: int) -> None:
        column, levels = dataset.values[:, feature], dataset.features[feature].levels
        values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
        self.feature = feature
        if levels or len(values) <= MOST_GROUPS:
            commonest = np.argsort(-counts, kind="stable")[:MOST_GROUPS]
            kept = np.sort(values[commonest[counts[commonest] >= FEWEST_NAMED_ROWS]])
            self.spans = [(np.nextafter(value, -np.inf), value) for value in kept]
            self.labels = tuple(levels[int(value)] if levels else f"{value:g}" for value in kept)
        else:
            cuts = np.unique(np.nanquantile(column, [0.25, 0.5, 0.75, 1], method="lower"))
            self.spans = list(pairwise([-np.inf, *cuts]))
            self.labels = tuple(f"{values[values > low][0]:g} to {high:g}" for low, high in self.spans)

    def of(self, values: np.ndarray) -> np.ndarray:
        """Each row's group, or -1."""
        column = values[:, self.feature]
        return np.select(
            [(low < column) & (column <= high) for low, high in self.spans], list(range(len(self.spans))), -1
        )


def _measure_names(dataset: Dataset) -> tuple[str, ...]:
    if dataset.task == "regression":
        return "mean prediction", "mean absolute error"
    if dataset.task == "binary":
        return "selection rate", "false positive rate", "false negative rate"
    return "error rate", *(f"selection rate of {label}" for label in dataset.classes[:MOST_CLASSES_COMPARED])


def _measures(dataset: Dataset) -> list[Measure]:
    """In the order of their names. Each takes one group's truth, predictions and weights."""
    from fairlearn import metrics

    def among(function: Any, wanted: int, truth: np.ndarray, called: np.ndarray, weights: np.ndarray) -> float | None:
        enough = (truth == wanted).sum() >= FEWEST_GROUP_ROWS
        return function(truth, called, weights, pos_label=1) if enough else None

    def selection(code: int, truth: np.ndarray, called: np.ndarray, weights: np.ndarray) -> float:
        return metrics.selection_rate(truth, called, pos_label=code, sample_weight=weights)

    if dataset.task == "regression":
        return [
            metrics.mean_prediction,
            lambda truth, called, w: metrics.mean_prediction(truth, abs(called - truth), w),
        ]
    if dataset.task == "binary":
        errors = partial(among, metrics.false_positive_rate, 0), partial(among, metrics.false_negative_rate, 1)
        return [partial(selection, 1), *errors]
    selections = [partial(selection, code) for code in range(min(len(dataset.classes), MOST_CLASSES_COMPARED))]
    return [lambda truth, called, w: metrics.mean_prediction(truth, called != truth, w), *selections]


def group_rates(problem: Problem, item: tuple[Recipe, tuple[int, ...]]) -> dict[str, Any]:
    """A model's score, and its rates as (attributes, measures, groups)."""
    recipe, protected = item
    predictions = problem.predictions(recipe)
    positions, predicted = problem.by_row(recipe.split, predictions)
    rows = problem.dataset.take(positions)
    called = predicted[:, 0] if rows.task == "regression" else decide(predicted)

    def rate(measure: Measure, inside: np.ndarray) -> float | None:
        enough = inside.sum() >= FEWEST_GROUP_ROWS
        value = measure(rows.target[inside], called[inside], rows.row_weights[inside]) if enough else None
        return None if value is None else float(value)

    rates = []
    for feature in protected:
        groups = problem.once(("groups", feature), partial(_Subgroups, problem.dataset, feature))
        of_row = groups.of(rows.values)
        rates.append([[rate(m, of_row == g) for g in range(len(groups.labels))] for m in _measures(problem.dataset)])
    return {"score": problem.score(recipe.split, predictions), "rates": rates}


def proxy_auc(problem: Problem, item: tuple[int, tuple[int, ...]]) -> float | None:
    """The held-out AUC of a linear model that tells an attribute's groups apart from these features."""
    feature, inputs = item
    groups = problem.once(("groups", feature), partial(_Subgroups, problem.dataset, feature))

    def relabelled(rows: Examples) -> Examples:
        rows = rows.take(np.flatnonzero(groups.of(rows.values) >= 0))
        count = len(groups.labels)
        return replace(
            rows, target=groups.of(rows.values), task="binary" if count == 2 else "multiclass", n_classes=count
        )

    recipe = Recipe("logistic", {"C": 1.0}, without=tuple(j for j in range(problem.n_features) if j not in inputs))
    scores = []
    for split in [fold for index in range(problem.n_splits) for fold in problem.folds(index)][:FOLDS]:
        every = -(-len(split.training) // PROXY_ROWS)
        training = relabelled(split.training.take(np.arange(0, len(split.training), every)))
        held_out = relabelled(split.held_out)
        if inputs and min(len(np.unique(rows.target)) for rows in (training, held_out)) > 1:
            scores.append(roc_auc(held_out.target, Linear().fit(training, recipe).predict(held_out), held_out.weights))
    return float(np.mean(scores)) if scores else None
