"""How a table's rows are to be split: as the user asks, or as the table itself suggests."""

from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from mamcr_core.data.dataset import Dataset, RoleColumn
from mamcr_core.data.limits import FEWEST_UNITS
from mamcr_core.errors import InputError
from mamcr_core.evaluation.plan import FUTURE_SHARE, SplitBy
from mamcr_core.notices import Notice, Severity
from mamcr_core.rashomon.streaks import Streaks, find_streaks, periods_of
from mamcr_core.text import counted, quoted


@dataclass(frozen=True, eq=False)
class Unit:
    """What no split may cut."""

    by: SplitBy
    of_row: np.ndarray | None  # as `Plan.units`
    sentence: str
    notices: tuple[Notice, ...] = ()


def choose_unit(dataset: Dataset, asked: str | None) -> Unit:
    entities = dataset.entities
    if entities and (count := int(entities.values.max()) + 1) < FEWEST_UNITS:
        raise InputError(
            f"{quoted(entities.name)} has only {count} different values, and an entity needs {FEWEST_UNITS}. "
            "Make it a feature instead."
        )
    tried = [(time, find_streaks(dataset, time.values)) for time in dataset.times if _moments(time) >= FEWEST_UNITS]
    time, streaks = max(tried, key=lambda pair: (pair[1].found, pair[1].memory), default=(None, Streaks(False, 1)))
    time_named = any(each.named for each in dataset.times)
    strict = time_named or asked is not None
    if asked is None:
        entity_first = entities and (entities.named or not time_named)
        asked = "entity" if entity_first else "period" if time_named or streaks.found else "row"
    if asked == "row":
        unit = _rows(dataset)
    elif asked == "entity":
        unit = _by_entity(entities)
    else:
        unit = _by_time(time or _no_time(dataset), streaks, future=asked == "future", strict=strict)
    overlooked = []
    if entities and unit.by in ("row", "period") and entities.values.max() + 1 < len(entities.values):
        overlooked.append(f"Rows of the same {quoted(entities.name)} fall on both sides of a split")
    if time and streaks.found and unit.by in ("row", "entity") and not time.is_ignored:
        overlooked.append(f"Errors run in streaks along {quoted(time.name)}, which the splits ignore")
    warned = tuple(
        Notice(f"{fact}, so the findings may be surer than they should be.", Severity.CAUTION) for fact in overlooked
    )
    deciding, remarks = {"row": None, "entity": entities}.get(unit.by, time), []
    if deciding and deciding.is_ignored and not strict:
        remarks.append(
            f"You left out {quoted(deciding.name)}, so no model sees it. It still decides the split, since rows that "
            "share it would flatter the models. Split by row to change that."
        )
    if time_named and deciding and deciding is entities:
        remarks.append(
            f"The time {quoted(dataset.times[0].name)} does not decide the split, since the rows of each "
            f"{quoted(deciding.name)} are kept together. Split by period or into past and future to change that."
        )
    return Unit(unit.by, unit.of_row, unit.sentence, (*warned, *map(Notice, remarks)))


def _rows(dataset: Dataset) -> Unit:
    copies = dataset.copies
    if copies is None:
        return Unit("row", np.arange(len(dataset.target)), "Rows are split at random.")
    repeats = counted(len(copies) - int(copies.max()) - 1, "row")
    return Unit(
        "row", copies, f"Rows are split at random, but the copies of a row stay with it ({repeats} are copies)."
    )


def _by_entity(entities: RoleColumn | None) -> Unit:
    if entities is None:
        raise InputError("To split by entity, name the column that says whose each row is. None was found.")
    count = int(entities.values.max()) + 1
    sentence = f"Rows are split by {quoted(entities.name)}: each of the {count:,} is held out or trained on whole."
    return Unit("entity", entities.values, sentence)


def _by_time(time: RoleColumn, streaks: Streaks, *, future: bool, strict: bool) -> Unit:
    name = quoted(time.name)
    if strict and (blanks := int(np.isnan(time.values).sum())):
        raise InputError(
            f"The time {name} is blank in {counted(blanks, 'row')}. Fill them in, or leave those rows out."
        )
    if future:
        periods = periods_of(time.values, streaks.memory, round(FEWEST_UNITS / FUTURE_SHARE))
        return Unit("future", periods, f"Models are trained on the past of {name}, and judged on what came after.")
    periods = periods_of(time.values, streaks.memory)
    why = ", since errors run in streaks along it" if streaks.found else ""
    return Unit("period", periods, f"Rows are split by {periods.max() + 1} periods of {name}{why}.")


def _no_time(dataset: Dataset) -> NoReturn:
    if dataset.times:
        name, count = quoted(dataset.times[0].name), _moments(dataset.times[0])
        raise InputError(f"{name} has only {count} different times, and splitting by time needs {FEWEST_UNITS}.")
    raise InputError("To split by time, name the column that tells it. The table has no date to go by.")


def _moments(time: RoleColumn) -> int:
    return len(np.unique(time.values[~np.isnan(time.values)]))
