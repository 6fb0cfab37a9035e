"""Facts on rule lists. Support, confidence and lift are measured on a list's own training rows."""

from dataclasses import dataclass

from mamcr_core.facts.condition import Condition
from mamcr_core.facts.fact import Estimate, Fact

RuleTest = Condition | str  # a string is the test as the audit recorded it, where it holds no more


@dataclass(frozen=True, kw_only=True)
class GoodRuleLists(Fact):
    """How many of the good models are rule lists."""

    count: int


@dataclass(frozen=True, kw_only=True)
class ListOfRules(Fact):
    """One rule list, the subject, with its held-out score as the estimate."""

    estimate: Estimate
    target: str
    model_class: str  # its label
    length: int  # without the default rule
    label: str  # of the metric
    certified: bool | None  # None where its learner makes no such claim


@dataclass(frozen=True, kw_only=True)
class ListFallsShort(Fact):
    """No rule list is a member at this ε, so the best of a class, the subject, is shown. The estimate is its gap."""

    estimate: Estimate
    epsilon: float
    beats_guessing: bool


@dataclass(frozen=True, kw_only=True)
class ListedRule(Fact):
    """One rule of a list. Its rows are the training rows that it decides."""

    number: int  # its place in the list, from 1
    tests: tuple[RuleTest, ...]  # none in the default rule
    code: int  # of the class that it predicts
    predicts: str  # that class, as it is shown
    support: float
    confidence: float
    lift: float


@dataclass(frozen=True, kw_only=True)
class NotableRule(Fact):
    """The broad rule with the highest lift or, where every rule is narrow, the one with the most support."""

    rule: ListedRule
    is_broad: bool
    some_are_narrow: bool


@dataclass(frozen=True, kw_only=True)
class SharedTest(Fact):
    """The condition that most rules of a list share. It is ruled out where no two share any."""

    test: RuleTest
    uses: int
    rules: int
