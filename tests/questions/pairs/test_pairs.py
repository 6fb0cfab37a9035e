"""Planted pairs are found at their price, and drawn as they are."""

import numpy as np
import pandas as pd
import pytest
from segments import audited, table
from support.audits import real
from support.planted import xor
from support.problems import problem_of, quick_audit

from mamcr_core import Audit
from mamcr_core.evaluation.rows import Rows
from mamcr_core.models.base import Recipe, Term
from mamcr_core.questions.pairs import answer, measure
from mamcr_core.questions.pairs.evidence import PAIRS


@pytest.mark.parametrize("seed", range(3))
def test_a_pair_worth_twice_epsilon_is_named_first(seed):
    first = audited(table("pair", seed)).interactions.iloc[0]
    assert {first.feature, first.other} == {"p", "q"} and first.needed != "no"
    assert 0 < first.gap_low < 0.1 < first.gap_high + 0.03


def test_a_pair_has_its_planted_price_and_its_curves_on_each_side():
    findings = real("pairs")
    (pair,) = answer.helping(findings)
    assert pair.cost.gap == pytest.approx(1 / 5, abs=0.04) and pair.cost.need(0.05) == "yes"
    slopes = {side.part: np.polyfit(side.axis.values, side.curves[0, :, 0], 1)[0] for side in pair.sides}
    assert slopes == pytest.approx({"“<b>left</b>”": -1, "“right”": 1}, abs=0.2)
    assert "beats the audit's best by" in " ".join(answer.sentences(findings))
    drawn = str(Audit.of(findings.whole, findings.lens).charts["pair_1"].figure)
    assert "&lt;b&gt;left" in drawn and "<b>left" not in drawn


def test_a_near_copy_does_not_hide_a_pair():
    frame = xor(2000)
    first = audited(frame.assign(again=frame.a + np.random.default_rng(1).normal(size=2000) / 20)).interactions.iloc[0]
    assert {first.feature, first.other, first.near_copies} == {"a", "b", "again"} and first.gap_low > 0.8


def test_the_hour_acts_otherwise_at_weekends_within_one_date():
    rng = np.random.default_rng(0)
    when = pd.Timestamp("2022-01-03") + pd.to_timedelta(rng.integers(24 * 7 * 20, size=3000), "h")
    rush = np.isin(when.hour, [7, 8, 9, 17, 18]) & (when.weekday < 5)
    found = audited(pd.DataFrame({"when": when, "x": rng.normal(size=3000), "y": 3 * rush + rng.normal(size=3000)}))
    pair = found.findings.measured(PAIRS).pairs[0]
    assert (pair.along.part, pair.other.part, pair.sides[0].part) == ("hour", "weekday", "“Saturday” or “Sunday”")
    assert [np.ptp(side.curves[0]) for side in pair.sides] == pytest.approx([0, 3], abs=0.8)


@pytest.mark.parametrize("limit", [{"is_additive": True}, {"apart": ((Term(0),), (Term(1), Term(2), Term(3)))}])
def test_trees_that_keep_a_feature_apart_add_its_effect_to_the_others(limit):
    frame = xor()
    problem = problem_of(frame.assign(y=frame.drop(columns="y").sum(axis=1) ** 2), model_classes="boosting")
    settings, (one, other) = problem.model_classes["boosting"].grid()[2], np.split(problem.dataset.values, 2)

    def interaction(recipe):
        model = problem.fit(recipe)
        mixed = np.where(np.arange(4) == 0, one, other), np.where(np.arange(4) == 0, other, one)
        a, b, c, d = (model.predict(Rows(each, problem.encoder)) for each in (one, other, *mixed))
        return np.abs(a + b - c - d).max()

    assert interaction(Recipe("boosting", settings, **limit)) < 1e-9 < 1 < interaction(Recipe("boosting", settings))


def test_what_was_not_screened_is_said(monkeypatch):
    monkeypatch.setattr(measure, "FEATURES_SCREENED", 3)
    found = quick_audit(table("nothing", 0, 600).drop(columns="day"), models=3)
    assert (
        found.summary["pairs"][0].startswith("No interaction is needed")
        and "left out the other 6" in found.summary["pairs"][1]
    )
