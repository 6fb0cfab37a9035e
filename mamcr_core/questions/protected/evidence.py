"""What a run keeps for this question."""

from dataclasses import dataclass
from typing import Literal

from mamcr_core.findings.evidence import Measurement
from mamcr_core.models.base import Recipe


@dataclass(frozen=True)
class GroupRates:
    """How one model treats the groups of a protected attribute, on its held-out rows."""

    may_use_protected: bool  # False where every protected column was dropped from its recipe
    gap: float
    beats_baseline: bool
    rates: tuple[tuple[float | None, ...], ...]  # (measures, groups); None where a group has too few rows


@dataclass(frozen=True)
class Protected:
    feature: int
    groups: tuple[str, ...]
    measures: tuple[str, ...]
    models: tuple[GroupRates, ...]
    # An earlier release kept these here. `Group` now has them.
    proxy_auc: float | None = None  # how well all unprotected features together tell the groups apart
    proxies: tuple[tuple[int, float], ...] = ()  # the same for each feature alone, best first


PROTECTED: Measurement[tuple[Protected, ...]] = Measurement("protected", tuple[Protected, ...])


@dataclass(frozen=True)
class Treatment:
    """How one model treats one group. A figure is None where there is nothing to work it out from."""

    rate: float
    ratio: float | None  # to the reference group's rate
    ratio_low: float | None
    ratio_high: float | None
    wrongly_favoured: float | None  # of the rows whose outcome was not the favourable one
    wrongly_refused: float | None  # of those whose outcome was


@dataclass(frozen=True)
class Group:
    attribute: int
    label: str
    rows: int  # held out
    outcome_rate: float  # how often the favourable outcome really happened
    role: Literal["reference", "compared", "unnamed"]  # blanks and pooled rare values are no group of people
    together_auc: float | None  # how well the unprotected features tell it from the other rows
    stand_ins: tuple[tuple[int, float], ...]  # the same for the best features alone, where that is beyond chance


@dataclass(frozen=True)
class Contender:
    """A model on all the held-out rows, at the one rate."""

    name: str
    origin: Literal["own", "reference", "alternative"]
    search: str  # how it was found
    changes: str  # in words
    recipe: Recipe | None  # in the first split
    score: float
    gap: float
    gap_low: float
    gap_high: float
    beats_baseline: bool
    groups: tuple[Treatment, ...]  # as `Comparison.groups`
    half_gaps: tuple[float, ...]  # on halves of the units. Each even one and the next make up all the rows
    half_ratios: tuple[tuple[float | None, ...], ...]  # (halves, groups)


@dataclass(frozen=True)
class Comparison:
    outcome: str  # the favourable one, in words
    rate: float
    groups: tuple[Group, ...]
    models: tuple[Contender, ...]  # the user's own, the reference, and then those that need no protected column


COMPARISON: Measurement[Comparison] = Measurement("comparison of groups", Comparison)
