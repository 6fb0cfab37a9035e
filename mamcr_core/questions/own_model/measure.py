"""The stage that scores and explains the user's own model on the rows that it never saw."""

from contextlib import closing
from dataclasses import replace

import numpy as np

from mamcr_core.data.columns.whole_table import typed_columns
from mamcr_core.data.prepare import describe_columns
from mamcr_core.errors import InputError, RunFailed
from mamcr_core.evaluation.rows import as_outputs
from mamcr_core.findings.evidence import ExplainedModels, OwnModel
from mamcr_core.models.base import Recipe
from mamcr_core.questions.own_model.evidence import REVERSALS
from mamcr_core.questions.own_model.examining import Examined, Inputs, examine_model, examine_scores, recalibrated
from mamcr_core.questions.own_model.model_files import ModelFile
from mamcr_core.questions.own_model.reversals import find_reversals
from mamcr_core.rashomon.fit import judged
from mamcr_core.rashomon.fitting import Scored, fit_recipe
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.scoring import by_row, resampled_scores
from mamcr_core.run.execution.backends import Inline, Processes
from mamcr_core.run.stage import Run, Stage


def _place(run: Run) -> Run:
    """Where only some held-out rows are new to it, it meets the reference's recipe fitted on all the others."""
    problem, metric, dataset = run.problem.on_given_rows, run.problem.metric, run.problem.dataset
    own = examine_scores(problem) if dataset.scores else _examined_model(run, problem)
    reference, predicted = run.table.reference_scores, own.predicted
    if problem is not run.problem:
        recipe = replace(run.table.reference[0].recipe, by_fold=())
        reference = Scored.of(recipe, fit_recipe(problem, (recipe, [], False))).scores
    if own.decided is not None and metric.reads_decisions:
        predicted = as_outputs(own.decided, dataset.task, len(dataset.classes))
    scores = resampled_scores(problem, by_row(problem, predicted))
    fit = judged(Recipe(own.name), scores, reference, metric, problem.mean_baseline, problem.units)
    mended = None
    if metric.reads_probabilities or dataset.task == "regression":
        score = resampled_scores(problem, by_row(problem, recalibrated(problem, own.predicted)))[0]
        mended = float(metric.gap(score, reference[0]))
    raw = np.full((len(run.settings.explainers), problem.n_features), np.nan) if own.raw is None else own.raw
    record = replace(fit, name="your model", origin="own")
    model = ExplainedModels((record,), raw[None], None if own.effects is None else own.effects[None])
    run = replace(run, problem=replace(run.problem, own=own.predicted))
    run = run.knowing(own_model=OwnModel(model, tuple(own.notes), mended))
    return run.measuring(REVERSALS, find_reversals(run, own)) if run.evidence.has_skill else run


def _examined_model(run: Run, problem: Problem) -> Examined:
    """A file's model runs in a process of its own, so that an upload cannot bring the server down."""
    assert run.source
    spec, table = run.source
    model, choices = spec.brought.model, spec.choices
    infos = [info for info in describe_columns(table, choices) if info.role != "target"]
    names, rows = problem.dataset.feature_names, problem.dataset.source_rows
    parsed = typed_columns(table, replace(choices, kinds={}, guess_markers=False))[0]
    inputs = Inputs(
        table.frame[[info.name for info in infos]].take(rows).reset_index(drop=True),
        {info.name: replace(parsed[info.name], values=parsed[info.name].values[rows]) for info in infos},
        table.options.decimal is not None,
        {info.name: names.index(info.feature_name) for info in infos if info.is_feature},
        run.evidence.axes,
    )
    explainers = {name: run.settings.options_for(name) for name in run.settings.explainers}
    backend = Processes(problem, 1) if isinstance(model, ModelFile) else Inline(problem)
    try:
        with closing(backend):
            ((_, examined),) = backend.run([(examine_model, (model, inputs, explainers))], run.workers.control.cancel)
    except RunFailed as error:
        raise InputError("The model crashed the process that ran it. Its file may be damaged.") from error
    return examined


def _is_brought(run: Run) -> bool:
    return run.problem.dataset.scores is not None or (
        run.source is not None and run.source[0].brought.model is not None
    )


STAGE = Stage("Scoring and explaining your model", 3, _place, _is_brought, REVERSALS)
