"""The way in which a column acts."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import floor, log10

from mamcr_core.catalogue.figures import (
    UNKNOWN,
    change_words,
    conditions_words,
    good_models,
    level_words,
    outcome_words,
)
from mamcr_core.catalogue.wording import joined, phrase, sentence
from mamcr_core.facts.condition import Condition
from mamcr_core.facts.effects import Course, CurveSpan, Direction, Disputes, Effect, Place
from mamcr_core.facts.fact import Estimate, Outcome
from mamcr_core.facts.thresholds import GENERAL_USE, RARE_LABEL
from mamcr_core.text import NAMES_LISTED, amount, capitalised, listing, percent

MOST_IN_A_CELL = 3  # places. A curve with more turns is told by its lowest and highest
HEADING = "Which way each feature acts"
TITLE = "Does more of it raise or lower the outcome?", "These curves describe the good models, not causes."
TABS = {"alone": "One at a time", "pairs": "In pairs"}
NO_CURVES = "This audit has no curves at this ε."
NO_PAIRS = "Pairs need the table's rows, and an audit without the paper preset."
ANY_CLASS = "(the class that each moves most)"
DOWNLOAD = "Download all curves as CSV"
DIRECTION_WORDS: dict[Direction, str] = {
    "rises": "↗ rises",
    "falls": "↘ falls",
    "bends": "∿ bends",
    "differs": "by label",
    "depends": "⤧ depends",
    "flat": "– flat",
    "disputed": "⇅ disputed",
    "unclear": "? unclear",
}


def show_all(count: int) -> str:
    return f"Show all {count} features"


def labels_drawn(count: int, total: int) -> str:
    return f"The chart has the {count} most extreme of {total:,} labels." if count < total else ""


def chart_title(column: str, part: str, where: Condition | None) -> str:
    name = _name(column, part)
    return f"How does {name} act where {conditions_words([where])}?" if where else f"How does {name} act?"


def how_to_read(outcome: Outcome, *, has_own: bool) -> str:
    unit = "percentage points" if outcome.is_chance else f"the units of {outcome.target}"
    return joined(
        f"Each chart shows how the prediction differs from its average, in {unit}.",
        "The line or dot is the typical good model. The band shows how far we found that a good model can go.",
        "Rings show the observed outcome, and grey bars show where the rows lie.",
        "Green is your model." if has_own else None,
    )


@sentence.register
def _effect(fact: Effect) -> str:
    subject, name = outcome_words(fact.outcome), _name(fact.subject[0], fact.part)
    if fact.direction == "flat":
        return f"In the typical good model, {subject} hardly changes with {name}."
    if fact.direction == "unclear":
        return f"We found no clear effect of {name}. What the models show could be the luck of these rows."
    if fact.direction == "disputed":
        low, high = (_at(place, name) for place in fact.courses[0].places)
        return (
            f"The good models disagree on {name}. In {fact.agreeing} of the {fact.models}, {subject} is higher {high} "
            f"than {low}. In {fact.opposed} it is lower."
        )
    return joined(*step_by_step(fact))


def step_by_step(fact: Effect) -> list[str]:
    """Words an effect that has courses: first its levels, and then each thing that qualifies them."""
    assert fact.estimate and fact.models
    said = [
        *_levels_and_asides(fact),
        _few_rows(fact),
        _in_the_rows(fact) if fact.rows_differ else None,
        f"{capitalised(good_models(fact.agreeing, fact.models))} agree{'s' if fact.models == 1 else ''}.",
        f"The difference is typically {_size(fact.outcome, fact.estimate)}.",
        "Yet we could build a model that is as good and goes the other way." if fact.can_be_reversed else None,
    ]
    return [each for each in said if each]


@phrase.register
def _effect_in_short(fact: Effect) -> str:
    return DIRECTION_WORDS[fact.direction]


def what_it_does(fact: Effect) -> str:
    """Words the courses of an effect that has some, without the count of models."""
    return joined(*_levels_and_asides(fact))


def _levels_and_asides(fact: Effect) -> list[str | None]:
    name, subject = _name(fact.subject[0], fact.part), outcome_words(fact.outcome)
    if side := fact.courses[0].where:
        sides = (
            f"Where {conditions_words([each.where])}, {_course(fact, each, 'it')}."
            for each in fact.courses
            if each.where
        )
        return [f"How {name} acts on {subject} depends on {side.column}.", *sides]
    said = f"{_course(fact, fact.courses[0], subject)}."
    return [
        capitalised(said) if fact.outcome.is_chance else said,
        f"Where {name} is blank, it is {_level(fact, fact.blank)}." if fact.blank else None,
        f"That is with {listing(fact.companions, 3)} changing too." if fact.companions else None,
    ]


@dataclass(frozen=True)
class EffectCell:
    """An effect as the first screen shows it: the levels that it passes, their places, and a remark."""

    levels: str
    places: str
    remark: str = ""
    name: str = ""  # of the column, or of a date's part, where the row does not say it


def effect_cell(fact: Effect, *, names_its_class: bool, names_its_column: bool = False) -> EffectCell:
    """Words an effect for the first screen. Among several classes, it says of which one."""
    if not fact.courses or fact.direction == "disputed":
        alone = {"flat": "Hardly any", "disputed": "Good models disagree"}
        return EffectCell("", "", alone.get(fact.direction, "None that is clear"))
    course = fact.courses[0]
    if course.where:
        return EffectCell("", "", f"Depends on {course.where.column}")
    if course.places[0].level is None:
        return EffectCell("", "", what_it_does(fact))
    assert fact.models
    if len(course.places) > MOST_IN_A_CELL:
        by_level = sorted(course.places, key=lambda place: place.level or 0)
        course = Course("uneven", (by_level[0], by_level[-1]), starts_up=True)
    remarks = [
        f"for “{fact.outcome.label}”" if names_its_class else None,
        "unevenly" if course.shape == "uneven" else None,
        f"in {fact.agreeing} of {fact.models} models" if fact.agreeing < GENERAL_USE * fact.models else None,
    ]
    *first, last = (_level(fact, place) for place in course.places)
    levels = " → ".join([*(level.partition(" in ")[0] for level in first), last])
    name = _name(fact.subject[0], fact.part) if names_its_column else fact.part
    places = " → ".join("others" if place.is_rest else _values(place, 2) for place in course.places)
    return EffectCell(levels, places, "; ".join(filter(None, remarks)), name)


@sentence.register
def _disputes(fact: Disputes) -> str:
    if fact.subject:
        return f"The good models disagree on the direction of {listing(fact.subject, 8)}."
    if fact.dissented:
        return (
            "We found no real dispute about the direction of any column. "
            f"A few good models go the other way on {listing(fact.dissented, 8)}."
        )
    return "None of the good models goes the other way on a column that acts."


@sentence.register
def _curve_span(fact: CurveSpan) -> str:
    assert fact.estimate
    where = f" where {conditions_words([fact.where])}" if fact.where else ""
    return (
        f"From lowest to highest, {_name(fact.subject[0], fact.part)} typically moves {outcome_words(fact.outcome)} by "
        f"{_size(fact.outcome, fact.estimate)}{where}."
    )


def _name(column: str, part: str) -> str:
    return f"the {part} of {column}" if part else column


def _course(fact: Effect, course: Course, subject: str) -> str:
    """Words one course as a clause that starts with the given subject."""
    name, places = _name(fact.subject[0], fact.part), course.places
    first = places[0]
    if course.shape == "uneven":
        lowest, highest = (_values(it) + ("" if it.level is None else f" ({_level(fact, it)})") for it in places)
        return f"{subject} is lowest where {name} is {lowest} and highest at {highest}, with ups and downs on the way"
    if _is_a_contrast(course):
        if first.level is None:
            low, high = places if course.starts_up else places[::-1]
            return f"{subject} is higher {_at(high, name)} than {_at(low, 'it')}"
        named, other = _named_first(course)
        return (
            f"{subject} is {_level(fact, named)} {_at(named, name)}, against {_level(fact, other)} {_at(other, 'it')}"
        )
    verbs = [("rises", "falls")[(move + (not course.starts_up)) % 2] for move in range(len(places) - 1)]
    said = f"{subject} {'first ' if len(verbs) > 1 else ''}{verbs[0]} with {name}, "
    start, end = _stop(fact, first), _stop(fact, places[1])
    said += f"between {start} and {end}" if first.level is None else f"from {start} to {end}"
    later = [f"{verb} to {_stop(fact, place)}" for verb, place in zip(verbs[1:], places[2:], strict=True)]
    return f"{said}. Then it {', and '.join(later)}" if later else said


def _is_a_contrast(course: Course) -> bool:
    """Tells whether it sets labels against each other, as a yes/no column does too."""
    first, last = course.places[0], course.places[-1]
    return course.shape == "labels" or (not first.is_number and first.share + last.share > 0.999)


def _named_first(course: Course) -> tuple[Place, Place]:
    low, high = course.places if course.starts_up else course.places[::-1]
    return (low, high) if high.is_rest else (high, low)


def _level(fact: Effect, place: Place) -> str:
    assert fact.estimate and place.level is not None
    return level_words(fact.outcome, place.level, abs(fact.estimate.value))


def _stop(fact: Effect, place: Place) -> str:
    return _values(place) if place.level is None else f"{_level(fact, place)} at {_values(place)}"


def _values(place: Place, most: int = NAMES_LISTED) -> str:
    shown = (
        "blank" if value is None else label if place.is_number else f"“{label}”"
        for label, value in zip(place.labels, place.values, strict=True)
    )
    return listing(list(shown), most, "or")


def _at(place: Place, name: str) -> str:
    return "elsewhere" if place.is_rest else f"where {name} is {_values(place)}"


def _observed(fact: Effect, places: Sequence[Place]) -> list[str]:
    assert fact.estimate
    seen = (place.observed for place in places)
    return [UNKNOWN if each is None else level_words(fact.outcome, each, fact.estimate.value) for each in seen]


def _in_the_rows(fact: Effect) -> str:
    """Gives the observed outcome at the places, in the order in which the effect's sentence names them."""
    course = fact.courses[0]
    if _is_a_contrast(course):
        return "In the rows themselves it is {} against {}.".format(*_observed(fact, _named_first(course)))
    return f"In the rows themselves it goes from {' to '.join(_observed(fact, course.places))}."


def _few_rows(fact: Effect) -> str | None:
    """Says so where a label that is quoted is rare. A point on a fine scale always is, and means its surroundings."""
    course = fact.courses[0]
    labels = [each for each in (*course.places, fact.blank) if each and (None in each.values or not each.is_number)]
    rarest = min(labels, key=lambda place: place.share, default=None)
    if rarest is None or rarest.share >= RARE_LABEL or course.where:
        return None
    return f"Only {percent(max(rarest.share, 0.001))} of the rows are {_values(rarest)}."


def _size(outcome: Outcome, size: Estimate) -> str:
    """Words a size with its range over the models, such as "13 points (2 to 29 by model)"."""
    decimals = 1 - floor(log10(max(abs(size.low), abs(size.high)) or 1))
    low, high = (amount(round(end, decimals) * (100 if outcome.is_chance else 1)) for end in (size.low, size.high))
    typical = change_words(outcome, round(size.value, decimals) or size.value)
    return typical if low == high else f"{typical} ({low} to {high} by model)"
