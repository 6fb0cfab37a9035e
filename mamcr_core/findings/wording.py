"""Verdicts, costs and the reasons for them, in plain words."""

import numpy as np

from mamcr_core.rashomon.fit import Fit, Needed
from mamcr_core.text import percent_beside

VERDICT_WORDS: dict[str, str] = {
    "essential": "needed",
    "unclear": "may be needed",
    "replaceable": "used by most",
    "contested": "used by some",
    "minor": "used by few",
}
NEED_WORDS: dict[Needed | None, str] = {"yes": "needed", "no": "not needed", "close": "may be needed", None: "–"}
NO_COST = 0.0005  # less would print as 0%


def cost_label(break_even: float, epsilon: float) -> str:
    """A model that scored better without the feature costs nothing."""
    if np.isnan(break_even):
        return "–"
    return "none" if break_even < NO_COST else percent_beside(break_even, epsilon)


def span_label(low: float, high: float, epsilon: float) -> str:
    """A cost's interval. As with the cost itself, a gain counts as 0."""
    return f"{percent_beside(max(low, 0), epsilon)} to {percent_beside(max(high, 0), epsilon)}"


def cost_with_span(cost: Fit | None, epsilon: float) -> str:
    if cost is None:
        return "–"
    span = "" if cost.high < NO_COST or cost.low == cost.high else f" ({span_label(cost.low, cost.high, epsilon)})"
    return cost_label(cost.gap, epsilon) + span


def cost_in_prose(cost: Fit | None, epsilon: float) -> str:
    """To follow "costs" or "gives up"."""
    return cost_with_span(cost, epsilon).replace("none", "nothing")


def given_up(cost: Fit | None, epsilon: float) -> str:
    return f"gives up {cost_in_prose(cost, epsilon)}"
