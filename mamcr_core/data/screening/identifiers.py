"""Columns that no model should learn from: empty and constant ones, row numbers, identifiers and free text."""

from typing import NamedTuple

import numpy as np

from mamcr_core.catalogue import table as say
from mamcr_core.data.columns.parse import FEW_VALUES, Column
from mamcr_core.data.screening.names import PLACES, name_words, says_id
from mamcr_core.facts.table import Exclusion

_MANY_VALUES = 20
_SERIAL_WORDS = {"number", "num", "nbr", "no", "nr", "#", "key", "code", "ref", "phone"}
_REMARK_WORDS = {"comment", "comments", "note", "notes", "remark", "remarks", "description", "feedback", "review"}
_NAME_WORDS = {"name", "surname", "firstname", "lastname", "username", "email", "address"}
_INDEX_WORDS = {"unnamed", "index", "idx", "row"}
_YEARS = (1800, 2100)


class Unfit(NamedTuple):
    """Why a column is left out."""

    reason: Exclusion
    text: str  # a clause of the catalogue's


def names_a_code(name: str, column: Column) -> bool:
    """Tells whether these numbers are labels, as a shop's ID or a postcode is, so that their size means nothing."""
    words = name_words(name)
    named = says_id(words) or bool(PLACES.intersection(words) and {words[-1]} <= PLACES | {"code"})
    return named and column.kind == "number" and column.distinct > 2 and all_whole(column.values)


def reason_to_leave_out(name: str, column: Column, *, unnamed_first: bool) -> Unfit | None:
    """Tells whether a column holds row numbers, identifiers or free text, and gives None for any other.

    `unnamed_first` marks a first column whose header cell is blank, which is how programs save row labels.
    """
    known = column.values[~np.isnan(column.values)]
    if column.kind == "number":
        return _number_reason(["unnamed"] if unnamed_first else name_words(name), known, column.distinct)
    if column.kind == "category":
        return _text_reason(name_words(name), column, len(known))
    return None


def reason_it_is_useless(values: np.ndarray) -> Unfit | None:
    """Tells whether a column is empty or constant, and gives None for any other."""
    blank = np.isnan(values)
    if blank.all():
        return Unfit(Exclusion.EMPTY, say.EMPTY)
    return Unfit(Exclusion.CONSTANT, say.CONSTANT) if not blank.any() and values.min() == values.max() else None


def _number_reason(words: list[str], known: np.ndarray, distinct: int) -> Unfit | None:
    if distinct < FEW_VALUES or not all_whole(known):
        return None
    low, high = known.min(), known.max()
    density = distinct / (high - low + 1)
    if distinct == len(known) and not are_years(known):
        if (density == 1 and (low in (0, 1) or distinct > 100)) or (words and _INDEX_WORDS.issuperset(words)):
            return Unfit(Exclusion.ROW_NUMBERS, say.ROW_NUMBERS)
        # Measurements this close together would repeat.
        if density >= 0.5 and distinct > 100:
            return Unfit(Exclusion.IDENTIFIER, say.SERIAL_NUMBERS)
    if words == ["unnamed"] and density == 1 and low in (0, 1):  # it starts again where files were joined
        return Unfit(Exclusion.ROW_NUMBERS, say.ROW_NUMBERS)
    share = distinct / len(known)
    serial = bool(words) and words[-1] in _SERIAL_WORDS and distinct > _MANY_VALUES
    if serial and (share >= 0.9 or (density >= 0.9 and share >= 0.3)):
        return Unfit(Exclusion.IDENTIFIER, say.NAMED_AS_AN_ID)
    return None


def _text_reason(words: list[str], column: Column, filled: int) -> Unfit | None:
    if column.distinct < 3:
        return None
    glance = column.levels[:: column.distinct // 200 + 1]
    length = np.mean([len(label.split()) for label in glance])
    share = column.distinct / filled
    mostly_distinct = share > 0.5 and column.distinct > _MANY_VALUES
    all_distinct = share == 1 and column.distinct >= FEW_VALUES
    remarks = _REMARK_WORDS.intersection(words) and (share > 0.1 or filled < len(column.values) / 2)
    if length >= 4 and (mostly_distinct or all_distinct or remarks):
        return Unfit(Exclusion.FREE_TEXT, say.FREE_TEXT)
    if mostly_distinct or all_distinct:
        return Unfit(Exclusion.IDENTIFIER, say.mostly_distinct(column.distinct, filled))
    if (says_id(words) or _NAME_WORDS.intersection(words)) and column.distinct > _MANY_VALUES and share > 0.2:
        return Unfit(Exclusion.IDENTIFIER, say.NAMED_AS_AN_ID)
    return None


def are_years(values: np.ndarray) -> bool:
    return bool(_YEARS[0] <= np.nanmin(values) and np.nanmax(values) <= _YEARS[1])


def all_whole(values: np.ndarray) -> bool:
    return not (np.abs(values - np.rint(values)) > 0).any()
