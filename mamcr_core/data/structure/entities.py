"""The column that says whose each row is, and numbers that are only labels."""

import re
from collections.abc import Callable, Mapping, Sequence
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
from mamcr_core.data.screening.variance import as_number, glance, roughness, share_between, share_explained_by
from mamcr_core.data.target import Target
from mamcr_core.facts.table import Exclusion
from mamcr_core.facts.thresholds import ERRORS_OF_A_LEAD, LARGEST_UNIT, ROWS_OF_A_KIND

MANY_LABELS = 30
MANY_ENTITIES = 20  # where a name or the target speaks for them
HARDLY_VARIES = 0.95  # the share of the target's variance that lies between the groups
_LEAST_REPEATS = 0.02  # as a share of the rows
_LEAST_ROUGH = 0.02  # of the target's variance
_PAIRS = 500
_GLANCE_ROWS = 50_000
_FIXED = 0.1  # of a column's variance, within an entity
_FEWEST_PAIRS = 15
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
    columns: Mapping[str, Column],
    as_text: Callable[[str], Column],
    unfit: Mapping[str, Exclusion],
    free: set[str],
    target: Target,
) -> Entity | None:
    """Picks the likeliest entity among the `free` columns, if any is one. The `unfit` ones could be no features.

    These signs say who the individuals are, which no score can. The probes find whatever else flatters a score.
    """
    search, ranked = _Search(columns, unfit, target), []
    for name, column in columns.items():
        may_name = column.kind in ("number", "category") and not column.unit and unfit.get(name) != Exclusion.FREE_TEXT
        if name in free and may_name and column.distinct >= FEWEST_UNITS:
            # Beside 301, the cell 306D was no number.
            labels = as_text(name) if column.kind == "number" and column.unread is not None else column
            if (labels.kind == "category" or labels.distinct < len(target.rows)) and (
                found := search.judge(name, labels)
            ):
                named = names_an_individual(name_words(name))
                ranked.append(((named, found.is_sure, not found.may_measure, labels.distinct, name), found))
    return max(ranked, key=lambda pair: pair[0])[1] if ranked else None


def acts_as_labels(column: Column, target: Target) -> bool:
    """Tells whether codes such as postcodes move the target, each in its own way, whatever their neighbours do."""
    known = ~np.isnan(column.values[target.rows])
    if not _looks_like_codes(column) or known.sum() < FEWEST_INDIVIDUALS * column.distinct:
        return False
    _, codes, sizes = np.unique(column.values[target.rows][known], return_inverse=True, return_counts=True)
    outcome = pd.Series(as_number(target)[known]).rank(pct=True).to_numpy()
    if len(sizes) < MANY_LABELS or sizes.max() > LARGEST_UNIT * len(codes):
        return False
    rough = roughness(codes, outcome)
    return rough.is_most and rough.share > _LEAST_ROUGH and rough.errors > ERRORS_OF_A_LEAD


def may_be_a_kind(name: str, labels: Sequence[str], rows: int) -> bool:
    """Guesses whether a column names places, products or kinds, which new rows share, and not individuals."""
    are_words = 2 * sum(bool(re.search(r"\d", each)) for each in labels) < len(labels)
    return names_a_place(name_words(name)) or (are_words and rows >= ROWS_OF_A_KIND * len(labels))


def may_measure(numbers: np.ndarray) -> bool:
    """Tells whether some numbers may be a measurement. Serial numbers are whole, and skip few of their steps."""
    distinct = np.unique(numbers[~np.isnan(numbers)])
    return not all_whole(distinct) or 2 * len(distinct) * np.diff(distinct).min() <= np.ptp(distinct)


class _Search:
    def __init__(self, columns: Mapping[str, Column], unfit: Mapping[str, Exclusion], target: Target) -> None:
        self.columns, self.unfit, self.target = columns, unfit, target
        self.names = sorted(columns.keys() - unfit.keys())
        self.sample = np.random.default_rng(0).permutation(glance(len(target.rows), _GLANCE_ROWS))

    def judge(self, name: str, labels: Column) -> Entity | None:
        """Tries the signs of an entity on one column, the surest first."""
        words, is_text = name_words(name), labels.kind == "category"
        codes = _numbered(labels.values[self.target.rows])
        is_stem = not _repeats(codes)
        if is_stem and (not is_text or (codes := _stems(labels, self.target.rows)) is None):  # type: ignore[assignment]
            return None
        sizes = np.bincount(codes)
        if len(sizes) < FEWEST_UNITS or sizes.max() > LARGEST_UNIT * len(codes):
            return None
        if is_stem:
            return Entity(name, say.SHARED_STEMS) if self._alike(codes) else None
        is_whole = all_whole(labels.values)
        if is_whole and names_an_individual(words):
            return Entity(name, say.NAMES_AN_INDIVIDUAL)
        if len(sizes) < MANY_ENTITIES or names_a_place(words):
            return None
        is_address = is_text and all(map(_ADDRESS.fullmatch, labels.levels[:100]))
        if is_whole and (says_id(words) or is_address or (is_text and (name in self.unfit or says_serial(words)))):
            return Entity(name, say.REPEATED_ID)
        is_code = not may_be_a_kind(name, labels.levels, len(codes)) and (is_text or _looks_like_codes(labels))
        if is_code and (fixed := self._fixed_within(name, labels, codes)) and not self._only_copies(len(sizes)):
            return Entity(name, say.fixes_columns(fixed), False, not is_text and may_measure(labels.values))
        return None

    def _alike(self, codes: np.ndarray) -> bool:
        """Tells whether the target or a number goes with these groups, by far more than luck."""
        least = max(0.2, 6 * (2 * (codes.max() + 1)) ** 0.5 / len(codes))
        numbers = (self._values(name) for name in self.names if self.columns[name].kind == "number")
        return share_explained_by(codes, self.target) > least or any(
            share_between(codes, each) > least for each in numbers
        )

    def _only_copies(self, groups: int) -> bool:
        """Tells whether the groups are mere copies of rows, of which any column seems to name an entity."""
        return len(self.names) > 1 and self._distinct_rows <= 1.2 * groups

    def _fixed_within(self, name: str, labels: Column, codes: np.ndarray) -> list[str]:
        """Finds the columns that stay as they are within a label, if a model could tell the labels apart by them."""
        order = self.sample[np.argsort(labels.values[self.target.rows][self.sample], kind="stable")]
        same = codes[order[1:]] == codes[order[:-1]]
        if same.sum() < _FEWEST_PAIRS:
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


def _numbered(values: np.ndarray) -> np.ndarray:
    """Numbers the values from 0 as they first appear. Each blank is an entity of its own."""
    codes = pd.factorize(values)[0]
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]


def _repeats(codes: np.ndarray) -> bool:
    return bool(codes.max() + 1 <= (1 - _LEAST_REPEATS) * len(codes))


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
