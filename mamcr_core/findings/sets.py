"""Which sets of features are enough at one ε, and of which sets one is needed."""

from dataclasses import dataclass, replace
from functools import cached_property

from mamcr_core.findings.evidence import Evidence, SubsetFit
from mamcr_core.rashomon.feature_sets import Known, as_set, members_of, within
from mamcr_core.rashomon.membership import ROUNDING, is_member

MOST_IN_ONE_PLACE = 3  # features that together may count as a stand-in for one


@dataclass(frozen=True)
class FeatureSet:
    """With the best model that uses only these features or, where one of them is needed, that uses none."""

    features: tuple[int, ...]
    fit: SubsetFit
    is_sure: bool  # its whole interval lies on one side of ε


class Sets:
    def __init__(self, evidence: Evidence, epsilon: float) -> None:
        self.epsilon, self._count = epsilon, len(evidence.features)
        self._everything = (1 << self._count) - 1
        fits = sorted(
            [evidence.whole_fit, *(evidence.subsets or ())], key=lambda fit: (not fit.beats_baseline, fit.gap)
        )
        self._fits = [(self._everything ^ as_set(fit.without), fit) for fit in fits]
        good, poor = ([kept for kept, fit in self._fits if self.is_good(fit) == wanted] for wanted in (True, False))
        self._known = Known(self._count, good, poor)
        self._bounds_of_need = {as_set(each.features): (each.low, each.high) for each in evidence.omissions}

    def is_good(self, fit: SubsetFit) -> bool:
        return bool(is_member(fit.gap, fit.beats_baseline, self.epsilon))

    @property
    def is_complete(self) -> bool:
        return self._known.is_complete

    @property
    def tried(self) -> int:
        return len({kept for kept, _ in self._fits})

    @cached_property
    def enough(self) -> list[FeatureSet]:
        """The smallest found, and then the others that are shown to have no feature to spare."""
        return list(map(self._using, dict.fromkeys([self._known.enough[0], *self._known.least_enough])))

    @cached_property
    def surely_enough(self) -> FeatureSet:
        sure = (kept for kept, fit in self._fits if self.is_good(fit) and fit.high <= self.epsilon + ROUNDING)
        kept = min(sure, key=int.bit_count)
        return FeatureSet(members_of(kept), next(fit for each, fit in self._fits if each == kept), is_sure=True)

    @cached_property
    def one_needed(self) -> list[FeatureSet]:
        found = []
        for cut in self._known.least_cuts:
            if fits := self._within(self._everything ^ cut):
                # Where need has been judged, its bounds stand, so that two pages never give two answers.
                low, high = self._bounds_of_need.get(cut, (min(fit.low for fit in fits), fits[0].high))
                found.append(FeatureSet(members_of(cut), replace(fits[0], low=low, high=high), low > self.epsilon))
        return sorted(found, key=lambda each: (len(each.features), -each.fit.gap))

    def stand_ins(self, feature: int) -> list[FeatureSet]:
        """What can take this feature's place in the smallest set, each with the model that shows it."""
        best = self._known.enough[0]
        newcomers: dict[int, SubsetFit] = {}
        for kept, fit in self._fits:
            if self.is_good(fit) and not kept >> feature & 1 and (kept & ~best).bit_count() <= MOST_IN_ONE_PLACE:
                newcomers.setdefault(kept & ~best, fit)
        return [
            FeatureSet(members_of(new), fit, fit.high <= self.epsilon)
            for new, fit in sorted(newcomers.items(), key=lambda item: item[0].bit_count())
            if not any(other != new and within(other, new) for other in newcomers)
        ]

    @cached_property
    def by_size(self) -> list[FeatureSet]:
        """The best found of each size, as long as that is better than any smaller one. All the features come last."""
        best: dict[int, tuple[int, SubsetFit]] = {}
        for kept, fit in self._fits:
            best.setdefault(kept.bit_count(), (kept, fit))
        steps: list[FeatureSet] = []
        for size in sorted(best):
            kept, fit = best[size]
            if not steps or fit.gap < steps[-1].fit.gap or size == self._count:
                steps.append(FeatureSet(members_of(kept), fit, fit.high <= self.epsilon + ROUNDING))
        return steps

    def _within(self, features: int) -> list[SubsetFit]:
        return [fit for kept, fit in self._fits if within(kept, features)]

    def _using(self, features: int) -> FeatureSet:
        fit = self._within(features)[0]
        return FeatureSet(members_of(features), fit, fit.high <= self.epsilon + ROUNDING)
