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
from mamcr_core.evaluation.gate import CheckedRows, check_rows
from mamcr_core.evaluation.preprocessing import Preprocessing
from mamcr_core.findings.evidence import Evidence
from mamcr_core.options import options_of
from mamcr_core.questions.one_row.evidence import Tally
from mamcr_core.questions.one_row.measure import tallies
from mamcr_core.questions.one_row.panel import Panel
from mamcr_core.run.answers import Answers
from mamcr_core.run.execution.control import Control

COLUMNS = ("row", "share", "selected_by", "own")


@dataclass(frozen=True, eq=False)
class Decided:
    """What each good model, and the user's, decides on some rows."""

    ids: dict[str, np.ndarray]
    numbers: np.ndarray  # of the rows, from 1
    selected: np.ndarray  # (good models, rows)
    own: np.ndarray | None  # 1, 0, or NaN where the user's model gives nothing

    @property
    def nbytes(self) -> int:
        return self.selected.nbytes + self.numbers.nbytes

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
        return pd.DataFrame(
            ids | {"row": self.numbers, "share": share, "selected_by": by, "own": pd.array(own, "boolean")}
        )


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


def decide(panel: Panel, answers: Answers, new: NewRows | None, control: Control | None = None) -> Decided:
    """Asks the good models about new rows, or else about the audit's own."""
    problem = panel.problem
    if new is not None:
        values, rows = new.checked.values, np.arange(len(new.table.frame))
        own, ids = answers.yours.predict(new.table) if answers.yours else None, ids_of(new.table, new.id_columns, rows)
    elif problem is None:
        raise InputError("This audit was saved without its rows. Give the rows to decide on.")
    else:
        values, rows, own, ids = problem.dataset.values, problem.dataset.source_rows, problem.own, answers.ids
    theirs = None if own is None else np.where(np.isnan(own[:, 0]), np.nan, panel.rule.own_selects(own))
    return Decided(ids, rows + 1, panel.margins(values, control) >= 0, theirs)


def _preprocessing(evidence: Evidence) -> Preprocessing:
    assert evidence.preprocessing  # an audit that has a panel has one
    return evidence.preprocessing
