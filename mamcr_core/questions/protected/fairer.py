"""Chooses, at one ε, the alternative that treats the groups most alike, and checks that choice on other rows."""

from functools import cached_property

import numpy as np

from mamcr_core.facts.thresholds import (
    LARGE_GROUP,
    RATIO_AS_EVEN,
    RATIO_CLEARLY_WORSE,
    RATIO_WORTH_NAMING,
    SMALL_GROUP,
)
from mamcr_core.findings.view import Findings
from mamcr_core.questions.protected.evidence import PROTECTION, Comparison, Contender, Treatment


def fairer(findings: Findings) -> "Fairer | None":
    """Gives the comparison of groups at the findings' ε, or None where the audit holds none."""
    found = findings.measured(PROTECTION)
    return Fairer(found.comparison, findings) if found and found.comparison else None


def differs(treatment: Treatment) -> bool:
    """Tells whether the interval of a group's ratio leaves out 1."""
    return (treatment.ratio_low or 0) > 1 or (treatment.ratio_high is not None and treatment.ratio_high < 1)


def evenness(ratio: float | None) -> float:
    """Gives min(r, 1 / r) of a ratio r, which is the lower rate over the higher. No ratio counts as 1."""
    return 1.0 if ratio is None else ratio if ratio <= 1 else 1 / ratio


class Fairer:
    """A comparison at one ε. A place is a group's position in `groups`, and in each model's treatments.

    `today` is the user's model, or else our best one. Alternatives are judged by the `watched` groups.
    """

    def __init__(self, comparison: Comparison, findings: Findings) -> None:
        self.comparison, self.findings, self.epsilon = comparison, findings, findings.epsilon
        self.groups, self.today = comparison.groups, comparison.models[0]
        self.tried = [model for model in comparison.models if model.fit.origin == "alternative"]
        self.good = [model for model in self.tried if model.fit.is_good(self.epsilon)]
        compared = [place for place, group in enumerate(self.groups) if group.role == "compared"]
        self.differing = [place for place in compared if differs(self.today.groups[place])]
        self.watched = [i for i in compared if i in self.differing or self.groups[i].rows >= LARGE_GROUP] or compared

    def reference_of(self, place: int) -> int | None:
        """Gives the place of the group that one is compared with. None where that has too few rows."""
        wanted = self.groups[place].attributes, "reference"
        return next((i for i, each in enumerate(self.groups) if (each.attributes, each.role) == wanted), None)

    def worst(self, model: Contender, among: list[int] | None = None) -> int:
        """Gives the place of the group whose rate lies furthest from its reference's, by default of those watched."""
        return min(among or self.watched, key=lambda place: evenness(model.groups[place].ratio))

    def evenness(self, model: Contender) -> float:
        """Gives the evenness of a model's worst group."""
        return evenness(model.groups[self.worst(model)].ratio) if self.watched else 1.0

    def gains(self, reached: float) -> bool:
        """Tells whether an evenness beats that of today's model by enough to be named."""
        return reached >= self.evenness(self.today) + RATIO_WORTH_NAMING

    def widened(self, model: Contender) -> list[int]:
        """Lists the groups that a model puts clearly further from their reference than today's model does."""
        pairs = enumerate(zip(self.groups, self.today.groups, model.groups, strict=True))
        return [
            place
            for place, (group, today, new) in pairs
            if group.role == "compared"
            and evenness(new.ratio) < evenness(today.ratio) - RATIO_CLEARLY_WORSE
            and (group.rows >= SMALL_GROUP or differs(new))
        ]

    def losers(self, model: Contender) -> list[int]:
        """Lists the groups that lose where a model widens a difference. Where a group gains, its reference loses."""
        losers = []
        for place in self.widened(model):
            reference = self.reference_of(place)
            is_ahead = self.comparison.is_favourable and (model.groups[place].ratio or 0) > 1
            losers.append(reference if is_ahead and reference is not None else place)
        return losers

    @cached_property
    def nearest(self) -> Contender | None:
        """Gives the alternative that gives up least, where none is good."""
        return None if self.good else min(self.tried, key=lambda model: model.fit.gap, default=None)

    @cached_property
    def best(self) -> Contender | None:
        """Gives the evenest good alternative that harms no group. None unless it narrows a sure difference."""
        harmless = [model for model in self.good if not self.widened(model)]
        if not self.differing or not harmless:
            return None
        top = max(map(self.evenness, harmless))
        evenest = (model for model in harmless if self.evenness(model) >= top - RATIO_AS_EVEN)
        best = min(evenest, key=lambda model: model.fit.gap)
        return best if self.gains(self.evenness(best)) else None

    @cached_property
    def on_other_rows(self) -> list[float]:
        """Gives the mean evenness and gap, on one half of the rows, of the alternative that the other half chooses.

        The best of many looks better than it is, and this sample splitting removes that bias. The list is empty
        where no half has a good alternative.
        """

        def on_half(model: Contender, half: int) -> float:
            return min(evenness(model.half_ratios[half][place]) for place in self.watched)

        judged, harmless = [], [each for each in self.tried if each.fit.beats_baseline and not self.widened(each)]
        for half in range(len(self.comparison.models[-1].half_gaps)):
            if good := [each for each in harmless if each.half_gaps[half] <= self.epsilon]:
                chosen, other_half = good[int(np.argmax([on_half(model, half) for model in good]))], half ^ 1
                judged.append((on_half(chosen, other_half), chosen.half_gaps[other_half]))
        return np.mean(judged, 0).tolist() if judged else []

    @property
    def shown(self) -> list[Contender]:
        """Lists the user's model, our best one, and the best or else the nearest alternative."""
        return [
            *(each for each in self.comparison.models if each.fit.origin != "alternative"),
            *filter(None, [self.best or self.nearest]),
        ]
