"""Reads a scorecard or a list of coefficients from CSV, as a function of the table's columns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import expit, softmax

from mamcr_core.data.columns.numerals import read_numbers
from mamcr_core.data.columns.spellings import MISSING
from mamcr_core.data.dataset import BLANK
from mamcr_core.data.read_options import ReadOptions
from mamcr_core.data.reading.delimited import read_delimited
from mamcr_core.data.table import factorized, fold, label_key
from mamcr_core.errors import InputError
from mamcr_core.evaluation.date_parts import DATE_PARTS
from mamcr_core.questions.own_model.inputs import key_of
from mamcr_core.questions.own_model.predictors import Predictor, as_numbers
from mamcr_core.text import quoted, quoted_listing

_INTERCEPT = re.compile(r"\(?(intercept|const|constant|_cons|base ?points|bias)\)?|")
_COEFFICIENTS = ("coefficient", "coefficients", "coef", "coef.", "estimate", "beta")
_FEATURES = ("feature", "variable", "characteristic", "column", "term")
_INTERVAL = re.compile(r"\[([^,]+), ?([^,]+)\)")
_DUMMY = re.compile(r"(?:C\((.+?)(?:,.*)?\)|(.+))\[(?:T\.)?(.*)\]")  # as formulas in Python name one
_OF_LABELS = ("is", "is anything else")
WHENS = ("always", *_OF_LABELS, "is in range", "is exactly", "is blank", *(f"has {part}" for part in DATE_PARTS))


@dataclass(frozen=True)
class Line:
    """One line of a scorecard. docs/models.md says what each kind adds."""

    feature: str
    when: str
    points: float
    value: str = ""
    start: float = -np.inf
    below: float = np.inf
    per_unit: float = 0.0
    counted_from: float = 0.0
    label: str = ""  # of the class that it is for


def card_predictor(content: bytes, *, has_classes: bool) -> Predictor:
    """Reads the file. The sum of coefficients or of our own points is a log-odds, and that of any others a score."""
    grid, _, options, _ = read_delimited(content, ReadOptions())
    cells = grid.to_pandas().fillna("").map(lambda cell: re.sub(r"^'(?= *[-=+@])", "", cell).strip())
    if (cells == "").all(axis=None):
        raise InputError("The model's file holds only empty cells.")
    is_header = cells.map(fold).isin(["points", *_COEFFICIENTS]).any(axis=1)
    cells = cells.iloc[is_header.argmax() :]  # a title may stand above it
    cells = cells.loc[(cells != "").any(axis=1), (cells != "").any()]
    table = cells.iloc[1:].set_axis([fold(name) for name in cells.iloc[0]], axis=1)
    numbers = partial(_numbers, decimal="," if options.delimiter == ";" else ".")
    if is_card := "points" in table:
        lines = list(_card_lines(table, numbers))
    else:
        has_header = not cells.iloc[0, 0] or cells.shape[1] != 2 or np.isnan(_read(cells.iloc[:1, 1], ",")[0])
        lines = list(_coefficient_lines(table if has_header else cells, numbers))
    if not (names := list(dict.fromkeys(each.feature for each in lines if each.when != "always"))):
        raise InputError("This scorecard has no line for any column.")
    labels = list(dict.fromkeys(each.label for each in lines))
    is_score = is_card and "per_unit" not in table

    def predict(frame: pd.DataFrame) -> np.ndarray:
        sums = np.column_stack([_total([it for it in lines if it.label == label], frame) for label in labels])
        return softmax(sums, 1) if len(labels) > 1 else expit(sums) if has_classes and not is_score else sums

    texts = [each.feature for each in lines if each.when in _OF_LABELS]
    name, classes = "Scorecard" if is_card else "Coefficients", labels if len(labels) > 1 else ()
    return Predictor(name, predict, names, classes=classes, texts=texts, gives_points=is_score)


def _read(cells: pd.Series, decimal: str) -> np.ndarray:
    return read_numbers(pa.array(cells.tolist(), pa.string()), decimal).values


def _numbers(cells: pd.Series, blank: float | None = None, *, decimal: str) -> list[float]:
    """Reads a column of numbers. An empty cell stands for `blank`, and without that it is refused."""
    values, is_open = _read(cells, decimal), cells.str.lower().isin(["", "inf", "-inf", "+inf"]).to_numpy()
    if (unread := np.isnan(values) & (~is_open | (blank is None))).any():
        row, text = cells.index[unread][0] + 1, cells[unread].iloc[0]
        raise InputError(f"Row {row} of the model's file has {quoted(text)} where a number belongs.")
    return np.where(is_open, blank or 0.0, values).tolist()


def _coefficient_lines(table: pd.DataFrame, numbers: partial[list[float]]) -> Iterator[Line]:
    """Reads terms from the first column. A term is a column's name, or a dummy such as `region_east`."""
    named = [place for place, name in enumerate(table.columns) if name in _COEFFICIENTS]
    if not named and table.shape[1] != 2:
        raise InputError(
            "This file has no column 'points' or 'coefficient', so it is no scorecard and no list of coefficients. "
            f"Its columns are {quoted_listing(table.columns)}."
        )
    terms = table.iloc[:, next((place for place, name in enumerate(table.columns) if name in _FEATURES), 0)]
    for term, coefficient in zip(terms, numbers(table.iloc[:, named[0] if named else 1]), strict=True):
        if _INTERCEPT.fullmatch(fold(term)):
            yield Line("", "always", coefficient)
        else:
            name = f"{found[1] or found[2]}_{found[3]}" if (found := _DUMMY.fullmatch(term)) else term
            yield Line(name, "is in range", 0.0, per_unit=coefficient)


def _card_lines(table: pd.DataFrame, numbers: partial[list[float]]) -> Iterator[Line]:
    """Reads our own columns. Without `when`, a line's kind follows from its other cells."""

    def column(*names: str) -> pd.Series:
        return next((table.loc[:, [name]].iloc[:, 0] for name in names if name in table), pd.Series("", table.index))

    if stray := [name for name in ("to", "up to", "min", "max", "lower", "upper") if name in table]:
        raise InputError(
            f"The scorecard's column {quoted(stray[0])} does not say whether a range includes that end. "
            "Name its ends 'from' and 'below'."
        )
    values = column("value", "bin", "label", "attribute")
    spans = values.str.extract(f"^{_INTERVAL.pattern}$") if "when" not in table else pd.DataFrame({0: [], 1: []})
    starts, ends = (
        spans[k].reindex(table.index).fillna(column(name)).astype(str) for k, name in enumerate(("from", "below"))
    )
    parts = zip(
        column(*_FEATURES),
        column("when").map(fold),
        numbers(column("points")),
        values,
        numbers(starts, -np.inf),
        numbers(ends, np.inf),
        numbers(column("per_unit"), 0.0),
        numbers(column("counted_from"), 0.0),
        column("class"),
        strict=True,
    )
    for (feature, when, points, value, *others), has_ends in zip(parts, (starts != "") | (ends != ""), strict=True):
        when = when or _when(feature, value, has_ends=has_ends)
        if when not in WHENS:
            raise InputError(f"The scorecard has a line for {quoted(when)}. Use {quoted_listing(WHENS, 12)}.")
        yield Line(feature, when, points, "" if when == "is blank" and "when" not in table else value, *others)


def _when(feature: str, value: str, *, has_ends: bool) -> str:
    if _INTERCEPT.fullmatch(fold(feature)):
        return "always"
    if has_ends:
        return "is in range"
    if fold(value) in (*MISSING, "missing", "blank"):
        return "is blank"
    return "is anything else" if fold(value) in ("else", "anything else") else "is"


def _total(lines: list[Line], frame: pd.DataFrame) -> np.ndarray:
    """Adds up the points of the lines that fit each row. Every row must have one for every feature."""
    total = np.full(len(frame), sum(each.points for each in lines if each.when == "always"), float)
    for name in dict.fromkeys(each.feature for each in lines if each.when != "always"):
        own = [each for each in lines if each.feature == name and each.when != "always"]
        points = (_by_label if any(each.when in _OF_LABELS for each in own) else _by_number)(own, frame[name])
        if np.isnan(points).any():
            cell = frame[name][np.isnan(points)].iloc[0]
            raise ValueError(
                f"it says nothing of {quoted(name)} being {'blank' if pd.isna(cell) else quoted(str(cell))}"
            )
        total += points
    return total


def _by_label(lines: list[Line], cells: pd.Series) -> np.ndarray:
    def key(text: str) -> str | float:
        return key_of(label_key(text or BLANK))

    known = {key(each.value): each.points for each in lines if each.when == "is"}
    known |= {key(""): each.points for each in lines if each.when == "is blank"}
    otherwise = next((each.points for each in lines if each.when == "is anything else"), np.nan)
    codes, texts = factorized(cells)
    return np.array([known.get(key(text), otherwise) for text in texts])[codes]


def _by_number(lines: list[Line], cells: pd.Series) -> np.ndarray:
    values, points = as_numbers(cells), np.full(len(cells), np.nan)
    for line in (each for each in lines if each.when == "is in range"):
        inside = (values >= line.start) & (values < line.below)
        if not np.isnan(points[inside]).all():
            raise ValueError(f"it has more than one line for some values of {quoted(line.feature)}")
        points[inside] = line.points + line.per_unit * (values[inside] - line.counted_from)
    for line in lines:
        if line.when == "is exactly":
            points[values == float(line.value)] += line.points
        elif part := DATE_PARTS.get(line.when.removeprefix("has ")):
            points[part.codes(values) == part.labels.index(line.value)] += line.points
    for line in (each for each in lines if each.when == "is blank"):
        points[np.isnan(values) | np.isin(values, [float(it) for it in line.value.split(";") if it])] = line.points
    return points
