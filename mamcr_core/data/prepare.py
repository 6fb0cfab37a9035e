"""A table and the user's choices become the data set that the engine works on, with the reason for each decision."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from mamcr_core.catalogue import reading
from mamcr_core.catalogue import table as say
from mamcr_core.data.anonymity import FEWEST_INDIVIDUALS, Individuals
from mamcr_core.data.choices import Choices
from mamcr_core.data.column_roles import (
    ColumnInfo,
    describe_columns,
    target_of,
)
from mamcr_core.data.columns.numerals import read_numbers
from mamcr_core.data.columns.parse import Column
from mamcr_core.data.columns.whole_table import text_column, typed_columns
from mamcr_core.data.dataset import BLANK, Dataset, Feature, RoleColumn
from mamcr_core.data.decisions import decisions
from mamcr_core.data.features import as_written, feature_of, with_rare_levels
from mamcr_core.data.screening.clumps import Neighbours
from mamcr_core.data.screening.copies import find_copies
from mamcr_core.data.screening.leaks import find_twins
from mamcr_core.data.screening.roles import guess_times
from mamcr_core.data.structure.entities import entity_codes
from mamcr_core.data.table import Table
from mamcr_core.data.target import Target, without_rare_classes
from mamcr_core.errors import InputError
from mamcr_core.facts.table import NoticeKind
from mamcr_core.facts.thresholds import MOST_COLUMNS_TOLD
from mamcr_core.notices import Notice
from mamcr_core.text import counted, quoted, quoted_listing

__all__ = ["columns_apart", "describe_columns", "prepare"]


_MOST_IDS = 3


def prepare(table: Table, choices: Choices, *, has_clumps: bool = False) -> Dataset:
    """Makes the data set that these choices describe, or raises `InputError`. With clumps, near-copies are copies."""
    if choices.target is None:
        raise InputError(
            f"Choose the target, the column to predict. The columns are {quoted_listing(table.columns, most=12)}."
        )
    columns, markers = typed_columns(table, choices)
    target_name = table.find(choices.target)
    if target_name in map(table.find, choices.ignore):
        raise InputError(f"{quoted(target_name)} is the target, so it cannot be left out.")
    target, decimal = target_of(table, choices), table.options.decimal or "."
    infos = describe_columns(table, choices)
    _check_restored(table, choices, infos)
    used = [info for info in infos if info.is_feature]
    ignored = {info.name: info.reason for info in infos if info.reason}
    if not used:
        reasons = "; ".join(f"{quoted(name)}: {reason}" for name, reason in list(ignored.items())[:5])
        raise InputError(
            f"The table has no column to predict {quoted(target_name)} from. "
            + (f"Restore one that was left out ({reasons})." if ignored else "If it has more, set the delimiter.")
        )
    shown = {info.name: info.display_name for info in infos if not info.reason}
    if repeated := [name for name, count in Counter(shown.values()).items() if count > 1]:
        raise InputError(
            f"More than one column would be shown as {quoted_listing(repeated)}. Give each a name of its own."
        )

    special, featured = {info.role: info for info in infos}, _one_a_feature(used)
    while True:  # who the individuals are is known only now, and a class may have too few of them
        features, values = zip(*(feature_of(info, columns, markers, target.rows) for info in featured), strict=True)
        entities = _entities(special["entity"], table, target, choices) if "entity" in special else None
        copies = _clumps(features, values) if has_clumps else find_copies(values)
        individuals = Individuals(entities.values if entities else copies)
        if target.task != "multiclass" or individuals.enough_in(target.values).all():
            break
        target = without_rare_classes(f"The target {quoted(target_name)}", target, individuals, choices)
    numbers = read_numbers(pa.array(choices.missing, pa.string()), decimal).values
    given = tuple(numbers[~np.isnan(numbers)].tolist())
    features = tuple(
        as_written(with_rare_levels(feature, column, individuals), column, table.frame, target.rows, individuals, given)
        for feature, column in zip(features, values, strict=True)
    )
    notices = (
        *table.notices,
        *_reading_remarks({name: columns[name] for name in shown}, markers),
        *target.notices,
        *_feature_remarks(used, columns, target),
        *decisions(infos),
    )
    return Dataset(
        features=features,
        values=np.column_stack(values),
        target=target.values.copy(),
        target_name=shown[target_name],
        task=target.task,
        classes=target.classes,
        source_rows=target.rows.copy(),
        name=table.name,
        decimal=decimal,
        missing=choices.missing,
        scores=_scores(special["scores"], columns, target) if "scores" in special else None,
        ignored=ignored,
        id_columns=tuple(info.name for info in infos if info.names_rows)[:_MOST_IDS],
        has_lost_classes=target.has_lost_classes,
        notices=notices,
        weights=_weights(special["weight"], columns, target) if "weight" in special else None,
        entities=entities,
        copies=copies,
        times=_times(special.get("time"), columns, target, infos),
    )


def columns_apart(table: Table, choices: Choices, rows: np.ndarray) -> list[tuple[Feature, np.ndarray]]:
    """Gives the columns that are no features but can sort rows into segments, with their values in these rows.

    The target, ids and free text are not among them.
    """
    (columns, markers), found = typed_columns(table, choices), []
    for info in describe_columns(table, choices):
        column = columns[info.name]
        is_text = column.kind == "category" and 2 * FEWEST_INDIVIDUALS * column.distinct > len(column.values)
        is_apart = not (info.is_feature or info.names_rows or info.role == "target")
        if is_apart and column.distinct > 1 and not (column.unusable or is_text):
            found.append(feature_of(info, columns, markers, rows))
    return found


def _clumps(features: Sequence[Feature], values: Sequence[np.ndarray]) -> np.ndarray:
    if (clumps := Neighbours(values, [each.is_category for each in features]).clumps()) is None:
        raise InputError("The rows cannot be split by clump: we found no separate clumps of near-copies.")
    return clumps


def _check_restored(table: Table, choices: Choices, infos: list[ColumnInfo]) -> None:
    wanted = set(map(table.find, choices.keep))
    for info in infos:
        if info.name in wanted and info.reason:
            raise InputError(f"{quoted(info.name)} cannot be kept: {info.reason}.")


def _weights(info: ColumnInfo, columns: dict[str, Column], target: Target) -> RoleColumn:
    column = columns[info.name]
    values = column.values[target.rows]
    faults = (
        {"blank": np.isnan(values), "negative": values < 0}
        if column.kind == "number"
        else {"not a number": np.ones(len(values), bool)}
    )
    for fault, marked in faults.items():
        if marked.any():
            raise InputError(
                f"The sample weight {quoted(info.name)} is {fault} in {counted(int(marked.sum()), 'row')}, starting at "
                f"row {target.rows[marked][0] + 1:,}. Mend the column, leave it out, or make it a feature."
            )
    return RoleColumn(info.display_name, values / values.mean())


def _scores(info: ColumnInfo, columns: dict[str, Column], target: Target) -> RoleColumn:
    column = columns[info.name]
    if column.kind != "number":
        raise InputError(f"The scores in {quoted(info.name)} are not numbers. Give probabilities, or 0 and 1.")
    if target.task == "multiclass":
        raise InputError("One column of scores cannot stand for several classes. Name the positive class.")
    return RoleColumn(info.display_name, column.values[target.rows], named=True)


def _entities(info: ColumnInfo, table: Table, target: Target, choices: Choices) -> RoleColumn:
    codes = entity_codes(text_column(table, choices, info.name), target.rows)
    return RoleColumn(info.display_name, codes, choices.entity is not None, info.is_left_out_by_choice)


def _times(
    info: ColumnInfo | None, columns: dict[str, Column], target: Target, infos: list[ColumnInfo]
) -> tuple[RoleColumn, ...]:
    """Gives the time that the user named, or else each column that might be one."""
    if info is None:
        ignored = {each.name for each in infos if each.is_left_out_by_choice}
        leaks = {each.name for each in infos if each.is_leak}
        return tuple(
            replace(time.take(target.rows), is_ignored=time.name in ignored)
            for time in guess_times({name: each for name, each in columns.items() if name not in leaks})
        )
    column = columns[info.name]
    if column.unusable or column.kind == "category":
        raise InputError(
            f"{quoted(info.name)} cannot put the rows in order of time: "
            f"{column.unusable or 'it holds labels. Set its kind to date or number'}."
        )
    return (RoleColumn(info.display_name, column.values[target.rows], named=True),)


def _one_a_feature(used: list[ColumnInfo]) -> list[ColumnInfo]:
    """Keeps one column for each feature, since joined dummies share theirs."""
    return list({info.feature_name: info for info in used}.values())


def _reading_remarks(columns: dict[str, Column], markers: dict[str, tuple[float, ...]]) -> Iterator[Notice]:
    warned = tuple(name for name, column in columns.items() if column.warnings)
    for name in warned[:MOST_COLUMNS_TOLD]:
        for warning in columns[name].warnings:
            yield replace(warning, text=reading.in_column(name, warning.text), columns=(name,))
    if rest := warned[MOST_COLUMNS_TOLD:]:
        yield Notice(reading.also_interpreted(rest), kind=NoticeKind.CELLS, columns=rest)
    for found in sorted({markers[name] for name in columns if name in markers}):
        names = tuple(name for name in columns if markers.get(name) == found)
        yield Notice(reading.markers_found(found, names), kind=NoticeKind.MARKERS, columns=names)


def _feature_remarks(used: list[ColumnInfo], columns: dict[str, Column], target: Target) -> Iterator[Notice]:
    for name, remark in ((info.display_name, info.remark) for info in used if info.remark):
        yield Notice(say.may_be_derived(name, remark), kind=NoticeKind.LEAK, columns=(name,))
    used = [info for info in used if not info.joined]
    gappy = [info for info in used if info.missing_share and np.isnan(columns[info.name].values[target.rows]).any()]
    for is_category, label in ((False, None), (True, BLANK)):
        if names := tuple(info.display_name for info in gappy if (info.kind == "category") == is_category):
            yield Notice(say.blanks(names, label), kind=NoticeKind.BLANKS, columns=names)
    if dated := tuple(info.display_name for info in used if columns[info.name].kind == "date"):
        yield Notice(say.date_parts(dated), kind=NoticeKind.DATES, columns=dated)
    if twins := find_twins({info.display_name: columns[info.name] for info in used}):
        yield Notice(say.twins(twins), kind=NoticeKind.TWINS, columns=tuple(dict.fromkeys((*twins.values(), *twins))))
