"""Checks the table of challengers, what a file scores, and the validator's checks of the user's model."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from claims.asked import EXACT, Asked, Checks, checks, near
from mamcr_core.facts.challengers import Challenger, Figures, FileScore, JudgingRows
from mamcr_core.facts.own_model import BandCalibration, Drift, TrainingFall

OWN = "your model"


def _rows_of(asked: Asked, name: str = "challenger-best") -> np.ndarray:
    return pd.Index(asked.dataset.source_rows + 1).get_indexer(asked.result.test_rows(name).row)


def _familiar(asked: Asked, rows: np.ndarray, outputs: np.ndarray) -> float:
    """Gives the AUC, or the root mean squared error."""
    if not asked.dataset.classes:
        return asked.mean(rows, asked.losses(rows, outputs)) ** 0.5
    truth, weights = asked.dataset.target[rows], asked.dataset.row_weights[rows]
    columns = {1: outputs[:, 0]} if outputs.shape[1] == 1 else {k: outputs[:, k] for k in np.unique(truth)}
    return float(np.mean([roc_auc_score(truth == k, each, sample_weight=weights) for k, each in columns.items()]))


def _figures(asked: Asked, name: str, rows: np.ndarray, said: Figures) -> Checks:
    outputs = asked.outputs_of(name, rows)
    yield near(_familiar(asked, rows, outputs), said.loss if said.auc is None else said.auc, EXACT * max(said.loss, 1))
    if said.auc is not None:
        yield near(asked.mean(rows, asked.losses(rows, outputs)), said.loss)


@checks.register
def _(fact: JudgingRows, asked: Asked) -> Checks:
    rows, code = _rows_of(asked), asked.result.evidence.rule.code
    yield near(len(rows), fact.rows)
    yield fact.helped_to_choose == np.isin(rows, asked.best.index).any(), "the folds say otherwise"
    if fact.cases is not None and code is not None:
        yield near((asked.dataset.target[rows] == code).sum(), fact.cases)


@checks.register
def _(fact: Challenger, asked: Asked) -> Checks:
    (name,), rows, code = fact.subject, _rows_of(asked), asked.result.evidence.rule.code
    yield from _figures(asked, name, rows, fact.figures)
    if fact.figures.selected is not None and code is not None and name != OWN:
        selected = asked.result.model(name).decide(asked.cells.iloc[rows], accept=list(asked.cells))
        yield near(selected.sum(), fact.figures.selected)
        yield near((asked.dataset.target[rows][selected] == code).sum(), fact.figures.cases)


@checks.register
def _(fact: FileScore, asked: Asked) -> Checks:
    yield from _figures(asked, *fact.subject, _rows_of(asked, *fact.subject), fact.figures)


@checks.register
def _(fact: TrainingFall, asked: Asked) -> Checks:
    fold = asked.result.problem.plan.given
    for rows, said, ours in zip(
        (fold.training, fold.held_out), (fact.fall.first, fact.fall.second), fact.fall.ours, strict=True
    ):
        yield near(_familiar(asked, rows, asked.outputs_of(OWN, rows)), said, EXACT * max(said, 1))
        yield near(_familiar(asked, rows, asked.outputs_of("challenger-best", rows)), ours, EXACT * max(ours, 1))


@checks.register
def _(fact: Drift, asked: Asked) -> Checks:
    rows, (name,) = asked.result.problem.plan.compared_rows, fact.subject
    times = pd.Series(asked.values[name] if name in asked.values else asked.dataset.times[0].values)[rows]
    is_early = (times <= times.median()).to_numpy()
    for half, said in ((rows[is_early], fact.fall.first), (rows[~is_early], fact.fall.second)):
        yield near(_familiar(asked, half, asked.outputs_of(OWN, half)), said, 0.03 * said)


@checks.register
def _(fact: BandCalibration, asked: Asked) -> Checks:
    rows, output = _rows_of(asked), asked.result.evidence.rule.output
    level, target = asked.outputs_of(OWN, rows)[:, output], asked.dataset.target[rows]
    truth = target == (output if len(asked.dataset.classes) > 2 else 1) if asked.dataset.classes else target
    bands = (pd.Series(level).rank(method="min") - 1) * fact.bands // len(level)
    if (inside := (bands == fact.band - 1).to_numpy()).sum() == fact.rows:  # ties can merge bands
        for values, said in ((level, fact.predicted), (truth, fact.observed)):
            yield near(asked.mean(rows, values, inside), said, EXACT * max(abs(said), 1))
