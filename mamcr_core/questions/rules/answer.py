"""The good rule lists and their rules, as facts and as a data frame."""

from collections import Counter
from collections.abc import Iterator, Sequence

import pandas as pd

from mamcr_core.facts.fact import Estimate, Fact, Status
from mamcr_core.facts.rules import (
    GoodRuleLists,
    ListedRule,
    ListFallsShort,
    ListOfRules,
    NotableRule,
    RuleTest,
    SharedTest,
)
from mamcr_core.facts.thresholds import BROAD_SUPPORT
from mamcr_core.findings.view import Findings
from mamcr_core.models.registry import class_label
from mamcr_core.rashomon.fit import Fit

COLUMNS = ["model", "rule", "conditions", "predicts", "support", "confidence", "lift", "rows_decided"]
RULES_IN_PRINT = 25


def good_lists(findings: Findings) -> list[Fit]:
    """Lists the members that are rule lists: references, then sampled lists and then witnesses, each by their gap."""
    records = zip(findings.evidence.models.records, findings.members, strict=True)
    lists = [record for record, member in records if member and record.details.rules]
    return sorted(lists, key=lambda record: (record.origin != "reference", not record.is_sampled, record.gap))


def readable_lists(findings: Findings) -> list[Fit]:
    """Gives the good lists or, where none is good, each class's best."""
    best: dict[str, Fit] = {}
    for record in sorted(findings.evidence.models.records, key=lambda record: record.gap):
        if record.details.rules and record.is_sampled:
            best.setdefault(record.recipe.model_class, record)
    return good_lists(findings) or list(best.values())


def how_many(findings: Findings) -> GoodRuleLists | None:
    """States how many of the good models are rule lists, if any is."""
    count = sum(record.is_sampled for record in good_lists(findings))
    return GoodRuleLists(estimate=Estimate.exactly(count), models=findings.good_models, count=count) if count else None


def list_of_rules(findings: Findings, record: Fit) -> ListOfRules:
    """States one list's length and score."""
    return ListOfRules(
        subject=(record.name,),
        estimate=Estimate.exactly(record.score),
        target=findings.evidence.about.target,
        model_class=class_label(record.recipe.model_class),
        length=len(record.details.rules) - 1,
        label=findings.evidence.metric.label,
        certified=record.details.certified,
    )


def shortfall(findings: Findings, record: Fit) -> ListFallsShort | None:
    """States how far a list is from being a good model. None where it is one."""
    if findings.members[findings.evidence.position[record.name]]:
        return None
    return ListFallsShort(
        subject=(record.name,),
        status=Status.NOT_FOUND,
        estimate=Estimate.exactly(record.gap),
        epsilon=findings.epsilon,
        beats_guessing=record.beats_baseline,
    )


def listed_rules(findings: Findings, record: Fit) -> list[ListedRule]:
    """States each rule of a list in order, with values and classes under their names."""
    about, details = findings.evidence.about, record.details
    return [
        ListedRule(
            subject=(record.name,),
            estimate=Estimate.exactly(rule.confidence),
            rows=rule.captured,
            number=number,
            tests=details.tests_of(rule, about.label),
            code=rule.predicts,
            predicts=about.label(about.target, about.classes[rule.predicts]),
            support=rule.support,
            confidence=rule.confidence,
            lift=rule.lift,
        )
        for number, rule in enumerate(details.rules, 1)
    ]


def uses_of_tests(rules: Sequence[ListedRule]) -> Counter[RuleTest]:
    """Counts the rules that each test is part of."""
    return Counter(test for rule in rules for test in rule.tests)


def notable_rule(rules: Sequence[ListedRule]) -> NotableRule:
    """Singles out one of some rules, none of which is the default rule."""
    if broad := [rule for rule in rules if rule.support >= BROAD_SUPPORT]:
        rule = max(broad, key=lambda rule: (rule.lift, rule.support))
    else:
        rule = max(rules, key=lambda rule: (rule.support, rule.lift))
    return NotableRule(subject=rule.subject, rule=rule, is_broad=bool(broad), some_are_narrow=len(broad) < len(rules))


def shared_test(rules: Sequence[ListedRule]) -> SharedTest:
    """States the commonest test of some rules, none of which is the default rule."""
    ((test, uses),) = uses_of_tests(rules).most_common(1)
    status = Status.FOUND if uses > 1 else Status.RULED_OUT
    return SharedTest(subject=rules[0].subject, status=status, test=test, uses=uses, rules=len(rules))


def facts(findings: Findings) -> Iterator[Fact]:
    """Lists all that is stated of the first readable list, which the report shows."""
    for record in readable_lists(findings)[:1]:
        listed = listed_rules(findings, record)
        yield from filter(None, [how_many(findings), shortfall(findings, record), list_of_rules(findings, record)])
        yield from listed[:RULES_IN_PRINT]
        if drawn := [rule for rule in listed if rule.tests]:
            yield from (notable_rule(drawn), shared_test(drawn))


def rules(findings: Findings, records: Sequence[Fit] | None = None) -> pd.DataFrame:
    """Gives the rules of these lists, or of all that are readable, with the table's own values."""
    classes = findings.evidence.about.classes
    rows = [
        (fit.name, number, rule.text, classes[rule.predicts], rule.support, rule.confidence, rule.lift, rule.captured)
        for fit in (readable_lists(findings) if records is None else records)
        for number, rule in enumerate(fit.details.rules, 1)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)
