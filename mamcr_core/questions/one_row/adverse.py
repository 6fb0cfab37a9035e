"""Adverse reasons: for each refused row, the values that count most against it.

A feature's part is how much the row's score would gain, on average, if it had another row's value there instead. The
score is the log-odds of the favourable outcome, or the predicted value, so that a sum of terms gets just its terms.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logit

from mamcr_core.catalogue import one_row as say
from mamcr_core.data.screening.variance import glance
from mamcr_core.errors import InputError
from mamcr_core.evaluation.decisions import DecisionRule, rule_of
from mamcr_core.evaluation.encoding import Encoder
from mamcr_core.evaluation.rows import Rows
from mamcr_core.facts.fact import Estimate, Status
from mamcr_core.facts.one_row import Refusals, RowAgainst
from mamcr_core.models.fitted import Model
from mamcr_core.questions.one_row.lists import Decided
from mamcr_core.questions.one_row.panel import ROWS_AT_ONCE, Panel
from mamcr_core.questions.one_row.rows import Row, cell_of
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.stage import Yours
from mamcr_core.text import in_one_cell
from mamcr_core.threads import one_thread

MOST_REASONS = 4
TYPICAL_VALUES = 6  # that stand for a number's others
ROUNDING_ERROR = 1e-5  # of a row's largest gain


@dataclass(frozen=True, eq=False)
class Adverse:
    """The refused rows, as a fact and as a line each."""

    fact: Refusals
    frame: pd.DataFrame


def favouring_rule(panel: Panel, yours: Yours | None, favourable: str | None = None) -> DecisionRule:
    """Gives the rule that selects for the favourable outcome, or says why no adverse reasons can be given."""
    evidence = panel.findings.whole
    if panel.problem is None:
        raise InputError("A refused row is compared with the table's others, and this audit was saved without them.")
    if evidence.own_model and yours is None:
        raise InputError("Adverse reasons are those of the model that decides, and yours cannot be asked here.")
    if (favourable := favourable or evidence.about.options.get("favourable")) is None:
        raise InputError("Name the outcome that a person would want (--favourable), so that we know who is refused.")
    favouring = rule_of(panel.problem.dataset, str(favourable), None)
    if evidence.about.task == "multiclass" and favouring.code != panel.rule.code:
        raise InputError("The list selects for another class than the favourable one, so it refuses no one.")
    return favouring


def adverse_reasons(panel: Panel, decided: Decided, yours: Yours | None, favouring: DecisionRule) -> Adverse:
    """Gives the reasons of the user's model, or else of the best one, for each row that it refuses."""
    about, features = panel.findings.whole.about, panel.findings.whole.features
    assert panel.problem
    selected = decided.own == 1 if yours else decided.selected[panel.best]
    refused = np.flatnonzero(selected != (favouring.outcome == panel.rule.outcome))
    values, protected = decided.values[refused], about.options.get("protected") or ()
    reasons = _worst(panel, values, yours, favouring)
    frame = decided.frame().iloc[refused, : len(decided.ids) + 1].reset_index(drop=True)
    frame["score"] = (decided.score if yours else decided.best_score)[refused]
    names = np.array([*features, ""], object)[reasons]
    for place, found in enumerate(reasons.T, 1):
        cells = (
            say.cell_label(cell_of(about, panel.problem.dataset.features[j], row[j])) if j >= 0 else ""
            for j, row in zip(found, values, strict=True)
        )
        frame[f"reason_{place}"], frame[f"value_{place}"] = names[:, place - 1], list(cells)
    frame["protected"] = [in_one_cell(name for name in row if name in protected) for row in names]
    count = int(np.isin(names, protected).any(1).sum())
    fact = Refusals(
        subject=tuple(name for name in protected if (names == name).any()),
        estimate=Estimate.exactly(len(refused)),
        rows=len(decided.numbers),
        models=1,
        is_own=yours is not None,
        with_protected=count,
    )
    return Adverse(fact, frame)


def against_one(panel: Panel, row: Row, yours: Yours | None, favouring: DecisionRule) -> RowAgainst:
    """States what counts most against one row, whether or not it is refused."""
    assert panel.problem
    about, features = panel.findings.whole.about, panel.problem.dataset.features
    (worst,) = _worst(panel, row.values[None], yours, favouring)
    cells = tuple(cell_of(about, features[j], row.values[j]) for j in worst if j >= 0)
    return RowAgainst(
        subject=tuple(each.column for each in cells),
        status=Status.FOUND if cells else Status.NOT_FOUND,
        rows=1,
        models=1,
        cells=cells,
        is_own=yours is not None,
        protected=tuple(each.column for each in cells if each.column in (about.options.get("protected") or ())),
    )


def _worst(panel: Panel, values: np.ndarray, yours: Yours | None, favouring: DecisionRule) -> np.ndarray:
    """Gives for each row the features that count most against it, the worst first, and -1 where there are no more."""
    assert panel.problem
    if yours:
        gains = yours.ask(gains_of, values, favouring)
    else:
        best = panel.fits[panel.best]
        with one_thread():
            encoder = panel.findings.whole.encoder_of(best.recipe)
            gains = gains_of(panel.problem, panel.model(best), values, favouring, encoder)
    gains = np.pad(gains, [(0, 0), (0, MOST_REASONS)])
    order = np.argsort(-gains, 1, kind="stable")[:, :MOST_REASONS]
    counts = np.take_along_axis(gains, order, 1) > ROUNDING_ERROR * np.abs(gains).max(1, keepdims=True)
    return np.where(counts, order, -1)


def gains_of(
    problem: Problem, model: Model, values: np.ndarray, favouring: DecisionRule, encoder: Encoder | None = None
) -> np.ndarray:
    """Gives each feature's part, as (rows, features). A row that is nowhere below average is set against the best."""
    training = problem.dataset.values[problem.plan.test_fold.training]
    training, (usual, best) = training[glance(len(training))], np.zeros((2, *values.shape))

    def score(rows: np.ndarray) -> np.ndarray:
        level = favouring.level(model.predict(Rows(rows, encoder or problem.encoder)).astype(float))
        return favouring.sign * level if favouring.code is None else logit(level.clip(1e-12, 1 - 1e-12))

    for start in range(0, len(values), ROWS_AT_ONCE):
        some = slice(start, start + ROWS_AT_ONCE)
        now = score(values[some])
        for j, feature in enumerate(problem.dataset.features):
            for value, share in zip(*_typical(training[:, j], is_category=feature.is_category), strict=True):
                differs = np.flatnonzero(values[some, j] != value)
                moved = values[some][differs]
                moved[:, j] = value
                gain = score(moved) - now[differs] if len(differs) else 0
                usual[start + differs, j] += share * gain
                best[start + differs, j] = np.maximum(best[start + differs, j], gain)
    is_below = usual.max(1, initial=0) > ROUNDING_ERROR * np.abs(usual).max(1, initial=0)
    return np.where(is_below[:, None], usual, best)


def _typical(column: np.ndarray, *, is_category: bool) -> tuple[np.ndarray, np.ndarray]:
    """Gives a few values that stand for a column, with their shares: its commonest, or else its quantiles."""
    distinct, counts = np.unique(column, return_counts=True)
    if not is_category and len(distinct) > TYPICAL_VALUES:
        quantiles = np.sort(column)[((np.arange(TYPICAL_VALUES) + 0.5) / TYPICAL_VALUES * len(column)).astype(int)]
        distinct, counts = np.unique(quantiles, return_counts=True)
    kept = np.argsort(-counts, kind="stable")[: 2 * TYPICAL_VALUES]
    return distinct[kept], counts[kept] / counts[kept].sum()
