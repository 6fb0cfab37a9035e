"""The groups' rates and the best alternative at one ε, in figures and in words."""

from collections import Counter
from functools import cached_property

import numpy as np
import pandas as pd

from mamcr_core.findings.view import Findings
from mamcr_core.findings.wording import given_up
from mamcr_core.questions.protected.evidence import PROTECTION, Comparison, Contender, Group, StandIns, Treatment
from mamcr_core.text import counted, listing, percent

SMALL_GROUP = 50
LARGE_GROUP = 100  # an alternative may not worsen a group of this size, whether or not it differs today
WORTH_NAMING = 0.02  # a gain in ratio
CLEARLY_WORSE = 0.05  # a loss in ratio
AS_EVEN = 0.005  # of two ratios this close, the model with the smaller gap is named
SEARCHES = {
    "dropped": "with only the protected columns dropped",
    "stand-ins": "without their stand-ins too",
    "members": "with other settings and training rows",
    "tilted": "tilted towards equal rates",
}
COLUMNS = [
    *("model", "origin", "gap", "attribute", "group", "rate", "ratio", "ratio_low", "ratio_high"),
    *("rows", "reference_group", "favourable", "wrongly_favoured", "wrongly_refused"),
    *("gap_low", "gap_high", "best", "changes", "selected", "harms"),
]


def fairer(findings: Findings) -> "Fairer | None":
    found = findings.measured(PROTECTION)
    return Fairer(found.comparison, findings) if found and found.comparison else None


def attribute_name(findings: Findings, group: Group | StandIns) -> str:
    features = group.attributes if isinstance(group, Group) else (group.attribute,)
    return " and ".join(findings.evidence.features[j] for j in features)


def group_name(findings: Findings, group: Group | StandIns) -> str:
    return attribute_name(findings, group) + f" “{group.label}”" * bool(group.label)


def differs(treatment: Treatment) -> bool:
    """By more than chance explains."""
    return (treatment.ratio_low or 0) > 1 or (treatment.ratio_high is not None and treatment.ratio_high < 1)


def evenness(ratio: float | None) -> float:
    """1 for equal rates, and less the further a ratio lies to either side."""
    return 1.0 if ratio is None else ratio if ratio <= 1 else 1 / ratio


def ratio_in_words(treatment: Treatment) -> str:
    if treatment.ratio is None:
        return "–"
    if treatment.ratio == np.inf:
        return f"at least {treatment.ratio_low or 0:.2f}"
    high = "any" if treatment.ratio_high is None else f"{treatment.ratio_high:.2f}"
    return f"{treatment.ratio:.2f} ({treatment.ratio_low or 0:.2f} to {high})"


class Fairer:
    def __init__(self, comparison: Comparison, findings: Findings) -> None:
        self.comparison, self.findings, self.epsilon = comparison, findings, findings.epsilon
        self.groups, self.today = comparison.groups, comparison.models[0]
        self.tried = [model for model in comparison.models if model.fit.origin == "alternative"]
        self.good = [model for model in self.tried if model.fit.is_good(self.epsilon)]
        compared = [place for place, group in enumerate(self.groups) if group.role == "compared"]
        self.differing = [place for place in compared if differs(self.today.groups[place])]
        self.watched = [i for i in compared if i in self.differing or self.groups[i].rows >= LARGE_GROUP] or compared

    def worst(self, model: Contender, among: list[int] | None = None) -> int:
        """The group whose rate lies furthest from its reference's."""
        return min(among or self.watched, key=lambda place: evenness(model.groups[place].ratio))

    def evenness(self, model: Contender) -> float:
        return evenness(model.groups[self.worst(model)].ratio) if self.watched else 1.0

    def widened(self, model: Contender) -> list[int]:
        """The groups that it puts clearly further from their reference than today's model does."""
        pairs = enumerate(zip(self.groups, self.today.groups, model.groups, strict=True))
        return [
            place
            for place, (group, today, new) in pairs
            if group.role == "compared"
            and evenness(new.ratio) < evenness(today.ratio) - CLEARLY_WORSE
            and (group.rows >= SMALL_GROUP or differs(new))
        ]

    def losers(self, model: Contender) -> list[int]:
        """Gives the groups that lose where it widens a difference. Where a group gains, its reference loses."""
        references = {each.attributes: place for place, each in enumerate(self.groups) if each.role == "reference"}
        return [
            references[self.groups[place].attributes]
            if self.comparison.is_favourable and (model.groups[place].ratio or 0) > 1
            else place
            for place in self.widened(model)
        ]

    @cached_property
    def nearest(self) -> Contender | None:
        """Where no alternative is good, the one that comes nearest."""
        return None if self.good else min(self.tried, key=lambda model: model.fit.gap, default=None)

    @cached_property
    def best(self) -> Contender | None:
        """None where chance explains today's differences, or no good model does better and harms no other group."""
        harmless = [model for model in self.good if not self.widened(model)]
        if not self.differing or not harmless:
            return None
        top = max(map(self.evenness, harmless))
        best = min(
            (model for model in harmless if self.evenness(model) >= top - AS_EVEN), key=lambda model: model.fit.gap
        )
        return best if self.evenness(best) >= self.evenness(self.today) + WORTH_NAMING else None

    @cached_property
    def on_other_rows(self) -> list[float]:
        """The mean evenness and gap on one half of the rows, of the alternative that the other half would choose."""

        def on_half(model: Contender, half: int) -> float:
            return min(evenness(model.half_ratios[half][place]) for place in self.watched)

        judged, harmless = [], [each for each in self.tried if each.fit.beats_baseline and not self.widened(each)]
        for half in range(len(self.comparison.models[-1].half_gaps)):
            if good := [each for each in harmless if each.half_gaps[half] <= self.epsilon]:
                chosen = good[int(np.argmax([on_half(model, half) for model in good]))]
                judged.append((on_half(chosen, half ^ 1), chosen.half_gaps[half ^ 1]))
        return np.mean(judged, 0).tolist() if judged else []

    @property
    def shown(self) -> list[Contender]:
        """The user's model first."""
        return [
            *(each for each in self.comparison.models if each.fit.origin != "alternative"),
            *filter(None, [self.best or self.nearest]),
        ]

    def title(self, model: Contender) -> str:
        return {"own": "Your model", "reference": "Our best model"}.get(model.fit.origin, model.fit.name)

    def name(self, group: Group) -> str:
        return group_name(self.findings, group)

    def reference_of(self, group: Group) -> str:
        own = (each for each in self.groups if each.attributes == group.attributes)
        return next((each.label for each in own if each.role == "reference"), "")

    def group_sentences(self) -> list[str]:
        families = dict.fromkeys(group.attributes for group in self.groups)
        said = [
            self._of_attribute([i for i, each in enumerate(self.groups) if each.attributes == family])
            for family in families
        ]
        if self.differing and not self.comparison.is_favourable:
            said.append("Which outcome would a person want? Until you name it, no group is called worse off.")
        return said

    def in_short(self, most: int) -> list[str]:
        """The attributes that surely differ come first."""
        families = list(dict.fromkeys(group.attributes for group in self.groups))
        differing, said = {self.groups[place].attributes for place in self.differing}, self.group_sentences()
        first = sorted(range(len(families)), key=lambda place: families[place] not in differing)[:most]
        if self.best and not self.on_other_rows:
            return [*(said[place] for place in first), "A good model seems to treat the groups more alike."]
        return [*(said[place] for place in first), self.alternative_sentences()[0]]

    def _of_attribute(self, places: list[int]) -> str:
        name, today = attribute_name(self.findings, self.groups[places[0]]), self.today.groups
        own = [place for place in places if self.groups[place].role == "compared" and today[place].ratio is not None]
        if not own:
            return f"The groups of {name} have no ratios: no two have rows, or none is selected."
        beyond = [place for place in own if place in self.differing]
        lower = [place for place in beyond if (today[place].ratio or 0) < 1]
        place = self.worst(self.today, lower or beyond or own)
        group, reference = self.groups[place], self.reference_of(self.groups[place])
        fact = (
            f"{self.title(self.today)} decides {self.comparison.outcome} for {today[place].rate:.0%} of "
            f"{self.name(group)} ({counted(group.rows, 'row')}): {ratio_in_words(today[place])} times the rate of "
            f"“{reference}”."
        )
        if not beyond:
            return f"{fact} The differences between the groups of {name} may be chance."
        rates = {self.groups[each].label: today[each].rate for each in places if self.groups[each].role != "unnamed"}
        worst = group.label if lower else reference
        among = "Of the groups that surely differ, " if rates[worst] > min(rates.values()) else ""
        worst_off = f" {among}“{worst}” is the worst off, at {rates[worst]:.0%}."
        return fact + (worst_off if self.comparison.is_favourable else "")

    def alternative_sentences(self) -> list[str]:
        """The figure that was not picked by hand comes first."""
        if not self.tried:
            return ["No alternative was searched for, since every feature is protected."]
        searches = Counter(model.search for model in self.tried)
        ways = listing([f"{count} {SEARCHES[search]}" for search, count in searches.items()])
        tried = f"We tried {counted(len(self.tried), 'model')} that need no protected column: {ways}."
        if not self.differing:
            return ["No alternative is named, since no difference is beyond chance.", tried]
        if self.best is None:
            nearest = self._described(min(self.tried, key=lambda model: model.fit.gap))
            evener = [each for each in self.good if self.evenness(each) >= self.evenness(self.today) + WORTH_NAMING]
            harm = self._harm(evener[0]) if evener else ""
            none = f"treats the groups more alike{harm}" if self.good else "does without the protected columns"
            return [f"We found no good model that {none}.", f"The best without them: {nearest}", tried]
        said = [f"A good model treats the groups more alike: {self._described(self.best)}"]
        if checked := self.on_other_rows:
            gains = checked[0] >= self.evenness(self.today) + WORTH_NAMING
            verdict = "treats the groups more alike" if gains else "seems more even, but that does not hold up"
            said = [
                f"A good model {verdict}. Chosen on half of the rows and judged on the other half, it takes the "
                f"furthest group's ratio (lower rate over higher) from {self.evenness(self.today):.2f} to "
                f"{checked[0]:.2f}, and gives up {percent(max(checked[1], 0))}.",
                f"On the rows that chose it, which flatter it, {self._described(self.best)}",
            ]
        if self.best.fit.need(self.epsilon) == "close":
            said.append(f"Whether it gives up less than {percent(self.epsilon)} is a close call.")
        return [*said, tried]

    def _harm(self, model: Contender) -> str:
        group = self.groups[self.losers(model)[0]]
        if self.comparison.is_favourable:
            return f" without harm to {self.name(group)} or another group"
        return f" without moving {self.name(group)} or another group further from “{self.reference_of(group)}”"

    def _described(self, model: Contender) -> str:
        place, cost, own = self.worst(model), given_up(model.fit, self.epsilon), self.today.fit
        lead = own.gap - model.fit.gap
        side = "ahead of" if lead > 0 else "behind"
        beside = f" That is {percent(abs(lead))} {side} your model." if own.origin == "own" else ""
        return (
            f"{model.fit.name} ({model.changes}) has a ratio of {ratio_in_words(model.groups[place])} for "
            f"{self.name(self.groups[place])}, and {cost} against our best model.{beside}"
        )


def alternatives(findings: Findings) -> pd.DataFrame:
    """The user's model, the reference, and each good alternative with the best first, or else the nearest."""
    found = fairer(findings)
    if found is None:
        return pd.DataFrame(columns=COLUMNS)
    outcome = found.comparison.outcome
    others = sorted((each for each in found.good if each is not found.best), key=lambda model: -found.evenness(model))
    rows = [
        (
            *(
                model.fit.name,
                model.fit.origin,
                model.fit.gap,
                attribute_name(findings, group),
                group.label,
            ),
            *(each.rate, each.ratio, each.ratio_low, each.ratio_high, group.rows, found.reference_of(group)),
            *(
                outcome * found.comparison.is_favourable,
                each.wrongly_favoured,
                each.wrongly_refused,
                model.fit.low,
                model.fit.high,
            ),
            *(model is found.best, model.changes, outcome, place in found.losers(model)),
        )
        for model in (*found.shown, *others)
        for place, (group, each) in enumerate(zip(found.groups, model.groups, strict=True))
    ]
    return pd.DataFrame(rows, columns=COLUMNS)
