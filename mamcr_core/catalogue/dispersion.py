"""How the ranges and the number of good models grow with ε."""

from mamcr_core.catalogue.wording import sentence
from mamcr_core.facts.dispersion import RangeAt, WidestRange
from mamcr_core.text import percent

HEADING = "How the findings change with ε"
STRIP_CHART, NO_RANGES = "How do the ranges depend on ε?", "No good model was found and explained at any ε."
LENGTH_CHART, LENGTH_AXIS = "How long is each feature's range at each ε?", "Highest θ less lowest"
COUNT_CHART = "How many good models are there at each ε?"
ONLY_SAMPLED = "That counts what we sampled, not all that exist."
EPSILON_AXIS = "ε: how much a good model may give up"
RANGE_COLUMN = "Range at<br>this ε"
COST_KEY, FAR_COST_KEY = "Cost to drop it", "Cost beyond the scale"
GREY_ZONE = "In the grey zone, luck has a large part in which models count as good."
DASHED_LINE = "The dashed line is the present ε."


def strip_axis(top: float) -> str:
    return f"{EPSILON_AXIS}<br>Each strip shows θ, from 0 at its foot to {top:.0%} at its top"


def at(epsilon: float) -> str:
    return f"At ε = {percent(epsilon)}"


def noise_key(noise: float) -> str:
    return f"Only noise: below {percent(noise)}"


def _runs(found: RangeAt) -> str:
    ends = dict.fromkeys((f"{found.lower:.0%}", f"{found.upper:.0%}"))
    return f"{at(found.epsilon)} it {'runs from' if len(ends) > 1 else 'is just'} {' to '.join(ends)}."


@sentence.register
def _widest_range(fact: WidestRange) -> str:
    if not fact.subject:
        return f"No range that we found widens up to ε = {percent(fact.end.epsilon)}."
    if fact.start is None:
        return f"The longest range is that of {fact.subject[0]}. {_runs(fact.end)}"
    return f"The range of {fact.subject[0]} widens most. {_runs(fact.start)} {_runs(fact.end)}"
