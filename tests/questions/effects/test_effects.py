"""Planted shapes get their words, and the curves are mean predictions."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support.audits import by_hand
from support.facts import effect_of, levels, stops
from support.planted import labels, mixed
from support.problems import quick_audit

from mamcr_core import audit
from mamcr_core.evaluation.rows import Rows
from mamcr_core.explainers.effect_axes import Axis
from mamcr_core.facts.fact import Status
from mamcr_core.findings.claims import Curve, claim_about
from mamcr_core.findings.view import Findings
from mamcr_core.questions.effects.answer import disputes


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
    dose = effect_of(result, "dose").courses[0]
    assert not dose.starts_up and [place.values[0] for place in dose.places] == pytest.approx([-2, 0, 2], abs=0.5)
    assert stops(effect_of(result, "shop")) == ["east or north", "west"]
    effects = result.effects
    assert (effects.lower <= effects["median"]).all() and (effects["median"] <= effects.upper).all()


@pytest.mark.parametrize("model_class", ["additive", "boosting"])
def test_the_references_curves_are_its_mean_predictions(model_class):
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
        curve = [predict_at(rows, axis.feature, knot) for knot in axis.values]
        ours, start = evidence.models.effects[0, start : start + len(curve), 0], start + len(curve)
        assert ours + evidence.outcome_means[0] == pytest.approx(curve, abs=0.025)


def test_dates_blanks_and_classes_are_read():
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 900, 1500), "D")
    income = np.where(rng.random(1500) < 0.2, np.nan, rng.normal(size=1500))
    y = 4.0 * (days.weekday == 5) + 3 * np.isnan(income) + rng.normal(size=1500)
    result = quick_audit(pd.DataFrame({"day": days, "income": income, "y": y}), models=12, split_by="row")
    day, effects = effect_of(result, "day"), result.effects.set_index("value")["median"]
    assert (day.part, stops(day)[1], stops(effect_of(result, "income"))[1]) == ("weekday", "Saturday", "(blank)")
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
    effect, dispute = effect_of(findings, "high"), disputes(findings)
    # The two witnesses always rise, and are not counted.
    assert (effect.models, effect.agreeing, effect.opposed) == (
        11,
        max(falling, 11 - falling),
        min(falling, 11 - falling),
    )
    assert effect.can_be_reversed == (direction == "falls")
    assert (dispute.subject, dispute.dissented) == (("high",) * (falling == 4), ("high",) * (falling == 1))


@pytest.mark.parametrize(
    ("typical", "shape", "points"),
    [
        ([0, 1, 2, 3, 4, 5], "along", [0, 5]),
        ([0, 3, 2.8, 4, 5, 4.9], "along", [0, 5]),  # dips of under a tenth are none
        ([2, 1, 0, 3, 6, 9], "along", [0, 2, 5]),
        ([0, 5, 4, 1, 3, 6], "along", [0, 1, 3, 5]),
        ([1, 5, 0, 6, 1, 5], "uneven", [2, 3]),
    ],
)
def test_a_claim_holds_every_arm_of_a_curve(typical, shape, points):
    typical = np.array(typical) - np.mean(typical)
    axis = Axis(0, "number", tuple(range(6)), tuple("012345"), (1 / 6,) * 6)
    claim = claim_about(
        Curve(axis, 0, typical, typical, typical, np.array([typical, typical, -typical]), typical, None)
    )
    assert (claim.shape, claim.stops) == (shape, tuple((point,) for point in points))
    assert claim.holds.tolist() == [True, True, False]


QUICK = {"models": 14, "explainers": ["dalex"]}


def test_a_level_is_a_mean_prediction_also_among_correlated_columns():
    rng = np.random.default_rng(0)
    a, other = rng.normal(size=(2, 3000))
    frame = pd.DataFrame({"a": a, "b": 0.6 * a + 0.8 * other})
    result = quick_audit(frame.assign(y=labels(1.5 * frame.a + 1.5 * frame.b - 3, rng)), **QUICK)
    for place in effect_of(result, "a").courses[0].places:
        truth = (1 / (1 + np.exp(3 - 1.5 * place.values[0] - 1.5 * frame.b))).mean()
        assert place.level == pytest.approx(truth, rel=0.15, abs=0.004)


def test_a_count_has_no_level_below_nothing_though_a_line_predicts_one():
    rng = np.random.default_rng(0)
    age = rng.choice(7, 4000, p=[0.3, 0.25, 0.2, 0.1, 0.07, 0.05, 0.03])
    frame = pd.DataFrame({"age": age, "y": rng.poisson(np.maximum(0.6 - age / 6, 0.005))})
    result = quick_audit(frame, task="regression", **QUICK)
    assert result.model("reference-1").predict(frame.assign(age=6)).mean() < 0
    assert levels(effect_of(result, "age")) == [pytest.approx(0.55, abs=0.06), 0]


def test_an_effect_is_not_quoted_among_a_few_far_rows():
    rng = np.random.default_rng(0)
    bonus = np.append(rng.integers(900, 3000, 12), rng.integers(0, 120, 1188))
    y = np.where(bonus > 120, 0.7, 0.6 + 0.003 * bonus) + rng.normal(0, 0.05, 1200)
    effect = effect_of(quick_audit(pd.DataFrame({"bonus": bonus, "y": y}), model_class="boosting", **QUICK), "bonus")
    assert effect.direction == "rises" and 100 <= effect.courses[0].places[-1].values[0] <= 120


@pytest.mark.parametrize(
    ("share", "observed", "is_stated"),
    [(0.02, -0.26, False), (0.02, 0.3, True), (0.006, 0.3, False), (0.2, -0.1, True)],
)
def test_rare_blanks_are_stated_only_if_their_own_rows_bear_them_out(share, observed, is_stated):
    base, shares = by_hand(), ((1 - share) / 3,) * 3 + (share,)
    axis = Axis(1, "number", (1.0, 2.0, 3.0), ("1", "2", "3", "(blank)"), shares, observed=((0.1, 0, -0.1, observed),))
    models = replace(base.evidence.models, effects=np.tile([[0.1], [0], [-0.1], [0.19]], (14, 1, 1)))
    about = replace(base.evidence.about, rows_used=1000)
    effect = effect_of(
        by_hand(about=about, axes=(axis,), models=models, outcome_means=(0.26,), has_levels=True), "high"
    )
    assert levels(effect) == pytest.approx([0.36, 0.16])
    assert (effect.blank and effect.blank.level) == (pytest.approx(0.45) if is_stated else None)


def test_a_label_that_belongs_to_another_column_is_no_part_of_the_contrast():
    rng = np.random.default_rng(0)
    line, secure = rng.choice(["copper", "fibre", "none"], 3000), rng.choice(["no", "yes"], 3000)
    frame = pd.DataFrame({"line": line, "security": np.where(line == "none", "has no line", secure)})
    result = quick_audit(
        frame.assign(y=4.0 * (line != "none") - (frame.security == "yes") + rng.normal(size=3000)), **QUICK
    )
    effect = effect_of(result, "security")
    assert stops(effect) == ["yes", "no"] and effect.estimate.value == pytest.approx(1, abs=0.15)
    assert stops(effect_of(result, "line"))[0] == "none"


@pytest.mark.parametrize("seed", range(3))
def test_noise_gets_no_direction_on_a_small_table(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(300, 5))).add_prefix("x")
    result = quick_audit(frame.assign(y=labels(0.9 * frame.x0, rng)), splits=None, **QUICK)
    found = {name for name in frame if effect_of(result, name).status == Status.FOUND}
    assert found == {"x0"}
