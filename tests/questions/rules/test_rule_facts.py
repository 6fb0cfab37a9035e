from dataclasses import replace
from pathlib import Path

import pytest
from support.audits import ABOUT, by_hand, explained, record

from mamcr_core import load
from mamcr_core.facts.condition import Condition
from mamcr_core.facts.rules import GoodRuleLists, ListFallsShort
from mamcr_core.models.description import Description, Rule
from mamcr_core.questions.rules import answer
from mamcr_core.questions.rules.section import rule_table

NO_AND_YES = {"0": "no", "1": "yes"}
NAMES = {"y": NO_AND_YES, "high": NO_AND_YES, "nil": {"M": "a mine"}, "low": {**NO_AND_YES, "2": "twice"}}


def with_lists(test, gaps=(0.0,), origins=("reference",)):
    rules = Rule(["as filed"], 1, 0.3, 0.9, 1.8, 25), Rule([], 0, 0.5, 0.7, 1.4, 50)
    details = Description(rules=rules, tests={"as filed": test})
    records = [
        replace(record(f"list-{i}", *each), details=details) for i, each in enumerate(zip(gaps, origins, strict=True))
    ]
    about = replace(ABOUT, classes=("0", "1"), value_names=NAMES)
    return by_hand(about=about, models=explained(records, [(0, 1, 0)] * len(records))), records[0]


@pytest.mark.parametrize(
    ("test", "shown"),
    [
        (Condition("high", above=0.5), Condition("high", values=(1,), labels=("yes",))),
        (Condition("high", up_to=0), Condition("high", values=(0,), labels=("no",))),
        (Condition("nil", values=(0,), labels=("M",)), Condition("nil", values=(0,), labels=("a mine",))),
        (Condition("high", is_blank=True, is_negated=True), None),
        (Condition("low", above=0.5), None),  # it has a third value
    ],
)
def test_values_and_classes_are_shown_under_their_names_and_filed_as_they_are(test, shown):
    findings, fit = with_lists(test)
    first, default = answer.listed_rules(findings, fit)
    assert (first.tests, first.predicts, default.tests, default.predicts) == ((shown or test,), "yes", (), "no")
    assert answer.rules(findings)[["conditions", "predicts"]].iloc[0].tolist() == ["as filed", "1"]


def test_a_witness_is_listed_but_not_counted():
    findings, _ = with_lists(
        Condition("low", above=3), (0, 0.01, 0.02, 0.08), ("reference", "sampled", "without", "sampled")
    )
    (count,) = (fact for fact in answer.facts(findings) if isinstance(fact, GoodRuleLists))
    assert (len(answer.good_lists(findings)), count.count, count.models) == (3, 2, 2)


def test_a_list_that_is_no_member_is_shown_with_its_cost():
    findings, _ = with_lists(Condition("low", above=3), (0.08,), ("sampled",))
    first = next(answer.facts(findings))
    assert isinstance(first, ListFallsShort) and first.estimate.value == 0.08


def test_rules_that_were_saved_as_text_are_shown_as_they_were():
    findings = load(Path(__file__).parents[2] / "fixtures" / "version-1-mixed.mamcr").findings
    fit = answer.readable_lists(findings)[0]
    shown = [cells[1] for cells in rule_table(findings, fit).rows]
    assert len(shown) > 1 and shown[:-1] == [" and ".join(rule.conditions) for rule in fit.details.rules[:-1]]
