"""A table as it was read: named columns of cells, before any is given a kind or a role."""

import difflib
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from mamcr_core.catalogue import reading as say
from mamcr_core.data.limits import check_shape
from mamcr_core.data.read_options import ReadOptions
from mamcr_core.errors import InputError
from mamcr_core.facts.fact import Nouns
from mamcr_core.facts.table import NoticeKind
from mamcr_core.notices import Notice
from mamcr_core.text import quoted, quoted_listing

_PREVIEW_CHARACTERS = 200
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
Remembered = TypeVar("Remembered")


@dataclass(frozen=True, eq=False)
class Table:
    """A file's or a DataFrame's cells under unique names, and how they were read."""

    name: str
    frame: pd.DataFrame  # unique string names, rows numbered from 0; text files and sheets give text cells
    guesses: tuple[str, ...] = ()  # how the file was read, in words
    notices: tuple[Notice, ...] = ()  # what was skipped or renamed on the way
    options: ReadOptions = field(default_factory=ReadOptions)  # as used, with the guesses filled in
    asked: ReadOptions = field(default_factory=ReadOptions)  # those of them that were given, not guessed
    titles: Mapping[str, str] = field(default_factory=dict)  # a sample's readable names for its columns
    topic_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # and for its topics
    nouns: Mapping[str, Nouns] = field(default_factory=dict)  # and for its rows and cases, by the selected outcome
    given_rows: np.ndarray | None = None  # the user's held-out rows, whose outcomes decide nothing
    sha256: str = ""  # of the file that it was read from
    _memo: dict[Hashable, tuple[Hashable, Any]] = field(default_factory=dict, init=False, repr=False)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.frame.columns)

    def preview(self, n: int = 20) -> pd.DataFrame:
        """Gives the first rows as text, which any viewer can show whatever the cells hold."""
        head = self.frame.head(n)
        return pd.DataFrame({name: [cell_text(cell)[:_PREVIEW_CHARACTERS] for cell in head[name]] for name in head})

    def find(self, column: str | int) -> str:
        """Finds a column by its name, else by that in another letter case, else by its position from 1."""
        names = self.columns
        if isinstance(column, str) and column in names:
            return column
        wanted = fold(str(column))
        alike = [name for name in names if fold(name) == wanted]
        if len(alike) == 1:
            return alike[0]
        if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
            return names[int(wanted) - 1]
        folded = {fold(name): name for name in names}
        near = alike or [folded[match] for match in difflib.get_close_matches(wanted, folded)]
        if near:
            raise InputError(f"The table has no column {quoted(str(column))}. Near matches: {quoted_listing(near)}.")
        raise InputError(f"The table has no column {quoted(str(column))}. The columns are {quoted_listing(names, 12)}.")

    def remember(self, slot: Hashable, inputs: Hashable, compute: Callable[[], Remembered]) -> Remembered:
        """Computes a value once for these inputs.

        A slot holds only its latest value, so memory does not grow with edits.
        """
        held = self._memo.get(slot)
        if held is None or held[0] != inputs:
            held = self._memo[slot] = (inputs, compute())
        return held[1]


def from_frame(frame: pd.DataFrame, name: str = "table") -> Table:
    """Makes a table from a copy of a DataFrame. Its index is not a column."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"The table must be a pandas DataFrame, not {type(frame).__name__}.")
    check_shape(*frame.shape)
    if frame.empty:
        raise InputError("The table has no rows." if len(frame.columns) else "The table has no columns.")
    levels = (label if isinstance(label, tuple) else (label,) for label in frame.columns)
    names, notices = unique_names(" ".join(map(cell_text, parts)) for parts in levels)
    cells = frame.copy()
    cells.index, cells.columns = pd.RangeIndex(len(cells)), pd.Index(names)
    return Table(name, cells, notices=notices)


def unique_names(typed: Iterable[str]) -> tuple[list[str], tuple[Notice, ...]]:
    """Makes names unique and puts each on one line.

    A blank one gets its position, and a repeat a count and a notice.
    """
    tidy = [unicodedata.normalize("NFC", " ".join(name.strip().splitlines())) for name in typed]
    reserved = set(tidy)
    names: list[str] = []
    repeats = []
    for position, name in enumerate(tidy, start=1):
        unique = stem = name or f"column {position}"
        copy = 1
        while unique in names or (unique != name and unique in reserved):
            copy += 1
            unique = f"{stem} ({copy})"
        names.append(unique)
        if name and unique != name:
            repeats.append(unique)
    notice = Notice(say.numbered_names(repeats), kind=NoticeKind.LAYOUT, columns=tuple(repeats))
    return names, (notice,) if repeats else ()


def cell_text(cell: object) -> str:
    """Writes any cell as valid text, which is empty for a blank."""
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if pd.api.types.is_scalar(cell) and pd.isna(cell):
        return ""
    return str(cell).encode(errors="replace").decode()  # Arrow refuses lone surrogates


def factorized(cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Gives each cell's code, and the text of each code in the order of their first appearance. A blank's is empty."""
    if cells.dtype == object and pd.api.types.infer_dtype(cells) not in ("string", "boolean"):
        cells = cells.map(cell_text)  # lists have no hash, and 1 equals True
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    return codes, list(map(cell_text, distinct))


def label_key(label: str) -> str:
    """Gives what all the spellings of one label share."""
    return fold(label).removesuffix(".")


def fold(text: str) -> str:
    """Gives what is left of a name or label once letter case, width and spacing are set aside."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_FULL_WIDTH).casefold().split())
