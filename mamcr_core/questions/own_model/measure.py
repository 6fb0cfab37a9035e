"""The stage that scores and explains the user's own model on the audit's held-out rows."""

from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mamcr_core.data.choices import Choices
from mamcr_core.data.columns.whole_table import typed_columns
from mamcr_core.data.prepare import describe_columns
from mamcr_core.data.table import Table
from mamcr_core.errors import InputError, RunFailed
from mamcr_core.explainers.base import Subject
from mamcr_core.explainers.draws import Draws
from mamcr_core.explainers.registry import EXPLAINERS, explain
from mamcr_core.findings.evidence import ExplainedModels, ModelRecord, OwnModel
from mamcr_core.models.base import Recipe
from mamcr_core.questions.own_model.adapter import Cells, OwnClass, OwnFitted
from mamcr_core.questions.own_model.skops_files import SkopsFile
from mamcr_core.rashomon.intervals import gap_interval
from mamcr_core.rashomon.membership import judge
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.reference import measure
from mamcr_core.run.execution.backends import Inline, Processes
from mamcr_core.run.stage import Run, Stage

COALITION_BUDGET = 1_000_000


def _place(run: Run) -> None:
    """A file's model runs in a process of its own, so that an upload cannot bring the server down."""
    problem, model, choices = run.problem, run.spec.brought.model, run.spec.choices
    infos = describe_columns(run.table, choices)
    names = problem.dataset.feature_names
    feature_of = {info.name: names.index(info.display_name) for info in infos if info.is_feature}
    frame = _as_pandas_reads_it(run.table, choices)[[info.name for info in infos if info.role != "target"]]
    frame = frame.take(problem.dataset.source_rows).reset_index(drop=True)
    explainers = {name: run.settings.options_for(name) for name in run.settings.explainers}
    call = (_examine, (model, frame, feature_of, explainers, run.models[0]))
    backend = Processes(problem, 1) if isinstance(model, SkopsFile) else Inline(problem)
    try:
        with closing(backend):
            ((_, run.own_model),) = backend.run([call], run.workers.control.cancel)
    except RunFailed as error:
        raise InputError("The model crashed the process that ran it. Its file may be damaged.") from error


STAGE = Stage("Scoring and explaining your model", 3, _place, lambda run: run.spec.brought.model is not None)


def _as_pandas_reads_it(table: Table, choices: Choices) -> pd.DataFrame:
    """A file's cells are all text, but a model was trained on numbers, booleans and NaN."""
    if table.options.decimal is None:  # a DataFrame or a Parquet file has its own types
        return table.frame
    columns = {}
    for name, column in typed_columns(table, replace(choices, kinds={}, guess_markers=False))[0].items():
        cells = table.frame[name].astype(object).where(~np.isnan(column.values) | (table.frame[name] == "?"), np.nan)
        numbers = pd.to_numeric(cells, errors="coerce")
        if column.kind == "number":
            columns[name] = pd.Series(column.values)
        elif cells.str.lower().isin(["true", "false"]).all():
            columns[name] = cells.str.lower() == "true"
        else:
            columns[name] = numbers if numbers.count() == cells.count() else cells
    return pd.DataFrame(columns)


def _examine(
    problem: Problem,
    model: Any,
    frame: pd.DataFrame,
    feature_of: dict[str, int],
    explainers: dict[str, dict[str, Any]],
    reference: ModelRecord,
) -> OwnModel:
    estimator = model.load() if isinstance(model, SkopsFile) else model
    split, metric = problem.fold(0), problem.metric
    own_class = OwnClass(
        estimator, problem.dataset, Cells(estimator, problem.dataset, frame, feature_of), split.training, metric
    )
    recipe = Recipe(own_class.name, seed=problem.seed % 2**31)
    draws = Draws(split.training, split.held_out, budget=COALITION_BUDGET, seed=problem.seed)
    subject = Subject(OwnFitted(estimator, own_class), own_class, recipe, split.training, draws, metric)
    if not np.isfinite(subject.predicted).all() or subject.predicted.shape[1] != split.held_out.n_outputs:
        raise InputError("Your model must give one finite prediction for each held-out row.")

    raw, notes = np.full((1, len(explainers), problem.n_features), np.nan), own_class.notes
    for row, name in zip(raw[0], explainers, strict=True):
        try:
            # LOFO compares refits, so its full model is refitted on the same rows too.
            explained = replace(subject, model=own_class.fit(split.training, recipe)) if name == "lofo" else subject
            importances = explain(explained, name, **explainers[name])
            row[:] = np.nan if importances is None else importances
        except Exception as error:  # the other explainers go on, and the notes show this; a message may quote cells
            notes.append(
                f"{EXPLAINERS[name].label} failed on it and has no vote ({type(error.__cause__ or error).__name__})."
            )

    scored = judge(problem, recipe, metric.score(split.held_out, subject.predicted), reference.score)
    scores, references = problem.scores(0, [subject.predicted]), np.array(measure(problem, reference.recipe))
    gap_error = gap_interval(metric, scores, references, problem.plan.held_out_units).error
    record = ModelRecord("your model", "own", recipe, scored.score, scored.gap, scored.beats_baseline)
    return OwnModel(ExplainedModels((record,), raw), gap_error, tuple(notes))
