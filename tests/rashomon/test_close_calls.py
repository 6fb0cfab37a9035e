"""A long table holds out only some of its folds. The others judge the costs that are close to ε."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support.problems import inline, problem_of, quick_audit

from mamcr_core import load
from mamcr_core.rashomon import fitting
from mamcr_core.rashomon.reference import find_reference

QUICK = {"splits": None, "models": 2, "explainers": ["dalex"], "cache": False}


def table_with(rows, **slopes):
    """Each column's true cost is its squared slope over the sum of them all."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, len(slopes))).round(3), columns=list(slopes))
    return frame.assign(y=frame @ np.array([*slopes.values()]) + rng.normal(size=rows))


def costs_in(problem, *sets):
    table, place = find_reference(problem, inline(problem)), problem.dataset.feature_names.index
    return table.costs([tuple(sorted(map(place, names))) for names in sets])


@pytest.fixture
def one_fold_is_enough(monkeypatch):
    monkeypatch.setattr("mamcr_core.evaluation.plan.ENOUGH_TO_JUDGE_NEED", 500)


def test_a_close_call_is_settled_by_every_row_as_five_splits_would_settle_it():
    frame = table_with(100_000, a=1, b=0.238, c=0)
    problem = problem_of(frame, splits=None)
    (strong, close, noise), (by_five,) = costs_in(problem, *"abc"), costs_in(problem_of(frame, splits=5), "b")
    (by_one,) = costs_in(replace(problem, plan=replace(problem.plan, spare=())), "b")
    assert (by_one.need(0.05), close.need(0.05)) == ("close", "yes")
    assert (close.gap, close.low) == pytest.approx((by_five.gap, by_five.low), abs=1e-4)
    assert close.low < 0.238**2 / (1 + 0.238**2) < close.high
    assert close.gap == pytest.approx(1 - close.score / close.reference_score)
    assert [each.held_out_rows for each in (strong, close, noise, by_five)] == [20_000, 100_000, 20_000, 100_000]


def test_a_cost_is_close_wherever_epsilon_usually_lies(one_fold_is_enough):
    costs = costs_in(problem_of(table_with(10_000, a=1, b=0.15, c=0.32), splits=None), *"bc")
    assert [each.gap for each in costs] == pytest.approx([0.02, 0.091], abs=0.015)
    assert {each.held_out_rows for each in costs} == {10_000}


def test_nothing_more_is_fitted_where_nothing_is_close(one_fold_is_enough, monkeypatch):
    monkeypatch.setattr(fitting, "fit_in_spare_fold", None)
    problem = problem_of(table_with(10_000, a=1, b=1, c=0), splits=None)
    assert {each.held_out_rows for each in costs_in(problem, "a", "b", "c", "bc")} == {2000}


def test_a_close_set_costs_the_same_on_any_workers_and_in_a_saved_audit(one_fold_is_enough):
    frame = table_with(5000, a=1, b=0.16, c=0.16, d=0.05, e=0.01)
    alone, shared = (quick_audit(frame, jobs=jobs, **QUICK) for jobs in (1, 2))
    assert alone.evidence.costs == shared.evidence.costs
    opened, gone = load(shared.to_bytes(rows=True)), alone.evidence.positions(["b", "c", "e"])
    asked = [replace(each.answers.cost(gone), models=()) for each in (alone, opened)]
    assert asked[0] == asked[1] and asked[0].held_out_rows == 5000
    assert [fit.without for fit in opened.answers.evidence.what_ifs] == [gone]
