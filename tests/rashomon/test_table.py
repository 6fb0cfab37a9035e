"""Gaps, costs and their intervals."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from support.audits import cost
from support.planted import mixed, patients, planted, walks
from support.problems import LINEAR, inline, need_in, problem_of

from mamcr_core.evaluation.rows import Rows
from mamcr_core.models.linear.logistic import Linear
from mamcr_core.rashomon.fit import as_cost
from mamcr_core.rashomon.reference import find_reference
from mamcr_core.rashomon.sampling import as_sampled
from mamcr_core.rashomon.scoring import unseen


def table_of(problem):
    return find_reference(problem, inline(problem))


def test_a_break_even_equals_scikit_learns_refits_on_the_same_folds():
    problem = problem_of(planted(3000), splits=None)
    table, strong = table_of(problem), problem.dataset.feature_names.index("strong")
    losses = np.zeros(3)
    for fit in table.reference:
        fold = problem.fold(fit.recipe.split)
        training, rows = fold.training, fold.held_out
        for place, columns in enumerate([np.arange(4), np.delete(np.arange(4), strong)]):
            model = LogisticRegression(C=fit.recipe.settings["C"], tol=1e-9).fit(
                training.design[:, columns], training.target
            )
            losses[place] += log_loss(rows.target, model.predict_proba(rows.design[:, columns]), normalize=False)
        losses[2] += log_loss(rows.target, np.full(len(rows), training.target.mean()), normalize=False)
    assert table.cost((strong,)).gap == pytest.approx((losses[1] - losses[0]) / (losses[2] - losses[0]), abs=1e-4)


@pytest.mark.parametrize("metric", ["skill", "roc_auc"])
def test_a_model_of_few_rows_is_judged_on_all_the_others_against_the_references_predictions_for_them(metric):
    problem = problem_of(planted(4000), splits=None, metric=metric)
    table, recipe, dataset = table_of(problem), replace(LINEAR, split=2, size=150, seed=5), problem.dataset
    saw = problem.fold(2).training_index[problem.training_positions(recipe)]
    ours, theirs, guesses = np.empty((3, 4000))
    ours[:] = problem.fit(recipe).predict(Rows(dataset.values, problem.encoder))[:, 0]
    parts = []
    for fit in table.reference:
        fold = problem.fold(fit.recipe.split)
        rows = fold.held_out_index
        theirs[rows] = problem.fit(fit.recipe).predict(Rows(dataset.values[rows], problem.encoder))[:, 0]
        guesses[rows] = fold.training.target.mean()
        parts.append(np.setdiff1d(rows, saw))
    new = np.concatenate(parts)
    assert len(new) == 4000 - 150
    if metric == "skill":
        lost, of_the_reference, guessed = (log_loss(dataset.target[new], each[new]) for each in (ours, theirs, guesses))
        shortfall = (lost - of_the_reference) / guessed
    else:
        aucs = [[roc_auc_score(dataset.target[rows], each[rows]) for each in (theirs, ours)] for rows in parts]
        shortfall = -np.diff(np.average(aucs, 0, list(map(len, parts))))[0]
    ((fit,), reference) = table.fits([[recipe]]), table.reference_scores[0]
    assert (fit.score, fit.reference_score) == (pytest.approx(reference - shortfall, abs=1e-6), reference)
    assert fit.gap == pytest.approx(shortfall / reference, abs=1e-6) and fit.gap > 0.001


def test_in_a_small_table_each_row_counts_once_and_an_entity_is_seen_whole_or_not_at_all():
    problem = problem_of(patients(signal=True), splits=None)
    recipe, units = replace(LINEAR, size=300, seed=1), problem.plan.units
    shares = np.zeros(len(units))
    for each, parts in zip(problem.in_folds(recipe), unseen(problem, recipe, problem.models(recipe)), strict=True):
        saw = problem.fold(0, each.fold).training_index[problem.training_positions(each)]
        judging = np.concatenate([part.rows for part in parts])
        assert set(units[saw]) ^ set(units[judging]) == set(units)
        shares[judging] += np.concatenate([part.shares for part in parts])
    assert shares == pytest.approx(1)


def test_a_model_of_the_past_is_judged_only_on_later_rows_and_on_all_of_them():
    problem = problem_of(walks(rows=30_000), splits=None, split_by="future")
    times, judged = problem.dataset.times[0].values, []
    for recipe in as_sampled(table_of(problem), replace(LINEAR, split=3, size=200)):
        ((part,),) = unseen(problem, recipe, problem.models(recipe))
        assert times[problem.fold(recipe.split).training_index].max() < times[part.rows].min()
        judged += part.rows.tolist()
    assert sorted(judged) == problem.plan.held_out_rows.tolist()


def test_the_model_that_is_kept_does_no_worse_on_its_own_rows_than_its_gap_says():
    problem = problem_of(planted(4000), splits=None)
    table, splits = table_of(problem), set()
    for fit in table.costs((j,) for j in range(4)):
        split = fit.recipe.split
        own = problem.score(split, problem.predictions(split, problem.models(fit.recipe, fit.models)))
        assert 1 - own / table.reference[split].scores[0] <= fit.gap + 1e-9
        splits.add(split)
    assert len(splits) > 1


def test_a_row_is_fitted_once(monkeypatch):
    table = table_of(problem_of(mixed(), splits=None))
    (first,) = table.costs([(0, 2)], in_every_split=True)
    monkeypatch.setattr(Linear, "fit", None)
    assert table.cost((0, 2)) is first
    assert table.fits([[recipe.dropping(0, 2) for recipe in table.class_recipes["logistic"]]])[0].gap == first.gap


def test_only_a_set_in_doubt_is_fitted_in_every_split():
    a, b, c, d, e, noise = np.random.default_rng(0).normal(size=(6, 3000))
    frame = pd.DataFrame({"a": a, "b": b, "c": c, "d": d, "e": e, "y": 3 * a + 3 * b + 0.7 * (c + d) + 2 * noise})
    problem = problem_of(frame, splits=3)
    at = problem.dataset.feature_names.index
    dear, close = table_of(problem).costs([tuple(sorted(map(at, names))) for names in ("ab", "cd")])
    assert (len(dear.split_scores), dear.gap) == (1, pytest.approx(18 / 18.98, abs=0.05))
    assert (len(close.split_scores), close.gap) == (3, pytest.approx(0.98 / 18.98, abs=0.015))


def test_each_bound_misses_a_known_cost_no_more_often_than_it_says():
    tables, too_high, too_low, widths = 300, 0, 0, []
    for seed in range(tables):
        a, b, noise = np.random.default_rng(seed).normal(size=(3, 600))
        problem = problem_of(pd.DataFrame({"a": a, "b": b, "y": 2 * a + b + 2 * noise}), splits=5, seed=seed)
        found = table_of(problem).cost((problem.dataset.feature_names.index("b"),))
        too_high, too_low = too_high + (found.low > 0.2), too_low + (found.high < 0.2)  # 1 of the 5 explained
        widths.append((found.error, found.gap))
    assert too_high <= binom.ppf(0.99, tables, 0.05) and too_low <= binom.ppf(0.99, tables, 0.01)
    errors, gaps = np.transpose(widths)
    assert errors.mean() == pytest.approx(gaps.std(), rel=0.15)


def test_a_cost_worked_by_hand():
    lucky, parts = cost((0, 1), 0.01, 0.02), [cost((0,), 0.06, 0.02), cost((1,), 0.0, 0.01)]
    held = as_cost(lucky, 0.0, parts, 1.0)
    assert (held.gap, held.low, held.high) == pytest.approx((0.04, 0.04, 0.08))
    ensemble = as_cost(lucky, 0.01, [], 1.0)
    assert (ensemble.gap, ensemble.low, ensemble.high) == pytest.approx((0.01, -0.01, 0.03 + 2 * 0.0125))
    worse_than_guessing = as_cost(cost((0,), 1.29, 0.5), 0.0, [], 1.0)
    assert (worse_than_guessing.gap, worse_than_guessing.low, worse_than_guessing.high) == pytest.approx((1, 0.79, 1))


def test_need_calls_no_explainer(monkeypatch):
    monkeypatch.setattr("mamcr_core.run.explaining.explain_batch", None)
    assert {f.name for f in need_in(planted(600)).features if f.needed == "yes"} == {"strong"}
