"""What is stated of the user's model, from gaps that are set by hand and from one small audit."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from support.audits import by_hand, explained, record
from support.planted import planted
from support.problems import quick_audit

from mamcr_core import load
from mamcr_core.facts.one_row import ModelsAsked
from mamcr_core.facts.own_model import Miscalibration, RelianceOutside, ReversedDecisions
from mamcr_core.findings.evidence import OWN_NAME, OwnModel
from mamcr_core.findings.view import Findings
from mamcr_core.questions.own_model import answer
from mamcr_core.questions.own_model.evidence import REVERSALS
from mamcr_core.questions.own_model.section import brief


def with_own(gap, reach, theta=(0.3, 0.7, 0), left=None, beats_baseline=True, **changes):
    fit = replace(record(OWN_NAME, gap, "own"), low=gap - reach, high=gap + reach, beats_baseline=beats_baseline)
    return by_hand(own_model=OwnModel(explained([fit], [theta]), (), left, rows=300), **changes)


def of_kind(kind, findings):
    return [fact for fact in answer.facts(findings) if isinstance(fact, kind)]


@pytest.mark.parametrize(
    ("findings", "rank", "is_far_ahead"),
    [
        (with_own(-0.045, 0.14), "level", False),
        (with_own(-0.2, 0.25), "level", False),
        (with_own(0.02, 0.03), "level", False),
        (with_own(-0.03, 0.01), "ahead", False),
        (with_own(-0.2, 0.05), "ahead", True),
        (with_own(0.03, 0.01), "good", False),
        (with_own(0.08, 0.05), "close", False),
        (with_own(0.2, 0.05), "outside", False),
        (with_own(1.1, 0.05, beats_baseline=False), "guessing", False),
        (with_own(-2, 3, has_skill=False), "alone", True),
    ],
)
def test_the_brief_and_the_page_give_one_standing_that_allows_for_luck(findings, rank, is_far_ahead):
    (standing, *_), fit = answer.standing(findings), findings.evidence.own_model.model.records[0]
    assert (standing.rank, standing.is_far_ahead, standing.rows) == (rank, is_far_ahead, 300)
    assert (standing.estimate.value, standing.estimate.low, standing.estimate.high) == (fit.gap, fit.low, fit.high)
    assert next(iter(brief(findings))).said == [standing] == answer.facts(findings)[:1]


def test_calibration_is_blamed_only_for_the_greater_part_of_a_gap():
    found = [of_kind(Miscalibration, with_own(0.3, 0.05, left=left)) for left in (0.01, 0.1, 0.2)]
    assert [[fact.would_be_good for fact in each] for each in found] == [[True], [False], []]


def test_reliance_is_compared_with_the_good_models_and_not_with_those_built_for_the_extremes():
    findings = with_own(0.01, 0.01, theta=(0.1, 0.9, 0))
    outside = [(fact.subject, fact.is_more, fact.models) for fact in of_kind(RelianceOutside, findings)]
    assert outside == [(("high",), True, findings.good_models), (("low",), False, findings.good_models)]
    assert [fact.place for fact in answer.reliances(findings)] == ["above", "below", "inside"]


@cache
def scored():
    """The scores are wrong where `flag` is 1."""
    frame = planted(1200).assign(flag=np.resize([1, 0, 0, 0], 1200))
    logit = np.where(frame.flag, -1, 1) * (2.5 * frame.strong + 2 * frame.copy_a)
    found = quick_audit(frame.assign(score=1 / (1 + np.exp(-logit))), scores="score", models=12, explainers=["dalex"])
    return load(found.to_bytes())


def test_a_segment_of_reversals_is_a_condition_with_its_values_name():
    whole, most, *_ = answer.listed_reversals(scored().findings)
    assert (most.segment.column, most.segment.values, most.segment.labels) == ("flag", (1,), ("yes",))
    assert most.estimate.value > 0.9 and whole.estimate.value == pytest.approx(0.25, abs=0.08)
    assert scored().reversals.loc[1, ["feature", "group", "rows"]].tolist() == ["flag", "1", most.rows]


def test_where_only_some_models_were_asked_they_are_counted_out_of_the_good_ones():
    findings = scored().findings
    assert not of_kind(ModelsAsked, findings)
    assert of_kind(ReversedDecisions, findings)[0].models == findings.good_models > 2
    kept = findings.measured(REVERSALS)
    good = [each for each in kept.models if findings.good[findings.evidence.position[each.model]]]
    fewer = replace(findings.whole, measured={REVERSALS.name: replace(kept, models=tuple(good[:2]))})
    assert of_kind(ModelsAsked, Findings(fewer, findings.lens)) == [
        ModelsAsked(models=2, good_models=findings.good_models)
    ]
