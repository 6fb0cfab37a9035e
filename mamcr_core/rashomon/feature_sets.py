"""What some tested sets of features say about all sets, given that more features never hurt.

A set is a whole number with a bit for each feature. A cut is a set of which every good model uses at least one.
"""

from collections.abc import Iterable
from functools import cached_property

from mamcr_core.rashomon.fit import Fit

MOST_PARTIAL_CUTS = 5000


def as_set(features: Iterable[int]) -> int:
    """Turns features' positions into a set of bits."""
    return sum(1 << feature for feature in features)


def members_of(features: int) -> tuple[int, ...]:
    """Gives the positions of a set's features, rising."""
    return tuple(j for j, bit in enumerate(bin(features)[:1:-1]) if bit == "1")


def within(part: int, whole: int) -> bool:
    """Tells whether one set is a subset of another."""
    return not part & ~whole


def minimal(sets: Iterable[int]) -> list[int]:
    """Keeps the sets that hold no other. The smallest come first, and equal sizes stay in the order given."""
    kept: list[int] = []
    for candidate in sorted(sets, key=int.bit_count):
        if not any(within(other, candidate) for other in kept):
            kept.append(candidate)
    return kept


class Known:
    """The smallest sets that are known to be enough, and the smallest known cuts.

    `good` are the sets whose best model was within ε, best first. `poor` are those whose best model was not.
    """

    def __init__(self, n_features: int, good: Iterable[int], poor: Iterable[int]) -> None:
        self.everything = (1 << n_features) - 1
        self.enough = minimal([*good, self.everything])
        self.cuts = minimal(self.everything ^ each for each in (*poor, 0) if not self.suffices(each))

    @classmethod
    def from_costs(cls, n_features: int, epsilon: float, *searches: Iterable[Fit]) -> "Known":
        """Sorts the searched sets into good and poor at this ε.

        A set that scored well by luck is not enough while it lacks a set that is surely needed. Among sets of one size,
        those of an earlier search come first, so that a later search only adds to its answer.
        """
        everything = (1 << n_features) - 1
        lacking = [
            (as_set(cost.without), cost) for costs in searches for cost in sorted(costs, key=lambda cost: cost.gap)
        ]
        needed = minimal(gone for gone, cost in lacking if cost.need(epsilon) == "yes")
        good, poor = list[int](), list[int]()
        for gone, cost in lacking:
            can_go = cost.is_good(epsilon) and not any(within(each, gone) for each in needed)
            (good if can_go else poor).append(everything ^ gone)
        return cls(n_features, good, poor)

    def suffices(self, features: int) -> bool:
        """Tells whether these features hold a set that is known to be enough."""
        return any(within(each, features) for each in self.enough)

    def falls_short(self, features: int) -> bool:
        """Tells whether these features miss the whole of some known cut."""
        return any(not cut & features for cut in self.cuts)

    @cached_property
    def least_enough(self) -> list[int]:
        """Gives the sets that are enough and are shown to have no feature to spare."""
        return [each for each in self.enough if all(self.falls_short(each ^ 1 << j) for j in members_of(each))]

    @cached_property
    def least_cuts(self) -> list[int]:
        """Gives the cuts that are shown to be no cut once any feature is taken out."""

        def spares_none(cut: int) -> bool:
            return all(self.suffices(self.everything ^ cut | 1 << j) for j in members_of(cut))

        return list(filter(spares_none, self.cuts))

    def open_cut(self) -> int | None:
        """Finds the smallest hitting set of the sets that are enough which is not yet known to be a cut.

        It gives None where there is none, so that every set is settled. Where there are too many to go through, it
        gives the set of all features.
        """
        level = [0]
        while level:
            larger: dict[int, None] = {}
            for partial in level:
                spared = next((each for each in self.enough if not each & partial), None)
                if spared is None:
                    return partial
                larger |= dict.fromkeys(partial | 1 << j for j in members_of(spared))
            level = [each for each in larger if not self.falls_short(self.everything ^ each)]
            if len(level) > MOST_PARTIAL_CUTS:
                return self.everything
        return None

    @cached_property
    def is_complete(self) -> bool:
        """Tells whether every set of features is settled, and every listed one is minimal."""
        return self.open_cut() is None and len(self.least_enough) == len(self.enough)
