"""One row's reasons, against brute force."""

import json
from functools import cache
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from support.planted import mixed, oddly_named
from support.problems import CLASSES_AND_TASKS, TASKS, asked_about, quick_audit

from mamcr_core import InputError
from mamcr_core.catalogue.charts import features_shown
from mamcr_core.data.choices import Choices
from mamcr_core.data.prepare import prepare
from mamcr_core.data.table import from_frame
from mamcr_core.errors import Cancelled
from mamcr_core.evaluation.rows import Rows
from mamcr_core.models.base import Recipe
from mamcr_core.questions.one_row.answer import row_reasons, vote
from mamcr_core.questions.one_row.charts import attribution_chart, vote_chart
from mamcr_core.questions.one_row.reasons import local_shap, reasons_for, shapley_plans
from mamcr_core.run.execution.control import Control
from mamcr_core.run.problems import make_problem
from mamcr_core.run.settings import Settings

FITS = [*CLASSES_AND_TASKS, (KNeighborsClassifier(), "binary")]


def audit_of(frame, **options):
    return quick_audit(frame, "y", explainers=["dalex"], models=25, jobs=1, cache=False, **options)


@cache
def audited(task):
    frame = mixed(task, rows=300)
    frame.insert(0, "customer_id", [f"C-{number:04}" for number in range(300)])
    frame.loc[[0, 5], "y"] = None  # left out, so that positions and row numbers differ
    return frame, audit_of(frame, splits=None)


def fitted(frame, model_class):
    problem = make_problem(
        prepare(from_frame(frame), Choices(target="y")), Settings(model_classes=(model_class,), splits=1)
    )
    [(name, found)] = problem.model_classes.items()
    return problem, problem.fit(Recipe(name, found.grid()[0])), problem.fold(0).held_out.take(np.array([3]))


def shapley_by_definition(model, row, background):
    d = background.shape[1]

    @cache
    def worth(kept):
        return model.predict(Rows(np.where(np.isin(range(d), list(kept)), row.values, background), row.encoder)).mean(0)

    orders, values = list(permutations(range(d))), np.zeros((d, row.n_outputs))
    for order in orders:
        for place, j in enumerate(order):
            values[j] += worth(frozenset(order[: place + 1])) - worth(frozenset(order[:place]))
    return values / len(orders), worth(frozenset())


@pytest.mark.parametrize(("model_class", "task"), FITS, ids=str)
def test_shap_of_a_small_table_is_exact(model_class, task):
    problem, model, row = fitted(mixed(task, rows=200), model_class)
    values, mean = local_shap(model, shapley_plans(problem, problem.fold(0).training, row))
    expected_values, expected_mean = shapley_by_definition(model, row, problem.fold(0).training.values)
    np.testing.assert_allclose(values, expected_values, atol=1e-6)
    np.testing.assert_allclose(mean, expected_mean, atol=1e-6)
    np.testing.assert_allclose(values.sum(0), model.predict(row)[0] - mean, atol=1e-6)


@pytest.mark.parametrize(("model_class", "task"), FITS, ids=str)
def test_sampled_shap_sums_to_the_prediction_less_the_backgrounds_mean(model_class, task):
    extra = pd.DataFrame(np.random.default_rng(1).normal(size=(200, 8))).add_prefix("extra")
    problem, model, row = fitted(mixed(task, rows=200).join(extra), model_class)
    plans = shapley_plans(problem, problem.fold(0).training, row)
    assert not plans[0].exact
    background = np.mean([model.predict(plan.background)[plan.background_rows].mean((0, 1)) for plan in plans], 0)
    values, mean = local_shap(model, plans)
    np.testing.assert_allclose(mean, background, atol=1e-4)
    np.testing.assert_allclose(values.sum(0), model.predict(row)[0] - background, atol=1e-4)


def test_sampled_shap_is_close_to_exact():
    frame = mixed(rows=6000).assign(more=np.random.default_rng(1).normal(size=6000))
    problem, model, row = fitted(frame, "boosting")
    plans = shapley_plans(problem, problem.fold(0).training, row)
    assert not plans[0].exact
    expected, _ = shapley_by_definition(model, row, problem.fold(0).training.values)
    np.testing.assert_allclose(local_shap(model, plans)[0], expected, atol=0.01)


def laid_open(result, row, control=None):
    return reasons_for(*asked_about(result, row), result.answers.yours, control, lime=True)


@pytest.mark.parametrize("task", TASKS)
def test_the_largest_size_is_the_first_reason_and_each_models_reasons_add_up(task):
    frame, result = audited(task)
    place = int(frame["size"].idxmax())
    found = laid_open(result, place + 1)
    first, each = found.frame().iloc[0], found.by_model().groupby("model", sort=False)
    assert (first.feature, float(first.value)) == ("size", pytest.approx(frame["size"].max()))
    assert first.lower > 0 or (task == "multiclass" and first.upper < 0)
    np.testing.assert_allclose(each.shap.sum(), each.prediction.first() - each.background_mean.first(), atol=1e-6)
    for name, predicted in each.prediction.first().items():
        model, row = result.model(name), frame.iloc[[place]]
        assert np.isclose(model.predict(row) if task == "regression" else model.predict_proba(row), predicted).any()
    assert attribution_chart(found).said[0].subject[0] == "size"
    assert sorted(x for trace in vote_chart(found).figure["data"] for x in trace["x"]) == sorted(
        each.prediction.first()
    )
    selecting = sum(result.model(name).decide(frame.iloc[[place]])[0] for name in each.groups)
    assert (vote(found).selecting, vote(found).models) == (selecting, result.findings.good_models)


def test_a_row_is_found_by_its_id_its_number_or_its_cells():
    frame, result = audited("binary")
    by_number = result.reasons(8)
    for wanted in ("C-0007", " c-0007", "Row 8", frame.iloc[[7]].drop(columns=["y", "customer_id"])):
        pd.testing.assert_frame_equal(result.reasons(wanted), by_number)
    for wanted, cause in (
        ("C-9999", "No row has the id 'C-9999'"),
        ("8", "No row has the id '8'"),
        (301, "The nearest is 300"),
        (6, "Row 6 is not among"),
        (frame[:2], "Give one row, not 2"),
        (frame[:1].drop(columns="size"), "needs 'size'"),
    ):
        with pytest.raises(InputError, match=cause):
            result.reasons(wanted)


def test_the_reasons_of_the_users_model_lead_and_equal_a_linear_models_by_hand():
    frame = mixed("regression", rows=400)
    training, held_out = frame[:300], frame[300:]
    model = make_pipeline(make_column_transformer(("passthrough", ["size", "noise"])), LinearRegression())
    result = audit_of(training, model=model.fit(training.drop(columns="y"), training.y), held_out=held_out, splits=None)
    found, row = laid_open(result, "held-out row 4"), held_out.iloc[3]
    own = found.frame().set_index("feature").own
    by_hand = model[-1].coef_ * (row[["size", "noise"]] - training[["size", "noise"]].mean())
    assert own[["size", "noise"]].tolist() == pytest.approx(by_hand.tolist(), abs=1e-3)
    assert own[["weight", "colour"]].tolist() == pytest.approx([0, 0], abs=1e-9)
    assert list(own.index[:2]) == ["size", "noise"] and found.row.name == "held-out row 4"
    assert (row_reasons(found)[0].subject, row_reasons(found)[0].is_own) == (("size", "noise"), True)


def test_the_rule_that_fires_holds_for_the_row():
    frame = mixed(rows=300).drop(columns=["weight", "colour"])
    result = audit_of(frame, model_class=["corels", "cba"], splits=2, epsilon=0.1, metric="accuracy")
    for number in (1, 2, 3):
        found = laid_open(result, number)
        fired = found.fired_rules()
        assert fired.predicts.tolist() == np.where(found.predicted[:, 0] > 0.5, "yes", "no").tolist() != []
        for fit, rule in zip(found.panel.fits, fired.rule, strict=True):
            dataset, tests = result.problem.dataset, fit.details.tests
            marks = [dataset.rows_where(*map(tests.get, each.conditions)) for each in fit.details.rules]
            assert rule == 1 + [each[dataset.source_rows == number - 1].item() for each in marks].index(True)


def test_charts_keep_users_text_inert():
    result = audit_of(oddly_named(rows=200).replace({"y": {"yes": "<i>yes</i>"}}), epsilon=0.1, splits=2)
    found = laid_open(result, 1)
    last = result.evidence.features[found.order[-1]]
    drawn = json.dumps([vote_chart(found).figure, attribution_chart(found).figure], allow_nan=False)
    assert "&lt;b&gt;x&lt;/b&gt;" in drawn
    assert "<b>x</b>" not in drawn
    assert "<i>" not in drawn
    cut = attribution_chart(found, highlight=last, most=2)
    assert cut.said[-1] == features_shown(2, 4)
    assert cut.figure["layout"]["yaxis"]["ticktext"][1].startswith(last.replace("<", "&lt;").replace(">", "&gt;"))


def test_progress_is_reported_and_cancelling_stops_the_work():
    result, fractions = audited("binary")[1], []

    def watch(progress):
        fractions.append(progress.fraction)
        if len(fractions) == 2:
            control.cancel.set()

    control = Control(on_progress=watch)
    with pytest.raises(Cancelled):
        laid_open(result, 2, control)
    assert len(fractions) == 2
    assert 0 == fractions[0] < fractions[1] < 1
