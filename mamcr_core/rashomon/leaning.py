"""`leaning` witnesses: members pushed to rely on one feature as hard as they can."""

from dataclasses import replace
from math import log2

import numpy as np

from mamcr_core.rashomon.fit import Features, Fit
from mamcr_core.rashomon.table import FitTable

SEARCHES = {
    "coefficients": "its coefficients were held at a growing multiple while the rest were fitted again",
    "drop": "the other features were dropped, least needed first, for as long as the model stayed good",
}
LEVELS = (0.2, 0.5, 1.0)  # shares of the widest ε
FIRST_PUSH, HARDEST_PUSH = 0.2, 12.8  # standard deviations added to the feature's term
NEAR_THE_EDGE = 0.85  # of a level
ROUNDS = 5


def find_leaning(table: FitTable, features: list[int], widest: float) -> list[tuple[int, Fit]]:
    """(feature, witness) pairs: by holding coefficients if such a class is good."""
    problem, gaps = table.problem, table.class_gaps
    good = [name for name in sorted(gaps, key=gaps.__getitem__) if gaps[name] <= widest / 2]
    if problem.n_features == 1:
        return []
    if holding := [name for name in good if problem.model_classes[name].leaning_search == "coefficients"]:
        return _by_coefficients(table, holding[0], [widest * level for level in LEVELS], features)
    dropped = _by_dropping(table, good[0], widest / 2, features)
    found = zip(dropped, table.costs(dropped.values()), strict=True)
    return [(feature, fit) for feature, fit in found if fit.is_good(widest)]


def _by_coefficients(table: FitTable, name: str, levels: list[float], features: list[int]) -> list[tuple[int, Fit]]:
    """For each feature and ε, the largest push found that keeps a member. Each is judged on all the held-out rows."""
    bases = [table.best_fits(name)[split] for split in table.problem.plan.deal(0)]
    tried: dict[int, dict[float, Fit]] = {feature: {0.0: table.add(bases)} for feature in features}
    pushes = [(feature, FIRST_PUSH) for feature in features]
    for _ in range(ROUNDS):
        candidates = [[replace(base.recipe, leaning=push) for base in bases] for push in pushes]
        for (feature, push), fit in zip(pushes, table.variants(name, candidates), strict=True):
            tried[feature][push] = fit
        wanted = {(feature, _next_push(tried[feature], level)) for feature in features for level in levels}
        pushes = sorted((feature, push) for feature, push in wanted if push not in tried[feature])
    edges = sorted({(feature, _edge(tried[feature], level)) for feature in features for level in levels})
    return [(feature, tried[feature][push]) for feature, push in edges if push]


def _edge(tried: dict[float, Fit], level: float) -> float:
    return max((push for push, fit in tried.items() if fit.is_good(level)), default=0.0)


def _next_push(tried: dict[float, Fit], level: float) -> float:
    """The gap grows about as the square of the push. One that was tried means that there is no more to gain."""
    inside, start = _edge(tried, level), tried[0.0].gap
    if tried[inside].gap >= NEAR_THE_EDGE * level:
        return inside
    outside = min((push for push in tried if push > inside), default=None)
    gaps = np.array([level * (1 + NEAR_THE_EDGE) / 2, tried[inside].gap, tried[outside or inside].gap])
    wanted, below, above = np.sqrt((gaps - start).clip(1e-12))
    if outside is None:
        return round(float(min(inside * min(wanted / below, 4), HARDEST_PUSH)), 6)
    return round(
        float(inside + (outside - inside) * np.clip((wanted - below) / max(above - below, 1e-12), 0.1, 0.9)), 6
    )


def _by_dropping(table: FitTable, name: str, level: float, features: list[int]) -> dict[int, Features]:
    """For each feature, the others that can go. It bisects on how many, in one split and for all features at once."""
    count, base = table.problem.n_features, table.class_recipes[name][0]
    order = np.argsort([cost.gap for cost in table.costs((j,) for j in range(count))], kind="stable").tolist()
    spans = dict.fromkeys(features, (0, count))  # (can go, cannot)
    best: dict[int, Features] = {}
    for _ in range(int(log2(count)) + 1):
        sizes = {feature: (low + high) // 2 for feature, (low, high) in spans.items() if high - low > 1}
        dropped = {j: tuple(sorted([k for k in order if k != j][:size])) for j, size in sizes.items()}
        for (feature, gone), fit in zip(
            dropped.items(), table.fits([[base.dropping(*gone)] for gone in dropped.values()]), strict=True
        ):
            if fit.is_good(level):
                spans[feature], best[feature] = (len(gone), spans[feature][1]), gone
            else:
                spans[feature] = (spans[feature][0], len(gone))
    return dict(sorted(best.items()))
