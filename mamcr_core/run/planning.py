"""How a table's rows are to be split: as the user asks, or as the table itself suggests."""

from dataclasses import dataclass, replace
from typing import NoReturn

import numpy as np

from mamcr_core.catalogue import splitting as say
from mamcr_core.data.dataset import Dataset, RoleColumn
from mamcr_core.data.limits import FEWEST_UNITS
from mamcr_core.errors import InputError
from mamcr_core.evaluation.plan import FUTURE_SHARE, SplitBy
from mamcr_core.facts.table import NoticeKind
from mamcr_core.notices import Notice, Severity
from mamcr_core.rashomon.streaks import Streaks, find_streaks, outlast, periods_of, positions_along
from mamcr_core.text import counted, quoted


@dataclass(frozen=True, eq=False)
class Unit:
    """What no split may cut."""

    by: SplitBy
    of_row: np.ndarray | None  # as `Plan.units`
    sentence: str
    notices: tuple[Notice, ...] = ()
    column: str = ""  # the time that it goes by


def choose_unit(dataset: Dataset, asked: str | None) -> Unit:
    """Decides what no split may cut: as `asked`, or else an entity, a period or a row with its copies.

    Its notices say where the table speaks against that choice.
    """
    entities = dataset.entities
    if entities and (count := int(entities.values.max()) + 1) < FEWEST_UNITS:
        raise InputError(
            f"{quoted(entities.name)} has only {count} different values, and an entity needs {FEWEST_UNITS}. "
            "Make it a feature instead."
        )
    if asked == "stretch":
        return stretches(dataset, next((each for each in dataset.times if each.named), None))
    tried = [(time, find_streaks(dataset, time.values)) for time in dataset.times if _moments(time) >= FEWEST_UNITS]
    time, streaks = max(tried, key=lambda pair: (pair[1].found, pair[1].memory), default=(None, Streaks(False, 1)))
    time_named = any(each.named for each in dataset.times)
    strict = time_named or asked is not None
    if asked is None:
        entity_first = entities and (entities.named or not time_named)
        asked = "entity" if entity_first else "period" if time_named or streaks.found else "row"
    if asked in ("row", "clump"):
        unit = _rows(dataset, are_clumps=asked == "clump")
    elif asked == "entity":
        unit = _by_entity(entities)
    else:
        unit = _by_time(time or _no_time(dataset), streaks, future=asked == "future", strict=time_named)
    notices = []

    def tell(text: str, column: RoleColumn, severity: Severity = Severity.REMARK) -> None:
        notices.append(Notice(text, severity, kind=NoticeKind.SPLIT, columns=(column.name,)))

    if entities and unit.by in ("row", "period") and entities.values.max() + 1 < len(entities.values):
        tell(say.entities_parted(entities.name), entities, Severity.CAUTION)
    if time and streaks.found and unit.by in ("row", "entity") and not time.is_ignored:
        tell(say.streaks_ignored(time.name), time, Severity.CAUTION)
    deciding = {"row": None, "entity": entities}.get(unit.by, time)
    if deciding and deciding.is_ignored and not strict:
        tell(say.still_decides(deciding.name), deciding)
    if time_named and deciding and deciding is entities:
        tell(say.entity_before_time(dataset.times[0].name, deciding.name), dataset.times[0])
    return replace(unit, notices=tuple(notices))


def _rows(dataset: Dataset, *, are_clumps: bool) -> Unit:
    units = np.arange(len(dataset.target)) if dataset.copies is None else dataset.copies
    count = int(units.max()) + 1
    return Unit("row", units, say.by_clump(count) if are_clumps else say.at_random(copies=len(units) - count))


def stretches(dataset: Dataset, time: RoleColumn | None) -> Unit:
    """Cuts the file, or a time, into stretches. Long streaks leave only the past to learn from."""
    along, name = positions_along(dataset, time.values if time else dataset.source_rows), time.name if time else None
    if along is None or np.isnan(along.positions).any():
        raise InputError("The rows cannot be split into stretches: they are sorted by the target, or lack a time.")
    streaks = find_streaks(dataset, along.positions)
    if outlast(streaks, len(dataset.target)):
        periods = periods_of(along.positions, streaks.memory, round(FEWEST_UNITS / FUTURE_SHARE))
        return Unit("future", periods, say.by_earlier_rows(name))
    periods = periods_of(along.positions, streaks.memory)
    return Unit("period", periods, say.by_stretch(name, periods.max() + 1))


def _by_entity(entities: RoleColumn | None) -> Unit:
    if entities is None:
        raise InputError("To split by entity, name the column that says whose each row is. None was found.")
    return Unit("entity", entities.values, say.by_entity(entities.name, int(entities.values.max()) + 1))


def _by_time(time: RoleColumn, streaks: Streaks, *, future: bool, strict: bool) -> Unit:
    if strict and (blanks := int(np.isnan(time.values).sum())):
        raise InputError(
            f"The time {quoted(time.name)} is blank in {counted(blanks, 'row')}. Fill them in, or leave those rows out."
        )
    if future:
        periods = periods_of(time.values, streaks.memory, round(FEWEST_UNITS / FUTURE_SHARE))
        return Unit("future", periods, say.by_future(time.name), column=time.name)
    periods = periods_of(time.values, streaks.memory)
    return Unit("period", periods, say.by_period(time.name, periods.max() + 1, has_streaks=streaks.found))


def _no_time(dataset: Dataset) -> NoReturn:
    if dataset.times:
        name, count = quoted(dataset.times[0].name), _moments(dataset.times[0])
        raise InputError(f"{name} has only {count} different times, and splitting by time needs {FEWEST_UNITS}.")
    raise InputError("To split by time, name the column that tells it. The table has no date to go by.")


def _moments(time: RoleColumn) -> int:
    """Counts the different times."""
    return len(np.unique(time.values[~np.isnan(time.values)]))
