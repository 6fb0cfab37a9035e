"""No draw of rows cuts a unit, and the future is never trained on."""

import numpy as np
import pandas as pd
import pytest
from support.planted import mixed, patients, walks
from support.problems import LINEAR, held_out_score, problem_of

from mamcr_core import InputError
from mamcr_core.evaluation import preprocessing
from mamcr_core.rashomon.scoring import held_out, resampled_scores


def with_copies():
    frame = mixed(rows=300)
    return frame.loc[frame.index.repeat(frame.index % 3 + 1)]


@pytest.fixture(params=["copies", "entity", "period", "future"])
def problem(request):
    frame = {"copies": with_copies(), "entity": patients(signal=True)}.get(request.param, walks())
    return problem_of(frame, splits=None, split_by="future" if request.param == "future" else None)


def test_no_draw_cuts_a_unit(problem):
    plan, rng = problem.plan, np.random.default_rng(0)
    assert 10 <= plan.units.max() + 1 < len(plan.units)

    def apart(first, second):
        return len(first) and len(second) and not np.isin(plan.units[first], plan.units[second]).any()

    for fold in (fold for split in plan.splits for fold in split):
        rows = fold.training
        assert apart(rows, fold.held_out)
        assert all(apart(rows[i.training], rows[i.held_out]) for i in plan.inner_folds(problem.dataset, rows, rng))
        subset = rows[plan.subset(problem.dataset, rows, len(rows) // 3, rng)]
        assert apart(subset, np.setdiff1d(rows, subset))
    bundles = plan.resampling(len(plan.units), rng)[1]
    assert pd.Series(bundles).groupby(plan.units).nunique().max() == 1


def test_the_future_is_predicted_from_the_past_also_within_training():
    problem = problem_of(walks().sample(frac=1, random_state=0), splits=None, split_by="future")
    days, folds = problem.dataset.times[0].values, [fold for split in problem.plan.splits for fold in split]
    assert len(folds) == 5 and len(problem.plan.held_out_rows) == 400
    for fold in folds:
        (inner,) = problem.plan.inner_folds(problem.dataset, fold.training, np.random.default_rng(0))
        assert days[fold.training][inner.training].max() < days[fold.training][inner.held_out].min()
        assert days[fold.training].max() < days[fold.held_out].min()


@pytest.mark.parametrize(
    ("rows", "shape", "held_out"), [(300, [5] * 5, 1500), (6000, [1] * 5, 6000), (60_000, [1, 1], 24_000)]
)
def test_as_many_rows_are_held_out_as_precision_asks(rows, shape, held_out):
    plan = problem_of(mixed(rows=rows), splits=None).plan
    assert list(map(len, plan.splits)) == shape
    assert sum(len(fold.held_out) for split in plan.splits for fold in split) == held_out
    for split in (split for split in plan.splits if len(split) > 1):
        assert sorted(np.concatenate([fold.held_out for fold in split])) == list(range(rows))


def test_a_long_table_is_sampled_in_whole_entities(monkeypatch):
    monkeypatch.setattr(preprocessing, "MOST_ROWS", 3000)
    monkeypatch.setattr(preprocessing, "FEWEST_ROWS_KEPT", 100)
    problem = problem_of(patients(signal=True, count=2000, visits=4))
    assert len(problem.plan.units) < 4500 and set(np.bincount(problem.plan.units)) == {4}


def test_errors_are_over_units_so_repeating_every_row_narrows_nothing():
    def error(copies):
        frame = mixed(rows=500)
        problem = problem_of(frame.loc[frame.index.repeat(copies)], splits=None)
        scores = resampled_scores(problem, held_out(problem, 0, problem.predictions(0, problem.models(LINEAR))))
        assert scores[0] == pytest.approx(held_out_score(problem, LINEAR), abs=1e-12)
        return scores[1:].std()

    assert error(9) == pytest.approx(error(1), rel=0.25)


def test_heavy_rows_count_for_what_they_are_and_too_few_are_refused():
    frame = mixed(rows=400)
    with pytest.raises(InputError, match="tells as much as 1 row of equal weight, and an audit needs 20"):
        problem_of(frame.assign(sample_weight=np.where(frame.index == 3, 1e6, 1e-6)))
    uneven = problem_of(frame.assign(sample_weight=np.where(frame.index < 50, 1, 1e-6)), splits=None)
    assert uneven.units == pytest.approx(50, rel=0.01)
