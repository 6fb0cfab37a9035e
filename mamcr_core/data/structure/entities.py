"""The column that says whose each row is, and numbers that are only labels."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mamcr_core.catalogue import table as say
from mamcr_core.data.anonymity import FEWEST_INDIVIDUALS
from mamcr_core.data.columns.parse import Column
from mamcr_core.data.limits import FEWEST_UNITS
from mamcr_core.data.screening.copies import row_hashes
from mamcr_core.data.screening.identifiers import all_whole, are_years
from mamcr_core.data.screening.names import name_words, names_a_place, names_an_individual, says_id, says_serial
from mamcr_core.data.screening.roles import guess_times
from mamcr_core.data.screening.variance import as_number, glance, share_between, share_explained_by
from mamcr_core.data.target import Target

MANY_LABELS = 30
MANY_ENTITIES = 20  # where a name or the target speaks for them
HARDLY_VARIES = 0.95  # the share of the target's variance that lies between the groups
_LEAST_REPEATS = 0.02  # as a share of the rows
_LARGEST_ENTITY = 0.2
_PAIRS = 500
_GLANCE_ROWS = 50_000
_FIXED = 0.1  # of a column's variance, within an entity
_CHANCE_MEETINGS = 15
_ADDRESS = re.compile(r"\S+@\S+|[0-9a-f-]{16,}", re.IGNORECASE)
_PART = r"[^\W_]+[\W_]+"
_STEMS = (  # the first few parts of an id; what comes before a last letter; all but its first part
    *(rf"(?P<stem>(?:{_PART}){{{count}}}[^\W_]+)[\W_]+(?P<tag>.+)" for count in range(4)),
    r"(?P<stem>.*\d)(?P<tag>[^\W\d_]+\d*)",
    r"(?P<tag>[^\W_]+)[\W_]+(?P<stem>.+)",
)


@dataclass(frozen=True)
class Entity:
    """The column that is guessed to say whose each row is."""

    name: str
    why: str = ""
    is_sure: bool = True  # else it may be a place or a product, which new rows would share
    may_measure: bool = False  # then it stays a feature


def entity_codes(labels: Column, rows: np.ndarray) -> np.ndarray:
    """Numbers the entities from 0 as they first appear.

    Where no label repeats, their stems count, as 301 does in 301_1.
    """
    codes = _numbered(labels.values[rows])
    stems = None if _repeats(codes) else _stems(labels, rows)
    return codes if stems is None else stems


def guess_entity(
    columns: Mapping[str, Column], as_text: Callable[[str], Column], usable: set[str], free: set[str], target: Target
) -> Entity | None:
    """Picks the likeliest entity among the `free` columns, if any is one. Only the `usable` ones could be features."""
    search, ranked = _Search(columns, usable, target), []
    for name, column in columns.items():
        if name in free and column.kind in ("number", "category") and column.distinct >= FEWEST_UNITS:
            # Beside 301, the cell 306D was no number.
            labels = as_text(name) if column.kind == "number" and column.warnings else column
            if (labels.kind == "category" or labels.distinct < len(target.rows)) and (
                found := search.judge(name, labels)
            ):
                named = names_an_individual(name_words(name))
                ranked.append(((named, not found.may_measure, labels.kind == "category", labels.distinct, name), found))
    return max(ranked, key=lambda pair: pair[0])[1] if ranked else None


def acts_as_labels(column: Column, target: Target) -> bool:
    """Tells whether codes such as postcodes move the target, each in its own way, whatever their neighbours do."""
    known = ~np.isnan(column.values[target.rows])
    if not _looks_like_codes(column) or known.sum() < FEWEST_INDIVIDUALS * column.distinct:
        return False
    _, codes, sizes = np.unique(column.values[target.rows][known], return_inverse=True, return_counts=True)
    outcome = pd.Series(as_number(target)[known]).rank(pct=True).to_numpy()
    if len(sizes) < MANY_LABELS or sizes.max() > _LARGEST_ENTITY * len(codes):
        return False
    between, means = share_between(codes, outcome), np.bincount(codes, outcome) / sizes
    by_chance = (1 - between) * outcome.var() * (1 / sizes[1:] + 1 / sizes[:-1])
    steps = np.diff(means) ** 2
    rough = np.average(steps - by_chance, weights=1 / by_chance.clip(1e-300)) / 2 / max(outcome.var(), 1e-300)
    return bool(
        rough > max(between / 2, 0.02) and (steps / by_chance.clip(1e-300)).mean() > 1 + 5 * (3 / len(steps)) ** 0.5
    )


class _Search:
    def __init__(self, columns: Mapping[str, Column], usable: set[str], target: Target) -> None:
        self.columns, self.usable, self.target = columns, usable, target
        self.names = sorted(usable)
        self.sample = np.random.default_rng(0).permutation(glance(len(target.rows), _GLANCE_ROWS))

    def judge(self, name: str, labels: Column) -> Entity | None:
        """Tries the signs of an entity on one column, the surest first."""
        words, is_text = name_words(name), labels.kind == "category"
        codes = _numbered(labels.values[self.target.rows])
        is_stem = not _repeats(codes)
        if is_stem and (not is_text or (codes := _stems(labels, self.target.rows)) is None):  # type: ignore[assignment]
            return None
        sizes = np.bincount(codes)
        if len(sizes) < FEWEST_UNITS or sizes.max() > _LARGEST_ENTITY * len(codes):
            return None
        if is_stem:
            return Entity(name, say.SHARED_STEMS) if self._alike(codes) else None
        is_whole = all_whole(labels.values)
        if is_whole and names_an_individual(words):
            return Entity(name, say.NAMES_AN_INDIVIDUAL)
        if len(sizes) < MANY_ENTITIES:
            return None
        is_place, is_code = names_a_place(words), is_text or _looks_like_codes(labels)
        may_measure = not is_text and not (is_whole and (_density(labels) > 0.5 or np.nanmin(labels.values) >= 1e5))
        if not is_place:
            is_address = is_text and all(map(_ADDRESS.fullmatch, labels.levels[:100]))
            if is_whole and (
                says_id(words) or is_address or (is_text and (name not in self.usable or says_serial(words)))
            ):
                return Entity(name, say.REPEATED_ID)
            if self._fixes_the_target(labels, codes) and not self._only_copies(len(sizes)):
                return Entity(name, say.FIXES_THE_TARGET, may_measure=may_measure)
        if not is_code:
            return None
        if (
            len(sizes) >= MANY_LABELS
            and (is_text or acts_as_labels(labels, self.target))
            and (time := self._names_each_row_with(name, codes))
        ):
            return Entity(name, say.one_row_a_time(time), is_sure=False)
        if not is_place and (fixed := self._fixed_within(name, labels, codes)) and not self._only_copies(len(sizes)):
            return Entity(name, say.fixes_columns(fixed), False, may_measure)
        return None

    def _alike(self, codes: np.ndarray) -> bool:
        """Tells whether the target or a number goes with these groups, by far more than luck."""
        least = max(0.2, 6 * (2 * (codes.max() + 1)) ** 0.5 / len(codes))
        numbers = (self._values(name) for name in self.names if self.columns[name].kind == "number")
        return share_explained_by(codes, self.target) > least or any(
            share_between(codes, each) > least for each in numbers
        )

    def _fixes_the_target(self, labels: Column, codes: np.ndarray) -> bool:
        if share_explained_by(codes, self.target) < HARDLY_VARIES:
            return False
        # A measurement that decides the target does so for its neighbouring values too. A label does not.
        places = np.unique(labels.values[self.target.rows], return_inverse=True)[1]
        return labels.kind == "category" or share_explained_by(places // 4, self.target) < 0.5

    def _only_copies(self, groups: int) -> bool:
        """Tells whether the groups are mere copies of rows, of which any column seems to name an entity."""
        return len(self.names) > 1 and self._distinct_rows <= 1.2 * groups

    def _names_each_row_with(self, name: str, codes: np.ndarray) -> str | None:
        """Finds a time at which no label comes twice, where by chance many would."""
        pairs = _pairs(codes)
        for time, moments in self._times.items():
            by_chance = pairs * _pairs(moments) / (len(codes) * (len(codes) - 1) / 2)
            if time != name and by_chance >= _CHANCE_MEETINGS:
                met = _pairs(pd.factorize(codes * (moments.max() + 1) + moments)[0])
                if met <= 0.05 * by_chance:
                    return time
        return None

    def _fixed_within(self, name: str, labels: Column, codes: np.ndarray) -> list[str]:
        """Finds the columns that stay as they are within a label, if a model could tell the labels apart by them."""
        order = self.sample[np.argsort(labels.values[self.target.rows][self.sample], kind="stable")]
        same = codes[order[1:]] == codes[order[:-1]]
        if same.sum() < _CHANCE_MEETINGS:
            return []
        within, beside, anywhere = (
            self._differences(*pair)
            for pair in (
                (order[1:][same], order[:-1][same]),
                (order[1:][~same], order[:-1][~same]),
                (order, self.sample),
            )
        )
        # What changes little from one number to the next is only worked out from it, as a square is.
        is_fixed = (within < _FIXED * anywhere) & (labels.kind == "category" or beside > anywhere / 2)
        fixed = [
            other
            for other in np.compress(is_fixed, self.names).tolist()
            if other != name
            and not (self.columns[other].kind == "category" and self.columns[other].distinct >= labels.distinct)
        ]
        first = np.unique(codes, return_index=True)[1]
        told_apart = len(pd.unique(row_hashes([self._values(other)[first] for other in fixed]))) if fixed else 0
        enough = told_apart >= min(MANY_LABELS, len(first) / 2) and (len(first) >= MANY_LABELS or len(fixed) > 1)
        return fixed if enough else []

    def _differences(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Measures how these pairs of rows differ in each column: in mean squared rank, or in the share of labels."""
        every = slice(None, None, len(first) // _PAIRS + 1)
        apart = self._ranks[self._place[first[every]]] - self._ranks[self._place[second[every]]]
        is_text = [self.columns[name].kind == "category" for name in self.names]
        known = ~np.isnan(apart)
        return np.where(known, np.where(is_text, apart != 0, apart**2), 0).sum(0) / known.sum(0).clip(1)

    def _values(self, name: str) -> np.ndarray:
        return self.columns[name].values[self.target.rows]

    @cached_property
    def _place(self) -> np.ndarray:
        place = np.zeros(len(self.target.rows), int)
        place[self.sample] = np.arange(len(self.sample))
        return place

    @cached_property
    def _ranks(self) -> np.ndarray:
        """Ranks the sample's values as (rows, columns), with NaN for a blank."""
        ranks = np.empty((len(self.sample), len(self.names)), np.float32)
        for j, name in enumerate(self.names):
            values = self._values(name)[self.sample]
            ranks[:, j] = np.unique(values, return_inverse=True)[1] + 0 * values
        return ranks

    @cached_property
    def _distinct_rows(self) -> int:
        return len(pd.unique(row_hashes(list(map(self._values, self.names)))))

    @cached_property
    def _times(self) -> dict[str, np.ndarray]:
        """Numbers the moments of each possible time: dates, years, labels that hold a year, and counts of visits."""
        times = {time.name: time.values for time in guess_times(self.columns)}
        for name, column in sorted(self.columns.items()):
            if (
                column.kind == "number"
                and 1 < column.distinct <= len(column.values) / MANY_LABELS
                and all_whole(column.values)
            ):
                counts = np.nanmin(column.values) in (0, 1) and _density(column) == 1
                times |= {name: column.values} if counts or are_years(column.values) else {}
            elif column.levels and all(re.search(r"(19|20)\d\d", label) for label in column.levels[:100]):
                times[name] = column.values
        return {name: _numbered(values[self.target.rows]) for name, values in times.items()}


def _numbered(values: np.ndarray) -> np.ndarray:
    """Numbers the values from 0 as they first appear. Each blank is an entity of its own."""
    codes = pd.factorize(values)[0]
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]


def _repeats(codes: np.ndarray) -> bool:
    return bool(codes.max() + 1 <= (1 - _LEAST_REPEATS) * len(codes))


def _pairs(codes: np.ndarray) -> float:
    sizes = np.bincount(codes).astype(float)
    return float(sizes @ (sizes - 1) / 2)


def _stems(labels: Column, rows: np.ndarray) -> np.ndarray | None:
    """Numbers the rows by their label without its short tag, or gives None if that makes no plausible entities.

    There must be about as few different tags as rows to a stem.
    """
    texts, known = pd.Series(labels.levels, dtype="str"), np.nan_to_num(labels.values[rows], nan=-1).astype(int)
    for pattern in _STEMS:
        if texts[:200].str.fullmatch(pattern).mean() > 0.9:
            parts = texts.str.extract(f"^{pattern}$")
            stems = _numbered(np.append(pd.factorize(parts.stem.fillna(texts))[0], np.nan)[known])
            if (
                FEWEST_UNITS <= stems.max() + 1 <= 0.7 * len(rows)
                and parts.tag.nunique() <= 2 * np.bincount(stems).max()
            ):
                return stems
    return None


def _density(column: Column) -> float:
    """Gives the share of the whole numbers within a column's range that occur in it."""
    return column.distinct / float(np.nanmax(column.values) - np.nanmin(column.values) + 1)


def _looks_like_codes(column: Column) -> bool:
    """Tells whether these are whole numbers that count from the start, or that have one width of three or more."""
    if column.kind != "number" or column.distinct < MANY_LABELS or not all_whole(column.values):
        return False
    low, high = np.nanmin(column.values), np.nanmax(column.values)
    same_width = low >= 100 and len(f"{low:.0f}") >= min(len(f"{high:.0f}"), 4)
    return not are_years(column.values) and bool(same_width or (low in (0, 1) and _density(column) > 0.5))
