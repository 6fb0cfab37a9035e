"""`leaning` witnesses: members pushed to rely on one feature as hard as they can."""

from collections.abc import Sequence
from dataclasses import replace
from math import log2

import numpy as np

from mamcr_core.models.base import Recipe
from mamcr_core.rashomon.membership import Scored, judge
from mamcr_core.rashomon.problem import Problem, Runner, held_out_score
from mamcr_core.rashomon.score_table import ScoreTable

SEARCHES = {
    "coefficients": "its coefficients were held at a growing multiple while the rest were fitted again",
    "drop": "the other features were dropped, least needed first, for as long as the model stayed good",
}
LEVELS = (0.2, 0.5, 1.0)  # shares of the widest ε
FOREMOST_FEATURES = 20  # these get witnesses of their own: as many as a chart shows
PUSHES = 0.1 * 2.0 ** np.arange(8)  # standard deviations added to the feature's term
REFINEMENTS = 3
FEATURES_PER_TASK = 8


def find_leaning(problem: Problem, run: Runner, table: ScoreTable, features: list[int]) -> list[tuple[int, Scored]]:
    """(feature, witness) pairs, found in the first split: by holding coefficients if such a class is good."""
    gaps, references, widest = table.class_gaps, table.references, table.widest
    good = [name for name in sorted(gaps, key=gaps.__getitem__) if gaps[name] <= widest / 2]
    if problem.n_features == 1:
        return []
    reference = references.chosen[0].score
    if holding := [name for name in good if problem.model_classes[name].leaning_search == "coefficients"]:
        return _by_coefficients(problem, run, references.best[holding[0]][0].recipe, reference, widest, features)
    least_needed_first = sorted(range(problem.n_features), key=lambda j: table.costs[j,].gap)
    dropped = _by_dropping(
        problem, run, references.best[good[0]][0].recipe, reference, widest / 2, least_needed_first, features
    )
    table.add(good[0], list(dropped.values()))
    found = [(feature, table.rows[good[0], gone]) for feature, gone in dropped.items()]
    return [(feature, row.scored) for feature, row in found if row.is_good(widest) and row.gap == row.interval.gap]


def _by_coefficients(
    problem: Problem, run: Runner, base: Recipe, reference: float, widest: float, features: list[int]
) -> list[tuple[int, Scored]]:
    levels = [widest * level for level in LEVELS]
    items = [
        (base, features[start : start + FEATURES_PER_TASK], levels, reference)
        for start in range(0, len(features), FEATURES_PER_TASK)
    ]
    refits = FEATURES_PER_TASK * (len(PUSHES) + REFINEMENTS * len(levels))
    return [
        (feature, judge(problem, replace(base, leaning=(feature, push)), score, reference))
        for result in run(push_to_the_edge, items, lambda _: refits * problem.fit_seconds(base))
        for feature, push, score in result
    ]


def push_to_the_edge(
    problem: Problem, item: tuple[Recipe, list[int], list[float], float]
) -> list[tuple[int, float, float]]:
    """For each feature and ε: (feature, the largest push found that keeps a member, its score)."""
    base, features, levels, reference = item
    model_class, recipes, folds = problem.class_of(base), problem.in_folds(base), problem.folds(base.split)
    models = [problem.fit(recipe) for recipe in recipes]
    tried: dict[int, dict[float, Scored]] = {feature: {} for feature in features}

    def attempt(pushes: list[tuple[int, float]]) -> None:
        by_fold = [
            model_class.predict_variants(
                model, fold.training, [replace(recipe, leaning=push) for push in pushes], fold.held_out
            )
            for recipe, model, fold in zip(recipes, models, folds, strict=True)
        ]
        for (feature, push), predictions in zip(pushes, zip(*by_fold, strict=True), strict=True):
            tried[feature][push] = judge(problem, base, problem.score(base.split, predictions), reference)

    def edge(feature: int, level: float) -> float:
        return max((push for push, scored in tried[feature].items() if scored.within(level)), default=0.0)

    going = features
    for push in PUSHES.tolist():
        attempt([(feature, push) for feature in going])
        going = [feature for feature in going if tried[feature][push].within(levels[-1])]
    for _ in range(REFINEMENTS):
        brackets = {(feature, edge(feature, level)) for feature in features for level in levels}
        attempt(
            [
                (feature, (inside + min(push for push in tried[feature] if push > inside)) / 2)
                for feature, inside in sorted(brackets)
                if inside < max(tried[feature])
            ]
        )
    edges = sorted({(feature, edge(feature, level)) for feature in features for level in levels})
    return [(feature, push, tried[feature][push].score) for feature, push in edges if push]


def _by_dropping(
    problem: Problem,
    run: Runner,
    base: Recipe,
    reference: float,
    level: float,
    order: Sequence[int],
    features: list[int],
) -> dict[int, tuple[int, ...]]:
    """For each feature, the others that can go. It bisects on how many, for all features at once."""
    spans = dict.fromkeys(features, (0, problem.n_features))  # (can go, cannot)
    good: dict[tuple[int, ...], bool] = {}
    best: dict[int, tuple[int, ...]] = {}
    for _ in range(int(log2(problem.n_features)) + 1):
        counts = {feature: (low + high) // 2 for feature, (low, high) in spans.items() if high - low > 1}
        dropped = {j: tuple(sorted([k for k in order if k != j][:count])) for j, count in counts.items()}
        new = [base.dropping(*gone) for gone in sorted(set(dropped.values()) - set(good))]
        for recipe, score in zip(new, run(held_out_score, new, problem.fit_seconds), strict=True):
            good[recipe.without] = judge(problem, recipe, score, reference).within(level)
        for feature, count in counts.items():
            if good[dropped[feature]]:
                spans[feature], best[feature] = (count, spans[feature][1]), dropped[feature]
            else:
                spans[feature] = (spans[feature][0], count)
    return dict(sorted(best.items()))
