"""Which features act together."""

from mamcr_core.catalogue.figures import NEED_WORDS, NO_COST, cost_words, outcome_words, term_words
from mamcr_core.catalogue.wording import joined, phrase, sentence
from mamcr_core.facts.fact import Outcome, Status
from mamcr_core.facts.pairs import Interaction, Interactions, InteractionsLead, NoPair, UnscreenedFeatures
from mamcr_core.text import capitalised, listing, percent

HEADING = "Which features act together"
TABLE, COST = "What is each pair worth?", "Cost of keeping them apart"
HOW_TO_READ = "In each chart, a line or dot is the typical one of a few good models, and a band or bar is their range."


def chart_title(along: str, other: str) -> str:
    return f"How does {along} act on each side of {other}?"


def height_title(outcome: Outcome, *, has_levels: bool) -> str:
    if not has_levels:
        return f"Change in {outcome_words(outcome)}"
    return capitalised(outcome_words(outcome)) if outcome.is_chance else f"Predicted {outcome.target}"


def point_where(point: str, where: str) -> str:
    return f"{point}, where {where}"


def names_of(fact: Interaction) -> list[str]:
    """Words the two columns of a pair."""
    return list(map(term_words, fact.subject, fact.parts))


@sentence.register
def _interactions(fact: Interactions) -> str:
    does = (
        "is as good as any that we tried" if fact.estimate.high < NO_COST else f"gives up {cost_words(fact.estimate)}"
    )
    cost = f"A model that only adds up each feature's own effect {does}."
    if fact.status != Status.FOUND:
        both = " and ".join(term_words(*each) for each in fact.trace)
        trace = f"Its errors do show a trace of an interaction of {both}." if both else None
        return joined("We found no interaction that surely improves predictions.", cost, trace)
    opening = {
        "yes": "Some interaction is needed.",
        "close": "Interactions help, and may be needed.",
        "no": "Interactions help a little, but a good model can do without them.",
    }
    return joined(
        opening[fact.estimate.needed], cost, None if fact.pairs else "We found no single pair that surely helps."
    )


@sentence.register
def _interaction(fact: Interaction) -> str:
    both, cost = " and ".join(names_of(fact)), fact.estimate
    copies = listing([term_words(*each) for each in fact.near_copies])
    need = {"yes": "is needed", "close": "helps, and may be needed", "no": "helps a little, but is not needed"}
    return joined(
        f"The interaction of {both} {need[cost.needed]}."
        if fact.status == Status.FOUND
        else f"We are not sure that the interaction of {both} helps.",
        f"A model that keeps them apart gives up {cost_words(cost)}.",
        f"It also keeps {copies} from standing in for either." if copies else None,
    )


@phrase.register
def _interaction_in_short(fact: Interaction) -> str:
    return NEED_WORDS[fact.estimate.needed]


@sentence.register
def _lead(fact: InteractionsLead) -> str:
    return (
        f"A model with interactions beats the audit's best by {percent(fact.estimate.value)}, so these costs are "
        "measured from it. The audit's other findings may understate the features that interact."
    )


@sentence.register
def _unscreened(fact: UnscreenedFeatures) -> str:
    return f"We looked for pairs among the {fact.screened} leading features, and left out the other {fact.left_out:,}."


@sentence.register
def _no_pair(fact: NoPair) -> str:
    return f"We found no pair with {fact.subject[0]} that surely helps."
