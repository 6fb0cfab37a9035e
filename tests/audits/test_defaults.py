"""Kinds of table on which a default can be confidently wrong. Only the target is named."""

import numpy as np
import pandas as pd
import pytest
from support.facts import the
from support.planted import labels, patients, walks
from support.problems import need_in

from mamcr_core import audit
from mamcr_core.facts.reliance import ClassesOutside

ROWS = 2000


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def needed(findings):
    return {finding.name for finding in findings.features if finding.needed == "yes"}


def said(findings):
    return " ".join(notice.text for notice in findings.evidence.about.notices)


def test_a_u_shape(rng):
    dose, noise = rng.normal(size=(2, ROWS))
    found = audit(
        pd.DataFrame({"dose": dose, "noise": noise, "y": labels(2 * dose**2 - 2, rng)}), "y", models=30, jobs=1
    )
    assert found.verdicts == {"dose": "essential", "noise": "minor"}
    assert the(found, ClassesOutside).subject == ("Linear",)


def test_an_interaction(rng):
    frame = pd.DataFrame(rng.normal(size=(ROWS, 4)), columns=["a", "b", "mild", "noise"])
    assert needed(need_in(frame.assign(y=labels(3 * frame.a * frame.b + 0.3 * frame.mild, rng)))) == {"a", "b"}


def test_labels_coded_as_numbers(rng):
    job = rng.integers(12, size=ROWS)
    frame = pd.DataFrame({"job": job, "noise": rng.normal(size=ROWS), "y": labels(4 * (job % 3 == 1) - 2, rng)})
    assert needed(need_in(frame)) == {"job"}


def test_survey_codes_beside_a_scale(rng):
    trust = rng.integers(1, 6, ROWS)
    coded = np.where(rng.random(ROWS) < 0.1, rng.choice([97, 98, 99], ROWS), trust)
    found = need_in(pd.DataFrame({"trust": coded, "age": rng.integers(18, 100, ROWS), "y": labels(trust - 3, rng)}))
    assert needed(found) == {"trust"}
    assert "97, 98 and 99 lie far from the other values of 'trust'," in said(found)


def test_a_timestamp_acts_through_its_weekday_and_hour(rng):
    when = pd.Timestamp("2023-03-01") + pd.to_timedelta(rng.integers(500 * 1440, size=ROWS), unit="min")
    sales = 30 * (when.dayofweek == 2) + 30 * when.hour.isin([8, 17, 18]) + 3 * rng.normal(size=ROWS)
    found = need_in(pd.DataFrame({"when": when, "noise": rng.normal(size=ROWS), "y": sales}))
    assert (needed(found), found.evidence.about.split_by) == ({"when"}, "row")
    assert found.evidence.reference_score > 0.9 and max(found.evidence.class_gaps.values()) < 0.03


def test_small_counts_are_a_quantity(rng):
    frame = pd.DataFrame(rng.normal(size=(ROWS, 3)), columns=["a", "b", "noise"])
    found = need_in(frame.assign(y=rng.poisson(np.exp(-0.3 + 0.35 * frame.a + 0.3 * frame.b)).clip(0, 4)))
    assert (found.evidence.about.task, needed(found)) == ("regression", {"a", "b"})


def test_sample_weights_decide_which_feature_counts(rng):
    a, b = rng.normal(size=(2, ROWS))
    heavy = rng.random(ROWS) < 0.15
    frame = pd.DataFrame(
        {"a": a, "b": b, "Survey weight": np.where(heavy, 80, 1), "y": labels(3 * np.where(heavy, b, a), rng)}
    )
    found = audit(frame, "y", models=24, splits=2, jobs=1)
    assert found.ranges.feature.tolist() == ["b", "a"] and found.verdicts["b"] == "essential" != found.verdicts["a"]
    assert (found.raw[0].argmax(1) == found.evidence.features.index("b")).all()
    assert needed(need_in(frame, ignore=["Survey weight"])) == {"a"}


def test_a_shop_that_is_closed_is_no_leak(rng):
    is_open, warmth = rng.random(ROWS) > 0.2, rng.normal(size=ROWS)
    sales = np.where(is_open, 1 + rng.poisson(np.exp(2 + 0.4 * warmth)), 0)
    found = need_in(pd.DataFrame({"open": np.where(is_open, "Yes", "No"), "warmth": warmth, "y": sales}))
    assert needed(found) == {"open", "warmth"}
    assert "leak" not in said(found) and "perfectly" not in said(found)


@pytest.mark.parametrize("name", ["patient_id", "Subject", "who"])
@pytest.mark.usually(2)
def test_a_coin_toss_for_each_patient_makes_nothing_needed(name):
    found = need_in(patients(seed=len(name)).rename(columns={"patient_id": name}))
    assert (found.evidence.about.split_by, needed(found)) == ("entity", set())
    assert "leak" not in said(found)


def test_a_real_effect_is_found_among_repeated_patients():
    assert needed(need_in(patients(signal=True))) == {"pulse"}


def test_copies_make_nothing_needed(rng):
    frame = pd.DataFrame(rng.normal(size=(80, 5)), columns=list("abcde")).assign(y=rng.integers(2, size=80))
    found = need_in(frame.sample(1200, replace=True, random_state=0))
    assert (found.evidence.about.split_by, needed(found)) == ("row", set())
    assert "copies" in found.evidence.about.split_sentence and "leak" not in said(found)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.usually(0)
def test_unrelated_walks_are_not_needed_in_any_order_of_the_rows(seed):
    found = need_in(walks(seed).sample(frac=1, random_state=0))
    assert found.evidence.about.split_by == "period" and needed(found) <= {"date"}
