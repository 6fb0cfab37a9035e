"""What a run keeps for this question."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mamcr_core.findings.evidence import Evidence, Measurement
from mamcr_core.rashomon.fit import Fit


@dataclass(frozen=True)
class GroupRates:
    """How one sampled model, or its twin without the protected columns, treats the groups of an attribute."""

    fit: Fit
    rates: tuple[tuple[float | None, ...], ...]  # (measures, groups); None where a group has too few rows


@dataclass(frozen=True)
class Protected:
    feature: int
    groups: tuple[str, ...]
    measures: tuple[str, ...]
    models: tuple[GroupRates, ...]


@dataclass(frozen=True)
class StandIns:
    attribute: int
    label: str  # of a group, or empty for all of the attribute's
    together_auc: float  # how well the unprotected features tell it from the other rows
    alone: tuple[tuple[int, float], ...]  # the same for the best features, where that is beyond chance


@dataclass(frozen=True)
class Treatment:
    """How one model treats one group. A figure is None where there is nothing to work it out from."""

    rate: float
    ratio: float | None  # to the reference group's rate
    ratio_low: float | None
    ratio_high: float | None
    wrongly_favoured: float | None  # of the rows whose outcome was another
    wrongly_refused: float | None  # of those whose outcome was


@dataclass(frozen=True)
class Group:
    attribute: int
    label: str
    rows: int  # held out
    outcome_rate: float  # how often the outcome really happened
    role: Literal["reference", "compared", "unnamed"]  # blanks and pooled rare values are no group of people
    other: int | None = None  # of a combination, the second attribute

    @property
    def attributes(self) -> tuple[int, ...]:
        return (self.attribute,) if self.other is None else (self.attribute, self.other)


@dataclass(frozen=True)
class Contender:
    """How a model treats the groups on all the held-out rows, at the one rate."""

    fit: Fit
    search: str  # how it was found
    changes: str  # in words
    groups: tuple[Treatment, ...]  # as `Comparison.groups`
    half_gaps: tuple[float, ...]  # on halves of the units. Each even one and the next make up all the rows
    half_ratios: tuple[tuple[float | None, ...], ...]  # (halves, groups)


@dataclass(frozen=True)
class Comparison:
    outcome: str  # that rows are selected for, in words
    rate: float
    groups: tuple[Group, ...]
    models: tuple[Contender, ...]  # the user's own, the reference, and then those that need no protected column
    is_favourable: bool = False  # the user said so


@dataclass(frozen=True)
class Protection:
    attributes: tuple[Protected, ...] = ()
    stand_ins: tuple[StandIns, ...] = ()
    comparison: Comparison | None = None

    def fits(self) -> list[Fit]:
        models = self.comparison.models if self.comparison else ()
        return [each.fit for each in models if each.fit.origin == "alternative"]

    def belongs_to(self, evidence: Evidence) -> bool:
        groups, models = (self.comparison.groups, self.comparison.models) if self.comparison else ((), ())
        features = [each.feature for each in self.attributes] + [j for each in groups for j in each.attributes]
        shapes = ((np.array(model.rates).shape, each) for each in self.attributes for model in each.models)
        return (
            evidence.has_features(
                [*features, *(j for each in self.stand_ins for j in (each.attribute, *dict(each.alone)))]
            )
            and all(shape == (len(each.measures), len(each.groups)) for shape, each in shapes)
            and all({len(each.groups), *map(len, each.half_ratios)} == {len(groups)} for each in models)
            and bool(models) == bool(self.comparison)
        )


PROTECTION: Measurement[Protection] = Measurement("protected", Protection, Protection.fits, Protection.belongs_to)
