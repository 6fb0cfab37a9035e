"""The members that do without a feature."""

from collections.abc import Sequence
from dataclasses import replace

from mamcr_core.models.base import GamClass
from mamcr_core.rashomon.fit import Fit
from mamcr_core.rashomon.table import FitTable

FOREMOST_FEATURES = 20  # as many as a chart shows
LITTLE, NEXT_TO_NOTHING = 0.2, 0.05  # of the widest ε. The second is its slider's first stop


def without_witnesses(table: FitTable, costs: Sequence[Fit], set_costs: Sequence[Fit], widest: float) -> list[Fit]:
    """The fit of each cost that is good at the widest ε. Where explaining them all is dear, the smallest share fits."""
    problem, is_wide = table.problem, table.problem.n_features > FOREMOST_FEATURES
    little = widest * (LITTLE if is_wide else NEXT_TO_NOTHING)

    def may_share(cost: Fit) -> bool:
        if is_wide:
            return cost.is_good(little) or cost.low <= 0
        return cost.is_good(little) and not isinstance(problem.class_of(cost.recipe), GamClass)

    def serves(fit: Fit, cost: Fit) -> bool:
        return set(cost.without) <= set(fit.without) and fit.is_good(max(cost.gap, little))

    def together(some: Sequence[Fit]) -> list[Fit]:
        """One fit for all of them if it serves, and otherwise the same for each half."""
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
