"""The typed table that the engine works on. Workers import this, so it needs only NumPy."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from mamcr_core.data.anonymity import Individuals
from mamcr_core.facts.condition import Condition
from mamcr_core.notices import Notice

Task = Literal["binary", "multiclass", "regression"]
CLASSES_SHOWN = 10
RANKED_ROWS = 2000
BLANK = "(blank)"
RARE = "(a rare value)"
NONE_OF_THEM = "(none of them)"
TRUTHS = {"true": "1", "false": "0"}  # one program writes TRUE where another writes 1


def spellings_of(label: str) -> set[str]:
    """Gives the ways in which a label may be written, in lower case. Only a truth value has more than one."""
    for word, digit in TRUTHS.items():
        if label.lower() in (word, digit):
            return {word, digit, f"{digit}.0"}
    return {label.lower()}


def codes_of_dummies(marks: list[np.ndarray]) -> np.ndarray:
    """Gives for each row the position of the first dummy that is marked, or the number of dummies where none is."""
    return np.select(marks, range(len(marks)), len(marks))


@dataclass(frozen=True)
class Feature:
    """One of the user's columns, under the name that they want shown."""

    name: str
    levels: tuple[str, ...] = ()  # a category's labels, by code; a number has none
    is_date: bool = False  # then its number is days since 1970
    rare: tuple[int, ...] = ()  # the levels that too few individuals carry for a report to name them
    column: str = ""  # its name in the table, where that was saved
    kind: str = ""  # as `Choices.kinds` would give it, so that new cells can be read as the table's were
    markers: tuple[float, ...] = ()  # numbers that were taken to mean missing
    ranked: int = 0  # how many of the levels, from the first, have an order
    dummies: tuple[tuple[str, str, str], ...] = ()  # the yes/no columns that it joins: heading, its yes, and the level
    spellings: tuple[tuple[str, int], ...] = ()  # other ways in which the table writes its common levels
    trend_pieces: int | None = None  # the most that a date's trend may have
    unit: str = ""  # that the table writes its numbers with
    unread: float = 0.0  # the share of the table's cells whose text counts as blank
    gappy: float = 0.0  # the share of the table's rows in which one of its dummies is blank

    @property
    def heading(self) -> str:
        """Gives its name in the table."""
        return self.column or self.name

    @property
    def headings(self) -> list[str]:
        """Gives the names of the table's columns that it is read from."""
        return [heading for heading, *_ in self.dummies] or [self.heading]

    @property
    def levels_of_dummies(self) -> np.ndarray:
        """Gives the level for each dummy's yes, and then for none of them.

        It is -1 for one that few rows had, or none.
        """
        code_of = {self.levels[code]: code for code in self.common}
        return np.array([code_of.get(label, -1) for label in (*(label for *_, label in self.dummies), NONE_OF_THEM)])

    def label(self, code: float) -> str:
        """Gives a level's label as it may be handed on, which hides a rare one."""
        return RARE if int(code) in self.rare else self.levels[int(code)]

    @property
    def common(self) -> list[int]:
        """Gives the codes of the levels that are not rare."""
        return sorted(set(range(len(self.levels))) - set(self.rare))

    @property
    def is_category(self) -> bool:
        return bool(self.levels)

    @property
    def has_an_order(self) -> bool:
        """Tells whether a model can be made to only rise or only fall with it."""
        return not self.is_date and (len(self.levels) <= 2 or self.ranked > 1)


@dataclass(frozen=True, eq=False)
class RoleColumn:
    """A column that says how rows are to be weighed or kept together."""

    name: str
    values: np.ndarray
    named: bool = False  # by the user, and not guessed
    is_ignored: bool = False  # the user left it out of the features

    def take(self, rows: np.ndarray) -> "RoleColumn":
        return replace(self, values=self.values[rows])


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table's features and target as numbers, with all that was decided in reading it."""

    features: tuple[Feature, ...]
    values: np.ndarray  # float64 (rows, features): numbers, NaN where missing, or category codes, never NaN
    target: np.ndarray  # int64 class codes, 1 for a binary target's positive class; float64 for regression
    target_name: str
    task: Task
    classes: tuple[str, ...]  # the user's labels, by code; none for regression
    source_rows: np.ndarray  # each row's position in the table as read, from 0
    name: str = "table"
    decimal: str = "."
    missing: tuple[str, ...] = ()  # the user's further spellings
    ignored: dict[str, str] = field(default_factory=dict)  # column: why it was left out
    notices: tuple[Notice, ...] = ()
    weights: RoleColumn | None = None  # positive sample weights, with a mean of 1
    entities: RoleColumn | None = None  # a code for each row's person, customer or machine
    times: tuple[RoleColumn, ...] = ()  # the time that the user named, else each that might be one; NaN where blank
    scores: RoleColumn | None = None  # of the user's own model; NaN where blank
    id_columns: tuple[str, ...] = ()  # those that name the rows
    has_lost_classes: bool = False  # the rows of one that was too rare were left out
    classes_shown: tuple[int, ...] = ()  # in a part of a table, the whole table's
    copies: np.ndarray | None = None  # a code that each row shares with its exact copies, where those are beyond chance

    @property
    def individuals(self) -> Individuals:
        return Individuals(self.entities.values if self.entities else self.copies)

    @property
    def feature_names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @property
    def row_weights(self) -> np.ndarray:
        return self.weights.values if self.weights else np.ones(len(self.target))

    def rows_where(self, *conditions: Condition) -> np.ndarray:
        """Marks the rows that meet all these conditions on features."""
        marks = (each.marks(self.values[:, self.feature_names.index(each.column)]) for each in conditions)
        return np.all([np.ones(len(self.target), bool), *marks], 0)

    @cached_property
    def outputs_shown(self) -> tuple[int, ...]:
        """Gives the models' outputs that get curves: among several classes, the commonest."""
        if self.task != "multiclass" or self.classes_shown:
            return self.classes_shown or (0,)
        return tuple(sorted(np.argsort(-np.bincount(self.target), kind="stable")[:CLASSES_SHOWN].tolist()))

    @cached_property
    def _column_hashes(self) -> list[str]:
        return [_digest(column) for column in self.values.T]

    @cached_property
    def fingerprint(self) -> str:
        """Hashes all that can change a result, whatever the order of the columns."""
        columns = sorted(
            (
                content,
                feature.name,
                feature.levels,
                *(["date"] if feature.is_date else []),
                *filter(None, [feature.ranked, feature.trend_pieces]),
            )
            for content, feature in zip(self._column_hashes, self.features, strict=True)
        )
        roles = [_digest(role.values) for role in (self.weights, self.entities) if role]
        described = json.dumps([columns, _digest(self.target), self.task, self.classes, *roles])
        return hashlib.sha256(described.encode()).hexdigest()

    def in_content_order(self) -> "Dataset":
        """Orders the columns by their content, so that their order in the file cannot change a random draw."""
        # By ranks first, which neither a change of units nor a last digit lost in saving can alter.
        ranks = [_digest(np.unique(column, return_inverse=True)[1]) for column in self.values[:RANKED_ROWS].T]
        order = sorted(range(len(ranks)), key=lambda j: (ranks[j], self._column_hashes[j], self.features[j].name))
        return replace(self, features=tuple(self.features[j] for j in order), values=self.values[:, order])

    def take(self, rows: np.ndarray) -> "Dataset":
        """Gives the data set with only the rows at these positions."""
        return replace(
            self,
            values=self.values[rows],
            target=self.target[rows],
            source_rows=self.source_rows[rows],
            weights=self.weights and self.weights.take(rows),
            entities=self.entities and self.entities.take(rows),
            copies=None if self.copies is None else self.copies[rows],
            scores=self.scores and self.scores.take(rows),
            times=tuple(time.take(rows) for time in self.times),
        )


def _digest(column: np.ndarray) -> str:
    # Adding zero turns -0.0 into 0.0, and NaNs have many bit patterns.
    return hashlib.sha256(np.where(np.isnan(column), np.inf, column + 0.0).tobytes()).hexdigest()
