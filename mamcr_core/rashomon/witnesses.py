"""The members that do without a feature."""

from collections.abc import Sequence
from dataclasses import replace

from mamcr_core.rashomon.fit import Features, Fit
from mamcr_core.rashomon.table import FitTable

FOREMOST_FEATURES = 20  # as many as a chart shows
LITTLE = 0.2  # of the widest ε


def without_witnesses(table: FitTable, costs: Sequence[Fit], set_costs: Sequence[Fit], widest: float) -> list[Fit]:
    """The fit of each cost that is good at the widest ε. In a wide table, the smallest costs share fits."""
    found, little = [cost for cost in costs if cost.is_good(widest)], LITTLE * widest
    if table.problem.n_features > FOREMOST_FEATURES:
        idle = [cost.without for cost in found if cost.is_good(little)]
        found = [cost for cost in found if not cost.is_good(little)]
        for fit in sorted(set_costs, key=lambda fit: (-len(fit.without), fit.gap)):
            left = [features for features in idle if not set(features) <= set(fit.without)]
            if fit.is_good(little) and left != idle:
                found, idle = [*found, fit], left
        found += _together(table, idle, little)
    return [replace(fit, witness_for=fit.without) for fit in {fit.without: fit for fit in found}.values()]


def _together(table: FitTable, sets: Sequence[Features], within: float) -> list[Fit]:
    """A fit without all of them if that is good enough, and otherwise the same for each half."""
    if not sets:
        return []
    cost = table.cost(tuple(sorted({feature for features in sets for feature in features})))
    if len(sets) == 1 or cost.is_good(within):
        return [cost]
    return _together(table, sets[::2], within) + _together(table, sets[1::2], within)
