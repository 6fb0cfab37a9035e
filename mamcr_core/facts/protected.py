"""Facts on protected attributes: how models treat their groups, what stands in for them, and which model is evener."""

from dataclasses import dataclass
from typing import Literal

from mamcr_core.facts.challengers import Goodness
from mamcr_core.facts.condition import Condition
from mamcr_core.facts.fact import Cost, Estimate, Fact

Role = Literal["reference", "compared", "unnamed"]  # blanks and pooled rare values are no group of people


@dataclass(frozen=True)
class GroupOfRows:
    """One group of an attribute, or of two together."""

    attributes: tuple[str, ...]
    label: str  # as it is shown; empty for all of the attribute's groups
    conditions: tuple[Condition, ...] = ()  # none where the audit holds only the label


@dataclass(frozen=True)
class Selection:
    """The outcome that the groups are compared on."""

    target: str | None  # None where the audit holds only one label for both
    label: str  # of the class as it is shown, or "high" or "low"
    is_class: bool = True


@dataclass(frozen=True, kw_only=True)
class CommonRate(Fact):
    """The share of all the rows to which every model gives the outcome that groups are compared on."""

    estimate: Estimate
    selection: Selection


@dataclass(frozen=True, kw_only=True)
class GroupRate(Fact):
    """How often one model gives a group the outcome. It is found where chance does not explain the difference.

    The estimate is the ratio to the reference group's rate. It is infinite where that rate is 0.
    """

    model: str
    origin: str  # "own", "reference" or "alternative"
    selection: Selection
    group: GroupOfRows
    role: Role
    rate: float
    reference: GroupOfRows | None = None
    reference_rate: float | None = None
    outcome_rate: float  # how often the group really had the outcome
    wrongly_given: float | None = None
    wrongly_refused: float | None = None
    is_small: bool = False
    # These are set for the one group that stands for its attribute.
    is_widest: bool = False  # of several differences
    worst_off: Literal["group", "reference"] | None = None  # None unless the outcome is known to be favourable
    another_is_lower: bool = False  # though not surely


@dataclass(frozen=True, kw_only=True)
class NoRatios(Fact):
    """The groups of an attribute, the subject, cannot be compared."""


@dataclass(frozen=True, kw_only=True)
class StandIn(Fact):
    """The columns that give a group away. The estimate is the AUC of all the unprotected columns together."""

    estimate: Estimate
    group: GroupOfRows
    alone: tuple[tuple[str, float], ...]  # each column that surely beats guessing, with its AUC, the best first


@dataclass(frozen=True, kw_only=True)
class Disparity(Fact):
    """How far apart the good models put the groups of an attribute, by one measure.

    The estimate is the highest group's figure less the lowest's: its median over the models, and its range.
    """

    estimate: Estimate
    measure: str
    of_class: str | None = None  # of several, the one whose selection rate it is
    is_rate: bool  # or else it is in the target's units
    may_use_protected: bool
    highest: tuple[GroupOfRows, float]
    lowest: tuple[GroupOfRows, float]


@dataclass(frozen=True)
class Makeup:
    """How an alternative was made."""

    model_class: str  # its label
    without: tuple[str, ...]
    is_resampled: bool = False  # it has other settings and training rows than its class's best
    tilt: float | None = None  # the strength with which training drew the groups' rates together
    trained_with: tuple[str, ...] = ()  # the protected attributes which that tilt read


@dataclass(frozen=True, kw_only=True)
class Remedy(Fact):
    """Today's model, the attributes dropped, or the fairer model: each with one ratio, and one cost as its estimate."""

    estimate: Cost
    role: Literal["today", "dropped", "fairer"]
    model: str
    origin: str
    makeup: Makeup | None  # None for today's model
    ratio: float  # the lower rate over the higher, for the group that lies furthest from its reference group
    group: GroupOfRows
    goodness: Goodness
    uses: tuple[str, ...] = ()  # the protected attributes that it reads to predict


@dataclass(frozen=True, kw_only=True)
class EvenerModel(Fact):
    """What choosing the evenest alternative brings, by rows that did not choose it.

    The estimate is the ratio that it reaches for the furthest group, lower rate over higher. It and the gap are None
    where no half could choose one. It is found only where the gain holds up and the cost is surely within ε.
    """

    ratio_today: float
    gap: float | None
    epsilon: float
    verdict: Literal["good", "close call", "too costly", "does not hold", "unchecked"]
    trained_with: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class NoEvenerModel(Fact):
    """Why no alternative is named."""

    reason: Literal["all protected", "no difference", "none good", "none evener", "harms"]
    harmed: GroupOfRows | None = None
    is_favourable: bool = False  # then that group loses. Otherwise it only moves away from its reference group


@dataclass(frozen=True, kw_only=True)
class AlternativesTried(Fact):
    """How many models without the protected columns were fitted, in each way of searching."""

    searches: tuple[tuple[str, int], ...]
