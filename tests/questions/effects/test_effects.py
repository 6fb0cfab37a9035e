"""Planted shapes get their words, and the curves are accumulated local effects."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support.audits import by_hand
from support.planted import labels, mixed
from support.problems import quick_audit

from mamcr_core import audit
from mamcr_core.evaluation.rows import Rows
from mamcr_core.explainers.effect_axes import Axis
from mamcr_core.findings.view import Findings
from mamcr_core.questions.effects.answer import disputes, sentences


def directions(result):
    return dict(zip(result.ranges.feature, result.ranges.direction, strict=True))


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_planted_shapes_get_their_words(task):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(2600, 4)), columns=["up", "down", "dose", "idle"])
    frame["shop"] = rng.choice(["east", "west", "north"], len(frame))
    signal = 1.2 * frame.up - 1.5 * np.tanh(frame.down) + frame.dose**2 - 1 + 2 * (frame.shop == "west")
    y = labels(signal, rng) if task == "binary" else signal + rng.normal(size=len(frame))
    result = audit(frame.assign(y=y), "y", models=24, splits=1, explainers=["dalex", "shap"], jobs=1)
    assert directions(result) == {"up": "rises", "down": "falls", "dose": "bends", "idle": "flat", "shop": "differs"}
    said = " ".join(result.summary["effects"])
    assert "falls with down" in said and "is lowest where dose is about" in said and "shop is “west”" in said
    effects = result.effects
    assert (effects.lower <= effects["median"]).all() and (effects["median"] <= effects.upper).all()


@pytest.mark.parametrize("model_class", ["additive", "boosting"])
def test_the_references_curves_agree_with_a_plain_ale(model_class):
    rng = np.random.default_rng(1)
    a, b, c = rng.normal(size=(3, 4000))
    frame = pd.DataFrame({"a": a, "b": 0.8 * a + 0.6 * b, "c": c.round().clip(-2, 2)})
    frame["y"] = labels(np.sin(2 * a) + frame.b * (1 + 0.5 * frame.c), rng)
    result = quick_audit(frame, model_class=model_class, models=1, explainers=["dalex"])
    evidence, fold = result.evidence, result.problem.fold(0)
    model, rows, start = result.problem.fit(evidence.models.records[0].recipe), result.problem.dataset.values, 0

    def predict_at(chosen, feature, value):
        moved = chosen.copy()
        moved[:, feature] = value
        return model.predict(Rows(moved, fold.encoder)).mean()

    for axis in evidence.axes:
        if axis.companions or axis.side:
            start += len(axis.labels)
            continue
        j, knots = axis.feature, np.array(axis.values)
        bins = np.searchsorted(knots, rows[:, j]).clip(1, len(knots) - 1)
        steps = [
            predict_at(rows[bins == k], j, knots[k]) - predict_at(rows[bins == k], j, knots[k - 1])
            for k in range(1, len(knots))
        ]
        curve = np.cumsum([0, *steps])
        curve -= np.interp(rows[:, j], knots, curve).mean()
        ours, start = evidence.models.effects[0, start : start + len(knots), 0], start + len(knots)
        assert ours == pytest.approx(curve, abs=0.025)


def test_dates_blanks_and_classes_are_read():
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 900, 1500), "D")
    income = np.where(rng.random(1500) < 0.2, np.nan, rng.normal(size=1500))
    y = 4.0 * (days.weekday == 5) + 3 * np.isnan(income) + rng.normal(size=1500)
    result = quick_audit(pd.DataFrame({"day": days, "income": income, "y": y}), models=12, split_by="row")
    said, effects = " ".join(result.summary["effects"]), result.effects.set_index("value")["median"]
    assert "the weekday of day is “Saturday”" in said and "is higher where income is blank" in said
    assert effects["Saturday"] - effects["Monday"] == pytest.approx(4, abs=0.4)
    assert effects["(blank)"] == pytest.approx(3 * 0.8, abs=0.3)

    several = quick_audit(mixed("multiclass"), models=12).effects
    assert several["class"].nunique() == 3
    assert abs(several.groupby(["feature", several.value.astype(str)])["median"].sum()).max() < 0.05


@pytest.mark.parametrize(("falling", "direction"), [(0, "rises"), (1, "rises"), (4, "disputed"), (11, "falls")])
def test_models_that_point_opposite_ways_are_a_dispute(falling, direction):
    base = by_hand()
    slopes = np.array([-1.0] * falling + [1.0] * (14 - falling))
    curves = slopes[:, None, None] * np.array([-0.1, 0, 0.1])[:, None]
    axis = Axis(1, "number", (1.0, 2.0, 3.0), ("1", "2", "3"), (0.3, 0.4, 0.3))
    findings = Findings(
        replace(base.evidence, axes=(axis,), models=replace(base.evidence.models, effects=curves)), base.lens
    )
    assert findings.direction(findings.features[0]) == direction
    # Of the 13 good models, the two witnesses always rise.
    assert ("disagree on the direction" in disputes(findings)) == (direction == "disputed")
    assert ("no good model that we found points the opposite way" in disputes(findings)) == (falling == 0)
    counted = {
        0: "All 13 good",
        1: "12 of the 13 good",
        4: "in 9 of the 13 good models the chance of y is higher where high is 3 than where it is 1, and in "
        "4 it is lower",
        11: "11 of the 13",
    }
    assert counted[falling] in sentences(findings)[0]
