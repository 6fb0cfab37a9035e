"""The parts of an answer. A section is a series of them, which the page, the report and the terminal each draw.

All their text is plain: it holds users' names as typed, and whoever draws it must not read it as markup.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, Literal, NamedTuple

import pandas as pd

from mamcr_core.catalogue.glossary import TERMS, TITLES
from mamcr_core.catalogue.wording import Said, sentence
from mamcr_core.charts.chart import Chart

ProseKind = Literal["lead", "plain", "list", "caution", "quiet"]
CellKind = Literal["name", "figure", "sentence"]


@dataclass(frozen=True)
class Prose:
    kind: ProseKind
    said: Sequence[Said]
    title: str = ""

    @property
    def sentences(self) -> list[str]:
        """Words each of its facts."""
        return [sentence(each) for each in self.said]


@dataclass(frozen=True)
class Hint:
    """What to change in the dashboard to see more. Only pages show it."""

    text: str


@dataclass(frozen=True)
class Terms:
    meanings: dict[str, str]


@dataclass(frozen=True)
class Figure:
    name: str
    chart: Chart


@dataclass(frozen=True)
class Gallery:
    """Small charts, side by side."""

    figures: Sequence[Figure]


class Field(NamedTuple):
    """A column of a printed table."""

    heading: str
    cell: Callable[[Any], str]  # of one of the table's items
    kind: CellKind = "figure"


@dataclass(frozen=True, eq=False)
class PrintedTable:
    """Short cells to read, over the full figures to download."""

    name: str  # of its CSV file
    title: str
    fields: Sequence[Field]
    items: Sequence[Any]
    full: Callable[[], pd.DataFrame] | None = None  # None where the cells are all there is
    footnote: str = ""

    @property
    def rows(self) -> list[list[str]]:
        return [[field.cell(item) for field in self.fields] for item in self.items]

    def frame(self) -> pd.DataFrame:
        return self.full() if self.full else pd.DataFrame(self.rows, columns=[f.heading.lower() for f in self.fields])


Block = Prose | Hint | Terms | Figure | Gallery | PrintedTable
Blocks = Iterable[Block | None]  # None stands for a part with nothing to say


def figures_in(blocks: Blocks) -> list[Figure]:
    parts = (part for block in blocks for part in (block.figures if isinstance(block, Gallery) else [block]))
    return [part for part in parts if isinstance(part, Figure)]


def prose(kind: ProseKind, said: Iterable[Said | None], title: str = "") -> Prose | None:
    """Gives a block of these facts and captions, or None where there is nothing to say."""
    kept = [each for each in said if each]
    return Prose(kind, kept, title) if kept else None


def terms(*keys: str) -> Terms:
    return Terms({TITLES[key]: TERMS[key] for key in keys})


def drawn(name: str, chart: Chart | None, otherwise: str = "") -> Figure | Hint | None:
    if chart is None:
        return Hint(otherwise) if otherwise else None
    return Figure(name, chart)


def text_table(name: str, title: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> PrintedTable:
    fields = [
        Field(heading, itemgetter(place), "sentence" if place else "name") for place, heading in enumerate(headings)
    ]
    return PrintedTable(name, title, fields, rows)
