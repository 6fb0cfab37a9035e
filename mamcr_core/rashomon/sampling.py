"""Sampled models: random row subsets and settings, sized so that gaps fill the range up to the widest ε."""

from dataclasses import dataclass, field, replace
from math import ceil, log2
from typing import Literal

from mamcr_core.evaluation.plan import GOLDEN_RATIO
from mamcr_core.models.base import Recipe
from mamcr_core.rashomon.fit import Fit, is_member
from mamcr_core.rashomon.table import FitTable, InSplits

SMALLEST_SUBSET = 10
PILOT_MODELS, PILOT_MEMBERS = 10, 5
TRIES_WITHOUT_A_MEMBER = 16
Sizes = Literal["even", "random", "smallest"]


@dataclass
class _Stream:
    """The candidates of one class in one split. The n-th is always the same, so a shorter run is a prefix."""

    best: Recipe
    wanted: int
    smallest: int  # rows
    tried: list[Fit] = field(default_factory=list)


class Sampler:
    """Draws ordinary good models, each from a subset of the rows and with settings near its class's best."""

    tries_per_member = 6
    sizes: Sizes = "even"

    def sample(self, table: FitTable, quotas: dict[str, int], widest: float, purpose: str) -> list[Fit]:
        """Fits candidates until each class has its quota or seems unable to. Gives them all, members or not."""
        smallest = {name: _smallest_useful_size(table, name, widest) for name in quotas}
        streams = [
            _Stream(recipe, len(range(recipe.split, quota, table.problem.n_splits)), smallest[name])
            for name, quota in quotas.items()
            for recipe in table.class_recipes[name]
        ]
        while batch := [
            (stream, _candidate(table, stream.best, purpose, len(stream.tried) + i, stream.smallest, self.sizes))
            for stream in streams
            for i in range(_more_to_try(stream, self.members(table, stream.tried, widest), self.tries_per_member))
        ]:
            for (stream, _), fit in zip(batch, table.fits([recipes for _, recipes in batch]), strict=True):
                stream.tried.append(fit)
        return [fit for stream in streams for fit in stream.tried]

    def members(self, table: FitTable, tried: list[Fit], widest: float) -> int:
        """Counts the candidates that fill the quota."""
        return sum(fit.is_good(widest) for fit in tried)


class PaperSampler(Sampler):
    """The paper's sampler. It draws sizes at random, and counts members by the best held-out score so far."""

    tries_per_member = 20
    sizes: Sizes = "random"

    def members(self, table: FitTable, tried: list[Fit], widest: float) -> int:
        best, metric = max([table.reference_scores[0], *(fit.score for fit in tried)]), table.problem.metric
        return sum(bool(is_member(metric.gap(fit.score, best), fit.beats_baseline, widest)) for fit in tried)


def as_sampled(table: FitTable, recipe: Recipe) -> InSplits:
    """Gives a recipe in each split that a sampled model is fitted in, which as a rule is only its own.

    A model of the past is judged only on what comes next, so it is fitted before each run of periods.
    """
    plan = table.problem.plan
    return [
        replace(recipe, split=split)
        for split in (plan.cv_repeat(recipe.split) if plan.by == "future" else [recipe.split])
    ]


def _candidate(table: FitTable, best: Recipe, purpose: str, index: int, smallest: int, sizes: Sizes) -> InSplits:
    """Draws the recipe of one candidate: its number of rows, its settings and its seed."""
    rng = table.problem.rng(purpose, best.model_class, best.split, index, smallest if sizes == "smallest" else None)
    rows = len(table.problem.plan.splits[best.split][0].training)
    # Evenly spread on a log scale: every doubling of the rows gets as many candidates.
    start = table.problem.rng(purpose, best.model_class).random() + best.split / table.problem.n_splits
    place = rng.random() if sizes == "random" else (start + index * GOLDEN_RATIO) % 1
    size = smallest if sizes == "smallest" else round(rows * (smallest / rows) ** place)
    typical = best.by_fold[index % len(best.by_fold)] if best.by_fold else best.settings
    settings = typical | table.problem.class_of(best).vary(typical, min(size / rows, 1), rng)
    return as_sampled(table, replace(best, settings=settings, by_fold=(), size=size, seed=int(rng.integers(2**31))))


def _smallest_useful_size(table: FitTable, name: str, widest: float) -> int:
    """Halves the number of rows for as long as half of the pilot models fall within the widest ε."""
    best, rows = table.class_recipes[name], len(table.problem.plan.splits[0][0].training)
    least = min(rows, max(SMALLEST_SUBSET, 4 * len(table.problem.dataset.classes)))
    size = least << max(ceil(log2(rows / least)) - 1, 0)
    while size > least:
        pilots = [_candidate(table, best[i % len(best)], "pilot", i, size, "smallest") for i in range(PILOT_MODELS)]
        tries = (pilots[:PILOT_MEMBERS], pilots)  # the first few may settle it
        if not any(sum(fit.is_good(widest) for fit in table.fits(some)) >= PILOT_MEMBERS for some in tries):
            break
        size //= 2
    return size


def _more_to_try(stream: _Stream, members: int, tries: int) -> int:
    """Counts the candidates to fit next. They are never more than the missing members, so none is thrown away."""
    allowed = max(stream.wanted * (tries if members else 2), TRIES_WITHOUT_A_MEMBER)
    return min(stream.wanted - members, allowed - len(stream.tried))
