"""A table and the user's choices become the data set that the engine works on, with the reason for each decision."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from mamcr_core.data.choices import Choices
from mamcr_core.data.columns.parse import Column
from mamcr_core.data.columns.whole_table import typed_columns
from mamcr_core.data.dataset import Dataset, Feature
from mamcr_core.data.screening.formulas import find_formula
from mamcr_core.data.screening.identifiers import reason_it_is_useless, reason_to_leave_out
from mamcr_core.data.screening.leaks import bands, count_repeated_rows, find_twins, gives_away, predicts_nearly, recodes
from mamcr_core.data.table import Table
from mamcr_core.data.target import Target, make_target
from mamcr_core.errors import InputError
from mamcr_core.notices import Notice, Severity
from mamcr_core.text import counted, number_label, quoted, quoted_listing

BLANK = "(blank)"
_NUMBER_BLANKS = "get the median of the training rows, and a flag that counts as part of the same feature."
_CATEGORY_BLANKS = f"form a category of their own, {BLANK}."
_NEAR_LEAK = "Alone it predicts the target almost perfectly. Leave it out if it is not known before the outcome."
_MOST_COLUMN_NOTICES = 10


@dataclass(frozen=True)
class ColumnInfo:
    name: str
    kind: str  # one of choices.KINDS
    missing_share: float
    distinct: int
    role: Literal["target", "feature", "ignored"]
    reason: str = ""  # why it is left out
    note: str = ""
    near_leak: bool = False
    display_name: str = ""


@dataclass(frozen=True)
class _Judgement:
    """What a column's own values say, before the user's `ignore` and `keep`."""

    missing_share: float
    reason: str | None = None
    near_leak: bool = False
    in_formula: bool = False


def prepare(table: Table, choices: Choices) -> Dataset:
    if choices.target is None:
        raise InputError(
            f"Choose the target, the column to predict. The columns are {quoted_listing(table.columns, most=12)}."
        )
    columns, markers = typed_columns(table, choices)
    target_name = table.find(choices.target)
    if target_name in map(table.find, choices.ignore):
        raise InputError(f"{quoted(target_name)} is the target, so it cannot be left out.")
    target = _target(table, choices, target_name)
    infos = describe_columns(table, choices)
    _check_restored(table, choices, infos)
    used = [info for info in infos if info.role == "feature"]
    ignored = {info.name: info.reason for info in infos if info.role == "ignored"}
    if not used:
        reasons = "; ".join(f"{quoted(name)}: {reason}" for name, reason in list(ignored.items())[:5])
        hint = f"Restore one that was left out ({reasons})." if ignored else "If it has more, set the delimiter."
        raise InputError(f"The table has no column to predict {quoted(target_name)} from. {hint}")
    shown = {info.name: info.display_name for info in infos if info.role != "ignored"}
    if repeated := [name for name, count in Counter(shown.values()).items() if count > 1]:
        raise InputError(
            f"More than one column would be shown as {quoted_listing(repeated)}. Give each a name of its own."
        )

    values = np.empty((len(target.rows), len(used)))
    features = []
    for j, info in enumerate(used):
        values[:, j], levels = _feature_values(columns[info.name], target.rows)
        features.append(Feature(info.display_name, levels))
    notices = (
        *table.notices,
        *map(Notice, _reading_remarks({name: columns[name] for name in shown}, markers)),
        *target.notices,
        *map(Notice, _feature_remarks(used, columns, target)),
        *_leak_notices(used, _judge_all(table, columns, target_name, target), shown),
    )
    return Dataset(
        features=tuple(features),
        values=values,
        target=target.values.copy(),
        target_name=shown[target_name],
        task=target.task,
        classes=target.classes,
        source_rows=target.rows.copy(),
        name=table.name,
        ignored=ignored,
        notices=notices,
    )


def describe_columns(table: Table, choices: Choices) -> list[ColumnInfo]:
    """One entry a column. Leaks are looked for only once there is a usable target."""
    columns, _ = typed_columns(table, choices)
    target_name = None if choices.target is None else table.find(choices.target)
    ignore, keep = set(map(table.find, choices.ignore)), set(map(table.find, choices.keep))
    rename = {table.find(column): shown.strip() for column, shown in choices.rename.items()}
    kinds = {table.find(column): kind for column, kind in choices.kinds.items()}
    try:
        target = None if target_name is None else _target(table, choices, target_name)
    except InputError:
        target = None  # `prepare` says why

    judgements = _judge_all(table, columns, target_name, target)
    infos = []
    for name, column in columns.items():
        judged = judgements[name]
        reason = "by choice" if name in ignore else column.unusable or (None if name in keep else judged.reason)
        role: Literal["target", "feature", "ignored"] = "ignored" if reason else "feature"
        notes = [*column.notes, *column.warnings]
        near_leak = judged.near_leak and not reason
        if name == target_name:
            role, reason, near_leak = "target", None, False
            notes += ["Rows where it is blank are left out."] if judged.missing_share else []
        elif not reason:
            notes += [_NEAR_LEAK] if near_leak else []
            notes += ["With other columns it gives the target exactly."] if judged.in_formula else []
            if judged.missing_share:
                notes.append(f"Blanks {_CATEGORY_BLANKS if column.kind == 'category' else _NUMBER_BLANKS}")
        infos.append(
            ColumnInfo(
                name=name,
                kind=kinds.get(name, column.kind),
                missing_share=judged.missing_share,
                distinct=column.distinct,
                role=role,
                reason=reason or "",
                note=" ".join(notes),
                near_leak=near_leak,
                display_name=rename.get(name) or name,
            )
        )
    return infos


def _check_restored(table: Table, choices: Choices, infos: list[ColumnInfo]) -> None:
    wanted = set(map(table.find, choices.keep))
    for info in infos:
        if info.name in wanted and info.role == "ignored":
            raise InputError(f"{quoted(info.name)} cannot be kept: {info.reason}.")


def _target(table: Table, choices: Choices, name: str) -> Target:
    column = typed_columns(table, choices)[0][name]
    inputs = (column, choices.task, choices.positive, choices.cut)
    return table.remember("target", inputs, lambda: make_target(name, column, choices))


def _judge(
    table: Table, name: str, columns: dict[str, Column], target_name: str | None, target: Target | None
) -> _Judgement:
    column = columns[name]
    missing_share = float(np.isnan(column.values).mean())
    reason = reason_it_is_useless(column.values[target.rows] if target else column.values)
    reason = reason or reason_to_leave_out(
        name, column, unnamed_first=name == "column 1" and bool(table.options.header)
    )
    if reason or target is None or target_name is None or name == target_name:
        return _Judgement(missing_share, reason)
    if recodes(column, columns[target_name], target):
        return _Judgement(missing_share, "a leak: it only recodes the target", near_leak=True)
    if bands(column, columns[target_name], target):
        return _Judgement(missing_share, "a leak: it only cuts the target into ranges", near_leak=True)
    if how := gives_away(column, target):
        return _Judgement(missing_share, f"a leak: {how}", near_leak=True)
    return _Judgement(missing_share, near_leak=predicts_nearly(column, target))


def _judge_all(
    table: Table, columns: dict[str, Column], target_name: str | None, target: Target | None
) -> dict[str, _Judgement]:
    judged = {}
    for name, column in columns.items():
        judge = partial(_judge, table, name, columns, target_name, target)
        judged[name] = table.remember(("judged", name), (column, target), judge)
    if target is None or target_name is None:
        return judged
    usable = {name: column for name, column in columns.items() if name != target_name and not judged[name].reason}
    search = partial(find_formula, usable, columns[target_name], target.rows)
    formula = table.remember("formula", (target, *usable.values()), search)
    # Where nothing else is left, the parts are what the user came to compare.
    leaks = formula.is_total and len(formula.columns) < len(usable)
    reason = f"a leak: {quoted_listing(formula.columns)} add up to the target" if leaks else None
    return judged | {name: replace(judged[name], reason=reason, in_formula=True) for name in formula.columns}


def _feature_values(column: Column, rows: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    values = column.values[rows]
    if column.kind != "category":
        return values, ()
    labels = (*column.levels, BLANK)
    codes = np.nan_to_num(values, nan=len(column.levels)).astype(np.intp)
    present = np.bincount(codes) > 0
    return (np.cumsum(present) - 1)[codes], tuple(labels[code] for code in np.flatnonzero(present))


def _reading_remarks(columns: dict[str, Column], markers: dict[str, float]) -> list[str]:
    warned = [name for name, column in columns.items() if column.warnings]
    notices = [f"In {quoted(name)}: {' '.join(columns[name].warnings)}" for name in warned[:_MOST_COLUMN_NOTICES]]
    if rest := warned[_MOST_COLUMN_NOTICES:]:
        notices.append(f"Cells of {quoted_listing(rest)} also needed interpreting; the table of columns says how.")
    for marker in sorted({markers[name] for name in columns if name in markers}):
        where = quoted_listing(name for name in columns if markers.get(name) == marker)
        notices.append(
            f"{number_label(marker)} lies far from the other values of {where}, and was taken to mean missing. "
            "If it is a real value, turn off the guessing of markers."
        )
    return notices


def _leak_notices(used: list[ColumnInfo], judgements: dict[str, _Judgement], shown: dict[str, str]) -> list[Notice]:
    signs = []
    if near := [info.display_name for info in used if info.near_leak]:
        signs.append(f"is predicted almost perfectly by {'each of ' * (len(near) > 1)}{quoted_listing(near)} alone")
    terms = [name for name, judged in judgements.items() if judged.in_formula]
    if terms and shown.keys() >= set(terms):
        signs.append(f"can be worked out exactly from {quoted_listing(shown[name] for name in terms)}")
    advice = "Leave out any column that is not known before the outcome."
    return [Notice(f"Possible leak: the target {sign}. {advice}", Severity.CAUTION) for sign in signs]


def _feature_remarks(used: list[ColumnInfo], columns: dict[str, Column], target: Target) -> list[str]:
    notices = []
    gappy = [info for info in used if info.missing_share and np.isnan(columns[info.name].values[target.rows]).any()]
    for is_category, treatment in ((False, _NUMBER_BLANKS), (True, _CATEGORY_BLANKS)):
        if names := [info.display_name for info in gappy if (info.kind == "category") == is_category]:
            notices.append(f"Blanks in {quoted_listing(names)} {treatment}")
    if dated := [info.display_name for info in used if columns[info.name].kind == "date"]:
        notices.append(
            f"The dates in {quoted_listing(dated)} are used as days since 1970. Rows are still split at random."
        )
    if twins := find_twins({info.display_name: columns[info.name] for info in used}):
        pairs = "; ".join(f"{quoted(first)} and {quoted(twin)}" for twin, first in list(twins.items())[:5])
        notices.append(f"These columns hold the same information, so either can stand in for the other: {pairs}.")
    repeats = count_repeated_rows([columns[info.name] for info in used], target)
    if repeats > len(target.rows) / 100:
        notices.append(
            f"The features of {counted(repeats, 'row')} repeat those of an earlier row. "
            "All are kept, which can flatter the held-out scores of flexible models."
        )
    return notices
