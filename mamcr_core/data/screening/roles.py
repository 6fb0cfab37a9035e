"""Guesses at the columns that hold a sample weight or tell the time."""

import re
from collections.abc import Mapping

import numpy as np

from mamcr_core.data.columns.parse import Column
from mamcr_core.data.dataset import RoleColumn
from mamcr_core.data.screening.identifiers import all_whole
from mamcr_core.data.screening.names import name_words

_WEIGHT = re.compile(
    r"(sample|sampling|survey|case|design|analysis|analytic|population|poststratification|probability)(weight|wt|wgt)s?"
    r"|weights?(sample|sampling|survey)|[pd]weight|anweight|pspwght|perwt|hhwt|wtssall"
)
_TIME_PARTS = ({"year", "yr"}, {"month", "mnth", "mon", "mo"}, {"day", "dom"}, {"hour", "hr"})
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MOST_TIMES = 3
_LEAST_DATED = 0.8


def guess_weight(columns: Mapping[str, Column]) -> str | None:
    """Finds a column of numbers whose name says that it holds sample weights."""
    named = (name for name in columns if _WEIGHT.fullmatch("".join(name_words(name))))
    return next((name for name in named if columns[name].kind == "number"), None)


def guess_times(columns: Mapping[str, Column]) -> list[RoleColumn]:
    """Gives the columns that may tell the time: each date, or else the year, month, day and hour together."""
    dates = [
        RoleColumn(name, column.values)
        for name, column in columns.items()
        if column.kind == "date" and not column.unusable and np.isnan(column.values).mean() <= 1 - _LEAST_DATED
    ]
    if dates:
        return sorted(dates, key=lambda date: (-columns[date.name].distinct, date.name))[:_MOST_TIMES]
    names, moment = list[str](), np.zeros(1)
    for words in _TIME_PARTS:
        part = next((name for name in sorted(columns) if words.intersection(name_words(name)[-1:])), None)
        values = None if part is None else _as_numbers(columns[part])
        if part is None or values is None or (names and np.nanmax(values) > 31):
            break
        names.append(part)
        moment = 32 * moment + values
    return [RoleColumn(", ".join(names), moment)] if len(names) > 1 else []


def _as_numbers(column: Column) -> np.ndarray | None:
    if column.kind == "number":
        return column.values if column.distinct and all_whole(column.values) else None
    short = [label[:3].lower() for label in column.levels]
    if not short or not set(short) <= set(_MONTHS):
        return None
    return np.array([*map(_MONTHS.index, short), np.nan])[np.nan_to_num(column.values, nan=-1).astype(int)]
