"""Hand-made facts on rule lists: one for each kind, and for each branch of its wording."""

from dataclasses import replace

from mamcr_core.facts.condition import Condition
from mamcr_core.facts.fact import Estimate, Status
from mamcr_core.facts.rules import GoodRuleLists, ListedRule, ListFallsShort, ListOfRules, NotableRule, SharedTest

NAME = ("reference-1",)
ANGINA, OLDER = Condition("angina", values=(1,), labels=("yes",)), Condition("age", above=55)
LIST = ListOfRules(
    subject=NAME,
    estimate=Estimate.exactly(0.812),
    target="disease",
    model_class="CORELS rule list",
    length=3,
    label="accuracy",
    certified=True,
)
SHORT = ListFallsShort(
    subject=NAME, status=Status.NOT_FOUND, estimate=Estimate.exactly(0.21), epsilon=0.05, beats_guessing=True
)
RULE = ListedRule(
    subject=NAME,
    estimate=Estimate.exactly(0.88),
    rows=52,
    number=2,
    tests=(ANGINA, OLDER),
    code=1,
    predicts="yes",
    support=0.19,
    confidence=0.88,
    lift=1.92,
)
SHARED = SharedTest(subject=NAME, test=ANGINA, uses=7, rules=31)

EXAMPLES = [
    GoodRuleLists(count=40, models=40),
    GoodRuleLists(count=12, models=58),
    GoodRuleLists(count=1, models=58),
    LIST,
    replace(LIST, certified=False),
    replace(LIST, model_class="CBA rule list", length=31, certified=None),
    SHORT,
    replace(SHORT, beats_guessing=False),
    RULE,
    replace(RULE, tests=("cholesterol > 240",)),
    replace(RULE, tests=(), number=4),
    replace(RULE, tests=(), number=1),
    NotableRule(subject=NAME, rule=RULE, is_broad=True, some_are_narrow=False),
    NotableRule(subject=NAME, rule=RULE, is_broad=True, some_are_narrow=True),
    NotableRule(subject=NAME, rule=replace(RULE, support=0.032), is_broad=False, some_are_narrow=True),
    SHARED,
    replace(SHARED, status=Status.RULED_OUT, uses=1),
]
