"""What the user decides about a table. The dashboard, the command line and the library all fill in this one record."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, get_args

from mamcr_core.data.dataset import Task
from mamcr_core.errors import InputError
from mamcr_core.text import listed, quoted

TASKS: tuple[str, ...] = get_args(Task)
DAY_FIRST = "date-day-first"
MONTH_FIRST = "date-month-first"
KINDS = ("number", "category", "date", DAY_FIRST, MONTH_FIRST, "time")


@dataclass(frozen=True)
class Choices:
    """Columns are given by their names in the table, else by position from 1."""

    target: str | int | None = None
    task: Task | None = None
    positive: str | None = None  # the positive class; among more than two, it stands against the rest
    cut: float | None = None  # positive when target >= cut
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()  # restores columns that would be left out
    kinds: Mapping[str, str] = field(default_factory=dict)  # column: one of KINDS
    rename: Mapping[str, str] = field(default_factory=dict)  # column: the name to show
    missing: tuple[str, ...] = ()  # further spellings of missing
    guess_markers: bool = True  # whether a far-off number such as -999 may be taken to mean missing

    def __post_init__(self) -> None:
        # Plain strings and tuples, so that equal choices compare equal.
        tidy: dict[str, Any] = {name: _texts(getattr(self, name)) for name in ("ignore", "keep", "missing")}
        for name in ("kinds", "rename"):
            tidy[name] = {str(column): str(value) for column, value in getattr(self, name).items()}
        tidy["target"] = self.target if isinstance(self.target, str | int | None) else str(self.target)
        tidy["positive"] = None if self.positive is None else str(self.positive)
        tidy["cut"] = None if self.cut is None else _finite(self.cut)
        for name, value in tidy.items():
            object.__setattr__(self, name, value)
        if self.task is not None and self.task not in TASKS:
            raise InputError(f"There is no task {quoted(str(self.task))}. The tasks are {listed(TASKS)}.")
        for kind in self.kinds.values():
            if kind not in KINDS:
                raise InputError(f"There is no kind {quoted(kind)}. The kinds are {listed(KINDS, most=len(KINDS))}.")

    def __hash__(self) -> int:
        return hash(json.dumps(asdict(self), sort_keys=True))


def _texts(given: Any) -> tuple[str, ...]:
    return (str(given),) if isinstance(given, str | int | float) else tuple(str(item) for item in given)


def _finite(cut: Any) -> float:
    try:
        if math.isfinite(float(cut)):
            return float(cut)
    except (TypeError, ValueError):
        pass
    raise InputError(f"The cut must be a number, not {quoted(str(cut))}.")
