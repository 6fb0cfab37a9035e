"""Yes/no columns that spell out one category."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from mamcr_core.data.columns.parse import Column
from mamcr_core.data.dataset import NONE_OF_THEM, codes_of_dummies
from mamcr_core.data.target import usual_positive

BEYOND_CHANCE = 8  # rows that two columns would share if they were unrelated. They share none 3 times in 10,000
_SEPARATOR = r"[\W_]+|(?<=[a-z])(?=[A-Z])"
_NO_CATEGORY = {"is", "has", "had", "was", "flag", "ist", "hat", "es", "est", "x", "c", "v", "col", "var", "feature"}


@dataclass(frozen=True)
class Dummies:
    """Yes/no columns that exclude each other, and the one category that they make."""

    name: str
    columns: tuple[str, ...]
    labels: tuple[str, ...]  # one for each column
    yes: tuple[str, ...]  # each column's own label for yes

    def column(self, columns: Mapping[str, Column]) -> Column:
        codes = codes_of_dummies([_marks(columns[name]) for name in self.columns])
        return Column("category", codes.astype(float), len(self.labels) + 1, (*self.labels, NONE_OF_THEM))


def find_dummies(columns: Mapping[str, Column], shown: Mapping[str, str]) -> list[Dummies]:
    """Finds the sets of yes/no columns of which no row has two. `shown` holds the name of every column of the table."""
    marks = {name: _marks(column) for name, column in columns.items() if _yes(column)}
    # Of equally common ones, the order of the table must not say which comes first.
    left, sets = sorted(marks, key=lambda name: (-marks[name].sum(), name)), []
    for named in _by_stem(left, shown):
        members = [name for name in named if name in left]
        if len(members) > 1 and np.sum([marks[name] for name in members], 0).max() == 1:
            shares = np.array([marks[name].mean() for name in members])
            if (shares.sum() ** 2 - shares @ shares) / 2 * len(marks[members[0]]) >= BEYOND_CHANCE:
                sets.append(members)
                left = [name for name in left if name not in members]
    while left:
        members = _excluding(left, marks)
        if len(members) > 1:
            sets.append(members)
        left = [name for name in left[1:] if name not in members]
    found: list[Dummies] = []
    for members in (sorted(each) for each in sets if not _is_skipped(each, columns, marks)):
        found.append(_named(members, columns, shown, {*shown.values(), *(each.name for each in found)}))
    return found


def _is_skipped(members: list[str], columns: Mapping[str, Column], marks: Mapping[str, np.ndarray]) -> bool:
    """Tells whether one of them has a no of its own, and yet is mostly blank where another is yes: it was not asked."""
    for name in (name for name in members if columns[name].distinct == 2):
        others = np.any([marks[other] for other in members if other != name], 0)
        if 2 * np.isnan(columns[name].values[others]).sum() > others.sum():
            return True
    return False


def _yes(column: Column) -> str:
    """Gives the label that stands for yes, if the column has two values, or one beside blanks.

    Otherwise it is empty.
    """
    if column.kind == "number":
        return "1" if column.distinct <= 2 and np.isin(column.values[~np.isnan(column.values)], (0, 1)).all() else ""
    if column.kind != "category" or column.distinct > 2:
        return ""
    counts = np.array([(column.values == code).sum() for code in range(2)])
    return column.levels[usual_positive(column.levels, counts) if len(column.levels) == 2 else 0]


def _marks(column: Column) -> np.ndarray:
    return column.values == (1 if column.kind == "number" else column.levels.index(_yes(column)))


def _by_stem(names: list[str], shown: Mapping[str, str]) -> Iterator[list[str]]:
    """Groups the columns whose names begin alike, the shortest beginnings first."""
    stems = defaultdict(list)
    for name in names:
        for found in re.finditer(_SEPARATOR, shown[name]):
            stems[shown[name][: found.start()]].append(name)
    return (stems[stem] for stem in sorted(stems, key=lambda stem: (len(stem), stem)) if _is_a_name(stem))


def _is_a_name(stem: str) -> bool:
    return len(stem) > 1 and stem.lower() not in _NO_CATEGORY


def _excluding(names: list[str], marks: Mapping[str, np.ndarray]) -> list[str]:
    """Gives the first column with the others that never meet it or each other, if they make a category.

    Unless they cover every row it takes three, since any two columns may simply be unable to meet.
    """
    members, covered = names[:1], marks[names[0]].copy()
    for name in names[1:]:
        if not (covered[:1000] & marks[name][:1000]).any() and not (covered & marks[name]).any():
            members.append(name)
            covered |= marks[name]
    if covered.all():
        return members
    rest = {name: covered.mean() - marks[name].mean() for name in members}
    members = [name for name in members if marks[name].sum() * rest[name] >= BEYOND_CHANCE]
    return members if len(members) > 2 else []


def _named(members: list[str], columns: Mapping[str, Column], shown: Mapping[str, str], taken: set[str]) -> Dummies:
    """Names a category after the beginning that its columns' names share, or else after the first few of them."""
    names = [shown[member] for member in members]
    ends = [
        end
        for end in re.finditer(_SEPARATOR, names[0])
        if all(name.startswith(names[0][: end.end()]) for name in names)
    ]
    stem, labels = (names[0][: ends[-1].start()], [name[ends[-1].end() :] for name in names]) if ends else ("", names)
    if not _is_a_name(stem) or not all(labels):
        stem, labels = "/".join([*names[:3], "…"] if len(names) > 3 else names), names
    while stem in taken:
        stem += " (joined)"
    return Dummies(stem, tuple(members), tuple(labels), tuple(_yes(columns[member]) for member in members))
