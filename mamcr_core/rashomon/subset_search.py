"""The search for the sets of features that are enough. Prices choose what to try, and only real costs decide.

A short search finds one smallest set. In the longer one, each step takes the smallest set that would spoil all the sets
found so far. Either no good model does without it, or what is left shrinks to a new set that is enough. When there is
no such step left, the search is complete. Neither depends on the ε that the user looks at, nor on the widest.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import accumulate
from math import ceil
from typing import Any

import numpy as np

from mamcr_core.facts.thresholds import USUAL_EPSILON
from mamcr_core.rashomon.feature_sets import Known, as_set, members_of
from mamcr_core.rashomon.fit import Fit
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.set_prices import SetPrices
from mamcr_core.rashomon.table import FitTable

OTHER_EPSILONS = (0.1, 0.02, 0.01, 0.03, 0.075)
NARROW = 10  # features, up to which the search at the usual ε has no limit
WORK = 1.0  # by `Problem.fit_seconds`, which is a formula and the same on every machine
FEWEST_SETS, MOST_SETS = 24, 120
PRICING_ROWS = 8000
EVERY_SIZE_UP_TO = 8
NEAR_MISS = 2  # times ε


def short_search(table: FitTable, known: Sequence[Fit]) -> list[Fit]:
    """Searches for a smallest set, a set of each size and pairs of stand-ins. Gives the costs that it added."""
    search = _Search(table, known)
    with search.within(MOST_SETS):
        search.shrink(0, USUAL_EPSILON)
    with search.within(MOST_SETS):
        search.every_size(USUAL_EPSILON / 10)
        search.likely_pairs(USUAL_EPSILON)
    return search.added


def longer_search(table: FitTable, known: Sequence[Fit]) -> list[Fit]:
    """Searches for every minimal set, as far as its budget goes. Gives the costs that it added."""
    problem, search = table.problem, _Search(table, known, follows=True)
    a_set = problem.n_splits * sum(problem.fit_seconds(recipes[0]) for recipes in search.hopeful_classes)
    allowed = int(np.clip(WORK / a_set, FEWEST_SETS, MOST_SETS))
    with search.within(2**NARROW if problem.n_features <= NARROW else allowed):
        search.complete(USUAL_EPSILON)
        search.left = allowed if problem.n_features <= NARROW else search.left
        for epsilon in OTHER_EPSILONS:
            search.complete(epsilon)
    with search.within(2 * EVERY_SIZE_UP_TO):
        search.likely_swaps(USUAL_EPSILON)
    return search.added


def sparing(table: FitTable, known: Sequence[Fit], held: Sequence[int]) -> list[Fit]:
    """Searches for a smallest set that has these features, at each usual ε. Gives the costs that it added."""
    search = _Search(table, known)
    for epsilon in (USUAL_EPSILON, *OTHER_EPSILONS[:2]):
        with search.within(FEWEST_SETS):
            if gone := search.shrink(0, epsilon, held):
                search.cost(gone)  # other costs may only imply that it can go
    return search.added


class _Spent(Exception):
    """Ends a search whose budget of sets is used up."""

    pass


def _answer(problem: Problem, item: tuple[str, tuple[Any, ...], list[float]]) -> Any:
    """Calls a method of `SetPrices`. The item holds its name, its arguments and the known cost of each feature."""
    question, arguments, costs = item

    def estimates() -> SetPrices:
        training = problem.fold(0).training
        some_rows = np.arange(0, len(training), ceil(len(training) / PRICING_ROWS))
        return SetPrices(training.take(some_rows), np.array(costs))

    return getattr(problem.memoised(("prices", tuple(costs)), estimates), question)(*arguments)


class _Search:
    """One search. It goes only by the costs that it was given or has asked for, whatever else the table holds."""

    def __init__(self, table: FitTable, known: Sequence[Fit], *, follows: bool = False) -> None:
        self.table, self.left, self.n_features = table, 0, table.problem.n_features
        self.everything = (1 << self.n_features) - 1
        self.costs, self.added = {as_set(cost.without): cost for cost in known}, list[Fit]()
        self._given, self._follows = known, follows
        singles = (self.costs[1 << j] for j in range(self.n_features))
        self._sure_costs = [cost.gap if cost.low > 0 else 0.0 for cost in singles]
        self.hopeful_classes = [
            table.class_recipes[name] for name, gap in table.class_gaps.items() if gap <= USUAL_EPSILON
        ]

    @contextmanager
    def within(self, sets: int) -> Iterator[None]:
        """Lets the block fit at most so many new sets, and leaves it quietly once they are spent."""
        self.left = sets if self.n_features > 1 else 0
        with suppress(_Spent):
            yield

    def known(self, epsilon: float) -> Known:
        """Gives what the costs so far settle at this ε."""
        searches = (self._given, self.added) if self._follows else (self.costs.values(),)
        return Known.from_costs(self.n_features, epsilon, *searches)

    def ask(self, question: Callable[..., Any], *arguments: Any) -> Any:
        """Calls a method of `SetPrices` as a task, so that its answer is cached."""
        if self.left <= 0:
            raise _Spent
        return self.table.run(_answer, [(question.__name__, arguments, self._sure_costs)], lambda _: 0.0)[0]

    def complete(self, epsilon: float) -> None:
        """Shrinks unproved sets and tries open cuts, until every set is settled at this ε."""
        while True:
            known = self.known(epsilon)
            if unproved := [each for each in known.enough[:1] if each not in known.least_enough]:
                gone = self.everything ^ unproved[0]
            elif (cut := known.open_cut()) is not None:
                gone = cut
            elif unproved := [each for each in known.enough if each not in known.least_enough]:
                gone = self.everything ^ unproved[0]
            else:
                return
            before = len(self.costs)
            self.shrink(gone, epsilon)
            if len(self.costs) == before:  # there are too many cuts to go through
                raise _Spent

    def shrink(self, gone: int, epsilon: float, held: Sequence[int] = ()) -> int:
        """Finds a minimal set that is enough without `gone` and with `held`. Gives all that it lacks, or else 0."""
        kept = list(held)
        while gone != self.everything:
            known = self.known(epsilon)
            kept += [j for j in members_of(self.everything ^ gone ^ as_set(kept)) if known.falls_short(~gone ^ 1 << j)]
            order = self.ask(SetPrices.dropping, members_of(gone), kept)
            chain = list(accumulate((1 << j for j, _ in order), initial=gone))
            last = self._last_good(chain, sum(estimate <= epsilon for _, estimate in order), epsilon)
            if last in (-1, len(order)):
                return chain[last] if last >= 0 else 0
            gone, kept = chain[last], [*kept, order[last][0]]
        return 0

    def every_size(self, good_enough: float) -> None:
        """Fits the likeliest set of each size, until more features could gain next to nothing."""
        backward, forward = (
            [j for j, _ in self.ask(SetPrices.dropping, ())][::-1],
            self.ask(SetPrices.adding, 3 * EVERY_SIZE_UP_TO),
        )
        size = 1
        while size < self.n_features - 1:
            rivals = [self.everything ^ as_set(order[:size]) for order in (backward, forward) if size <= len(order)]
            gone = min(rivals, key=lambda each: round(self.ask(SetPrices.of, members_of(each)), 9))
            if self.cost(gone).gap <= good_enough:
                return
            size += 1 if size < EVERY_SIZE_UP_TO else size // 3

    def likely_pairs(self, epsilon: float) -> None:
        """Tries doing without each feature of the smallest set and its stand-in, where one of them may be needed."""
        for feature in members_of(self.known(epsilon).enough[0])[: 2 * EVERY_SIZE_UP_TO]:
            other, estimate = self.ask(SetPrices.substitute, feature)
            if estimate > epsilon:
                self._can_go(as_set((feature, other)), epsilon)

    def likely_swaps(self, epsilon: float) -> None:
        """Tries the smallest set with each feature's stand-in in its place."""
        smallest = members_of(self.known(epsilon).enough[0])
        for feature in smallest[: 2 * EVERY_SIZE_UP_TO]:
            rest = [j for j in smallest if j != feature]
            swapped = self.everything ^ as_set([*rest, *self.ask(SetPrices.adding, 1, rest, [feature])])
            if self.ask(SetPrices.of, members_of(swapped)) <= NEAR_MISS * epsilon:
                self._can_go(swapped, epsilon)

    def _last_good(self, chain: list[int], guess: int, epsilon: float) -> int:
        """Finds the last of these growing sets that can go, or -1. It gallops out from the guess, and then bisects."""
        good, poor, place, stride = -1, len(chain), guess, 1
        while poor - good > 1:
            if self._can_go(chain[place], epsilon):
                good, place = place, place + stride
            else:
                poor, place = place, place - stride
            place, stride = place if good < place < poor else (good + poor) // 2, 2 * stride
        return good

    def _can_go(self, gone: int, epsilon: float) -> bool:
        known = self.known(epsilon)
        return known.suffices(~gone) or (not known.falls_short(~gone) and self.cost(gone).is_good(epsilon))

    def cost(self, gone: int) -> Fit:
        """Gives the cost of doing without some features, and fits it if it is new and the budget allows."""
        if gone not in self.costs:
            if self.left <= 0:
                raise _Spent
            self.left -= 1
            self.costs[gone] = self.table.cost(members_of(gone))
            self.added.append(self.costs[gone])
        return self.costs[gone]
