"""The table of fits. Every stage and question asks it for a fit or a cost, and gets the old row if there is one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from mamcr_core.evaluation.decisions import DecisionRule
from mamcr_core.facts.thresholds import (
    ERRORS_TO_STOP,
    HIGHEST_USUAL_EPSILON,
    LOWEST_USUAL_EPSILON,
    USUAL_EPSILON,
)
from mamcr_core.models.base import Recipe
from mamcr_core.rashomon.fit import Features, Fit, as_cost, best_of, judged
from mamcr_core.rashomon.fitting import Scored, fit_variants, score_all, score_in_spare_folds
from mamcr_core.rashomon.problem import Problem, Runner, weighted_mean
from mamcr_core.rashomon.scoring import split_weight
from mamcr_core.rashomon.tallies import shortfall

MOST_TASKS = 12  # for each split
MOST_SCALED = 2  # a split in which m* gains next to nothing tells no proportion
InSplits = Sequence[Recipe]  # one recipe, in each of the splits that it is to be fitted in


@dataclass(frozen=True, eq=False)
class FitTable:
    """The fits so far, each judged against the reference.

    A row depends only on its recipe, and a cost only on its features: never on what else was asked, nor on ε.
    """

    problem: Problem
    run: Runner
    reference: Sequence[Scored]  # by split
    class_recipes: dict[str, tuple[Recipe, ...]]  # each class's best, by split
    groups: Sequence[Features] = ()  # of near-copies, which count as parts of any set that holds them
    whole: dict[str, list[Scored]] = field(default_factory=dict)  # the fits of `class_recipes`
    rows: dict[tuple[bytes, ...], Fit] = field(default_factory=dict)
    scored: dict[bytes, Scored] = field(default_factory=dict)  # what those were judged from, by split
    resamples: dict[tuple[bytes, ...], np.ndarray] = field(default_factory=dict)  # each row's, pooled over its splits
    known_costs: dict[Features, Fit] = field(default_factory=dict)
    class_gaps: dict[str, float] = field(default_factory=dict)
    rule: DecisionRule | None = None  # by which costs are also counted in the user's units

    def fits(self, candidates: Sequence[InSplits]) -> list[Fit]:
        """Gives the row of each candidate, and fits those that are new."""
        new = self._new(candidates)
        unscored = [each for recipes in new for each in recipes if each.key not in self.scored]
        for each in score_all(self.problem, self.run, unscored, self.reference, keep_all=False):
            self.scored[each.recipe.key] = each
        for recipes in new:
            self.add([self.scored[each.key] for each in recipes])
        return [self.rows[_key(recipes)] for recipes in candidates]

    def variants(self, model_class: str, candidates: Sequence[InSplits]) -> list[Fit]:
        """Gives the rows of candidates that are a class's best but for one feature, which are quicker to fit."""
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
        """Gives the fits of a class's best recipe, by split."""
        if model_class not in self.whole:
            self.whole[model_class] = score_all(self.problem, self.run, self.class_recipes[model_class])
        return self.whole[model_class]

    def class_fit(self, model_class: str) -> Fit:
        """Gives the row of a class's best recipe."""
        return self.add(self.best_fits(model_class))

    def add(self, by_split: Sequence[Scored]) -> Fit:
        """Judges a recipe that has just been scored, and gives its row. An older row of it stands."""
        key = _key([each.recipe for each in by_split])
        if key not in self.rows:
            self.resamples[key] = pooled(self.problem, by_split)
            self.rows[key] = self._judged(by_split, self.resamples[key])
        return self.rows[key]

    def costs(self, sets: Iterable[Features], *, in_every_split: bool = False) -> list[Fit]:
        """Gives what doing without each set costs: the best fit without just those, held to the costs of its parts.

        A set is judged in the first split, then in all, then in the spare folds too, until it is clear at the usual ε.
        Single features, groups and sets that are asked for `in_every_split` skip the first look, and go on to the spare
        folds unless they are clear at every usual ε.
        """
        sets = list(sets)
        if any(features not in self.known_costs for features in sets):
            # All columns at once: a linear refit's last digits depend on those that it is made with.
            self._price([(j,) for j in range(self.problem.n_features)], _is_clear_throughout)
            for group in sorted(self.groups, key=len):
                self._price([group], _is_clear_throughout)
            first_look = {} if in_every_split else self._best_without(sets, self._first_look)
            self.known_costs.update({features: cost for features, cost in first_look.items() if _is_clear(cost)})
            self._price(sets, _is_clear_throughout if in_every_split else _is_clear)
        return [self.known_costs[features] for features in sets]

    def cost(self, features: Features) -> Fit:
        """Gives what doing without one set of features costs."""
        return self.costs([features])[0]

    def constrained(self, names: Iterable[str], **constraints: Any) -> Fit:
        """Gives the cost of some of `Recipe`'s constraints: the gap of the best of these classes under them."""
        recipes = [[replace(each, **constraints) for each in self.class_recipes[name]] for name in names]
        return self.until_clear(recipes)

    def until_clear(self, candidates: Sequence[InSplits]) -> Fit:
        """Gives the best candidate as a cost. It is judged on further rows only while it is close to the usual ε."""
        first_look = self.as_cost(best_of(self.fits([recipes[: self._first_look] for recipes in candidates])))
        if _is_clear(first_look):
            return first_look
        cost = self.as_cost(best_of(self.fits(candidates)))
        if _is_clear(cost) or not self.problem.plan.spare:
            return cost
        return self.as_cost(best_of(self._on_every_row(candidates)))

    def as_cost(self, fit: Fit) -> Fit:
        """Turns a row that lacks features into their cost, held to the known costs of its features and groups."""
        lacking = set(fit.without)
        parts = [(j,) for j in lacking] + [group for group in self.groups if lacking.issuperset(group)]
        known = (self.known_costs.get(part) for part in parts)
        return as_cost(fit, self.growth, list(filter(None, known)), self._cost_of_guessing)

    @cached_property
    def reference_scores(self) -> np.ndarray:
        """Gives the score of m* over all the splits, followed by its resamples."""
        return pooled(self.problem, self.reference)

    def _price(self, sets: Sequence[Features], is_clear: Callable[[Fit], bool]) -> None:
        """Records the cost of each new set in all the splits, and in the spare folds too where it is not yet clear."""
        costs = self._best_without(sets, self.problem.n_splits)
        if self.problem.plan.spare:
            close = [features for features, cost in costs.items() if not is_clear(cost)]
            costs |= self._best_without(close, self.problem.n_splits, on_every_row=True)
        self.known_costs.update(costs)

    def _best_without(
        self, sets: Sequence[Features], splits: int, *, on_every_row: bool = False
    ) -> dict[Features, Fit]:
        """Gives the cost of each new set in the first so many splits.

        The class of m* is fitted first, and then each other class unless it would be behind even with every feature.
        """
        tried: dict[Features, list[Fit]] = {features: [] for features in sets if features not in self.known_costs}
        own, gaps = self.reference[0].recipe.model_class, self.class_gaps
        for name in sorted(self.class_recipes, key=lambda name: (name != own, gaps[name], name)):
            hopeful = [features for features, fits in tried.items() if not fits or gaps[name] < best_of(fits).gap]
            if not hopeful:
                continue
            recipes = [[each.dropping(*features) for each in self.class_recipes[name][:splits]] for features in hopeful]
            singly = all(len(features) == 1 for features in hopeful)
            found = self.variants(name, recipes) if singly else self.fits(recipes)
            for features, fit in zip(hopeful, self._on_every_row(recipes) if on_every_row else found, strict=True):
                tried[features].append(fit)
        return {features: self.as_cost(best_of(fits)) for features, fits in tried.items()}

    def _on_every_row(self, candidates: Sequence[InSplits]) -> list[Fit]:
        """Judges rows that were fitted in every split again, with the spare folds pooled in.

        There they and the reference keep the first split's settings. The reference's stated score stays that of the
        splits, so a row's score is restated to give its new gap.
        """
        problem, metric, best = self.problem, self.problem.metric, self.reference[0].recipe
        spare, weight = problem.in_spare_folds, sum(split_weight(problem, split) for split in range(problem.n_splits))

        def with_spare(in_splits: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
            return weighted_mean([in_splits, *scores], [weight, *weights])

        (of_the_best,) = problem.memoised(("spare", best.key), score_in_spare_folds, problem, self.run, [best])
        reference, units = with_spare(self.reference_scores, *of_the_best), problem.units + spare.units
        spare_rows = sum(len(fold.held_out) for fold in problem.plan.spare)
        in_spare_folds, found = score_in_spare_folds(problem, self.run, [each[0] for each in candidates]), []
        for key, more in zip(map(_key, candidates), in_spare_folds, strict=True):
            row, scores = self.rows[key], with_spare(self.resamples[key], *more)
            new = judged(row.recipe, scores, reference, metric, problem.mean_baseline, units)
            row = replace(row, gap=new.gap, error=new.error, low=new.low, high=new.high)
            score = row.reference_score - metric.sign * row.gap * abs(row.reference_score)
            found.append(replace(row, score=score, held_out_rows=row.held_out_rows + spare_rows))
        return found

    def _new(self, candidates: Sequence[InSplits]) -> list[InSplits]:
        return [recipes for key, recipes in {_key(each): each for each in candidates}.items() if key not in self.rows]

    def _judged(self, by_split: Sequence[Scored], own_scores: np.ndarray) -> Fit:
        """Makes a recipe's row. Its lead over m* in its own splits is added to the score of m* in all of them."""
        problem, paired = self.problem, [self.reference[each.recipe.split] for each in by_split]
        recipe, lead = by_split[0].recipe, own_scores - pooled(problem, paired)
        scores = self.reference_scores + (lead if recipe.size else lead * self._to_all_splits(paired))
        is_rival = recipe.model_class != self.reference[0].recipe.model_class
        if recipe.size and is_rival and (least := self.class_gaps[recipe.model_class]) > 0:
            # Fewer rows judge it than its class's best, so it could otherwise pass by luck where that one fails.
            luck = max(least - float(problem.metric.gap(scores[0], self.reference_scores[0])), 0.0)
            scores = scores - problem.metric.sign * luck * abs(self.reference_scores[0])
        in_a_repeat = len(problem.plan.cv_repeat(recipe.split))  # a further CV repeat only takes luck out of the gap
        units = problem.units if recipe.size else problem.units * min(len(by_split) / in_a_repeat, 1)
        fit = judged(recipe, scores, self.reference_scores, problem.metric, problem.mean_baseline, units)
        split_scores = {
            each.recipe.split: problem.pooled_folds(each.recipe.split, each.fold_scores) for each in by_split
        }
        place = self._typical(
            list(split_scores.values())[:in_a_repeat], [each.scores[0] for each in paired[:in_a_repeat]], fit.gap
        )
        kept = by_split[place]
        fold = self._typical(kept.fold_scores, paired[place].fold_scores, fit.gap)
        folds = (each for scored in by_split[:in_a_repeat] for each in problem.plan.splits[scored.recipe.split])
        if self.rule and not recipe.size:
            own, best = (np.sum([each.tally for each in fits], 0) for fits in (by_split, paired))
            fit = replace(fit, shortfall=shortfall(problem, self.rule, own, best))
        return replace(
            fit,
            recipe=kept.recipe.in_fold(fold),
            split_scores=split_scores,
            training_rows=kept.training_rows[fold],
            models=kept.models,
            converged=all(each.converged for each in by_split),
            held_out_rows=0 if recipe.size else sum(len(each.held_out) for each in folds),
        )

    def _to_all_splits(self, paired: Sequence[Scored]) -> np.ndarray:
        """Gives the reference's gain over guessing in all the splits, as a multiple of its gain in these.

        A lead is scaled by it. Otherwise a model that knows nothing would seem to, in a split where m* is unlucky.
        """
        problem, masses = self.problem, [split_weight(self.problem, each.recipe.split)[0] for each in paired]
        guessing = weighted_mean([problem.baseline(each.recipe.split) for each in paired], masses)
        here, whole = pooled(problem, paired) - guessing, self.reference_scores - problem.mean_baseline
        return np.divide(whole, here, out=np.ones_like(here), where=here * whole > 0).clip(1 / MOST_SCALED, MOST_SCALED)

    def _typical(self, scores: Sequence[float], reference_scores: Sequence[float], gap: float) -> int:
        """Picks the model to keep: that whose gap on its own rows comes nearest to the fit's without passing it."""
        own = self.problem.metric.gap(np.array(scores), np.array(reference_scores))
        return int(np.lexsort([np.abs(own - gap).round(9), own > gap + 1e-9])[0])

    @cached_property
    def growth(self) -> float:
        """Gives a feature's even share of what the reference gains from the second half of its training rows."""
        halves = [len(folds[0].training) // 2 for folds in self.problem.plan.splits]
        (on_half,) = self.fits(
            [[replace(each.recipe, size=size) for each, size in zip(self.reference, halves, strict=True)]]
        )
        return max(on_half.gap, 0.0) / self.problem.n_features

    @property
    def _first_look(self) -> int:
        """Counts the splits of a first look. The nearest future says little of the later ones, so there it is all."""
        return self.problem.n_splits if self.problem.plan.by == "future" else 1

    @property
    def _cost_of_guessing(self) -> float:
        """Gives the largest possible cost: all of the score, or more where the metric is a loss."""
        return max(1.0, float(self.problem.metric.gap(self.problem.mean_baseline, self.reference_scores[0])))


def pooled(problem: Problem, by_split: Sequence[Scored]) -> np.ndarray:
    """Averages a recipe's resampled scores over its splits."""
    masses = [split_weight(problem, each.recipe.split) for each in by_split]
    return weighted_mean([each.scores for each in by_split], masses)


def _is_clear(cost: Fit) -> bool:
    """Tells whether a cost is so far from the usual ε that more rows could not change its answer there."""
    return abs(cost.gap - USUAL_EPSILON) > ERRORS_TO_STOP * cost.error and cost.need(USUAL_EPSILON) != "close"


def _is_clear_throughout(cost: Fit) -> bool:
    """Tells whether a cost lies below or above every usual ε, so that more rows could change no answer there."""
    return cost.high <= LOWEST_USUAL_EPSILON or cost.gap - ERRORS_TO_STOP * cost.error > HIGHEST_USUAL_EPSILON


def _key(recipes: InSplits) -> tuple[bytes, ...]:
    return tuple(recipe.key for recipe in recipes)
