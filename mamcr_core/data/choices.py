"""What the user decides about a table."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any, get_args

from mamcr_core.data.dataset import Task
from mamcr_core.notices import Answer
from mamcr_core.options import ByColumn, Names, Record, option

DAY_FIRST = "date-day-first"
MONTH_FIRST = "date-month-first"
ORDERED = "ordered"
ROLE_OPTIONS = ("entity", "time", "weight", "scores")
KINDS = ("number", "category", ORDERED, "date", DAY_FIRST, MONTH_FIRST, "time")


@dataclass(frozen=True)
class Choices(Record):
    """Columns (each is given by its name, or by its position from 1)"""

    target: str | int | None = option(None, "Target", "The column to predict.", metavar="COLUMN")
    task: str | None = option(None, "Task", "What the target holds; guessed by default.", choices=get_args(Task))
    positive: str | None = option(
        None,
        "Positive class",
        "The outcome of interest. Among more than two classes, it stands against all the rest.",
        metavar="CLASS",
    )
    cut: float | None = option(
        None, "Cut", "Turns a numeric target into two classes: positive from this value up.", metavar="X", unset="none"
    )
    ignore: Names = option((), "Columns left out by choice", "Columns to leave out.")
    keep: Names = option(
        (), "Columns restored", "Columns to use as they are, which would be left out, joined or made the entity."
    )
    kinds: ByColumn = option(
        {},
        "Kinds of column",
        "A column's kind, in place of the guess.",
        flag="--kind",
        metavar="COLUMN=KIND",
        choices=KINDS,
    )
    rename: ByColumn = option({}, "Names for display", "The name to show a column under.", metavar="COLUMN=NAME")
    value_names: ByColumn = option(
        {},
        "Names for values",
        "What sentences call a column's values, such as churn=0:stayed,1:left. By default 0 and 1 are no and yes.",
        flag="--name-values",
        metavar="COLUMN=VALUE:NAME,...",
    )
    entity: str | int | None = option(
        None,
        "Entity",
        "The column that names each row's person, customer or machine. It is not a feature. Guessed by default.",
        metavar="COLUMN",
    )
    time: str | int | None = option(
        None, "Time", "The column that puts the rows in order of time. By default each date is tried.", metavar="COLUMN"
    )
    weight: str | int | None = option(
        None,
        "Sample weight",
        "The column that says how much each row counts. By default one named as a sample or survey weight.",
        metavar="COLUMN",
    )
    scores: str | int | None = option(
        None,
        "Your model's scores",
        "A column of your own model's probabilities, scores or predicted values, from rows that it never saw. "
        "It is not a feature.",
        metavar="COLUMN",
        unset="none",
    )
    missing: Names = option(
        (), "Further spellings of missing", "Texts that mean missing, besides blanks, NA, ? and the like."
    )
    guess_markers: bool = option(
        True,
        "Take a far-off number such as -999 to mean missing",
        "Whether a far-off number such as -999 may be taken to mean missing.",
        flag="--keep-markers",
    )

    def answering(self, answer: Answer) -> "Choices":
        """Gives these choices as they are after a click on this answer."""
        given: Any = getattr(self, answer.option)
        if answer.option == "kinds":
            given = {**given, **dict.fromkeys(answer.columns, answer.kind)}
        else:
            given = answer.columns[0] if answer.option in ROLE_OPTIONS else (*given, *answer.columns)
        undone: dict[str, Any] = {
            name: tuple(each for each in getattr(self, name) if each not in answer.columns)
            for name in ("keep", "ignore")
        }
        return replace(self, **undone | {answer.option: given})

    def __hash__(self) -> int:
        return hash(json.dumps(asdict(self), sort_keys=True))
