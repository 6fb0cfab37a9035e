"""The groups' rates and the best alternative at one ε, in figures and in words."""

from collections import Counter
from functools import cached_property

import numpy as np
import pandas as pd

from mamcr_core.findings.view import Findings
from mamcr_core.findings.wording import cost_with_span, given_up
from mamcr_core.questions.protected.evidence import PROTECTION, Comparison, Contender, Group, StandIns, Treatment
from mamcr_core.text import counted, listing, percent

SMALL_GROUP = 50
LARGE_GROUP = 100  # an alternative may not worsen a group of this size, whether or not it differs today
WORTH_NAMING = 0.02  # a gain in ratio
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
    *("gap_low", "gap_high", "best", "changes"),
]


def fairer(findings: Findings) -> "Fairer | None":
    found = findings.measured(PROTECTION)
    return Fairer(found.comparison, findings) if found and found.comparison else None


def group_name(findings: Findings, group: Group | StandIns) -> str:
    return findings.evidence.features[group.attribute] + f" “{group.label}”" * bool(group.label)


def differs(treatment: Treatment) -> bool:
    """By more than chance explains."""
    return (treatment.ratio_low or 0) > 1 or (treatment.ratio_high is not None and treatment.ratio_high < 1)


def evenness(ratio: float | None) -> float:
    """1 for equal rates, and less the further a ratio lies to either side."""
    return 1.0 if ratio is None else ratio if ratio <= 1 else 1 / ratio


def ratio_in_words(treatment: Treatment) -> str:
    if treatment.ratio is None:
        return "–"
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

    @cached_property
    def best(self) -> Contender | None:
        """None where chance explains today's differences, or no good model does better."""
        if not self.differing or not self.good:
            return None
        top = max(map(self.evenness, self.good))
        best = min(
            (model for model in self.good if self.evenness(model) >= top - AS_EVEN), key=lambda model: model.fit.gap
        )
        return best if self.evenness(best) >= self.evenness(self.today) + WORTH_NAMING else None

    @cached_property
    def on_other_rows(self) -> list[float]:
        """The mean evenness and gap on one half of the rows, of the alternative that the other half would choose."""

        def on_half(model: Contender, half: int) -> float:
            return min(evenness(model.half_ratios[half][place]) for place in self.watched)

        judged = []
        for half in range(len(self.comparison.models[-1].half_gaps)):
            if good := [
                each for each in self.tried if each.fit.beats_baseline and each.half_gaps[half] <= self.epsilon
            ]:
                chosen = good[int(np.argmax([on_half(model, half) for model in good]))]
                judged.append((on_half(chosen, half ^ 1), chosen.half_gaps[half ^ 1]))
        return np.mean(judged, 0).tolist() if judged else []

    @property
    def shown(self) -> list[Contender]:
        """The user's model first."""
        return [
            *(each for each in self.comparison.models if each.fit.origin != "alternative"),
            *filter(None, [self.best]),
        ]

    def title(self, model: Contender) -> str:
        return {"own": "Your model", "reference": "Our best model"}.get(model.fit.origin, model.fit.name)

    def name(self, group: Group) -> str:
        return group_name(self.findings, group)

    def reference_of(self, group: Group) -> str:
        own = (each for each in self.groups if each.attribute == group.attribute)
        return next((each.label for each in own if each.role == "reference"), "")

    def group_sentences(self) -> list[str]:
        said, subject = [], self.title(self.today)
        for attribute in dict.fromkeys(group.attribute for group in self.groups):
            name = self.findings.evidence.features[attribute]
            own = [i for i, each in enumerate(self.groups) if each.attribute == attribute and each.role == "compared"]
            own = [place for place in own if self.today.groups[place].ratio is not None]
            if not own:
                said.append(f"The groups of {name} have no ratios: there is no reference group with a rate above 0.")
                continue
            beyond = [place for place in own if place in self.differing]
            lower = [place for place in beyond if (self.today.groups[place].ratio or 0) < 1]
            place = self.worst(self.today, lower or beyond or own)
            group, treatment = self.groups[place], self.today.groups[place]
            fact = (
                f"{subject} decides {self.comparison.outcome} for {treatment.rate:.0%} of {self.name(group)} "
                f"({counted(group.rows, 'row')}): {ratio_in_words(treatment)} times the rate of "
                f"“{self.reference_of(group)}”"
            )
            if beyond:
                said.append(f"{fact}{', which makes it the worst off' * (bool(lower) and len(own) > 1)}.")
            else:
                said.append(f"{fact}. The differences between the groups of {name} may be chance.")
        return said

    def alternative_sentences(self) -> list[str]:
        if not self.tried:
            return ["No alternative was searched for, since every feature is protected."]
        searches = Counter(model.search for model in self.tried)
        ways = listing([f"{count} {SEARCHES[search]}" for search, count in searches.items()])
        tried = f"We tried {counted(len(self.tried), 'model')} that need no protected column: {ways}."
        if not self.differing:
            return ["No alternative is named, since no difference is beyond chance.", tried]
        if self.best is None:
            nearest = self._described(min(self.tried, key=lambda model: model.fit.gap))
            none = "treats the groups more alike" if self.good else "does without the protected columns"
            return [f"We found no good model that {none}.", f"The best without them: {nearest}", tried]
        said = [f"A good model treats the groups more alike: {self._described(self.best)}"]
        if self.best.fit.need(self.epsilon) == "close":
            said.append(f"Whether it gives up less than {percent(self.epsilon)} is a close call.")
        if checked := self.on_other_rows:
            said.append(
                f"Chosen on half of the rows and judged on the other half, this search reaches a ratio of "
                f"{checked[0]:.2f} (lower rate over higher) and gives up {percent(max(checked[1], 0))}."
            )
        return [*said, tried]

    def _described(self, model: Contender) -> str:
        place, cost = self.worst(model), cost_with_span(model.fit, self.epsilon)
        return (
            f"{model.fit.name} ({model.changes}) has a ratio of {ratio_in_words(model.groups[place])} for "
            f"{self.name(self.groups[place])}, and {given_up(cost)}."
        )


def alternatives(findings: Findings) -> pd.DataFrame:
    """The user's model, the reference, and each good alternative, with the best first."""
    found = fairer(findings)
    if found is None:
        return pd.DataFrame(columns=COLUMNS)
    others = sorted((each for each in found.good if each is not found.best), key=lambda model: -found.evenness(model))
    rows = [
        (
            *(
                model.fit.name,
                model.fit.origin,
                model.fit.gap,
                findings.evidence.features[group.attribute],
                group.label,
            ),
            *(each.rate, each.ratio, each.ratio_low, each.ratio_high, group.rows, found.reference_of(group)),
            *(found.comparison.outcome, each.wrongly_favoured, each.wrongly_refused, model.fit.low, model.fit.high),
            *(model is found.best, model.changes),
        )
        for model in (*found.shown, *others)
        for group, each in zip(found.groups, model.groups, strict=True)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)
