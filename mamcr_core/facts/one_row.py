"""Facts on whom the good models select, and on one row.

`Vote`, `RowReasons`, `RowAgainst` and `SmallestChange` hold a row's own values, so no report or file may list them.
"""

from dataclasses import dataclass
from typing import Literal

from mamcr_core.facts.fact import Estimate, Fact, Outcome

RuleSource = Literal["share", "rate", "cutoff", "own"]


@dataclass(frozen=True, kw_only=True)
class SelectionRule(Fact):
    """The audit's rule of decision. The estimate is the share of the rows that every model selects."""

    estimate: Estimate
    outcome: Outcome
    picks_highest: bool
    source: RuleSource  # what set the share
    cutoff: float | None = None  # from which the share follows
    has_own: bool = False


@dataclass(frozen=True, kw_only=True)
class ModelsAsked(Fact):
    """Only some of the good models were asked for their decisions."""

    good_models: int


@dataclass(frozen=True, kw_only=True)
class SharedList(Fact):
    """How many rows are on the list of every good model."""

    estimate: Estimate
    rows: int
    length: int  # of a typical list
    on_none: int
    is_sample: bool = False  # the rows were drawn from a longer table
    has_ties: bool = False  # they make some list much longer or shorter than its share


@dataclass(frozen=True, kw_only=True)
class DisputedRows(Fact):
    """How many rows some good models select and others do not."""

    estimate: Estimate
    swapped: int  # rows of one list that a typical other list lacks


@dataclass(frozen=True, kw_only=True)
class CasesCaught(Fact):
    """How many true cases a typical list catches, with the range that holds four lists in five."""

    estimate: Estimate
    cases: int
    own: int | None = None


@dataclass(frozen=True, kw_only=True)
class OwnList(Fact):
    """How many rows the user's model selects, and how many of those are on every good model's list and on none."""

    estimate: Estimate
    on_every: int
    on_none: int


@dataclass(frozen=True)
class Cell:
    """A row's value in one column, as it is shown."""

    column: str
    text: str | None  # None for a blank
    is_label: bool = False  # and not a number or a date


@dataclass(frozen=True, kw_only=True)
class Vote(Fact):
    """How many good models select a row. The estimate is their median prediction, with its range."""

    estimate: Estimate
    models: int
    selecting: int
    outcome: Outcome
    is_every_model: bool = True  # all the good models could be asked
    own: float | None = None
    own_selects: bool = False
    truth: Cell | None = None


@dataclass(frozen=True, kw_only=True)
class RowReasons(Fact):
    """The values that move a row's prediction most: in the user's model, or the same way in nine good models of ten."""

    reasons: tuple[tuple[Cell, float], ...]  # each with its SHAP value, the largest first
    outcome: Outcome
    is_own: bool = False


@dataclass(frozen=True, kw_only=True)
class RowAgainst(Fact):
    """The values that count most against one row, in the user's model or else in the best one."""

    cells: tuple[Cell, ...]
    is_own: bool
    protected: tuple[str, ...] = ()  # among them


@dataclass(frozen=True, kw_only=True)
class Refusals(Fact):
    """How many rows a model refuses. The subject is the protected attributes that are among their reasons."""

    estimate: Estimate
    is_own: bool
    with_protected: int = 0  # rows


@dataclass(frozen=True, kw_only=True)
class SmallestChange(Fact):
    """The smallest change found that turns a row's decision. `models` counts the good ones that have to be turned."""

    models: int
    turned: int = 0
    steps: tuple[tuple[Cell, Cell], ...] = ()  # each from one value to another
    is_selected: bool  # as things stand
    has_own: bool = False  # then it is the user's model whose decision stands, and that is turned too
    way: int = 1  # among those that are offered, from the smallest
