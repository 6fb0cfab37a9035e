"""Our booster against hand-worked trees, scikit-learn's and LightGBM's."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor
from support.planted import labels, mixed, xor
from support.problems import TASKS, held_out_score, inline, problem_of
from support.splits import exact_plan, mixed_split, sampled_plan, split_of

from mamcr_core.data.dataset import Feature
from mamcr_core.data.samples import SAMPLES
from mamcr_core.models.base import Recipe
from mamcr_core.models.fitted import Model
from mamcr_core.models.trees import boosting
from mamcr_core.models.trees.boosting import Boosting
from mamcr_core.rashomon.reference import tune_classes


def fit(training, leaves, rounds, rate=0.3, **fields):
    settings = {"leaves": leaves, "rounds": rounds, "rate": rate, "column_share": 1.0}
    return Boosting().build(training, Recipe("boosting", settings, **fields))


def test_on_few_distinct_values_it_grows_scikit_learns_trees():
    rng = np.random.default_rng(0)
    values = rng.integers(12, size=(2000, 3)).astype(float)
    target = np.sin(values[:, 0]) * values[:, 1] + np.abs(values[:, 2] - 4) + rng.normal(size=2000)
    split = split_of(tuple(map(Feature, "abc")), values, target, "regression")
    theirs = HistGradientBoostingRegressor(
        learning_rate=0.3,
        max_iter=15,
        max_leaf_nodes=7,
        min_samples_leaf=boosting.MOST_LEAF_ROWS,
        l2_regularization=boosting.MOST_PENALTY,
    ).fit(split.training.values, split.training.target)
    predicted = fit(split.training, 7, 15).predict(split.held_out)[:, 0]
    np.testing.assert_allclose(predicted, theirs.predict(split.held_out.values), atol=1e-5)


@pytest.mark.parametrize("kind", ["levels", "blanks"])
def test_one_split_parts_any_set_of_levels_and_sends_blanks_to_either_side(kind):
    codes = np.random.default_rng(0).integers(8, size=1000)
    if kind == "levels":
        feature, values, high = Feature("c", tuple("abcdefgh")), codes, np.isin(codes, [0, 3, 4, 7])
    else:
        feature, values, high = Feature("x"), np.where(codes == 7, np.nan, codes), (codes < 2) | (codes == 7)
    split = split_of((feature,), values[:, None].astype(float), 10.0 * high, "regression")
    predicted = fit(split.training, 2, 1, rate=1).predict(split.held_out)[:, 0]
    np.testing.assert_allclose(predicted, split.held_out.target, atol=0.15)


def test_dropping_a_feature_that_no_tree_tests_gives_the_very_same_model():
    training = problem_of(xor().assign(y=lambda frame: frame.a > 0.1), model_classes="boosting").fold(0).training
    model = fit(training, 2, 5)
    (unused, *_) = np.flatnonzero(~model.tests.any((1, 2))).tolist()
    np.testing.assert_array_equal(fit(training, 2, 5, without=(unused,)).predict(training), model.predict(training))


@pytest.mark.parametrize("task", TASKS)
def test_refits_that_share_rounds_equal_fits_from_the_start(task):
    problem = problem_of(mixed(task), model_classes="boosting")
    fold, recipe = problem.fold(0), Recipe("boosting", {"leaves": 3, "rounds": 25, "rate": 0.2, "column_share": 0.8})
    model, everything = problem.fit(recipe), range(problem.n_features)
    variants = [*(recipe.dropping(j) for j in everything), recipe.dropping(0, 2), recipe.dropping(*everything)]
    assert model.tests.any(1).argmax(1).max() > 1
    shared = problem.class_of(recipe).predict_variants(model, fold.training, recipe, variants, fold.held_out)
    for variant, predicted in zip(variants, shared, strict=True):
        np.testing.assert_array_equal(predicted, problem.fit(variant).predict(fold.held_out))


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("size", [30, 300])
def test_no_leaf_stands_for_under_five_rows(task, size):
    problem = problem_of(mixed(task, rows=900), model_classes="boosting")
    recipe = Recipe("boosting", {"leaves": 20, "rounds": 60, "rate": 0.4, "column_share": 1.0}, size=size)
    model, training = problem.fit(recipe), problem.training(recipe)
    leaves = [
        np.unique(sums, return_counts=True)[1]
        for turn in range(60)
        for sums in model.scores(training, slice(turn, turn + 1))
    ]
    assert min(map(min, leaves)) >= 5 and max(map(len, leaves)) > 3


def walked(model, rows):
    """Each row down each tree, one by one."""
    scores = np.zeros((len(model.trees), len(rows)))
    for output, trees in enumerate(model.trees):
        for row, codes in enumerate(rows.coded(model.bins).tolist()):
            for node in trees.roots:
                while node < len(trees.column):
                    node = trees.children[node, 1 - (int(trees.threshold[node]) >> codes[trees.column[node]] & 1)]
                scores[output, row] += trees.values[0, node - len(trees.column)]
    return scores


@pytest.mark.parametrize("task", TASKS)
def test_deep_trees_predict_as_a_plain_walk_does_also_for_made_up_rows(task):
    split = mixed_split(task)
    model, rows = fit(split.training, 28, 12), split.training.take(np.arange(1100) % len(split.training))
    assert model.ensemble.n_splits.max() > 10
    np.testing.assert_allclose(model.scores(rows), walked(model, rows), atol=1e-12)
    for plan in (exact_plan(split), sampled_plan(split), sampled_plan(split, 37, 5), sampled_plan(split, 1, 1)):
        general = Model.predict_coalitions(model, plan)
        np.testing.assert_allclose(model.predict_coalitions(plan), general, atol=1e-10 if plan.exact else 2e-5)


@pytest.mark.parametrize("task", TASKS)
def test_tuned_it_keeps_up_with_lightgbm_on_deep_interactions(task):
    lightgbm, rng = pytest.importorskip("lightgbm"), np.random.default_rng(1)
    x = pd.DataFrame(rng.normal(size=(8000, 8))).add_prefix("x")
    signal = 4 * (x.iloc[:, :4] > -0.5).all(axis=1) + 2 * np.tanh(2 * x.x4 * x.x5) - 1
    noisy = signal + rng.logistic(size=8000)
    target = {"binary": labels(signal, rng), "multiclass": pd.qcut(noisy, 3, list("abc")), "regression": noisy}[task]
    problem = problem_of(x.assign(y=target), model_classes="boosting")
    (recipe,), _ = tune_classes(problem, inline(problem), ["boosting"])["boosting"]
    training, rows = problem.fold(0).training, problem.fold(0).held_out
    rival = (lightgbm.LGBMRegressor if task == "regression" else lightgbm.LGBMClassifier)(n_jobs=1, verbose=-1)
    rival.fit(training.values, training.target)
    predicted = rival.predict(rows.values)[:, None] if task == "regression" else rival.predict_proba(rows.values)
    assert held_out_score(problem, recipe) > 0.98 * problem.metric.score(rows, predicted[:, -rows.n_outputs :])
    assert recipe.settings["leaves"] > 4


def test_in_a_wide_table_it_keeps_to_few_columns_and_is_no_worse_for_it():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(1500, 300))).add_prefix("x")
    problem = problem_of(x.assign(y=labels(x.iloc[:, :8].sum(axis=1), rng)), model_classes="boosting")
    (recipe,), _ = tune_classes(problem, inline(problem), ["boosting"])["boosting"]
    free = replace(recipe, settings=recipe.settings | {"most_columns": 300})
    model, fold = problem.fit(recipe), problem.fold(0)
    used = np.flatnonzero(model.tests.any((1, 2)))
    assert 60 <= len(used) < 60 + recipe.settings["leaves"] < problem.fit(free).tests.any((1, 2)).sum()
    assert held_out_score(problem, recipe) > 0.98 * held_out_score(problem, free)
    variants = [recipe.dropping(j) for j in used[::12].tolist()]
    shared = problem.class_of(recipe).predict_variants(model, fold.training, recipe, variants, fold.held_out)
    np.testing.assert_array_equal(list(shared), [problem.fit(each).predict(fold.held_out) for each in variants])


def test_a_refit_is_the_fresh_fit_also_where_a_split_was_refused_for_its_few_rows():
    problem = problem_of(
        pd.read_csv(SAMPLES["cultivars"].path), SAMPLES["cultivars"].choices.target, model_classes="boosting"
    )
    base = Recipe("boosting", {"leaves": 4, "rounds": 160, "rate": 0.15, "column_share": 0.4}, seed=5)
    model, variants, rows = problem.fit(base), list(map(base.dropping, range(13))), problem.fold(0).held_out
    assert model.ensemble.refused.any()
    refits = problem.class_of(base).fit_variants(model, problem.training(base), base, variants)
    for recipe, refit in zip(variants, refits, strict=True):
        assert np.array_equal(refit.predict(rows), problem.fit(recipe).predict(rows))
