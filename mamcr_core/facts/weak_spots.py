"""Facts on the rows in which models do badly."""

from dataclasses import dataclass

from mamcr_core.facts.condition import Condition
from mamcr_core.facts.fact import Estimate, Fact, Outcome


@dataclass(frozen=True)
class Misses:
    """How a model's predictions miss the outcome in a spot. Among several classes, they are of the most biased one."""

    outcome: Outcome
    bias: Estimate  # the mean prediction less the mean outcome
    errors: tuple[float, ...] = ()  # of a quantity: the mean absolute error in the spot, and elsewhere
    relative: tuple[float, ...] = ()  # the same as shares of the mean outcome, if that is never negative


@dataclass(frozen=True, kw_only=True)
class WeakSpot(Fact):
    """Rows in which a model does badly. The estimate is the ratio of its loss there to its loss in the other rows."""

    estimate: Estimate
    where: tuple[Condition, ...]
    misses: Misses | None = None
    to_the_best: float | None = None  # only for the user's model: its loss there, over the best model's


@dataclass(frozen=True, kw_only=True)
class NoWeakSpot(Fact):
    """The search for weak spots confirmed none."""

    has_classes: bool
