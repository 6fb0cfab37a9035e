"""Eq. 2: who belongs to the Rashomon set."""

from dataclasses import dataclass

import numpy as np

from mamcr_core.models.base import Recipe
from mamcr_core.rashomon.problem import Problem

ROUNDING = 1e-12  # a gap of exactly ε counts, whatever floating point makes of it


def is_member(gap: np.ndarray | float, beats_baseline: np.ndarray | bool, epsilon: np.ndarray | float) -> np.ndarray:
    return np.logical_and(gap <= epsilon + ROUNDING, beats_baseline)


@dataclass(frozen=True)
class Scored:
    recipe: Recipe
    score: float
    gap: float
    beats_baseline: bool
    split_score: float | None = None  # in its own split, where `score` is pooled over all

    def within(self, epsilon: float) -> bool:
        return bool(is_member(self.gap, self.beats_baseline, epsilon))


def judge(problem: Problem, recipe: Recipe, score: float, reference: float) -> Scored:
    """A model against the reference and the baseline of its own split."""
    metric = problem.metric
    return Scored(
        recipe, score, float(metric.gap(score, reference)), metric.beats(score, problem.baseline(recipe.split))
    )
