"""A column of cells gets a kind and becomes numbers or category codes. The work is done on its distinct values."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from mamcr_core.catalogue import reading as say
from mamcr_core.data.choices import DAY_FIRST, MONTH_FIRST
from mamcr_core.data.columns.dates import FIRST_YEAR, LAST_YEAR, is_open_end, looks_dated, read_dates, read_times
from mamcr_core.data.columns.numerals import read_numbers
from mamcr_core.data.columns.spellings import MISSING, MISSING_AMONG_NUMBERS, UNCALCULATED, is_among, matches
from mamcr_core.data.table import factorized, fold
from mamcr_core.facts.table import NoticeKind
from mamcr_core.notices import Notice
from mamcr_core.text import number_label, quoted_listing

READABLE_SHARE = 0.8  # of the filled cells, for a column to count as numbers or dates
FEW_VALUES = 10
_FEW_CODES = 30
LARGEST = 1e100  # sums of squares must stay finite
_GLANCE = 200  # distinct values that rule a kind out before all are parsed


@dataclass(frozen=True, eq=False)
class Column:
    """One column's cells as numbers or codes, and how they were read."""

    kind: str  # "number", "category", "date" or "time"
    values: np.ndarray  # float64, NaN where missing; a category's are codes into its levels
    distinct: int
    levels: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # how the cells were read
    warnings: tuple[Notice, ...] = ()  # the readings that changed or dropped something
    unusable: str | None = None  # why the values cannot be trusted until the user says more
    order: str = ""  # of dates: "day first" or "month first", where they needed one
    unit: str = ""  # that numbers were written with
    unread: np.ndarray | None = None  # marks the cells whose text counts as blank, if there are any


def parse_column(cells: pd.Series, kind: str | None, decimal: str, missing: tuple[str, ...]) -> Column:
    """Guesses a column's kind and reads its cells.

    `kind` overrides the guess, and `missing` adds to the usual spellings.
    """
    if isinstance(cells.dtype, pd.CategoricalDtype) and types.is_numeric_dtype(cells.dtype.categories):
        kind = kind or "category"
    if types.is_any_real_numeric_dtype(cells) and kind in (None, "number", "category"):
        column = _measured("number", cells.to_numpy(dtype=float, na_value=np.nan))
    elif types.is_timedelta64_dtype(cells):
        column = _measured("number", (cells / pd.Timedelta(days=1)).to_numpy(dtype=float, na_value=np.nan))
    else:
        codes, texts = _distinct_texts(cells)
        column = _from_text(codes, texts, kind, decimal, frozenset(fold(word) for word in missing))
        if (uncalculated := is_among(texts, frozenset([UNCALCULATED.lower()]))[codes]).any():
            column = _with_formulas(column, uncalculated)
    if column.kind == "number" and missing:
        column = without_values(column, read_numbers(pa.array(missing), decimal).values)
    return as_category(column) if kind == "category" else column


def _with_formulas(column: Column, uncalculated: np.ndarray) -> Column:
    count = int(uncalculated.sum())
    why = say.uncalculated(count, int(uncalculated.argmax()) + 1)
    if not column.distinct:
        return replace(column, unusable=why)
    return replace(column, warnings=(*column.warnings, _warning(say.blank_since(why), count)))


def _warning(text: str, rows: int | None = None, cells: str = "") -> Notice:
    return Notice(text, cells=cells, kind=NoticeKind.CELLS, rows=rows)


def as_text(cells: pd.Series, missing: tuple[str, ...]) -> Column:
    """Reads cells as labels, however much some of them look like numbers."""
    codes, texts = _distinct_texts(cells)
    return _category(codes, texts, np.bincount(codes, minlength=len(texts)), frozenset(map(fold, missing)))


def as_category(column: Column) -> Column:
    """Turns a column's numbers into labels. A category stays as it is."""
    if column.kind == "category":
        return column
    codes, distinct = pd.factorize(column.values, sort=True)
    levels = tuple(number_label(value) for value in distinct)
    return replace(column, kind="category", values=np.where(codes < 0, np.nan, codes), levels=levels)


def without_values(column: Column, markers: np.ndarray) -> Column:
    """Gives the column with blanks in place of these numbers."""
    values = np.where(np.isin(column.values, markers), np.nan, column.values)
    return replace(column, values=values, distinct=count_distinct(values))


def count_distinct(values: np.ndarray) -> int:
    return len(np.unique(values[~np.isnan(values)]))


def _measured(kind: str, values: np.ndarray) -> Column:
    """Makes a column of numbers, in which infinite and enormous ones are blank."""
    boundless = np.abs(values) > LARGEST
    finite, infinite = np.where(boundless, np.nan, values), int(boundless.sum())
    warnings = (_warning(say.boundless(infinite, LARGEST), infinite),) if infinite else ()
    is_too_large = 2 * (boundless & np.isfinite(values)).sum() > np.isfinite(values).sum()
    unusable = say.too_large(LARGEST) if is_too_large else None
    return Column(kind, finite, count_distinct(finite), warnings=warnings, unusable=unusable)


def _distinct_texts(cells: pd.Series) -> tuple[np.ndarray, pa.Array]:
    """Gives each row's code, and the trimmed texts that the codes point to."""
    if cells.dtype == pd.ArrowDtype(pa.string()):
        encoded = pa.chunked_array(pa.array(cells)).combine_chunks().fill_null("").dictionary_encode()
        return np.asarray(encoded.indices), pc.utf8_trim_whitespace(encoded.dictionary)
    codes, texts = factorized(cells)
    return codes, pa.array([text.strip() for text in texts], pa.string())


def _from_text(codes: np.ndarray, texts: pa.Array, kind: str | None, decimal: str, missing: frozenset[str]) -> Column:
    """Reads texts as the first plausible kind that most of them fit, or else as labels."""
    counts = np.bincount(codes, minlength=len(texts))
    filled = ~is_among(texts, MISSING_AMONG_NUMBERS | missing) & (counts > 0)
    present, weights = texts.filter(pa.array(filled)), counts[filled]
    guessing = kind in (None, "category")
    for reading in _plausible_kinds(present, kind):
        column = _read_as(reading, present, decimal)
        unread = np.isnan(column.values)
        # An open end such as 9999-12-31 is a date to whoever wrote it, however many rows have it.
        foreign = unread & ~is_open_end(present) if column.kind == "date" and column.distinct else unread
        if column.kind == "number" and column.unusable:  # numbers that are too large are numbers still
            foreign = np.isnan(read_numbers(present, decimal).values)
        if guessing and not _mostly_read(foreign, weights, strict=kind == "category"):
            continue
        values = np.full(len(texts), np.nan)
        values[filled] = column.values
        warnings, lost = column.warnings, None
        if unread.any():
            examples = quoted_listing(present.filter(pa.array(unread))[:3].to_pylist())
            lost = (filled & np.isnan(values))[codes]
            text = say.unread(column.kind, (FIRST_YEAR, LAST_YEAR), lost.sum(), lost.argmax() + 1)
            warnings += (_warning(text, int(lost.sum()), examples),)
        return replace(column, values=values[codes], warnings=warnings, unread=lost)
    return _category(codes, texts, counts, missing)


def _plausible_kinds(texts: pa.Array, kind: str | None) -> list[str]:
    if kind not in (None, "category"):
        return [kind]
    glance = texts.take(np.arange(0, len(texts), len(texts) // _GLANCE + 1))
    if not matches(glance, r".*\pN.*").any():
        return []
    if kind is None and looks_dated(glance).mean() > 0.5:
        return ["number", "date", "time"]
    return ["number"] if len(texts) <= _GLANCE or not np.isnan(read_numbers(glance).values).all() else []


def _read_as(kind: str, texts: pa.Array, decimal: str) -> Column:
    if kind == "time":
        return replace(_measured(kind, read_times(texts)), notes=(say.AS_HOURS,))
    if kind == "number":
        numerals = read_numbers(texts, decimal)
        column = _measured(kind, numerals.values)
        if numerals.unsure:
            read = read_numbers(pa.array([numerals.unsure]), decimal).values[0]
            doubt = _warning(say.doubtful_decimal(decimal), cells=say.read_as(numerals.unsure, read))
            column = replace(column, warnings=(*column.warnings, doubt))
        notes = (say.without_unit(numerals.unit),) if numerals.unit else ()
        return replace(column, notes=notes, unit=numerals.unit)
    dates = read_dates(texts, {DAY_FIRST: True, MONTH_FIRST: False}.get(kind))
    column = _measured("date", dates.values)
    if dates.unsure:
        return replace(column, unusable=say.doubtful_dates(DAY_FIRST, MONTH_FIRST))
    return replace(column, order=dates.order, notes=(say.as_days(dates.order),))


def _mostly_read(unread: np.ndarray, weights: np.ndarray, *, strict: bool) -> bool:
    """Tells whether enough distinct texts were read for the column to be of that kind. `weights` counts their rows."""
    if not unread.any():
        return True
    if strict:
        return False
    share = weights[~unread].sum() / weights.sum()
    if (~unread).sum() <= FEW_VALUES:  # in 0, 1, 2 and 3+ the odd one is a level, unless it is a rare slip
        return bool(share >= 0.98)
    if (~unread).sum() <= _FEW_CODES and (weights[unread] > 2).sum() > 2:  # lifeboats 1 to 16 and A to D
        return bool(share >= 0.9)
    return bool(share >= READABLE_SHARE or (share >= 0.5 and unread.sum() <= 2))


def _category(codes: np.ndarray, texts: pa.Array, counts: np.ndarray, missing: frozenset[str]) -> Column:
    """Makes a category of texts. Spellings of one label are merged under the commonest."""
    labels = [unicodedata.normalize("NFC", text) for text in texts.to_pylist()]
    spellings: dict[str, list[int]] = defaultdict(list)
    for code in np.flatnonzero(counts).tolist():
        spellings[fold(labels[code])].append(code)
    for key in [key for key in spellings if key.endswith(".") and key[-2:-1].isalnum() and key[:-1] in spellings]:
        spellings[key[:-1]] += spellings.pop(key)
    for key, group in list(spellings.items()):
        # A capital inside a word is no slip of the hand where both forms are usual: hid and hId are two sounds.
        usual = [code for code in group if len(group) > 1 and 4 * counts[code] > counts[group].sum()]
        for code in [code for code in usual if re.search("[a-z][A-Z]", labels[code])][: max(len(usual) - 1, 0)]:
            group.remove(code)
            spellings[f"{key} {labels[code]}"] = [code]
    real = [key for key in spellings if key not in MISSING]
    # Beside EU and AS, NA is a place.
    among_codes = len(real) > 1 and all(len(key) == 2 and labels[spellings[key][0]].isupper() for key in real)
    blanks = (MISSING - {"na"} if among_codes else MISSING) | missing
    if "+" not in spellings:
        blanks |= {"-", "--", "."}

    values = np.full(len(labels), np.nan)
    levels: list[str] = []
    merged: list[str] = []
    for key in sorted(spellings.keys() - blanks):
        group = spellings[key]
        if len(group) > 1:
            group.sort(key=lambda code: (-counts[code], labels[code]))
            if len(variants := {labels[code] for code in group}) > 1:
                merged = merged or sorted(variants)
        for code in group:
            values[code] = len(levels)
        levels.append(labels[group[0]])
    warnings = (_warning(say.SPELLINGS_MERGED, cells=quoted_listing(merged)),) if merged else ()
    return Column("category", values[codes], len(levels), tuple(levels), warnings=warnings)
