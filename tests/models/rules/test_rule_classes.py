import json

import msgspec
import numpy as np
import pytest

from mamcr_core.data.dataset import Dataset, Feature
from mamcr_core.evaluation.encoding import Encoder
from mamcr_core.evaluation.preprocessing import learn_preprocessing
from mamcr_core.evaluation.rows import Rows, examples_of
from mamcr_core.models.base import Recipe
from mamcr_core.models.fitted import Coalitions, Model, Swap, Swaps
from mamcr_core.models.rules.binning import short_number
from mamcr_core.models.rules.cba import Cba
from mamcr_core.models.rules.corels import Corels

SETTINGS = {"corels": {"penalty": 0.004, "bins": 4}, "cba": {"min_support": 0.03, "max_length": 3, "bins": 4}}
both_classes = pytest.mark.parametrize("model_class", [Corels(), Cba()], ids=["corels", "cba"])
every_task = pytest.mark.parametrize(("model_class", "n_classes"), [(Corels(), 2), (Cba(), 2), (Cba(), 4)])


def examples(values, target, features=None, n_classes=2):
    values = np.asarray(values, float)
    features = features or tuple(Feature(f"x{j}") for j in range(values.shape[1]))
    task, classes = "binary" if n_classes == 2 else "multiclass", tuple(map(str, range(n_classes)))
    dataset = Dataset(features, values, np.asarray(target, np.int64), "y", task, classes, np.arange(len(values)))
    return examples_of(dataset, Encoder(learn_preprocessing(dataset)))


def mixed(n_classes, rows=400):
    rng = np.random.default_rng(1)
    age = np.where(rng.random(rows) < 0.15, np.nan, rng.integers(18, 80, rows))
    dose, thal, sex = rng.normal(size=rows), rng.integers(3, size=rows), rng.integers(2, size=rows)
    score = np.nan_to_num(age / 30, nan=3) + dose + (thal == 1) + sex + rng.normal(0, 0.5, rows)
    target = np.digitize(score, np.quantile(score, np.arange(1, n_classes) / n_classes))
    features = Feature("age"), Feature("dose"), Feature("thal", ("fixed", "normal", "mild")), Feature("sex", ("f", "m"))
    return examples(np.column_stack([age, dose, thal, sex]), target, features, n_classes)


def fit(model_class, training, without=()):
    return model_class.fit(training, Recipe(model_class.name, SETTINGS[model_class.name], without=without))


def decisions(predicted):
    return predicted[:, 0] > 0.5 if predicted.shape[1] == 1 else predicted.argmax(1)


def holds(test, rows):
    return test.marks(rows.values[:, [feature.name for feature in rows.encoder.features].index(test.column)])


@every_task
def test_the_list_as_described_is_the_list_that_predicts(model_class, n_classes):
    training = mixed(n_classes)
    model = fit(model_class, training)
    described = json.loads(json.dumps(msgspec.to_builtins(model.describe()), allow_nan=False))
    rules = described["rules"]
    assert ("certified" in described) == (model_class.name == "corels")
    assert len(rules) > 3
    assert rules[-1]["conditions"] == []

    everyone = np.ones(len(training), bool)
    marks = {text: holds(test, training) for text, test in model.describe().tests.items()}
    matched = np.array([np.all([everyone, *(marks[text] for text in rule["conditions"])], 0) for rule in rules])
    fired = matched.argmax(0)
    assert model.fired(training).tolist() == fired.tolist()
    assert decisions(model.predict(training)).tolist() == [rules[i]["class"] for i in fired]
    for i, rule in enumerate(rules):
        judged = matched[i] if model_class.name == "cba" and rule["conditions"] else fired == i
        right = training.target == rule["class"]
        assert rule["captured"] == (fired == i).sum()
        assert rule["support"] == pytest.approx((right & judged).mean())
        assert rule["confidence"] == pytest.approx(right[judged].mean())
        assert rule["lift"] == pytest.approx(right[judged].mean() / right.mean())


@both_classes
def test_probabilities_are_class_shares_with_one_more_row(model_class):
    training = examples(np.repeat([0, 1], 10)[:, None], np.repeat([0, 1, 0, 1], [9, 1, 1, 9]))
    predicted = fit(model_class, training).predict(training)
    assert predicted[[0, -1], 0] == pytest.approx([1.5 / 11, 9.5 / 11])


@both_classes
@pytest.mark.parametrize(
    ("column", "feature", "wordings"),
    [
        ([9.4, 10.46, 10.53, 12.0], Feature("alcohol"), {"alcohol is up to 10.5", "alcohol is over 10.5"}),
        ([30, 60, np.nan, np.nan], Feature("age"), {"age is blank", "age is not blank"}),
        ([0, 2, 1, 1], Feature("thal", ("fixed", "normal", "mild")), {"thal is “normal”"}),
    ],
)
def test_conditions_read_in_the_users_terms(model_class, column, feature, wordings):
    training = examples(np.repeat(column, 10)[:, None], np.repeat([0, 1], 20), (feature,))
    rule, _ = fit(model_class, training).describe().rules
    assert rule.text in wordings


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(0, 1, 0), (3, 4, 3), (0.9951, 0.9978, 0.996), (4900, 5178, 5000), (-0.02, 0.01, 0), (1, 1 + 2**-52, 1)],
)
def test_thresholds_are_short(low, high, expected):
    assert short_number(float(low), float(high)) == expected


@both_classes
def test_a_cut_is_found_far_out_in_a_tail(model_class):
    gain = np.arange(1000.0)
    training = examples(gain[:, None], gain >= 950)
    nearest = min(training.encoder.preprocessing.numbers[0].cuts, key=lambda cut: abs(cut - 949.5))
    assert 940 <= nearest < 960  # a bin holds 16 rows
    assert (decisions(fit(model_class, training).predict(training)) == (gain > nearest)).all()


@both_classes
def test_a_dropped_feature_is_never_used(model_class):
    training = mixed(2)
    model = fit(model_class, training, without=(1, 2))
    used = {test.column for test in model.describe().tests.values()}
    assert used == {"age", "sex"}


@both_classes
@pytest.mark.parametrize(("kind", "columns", "rows"), [("binary", 4, 1000), ("uniform", 4, 1000), ("normal", 80, 5000)])
def test_noisy_xor_is_learnt(model_class, kind, columns, rows):
    rng = np.random.default_rng(2)
    values = rng.normal(size=(2 * rows, columns)) if kind == "normal" else rng.uniform(-1, 1, (2 * rows, columns))
    values = values > 0 if kind == "binary" else values
    truth = (values[:, 1] > 0) ^ (values[:, -1] > 0)
    table = examples(values, truth ^ (rng.random(2 * rows) < 0.1))
    predicted = fit(model_class, table.take(np.arange(rows))).predict(table.take(np.arange(rows, 2 * rows)))
    assert (decisions(predicted) == truth[rows:]).mean() > 0.94


@every_task
def test_all_settings_fit_twenty_rows_that_lack_a_class(model_class, n_classes):
    table, rng = mixed(n_classes), np.random.default_rng(3)
    training = table.take(np.flatnonzero(table.target != 0)[:20])
    for settings in [*model_class.grid(), *(model_class.vary(best, 1.0, rng) for best in model_class.grid())]:
        predicted = model_class.fit(training, Recipe(model_class.name, json.loads(json.dumps(settings)))).predict(table)
        assert predicted.shape == (len(table), table.n_outputs)
        assert ((predicted > 0) & (predicted < 1)).all()
        assert (decisions(predicted) != 0).all()


@both_classes
def test_columns_that_say_nothing_leave_the_default_rule(model_class):
    training = examples(np.tile([7, np.nan], (20, 1)), np.arange(20) < 5)
    model = fit(model_class, training)
    assert [(rule.conditions, rule.predicts) for rule in model.describe().rules] == [([], 0)]
    rows = np.arange(3)[None]
    plan = Coalitions(training, training, rows, rows, np.full(3, 1 / 3), np.ones((1, 1, 2), bool), exact=True)
    assert model.predict_coalitions(plan)[0, 0] == pytest.approx(model.predict(training)[:3])


@every_task
@pytest.mark.parametrize(("n_rows", "n_background"), [(1, 1), (64, 64), (37, 16), (130, 65), (5, 200)])
def test_coalitions_equal_the_general_form(model_class, n_classes, n_rows, n_background):
    table, rng = mixed(n_classes), np.random.default_rng(4)
    model = fit(model_class, table)
    plan = Coalitions(
        explained=Rows(table.values[:150], table.encoder),
        background=Rows(table.values[150:], table.encoder),
        rows=rng.integers(150, size=(3, n_rows)),
        background_rows=rng.integers(250, size=(3, n_background)),
        background_weights=rng.dirichlet(np.ones(n_background)),
        masks=rng.random((3, 9, 4)) < 0.5,
        exact=True,
    )
    np.testing.assert_allclose(model.predict_coalitions(plan), Model.predict_coalitions(model, plan), atol=1e-12)


@every_task
def test_swaps_equal_the_general_form(model_class, n_classes):
    table, rng = mixed(n_classes), np.random.default_rng(5)
    model = fit(model_class, table, without=(3,))
    swaps = Swaps([Swap(feature, *rng.integers(len(table), size=(2, 500))) for feature in range(4)])
    np.testing.assert_array_equal(model.predict_swapped(table, swaps), Model.predict_swapped(model, table, swaps))
