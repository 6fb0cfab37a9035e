"""Which sets of columns are enough."""

from collections.abc import Sequence

from mamcr_core.catalogue.figures import cost_words, outcome_words
from mamcr_core.catalogue.wording import joined, phrase, sentence
from mamcr_core.facts.enough import (
    BestOfSize,
    Constraint,
    Droppable,
    Replacement,
    Replacements,
    SetSearch,
    SmallestSet,
    WhatIf,
)
from mamcr_core.facts.fact import Cost, Status
from mamcr_core.facts.thresholds import MOST_IN_ONE_PLACE
from mamcr_core.text import capitalised, counted, listing, lower_first, percent

HEADING = "Which columns are enough"
TITLE = "Which columns are enough?", "A set of columns is enough when a good model uses nothing else."
SEARCHING = "Looking for more sets"
NO_SEARCH = "This audit holds no search for sets of columns."
REPLACEMENT_TABLE = "What can take the place of each?"
NEEDED_TABLE, ONE_OF = "Of which columns is at least one needed?", "At least one of"
SIZE_TABLE = "Which is the best set of each size?"
SIZE_CHART = "How good can a model be with each number of columns?"
HOW_TO_READ_SIZES = "Each line says what changes from the line above."
SETS_CHART, SETS_AXIS = "Which other sets of columns are enough?", "Set, and what its model gives up"
IN_MOST_SETS = "those in most sets"
WHAT_IF = "What if a model may use only these columns, or only one way?"
PICK_COLUMNS, PICK_ONE = "Columns that it may use", "Pick at least one column."
STOP_COLLECTING, HELD = "What can we stop collecting?", "Columns that we hold anyway"
TO_DROP, DROP_THEM = "Download the list", "Try this set below"
NAMES_IN_A_SET, NAMES_TO_DROP = 8, 40


def only_one_way(way: str) -> str:
    return f"The outcome only {way} with"


def allowed(epsilon: float) -> str:
    return f"A good model gives up at most {percent(epsilon)}"


def share_given_up(whole: str) -> str:
    return f"Share of {whole} that is given up"


def set_gives_up(number: int, cost: Cost) -> str:
    return f"Set {number} gives up {cost_words(cost)}"


def first_of(names: Sequence[str]) -> str:
    return listing(names) if len(names) < 3 else f"{names[0]} and {len(names) - 1} more"


def first_sets(shown: int, found: int) -> str:
    return f"The chart has the first {shown}." if shown < found else ""


@sentence.register
def _smallest_set(fact: SmallestSet) -> str:
    size, cost = len(fact.subject), fact.estimate
    if size == fact.columns:
        return "We found no smaller set of columns that is enough."
    verb = "may be" if cost.needed == "close" else "is" if size == 1 else "are"
    said = f"{size} of the {fact.columns} columns {verb} enough: {listing(fact.subject, NAMES_IN_A_SET)}."
    said = f"After a longer search, {said}" if fact.is_longer_search else said
    if cost.needed != "close":
        return said
    if not fact.safer:
        return joined(said, "There are too few rows to be sure." if cost.lacks_rows else "That is a close call.")
    added = listing([name for name in fact.safer if name not in fact.subject], NAMES_IN_A_SET)
    dropped = listing([name for name in fact.subject if name not in fact.safer])
    return f"{said} To be sure, {f'take {added} in place of {dropped}' if dropped else f'add {added}'}."


def what_can_go(fact: Droppable, most: int | None = None) -> list[str]:
    """Words how many columns can be dropped, which they are, and what that costs."""
    if not fact.subject:
        return [f"We found no {'other ' if fact.held else ''}column that a good model can do without."]
    is_one, can = len(fact.subject) == 1, "can" if fact.status == Status.FOUND else "can probably"
    return [
        f"A good model {can} do without {len(fact.subject)} of the {fact.columns} columns.",
        f"{'It is' if is_one else 'They are'} {listing(fact.subject, most or NAMES_TO_DROP)}.",
        f"Dropping {'it' if is_one else 'them all'} costs {cost_words(fact.estimate)}.",
    ]


@sentence.register
def _droppable(fact: Droppable) -> str:
    return joined(*what_can_go(fact))


@sentence.register
def _best_of_size(fact: BestOfSize) -> str:
    return f"A model with only {listing(fact.subject, NAMES_IN_A_SET)} gives up {cost_words(fact.estimate)}."


@sentence.register
def _replacements(fact: Replacements) -> str:
    (name,) = fact.subject
    if fact.ways:
        return joined(
            *(f"In the smallest set, {_way(way)} can take the place of {name}{_then(way)}" for way in fact.ways)
        )
    return f"We found nothing to take the place of {name}. {_why_none(fact)}"


@phrase.register
def _replacements_in_short(fact: Replacements) -> str:
    return joined(*(f"{_way(way)}{_then(way)}" for way in fact.ways)) or f"Nothing that we found. {_why_none(fact)}"


def _way(way: Replacement) -> str:
    return " with ".join(way.columns)


def _then(way: Replacement) -> str:
    also = f", and then {listing(way.also_replaces)} can go too" if way.also_replaces else ""
    return f"{also}. That whole set gives up {cost_words(way.cost)}."


def _why_none(fact: Replacements) -> str:
    if fact.is_in_every_set:
        return "It is needed." if fact.needed == "yes" else "It may be needed."
    return f"The good models without it use more than {MOST_IN_ONE_PLACE} other columns for it."


@sentence.register
def _set_search(fact: SetSearch) -> str:
    found = f"We tried {counted(fact.models or 0, 'set')} of columns, and list {fact.enough} that may be enough."
    if fact.status == Status.RULED_OUT:
        return f"{found} That settles every set at this ε."
    return f"{found} There may be others, and smaller ones."


@sentence.register
def _what_if(fact: WhatIf) -> str:
    cost, columns = fact.estimate, counted(len(fact.subject), "column")
    shapes = listing([_constraint(each) for each in fact.constraints], 8)
    held = f"In it, {outcome_words(fact.outcome)} {shapes}." if shapes else None
    if not fact.beats_guessing:
        return joined(f"Not enough. With {columns}, we found no model that beats guessing.", held)
    likely = "probably enough" if cost.value <= cost.epsilon else "probably not enough"
    verdict = {"no": "enough", "yes": "not enough", "close": f"{likely}, but a close call"}[cost.needed]
    return joined(
        f"{capitalised(verdict)}. With {columns}, a model gives up {cost_words(cost)}.",
        f"A good model may give up {percent(cost.epsilon)}.",
        held,
    )


def which_model(fact: WhatIf) -> str:
    return f"It is {fact.model} ({lower_first(fact.model_class)}), with {fact.label} {fact.score:.3f}."


def _constraint(each: Constraint) -> str:
    step = " from “{}” to “{}”".format(*each.step) if each.step else ""
    return f"only {'rises' if each.rises else 'falls'} with {each.column}{step}"
