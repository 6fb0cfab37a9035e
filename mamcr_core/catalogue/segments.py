"""What differs between segments or periods."""

from collections.abc import Sequence

from mamcr_core.catalogue.figures import (
    NEED_WORDS,
    UNKNOWN,
    condition_label,
    conditions_words,
    cost_cell,
    cost_words,
    term_words,
)
from mamcr_core.catalogue.wording import joined, sentence
from mamcr_core.facts.condition import Condition
from mamcr_core.facts.fact import Cost, Estimate
from mamcr_core.facts.segments import (
    DiffersBy,
    NoSegmentDifference,
    SegmentDifference,
    SegmentScores,
    UncertainSegments,
)
from mamcr_core.text import capitalised, counted, listing

HEADING = "For whom, and when"
TITLE = "Is it the same for everyone, and at all times?", "The same models and held-out rows, one segment at a time."
TABS = {"segments": "Segments and periods", "weak_spots": "Weak spots"}
SEARCHING, READING = "Looking for segments that differ", "Reading the audit on each segment"
SPLIT_BY = "Split the rows by"
NO_ROWS = "A new split needs the table's rows, and this audit was saved without them."
# Why the rows cannot be split by a column.
IS_THE_TARGET, HOLDS_IDS, NO_SUCH_COLUMN = "it is the target", "it holds ids", "the audit has no such column"
ROWS, SCORE = "Rows", "Loss of guessing saved"
ABOUT_NEED = (
    "Each cost is the share of the best model's gain within the segment that is lost without the feature. "
    "≠ marks a feature that differs beyond chance."
)
ABOUT_RELIANCE = (
    "We shuffled each feature within the segment. A cell is its share of how far that moves the predictions, "
    "from the least to the most among a few good models."
)
ABOUT_THE_SCORES = "Each dot is the best model's gain over guessing the average of those rows, with its interval."
ABOUT_THE_CURVES = (
    "Each chart shows how the prediction differs from its average in that segment. The line is the typical one of a "
    "few good models, and the band is their range. Rings show the observed outcome."
)


def segment_label(where: Condition) -> str:
    """Words a segment without its column, to head a table's column or to fill a cell of a CSV file."""
    if where.is_negated:
        return "(other values)"
    return "(blank)" if where.is_blank else where.labels[0] if where.labels else condition_label(where)


def score_title(column: str) -> str:
    return f"How well does the best model do, by {column}?"


def need_title(column: str) -> str:
    return f"What is needed in each segment of {column}?"


def reliance_title(column: str) -> str:
    return f"What is relied on in each segment of {column}?"


def feature_cell(name: str, *, differs: bool) -> str:
    return f"{name} ≠" if differs else name


def rows_cell(rows: int, *, are_few: bool) -> str:
    return f"{rows:,} (few, so uncertain)" if are_few else f"{rows:,}"


def score_cell(score: Estimate | None) -> str:
    return UNKNOWN if score is None else f"{score.value:z.0%} ({score.low:z.0%} to {score.high:z.0%})"


def need_cell(cost: Cost | None) -> str:
    return "uncertain" if cost is None else f"{NEED_WORDS[cost.needed]}: {cost_cell(cost)}"


@sentence.register
def _difference(fact: SegmentDifference) -> str:
    name = term_words(fact.subject[0], fact.part)
    first, second = _places(fact.where)
    said = {
        "stronger": f"The effect of {name} is stronger {first} than {second}.",
        "opposite": f"The effect of {name} goes one way {first}, and the opposite way {second}.",
        "absent": f"We found an effect of {name} {first}, but none {second}.",
        "otherwise": f"The effect of {name} has a different shape {first} than {second}.",
        "needed": f"A good model needs {name} {first}, but not {second}.",
    }[fact.how]
    costs = "Doing without it costs {} in the first, and {} in the second."
    return joined(said, costs.format(*map(cost_words, fact.costs)) if fact.costs else None)


@sentence.register
def _differs_by(fact: DiffersBy) -> str:
    effects = "effect of {} changes" if len(fact.subject) == 1 else "effects of {} change"
    said = f"The {effects.format(listing(fact.subject))} with {listing(fact.columns)}."
    return f"{said} We found that among the pairs. These segments do not show how." if fact.is_only_a_pair else said


@sentence.register
def _no_difference(fact: NoSegmentDifference) -> str:
    if not fact.features:
        if fact.feature:
            return f"This audit does not compare the effect of {fact.feature} between segments."
        return (
            f"There is too little to compare between {f'the segments of {fact.column}' if fact.column else 'segments'}."
        )
    if fact.feature:
        said = f"We found no split that clearly changes the effect of {fact.feature}."
    else:
        between = f"the segments of {fact.column}" if fact.column else "segments"
        said = f"We found no feature whose effect clearly differs between {between}."
    return joined(
        said,
        f"We tested {counted(fact.features, 'feature')}."
        if fact.column
        else f"We tried splits by {counted(fact.columns, 'column')}.",
        "The test is in log-odds, so an effect can still differ in percentage points." if fact.in_log_odds else None,
    )


@sentence.register
def _scores(fact: SegmentScores) -> str:
    (first, second), (least, most) = _places(fact.where), map(score_cell, fact.scores)
    return joined(
        f"{capitalised(first)}, the best model saves {least} of the loss of guessing.",
        f"{capitalised(second)}, it saves {most}.",
        "The other segments that we could score lie between." if fact.segments > 2 else None,
    )


@sentence.register
def _uncertain(fact: UncertainSegments) -> str:
    where = f"where {fact.subject[0]} is {listing(list(map(_value, fact.where)), 6, 'or')}"
    if fact.are_small:
        return f"There are too few rows to say much {where}."
    return f"The best model does not surely beat guessing {where}, so we give no costs there."


def _places(where: Sequence[Condition]) -> tuple[str, str]:
    """Words two segments of one column, so that the column is named once."""
    first = f"{where[0].column} is {_value(where[0])}" if where[0].is_negated else conditions_words(where[:1])
    return f"where {first}", f"where it is {_value(where[1])}"


def _value(where: Condition) -> str:
    return "one of its rarer values" if where.is_negated else condition_label(where)
