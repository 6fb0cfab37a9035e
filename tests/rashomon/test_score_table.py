"""Break-evens and their intervals."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.tree import DecisionTreeClassifier
from support.planted import planted
from support.problems import inline, need_in, problem_of, quick_audit

from mamcr_core.data.samples import SAMPLES
from mamcr_core.rashomon.reference import find_references
from mamcr_core.rashomon.score_table import ScoreTable


def table_of(problem):
    table = ScoreTable(problem, inline(problem), find_references(problem, inline(problem)), 0.1)
    table.search([(j,) for j in range(problem.n_features)])
    return table


def test_a_break_even_equals_scikit_learns_refits_on_the_same_folds():
    problem = problem_of(planted(3000), splits=None)
    table, strong = table_of(problem), problem.dataset.feature_names.index("strong")
    losses = np.zeros(3)
    for fit in table.references.chosen:
        fold = problem.fold(fit.recipe.split)
        training, rows = fold.training, fold.held_out
        for place, columns in enumerate([np.arange(4), np.delete(np.arange(4), strong)]):
            model = LogisticRegression(C=fit.recipe.settings["C"], tol=1e-9).fit(
                training.design[:, columns], training.target
            )
            losses[place] += log_loss(rows.target, model.predict_proba(rows.design[:, columns]), normalize=False)
        losses[2] += log_loss(rows.target, np.full(len(rows), training.target.mean()), normalize=False)
    assert table.break_even((strong,)).gap == pytest.approx((losses[1] - losses[0]) / (losses[2] - losses[0]), abs=1e-4)


def test_each_bound_misses_a_known_cost_about_one_time_in_twenty():
    too_high = too_low = 0
    for seed in range(120):
        a, b, noise = np.random.default_rng(seed).normal(size=(3, 600))
        problem = problem_of(pd.DataFrame({"a": a, "b": b, "y": 2 * a + b + 2 * noise}), splits=5, seed=seed)
        interval = table_of(problem).break_even((problem.dataset.feature_names.index("b"),))
        too_high, too_low = too_high + (interval.low > 0.2), too_low + (interval.high < 0.2)  # 1 of the 5 explained
    assert 1 <= too_high <= 11 and 1 <= too_low <= 11


def test_no_break_even_ignores_a_better_model_that_the_audit_holds():
    heart, tree = SAMPLES["heart"], DecisionTreeClassifier(min_samples_leaf=8)
    options = {"model_class": tree, "metric": "accuracy", "models": 20, "splits": 5, "explainers": ["dalex"]}
    found = quick_audit(heart.path, heart.choices.target, **options).at(0.1)
    assert (found.models.origin == "leaning").any()
    for row in found.ranges.itertuples():
        lacking = found.good_models(without=[row.feature])
        assert row.break_even <= min(lacking.gap, default=1) + 1e-12
        assert row.break_even_low <= row.break_even <= row.break_even_high


def test_need_calls_no_explainer(monkeypatch):
    monkeypatch.setattr("mamcr_core.run.explaining.explain_batch", None)
    assert {f.name for f in need_in(planted(600)).features if f.needed == "yes"} == {"strong"}
