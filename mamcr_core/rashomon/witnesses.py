"""The members that do without a feature."""

from collections.abc import Sequence
from dataclasses import replace

from mamcr_core.facts.thresholds import HIGHEST_USUAL_EPSILON
from mamcr_core.models.base import GamClass
from mamcr_core.rashomon.fit import Fit
from mamcr_core.rashomon.table import FitTable

FOREMOST_FEATURES = 20  # as many as a chart shows
# A shared witness may have so large a gap, as a share of the highest usual ε. The second is the slider's first stop.
LITTLE, NEXT_TO_NOTHING = 0.2, 0.05


def without_witnesses(table: FitTable, costs: Sequence[Fit], set_costs: Sequence[Fit], widest: float) -> list[Fit]:
    """Picks the models that show each feature can be done without: the fit of each cost within the widest ε.

    Where explaining them all would be dear, features that cost little share one fit that lacks them all.
    """
    problem, is_wide = table.problem, table.problem.n_features > FOREMOST_FEATURES
    little = min(widest, HIGHEST_USUAL_EPSILON) * (LITTLE if is_wide else NEXT_TO_NOTHING)

    def may_share(cost: Fit) -> bool:
        if is_wide:
            return cost.is_good(little) or cost.low <= 0
        return cost.is_good(little) and not isinstance(problem.class_of(cost.recipe), GamClass)

    def serves(fit: Fit, cost: Fit) -> bool:
        """Tells whether a fit lacks a cost's features and is hardly worse than that cost."""
        return set(cost.without) <= set(fit.without) and fit.is_good(max(cost.gap, little))

    def together(some: Sequence[Fit]) -> list[Fit]:
        """Gives one fit for all these costs if it serves each, and otherwise does the same for each half."""
        if len(some) < 2:
            return list(some)
        fit = table.cost(tuple(sorted({feature for cost in some for feature in cost.without})))
        if all(serves(fit, cost) for cost in some):
            return [fit]
        return together(some[: len(some) // 2]) + together(some[len(some) // 2 :])

    good = [cost for cost in costs if cost.is_good(widest)]
    found, waiting = [cost for cost in good if not may_share(cost)], list(filter(may_share, good))
    for fit in sorted(set_costs, key=lambda fit: (-len(fit.without), fit.gap)):
        if len(left := [cost for cost in waiting if not serves(fit, cost)]) < len(waiting):
            found, waiting = [*found, fit], left
    found += together(sorted(waiting, key=lambda cost: max(cost.gap, little)))
    return [replace(fit, witness_for=fit.without) for fit in {fit.without: fit for fit in found}.values()]
