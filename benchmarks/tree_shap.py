"""Our SHAP beside shap.TreeExplainer and Woodelf, on the models for which all three compute the same quantity.

pip install woodelf-explainer; python benchmarks/tree_shap.py [SAMPLE | FILE=TARGET ...], of tables of plain numbers.
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import shap
from side_by_side import error, timed
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor
from sklearn.tree._tree import NODE_DTYPE, Tree
from tables import spec_of
from threadpoolctl import threadpool_limits
from timing import print_table
from woodelf import WoodelfExplainer

from mamcr_core.data.prepare import prepare
from mamcr_core.evaluation.rows import Rows
from mamcr_core.explainers.base import Subject
from mamcr_core.explainers.draws import Draws
from mamcr_core.explainers.libraries import every_row
from mamcr_core.explainers.registry import explain
from mamcr_core.explainers.subjects import subject_of
from mamcr_core.models.trees.boosted import BoostedModel
from mamcr_core.models.trees.flat import Trees
from mamcr_core.rashomon.reference import tune_classes
from mamcr_core.run.problems import make_problem
from mamcr_core.run.settings import Settings

EXPLAINED_ROWS, BACKGROUND_ROWS, REPEATS = 1000, 100, 5


def as_scikit_tree(trees: Trees, root: int, thresholds: np.ndarray, columns: int) -> DecisionTreeRegressor:
    n_splits, order = len(trees.column), [root]
    for node in order:
        order += trees.children[node].tolist() if node < n_splits else []
    nodes, values, place = np.zeros(len(order), NODE_DTYPE), np.zeros((len(order), 1, 1)), order.index
    for i, node in enumerate(order):
        if node < n_splits:
            nodes[i] = (*map(place, trees.children[node]), trees.column[node], thresholds[node], 0, 1, 1, 0)
        else:
            nodes[i], values[i] = (-1, -1, -2, -2, 0, 1, 1, 0), trees.values[0, node - n_splits] * len(trees.roots)
    tree = DecisionTreeRegressor()
    tree.tree_, tree.n_outputs_, tree.n_features_in_ = Tree(columns, np.ones(1, np.intp), 1), 1, columns
    tree.tree_.__setstate__({"max_depth": 64, "node_count": len(order), "nodes": nodes, "values": values})
    return tree


def for_the_libraries(subject: Subject) -> tuple[Any, Callable[[np.ndarray], pd.DataFrame]]:
    """A regression forest that predicts what the model does but for its units, and the coding of rows for it."""
    model, encoder = subject.model, subject.training.encoder
    columns, forest = len(encoder.features), RandomForestRegressor()
    if isinstance(model, BoostedModel):
        trees, coding = model.trees[0], model.bins
        thresholds = np.log2((trees.threshold ^ (trees.threshold + 1)).astype(float)).round() - 1.5
    else:
        trees, coding, thresholds = model._trees, model.coding(encoder), np.floor(model._trees.threshold) + 0.5
    forest.estimators_ = [as_scikit_tree(trees, int(root), thresholds, columns) for root in trees.roots]
    forest.n_estimators, forest.n_outputs_, forest.n_features_in_ = len(trees.roots), 1, columns
    return forest, lambda values: pd.DataFrame(Rows(values, encoder).coded(coding).astype("f4")).add_prefix("x")


def compare(subject: Subject) -> list[str]:
    """The least time of some repeats, and the mean error."""
    (forest, coded), rows, training = for_the_libraries(subject), every_row(subject.held_out)[0], subject.training
    unit = subject.model.scale if subject.is_regression else 1

    def by_shap(explained: np.ndarray, background: np.ndarray) -> np.ndarray:
        values = shap.TreeExplainer(forest, coded(background)).shap_values(coded(explained), check_additivity=False)
        return unit * np.abs(values).mean(0)

    def by_woodelf(explained: np.ndarray, background: np.ndarray) -> np.ndarray:
        values = WoodelfExplainer(forest, coded(background)).shap_values(coded(explained), verbose=False)
        return unit * np.abs(values).mean(0)

    truth, results = by_woodelf(rows, training.values), []
    for seed in range(REPEATS):
        rng, kind = np.random.default_rng(seed), subject.model_class
        drawn = rng.permutation(rows)[:EXPLAINED_ROWS], rng.permutation(training.values)[:BACKGROUND_ROWS]
        draws = Draws(training, subject.held_out, budget=kind.coalition_budget, seed=seed, effort=kind.coalition_effort)
        explain(replace(subject, draws=draws), "shap")  # an audit draws once, for all its models
        sides = [
            timed(lambda draws=draws: explain(replace(subject, draws=draws), "shap")),
            *(timed(lambda side=side, drawn=drawn: side(*drawn)) for side in (by_shap, by_woodelf)),
        ]
        results.append([(seconds, error(values, truth)) for values, seconds in sides])
    return [f"{1000 * min(times):,.0f} ({np.mean(errors):.1%})" for times, errors in np.transpose(results, (1, 2, 0))]


def lines(argument: str) -> list[list[str]]:
    spec, settings = spec_of(argument), Settings(model_classes=("forest", "boosting"), splits=1)
    problem = make_problem(prepare(spec.table, spec.choices), settings)
    names = ["forest", "boosting"] if problem.dataset.task == "regression" else ["forest"]
    tuned = tune_classes(problem, lambda task, items, _: [task(problem, item) for item in items], names)
    recipes = [replace(each, settings=each.settings | {"smoothing": 0}) for (each,), _ in tuned.values()]
    return [[spec.table.name, recipe.model_class, *compare(subject_of(problem, recipe))] for recipe in recipes]


if __name__ == "__main__":
    with threadpool_limits(1):
        found = [line for argument in sys.argv[1:] or ["wine", "sonar", "diabetes"] for line in lines(argument)]
    print_table(["Table", "Model", "Ours, ms (error)", "TreeExplainer", "Woodelf"], found)
