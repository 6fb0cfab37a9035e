"""The search for the sets of features that are enough. Prices choose what to try, and only real fits decide.

Each step takes the smallest set that would spoil all the sets found so far. Either no good model does without it, or
what is left shrinks to a new set that is enough. When there is no such step left, the search is complete.
"""

from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate
from typing import Any

import numpy as np

from mamcr_core.models.base import Recipe
from mamcr_core.models.linear.pricing import Prices
from mamcr_core.rashomon.feature_sets import as_set, members_of
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.score_table import ScoreTable

USUAL_EPSILON = 0.05
OTHER_EPSILONS = (0.1, 0.02, 0.01, 0.03, 0.075)
NARROW = 10  # features, up to which the search at the usual ε has no limit
WORK = 2.0  # by `Problem.fit_seconds`, which is a formula and the same on every machine
FEWEST_SETS, MOST_SETS = 24, 120
PRICED_ROWS = 8000
EVERY_SIZE_UP_TO = 8
NEAR_MISS = 2  # times ε


class _Spent(Exception):
    pass


def flattery(table: ScoreTable) -> float:
    """How much better the smallest set looks for having been chosen with its held-out rows in view.

    A set of its size is chosen again in each fold, from the training rows alone, and the two are judged alike.
    """
    problem, size = table.problem, table.known(min(USUAL_EPSILON, table.widest)).enough[0].bit_count()
    if size == problem.n_features or len(problem.plan.splits[0]) == 1:  # with one fold, prices saw no held-out row
        return 0.0
    reference, costs = table.references.chosen[0], _shown_costs(table)
    (scores,) = table.run(_chosen_blind_and_not, [(reference.recipe, size, costs)], lambda _: 0.1)
    blind, *seeing = problem.metric.gap(np.array(scores), reference.score)
    return max(float(blind - np.mean(seeing)), 0.0)


def _chosen_blind_and_not(problem: Problem, item: tuple[Recipe, int, list[float]]) -> list[float]:
    """Each fold with its own choice, and with the choices of the others."""
    base, size, costs = item
    recipes, folds = problem.in_folds(base), problem.folds(base.split)
    gone = [[j for j, _ in _prices(problem, fold, costs).dropping(())[:-size]] for fold in range(len(folds))]
    return [
        problem.score(
            base.split,
            [
                problem.fit(each.dropping(*gone[each.fold - shift])).predict(folds[each.fold].held_out)
                for each in recipes
            ],
        )
        for shift in range(len(folds))
    ]


def _answer(problem: Problem, item: tuple[str, tuple[Any, ...], list[float]]) -> Any:
    question, arguments, costs = item
    return getattr(problem.once("prices", lambda: _prices(problem, 0, costs)), question)(*arguments)


def _shown_costs(table: ScoreTable) -> list[float]:
    costs = (table.costs[j,] for j in range(table.problem.n_features))
    return [cost.gap if cost.low > 0 else 0.0 for cost in costs]


def _prices(problem: Problem, fold: int, costs: list[float]) -> Prices:
    training = problem.fold(0, fold).training
    return Prices(training.take(np.arange(0, len(training), -(-len(training) // PRICED_ROWS))), np.array(costs))


def search_subsets(table: ScoreTable) -> None:
    """Add the fits to the table."""
    problem, widest = table.problem, table.widest
    if problem.n_features == 1:
        return
    a_set = problem.n_splits * problem.fit_seconds(table.references.chosen[0].recipe)
    allowed = int(np.clip(WORK / a_set, FEWEST_SETS, MOST_SETS))
    search, usual = _Search(table), min(USUAL_EPSILON, widest)
    with suppress(_Spent):
        search.left = MOST_SETS
        search.shrink(0, usual)
    with suppress(_Spent):
        search.left = MOST_SETS
        search.every_size(usual / 10)
        search.likely_stand_ins(usual)
    with suppress(_Spent):
        search.left = 2**NARROW if problem.n_features <= NARROW else allowed
        search.complete(usual)
        search.left = max(allowed, MOST_SETS // 2) if problem.n_features <= NARROW else search.left
        for epsilon in (each for each in (widest, *OTHER_EPSILONS) if each <= widest):
            search.complete(epsilon)
        for epsilon in sorted({row.gap for row in table.rows.values() if usual / 10 < row.gap < widest}):
            search.complete(epsilon)
    with suppress(_Spent):
        search.left = EVERY_SIZE_UP_TO
        search.likely_stand_ins(usual)  # the smallest set may be another by now


class _Search:
    def __init__(self, table: ScoreTable) -> None:
        problem = table.problem
        self.table, self.left, self.n_features = table, 0, problem.n_features
        self.everything = (1 << self.n_features) - 1
        self._costs = _shown_costs(table)

    def ask(self, question: Callable[..., Any], *arguments: Any) -> Any:
        """A method of `Prices`, as a task, so that its answer is cached."""
        return self.table.run(_answer, [(question.__name__, arguments, self._costs)], lambda _: 0.0)[0]

    def complete(self, epsilon: float) -> None:
        while True:
            known = self.table.known(epsilon)
            if unproved := [each for each in known.enough[:1] if each not in known.least_enough]:
                gone = self.everything ^ unproved[0]
            elif (cut := known.open_cut()) is not None:
                gone = cut
            elif unproved := [each for each in known.enough if each not in known.least_enough]:
                gone = self.everything ^ unproved[0]
            else:
                return
            fits = len(self.table.rows)
            self.shrink(gone, epsilon)
            if len(self.table.rows) == fits:  # there are too many cuts to go through
                raise _Spent

    def shrink(self, gone: int, epsilon: float) -> None:
        """Find a set with no feature to spare that is enough without these, or else show that there is none."""
        kept: list[int] = []
        while gone != self.everything:
            known = self.table.known(epsilon)
            kept += [j for j in members_of(self.everything ^ gone ^ as_set(kept)) if known.falls_short(~gone ^ 1 << j)]
            order = self.ask(Prices.dropping, members_of(gone), kept)
            chain = list(accumulate((1 << j for j, _ in order), initial=gone))
            last = self._last_good(chain, sum(price <= epsilon for _, price in order), epsilon)
            if last < 0 and not self._can_go(gone, epsilon, every_class=True):
                return
            if (last := max(last, 0)) == len(order):
                return
            gone, kept = chain[last], [*kept, order[last][0]]

    def every_size(self, good_enough: float) -> None:
        """The likeliest set of each size, until more features could gain next to nothing."""
        backward, forward = (
            [j for j, _ in self.ask(Prices.dropping, ())][::-1],
            self.ask(Prices.adding, 3 * EVERY_SIZE_UP_TO),
        )
        size = 1
        while size < self.n_features - 1:
            rivals = [self.everything ^ as_set(order[:size]) for order in (backward, forward) if size <= len(order)]
            self._fit(gone := min(rivals, key=lambda each: round(self.ask(Prices.of, members_of(each)), 9)))
            if self.table.best(members_of(gone)).gap <= good_enough:
                return
            size += 1 if size < EVERY_SIZE_UP_TO else size // 3

    def likely_stand_ins(self, epsilon: float) -> None:
        """For each feature of the smallest set, one swap and one pair: the search may be cut short after these."""
        smallest = members_of(self.table.known(epsilon).enough[0])
        for feature in smallest[: 2 * EVERY_SIZE_UP_TO]:
            other, price = self.ask(Prices.stand_in, feature)
            if price > epsilon:
                self._can_go(as_set((feature, other)), epsilon, every_class=True)
            rest = [j for j in smallest if j != feature]
            swapped = self.everything ^ as_set([*rest, *self.ask(Prices.adding, 1, rest, [feature])])
            if self.ask(Prices.of, members_of(swapped)) <= NEAR_MISS * epsilon:
                self._can_go(swapped, epsilon)

    def _last_good(self, chain: list[int], guess: int, epsilon: float) -> int:
        """The last of these growing sets that can go, or -1. It strides out from the guess, and then bisects."""
        good, poor, place, stride = -1, len(chain), guess, 1
        while poor - good > 1:
            if self._can_go(chain[place], epsilon):
                good, place = place, place + stride
            else:
                poor, place = place, place - stride
            place, stride = place if good < place < poor else (good + poor) // 2, 2 * stride
        return good

    def _can_go(self, gone: int, epsilon: float, *, every_class: bool = False) -> bool:
        """Other classes get a try where the set would be called a cut, and the cheap ones also at a near miss."""
        table, own, features = self.table, self.table.references.model_class, members_of(gone)
        known = table.known(epsilon)
        settled = known.suffices(~gone) or known.falls_short(~gone)
        if not settled:
            self._fit(gone)
        if row := table.rows.get((own, features)):
            for name in sorted(table.class_gaps.keys() - {own}, key=lambda name: (table.class_gaps[name], name)):
                cheap = table.problem.model_classes[name].sums_terms and row.gap <= NEAR_MISS * epsilon
                hopeful = table.class_gaps[name] <= epsilon and not table.best(features).is_good(epsilon)
                if hopeful and (every_class or (cheap and not settled)):
                    table.add(name, [features])
            return table.best(features).is_good(epsilon)
        return known.suffices(~gone)

    def _fit(self, gone: int) -> None:
        if self.left <= 0:
            raise _Spent
        self.left -= 1
        self.table.add(self.table.references.model_class, [members_of(gone)])
