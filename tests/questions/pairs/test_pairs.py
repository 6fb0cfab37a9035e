"""Planted pairs are found at their price and drawn as they are, and no other answer disagrees with them."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from segments import WORTH, audited, table
from support.audits import real
from support.planted import xor
from support.problems import problem_of, quick_audit

from mamcr_core import Audit, load
from mamcr_core.evaluation.rows import Rows
from mamcr_core.facts.effects import Effect
from mamcr_core.facts.fact import Status
from mamcr_core.facts.pairs import Interactions, InteractionsLead, NoPair, UnscreenedFeatures
from mamcr_core.facts.segments import DiffersBy, NoSegmentDifference
from mamcr_core.findings.pairs import PAIRS
from mamcr_core.findings.view import Findings
from mamcr_core.models.base import Recipe, Term
from mamcr_core.questions.effects.answer import all_effects
from mamcr_core.questions.pairs import answer
from mamcr_core.questions.segments import answer as segments
from mamcr_core.questions.segments.evidence import SUGGESTIONS
from mamcr_core.run import pairs


def normal(rows, columns, seed=0):
    rng = np.random.default_rng(seed)
    return rng, pd.DataFrame(rng.normal(size=(rows, len(columns))).round(3), columns=list(columns))


@cache
def mirrored():
    """`b` has a hump in the north and a dip in the south, so it has no slope and no average effect."""
    rng, frame = normal(1500, "ab")
    frame["g"] = rng.choice(["north", "south"], 1500)
    y = frame.a + np.where(frame.g == "north", 1, -1) * np.cos(2 * frame.b) + 0.5 * rng.normal(size=1500)
    return audited(frame.assign(y=y))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.usually(0)
def test_a_pair_worth_twice_epsilon_is_named_first(seed):
    first = audited(table("pair", seed)).interactions.iloc[0]
    assert {first.feature, first.other} == {"p", "q"} and first.needed != "no" and first.gap_low > 0


def test_a_pairs_interval_holds_what_the_true_model_loses_without_it_on_the_same_rows():
    rng, frame = normal(3000, "apq")
    rest, product = 3 * frame.a, frame.p * frame.q
    frame["y"] = rest + product + rng.normal(size=3000)
    guessed, whole, without = (np.mean((frame.y - each) ** 2) for each in (frame.y.mean(), rest + product, rest))
    first, truth = audited(frame).interactions.iloc[0], (without - whole) / (guessed - whole)
    assert truth == pytest.approx(WORTH, abs=0.02) and first.gap_low < truth < first.gap_high


def test_a_pair_has_its_planted_price_and_its_curves_on_each_side():
    findings = real("pairs")
    (pair,) = answer.helping(findings)
    assert pair.cost.gap == pytest.approx(1 / 5, abs=0.04) and pair.cost.need(0.05) == "yes"
    slopes = {side.where.labels: np.polyfit(side.axis.values, side.curves[0, :, 0], 1)[0] for side in pair.sides}
    assert slopes == pytest.approx({("<b>left</b>",): -1, ("right",): 1}, abs=0.2)
    assert any(isinstance(fact, InteractionsLead) for fact in answer.facts(findings))
    drawn = str(Audit.of(findings.whole, findings.lens).charts["pair_1"].figure)
    assert "&lt;b&gt;left" in drawn and "<b>left" not in drawn


def test_a_pairs_picture_shows_mean_predictions():
    for line in mirrored().charts["pair_1"].figure["data"][1::2]:
        truth = np.cos(2 * np.array(line["x"])) * (1 if "north" in line["name"] else -1)
        assert np.median(np.abs(line["y"] - truth)) < 0.15


def test_pairs_segments_and_depends_agree():
    found = mirrored()
    (pair,) = answer.helping(findings := found.findings)
    assert set(answer.pair_fact(findings, pair).subject) == {"b", "g"}
    effects: list[Effect] = [each for each in all_effects(findings) if each.direction == "depends"]
    assert {each.subject[0]: each.courses[0].where.column for each in effects} == {"b": "g", "g": "b"}
    for feature, column in ("bg", "gb"):
        (difference,) = segments.differing(findings, found.split(column)).values()
        assert (difference.subject, difference.how) == ((feature, column), "opposite")
        assert segments.of_feature(findings, findings.whole.features.index(feature)).columns == (column,)
    a = findings.whole.features.index("a")
    assert isinstance(answer.of_feature(findings, a)[0], NoPair)
    assert isinstance(segments.of_feature(findings, a), NoSegmentDifference)
    assert load(found.to_bytes()).evidence.axes == found.evidence.axes


def test_segments_deny_no_pair_even_where_their_own_test_sees_nothing():
    found = mirrored()
    blind = {SUGGESTIONS.name: replace(found.findings.measured(SUGGESTIONS), columns=())}
    findings = Findings(replace(found.evidence, measured=found.evidence.measured | blind), found.lens)
    said = segments.conclusions(findings, replace(found.split("g"), differences=()))[0]
    assert isinstance(said, DiffersBy) and (said.subject, said.columns, said.is_only_a_pair) == (("b",), ("g",), True)
    assert [(fact.subject, fact.columns) for fact in segments.suggestion_facts(findings)] == [(("b",), ("g",))]


def test_no_direction_depends_on_a_pair_that_does_not_surely_help(monkeypatch):
    priced = pairs._priced

    def unsure(*arguments):
        found, best = priced(*arguments)
        return replace(
            found, pairs=tuple(replace(each, cost=replace(each.cost, low=0.0)) for each in found.pairs)
        ), best

    monkeypatch.setattr(pairs, "_priced", unsure)
    found = audited(xor(600), model_class="boosting")
    assert found.evidence.measured[PAIRS.name].pairs and not any(axis.side for axis in found.evidence.axes)


def test_where_nothing_interacts_no_pair_is_priced_before_it_is_asked_for():
    rng, frame = normal(800, "abc")
    found = audited(frame.assign(y=frame.a + 2 * (frame.b > 0) + rng.normal(size=800)), model_class="boosting")
    assert PAIRS.name not in found.evidence.measured and not any(axis.side for axis in found.evidence.axes)


def test_an_interaction_of_three_is_needed_though_the_audits_classes_only_add_up():
    rng, frame = normal(1500, "abcd")
    frame[[*"bcd"]] = (frame[[*"bcd"]] > 0) * 1
    y = frame.a + 2 * (frame[[*"bcd"]].sum(axis=1) % 2) + 0.3 * rng.normal(size=1500)
    whole = answer.facts(quick_audit(frame.assign(y=y), models=3, explainers=["dalex"]).findings)[0]
    assert isinstance(whole, Interactions) and (whole.estimate.needed, whole.pairs) == ("yes", 0)
    assert whole.estimate.value == pytest.approx(1 / 2, abs=0.08)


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
    where = pair.sides[0].where
    assert (pair.along.part, pair.other.part, where.part, where.labels) == (
        "hour",
        *["weekday"] * 2,
        ("Saturday", "Sunday"),
    )
    assert [np.ptp(side.curves[0]) for side in pair.sides] == pytest.approx([0, 3], abs=0.8)
    assert not any(isinstance(fact, NoSegmentDifference) for fact in segments.facts(found.findings))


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
    monkeypatch.setattr(pairs, "FEATURES_SCREENED", 3)
    whole, scope = answer.facts(quick_audit(table("nothing", 0, 600).drop(columns="day"), models=3).findings)
    assert (whole.status, whole.estimate.needed) == (Status.NOT_FOUND, "no")
    assert isinstance(scope, UnscreenedFeatures) and (scope.screened, scope.left_out) == (3, 6)
