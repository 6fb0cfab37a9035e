"""The table of fits. Every stage and question asks it for a fit or a cost, and gets the old row if there is one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from mamcr_core.models.base import Recipe
from mamcr_core.rashomon.fit import Features, Fit, as_cost, best_of, judged
from mamcr_core.rashomon.fitting import Scored, fit_variants, score_all
from mamcr_core.rashomon.problem import Problem, Runner, weighted_mean
from mamcr_core.rashomon.scoring import split_weight

USUAL_EPSILON = 0.05
ERRORS_TO_STOP = 4
MOST_TASKS = 12  # for each split
InSplits = Sequence[Recipe]  # one recipe, in each of the splits that it is to be fitted in


@dataclass(frozen=True, eq=False)
class FitTable:
    """A row depends only on its recipe, and a cost only on its features: never on what else was asked, nor on ε."""

    problem: Problem
    run: Runner
    reference: Sequence[Scored]  # by split
    class_recipes: dict[str, tuple[Recipe, ...]]  # each class's best, by split
    groups: Sequence[Features] = ()  # of near-copies, which count as parts of any set that holds them
    whole: dict[str, list[Scored]] = field(default_factory=dict)  # the fits of `class_recipes`
    rows: dict[tuple[bytes, ...], Fit] = field(default_factory=dict)
    scored: dict[bytes, Scored] = field(default_factory=dict)  # what those were judged from, by split
    known_costs: dict[Features, Fit] = field(default_factory=dict)
    class_gaps: dict[str, float] = field(default_factory=dict)

    def fits(self, candidates: Sequence[InSplits]) -> list[Fit]:
        new = self._new(candidates)
        unscored = [each for recipes in new for each in recipes if each.key not in self.scored]
        for each in score_all(self.problem, self.run, unscored, self.reference, keep_all=False):
            self.scored[each.recipe.key] = each
        for recipes in new:
            self.add([self.scored[each.key] for each in recipes])
        return [self.rows[_key(recipes)] for recipes in candidates]

    def variants(self, model_class: str, candidates: Sequence[InSplits]) -> list[Fit]:
        """`fits`, for those that are a class's best but for one feature."""
        problem, new = self.problem, self._new(candidates)
        size = max(problem.model_classes[model_class].variants_a_task, len(new) // MOST_TASKS)
        chunks = [new[start : start + size] for start in range(0, len(new), size)]
        bases = self.best_fits(model_class) if new else []
        items = [(bases[same[0].split], list(same)) for chunk in chunks for same in zip(*chunk, strict=True)]
        results = iter(self.run(fit_variants, items, lambda item: len(item[1]) * problem.fit_seconds(item[0].recipe)))
        for chunk in chunks:
            for recipes, *by_split in zip(chunk, *(next(results) for _ in chunk[0]), strict=True):
                self.add(list(map(Scored.of, recipes, by_split)))
        return [self.rows[_key(recipes)] for recipes in candidates]

    def best_fits(self, model_class: str) -> list[Scored]:
        if model_class not in self.whole:
            self.whole[model_class] = score_all(self.problem, self.run, self.class_recipes[model_class])
        return self.whole[model_class]

    def class_fit(self, model_class: str) -> Fit:
        return self.add(self.best_fits(model_class))

    def add(self, by_split: Sequence[Scored]) -> Fit:
        """The row of a recipe that has just been scored, which is the old one if there is one."""
        key = _key([each.recipe for each in by_split])
        if key not in self.rows:
            self.rows[key] = self._judged(by_split)
        return self.rows[key]

    def costs(self, sets: Iterable[Features], *, in_every_split: bool = False) -> list[Fit]:
        """What doing without each set costs: the best fit without just those, held to the costs of its parts.

        A set that the first split leaves in no doubt is fitted in no other, unless `in_every_split`.
        """
        sets = list(sets)
        if any(features not in self.known_costs for features in sets):
            # All columns at once: a linear refit's last digits depend on those that it is made with.
            self._price([(j,) for j in range(self.problem.n_features)])
            for group in sorted(self.groups, key=len):
                self._price([group])
            first_look = {} if in_every_split else self._best_without(sets, self._first_look)
            self.known_costs.update({features: cost for features, cost in first_look.items() if _is_clear(cost)})
            self._price(sets)
        return [self.known_costs[features] for features in sets]

    def cost(self, features: Features) -> Fit:
        return self.costs([features])[0]

    def constrained(self, names: Iterable[str], **constraints: Any) -> Fit:
        """The best of these classes under `Recipe`'s constraints, as a cost."""
        recipes = [[replace(each, **constraints) for each in self.class_recipes[name]] for name in names]
        return self.until_clear(recipes)

    def until_clear(self, candidates: Sequence[InSplits]) -> Fit:
        """The best of these as a cost: by the first split alone, where that leaves no doubt."""
        first_look = self.as_cost(best_of(self.fits([recipes[: self._first_look] for recipes in candidates])))
        return first_look if _is_clear(first_look) else self.as_cost(best_of(self.fits(candidates)))

    def as_cost(self, fit: Fit) -> Fit:
        """The one rule for any row that lacks features."""
        lacking = set(fit.without)
        parts = [(j,) for j in lacking] + [group for group in self.groups if lacking.issuperset(group)]
        known = (self.known_costs.get(part) for part in parts)
        return as_cost(fit, self.growth, list(filter(None, known)), self._cost_of_guessing)

    @cached_property
    def reference_scores(self) -> np.ndarray:
        """The one score of m*, and then its resamples."""
        return pooled(self.problem, self.reference)

    def _price(self, sets: Sequence[Features]) -> None:
        self.known_costs.update(self._best_without(sets, self.problem.n_splits))

    def _best_without(self, sets: Sequence[Features], splits: int) -> dict[Features, Fit]:
        """m*'s class is fitted, and then each other class unless even with every feature it would be behind."""
        tried: dict[Features, list[Fit]] = {features: [] for features in sets if features not in self.known_costs}
        own, gaps = self.reference[0].recipe.model_class, self.class_gaps
        for name in sorted(self.class_recipes, key=lambda name: (name != own, gaps[name], name)):
            hopeful = [features for features, fits in tried.items() if not fits or gaps[name] < best_of(fits).gap]
            if not hopeful:
                continue
            recipes = [[each.dropping(*features) for each in self.class_recipes[name][:splits]] for features in hopeful]
            singly = all(len(features) == 1 for features in hopeful)
            for features, fit in zip(
                hopeful, self.variants(name, recipes) if singly else self.fits(recipes), strict=True
            ):
                tried[features].append(fit)
        return {features: self.as_cost(best_of(fits)) for features, fits in tried.items()}

    def _new(self, candidates: Sequence[InSplits]) -> list[InSplits]:
        return [recipes for key, recipes in {_key(each): each for each in candidates}.items() if key not in self.rows]

    def _judged(self, by_split: Sequence[Scored]) -> Fit:
        problem, paired = self.problem, [self.reference[each.recipe.split] for each in by_split]
        scores = self.reference_scores + (pooled(problem, by_split) - pooled(problem, paired))
        recipe = by_split[0].recipe
        is_rival = recipe.model_class != self.reference[0].recipe.model_class
        if recipe.size and is_rival and (least := self.class_gaps[recipe.model_class]) > 0:
            # Fewer rows judge it than its class's best, so it could otherwise pass by luck where that one fails.
            lead = max(least - float(problem.metric.gap(scores[0], self.reference_scores[0])), 0.0)
            scores = scores - problem.metric.sign * lead * abs(self.reference_scores[0])
        in_a_repeat = len(problem.plan.cv_repeat(recipe.split))  # a further CV repeat only takes luck out of the gap
        units = problem.units * (1 if recipe.size else min(len(by_split) / in_a_repeat, 1))
        fit = judged(recipe, scores, self.reference_scores, problem.metric, problem.mean_baseline, units)
        split_scores = {
            each.recipe.split: problem.pooled_folds(each.recipe.split, each.fold_scores) for each in by_split
        }
        place = self._typical(
            list(split_scores.values())[:in_a_repeat], [each.scores[0] for each in paired[:in_a_repeat]], fit.gap
        )
        kept = by_split[place]
        fold = self._typical(kept.fold_scores, paired[place].fold_scores, fit.gap)
        return replace(
            fit,
            recipe=kept.recipe.in_fold(fold),
            split_scores=split_scores,
            training_rows=kept.training_rows[fold],
            models=kept.models,
            converged=all(each.converged for each in by_split),
        )

    def _typical(self, scores: Sequence[float], reference_scores: Sequence[float], gap: float) -> int:
        """Which of a fit's models to keep: the one that on its own rows comes nearest to the gap without passing it."""
        own = self.problem.metric.gap(np.array(scores), np.array(reference_scores))
        return int(np.lexsort([np.abs(own - gap).round(9), own > gap + 1e-9])[0])

    @cached_property
    def growth(self) -> float:
        """See `as_cost`."""
        halves = [len(folds[0].training) // 2 for folds in self.problem.plan.splits]
        (on_half,) = self.fits(
            [[replace(each.recipe, size=size) for each, size in zip(self.reference, halves, strict=True)]]
        )
        return max(on_half.gap, 0.0) / self.problem.n_features

    @property
    def _first_look(self) -> int:
        """How many splits. The nearest future says little of the later ones."""
        return self.problem.n_splits if self.problem.plan.by == "future" else 1

    @property
    def _cost_of_guessing(self) -> float:
        """All of the score. Only a loss can grow by more."""
        return max(1.0, float(self.problem.metric.gap(self.problem.mean_baseline, self.reference_scores[0])))


def pooled(problem: Problem, by_split: Sequence[Scored]) -> np.ndarray:
    masses = [split_weight(problem, each.recipe.split) for each in by_split]
    return weighted_mean([each.scores for each in by_split], masses)


def _is_clear(cost: Fit) -> bool:
    """Whether more splits could not bring it to the usual ε. So wide a margin keeps the bounds' error rates."""
    return abs(cost.gap - USUAL_EPSILON) > ERRORS_TO_STOP * cost.error and cost.need(USUAL_EPSILON) != "close"


def _key(recipes: InSplits) -> tuple[bytes, ...]:
    return tuple(recipe.key for recipe in recipes)
