"""Topics, and the sentence that the first screen opens with."""

from collections.abc import Sequence

from mamcr_core.catalogue.figures import UNKNOWN, cost_share, cost_words, loss_label, loss_words
from mamcr_core.catalogue.wording import joined, phrase, sentence
from mamcr_core.facts.fact import Status
from mamcr_core.facts.topics import LeadingTopics, Standing, TopicWorth
from mamcr_core.text import listing, quoted

FINDING_TOPICS = "Fitting again without each topic, and with it alone"
THE_REST = "the rest"
LONGEST_PAIR = 50  # characters, of a name that is both its columns'
TABLE = "What is each topic worth?"
WITHOUT_IT, ALONE = "Cost to drop it", "Alone, it gives"
ABOUT_TOPICS = (
    "A topic is a set of columns that tell much the same. Both figures are shares of the best model's gain over "
    "guessing, and neither adds up over topics."
)
STANDINGS: dict[Standing | None, str] = {
    "needed": "Needed",
    "may be needed": "May be needed",
    "too few rows": "Too few rows to tell",
    "adds a little": "Adds a little",
    "replaceable": "Replaceable",
    "adds nothing": "Adds nothing we can see",
    None: UNKNOWN,
}

EDIT, NAME_THINGS = "Edit topics", "Name the units"
EDIT_HELP = "Add columns to join them to it. Those that you take out are sorted into topics of their own."
TOPIC, A_NEW_ONE, ITS_NAME, ITS_COLUMNS = "Topic", "(a new one)", "Its name", "Its columns"
APPLY, FIND_AGAIN = "Apply", "Undo my topics"


def in_two_topics(column: str) -> str:
    return f"{quoted(column)} is in two topics. A column can be in only one."


def topic_name(columns: Sequence[str], *, is_rest: bool = False) -> str:
    """Names a topic after its most telling column."""
    if is_rest:
        return THE_REST
    both = " + ".join(columns)
    is_short = len(columns) == 1 or (len(columns) == 2 and len(both) <= LONGEST_PAIR)
    return both if is_short else f"{columns[0]} + {len(columns) - 1} related"


@sentence.register
def _topic_worth(fact: TopicWorth) -> str:
    if fact.estimate is None:
        return f"No model without {fact.name} was searched for."
    verdict = {
        "needed": f"Good models need {fact.name}.",
        "may be needed": f"Good models may need {fact.name}.",
        "too few rows": f"There are too few rows to tell whether good models need {fact.name}.",
        "adds a little": f"Good models can do without {fact.name}, though it adds a little.",
        "replaceable": f"Other columns can take the place of {fact.name}.",
        "adds nothing": f"We see nothing that {fact.name} adds.",
    }[fact.standing or "needed"]
    return joined(
        verdict,
        f"Dropping it costs {cost_words(fact.estimate)}.",
        fact.stand_in and f"A good model without it turns most to {fact.stand_in}.",
        f"Alone, it gives {fact.alone.value:.0%} of the best model's gain." if fact.alone else None,
    )


def worth_in_a_line(fact: TopicWorth) -> str:
    loss = fact.estimate and loss_label(fact.estimate)
    return f"{STANDINGS[fact.standing]}: {fact.name}." + (f" Without it, {loss}." if loss else "")


@phrase.register
def _topic_worth_in_short(fact: TopicWorth) -> str:
    return STANDINGS[fact.standing]


@sentence.register
def _leading_topics(fact: LeadingTopics) -> str:
    first, cost = fact.subject[0], fact.estimate
    if fact.status != Status.FOUND:
        none = "No column" if fact.are_columns else "No topic"
        if cost.needed == "close":
            return f"{none} is surely needed, but {first} comes closest: dropping it costs {cost_share(cost)}."
        if fact.alone is None:
            return f"{none} is needed."
        return f"{none} is needed, but {first} tells most: alone, it gives {fact.alone:.0%} of the best model's gain."
    if len(fact.subject) > 1 and not fact.is_ahead:
        return f"Good models need {listing(fact.subject, 4)}."
    loss = loss_words(cost.in_units) if cost.in_units else None
    leaning = f"Good models lean most on {fact.leant_on}, but the hardest to do without"
    opening = leaning if fact.leant_on else "What matters most"
    return f"{opening} is {first}: without it, {loss or f'a model gives up {cost.value:.0%} of its gain'}."
