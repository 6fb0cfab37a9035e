"""What became of a table's columns, and why. A lower-case text is a clause, which a sentence here completes."""

from collections.abc import Mapping, Sequence

from mamcr_core.catalogue.wording import joined, phrase, sentence
from mamcr_core.facts.table import LeftOut, TableNote
from mamcr_core.text import capitalised, counted, listing, quoted, quoted_listing


@sentence.register
def _note(fact: TableNote) -> str:
    return fact.text


@sentence.register
def _left_out(fact: LeftOut) -> str:
    return left_out(fact.subject[0], fact.why)


@phrase.register
def _why_left_out(fact: LeftOut) -> str:
    return fact.why


def left_out(column: str, why: str) -> str:
    return f"{quoted(column)} is left out: {why}."


def with_example(text: str, cells: str) -> str:
    return f"{text} For example: {cells}." if cells else text


def as_sentence(clause: str) -> str:
    return f"{capitalised(clause)}." if clause else ""


# Why a column is left out

CHOSEN = "you chose not to use it"
HAS_A_ROLE = {
    "entity": "it says which rows belong together",
    "weight": "it holds the sample weights",
    "scores": "it holds your model's scores",
}
EMPTY = "it is empty"
CONSTANT = "it is constant, with the same value in every row"
ROW_NUMBERS = "it holds row numbers"
SERIAL_NUMBERS = "it looks like an identifier, since its numbers form a run and never repeat"
NAMED_AS_AN_ID = "it looks like an identifier or a name, by its heading and its many values"
FREE_TEXT = "it is free text, which the models cannot read"


def mostly_distinct(distinct: int, rows: int) -> str:
    return f"it looks like an identifier or a name, with {distinct:,} different values in {rows:,} rows"


def leak(sign: str, *, is_sure: bool) -> str:
    return f"it is {'a' if is_sure else 'probably a'} leak, since it {sign}"


def joined_leak(columns: Sequence[str]) -> str:
    return f"it is a leak, since {quoted_listing(columns)} together spell out the target"


def parts_of_a_total(columns: Sequence[str]) -> str:
    return f"it is a leak, since {quoted_listing(columns)} add up to the target"


# Signs of a leak, each to follow a column's name

RECODES = "only recodes the target"
CUTS_INTO_RANGES = "only cuts the target into ranges"
MARKS_THE_ZEROS = "marks exactly the rows where the target is 0"
_MARKS = {"blank": "is blank", "filled": "is filled", "zero": "is zero or blank", "usual": "has its usual value"}


def completes_a_formula(others: Sequence[str]) -> str:
    return f"gives the target together with {quoted_listing(others)}" if others else "is the target in nearly every row"


def weak_ranges(share: float) -> str:
    return f"cuts the target into ranges, but alone explains only {max(share, 0):.0%} of it"


def gives_away(mark: str | None, label: str, wrong: int) -> str:
    """Words how a column spells out the classes: by a mark where the target has this label, or else by its labels."""
    but_for = f", in all but {counted(wrong, 'row')}" if wrong else ""
    if mark is None:
        return f"has labels that each belong to one class of the target{but_for}"
    return f"{_MARKS[mark]} {'where' if wrong else 'exactly where'} the target is {quoted(label)}{but_for}"


def stops_at(label: str) -> str:
    return f"looks like a time that stops when the target turns {quoted(label)}"


# Notices of leaks

USE_IT, YES_USE_IT, NO_LEAVE_IT_OUT = "Use it", "Yes, use it", "No, leave it out"


def known_before(column: str, sign: str) -> str:
    return f"Is {quoted(column)} known before the outcome? It {sign}, so it is left out until you say so."


def possible_leak(columns: Sequence[str], sign: str | None, *, in_doubt: bool) -> str:
    """Words the sign that some features share. Without one, they are the terms of a formula for the target."""
    names, (each, them) = quoted_listing(columns), ("each", "them") if len(columns) > 1 else ("it", "it")
    if sign is None:
        found = f"the target can be worked out exactly from {names}"
    else:
        found = f"each of {names} {sign}" if len(columns) > 1 else f"{names} {sign}"
    return joined(
        f"Possible leak: {found}.", f"Is {each} known before the outcome?" if in_doubt else f"You kept {them}."
    )


def audit_without(count: int) -> str:
    return "Audit without them" if count > 1 else "Audit without it"


def may_be_derived(column: str | None, remark: str) -> str:
    return f"{quoted(column) if column else 'It'} {remark}. Leave it out if it was worked out from the target."


# Why a column is taken for the entity

SHARED_STEMS = "values with the same stem mark rows that are alike"
NAMES_AN_INDIVIDUAL = "it names an individual"
REPEATED_ID = "it is an identifier that repeats"


def fixes_columns(columns: Sequence[str]) -> str:
    return f"they have the same {quoted_listing(columns, 3)}"


# Notices of structure, and the buttons that reverse each

MAKE_IT_A_FEATURE = "Make it an ordinary feature"
NO_MAKE_IT_A_FEATURE, YES_KEEP_TOGETHER = "No, make it a feature", "Yes, keep them together"
BEND_FREELY, NO_ORDER = "Let it bend freely", "They have none"
USE_AS_NUMBERS, KEEP_APART = "Use them as numbers", "Keep them apart"


def kept_together(column: str, why: str, *, in_doubt: bool) -> str:
    asked = "Will new rows bring new values of it?" if in_doubt else ""
    return joined(f"The rows of each {quoted(column)} are kept together, since {why}.", asked)


def stiff_trend(column: str, pieces: int, traced: str) -> str:
    shape = "is a straight line" if pieces == 1 else f"has only {pieces} pieces"
    return (
        f"The trend of {quoted(column)} {shape}. A finer one would stand in for {quoted(traced)}, on known dates only."
    )


def has_an_order(column: str) -> str:
    return f"The labels of {quoted(column)} have an order."


def used_as_labels(column: str) -> str:
    return f"The numbers in {quoted(column)} are used as labels, since neighbouring ones act quite differently."


def joined_dummies(columns: Sequence[str], name: str) -> str:
    return f"{quoted_listing(columns)} exclude each other, so they are one feature: {quoted(name)}."


# Other notices of features


def blanks(columns: Sequence[str], label: str | None) -> str:
    """Words what becomes of blanks: a category with this label, or else a part of a number's own feature."""
    where = f"Blanks in {quoted_listing(columns)}" if columns else "Blanks"
    if label:
        return f"{where} form a category of their own, {label}."
    return f"{where} are kept apart from the other values, as part of the same feature."


def date_parts(columns: Sequence[str]) -> str:
    return (
        f"In {quoted_listing(columns)}, a date is one feature with several parts: "
        "a trend and, where they vary, the month, weekday and hour."
    )


def twins(originals: Mapping[str, str]) -> str:
    pairs = [f"{quoted(first)} and {quoted(twin)}" for twin, first in list(originals.items())[:5]]
    more = "".join(f" So do {pair}." for pair in pairs[1:])
    return f"{pairs[0]} hold the same information, so either can stand in for the other.{more}"


def wild_values(columns: Sequence[str], *, are_capped: bool) -> str:
    effect = "Their pull on the models is capped." if are_capped else "They can dominate a regression."
    return f"A few values of {quoted_listing(columns)} lie very far from the rest. {effect} Check that they are real."


def withheld(columns: Sequence[str]) -> str:
    return (
        f"No model uses the values of {quoted_listing(columns)}, since too few individuals share them or differ in "
        "them. A model that did would give those individuals away."
    )


# Notices of the target and the rows


def rows_without_a_target(count: int) -> str:
    return f"Left out {counted(count, 'row')} with no value for the target."


def rows_without_weight(count: int) -> str:
    return f"Left out {counted(count, 'row')} with a sample weight of 0."


def rows_of_rare_classes(count: int, fewest: int, noun: str) -> str:
    return f"Left out {counted(count, 'row')} of classes that are too rare to split, with fewer than {fewest} {noun}."


def few_numbers(target: str, distinct: int, *, as_quantity: bool) -> str:
    taken, other = ("a quantity", "multiclass") if as_quantity else ("classes", "regression")
    return (
        f"The target {quoted(target)} has only {distinct} different numbers, which were taken as {taken}. "
        f"To change that, set the task to {other} or give a cut."
    )


def subsampled(kept: int, rows: int) -> str:
    return f"The audit used a random sample of {kept:,} of the {rows:,} rows."


def weights_unused(column: str) -> str:
    return f"The paper preset knows no sample weights, so {quoted(column)} is not used."


# Remarks in the table of columns

BLANK_TARGET = "Rows where it is blank are left out."
IN_A_FORMULA = "With other columns it gives the target exactly."
STILL_THE_ENTITY = "It still keeps its rows together."


def shows_a_sign(sign: str) -> str:
    return f"Possible leak: it {sign}."


def one_label_of(feature: str) -> str:
    return f"It is one label of {quoted(feature)}."


def in_order(labels: Sequence[str]) -> str:
    return f"In order: {listing(labels, 12)}."
