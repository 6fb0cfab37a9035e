"""The list of names: who is selected by every good model, by some and by none."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mamcr_core.data.columns.parse import FEW_VALUES
from mamcr_core.data.dataset import Feature
from mamcr_core.data.row_names import ids_of
from mamcr_core.data.table import Table
from mamcr_core.errors import InputError
from mamcr_core.evaluation.new_rows import values_of
from mamcr_core.questions.one_row.evidence import Tally
from mamcr_core.questions.one_row.measure import tallies
from mamcr_core.questions.one_row.panel import Panel
from mamcr_core.run.answers import Answers
from mamcr_core.run.execution.control import Control
from mamcr_core.text import quoted, quoted_listing

COLUMNS = ("row", "share", "selected_by", "own")


@dataclass(frozen=True, eq=False)
class Decided:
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
        share = self.selected.mean(0)
        own = np.full(len(share), np.nan) if self.own is None else self.own
        by = np.select([share == 1, share == 0], ["every", "none"], "some")
        ids = {name + " (id)" * (name in COLUMNS): cells for name, cells in self.ids.items()}
        return pd.DataFrame(
            ids | {"row": self.numbers, "share": share, "selected_by": by, "own": pd.array(own, "boolean")}
        )


def decide(panel: Panel, answers: Answers, table: Table | None, control: Control | None = None) -> Decided:
    """The rows of another table, or else the audit's own."""
    evidence, problem = panel.findings.whole, panel.problem
    if table is not None:
        assert evidence.preprocessing
        values = values_of(table, evidence.preprocessing, dict(enumerate(evidence.preprocessing.features)))
        _check_labels(evidence.preprocessing.features, values)
        rows, own = np.arange(len(values)), answers.yours.predict(table) if answers.yours else None
        ids = ids_of(table, evidence.about.id_columns, rows)
    elif problem is None:
        raise InputError("This audit was saved without its rows. Give the rows to decide on.")
    else:
        values, rows, own, ids = problem.dataset.values, problem.dataset.source_rows, problem.own, answers.ids
    theirs = None if own is None else np.where(np.isnan(own[:, 0]), np.nan, panel.rule.own_selects(own))
    return Decided(ids, rows + 1, panel.margins(values, control) >= 0, theirs)


def _check_labels(features: tuple[Feature, ...], values: np.ndarray) -> None:
    """A new label is taken for a rare one. But where most rows have one, such as Y for Yes, the coding has changed."""
    for feature, column in zip(features, values.T, strict=True):
        if 0 < len(feature.levels) <= FEW_VALUES <= len(column) and np.isnan(column).mean() > 0.5:
            raise InputError(
                f"Most of these rows' labels in {quoted(feature.heading)} are new to the models, which know "
                f"{quoted_listing(feature.levels, most=FEW_VALUES)}. Spell them the same way."
            )
