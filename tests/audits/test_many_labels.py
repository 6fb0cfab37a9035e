"""Every label of five rows counts: in the fits, in the sentences, and in the models that leave."""

from functools import cache

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from support.planted import labels
from support.problems import TASKS, held_out_score, need_in, problem_of, quick_audit

from mamcr_core import audit, load
from mamcr_core.models.base import Recipe
from mamcr_core.models.registry import model_class
from mamcr_core.questions.good_models.downloads import held_out_predictions


def shops(task="regression", spread=2.0, count=200, rows=3000, seed=0):
    rng = np.random.default_rng(seed)
    shop, effects = rng.integers(count, size=rows), rng.normal(0, spread, count)
    frame = pd.DataFrame({"shop": [f"s{code}" for code in shop], "noise": rng.normal(size=rows)})
    frame["size"] = rng.normal(size=rows) + 0.4 * effects[shop]
    signal = effects[shop] - frame["size"]
    noisy = signal + rng.normal(size=rows)
    y = {
        "regression": noisy,
        "binary": labels(signal, rng),
        "multiclass": np.array([*"abc"])[np.digitize(noisy, [-1, 1])],
    }
    return frame.assign(y=y[task]), effects


def test_the_reference_is_as_good_as_ridge_on_one_hot_columns():
    frame, _ = shops()
    design, problem = pd.get_dummies(frame.drop(columns="y")), problem_of(frame)
    fold = problem.plan.splits[0][0]
    ridge = Ridge(0.3).fit(design.iloc[fold.training], frame.y[fold.training])
    theirs = ridge.score(design.iloc[fold.held_out], frame.y[fold.held_out])
    assert held_out_score(problem, Recipe("logistic", {"C": 1.0})) > 0.98 * theirs


@pytest.mark.parametrize("name", ["additive", "boosting", "forest", "mlp", KNeighborsRegressor(15)])
def test_every_class_but_the_rule_lists_learns_them(name):
    problem = problem_of(shops()[0], model_classes=[name])
    found = model_class(name)
    assert held_out_score(problem, Recipe(found.name, found.grid()[0])) > 0.55


@pytest.mark.parametrize("task", ["regression", "binary"])
def test_labels_that_mean_nothing_are_not_learnt_by_heart(task):
    costs = {each.name: each for each in need_in(shops(task, spread=0)[0]).features}
    assert costs["shop"].needed == "no" and abs(costs["shop"].break_even) < 0.02


def test_a_label_stands_in_for_a_column_that_it_decides():
    """Ridge on one-hot columns loses 3.4% without it."""
    frame, effects = shops()
    frame["rent"] = effects[frame.shop.str[1:].astype(int)]
    assert {each.name: each.break_even for each in need_in(frame).features}["rent"] < 0.05


def test_the_curve_has_every_label_and_the_sentence_names_the_true_ends():
    frame, effects = shops(count=70)
    result = audit(frame, "y", jobs=1)
    curve = result.effects.query("feature == 'shop'").set_index("value")["median"]
    assert np.corrcoef(curve[[f"s{code}" for code in range(70)]], effects)[0, 1] > 0.99
    assert (
        f"“s{effects.argmax()}”" in result.summary["headline"][-1]
        or f"“s{effects.argmin()}”" in result.summary["headline"][-1]
    )


@cache
def audited(task):
    return quick_audit(shops(task, rows=1500, count=80)[0], model_class=["additive", "boosting"], models=4, splits=2)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("rows", [False, True])
@pytest.mark.filterwarnings("ignore::mamcr_core.InputWarning")
def test_saved_and_exported_models_predict_as_they_were_judged(task, rows):
    result, frame = audited(task), shops(task, rows=1500, count=80)[0]
    opened = load(result.to_bytes(rows=rows))
    for fit in {(fit.recipe.model_class, fit.recipe.split): fit for fit in result.evidence.models.records}.values():
        judged = held_out_predictions(result.problem, fit)
        cells, model = frame.iloc[judged.row - 1], opened.model(fit.name)
        cells = pd.concat([cells, cells[:1].assign(shop="new")])
        ours = model.predict(cells)[:, None] if task == "regression" else model.predict_proba(cells)
        assert ours[:-1, -1] == pytest.approx(judged.iloc[:, -1].to_numpy(), abs=1e-5)
        inputs = {name: cells[name].to_numpy(object if name == "shop" else float) for name in model.feature_names_in_}
        (exported,) = onnxruntime.InferenceSession(model.to_onnx()).run(None, inputs)
        assert exported.reshape(ours.shape) == pytest.approx(ours, abs=1e-5)
