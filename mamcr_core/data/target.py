"""The target column becomes a task, its classes and the rows that can be used."""

import re
from dataclasses import dataclass, replace

import numpy as np

from mamcr_core.catalogue import table as say
from mamcr_core.data.anonymity import FEWEST_INDIVIDUALS, Individuals
from mamcr_core.data.choices import Choices
from mamcr_core.data.columns.parse import FEW_VALUES, Column, as_category, count_distinct
from mamcr_core.data.dataset import Task
from mamcr_core.data.limits import FEWEST_ROWS, MAX_CLASSES, check_quantity
from mamcr_core.data.screening.names import name_words
from mamcr_core.data.table import fold
from mamcr_core.errors import InputError
from mamcr_core.facts.table import NoticeKind
from mamcr_core.notices import Notice
from mamcr_core.text import counted, number_label, quoted, quoted_listing

MIN_CLASS_ROWS = FEWEST_INDIVIDUALS
MIN_ROWS = 2 * MIN_CLASS_ROWS
_LABEL_WORDS = {"class", "label", "type", "category", "kind", "cluster", "segment", "species", "digit", "code", "group"}
_QUANTITY_WORDS = {"count", "counts", "quantity", "qty", "rating", "score", "stars", "visits", "days", "times"}
_YES = re.compile(r"y|t|yes|true|pos|positive|present|\+|ja|oui|s[ií]|sim|wahr|vrai")
_NO = re.compile(r"n|no|false|neg|negative|absent|none|-|nein|non|não|falsch|faux|(no|not|non)[-_ ].*")


@dataclass(frozen=True, eq=False)
class Target:
    """The task, and the outcome in each row of the table that can be used."""

    task: Task
    values: np.ndarray  # one for each of the rows
    rows: np.ndarray
    classes: tuple[str, ...] = ()
    notices: tuple[Notice, ...] = ()
    has_lost_classes: bool = False

    def take(self, positions: np.ndarray) -> "Target":
        return replace(self, values=self.values[positions], rows=self.rows[positions])


def make_target(name: str, column: Column, choices: Choices, weightless: np.ndarray, is_given: np.ndarray) -> Target:
    """Decides the task and the classes from the target's column.

    `weightless` marks the rows whose sample weight is 0, and `is_given` the user's held-out rows, which sway no guess.
    """
    subject, blank = f"The target {quoted(name)}", np.isnan(column.values)
    if weightless.any():
        values = np.where(weightless, np.nan, column.values)
        column = replace(column, values=values, distinct=count_distinct(values))
    rows = np.flatnonzero(~np.isnan(column.values))
    if column.kind in ("date", "time"):
        raise InputError(f"{subject} holds {column.kind}s. Choose a column of classes or numbers.")
    if column.unusable:
        raise InputError(f"{subject} cannot be used: {column.unusable}.")
    if not len(rows):
        raise InputError(f"{subject} is empty. Choose another column.")
    if column.distinct == 1:
        only = as_category(column).levels[0]
        raise InputError(
            f"{subject} has only one value, {quoted(only)}, so there is nothing to predict."
            + (" If a blank means no, fill the blanks in." if len(rows) < len(column.values) else "")
        )
    if len(rows) < MIN_ROWS:
        raise InputError(f"{subject} has a value in only {counted(len(rows), 'row')}. An audit needs {FEWEST_ROWS}.")
    if choices.cut is not None and choices.positive is not None:
        raise InputError("Give either a positive class or a cut, not both.")
    two_sided = choices.cut is not None or choices.positive is not None
    if two_sided and choices.task not in (None, "binary"):
        raise InputError(f"A positive class or a cut makes the task binary, so it cannot be {choices.task}.")
    if column.kind != "number" and (choices.cut is not None or choices.task == "regression"):
        raise InputError(
            f"{subject} holds labels such as {quoted_listing(column.levels[-3:])}, and "
            f"{'regression' if choices.cut is None else 'a cut'} needs numbers. "
            "If it is meant to hold numbers, set its kind to number."
        )

    numbers = column.values[rows]
    if choices.cut is not None:
        cut = number_label(choices.cut)
        target = _binary(subject, numbers >= choices.cut, rows, (f"< {cut}", f">= {cut}"))
    elif choices.task == "regression" or (
        choices.task is None and not two_sided and _is_quantity(name, column, numbers[~is_given[rows]])
    ):
        check_quantity(subject, float(np.abs(numbers).max()))
        target = Target("regression", numbers, rows)
    else:
        target = _classes(subject, column, rows, choices, is_given)
    notices = [
        Notice(worded(count), kind=NoticeKind.ROWS_LEFT_OUT, rows=count)
        for marked, worded in ((blank, say.rows_without_a_target), (weightless & ~blank, say.rows_without_weight))
        if (count := int(marked.sum()))
    ]
    if choices.task is None and not two_sided and column.kind == "number" and 2 < column.distinct <= 2 * FEW_VALUES:
        text = say.few_numbers(name, column.distinct, as_quantity=target.task == "regression")
        notices.append(Notice(text, kind=NoticeKind.TASK, columns=(name,)))
    return replace(target, notices=(*notices, *target.notices))


def _is_quantity(name: str, column: Column, numbers: np.ndarray) -> bool:
    """Guesses whether the target's numbers are amounts, and not the codes of classes."""
    if column.kind != "number" or column.distinct == 2:
        return False
    if column.distinct > FEW_VALUES or (numbers % 1).any():
        return True
    words, (values, counts) = set(name_words(name)), np.unique(numbers, return_counts=True)
    if words & (_LABEL_WORDS | _QUANTITY_WORDS):
        return not words & _LABEL_WORDS
    if (counts < MIN_CLASS_ROWS).sum() > 1 and len(counts) > 4:
        return True
    is_common = counts >= MIN_CLASS_ROWS  # a stray value decides nothing
    return _thin_out(values, counts) or (bool(is_common.any()) and _thin_out(values[is_common], counts[is_common]))


def _thin_out(values: np.ndarray, counts: np.ndarray) -> bool:
    """Tells whether the values run without a gap and thin out from one peak, as counts do and codes need not."""
    peak, steps = counts.argmax(), np.diff(counts)
    against = np.where(np.arange(len(steps)) < peak, -steps, steps)[:-1]  # the last may stand for "or more"
    one_peak = (against <= 2 * np.sqrt(counts[1:] + counts[:-1])[:-1]).all()
    return bool(len(values) > 3 and np.ptp(values) == len(values) - 1 and one_peak and 2 * counts.min() < counts.max())


def _classes(subject: str, column: Column, rows: np.ndarray, choices: Choices, is_given: np.ndarray) -> Target:
    if column.distinct > MAX_CLASSES and choices.positive is None:
        raise InputError(
            f"{subject} has {column.distinct:,} classes, and the limit is {MAX_CLASSES}. "
            + ("Set the task to regression or give a cut." if column.kind == "number" else "Choose another column.")
        )
    category = as_category(column)
    labels, codes = category.levels, category.values[rows].astype(np.int64)
    if choices.positive is not None and len(labels) > 2:
        code = _find_class(subject, labels, choices.positive)
        return _binary(subject, codes == code, rows, (f"not {labels[code]}", labels[code]))
    if choices.positive is None and len(labels) == 2:
        counts = np.bincount(codes[~is_given[rows]], minlength=2)
        choices = replace(choices, positive=labels[usual_positive(labels, counts)])
    return without_rare_classes(subject, Target("multiclass", codes, rows, labels), Individuals(), choices)


def without_rare_classes(subject: str, target: Target, individuals: Individuals, choices: Choices) -> Target:
    """Leaves out the classes that too few individuals have, among three or more. Two that remain are a binary task."""
    labels, codes, rows, notices = target.classes, target.values, target.rows, target.notices
    common = individuals.enough_in(codes, len(labels))
    if has_rare := len(labels) > 2 and not common.all():
        rare = quoted_listing(label for label, keep in zip(labels, common, strict=True) if not keep)
        noun = "rows" if individuals.codes is None else "individuals"
        if common.sum() < 2:
            raise InputError(
                f"{subject} needs two classes, and these are too rare to split, with fewer than "
                f"{FEWEST_INDIVIDUALS} {noun}: {rare}."
            )
        lost = int((~common[codes]).sum())
        text = say.rows_of_rare_classes(lost, FEWEST_INDIVIDUALS, noun)
        notices += (Notice(text, cells=rare, kind=NoticeKind.ROWS_LEFT_OUT, rows=lost),)
        labels = tuple(label for label, keep in zip(labels, common, strict=True) if keep)
        rows, codes = rows[common[codes]], (np.cumsum(common) - 1)[codes[common[codes]]]
    if len(labels) > 2:
        if choices.task == "binary":
            raise InputError(
                f"{subject} has {len(labels)} classes: {quoted_listing(labels)}. "
                "For a binary task, name the positive class or give a cut."
            )
        kept = Target("multiclass", codes, rows, labels)
    else:
        wanted = choices.positive
        code = usual_positive(labels, np.bincount(codes)) if wanted is None else _find_class(subject, labels, wanted)
        kept = _binary(subject, codes == code, rows, (labels[1 - code], labels[code]))
    return replace(kept, notices=notices, has_lost_classes=has_rare or target.has_lost_classes)


def _binary(subject: str, positive: np.ndarray, rows: np.ndarray, labels: tuple[str, str]) -> Target:
    codes = positive.astype(np.int64)
    for label, count in zip(labels, np.bincount(codes, minlength=2).tolist(), strict=True):
        if count < MIN_CLASS_ROWS:
            raise InputError(
                f"{subject} has {counted(count, 'row')} of class {quoted(label)}, which is too rare to split. "
                f"Each class needs {MIN_CLASS_ROWS} rows."
            )
    return Target("binary", codes, rows, labels)


def usual_positive(labels: tuple[str, ...], counts: np.ndarray) -> int:
    """Picks the positive one of two classes: the larger number, else the word for yes, else the rarer class."""
    if all(_as_number(label) is not None for label in labels):
        return 1
    first, second = (bool(_YES.fullmatch(fold(label))) - bool(_NO.fullmatch(fold(label))) for label in labels)
    return int(second > first) if first != second else int(counts[1] <= counts[0])


def _find_class(subject: str, labels: tuple[str, ...], wanted: str) -> int:
    number = _as_number(wanted)
    for code, label in enumerate(labels):
        if fold(label) == fold(wanted) or (number is not None and _as_number(label) == number):
            return code
    raise InputError(f"{subject} has no class {quoted(wanted)}. Its classes are {quoted_listing(labels, most=12)}.")


def _as_number(label: str) -> float | None:
    try:
        return float(label)
    except ValueError:
        return None
