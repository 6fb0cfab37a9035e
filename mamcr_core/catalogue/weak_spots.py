"""Where the models do badly."""

from mamcr_core.catalogue.figures import UNKNOWN, change_words, conditions_words, outcome_words
from mamcr_core.catalogue.wording import joined, phrase, sentence
from mamcr_core.facts.weak_spots import Misses, NoWeakSpot, WeakSpot
from mamcr_core.text import amount, counted

HEADING = "Where the models do badly"
SEARCHING = "Looking for weak spots"
NO_ROWS = "Weak spots need the table's rows, and this audit was saved without them."
TABLE, RATIO = "Which spots are worst?", "Loss against the other rows'"
HOW = "Half of the held-out rows chose each spot. Its figures come from the other half."


def whose(fact: WeakSpot) -> str:
    return "our best" if fact.to_the_best is None else "yours"


def bias_cell(fact: WeakSpot) -> str:
    """Words the mean prediction less the mean outcome, with its interval."""
    if fact.misses is None:
        return UNKNOWN
    outcome, bias = fact.misses.outcome, fact.misses.bias
    low, high = (amount(end * (100 if outcome.is_chance else 1), 2) for end in (bias.low, bias.high))
    return f"{change_words(outcome, bias.value)} ({low} to {high})"


@sentence.register
def _weak_spot(fact: WeakSpot) -> str:
    where, ratio = f"where {conditions_words(fact.where)} ({counted(fact.rows or 0, 'row')})", fact.estimate
    if fact.to_the_best is None:
        said = (
            f"The best model does worse {where}. Its loss there is {ratio.value:.1f} times that of the other rows "
            f"({ratio.low:.1f} to {ratio.high:.1f})."
        )
    else:
        said = f"Your model does worse than our best {where}. Its loss there is {fact.to_the_best:.1f} times ours."
    return joined(said, _errors(fact.misses), _bias(fact.misses)) if fact.misses else said


@phrase.register
def _weak_spot_in_short(fact: WeakSpot) -> str:
    return f"{fact.estimate.value:.1f} times ({fact.estimate.low:.1f} to {fact.estimate.high:.1f})"


@sentence.register
def _no_weak_spot(fact: NoWeakSpot) -> str:
    beyond = "an outcome that is a close call" if fact.has_classes else "errors that merely grow with the outcome"
    return f"We found no simple segment in which the best model surely does badly. We do not count {beyond}."


def _errors(misses: Misses) -> str | None:
    if not misses.errors:
        return None
    said = "It misses by {} on average there, against {} elsewhere.".format(
        *(amount(each, 2) for each in misses.errors)
    )
    relative = "That is {:.0%} of the mean outcome, against {:.0%}."
    return joined(said, relative.format(*misses.relative) if misses.relative else None)


def _bias(misses: Misses) -> str:
    bias = misses.bias
    if bias.low <= 0 <= bias.high:
        return "We found no bias up or down there."
    size, way = change_words(misses.outcome, abs(bias.value)), "high" if bias.value > 0 else "low"
    return f"On average it puts {outcome_words(misses.outcome)} {size} too {way} there."
