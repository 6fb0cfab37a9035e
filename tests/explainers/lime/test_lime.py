import gc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from support.planted import mixed
from support.problems import TASKS, quick_audit

from mamcr_core.data.choices import Choices
from mamcr_core.data.dataset import Feature
from mamcr_core.data.prepare import prepare
from mamcr_core.data.table import from_frame
from mamcr_core.explainers.lime import explainer as lime
from mamcr_core.explainers.lime.bins import Bins
from mamcr_core.explainers.lime.surrogates import Surrogates, bins_of
from mamcr_core.explainers.registry import explain
from mamcr_core.explainers.subjects import subject_of
from mamcr_core.models.base import Recipe
from mamcr_core.models.fitted import Model
from mamcr_core.models.registry import MODEL_CLASSES
from mamcr_core.run.problems import make_problem
from mamcr_core.run.settings import Settings


class Formula(Model):
    def __init__(self, function):
        self.function = function

    def predict(self, rows):
        columns = {feature.name: column for feature, column in zip(rows.encoder.features, rows.values.T, strict=True)}
        return np.asarray(self.function(columns), float)[:, None]


def best_of(frame, model_class="logistic", formula=None):
    problem = make_problem(
        prepare(from_frame(frame), Choices(target="y")), Settings(model_classes=(model_class,), splits=1)
    )
    subject = subject_of(problem, Recipe(model_class, problem.model_classes[model_class].grid()[0]))
    return replace(subject, model=Formula(formula)) if formula else subject


def by_name(subject, values):
    return {feature.name: value for feature, value in zip(subject.held_out.encoder.features, values, strict=True)}


@pytest.mark.parametrize("task", TASKS)
def test_weights_equal_a_ridge_regression_fitted_row_by_row(task):
    subject = best_of(mixed(task))
    explained = subject.held_out.values[:30]
    surrogates = Surrogates(subject.draws, explained)
    codes = np.column_stack([b.of(c) for b, c in zip(bins_of(subject.training), surrogates.rows.values.T, strict=True)])
    predicted = subject.model.predict(surrogates.rows)
    for row, weights in enumerate(surrogates.weights(subject.model)):
        used = np.r_[row, len(explained) : len(codes)]
        same = codes[used] == codes[row]
        kernel = np.exp(-(~same).sum(1) / (2 * 0.75**2 * 4))
        expected = Ridge(alpha=1).fit(same, predicted[used], kernel).coef_.reshape(-1, 4).T
        np.testing.assert_allclose(weights, expected, atol=1e-4 * predicted.std())


@pytest.mark.parametrize("task", TASKS)
def test_native_agrees_with_the_package(task):
    pytest.importorskip("lime")
    subject = best_of(mixed(task, rows=200))
    training, scale = subject.training.values, subject.predicted.std(0).mean()
    rows = np.concatenate([training[np.isnan(training).any(1)], subject.held_out.values[:10]])
    assert np.isnan(rows).any()
    error = Surrogates(subject.draws, rows).weights(subject.model) - lime.library_weights(subject, rows)
    assert np.sqrt((error**2).mean()) < 0.05 * scale
    np.testing.assert_allclose(explain(subject, "lime"), explain(subject, "lime", "libraries"), atol=0.05 * scale)


def test_native_agrees_with_the_package_called_directly():
    tabular = pytest.importorskip("lime.lime_tabular")
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.lognormal(0, 0.5, (400, 3)), columns=["a", "b", "c"]).assign(y=rng.normal(size=400))
    subject = best_of(frame, formula=lambda x: x["a"] * x["b"])
    a, b = (by_name(subject, range(3))[name] for name in "ab")
    explainer = tabular.LimeTabularExplainer(subject.training.values, mode="regression", random_state=0)
    rows = subject.held_out.values[:8]
    for row, ours in zip(rows, Surrogates(subject.draws, rows).weights(subject.model), strict=True):
        theirs = explainer.explain_instance(row, lambda x: x[:, a] * x[:, b], num_samples=20_000).as_map()[1]
        np.testing.assert_allclose(ours[:, 0], [weight for _, weight in sorted(theirs)], atol=0.08)


def test_a_weight_is_the_effect_of_being_in_the_rows_own_bin():
    subject = best_of(mixed("regression"), formula=lambda x: 1e9 + 3 * np.isnan(x["weight"]))
    rows, column = subject.held_out.values, by_name(subject, range(4))["weight"]
    blank = rows[np.isnan(rows[:, column])][:1]
    weights = Surrogates(subject.draws, blank).weights(subject.model)[0, :, 0]
    np.testing.assert_allclose(weights, 3 * (np.arange(4) == column), atol=0.03)


def test_unused_features_get_only_sampling_noise():
    subject = best_of(mixed(), formula=lambda x: x["size"] > 0)
    found = by_name(subject, explain(subject, "lime"))
    assert found.pop("size") == pytest.approx(2 / 3, abs=0.05)  # 1 in its own quartile against 1/3 in the others
    assert max(found.values()) < 0.03  # two standard errors
    assert not explain(best_of(mixed(), formula=lambda x: np.full(len(x["size"]), 0.3)), "lime").any()


@pytest.mark.parametrize("engine", ["native", "libraries"])
@pytest.mark.parametrize("rare", [[0.0], np.linspace(0, 5, 9), np.linspace(15, 20, 9)])
def test_a_number_that_is_nearly_always_the_same_still_shows(engine, rare):
    if engine == "libraries":
        pytest.importorskip("lime")
    rng = np.random.default_rng(0)
    frame = mixed(rows=100).assign(mostly=np.where(rng.random(100) < 0.85, 10, rng.choice(rare, 100)))
    subject = best_of(frame, formula=lambda x: np.isclose(x["mostly"], 10))
    assert by_name(subject, explain(subject, "lime", engine))["mostly"] == pytest.approx(1, abs=0.02)


def test_draws_stay_in_their_bin_and_categories_stay_whole():
    rng = np.random.default_rng(0)
    for feature, column in [
        (Feature("skewed"), np.r_[rng.lognormal(size=200), np.nan]),
        (Feature("blank"), np.full(9, np.nan)),
        (Feature("colour", tuple("abcdefg")), np.array([0.0, 2, 2, 6])),
    ]:
        bins = Bins(feature, column)
        codes = rng.choice(len(bins.shares), 500, p=bins.shares)
        np.testing.assert_array_equal(bins.of(bins.draw(codes, rng)), codes)
    assert set(bins.draw(codes, rng)) == {0, 2, 6}


@pytest.mark.parametrize("model_class", MODEL_CLASSES)
def test_every_model_class_finds_the_strongest_feature(model_class):
    subject = best_of(mixed(), model_class)
    found = by_name(subject, explain(subject, "lime"))
    assert max(found, key=found.get) == "size"
    assert found["noise"] < found["size"] / 3


def test_the_solves_are_shared_by_a_splits_models_and_freed_with_it():
    gc.collect()
    before, subject = len(lime._prepared), best_of(mixed())
    first = explain(subject, "lime")
    explain(replace(subject, model=Formula(lambda x: x["size"])), "lime")
    assert len(lime._prepared) == before + 1
    np.testing.assert_array_equal(first, explain(best_of(mixed()), "lime"))
    del subject
    gc.collect()
    assert len(lime._prepared) == before


def test_it_can_be_ticked_in_an_audit():
    result = quick_audit(mixed(), "y", explainers=["lime"], models=20, splits=1, jobs=1, cache=False)
    assert not result.evidence.failures
    assert result.ranges.feature.iloc[[0, -1]].tolist() == ["size", "noise"]
