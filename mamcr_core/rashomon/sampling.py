"""Sampled models: random row subsets and settings, sized so that gaps fill the range up to the widest ε."""

from dataclasses import dataclass, field, replace
from math import ceil, log2

import numpy as np

from mamcr_core.models.base import Recipe
from mamcr_core.rashomon.membership import Scored, judge
from mamcr_core.rashomon.problem import Problem, Runner, held_out_score
from mamcr_core.rashomon.reference import References

SMALLEST_SUBSET = 10
PILOT_MODELS = 10
PILOT_MEMBER_SHARE = 0.5
TRIES_PER_MEMBER = 6
PAPER_TRIES_PER_MEMBER = 20
TRIES_WITHOUT_A_MEMBER = 16


@dataclass
class _Stream:
    """The candidates of one class in one split. The n-th is always the same, so a shorter run is a prefix."""

    best: Recipe
    wanted: int
    tried: list[tuple[Recipe, float]] = field(default_factory=list)


class Sampler:
    def __init__(self, problem: Problem, run: Runner, references: References, widest: float) -> None:
        self.problem, self.run, self.references, self.widest = problem, run, references, widest
        self._rows = len(problem.fold(0).training)
        self._smallest: dict[str, int] = {}

    def sample(self, quotas: dict[str, int], *, purpose: str, within: float, best_of_all: bool = False) -> list[Scored]:
        """Candidates, members or not, until each class has its quota within that ε or seems unable to.

        With `best_of_all`, gaps are from the best held-out score seen so far, as in the paper.
        """
        n_splits, tries = self.problem.n_splits, PAPER_TRIES_PER_MEMBER if best_of_all else TRIES_PER_MEMBER
        self._smallest |= {name: self._smallest_useful_size(name) for name in quotas if name not in self._smallest}
        streams = [
            _Stream(measured.recipe, len(range(measured.recipe.split, quota, n_splits)))
            for name, quota in quotas.items()
            for measured in self.references.best[name]
        ]
        while True:
            judged = [self._judged(stream, best_of_all) for stream in streams]
            batch = [
                (stream, self._candidate(stream.best, purpose, len(stream.tried) + i))
                for stream, candidates in zip(streams, judged, strict=True)
                for i in range(_more_to_try(stream, sum(candidate.within(within) for candidate in candidates), tries))
            ]
            if not batch:
                return [candidate for candidates in judged for candidate in candidates]
            scores = self.run(held_out_score, [recipe for _, recipe in batch], self.problem.fit_seconds)
            for (stream, recipe), score in zip(batch, scores, strict=True):
                stream.tried.append((recipe, score))

    def _judged(self, stream: _Stream, best_of_all: bool) -> list[Scored]:
        reference = self.references.chosen[stream.best.split].score
        if best_of_all:
            reference = max([reference, *(score for _, score in stream.tried)])
        return [judge(self.problem, recipe, score, reference) for recipe, score in stream.tried]

    def _candidate(self, best: Recipe, purpose: str, index: int, size: int | None = None) -> Recipe:
        rng = self.problem.rng(purpose, best.model_class, best.split, index, size)
        rows = len(self.problem.plan.splits[best.split][0].training)
        if size is None:
            # Evenly spread on a log scale: every doubling of the rows gets as many candidates.
            size = round(rows * (self._smallest[best.model_class] / rows) ** rng.random())
        typical = best.by_fold[index % len(best.by_fold)] if best.by_fold else best.settings
        settings = typical | self.problem.class_of(best).vary(typical, min(size / rows, 1), rng)
        return replace(best, settings=settings, by_fold=(), size=size, seed=int(rng.integers(2**31)))

    def _smallest_useful_size(self, name: str) -> int:
        """Halve the subset for as long as half of its models fall within the widest ε."""
        problem, best = self.problem, self.references.best[name]
        least = min(self._rows, max(SMALLEST_SUBSET, 4 * len(problem.dataset.classes)))
        size = least << max(ceil(log2(self._rows / least)) - 1, 0)
        while size > least:
            pilots = [self._candidate(best[i % len(best)].recipe, "pilot", i, size) for i in range(PILOT_MODELS)]
            scores = self.run(held_out_score, pilots, problem.fit_seconds)
            members = [
                judge(problem, recipe, score, self.references.chosen[recipe.split].score).within(self.widest)
                for recipe, score in zip(pilots, scores, strict=True)
            ]
            if np.mean(members) < PILOT_MEMBER_SHARE:
                break
            size //= 2
        return size


def _more_to_try(stream: _Stream, members: int, tries: int) -> int:
    """Never more than are missing, so that no member has to be thrown away."""
    allowed = max(stream.wanted * (tries if members else 2), TRIES_WITHOUT_A_MEMBER)
    return min(stream.wanted - members, allowed - len(stream.tried))
