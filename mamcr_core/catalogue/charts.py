"""The titles, keys and hover lines that several charts share, and those of the ranges, the costs and the curves."""

from mamcr_core.facts.fact import Outcome
from mamcr_core.text import percent

MOST_RELIED_ON, COSTLIEST = "those most relied on", "the costliest"
NEED_COLUMN, COST_COLUMN = "Needed?", "Cost to<br>drop it"
RELIANCE_AXIS = "Share of a model's reliance"
RANGE_CHART = "How much do the good models rely on each feature?"
CLASS_RANGE_CHART = "How much does each class of good model rely on each feature?"
TYPICAL, GOOD_MODELS, EXTREMES = "Typical good model", "Good models", "Most extreme found"
COST_CHART = "What does it cost to do without each feature?"
GROUP_CHART = "Is at least one feature of each related group needed?"
COST_KEY, GROUP_KEY, MEMBER_KEY = "Cost, with its interval", "The whole group, with its interval", "One of its features"
HOW_TO_READ_COSTS = "“Needed” means that the whole interval lies to the right of ε."
ORIGINS = {
    "reference": "The best model",
    "sampled": "A sampled model",
    "without": "A model built without some features",
    "leaning": "A model pushed to the edge of the set",
}
BAND, OBSERVED, OWN_CURVE = "As far as good models go", "Observed", "Your model"


def features_shown(count: int, total: int) -> str:
    """Says how many features are shown, where some are left out."""
    return f"Shown: {count} of {total} features." if count < total else ""


def all_in_the_file(count: int, total: int) -> str:
    """Says where the rest of a table is, if only some of its lines are shown."""
    return f"The CSV file has all {total}." if count < total else ""


def shown(count: int, total: int, chosen_as: str, *, has_added: bool) -> str:
    """Says how many rows a chart shows, where it leaves some out."""
    return (
        f"Shown: {count} of {total}, {chosen_as}{' and the chosen one' if has_added else ''}." if count < total else ""
    )


def use_column(materiality: float) -> str:
    return f"Give it {percent(materiality)}<br>or more"


def materiality_key(materiality: float) -> str:
    return f"Relied on from {percent(materiality)}"


def epsilon_key(epsilon: float) -> str:
    return f"ε = {percent(epsilon)}"


def span(name: str, low: float, high: float) -> str:
    """Words a range for a hover line, after its name."""
    return f"{name}: {percent(low)} to {percent(high)}"


def quartiles(first: float, median: float, third: float) -> str:
    return f"Median {percent(median)}, middle half {percent(first)} to {percent(third)}"


def own_place(theta: float, place: str) -> str:
    return f"Your model: {percent(theta)}, {place}"


def and_more(count: int) -> str:
    return f"and {count} more"


def curve_point(median: str, lower: str, upper: str) -> str:
    return f"Median {median}, from {lower} to {upper}"


def share_of_rows(share: float) -> str:
    return f"{percent(share)} of the rows"


def change_in(outcome: Outcome) -> str:
    return "Points from the average chance" if outcome.is_chance else f"Difference from the average {outcome.target}"
