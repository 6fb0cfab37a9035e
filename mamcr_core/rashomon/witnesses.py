"""`without` witnesses: the best model found that lacks a feature, or a whole group of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mamcr_core.rashomon.membership import Scored, judge_pooled
from mamcr_core.rashomon.problem import Problem, Runner
from mamcr_core.rashomon.reference import Measured, References, measure_all


@dataclass(frozen=True)
class Witness:
    """A recipe scored in every split. The model shown and explained is its fit in the first."""

    scored: Scored
    error: float  # standard error of the gap, paired with the reference row by row
    split_gaps: tuple[float, ...]


def find_witnesses(
    problem: Problem, run: Runner, references: References, omissions: Sequence[tuple[int, ...]]
) -> list[Witness]:
    """For each set of features, the best of every class's best recipe without them."""
    # With several classes m* may change class from split to split, which makes it a further candidate.
    bases = [references.chosen, *(best for best in references.best.values() if best != references.chosen)]
    recipes = [measured.recipe.dropping(*features) for features in omissions for base in bases for measured in base]
    results = iter(measure_all(problem, run, recipes))
    witnesses = []
    for _ in omissions:
        candidates = [_witness(problem, references, [next(results) for _ in base]) for base in bases]
        witnesses.append(min(candidates, key=lambda witness: witness.scored.gap))
    return witnesses


def _witness(problem: Problem, references: References, fits: list[Measured]) -> Witness:
    gap = problem.metric.gap
    resampled, reference = (np.mean([fit.resampled for fit in side], 0) for side in (fits, references.chosen))
    return Witness(
        judge_pooled(problem, fits[0].recipe, [fit.score for fit in fits], references.score),
        float(np.std(gap(resampled, reference), ddof=1)),
        tuple(float(gap(fit.score, chosen.score)) for fit, chosen in zip(fits, references.chosen, strict=True)),
    )
