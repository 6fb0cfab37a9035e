"""`leaning` witnesses: members pushed to rely on one feature as hard as they can."""

from collections.abc import Sequence
from dataclasses import replace
from math import log2

import numpy as np

from mamcr_core.models.base import Recipe
from mamcr_core.rashomon.membership import Scored, judge_pooled
from mamcr_core.rashomon.problem import Problem, Runner, held_out_score
from mamcr_core.rashomon.reference import References

SEARCHES = {
    "coefficients": "its coefficients were held at a growing multiple while the rest were fitted again",
    "drop": "the other features were dropped, least needed first, for as long as the model stayed good",
}
LEVELS = (0.2, 0.5, 1.0)  # shares of the widest ε
MANY_FEATURES = 60  # beyond this only the middle level is searched
PUSHES = 0.1 * 2.0 ** np.arange(8)  # standard deviations added to the feature's term
REFINEMENTS = 3
FEATURES_PER_TASK = 8


def find_leaning(
    problem: Problem, run: Runner, references: References, widest: float, least_needed_first: Sequence[int]
) -> list[tuple[int, Scored]]:
    """(feature, witness) pairs, from the best good class of each kind of search."""
    found: list[tuple[int, Scored]] = []
    pooled = {
        name: judge_pooled(problem, best[0].recipe, [fit.score for fit in best], references.score)
        for name, best in references.best.items()
    }
    for search in SEARCHES:
        good = [
            name
            for name in pooled
            if problem.model_classes[name].leaning_search == search and pooled[name].within(widest)
        ]
        if good and problem.n_features > 1:
            bases = [fit.recipe for fit in references.best[min(good, key=lambda name: pooled[name].gap)]]
            if search == "coefficients":
                found += _by_coefficients(problem, run, bases, references.score, widest)
            else:
                found += _by_dropping(problem, run, bases, references.score, widest / 2, least_needed_first)
    return found


def _by_coefficients(
    problem: Problem, run: Runner, bases: list[Recipe], reference: float, widest: float
) -> list[tuple[int, Scored]]:
    levels = [widest * level for level in (LEVELS if problem.n_features <= MANY_FEATURES else LEVELS[1:2])]
    features = list(range(problem.n_features))
    items = [
        (bases, features[start : start + FEATURES_PER_TASK], levels, reference)
        for start in range(0, len(features), FEATURES_PER_TASK)
    ]
    refits = len(bases) * FEATURES_PER_TASK * (len(PUSHES) + REFINEMENTS * len(levels))
    return [
        (feature, judge_pooled(problem, replace(bases[0], leaning=(feature, push)), [score], reference))
        for result in run(push_to_the_edge, items, lambda _: refits * problem.fit_seconds(bases[0]))
        for feature, push, score in result
    ]


def push_to_the_edge(
    problem: Problem, item: tuple[list[Recipe], list[int], list[float], float]
) -> list[tuple[int, float, float]]:
    """For each feature and ε: (feature, the largest push found that keeps a member, its score)."""
    bases, features, levels, reference = item
    model_class, models = problem.model_classes[bases[0].model_class], [problem.fit(base) for base in bases]
    tried: dict[int, dict[float, Scored]] = {feature: {} for feature in features}

    def attempt(pushes: list[tuple[int, float]]) -> None:
        scores = []
        for base, model in zip(bases, models, strict=True):
            split, recipes = problem.split(base.split), [replace(base, leaning=push) for push in pushes]
            variants = model_class.predict_variants(model, split.training, recipes, split.held_out)
            scores.append([problem.metric.score(split.held_out, predicted) for predicted in variants])
        for (feature, push), by_split in zip(pushes, zip(*scores, strict=True), strict=True):
            tried[feature][push] = judge_pooled(problem, bases[0], list(by_split), reference)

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
    problem: Problem, run: Runner, bases: list[Recipe], reference: float, level: float, order: Sequence[int]
) -> list[tuple[int, Scored]]:
    """Bisect, for all features at once, on how many of the others can go."""
    spans = dict.fromkeys(range(problem.n_features), (0, problem.n_features))  # (can go, cannot)
    tried: dict[tuple[int, ...], Scored] = {}
    best: dict[int, Scored] = {}
    for _ in range(int(log2(problem.n_features)) + 1):
        counts = {feature: (low + high) // 2 for feature, (low, high) in spans.items() if high - low > 1}
        dropped = {j: tuple(sorted([k for k in order if k != j][:count])) for j, count in counts.items()}
        new = sorted(set(dropped.values()) - set(tried))
        scores = iter(
            run(held_out_score, [base.dropping(*gone) for gone in new for base in bases], problem.fit_seconds)
        )
        for gone in new:
            tried[gone] = judge_pooled(problem, bases[0].dropping(*gone), [next(scores) for _ in bases], reference)
        for feature, count in counts.items():
            if tried[dropped[feature]].within(level):
                spans[feature], best[feature] = (count, spans[feature][1]), tried[dropped[feature]]
            else:
                spans[feature] = (spans[feature][0], count)
    return sorted(best.items())
