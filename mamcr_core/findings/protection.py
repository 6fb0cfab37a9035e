"""What a run keeps of protected attributes: rates by group, stand-ins and alternatives."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mamcr_core.facts.condition import Condition
from mamcr_core.facts.protected import Makeup, Role
from mamcr_core.findings.evidence import Evidence, Measurement
from mamcr_core.models.registry import class_label
from mamcr_core.rashomon.fit import Fit


@dataclass(frozen=True)
class GroupRates:
    """How one sampled model, or its twin without the protected columns, treats the groups of an attribute."""

    fit: Fit
    rates: tuple[tuple[float | None, ...], ...]  # (measures, groups); None where a group has too few rows


@dataclass(frozen=True)
class Protected:
    """One attribute, with the rates that some sampled models give its groups."""

    feature: int
    groups: tuple[str, ...]
    measures: tuple[str, ...]
    models: tuple[GroupRates, ...]


@dataclass(frozen=True)
class StandIns:
    """How well the unprotected features give one group away."""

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
    """One group of an attribute, or of two together, among the held-out rows."""

    attribute: int
    label: str
    rows: int  # held out
    outcome_rate: float  # how often the outcome really happened
    role: Role
    other: int | None = None  # of a combination, the second attribute
    conditions: tuple[Condition, ...] = ()  # none for an unnamed group

    @property
    def attributes(self) -> tuple[int, ...]:
        return (self.attribute,) if self.other is None else (self.attribute, self.other)


@dataclass(frozen=True)
class Contender:
    """How a model treats the groups on all the held-out rows, at the one rate."""

    fit: Fit
    search: str  # how it was found
    changes: str  # as alternatives.csv gives them
    groups: tuple[Treatment, ...]  # as `Comparison.groups`
    half_gaps: tuple[float, ...]  # on halves of the units. Each even one and the next make up all the rows
    half_ratios: tuple[tuple[float | None, ...], ...]  # (halves, groups)


@dataclass(frozen=True)
class Comparison:
    """How some models treat every group, where each gives one outcome to the same share of the rows."""

    outcome: str  # that rows are selected for, in words
    rate: float
    groups: tuple[Group, ...]
    models: tuple[Contender, ...]  # the user's own, the reference, and then those that need no protected column
    is_favourable: bool = False  # the user said so
    code: int | None = None  # of the outcome, among the classes or else among `SIDES`


@dataclass(frozen=True)
class Protection:
    """All that was measured of the protected attributes."""

    attributes: tuple[Protected, ...] = ()
    stand_ins: tuple[StandIns, ...] = ()
    comparison: Comparison | None = None

    def fits(self) -> list[Fit]:
        """Lists the alternatives, which a user can take home."""
        models = self.comparison.models if self.comparison else ()
        return [each.fit for each in models if each.fit.origin == "alternative"]

    def belongs_to(self, evidence: Evidence) -> bool:
        """Tells whether its features and shapes fit the evidence, as those of a damaged file may not."""
        groups, models = (self.comparison.groups, self.comparison.models) if self.comparison else ((), ())
        features = [each.feature for each in self.attributes] + [j for each in groups for j in each.attributes]
        shapes = ((np.array(model.rates).shape, each) for each in self.attributes for model in each.models)
        return (
            evidence.has_features(
                [*features, *(j for each in self.stand_ins for j in (each.attribute, *dict(each.alone)))]
            )
            and all(shape == (len(each.measures), len(each.groups)) for shape, each in shapes)
            and all({len(each.groups), *map(len, each.half_ratios)} == {len(groups)} for each in models)
            and (self.comparison is None or self.comparison.code in (None, *range(len(evidence.about.classes) or 2)))
            and bool(models) == bool(self.comparison)
        )


def makeup_of(fit: Fit, search: str, features: Sequence[str]) -> Makeup:
    """Says how an alternative was made, from its recipe and the search that found it."""
    tilt = fit.recipe.tilt
    return Makeup(
        model_class=class_label(fit.recipe.model_class),
        without=tuple(features[j] for j in fit.without),
        is_resampled=search == "members",
        tilt=tilt.strength if tilt else None,
        trained_with=tuple(features[each.feature] for each in tilt.groupings) if tilt else (),
    )


def protected_in(evidence: Evidence, fit: Fit) -> tuple[str, ...]:
    """Names the protected attributes that a model reads to predict."""
    read = [evidence.features[j] for j in evidence.features_read(fit) or ()]
    return tuple(name for name in evidence.about.options.get("protected") or () if name in read)


PROTECTION: Measurement[Protection] = Measurement("protected", Protection, Protection.fits, Protection.belongs_to)
