"""How the explainers rank the columns, how far they agree, and how they are merged."""

from mamcr_core.catalogue.figures import share_words
from mamcr_core.catalogue.wording import sentence
from mamcr_core.facts.agreement import ExplainerLikeness, FirstPlace, TopHalf
from mamcr_core.text import amount, listing, lower_first, percent

HEADING = "How the explainers were merged"
TITLE = "Explainers", "Each explainer asks its own question about a model. θ merges their answers."
TABS = {"ranks": "Ranks", "agreement": "Agreement", "merging": "From raw values to θ"}
DOWNLOAD_RAW, DOWNLOAD_THETA = "Download all raw values and shares as CSV", "Download each model's θ as CSV"
RANK_CHART = "How does each explainer rank the features, across the good models?"
MERGED_RANK_CHART = "How do the features rank once the explainers are merged?"
CLASS_RANK_CHART = "How does each class of good model rank the features?"
BORDA, THETA = "the Borda vote", "θ"
BY_BORDA, BY_THETA = "By the Borda vote", "By reliance (θ)"
TOP_HALF_CHART = "How often does each explainer put a feature in the top half?"
HOW_TO_READ_TOP_HALF = "Each cell is a share of the good models."
LIKENESS_CHART, TICK_TWO = "How far do the explainers agree with each other?", "Tick two explainers to compare them."
PATH_CHART = "How do one model's raw values become its θ?"
PATH_AXIS = "Each explainer's raw value, and below it the share"
RELIED_ON_BY_IT = "those that this model relies on most"
NO_VOTES = "Every ticked explainer abstains on this model. Choose another, or tick more explainers."


def rank_axis(*, by_class: bool) -> str:
    whose = "one class's" if by_class else "all the"
    return f"Each bar is {whose} good models, divided by the rank given"


def share_of_models(what: str, share: float) -> str:
    return f"{what} in {percent(share)} of the good models"


def in_top_half(explainer: str, share: float) -> str:
    return share_of_models(f"{explainer} puts it in the top half", share)


def raw_and_share(explainer: str, raw: float, share: float) -> str:
    return f"{explainer}: {amount(raw, 4)}, a share of {percent(share)}"


@sentence.register
def _first_place(fact: FirstPlace) -> str:
    shares = " to ".join(dict.fromkeys(map(share_words, (fact.estimate.low, fact.estimate.high))))
    if fact.are_classes:
        classes = listing([lower_first(label) for label in fact.voters], 8)
        return f"Among {classes} models, {fact.subject[0]} leads. It comes first in {shares} of them."
    return f"By {listing(fact.voters, 8)}, {fact.subject[0]} leads. It comes first in {shares} of the good models."


@sentence.register
def _top_half(fact: TopHalf) -> str:
    if not fact.subject:
        return "The explainers agree on which features are usually in the top half."
    (keenest, high), (coolest, low) = fact.sides
    return (
        f"The explainers disagree on {len(fact.subject)} of the {fact.columns} features. {keenest} puts "
        f"{fact.subject[0]} in the top half in {high:.0%} of the good models, and {coolest} in {low:.0%}."
    )


@sentence.register
def _likeness(fact: ExplainerLikeness) -> str:
    most, least, scale = f"{fact.estimate.high:.2f}", f"{fact.estimate.low:.2f}", "An overlap of 1 is the same order."
    if most == least:
        return f"The explainers' rankings overlap by {most}. {scale}"
    return (
        f"{listing(fact.subject)} rank the features most alike, with an overlap of {most}. "
        f"{listing(fact.furthest)} are least alike, at {least}. {scale}"
    )
