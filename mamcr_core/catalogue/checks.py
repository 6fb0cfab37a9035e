"""Whether the ranges hold for fresh models, and whether the merged order picks useful columns."""

from mamcr_core.catalogue.wording import joined, sentence
from mamcr_core.facts.checks import OrderCheck, RangeCheck
from mamcr_core.text import counted, lower_first, percent

HEADING = "Checks of the audit itself"
COVERAGE_CHART = "Do the ranges hold for fresh models?"
NO_FRESH_MODEL = "No fresh model is good at this ε, so the ranges cannot be checked. Widen ε in the sidebar."
ABOUT_OUTSIDERS = (
    "Fresh models come within ε, but neither the sampling nor the search for the ends made them. Some have other "
    "settings and lack some columns. The rest were moved in random directions. One that lies outside a range shows "
    "that the range is too short."
)
ABOUT_FRESH = (
    "Fresh models were sampled like the good models, but took no part in the ranges. With r models in a range, chance "
    "alone leaves a fresh one inside it (r − 1)/(r + 1) of the time. So a few misses are to be expected."
)
ORDER_CHART = "Does MAMCR's order find the useful features first?"
ORDER_AXIS = "Features included, most important first"
MERGES_ALL = "MAMCR's order here merges all the explainers that were computed."
LACKS_INCLUSION = (
    "The check of the features' order is not included. It needs the table's rows. To keep it in the report and the "
    "saved audit, run the audit with every question (--full)."
)


def fresh_model(model_class: str) -> str:
    return f"A fresh {lower_first(model_class)} model"


@sentence.register
def _range_check(fact: RangeCheck) -> str:
    share = "All" if fact.estimate.value == 1 else f"{percent(min(fact.estimate.value, 0.999))} of"
    inside = f"We tried {counted(fact.models, 'fresh model')}. {share} the values of θ fall inside the ranges."
    if fact.expected is not None:
        return f"{inside} By chance alone, {percent(fact.expected)} would."
    if (miss := fact.escape) is None:
        return inside
    return (
        f"{inside} {fresh_model(miss.model_class)} escapes furthest. It gives {fact.subject[0]} "
        f"{percent(miss.theta)}, where the range is {percent(miss.lower)} to {percent(miss.upper)}."
    )


@sentence.register
def _order_check(fact: OrderCheck) -> str:
    return joined(
        f"Averaged over these steps, MAMCR's order gives {fact.label} {fact.estimate.value:.3f}.",
        fact.rival and "The best single explainer, {}, gives {:.3f}.".format(*fact.rival),
        "That difference is within the noise of one score." if fact.is_within_noise else None,
    )
