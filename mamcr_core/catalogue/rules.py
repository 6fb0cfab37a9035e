"""What the good rule lists say."""

from collections.abc import Sequence

from mamcr_core.catalogue.figures import conditions_words
from mamcr_core.catalogue.wording import joined, phrase, sentence
from mamcr_core.facts.fact import Status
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
from mamcr_core.text import counted, percent, percent_beside

HEADING = "A rule list"
WHAT_IT_IS = "A rule list is a model that a person can read. The first rule that fits a row decides it."
RULE_TABLE = "The first rule that fits a row decides it"
MATRIX, MATRIX_AXIS = "Which kinds of rule point to which class?", "Predicted class (larger dots: more support)"
GRAPH, GRAPH_KEY = "Which conditions do the rules share?", "Rules (larger: more support) that predict"
TRACE = "Trace a condition"
ONLY_FOR_CLASSES = (
    "Rule lists predict classes, and this target is a number. To get them, cut it into two classes and tick "
    "CORELS or CBA among the model classes."
)
NONE_WAS_KEPT = "This audit kept no rule list. To read some, audit rule lists on their own."
RUN_WITH_THEM, CHOOSE_CLASSES = "Run it with rule lists too", "Choose the model classes"
CERTIFICATES = {
    True: "CORELS certified this list. No other list of its candidate rules balances errors and length better on its "
    "training rows.",
    False: "CORELS did not certify this list. It is the best found before the search reached its limit.",
    None: "",
}


def how_to_get_them(classes: Sequence[str]) -> str:
    return f"This audit has no rule lists. To get them, run it with {' or '.join(classes)} among the model classes."


def choose_among(count: int) -> str:
    return f"Choose among {counted(count, 'rule list')}"


def about_measures(*, is_mined: bool, rules: int, shown: int) -> str:
    """Explains a table of rules. A mined rule is judged on all the rows that it fits."""
    return joined(
        f"Confidence is how often a rule is right on the training rows that it {'fits' if is_mined else 'decides'}.",
        "Support is those right rows as a share of all training rows.",
        "Lift is confidence divided by how common the class is. Above 1 beats chance.",
        f"The CSV file has all {rules} rules." if shown < rules else None,
    )


def in_groups(rules: int, groups: int) -> str:
    return f"The {rules} rules are drawn in {groups} groups." if groups < rules else ""


def most_used_are_drawn(shown: int, conditions: int) -> str:
    drawn = f"The {shown} most used of {conditions} conditions are drawn. Hover on a rule to see all of its own."
    return drawn if shown < conditions else ""


def one_test_words(test: RuleTest) -> str:
    """Words one test of a rule, such as "alcohol is over 10.5"."""
    return test if isinstance(test, str) else conditions_words([test])


def antecedent_words(tests: Sequence[RuleTest]) -> str:
    """Words all the tests of a rule, to follow "if". The default rule has none."""
    return " and ".join(map(one_test_words, tests)) or "otherwise"


def uses_in_a_group(uses: int, rules: int) -> str:
    return f"({uses} of {rules} rules)"


def rule_lines(rule: ListedRule) -> list[str]:
    """Words a rule for a chart's hover text: its title, and then a line for each part."""
    return [
        f"Rule {rule.number}",
        *(f"{'and' if place else 'if'} {one_test_words(test)}" for place, test in enumerate(rule.tests)),
        f"then “{rule.predicts}”",
        f"support {rule.support:.1%}, confidence {rule.confidence:.0%}, lift {rule.lift:.2f}",
        f"decides {counted(rule.rows or 0, 'training row')}",
    ]


def group_lines(rules: Sequence[ListedRule], support: float, lift: float, most: int) -> list[str]:
    """Words several rules of one class for a chart's hover text, with their mean support and lift."""
    return [
        f"{len(rules)} rules for “{rules[0].predicts}”",
        f"mean support {support:.1%}, mean lift {lift:.2f}",
        *(f"{rule.number}. {antecedent_words(rule.tests)}" for rule in rules[:most]),
        *([f"and {len(rules) - most} more"] if len(rules) > most else []),
    ]


@sentence.register
def _good_rule_lists(fact: GoodRuleLists) -> str:
    if fact.count == fact.models:
        return f"We sampled {counted(fact.count, 'good rule list')}."
    return f"{fact.count} of the {fact.models} good models {'is a rule list' if fact.count == 1 else 'are rule lists'}."


@sentence.register
def _list_of_rules(fact: ListOfRules) -> str:
    return joined(
        f"The {fact.model_class} {fact.subject[0]} has {counted(fact.length, 'rule')}.",
        f"It predicts {fact.target} with {fact.label} {fact.estimate.value:.3f}.",
        CERTIFICATES[fact.certified],
    )


@phrase.register
def _list_of_rules_in_short(fact: ListOfRules) -> str:
    score = f"{fact.label} {fact.estimate.value:.3f}"
    return f"{fact.subject[0]}: {fact.model_class}, {counted(fact.length, 'rule')}, {score}"


@sentence.register
def _list_falls_short(fact: ListFallsShort) -> str:
    gap = percent_beside(fact.estimate.value, fact.epsilon)
    behind = f"gives up {gap}" if fact.beats_guessing else "does not beat guessing"
    return f"We found no rule list that is a good model at this ε. This one {behind}. It has no part in the findings."


@sentence.register
def _listed_rule(fact: ListedRule) -> str:
    if not fact.tests and fact.number == 1:
        return f"This list has only its default rule, so it always predicts “{fact.predicts}”."
    where = f"if {antecedent_words(fact.tests)}" if fact.tests else "for all other rows"
    return f"Rule {fact.number} predicts “{fact.predicts}” {where}. Its confidence is {percent(fact.confidence)}."


@sentence.register
def _notable_rule(fact: NotableRule) -> str:
    rule = fact.rule
    if fact.is_broad:
        among = f"Of those with a support of {BROAD_SUPPORT:.0%} or more, rule" if fact.some_are_narrow else "Rule"
        claim = f"{among} {rule.number} has the highest lift, {rule.lift:.2f}."
    else:
        claim = f"Every rule is narrow. Rule {rule.number} has the most support, {rule.support:.1%}."
    return f"{claim} It predicts “{rule.predicts}” if {antecedent_words(rule.tests)}."


@sentence.register
def _shared_test(fact: SharedTest) -> str:
    if fact.status == Status.RULED_OUT:
        return "No condition is in more than one rule."
    return f"{fact.uses} of the {fact.rules} rules ask whether {one_test_words(fact.test)}. No condition is in more."
