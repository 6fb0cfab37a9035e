"""How widely a feature is used, and the verdict that follows from that and its need."""

from typing import Literal, get_args

import numpy as np

from mamcr_core.evaluation.preprocessing import MOST_ROWS
from mamcr_core.facts.fact import Cost
from mamcr_core.facts.thresholds import FEWEST_MEMBERS, GENERAL_USE, RARE_USE
from mamcr_core.rashomon.fit import ROUNDING, Needed

Used = Literal["most", "some", "few"]
Verdict = Literal["essential", "replaceable", "contested", "minor", "unclear"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


def rows_to_settle(cost: Cost, rows: int) -> int | None:
    """Estimates, to two digits, how many rows would settle a close call if the cost stayed where it is.

    An interval shrinks with the root of the rows, so that is rows × (reach / distance to ε)². None where it is no
    close call, or where an audit would not use so many.
    """
    distance = abs(cost.value - cost.epsilon)
    reach = cost.value - cost.low if cost.value > cost.epsilon else cost.high - cost.value
    if cost.needed != "close" or not reach > distance > 0:
        return None
    wanted = int(rows * (reach / distance) ** 2)
    step = 10 ** max(len(str(wanted)) - 2, 0)
    return -(-wanted // step) * step if wanted <= MOST_ROWS else None


def member_weights(model_classes: np.ndarray) -> np.ndarray:
    """Weighs models so that each class counts alike, and quotas decide nothing. A class of few counts for less."""
    _, place, counts = np.unique(model_classes, return_inverse=True, return_counts=True)
    weights = 1 / np.maximum(counts, FEWEST_MEMBERS)[place]
    return weights / weights.sum()


def use_of(share: float) -> Used:
    """Grades the weighted share of the good models that rely on a feature."""
    return "most" if share >= GENERAL_USE - ROUNDING else "few" if share <= RARE_USE + ROUNDING else "some"


def verdict_for(needed: Needed | None, used: Used | None, *, a_member_ignores_it: bool = False) -> Verdict:
    """Gives the verdict that need and use make together. `used` is None where there are too few members to say."""
    if needed == "yes":
        return "unclear" if a_member_ignores_it else "essential"
    if used == "most":
        return "replaceable" if needed == "no" else "unclear"
    return "unclear" if used is None else "minor" if used == "few" else "contested"
