"""Each direction says what was planted, and each count is what the models themselves give."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from claim_checker import Checker
from headlines import false_statements
from support.facts import effect_of, levels, stops, the
from traits import generate

from mamcr_core import audit
from mamcr_core.facts.fact import Estimate
from mamcr_core.facts.reliance import Leaders
from mamcr_core.questions.reliance.conclusions import headline

ROWS = 1500


@cache
def table(name):
    rng = np.random.default_rng(1)
    x, noise = rng.normal(size=(2, ROWS))
    plan, kind, age = rng.choice([*"abcd"], ROWS), rng.choice([*"ab"], ROWS, p=[0.65, 0.35]), rng.integers(18, 73, ROWS)
    store, temp, hour = rng.choice(16, ROWS, p=np.r_[[1] * 14, 0.6, 0.6] / 15.2), rng.uniform(0, 40, ROWS), age % 24
    scale, step, rare = np.array(["never", "rarely", "sometimes", "often"]), age % 4, np.arange(ROWS) % 120 == 0
    columns, signal = {
        "tie": ({"plan": plan}, 3.0 * (plan != "d")),
        "stores": ({"store": [f"S{code}" for code in store], "temp": temp}, 6 * (store >= 14) + (temp - 13) ** 2 / 70),
        "opposite": ({"dose": temp, "kind": kind}, np.where(kind == "a", 1, -1) * (temp - 20) / 4),
        "square": ({"age": age, "age_squared": age**2}, -0.01 * (age - 45) ** 2),
        "centred": ({"age": age, "bend": (age - 45.3) ** 2}, -0.01 * (age - 38) ** 2),
        "blank": ({"debt": np.where(plan == "a", np.nan, noise)}, np.where(plan == "a", 5, noise)),
        "rare": ({"waterfront": rare * 1}, 2 * x + 4 * rare),
        "scale": ({"sport": scale[step]}, 1.5 * step),
        "hour": ({"hour": hour}, 8.0 * (hour == 17)),
        "confounded": ({"price": x + 0.8 * noise}, x - (x + 0.8 * noise)),
        "large": ({"area": temp}, temp),
    }[name]
    frame = pd.DataFrame(columns).assign(
        x=x, y=(signal + x + rng.normal(size=ROWS)) * (10_000 if name == "large" else 1)
    )
    return frame, audit(frame, "y", jobs=1)


@pytest.mark.parametrize(
    ("name", "feature", "direction", "places", "size"),
    [
        ("tie", "plan", "differs", "d; a or b or c", 3),
        ("stores", "store", "differs", ".*; S14 or S15", 6),
        ("stores", "temp", "bends", r"[012](\.\d)?; 1[1-5]; 3[89](\.\d)?", 10),
        ("opposite", "dose", "depends", r"[012](\.\d)?; 3[89](\.\d)?", 10),
        ("opposite", "kind", "depends", "[ab]; [ab]", 5),
        ("square", "age", "bends", "(1[89]|20); 4[3-7]; 7[0-2]", 7),
        ("centred", "age", "bends", "(1[89]|20); (3[6-9]|40); 7[0-2]", 11),
        ("rare", "waterfront", "rises", "no; yes", 4),
        ("scale", "sport", "rises", "never; often", 4.5),
        ("hour", "hour", "bends", "0; 17; 23", 8),
    ],
)
@pytest.mark.usually(0, 1)
def test_an_effect_passes_the_planted_places(name, feature, direction, places, size):
    effect, line = effect_of(table(name)[1], feature), table(name)[1].ranges.set_index("feature").loc[feature]
    assert re.fullmatch(places, "; ".join(stops(effect)))
    assert (effect.direction, effect.estimate.value) == (direction, pytest.approx(size, rel=0.2))
    assert (line.direction, line.effect, line.agree) == (
        direction,
        effect.estimate.value,
        effect.agreeing / effect.models,
    )


@pytest.mark.parametrize(
    ("name", "feature", "slope"), [("blank", "debt", 1), ("confounded", "price", -1), ("large", "area", 10_000)]
)
@pytest.mark.usually(0, 1)
def test_a_straight_effect_is_quoted_where_the_rows_are(name, feature, slope):
    frame, result = table(name)
    effect = effect_of(result, feature)
    first, last = (place.values[0] for place in effect.courses[0].places)
    assert np.diff(levels(effect))[0] / (last - first) == pytest.approx(slope, rel=0.2)
    assert 0.005 < (frame[feature] < first).mean() < 0.05 and 0.005 < (frame[feature] > last).mean() < 0.05
    assert effect.rows_differ == (name == "confounded")
    assert (effect.blank and effect.blank.level) == (pytest.approx(5, abs=0.3) if name == "blank" else None)


def test_each_side_has_its_own_direction_and_a_group_has_one_effect_in_the_headline():
    result = table("opposite")[1]
    dose, kind = effect_of(result, "dose"), effect_of(result, "kind")
    assert {each.where.labels: each.starts_up for each in dose.courses} == {("a",): True, ("b",): False}
    below = next(place for place, each in enumerate(kind.courses) if each.where.up_to)
    assert kind.courses[below].where.up_to == pytest.approx(20, abs=1.9) and stops(kind, below) == ["a", "b"]
    assert result.ranges.set_index("feature").depends_on.dropna().to_dict() == {"dose": "kind", "kind": "dose"}
    assert effect_of(table("square")[1], "age").companions == ("age_squared",)
    for name in ("square", "opposite"):
        effects = the(headline(table(name)[1].findings), Leaders).effects
        assert sum(each.direction in ("bends", "depends") for each in effects) == 1


def test_the_observed_outcome_lies_beside_the_curve():
    frame, result = table("hour")
    observed = result.effects.query("feature == 'hour'").set_index("value").observed
    assert observed.tolist() == pytest.approx((frame.groupby("hour").y.mean() - frame.y.mean()).tolist(), rel=0.006)


@pytest.mark.parametrize(
    "name", ["tie", "stores", "opposite", "square", "rare", "scale", "hour", "confounded", "blank"]
)
@pytest.mark.usually(*range(4))
def test_the_models_themselves_bear_out_each_count(name):
    frame, result = table(name)
    tally = Checker(result, frame).check()
    assert tally.checked["effect"] >= 2 and not tally.false


def test_the_checker_finds_a_false_claim():
    frame, result = table("tie")
    true, checker = effect_of(result, "plan"), Checker(result, frame)
    (course,) = true.courses
    raised = tuple(replace(place, level=place.level + 1) for place in course.places)
    assert not checker.check([true]).false
    for change in (
        {"courses": (replace(course, starts_up=False),)},
        {"courses": (replace(course, places=raised),)},
        {"estimate": Estimate(5, 4.8, 5.2)},
        {"agreeing": 3},
        {"models": true.models + 1},
    ):
        assert checker.check([replace(true, **change)]).false


@pytest.mark.parametrize("seed", [1, 2, 3, 5, 6, 7])
@pytest.mark.usually(0)
def test_a_generated_tables_headline_is_true_and_its_opposite_is_not(seed):
    generated = generate(seed, plain=False)
    facts = headline(audit(generated.frame, "y", jobs=1).findings)
    assert not list(false_statements(generated, facts))
    leaders = the(facts, Leaders)
    turned = [tuple(replace(each, starts_up=not each.starts_up) for each in it.courses) for it in leaders.effects]
    opposite = tuple(replace(effect, courses=courses) for effect, courses in zip(leaders.effects, turned, strict=True))
    assert list(false_statements(generated, [replace(leaders, effects=opposite)]))
