"""The table of scores: every fit that lacks some features, in every split. No explainer touches it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from mamcr_core.models.base import Recipe
from mamcr_core.rashomon.feature_sets import Known, as_set, within
from mamcr_core.rashomon.intervals import GapInterval, gap_interval
from mamcr_core.rashomon.membership import Scored, is_member
from mamcr_core.rashomon.problem import Problem, Runner
from mamcr_core.rashomon.reference import References, pooled_scores

SETS_A_TASK = 8
MOST_TASKS = 12  # for each split
ERROR_OF_THE_SEARCH = 0.01  # shared among the fits that were not chosen beforehand
# With unlimited rows a cost would grow by 1 to 2.4 times its last doubling's growth, as errors fall with n or its root.
GROWTH_TO_COME = 2.0
Features = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class ScoreRow:
    """A class's best recipe without some features."""

    recipe: Recipe  # in the first split
    split_scores: tuple[float, ...]
    scores: np.ndarray  # pooled over the splits, and then resampled
    interval: GapInterval
    beats_baseline: bool
    gap: float  # the interval's, unless that is too good to believe: see `believable`

    @cached_property
    def lacks(self) -> int:
        return as_set(self.recipe.without)

    def is_good(self, epsilon: float) -> bool:
        return bool(is_member(self.gap, self.beats_baseline, epsilon))

    @property
    def scored(self) -> Scored:
        return Scored(self.recipe, float(self.scores[0]), self.interval.gap, self.beats_baseline, self.split_scores[0])


def believable(gap: float, without: Features, lower_bounds: Iterable[tuple[Features, float]]) -> float:
    """Among many sets some are lucky, so none is credited with less than the lower bound of a cost within it."""
    lacks = set(without)
    return max([gap, *(low for part, low in lower_bounds if low > 0 and lacks.issuperset(part))])


class ScoreTable:
    def __init__(self, problem: Problem, run: Runner, references: References, widest: float) -> None:
        self.problem, self.run, self.references, self.widest = problem, run, references, widest
        self.growth: dict[Features, float] = {}  # of a cost, from half of the training rows to all
        self.costs: dict[Features, GapInterval] = {}  # of the sets that `search` was given
        self.units = problem.plan.held_out_units
        self.rows: dict[tuple[str, Features], ScoreRow] = {}
        self.class_gaps = {
            name: float(problem.metric.gap(pooled_scores(problem, fits)[0], references.score))
            for name, fits in references.best.items()
        }

    def search(self, sets: Sequence[Features]) -> None:
        """Fit m*'s class without each set. Fit another class too, unless even with every feature it would be behind."""
        own = self.references.model_class
        self.add(own, sets)
        self._measure_growth([features for features in sets if self.rows[own, features].interval.high <= self.widest])
        for name in sorted(self.class_gaps.keys() - {own}, key=lambda name: (self.class_gaps[name], name)):
            self.add(name, [features for features in sets if self.class_gaps[name] < self.best(features).gap])
        self.costs |= {features: self._cost(features) for features in sets if features not in self.costs}

    def add(self, model_class: str, sets: Sequence[Features]) -> None:
        problem, bases = self.problem, [fit.recipe for fit in self.references.best[model_class]]
        sets = [features for features in dict.fromkeys(sets) if (model_class, features) not in self.rows]
        for features, by_split in zip(sets, self._scores(bases, sets), strict=True):
            scores = problem.pooled(list(by_split))
            interval = gap_interval(problem.metric, scores, self.references.scores, self.units)
            self.rows[model_class, features] = ScoreRow(
                bases[0].dropping(*features),
                tuple(by_split[:, 0].tolist()),
                scores,
                interval,
                problem.metric.beats(scores[0], problem.mean_baseline),
                believable(interval.gap, features, ((part, cost.low) for part, cost in self.costs.items())),
            )

    def _scores(self, bases: list[Recipe], sets: list[Features]) -> list[np.ndarray]:
        """For each set, (splits, the score and its resamples)."""
        problem = self.problem
        size = SETS_A_TASK if problem.class_of(bases[0]).sums_terms else SETS_A_TASK // 2
        size = max(size, len(sets) // MOST_TASKS)  # a task's refits share much of their work
        chunks = [sets[start : start + size] for start in range(0, len(sets), size)]
        items = [(base, chunk) for chunk in chunks for base in bases]
        results = iter(self.run(scores_without, items, lambda item: len(item[1]) * problem.fit_seconds(item[0])))
        return [by_split for _ in chunks for by_split in np.stack([next(results) for _ in bases], 1)]

    def _measure_growth(self, sets: list[Features]) -> None:
        """Learning a feature's effect uses up some of its worth, and less so the more rows there are."""
        problem, own = self.problem, self.references.model_class
        if not (sets := [features for features in sets if features not in self.growth]):
            return
        halves = [
            replace(fit.recipe, size=len(problem.plan.splits[fit.recipe.split][0].training) // 2)
            for fit in self.references.chosen
        ]
        whole, *without = (problem.pooled(list(each))[0] for each in self._scores(halves, [(), *sets]))
        # An effect that neither size can learn shows no growth, so each has at least its share of m*'s own.
        a_share = max(float(problem.metric.gap(whole, self.references.score)), 0.0) / problem.n_features
        for features, score in zip(sets, without, strict=True):
            on_half = problem.metric.sign * (whole - score) / abs(self.references.score)
            self.growth[features] = max(self.rows[own, features].interval.gap - float(on_half), a_share)

    def lacking(self, features: Features) -> list[ScoreRow]:
        """A fit that lacks more features lacks these too."""
        wanted = as_set(features)
        return [row for row in self.rows.values() if within(wanted, row.lacks)]

    def best(self, features: Features) -> ScoreRow:
        return min(self.lacking(features), key=lambda row: (not row.beats_baseline, row.gap))

    def witness(self, features: Features) -> ScoreRow:
        """The best fit without a set that was searched, among those that are taken at their word."""
        believed = (row for row in self.lacking(features) if row.gap == row.interval.gap)
        return min(believed, key=lambda row: (not row.beats_baseline, row.gap), default=self.best(features))

    def leanest(self, features: Features, within_gap: float) -> ScoreRow:
        """As `witness`, but the fit that lacks the most features among those that are this good."""
        good = (row for row in self.lacking(features) if row.gap == row.interval.gap and row.is_good(within_gap))
        return max(good, key=lambda row: (len(row.recipe.without), -row.gap), default=self.witness(features))

    def known(self, epsilon: float) -> Known:
        everything, rows = (1 << self.problem.n_features) - 1, sorted(self.rows.values(), key=lambda row: row.gap)
        good, poor = (
            [everything ^ row.lacks for row in rows if row.is_good(epsilon) == each] for each in (True, False)
        )
        return Known(self.problem.n_features, good, poor)

    def break_even(self, features: Features) -> GapInterval:
        """Its bounds stay as `search` found them, so later fits cannot change what is needed."""
        cost, gap = self.costs[features], self.witness(features).interval.gap
        return cost._replace(gap=gap, low=min(cost.low, gap))

    def _cost(self, features: Features) -> GapInterval:
        """The best fit's gap, with bounds that a long search cannot flatter.

        To be needed, the features must be missed by every fit, so the lowest lower bound stands as it is. To be done
        without, one fit suffices, and the luckiest of many would find one too often. So the upper bound is that of m*'s
        own class, which was chosen on training rows, unless another fit is lower by a far stricter bound. It then rises
        by what the cost would still grow with unlimited rows.
        """
        rows, chosen = self.lacking(features), self.rows[self.references.model_class, features]
        others = [row for row in rows if row is not chosen and row.beats_baseline]
        chance = ERROR_OF_THE_SEARCH / max(len(others), 1)
        strict = [
            gap_interval(self.problem.metric, row.scores, self.references.scores, self.units, chance) for row in others
        ]
        best = self.best(features).interval
        to_come = GROWTH_TO_COME * self.growth.get(features, 0.0)
        high = min(interval.high for interval in (chosen.interval, *strict)) + to_come
        return best._replace(low=min(row.interval.low for row in rows), high=max(high, best.gap))


def scores_without(problem: Problem, item: tuple[Recipe, list[Features]]) -> list[list[float]]:
    base, sets = item
    model_class, by_fold = problem.class_of(base), []
    for recipe in problem.in_folds(base):
        fold, variants = problem.fold(recipe.split, recipe.fold), [recipe.dropping(*features) for features in sets]
        model = problem.once(("fitted", repr(recipe)), partial(problem.fit, recipe))
        by_fold.append(list(model_class.predict_variants(model, problem.training(recipe), variants, fold.held_out)))
        if not model_class.sums_terms:
            scores = (problem.metric.score(fold.held_out, predicted) for predicted in by_fold[-1])
            problem.known_scores.update(zip((variant.key for variant in variants), scores, strict=True))
    return [problem.scores(base.split, predictions).tolist() for predictions in zip(*by_fold, strict=True)]
