"""How widely a feature is used, and the verdict that follows from that and its need."""

from typing import Literal, get_args

import numpy as np

from mamcr_core.evaluation.plan import ENOUGH_TO_JUDGE_NEED
from mamcr_core.facts.thresholds import GENERAL_USE
from mamcr_core.rashomon.fit import ROUNDING, Fit, Needed

Used = Literal["most", "some", "few"]
Verdict = Literal["essential", "replaceable", "contested", "minor", "unclear"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
RARE_USE = 0.25
FEWEST_MEMBERS = 10


def rows_to_settle(cost: Fit, epsilon: float, rows: int) -> float:
    """How many rows would shrink a close call's interval to one side of ε, if the cost stayed where it is.

    NaN where an audit might not hold out so many.
    """
    distance = abs(cost.gap - epsilon)
    reach = cost.gap - cost.low if cost.gap > epsilon else cost.high - cost.gap
    wanted = rows * (reach / distance) ** 2 if reach > distance > 0 else np.inf
    return wanted if wanted <= ENOUGH_TO_JUDGE_NEED else np.nan


def member_weights(model_classes: np.ndarray) -> np.ndarray:
    """Each class counts alike, so that quotas decide nothing. One that barely reaches the set counts for less."""
    _, place, counts = np.unique(model_classes, return_inverse=True, return_counts=True)
    weights = 1 / np.maximum(counts, FEWEST_MEMBERS)[place]
    return weights / weights.sum()


def use_of(share: float) -> Used:
    """From the weighted share of the sampled members that rely on a feature."""
    return "most" if share >= GENERAL_USE - ROUNDING else "few" if share <= RARE_USE + ROUNDING else "some"


def verdict_for(needed: Needed | None, used: Used | None, *, a_member_ignores_it: bool = False) -> Verdict:
    """`used` is None where there are too few members to say."""
    if needed == "yes":
        return "unclear" if a_member_ignores_it else "essential"
    if used == "most":
        return "replaceable" if needed == "no" else "unclear"
    return "unclear" if used is None else "minor" if used == "few" else "contested"
