"""A shape holds on every row, a true one costs nothing, and a false one its planted price."""

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from support.planted import labels
from support.problems import TASKS, quick_audit

from mamcr_core import InputError, load

GRADES = ["low", "medium", "high"]
QUICK = {"models": 3, "explainers": ["dalex"], "splits": None}


def table(task, rows=1500):
    """Every column goes up and down, so that each shape has work to do."""
    rng = np.random.default_rng(0)
    x, z, count, grade = *rng.normal(size=(2, rows)), rng.integers(6, size=rows), rng.integers(3, size=rows)
    signal = np.sin(2 * x) + x * z + np.cos(2 * count) + (grade == 1) + z
    noisy = signal + rng.normal(size=rows)
    y = {
        "binary": labels(signal, rng),
        "regression": noisy,
        "multiclass": np.array([*"abc"])[np.digitize(noisy, [0, 1])],
    }
    grades = pd.Categorical.from_codes(grade, GRADES, ordered=True)
    x = np.where(rng.random(rows) < 0.1, np.nan, x)
    return pd.DataFrame({"x": x, "z": z, "count": count, "grade": grades, "y": y[task]})


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("name", ["logistic", "additive", "boosting"])
@pytest.mark.filterwarnings("ignore::mamcr_core.InputWarning")
@pytest.mark.usually(0, 4, 8)
def test_a_shape_holds_on_every_row_in_onnx_too(task, name):
    frame, shapes = table(task), {"x": "rises", "count": "falls", "grade": "rises"}
    found = quick_audit(frame, model_class=name, **QUICK)
    asked = found.using(monotone=shapes)
    model = load(found.to_bytes()).model(asked.name)
    session, column = onnxruntime.InferenceSession(model.to_onnx()), {"binary": 1}.get(task, found.evidence.rule.output)
    for feature, grid in {"x": np.linspace(-9, 9, 91), "count": np.arange(7, -2, -0.25), "grade": GRADES}.items():
        rows = frame.iloc[np.repeat(range(100), len(grid))].assign(**{feature: np.tile(grid, 100)})
        inputs = {each: rows[each].to_numpy(object if each == "grade" else float) for each in model.feature_names_in_}
        for predicted in (
            model.predict(rows) if task == "regression" else model.predict_proba(rows),
            session.run(None, inputs)[0],
        ):
            assert np.diff(predicted.reshape(100, len(grid), -1)[..., column]).min() >= -1e-9
    assert asked.gap < 0.9


@pytest.mark.parametrize("name", ["additive", "boosting"])
def test_a_true_shape_costs_nothing_and_a_false_one_its_price(name):
    """Of the 4 + 2 + 1 that can be explained, 2 lie in b's slope, and 1 in the step of `count`."""
    rng = np.random.default_rng(0)
    (a, b), count = rng.normal(size=(2, 5000)), rng.integers(6, size=5000)
    y = 2 * a + 2**0.5 * b + 2 * (count > 2) + rng.normal(size=5000)
    found = quick_audit(pd.DataFrame({"a": a, "b": b, "count": count, "y": y}), model_class=name, **QUICK)
    assert found.using(monotone=dict.fromkeys(["a", "b", "count"], "rises")).gap == pytest.approx(0, abs=0.005)
    assert found.using(monotone={"b": "falls"}).gap == pytest.approx(2 / 7, abs=0.02)
    assert found.using(["a", "count"], {"count": "falls"}).gap == pytest.approx(3 / 7, abs=0.02)
    assert found.using(["a", "count"]).gap == pytest.approx(2 / 7, abs=0.02)


def test_a_shape_that_cannot_be_is_named():
    found = quick_audit(table("binary", 400).assign(colour=np.resize([*"rgb"], 400)), model_class="forest", **QUICK)
    assert found.using(monotone={"z": "rises"}).model_class == "additive"
    for arguments, cause in (
        ((None, {"z": "up"}), "'rises' or 'falls'"),
        ((None, {"colour": "rises"}), "labels with an order"),
        ((["x"], {"z": "rises"}), "not among the features"),
        ((None, ["z"]), "as a dict"),
    ):
        with pytest.raises(InputError, match=cause):
            found.using(*arguments)
