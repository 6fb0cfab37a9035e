"""The list of names: who is selected by every good model, by some and by none."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from mamcr_core.data.other_tables import read_like
from mamcr_core.data.read_options import ReadOptions
from mamcr_core.data.row_names import id_columns_in, ids_of
from mamcr_core.data.table import Table
from mamcr_core.errors import InputError
from mamcr_core.evaluation.decisions import check_rate, cutoff_of_share
from mamcr_core.evaluation.gate import CheckedRows, check_rows
from mamcr_core.evaluation.preprocessing import Preprocessing
from mamcr_core.findings.evidence import Evidence
from mamcr_core.options import options_of
from mamcr_core.questions.one_row.evidence import Tally
from mamcr_core.questions.one_row.measure import tallies
from mamcr_core.questions.one_row.panel import Panel
from mamcr_core.run.answers import Answers
from mamcr_core.run.execution.control import Control

COLUMNS = ("row", "share", "selected_by", "own", "score", "rank")


@dataclass(frozen=True, eq=False)
class Decided:
    """What each good model, and the user's, decides on some rows."""

    ids: dict[str, np.ndarray]
    numbers: np.ndarray  # of the rows, from 1
    selected: np.ndarray  # (good models, rows)
    own: np.ndarray | None  # 1, 0, or NaN where the user's model gives nothing
    values: np.ndarray  # (rows, features)
    score: np.ndarray  # of the user's model where it gives one for every row, or else the good models' mean
    rank: np.ndarray  # from 1, for the row that the score would select first
    best_score: np.ndarray  # of the best model

    @property
    def nbytes(self) -> int:
        return self.selected.nbytes + 4 * self.numbers.nbytes

    @property
    def tally(self) -> Tally:
        *_, last = tallies(self.selected, None if self.own is None else self.own == 1)
        return last

    def frame(self) -> pd.DataFrame:
        """Gives a line for each row, with its ids, its number and who selects it."""
        share = self.selected.mean(0)
        own = np.full(len(share), np.nan) if self.own is None else self.own
        by = np.select([share == 1, share == 0], ["every", "none"], "some")
        ids = {f"{name} (id)" if name in COLUMNS else name: cells for name, cells in self.ids.items()}
        figures = self.numbers, share, by, pd.array(own, "boolean"), self.score, self.rank
        return pd.DataFrame(ids | dict(zip(COLUMNS, figures, strict=True)))


@dataclass(frozen=True, eq=False)
class NewRows:
    """Another table's rows, after they were compared with the audited table."""

    table: Table
    id_columns: Sequence[str]
    checked: CheckedRows


def read_new_file(evidence: Evidence, source: bytes | Path, name: str) -> Table:
    """Reads a file with the options and the decimal mark of the audit's own table."""
    asked = ReadOptions(**{option: evidence.about.options.get(option) for option in options_of(ReadOptions)})
    shared = _preprocessing(evidence)
    return read_like(source, name, asked, shared.decimal, shared.headings)


def new_rows(evidence: Evidence, table: Table) -> NewRows:
    """Finds another table's id columns, and compares its rows with the audited table's."""
    shared = _preprocessing(evidence)
    id_columns = id_columns_in(table, evidence.about.id_columns, shared.headings)
    return NewRows(table, id_columns, check_rows(table, shared, id_columns=id_columns))


def decide(
    panel: Panel, answers: Answers, new: NewRows | None, control: Control | None = None, *, rate: float | None = None
) -> Decided:
    """Asks the good models about new rows, or else the audit's own. With a rate, each selects that share of them."""
    problem, rule = panel.problem, panel.rule
    check_rate(rate)
    if new is not None:
        values, rows = new.checked.values, np.arange(len(new.table.frame))
        own, ids = answers.yours.predict(new.table) if answers.yours else None, ids_of(new.table, new.id_columns, rows)
    elif problem is None:
        raise InputError("This audit was saved without its rows. Give the rows to decide on.")
    else:
        order = np.argsort(problem.dataset.source_rows)
        values, rows = problem.dataset.values[order], problem.dataset.source_rows[order]
        own = None if problem.own is None else problem.own[order]
        ids = {name: cells[order] for name, cells in answers.ids.items()}

    def top(merit: np.ndarray) -> np.ndarray:
        known = merit[~np.isnan(merit)]
        return merit >= cutoff_of_share(known, np.ones(len(known)), rate or rule.rate)

    margins, theirs = panel.margins(values, control), None
    score = panel.cutoffs.mean() + rule.side * margins.mean(0, dtype=float)
    if own is not None:
        is_blank = np.isnan(own[:, 0])
        theirs = np.where(is_blank, np.nan, top(rule.side * rule.level(own)) if rate else rule.own_selects(own))
        score = score if is_blank.any() else rule.level(own)
    selected = np.array(list(map(top, margins.astype(float)))) if rate else margins >= 0
    rank = np.argsort(np.argsort(-rule.side * score, kind="stable")) + 1
    best_score = panel.cutoffs[panel.best] + rule.side * margins[panel.best].astype(float)
    return Decided(ids, rows + 1, selected, theirs, values, score, rank, best_score)


def _preprocessing(evidence: Evidence) -> Preprocessing:
    assert evidence.preprocessing  # an audit that has a panel has one
    return evidence.preprocessing
