"""The stage that scores and explains the user's own model on the audit's held-out rows."""

from contextlib import closing
from dataclasses import replace

import numpy as np

from mamcr_core.data.columns.whole_table import typed_columns
from mamcr_core.data.prepare import describe_columns
from mamcr_core.errors import InputError, RunFailed
from mamcr_core.evaluation.rows import as_outputs
from mamcr_core.findings.evidence import ExplainedModels, ModelRecord, OwnModel
from mamcr_core.models.base import Recipe
from mamcr_core.questions.own_model.evidence import REVERSALS
from mamcr_core.questions.own_model.examining import Examined, Inputs, examine_model, examine_scores, recalibrated
from mamcr_core.questions.own_model.model_files import ModelFile
from mamcr_core.questions.own_model.reversals import find_reversals
from mamcr_core.rashomon.by_row import from_rows, resampled_scores
from mamcr_core.rashomon.intervals import gap_interval
from mamcr_core.run.execution.backends import Inline, Processes
from mamcr_core.run.stage import Run, Stage


def _place(run: Run) -> None:
    problem, metric, dataset = run.problem, run.problem.metric, run.problem.dataset
    own = examine_scores(problem) if dataset.scores else _examined_model(run)
    judged = problem.own = own.predicted
    if own.decided is not None and metric.reads_decisions:
        judged = as_outputs(own.decided, dataset.task, len(dataset.classes))
    scores = resampled_scores(problem, from_rows(problem, judged))
    gap, error, _, _ = gap_interval(metric, scores, run.references.scores, run.scores.units)
    mended = None
    if metric.reads_probabilities or dataset.task == "regression":
        score = resampled_scores(problem, from_rows(problem, recalibrated(problem, own.predicted)))[0]
        mended = float(metric.gap(score, run.references.score))
    beats = metric.beats(scores[0], problem.mean_baseline)
    record = ModelRecord("your model", "own", Recipe(own.name), float(scores[0]), gap, beats)
    raw = np.full((len(run.settings.explainers), problem.n_features), np.nan) if own.raw is None else own.raw
    model = ExplainedModels((record,), raw[None], None if own.effects is None else own.effects[None])
    run.own_model = OwnModel(model, error, tuple(own.notes), mended)
    if run.has_skill:
        run.measured |= REVERSALS.holding(find_reversals(run, own))


def _examined_model(run: Run) -> Examined:
    """A file's model runs in a process of its own, so that an upload cannot bring the server down."""
    problem, model, choices = run.problem, run.spec.brought.model, run.spec.choices
    infos = [info for info in describe_columns(run.table, choices) if info.role != "target"]
    names, rows = problem.dataset.feature_names, problem.dataset.source_rows
    parsed = typed_columns(run.table, replace(choices, kinds={}, guess_markers=False))[0]
    inputs = Inputs(
        run.table.frame[[info.name for info in infos]].take(rows).reset_index(drop=True),
        {info.name: replace(parsed[info.name], values=parsed[info.name].values[rows]) for info in infos},
        run.table.options.decimal is not None,
        {info.name: names.index(info.display_name) for info in infos if info.is_feature},
    )
    explainers = {name: run.settings.options_for(name) for name in run.settings.explainers}
    backend = Processes(problem, 1) if isinstance(model, ModelFile) else Inline(problem)
    try:
        with closing(backend):
            ((_, examined),) = backend.run([(examine_model, (model, inputs, explainers))], run.workers.control.cancel)
    except RunFailed as error:
        raise InputError("The model crashed the process that ran it. Its file may be damaged.") from error
    return examined


STAGE = Stage(
    "Scoring and explaining your model",
    3,
    _place,
    lambda run: run.spec.brought.model is not None or run.problem.dataset.scores is not None,
)
