"""Chooses, at one ε, the alternative that treats the groups most alike, and checks that choice on other rows."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from mamcr_core.catalogue.protected import UNCHANGED
from mamcr_core.facts.challengers import Goodness
from mamcr_core.facts.thresholds import (
    LARGE_GROUP,
    RATIO_AS_EVEN,
    RATIO_CLEARLY_WORSE,
    RATIO_WORTH_NAMING,
    SMALL_GROUP,
)
from mamcr_core.findings.challengers import CHALLENGERS, Challengers, Entrant
from mamcr_core.findings.protection import PROTECTION, Comparison, Contender, Treatment
from mamcr_core.findings.view import Findings
from mamcr_core.rashomon.fit import Fit, Origin


def fairer(findings: Findings) -> "Fairer | None":
    """Gives the comparison of groups at the findings' ε: on the user's held-out rows, if they gave any."""
    return (findings.whole.about.rows_given and fairer_on_test_rows(findings)) or _in_folds(findings)


def fairer_on_test_rows(findings: Findings) -> "FairerOnTestRows | None":
    """Gives the comparison of groups among the challengers, or None where the audit holds none."""
    search = _in_folds(findings)
    tested = findings.measured(CHALLENGERS) if search else None
    return FairerOnTestRows(search, tested) if search and tested and tested.groups else None


def _in_folds(findings: Findings) -> "Fairer | None":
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

    @property
    def rows(self) -> int:
        """Counts the rows that the models are compared on."""
        return self.findings.whole.held_out_rows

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
        best = self._evenest(self.good) if self.differing else None
        return best if best and self.gains(self.evenness(best)) else None

    @cached_property
    def dropped(self) -> Contender | None:
        """Gives the best model that only lacks the protected columns."""
        return min((each for each in self.tried if each.search == "dropped"), key=lambda it: it.fit.gap, default=None)

    @cached_property
    def beyond_dropping(self) -> Contender | None:
        """Gives the best alternative that is evener than `dropped`. Where none is good, it gives the cheapest."""
        if self.best not in (None, self.dropped) or self.dropped is None:
            return self.best
        least = self.evenness(self.dropped) + RATIO_WORTH_NAMING
        evener = [each for each in self.tried if self.evenness(each) >= least and not self.widened(each)]
        cheapest = min((each for each in evener if each.fit.beats_baseline), key=lambda it: it.fit.gap, default=None)
        return self._evenest([each for each in evener if each in self.good]) or cheapest

    @property
    def evener(self) -> Contender | None:
        """Gives the fairer model that is named beside `dropped`. None unless some difference is sure."""
        return self.beyond_dropping if self.differing else None

    def judged(self, model: Contender) -> tuple[float, Fit]:
        """Gives a model's one ratio, and the fit with its one cost. The best of many has those of other rows."""
        if model is not self.best or model is self.dropped or not self.on_other_rows:
            return self.evenness(model), model.fit
        (ratio, gap), fit = self.on_other_rows, model.fit
        if (luck := gap - fit.gap) > 0:
            fit = replace(fit, gap=gap, low=fit.low + luck, high=fit.high + luck, shortfall=())
        return ratio, fit

    def goodness(self, model: Contender) -> Goodness:
        """Tells whether a model is good by its one cost."""
        return self.judged(model)[1].goodness(self.epsilon)

    @property
    def is_checked(self) -> bool:
        """Tells whether the figures of the best alternative are free of the luck that chose it."""
        return self.best is self.dropped or bool(self.on_other_rows)

    def _evenest(self, models: list[Contender]) -> Contender | None:
        harmless = [model for model in models if not self.widened(model)]
        top = max(map(self.evenness, harmless), default=0.0)
        evenest = (model for model in harmless if self.evenness(model) >= top - RATIO_AS_EVEN)
        return min(evenest, key=lambda model: model.fit.gap, default=None)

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


class FairerOnTestRows(Fairer):
    """The comparison among the challengers. The `search` in the audit's own folds has made every choice."""

    def __init__(self, search: Fairer, tested: Challengers) -> None:
        self.search, self._rows = search, tested.rows
        self._sources = {each.fit.name: each for each in search.tried}
        self._by_kind = {each.kind: self.contender_of(each) for each in tested.candidates}
        self._gaps_in_folds = {each.fit.name: each.gap_in_folds for each in tested.candidates}
        models = (each for kind, each in self._by_kind.items() if kind in ("own", "best", *self._sources))
        super().__init__(replace(search.comparison, groups=tested.groups, models=tuple(models)), search.findings)
        self.good = [each for each in self.tried if self.goodness(each) in ("good", "likely")]

    def contender_of(self, candidate: Entrant) -> Contender:
        """Gives a challenger in the form that groups are compared in."""
        source = self._sources.get(candidate.kind)
        origin: Origin = "alternative" if source else "own" if candidate.kind == "own" else "reference"
        search, changes = (source.search, source.changes) if source else ("", UNCHANGED[origin])
        return Contender(replace(candidate.fit, origin=origin), search, changes, candidate.groups, (), ())

    @property
    def rows(self) -> int:
        return self._rows

    def _counterpart(self, model: Contender | None) -> Contender | None:
        return model and self._by_kind.get(model.fit.name)

    @cached_property
    def best(self) -> Contender | None:
        search = self.search
        good = (each for each in (search.best, search.beyond_dropping, search.dropped) if each in search.good)
        return self._counterpart(next(good, None)) if self.differing else None

    @cached_property
    def dropped(self) -> Contender | None:
        return self._counterpart(self.search.dropped)

    @cached_property
    def nearest(self) -> Contender | None:
        return self._counterpart(self.search.nearest)

    @property
    def evener(self) -> Contender | None:
        return self._counterpart(self.search.beyond_dropping) if self.differing or self.search.differing else None

    def judged(self, model: Contender) -> tuple[float, Fit]:
        return self.evenness(model), model.fit

    def goodness(self, model: Contender) -> Goodness:
        return model.fit.goodness(self.epsilon, self._gaps_in_folds[model.fit.name])

    @property
    def is_checked(self) -> bool:
        return True
