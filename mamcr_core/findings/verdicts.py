"""The rules that turn reliance and break-even into a verdict, each with its reason in plain words."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mamcr_core.text import percent, percent_beside

Verdict = Literal["essential", "replaceable", "contested", "minor", "unclear"]
MEANINGS: dict[Verdict, str] = {
    "essential": "We found no good model without it.",
    "replaceable": "Nearly all good models rely on it, yet one does without it.",
    "contested": "Some good models rely on it and others do not.",
    "minor": "Hardly any good model relies on it.",
    "unclear": "The evidence cannot say.",
}
VERDICTS = tuple(MEANINGS)
GENERAL_USE = 0.9
RARE_USE = 0.05
FEWEST_MEMBERS = 10
NO_COST = 0.0005  # less would print as 0%


@dataclass(frozen=True)
class Cost:
    """What doing without a feature costs: the gap of its `without` witness."""

    break_even: float
    error: float
    beats_baseline: bool = True


def verdict_for(relying: int, members: int, cost: Cost | None, epsilon: float) -> tuple[Verdict, str]:
    """The first rule that applies, given how many of the sampled members rely on the feature."""
    use = _use(relying, members)
    if cost and cost.break_even - cost.error > epsilon + 1e-12:
        return "essential", f"The best model that we found without it is {percent(cost.break_even)} behind m*. {use}"
    if relying >= GENERAL_USE * members:
        if cost is None:
            return "unclear", f"{use} No model without it was searched for."
        if cost.break_even > epsilon + 1e-12:
            spread = f"{percent_beside(cost.break_even, epsilon)} ± {percent(cost.error)}"
            return "unclear", f"{use} Doing without it costs {spread}, which is within noise of ε."
        if not cost.beats_baseline:
            return "unclear", f"{use} Without it no model beat guessing, but guessing is itself within ε."
        return "replaceable", f"{use} Yet a good model does without it, {_at_cost(cost.break_even, epsilon)}."
    if relying <= RARE_USE * members:
        return "minor", use
    return "contested", use


def _use(relying: int, members: int) -> str:
    if relying == members:
        return f"All {members} good models that we sampled rely on it."
    count = "None" if relying == 0 else str(relying)
    return f"{count} of the {members} good models that we sampled {'relies' if relying <= 1 else 'rely'} on it."


def _at_cost(break_even: float, epsilon: float) -> str:
    return "at no cost" if break_even < NO_COST else f"{percent_beside(break_even, epsilon)} behind m*"


def cost_label(break_even: float, epsilon: float) -> str:
    """A witness that scored better than the reference costs nothing."""
    if np.isnan(break_even):
        return "–"
    return "none" if break_even < NO_COST else percent_beside(break_even, epsilon)
