"""The conclusions, on evidence made by hand and on planted truth."""

import numpy as np
import pandas as pd
import pytest
from support.audits import by_hand, cost, real, record
from support.facts import the
from support.problems import need_in, quick_audit

from mamcr_core.facts.enough import SmallestSet
from mamcr_core.facts.fact import Status
from mamcr_core.facts.reliance import StrongerClass
from mamcr_core.questions.reliance.conclusions import headline, needs, threshold
from mamcr_core.run.core_stages import SET_STAGES


def test_a_possible_leak_follows_the_score_at_once():
    x, other, noise = np.random.default_rng(0).normal(size=(3, 400))
    frame = pd.DataFrame({"twin": x + 0.15 * noise, "other": other, "y": x})
    score, doubt = headline(quick_audit(frame, "y", models=10, explainers=["shap"]).findings)[1:3]
    assert (score.kind, doubt.kind, doubt.subject) == ("best_score", "probed_score", ("twin",))


@pytest.mark.parametrize(
    ("gap", "reach", "status", "needed", "close"),
    [
        (0.2, 0.05, Status.FOUND, ("high",), ()),
        (0.06, 0.03, Status.NOT_FOUND, (), ("high",)),
        (0.03, 0.01, Status.RULED_OUT, (), ()),
    ],
)
def test_the_headline_names_the_classes_the_needs_and_the_leaders(gap, reach, status, needed, close):
    _, _, good, need, leaders = headline(by_hand(costs=(cost((1,), gap, reach), cost((0,), 0), cost((2,), 0))))
    assert (need.status, need.subject, need.close) == (status, needed, close)
    assert (good.subject, good.models, leaders.subject) == (("Linear",), 11, ("high",))


def test_the_sentence_on_need_names_every_close_call_of_the_table():
    findings = by_hand(costs=(cost((1,), 0.06, 0.03), cost((0,), 0.01, 0.05), cost((2,), 0)))
    assert needs(findings).close == ("high", "low")


@pytest.mark.parametrize(("gap", "told"), [(-0.06, True), (-0.04, False)])
def test_a_challenger_is_named_only_where_it_is_over_epsilon_ahead(gap, told):
    assert isinstance(headline(by_hand(challenger=record("", gap)))[0], StrongerClass) == told


def test_the_threshold_comes_with_a_familiar_score():
    findings = real("one feature")
    found = threshold(findings)
    assert found.familiar == ("accuracy", findings.evidence.splits[0].familiar_score)
    assert 0 <= 0.95 * found.best - found.estimate.value < 0.001


@pytest.mark.parametrize("seed", range(3))
def test_no_one_is_advised_to_keep_noise(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(500, 12))).add_prefix("noise_").assign(test=(rng.random(500) < 0.1) * 1)
    findings = need_in(frame.assign(y=(rng.random(500) < np.where(frame.test, 0.65, 0.02)) * 1), stages=SET_STAGES)
    found = the(headline(findings), SmallestSet)
    assert (found.subject, found.safer) == (("test",), ())


def test_a_column_that_really_helps_is_advised():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(3000, 3)), columns=["main", "minor", "noise"])
    findings = need_in(frame.assign(y=frame.main + 0.18 * frame.minor + rng.normal(size=3000)), stages=SET_STAGES)
    found = the(headline(findings), SmallestSet)
    assert (found.subject, set(found.safer)) == (("main",), {"main", "minor"})
