"""Verdicts, costs and the reasons for them, in plain words."""

import numpy as np

from mamcr_core.findings.evidence import Omission
from mamcr_core.findings.verdicts import Needed, Verdict
from mamcr_core.text import percent, percent_beside

MEANINGS: dict[Verdict, str] = {
    "essential": "We found no good model without it.",
    "replaceable": "Most good models rely on it, yet one does without it.",
    "contested": "Some good models rely on it and others do not.",
    "minor": "Few good models rely on it, or none.",
    "unclear": "It may be needed: the evidence cannot say.",
}
NEED_WORDS: dict[Needed | None, str] = {"yes": "yes", "no": "no", "close": "close call", None: "–"}
NO_COST = 0.0005  # less would print as 0%
HOPELESS_ROWS = 10_000_000


def cost_label(break_even: float, epsilon: float) -> str:
    """A model that scored better without the feature costs nothing."""
    if np.isnan(break_even):
        return "–"
    return "none" if break_even < NO_COST else percent_beside(break_even, epsilon)


def span_label(low: float, high: float, epsilon: float) -> str:
    """A cost's interval. As with the cost itself, a gain counts as 0."""
    return f"{percent_beside(max(low, 0), epsilon)} to {percent_beside(max(high, 0), epsilon)}"


def cost_with_span(break_even: float, low: float, high: float, epsilon: float) -> str:
    span = "" if np.isnan(break_even) or high < NO_COST else f" ({span_label(low, high, epsilon)})"
    return cost_label(break_even, epsilon) + span


def given_up(cost: str) -> str:
    """A cost in words, as the end of a sentence."""
    return f"gives up {cost.replace('none', 'nothing')}"


def rows_label(rows: float) -> str:
    """To two digits, rounded up: it is a rough figure."""
    step = 10 ** max(len(str(int(rows))) - 2, 0)
    return f"{-(-int(rows) // step) * step:,}"


def need_sentence(needed: Needed | None, omission: Omission | None, epsilon: float, rows_to_settle: float) -> str:
    if omission is None:
        return "No model without it was searched for."
    cost = cost_with_span(omission.gap, omission.low, omission.high, epsilon)
    if needed == "yes":
        return f"Doing without it costs {cost}, which is surely more than ε."
    if needed == "no":
        return "A good model does without it, " + ("at no cost." if omission.gap < NO_COST else f"at a cost of {cost}.")
    if omission.high <= epsilon:
        return "Without it no model beat guessing, but guessing is itself within ε."
    settle = f"about {rows_label(rows_to_settle)} rows" if rows_to_settle < HOPELESS_ROWS else "only another ε"
    return f"Its cost, {cost}, could lie on either side of ε; {settle} would settle that."


def use_sentence(relying: int, members: int, share: float) -> str:
    if relying == members:
        return f"All {members} good models that we sampled rely on it."
    alike = f" ({percent(round(share, 2))}, counting each class alike)" if abs(share - relying / members) > 0.02 else ""
    verb = "relies" if relying <= 1 else "rely"
    return f"{relying or 'None'} of the {members} good models that we sampled {verb} on it{alike}."
