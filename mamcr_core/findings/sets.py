"""Which sets of features are enough at one ε, and of which sets one is needed. Each is read from its cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from mamcr_core.facts.thresholds import MOST_IN_ONE_PLACE
from mamcr_core.findings.evidence import Evidence
from mamcr_core.rashomon.feature_sets import Known, as_set, members_of, minimal
from mamcr_core.rashomon.fit import Features, Fit


@dataclass(frozen=True)
class FeatureSet:
    """Some features with a fit: one that has only them if they are enough, or one that lacks them if one is needed."""

    features: Features
    fit: Fit
    is_sure: bool  # its whole interval lies on one side of ε


class Sets:
    """Reads all the costs that were measured at one ε. Inside it, a set of features is a bit mask."""

    def __init__(self, evidence: Evidence, epsilon: float, further: Sequence[Fit] = ()) -> None:
        self.epsilon, self._count, self._groups = epsilon, len(evidence.features), evidence.groups
        self._everything = (1 << self._count) - 1
        first = [*evidence.costs, *(evidence.set_costs or ())]
        costs = sorted([*first, *further], key=lambda cost: cost.gap)
        self._known = Known.from_costs(self._count, epsilon, first, further)
        self._keeping = {self._everything ^ as_set(cost.without): cost for cost in (*costs, evidence.whole_fit)}
        self._found_later = {self._everything ^ as_set(cost.without) for cost in further}
        self._good = [
            kept for kept, cost in self._keeping.items() if cost.is_good(epsilon) and self._known.suffices(kept)
        ]

    @property
    def is_complete(self) -> bool:
        return self._known.is_complete

    @property
    def tried(self) -> int:
        return len(self._keeping)

    @cached_property
    def enough(self) -> list[FeatureSet]:
        """Lists the sets that are enough: the smallest, those with no feature to spare, and those with a stand-in."""
        smallest = self._known.enough[0]
        others = [kept for j in members_of(smallest) for kept in self._without(j).values()]
        return list(map(self._using, minimal([smallest, *self._known.least_enough, *others])))

    @cached_property
    def in_every_set(self) -> Features:
        """Lists the features that no good set that was found does without."""
        return tuple(j for j in range(self._count) if all(kept >> j & 1 for kept in self._good))

    @cached_property
    def surely_enough(self) -> FeatureSet:
        """Finds the sure set that adds least to the smallest one, among those of the same search."""
        smallest = self._known.enough[0]
        left_out = set() if smallest in self._found_later else self._found_later
        sure = (kept for kept in self._good if kept not in left_out and self._using(kept).is_sure)
        return self._using(min(sure, key=lambda kept: ((kept | smallest).bit_count(), -(kept & smallest).bit_count())))

    @cached_property
    def one_needed(self) -> list[FeatureSet]:
        """Lists the minimal sets of which one feature is needed, and each group that is."""
        lacking = {self._everything ^ kept: cost for kept, cost in self._keeping.items()}
        sure = [gone for gone, cost in lacking.items() if cost.need(self.epsilon) == "yes"]
        groups = (gone for gone in map(as_set, self._groups) if gone in sure)
        least = (gone for gone in self._known.least_cuts if gone in lacking)
        found = [FeatureSet(members_of(gone), lacking[gone], gone in sure) for gone in dict.fromkeys([*least, *groups])]
        return sorted(found, key=lambda each: (len(each.features), -each.fit.gap))

    def stand_ins(self, feature: int) -> list[FeatureSet]:
        """Lists what can take this feature's place in the smallest set, each with the model that shows it."""
        shown = ((new, self._using(kept)) for new, kept in self._without(feature).items())
        return [FeatureSet(members_of(new), each.fit, each.is_sure) for new, each in shown]

    @cached_property
    def by_size(self) -> list[FeatureSet]:
        """Lists the best set of each size that beats all smaller ones. All the features come last."""
        steps: list[FeatureSet] = []
        for kept in sorted(self._keeping, key=lambda kept: (kept.bit_count(), kept != self._known.enough[0])):
            if kept == self._everything or (kept and (not steps or self._improves(kept, steps[-1]))):
                steps.append(self._using(kept))
        return steps

    def is_enough(self, found: FeatureSet) -> bool:
        return as_set(found.features) in self._good

    def _improves(self, kept: int, before: FeatureSet) -> bool:
        is_better = self._keeping[kept].gap < before.fit.gap or kept == self._known.enough[0]
        return is_better and kept.bit_count() > len(before.features)

    def _without(self, feature: int) -> dict[int, int]:
        """Maps the fewest newcomers that make up for this feature in the smallest set to the whole set with them."""
        smallest, newcomers = self._known.enough[0], dict[int, int]()
        for kept in self._good:
            if not kept >> feature & 1 and (kept & ~smallest).bit_count() <= MOST_IN_ONE_PLACE:
                newcomers.setdefault(kept & ~smallest, kept)
        return {new: newcomers[new] for new in minimal(newcomers)}

    def _using(self, features: int) -> FeatureSet:
        cost = self._keeping[features]
        return FeatureSet(members_of(features), cost, cost.need(self.epsilon) == "no")
