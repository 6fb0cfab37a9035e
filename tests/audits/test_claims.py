"""Each direction says what was planted, and each count is what the models themselves give."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from claim_checker import Checker, with_own_values
from headlines import false_statements
from support.planted import mixed
from traits import generate

from mamcr_core import audit
from mamcr_core.data.samples import SAMPLES, load_sample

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


def said_of(name, feature):
    result = table(name)[1]
    sentence = next(each for each in result.summary["effects"] if each.startswith(f"{feature}: "))
    return sentence, result.ranges.set_index("feature").loc[feature]


@pytest.mark.parametrize(
    ("name", "feature", "direction", "words", "size"),
    [
        ("tie", "plan", "differs", "is lowest where plan is “d”, by", 3),
        ("stores", "store", "differs", "is highest where store is “S14” or “S15”, by", 6),
        ("stores", "temp", "bends", r"is lowest where temp is about 1[1-5] ", 10),
        (
            "opposite",
            "dose",
            "depends",
            "kind is “a” it rises with dose.* but where kind is “b” it falls with dose",
            10,
        ),
        ("opposite", "kind", "depends", r"where dose is up to (19|20|21)\S* it is higher where kind is “b”", 5),
        ("square", "age", "bends", r"is highest where age is about 4[3-7] .* with age_squared moving along", 7),
        ("centred", "age", "bends", r"is highest where age is about (3[6-9]|40) .* with bend moving along", 11),
        ("blank", "debt", "rises", "rises with debt, .* and is higher where debt is blank than where", 7),
        ("rare", "waterfront", "rises", r"is higher where waterfront is “yes” \(in 0.9% of the rows\)", 4),
        ("scale", "sport", "rises", "between “never” and “often”", 4.5),
        ("hour", "hour", "bends", "is highest where hour is 17,", 8),
        ("confounded", "price", "falls", "with the other columns fixed", 6),
        ("large", "area", "rises", r"rises with area, by 3\d\d,000 between", 390_000),
    ],
)
def test_a_direction_tells_what_was_planted(name, feature, direction, words, size):
    sentence, line = said_of(name, feature)
    assert re.search(words, sentence), sentence
    assert (line.direction, line.effect) == (direction, pytest.approx(size, rel=0.2))
    agreeing, total = re.search(r": (?:All|(?:Only )?(\d+) of the) (\d+) ", sentence).groups()
    assert line.agree == int(agreeing or total) / int(total)


def test_the_other_feature_is_named_and_a_group_has_one_direction_in_the_headline():
    assert (said_of("opposite", "dose")[1].depends_on, said_of("opposite", "kind")[1].depends_on) == ("kind", "dose")
    assert table("square")[1].summary["headline"][-1].count("is highest") == 1
    assert table("opposite")[1].summary["headline"][-1].count("depends on") == 1


def test_the_observed_outcome_lies_beside_the_curve():
    frame, result = table("hour")
    observed = result.effects.query("feature == 'hour'").set_index("value").observed
    assert observed.tolist() == pytest.approx((frame.groupby("hour").y.mean() - frame.y.mean()).tolist(), rel=0.006)


@pytest.mark.parametrize(
    "name", ["tie", "stores", "opposite", "square", "rare", "scale", "hour", "confounded", "blank"]
)
def test_the_models_themselves_bear_out_each_count(name):
    frame, result = table(name)
    tally = Checker(result, frame).check()
    assert tally.claims >= 5 and not tally.false


def test_so_do_those_of_a_sample_and_of_several_classes():
    compas, several = load_sample("compas"), mixed("multiclass", 800)
    assert not Checker(audit(compas, **SAMPLES["compas"].choices.given, jobs=1), compas.frame).check().false
    assert not Checker(audit(several, "y", jobs=1), several).check().false


@pytest.mark.parametrize(
    "false",
    [
        "All {n} good models that we found agree that y is highest where plan is “b”, by 1.",
        "All {n} good models that we found agree that y is lowest where plan is “d”, by 5.",
        "3 of the {n} good models agree that y is lowest where plan is “d”, by 3.",
        "All {n} good models that we found agree that y changes by less than 1 with plan.",
    ],
)
def test_the_checker_finds_a_false_claim(false):
    frame, result = table("tie")
    checker = Checker(result, frame)
    checker.check_effect("plan", false.format(n=result.summary["members"]))
    assert checker.tally.false


@pytest.mark.parametrize("seed", [1, 2, 3, 5, 6, 7])
def test_a_generated_tables_headline_is_true_and_its_opposite_is_not(seed):
    generated = generate(seed, plain=False)
    found = audit(generated.frame, "y", jobs=1)
    text = with_own_values(found, " ".join(found.summary["headline"]))
    assert not list(false_statements(generated, text))
    opposites = {
        "rises": "falls",
        "falls": "rises",
        "higher": "lower",
        "lower": "higher",
        "highest": "lowest",
        "lowest": "highest",
    }
    assert list(false_statements(generated, re.sub("|".join(opposites), lambda found: opposites[found[0]], text)))
