"""The members that are searched for: those that do without a feature, and those that lean on one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mamcr_core.rashomon.fit import Features, Fit
from mamcr_core.rashomon.leaning import LEVELS, find_leaning
from mamcr_core.rashomon.table import FitTable

FOREMOST_FEATURES = 20  # as many as a chart shows


def without_witnesses(table: FitTable, costs: Sequence[Fit], set_costs: Sequence[Fit], widest: float) -> list[Fit]:
    """The fit of each cost that is good at the widest ε. In a wide table, the smallest costs share fits."""
    found, little = [cost for cost in costs if cost.is_good(widest)], LEVELS[0] * widest
    if table.problem.n_features > FOREMOST_FEATURES:
        idle = [cost.without for cost in found if cost.is_good(little)]
        found = [cost for cost in found if not cost.is_good(little)]
        for fit in sorted(set_costs, key=lambda fit: (-len(fit.without), fit.gap)):
            left = [features for features in idle if not set(features) <= set(fit.without)]
            if fit.is_good(little) and left != idle:
                found, idle = [*found, fit], left
        found += _together(table, idle, little)
    return [replace(fit, witness_for=fit.without) for fit in {fit.without: fit for fit in found}.values()]


def leaning_witnesses(table: FitTable, sizes: np.ndarray, widest: float, known: Sequence[Fit]) -> list[Fit]:
    """Of the features of largest size. A model that leans on several is listed once, and none that is known already."""
    foremost = sorted(np.argsort(-sizes.round(9), kind="stable")[:FOREMOST_FEATURES].tolist())
    found: dict[bytes, Fit] = {}
    for feature, fit in find_leaning(table, foremost, widest):
        fit = found.get(fit.recipe.key, fit)
        found[fit.recipe.key] = replace(fit, witness_for=(*fit.witness_for, feature))
    return [fit for fit in found.values() if all(fit.recipe != other.recipe for other in known)]


def _together(table: FitTable, sets: Sequence[Features], within: float) -> list[Fit]:
    """A fit without all of them if that is good enough, and otherwise the same for each half."""
    if not sets:
        return []
    cost = table.cost(tuple(sorted({feature for features in sets for feature in features})))
    if len(sets) == 1 or cost.is_good(within):
        return [cost]
    return _together(table, sets[::2], within) + _together(table, sets[1::2], within)
