"""What a person can read of a fitted model."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from msgspec import Struct, field

from mamcr_core.catalogue.rules import antecedent_words
from mamcr_core.evaluation.groupings import with_value_names
from mamcr_core.facts.condition import Condition
from mamcr_core.facts.rules import RuleTest

FLAGS = np.array([0.0, 1.0])


class Coefficient(Struct, frozen=True):
    """One term of a linear or additive model."""

    term: str
    values: tuple[float, ...]  # for one of the user's own units; one for each output


class Rule(Struct, frozen=True):
    """One rule of a list. docs/rule-lists.md defines its measures."""

    conditions: list[str]  # as files give them; none in the last rule of a list
    predicts: int = field(name="class")
    support: float
    confidence: float
    lift: float
    captured: int  # training rows that it decides

    @property
    def text(self) -> str:
        """Joins its conditions, as files give them."""
        return antecedent_words(self.conditions)


class Description(Struct, frozen=True, omit_defaults=True):
    """A model's coefficients or its rules. Other models have neither."""

    coefficients: tuple[Coefficient, ...] = ()
    rules: tuple[Rule, ...] = ()
    certified: bool | None = None  # whether the search proved the rules best; None where it makes no such claim
    tests: dict[str, Condition] = field(default_factory=dict)  # by a condition's text, since many rules share one

    def tests_of(self, rule: Rule, label: Callable[[str, str], str]) -> tuple[RuleTest, ...]:
        """Gives a rule's tests as they are shown, with values under their names. `label` is `About.label`."""
        return tuple(_shown(self.tests[each], label) if each in self.tests else each for each in rule.conditions)


def _shown(test: Condition, label: Callable[[str, str], str]) -> Condition:
    """Names a test's values. A cut between 0 and 1 reads as one of the two, where they alone have names."""
    is_flag = [label(test.column, value) != value for value in "012"] == [True, True, False]
    if is_flag and not test.values and len(passing := FLAGS[test.marks(FLAGS)]) == 1:
        test = replace(test, above=None, up_to=None, values=tuple(passing.tolist()))
    return with_value_names(test, label)
