"""The stage that scores and explains the user's own model on the rows that it never saw."""

from dataclasses import replace

import numpy as np

from mamcr_core.data.prepare import describe_columns
from mamcr_core.data.table import Table
from mamcr_core.evaluation.decisions import DecisionRule
from mamcr_core.evaluation.metrics import log_loss, mean_squared_error, roc_auc
from mamcr_core.evaluation.rows import as_outputs
from mamcr_core.findings.evidence import OWN_NAME, ExplainedModels, OwnModel
from mamcr_core.models.base import Recipe
from mamcr_core.questions.own_model.adapting import BroughtModel
from mamcr_core.questions.own_model.evidence import REVERSALS
from mamcr_core.questions.own_model.examining import Examined, examine_model, examine_scores, recalibrated, try_model
from mamcr_core.questions.own_model.reversals import find_reversals
from mamcr_core.rashomon.fit import judged
from mamcr_core.rashomon.fitting import Scored, fit_recipe, out_of_fold
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.scoring import by_row, resampled_scores
from mamcr_core.run.spec import AuditSpec
from mamcr_core.run.stage import Run, Stage


def _place(run: Run) -> Run:
    """Where only some held-out rows are new to it, it meets the reference's recipe fitted on all the others."""
    problem, metric, dataset = run.problem.on_given_rows, run.problem.metric, run.problem.dataset
    if run.yours:
        explainers = {name: run.settings.options_for(name) for name in run.settings.explainers}
        own = run.yours.ask(examine_model, explainers, run.evidence.axes, cancel=run.workers.control.cancel)
    else:
        own = examine_scores(problem)
    reference, predicted, best = run.table.reference_scores, own.predicted, run.table.reference
    if problem is not run.problem:
        recipe = replace(run.table.reference[0].recipe, by_fold=())
        best = [Scored.of(recipe, fit_recipe(problem, (recipe, [], True)))]
        reference = best[0].scores
    usual = _usual_scores(problem, predicted[problem.plan.held_out_rows], out_of_fold(problem, best))
    if own.decided is not None and metric.reads_decisions:
        predicted = as_outputs(own.decided, dataset.task, len(dataset.classes))
    scores = resampled_scores(problem, by_row(problem, predicted))
    fit = judged(Recipe(own.name), scores, reference, metric, problem.mean_baseline, problem.units)
    mended = None
    if metric.reads_probabilities or dataset.task == "regression":
        score = resampled_scores(problem, by_row(problem, recalibrated(problem, own.predicted)))[0]
        mended = float(metric.gap(score, reference[0]))
    raw = np.full((len(run.settings.explainers), problem.n_features), np.nan) if own.raw is None else own.raw
    record = replace(fit, name=OWN_NAME, origin="own")
    model = ExplainedModels((record,), raw[None], None if own.effects is None else own.effects[None])
    run = replace(run, problem=replace(run.problem, own=own.predicted))
    run = run.knowing(
        own_model=OwnModel(model, tuple(own.notes), mended, usual), rule=_own_rule(run.rule, run.problem, own)
    )
    return run.measuring(REVERSALS, find_reversals(run, own)) if run.evidence.has_skill else run


def _adopt(spec: AuditSpec, table: Table, problem: Problem) -> BroughtModel | None:
    """Before any work, so that a refusal comes at once."""
    if spec.brought.model is None:
        return None
    infos = [info for info in describe_columns(table, spec.choices) if info.role != "target"]
    names, rows = problem.dataset.feature_names, problem.dataset.source_rows
    brought = BroughtModel(
        spec.brought.model,
        problem.on_given_rows,
        table.frame[[info.name for info in infos]].take(rows).reset_index(drop=True),
        table.options.decimal,
        {info.name: names.index(info.feature_name) for info in infos if info.is_feature},
    )
    brought.ask(try_model)
    return brought


def _own_rule(rule: DecisionRule, problem: Problem, own: Examined) -> DecisionRule:
    """Unless the user gave one, the rule is their model's own, if that selects some rows and not all."""
    rows, weights = problem.plan.compared_rows, problem.dataset.row_weights
    if rule.cutoff is not None:
        return replace(rule.at_the_cutoff(own.predicted[rows], weights[rows]), own_cutoff=rule.cutoff)
    if rule.source == "share" and own.decided is not None and np.ptp(1 * (selected := own.decided == rule.code)[rows]):
        known = ~np.isnan(own.predicted[:, 0])
        among_all = replace(rule, rate=float(selected[known].mean())).cutoff_for(
            own.predicted[known], np.ones(known.sum())
        )
        rate, is_binary = float(np.average(selected[rows], weights=weights[rows])), problem.dataset.task == "binary"
        return replace(rule, source="own", rate=rate, own_cutoff=among_all if is_binary else None)
    return replace(rule, own_cutoff=rule.cutoff_for(own.predicted[rows], weights[rows]))


def _usual_scores(problem: Problem, *predictions: np.ndarray) -> dict[str, tuple[float, ...]]:
    """Those that its owner will know, for each of these predictions of the held-out rows."""
    rows = problem.plan.held_out_rows
    target, weights = problem.dataset.target[rows], problem.dataset.row_weights[rows]
    if problem.dataset.task == "regression":
        return {"RMSE": tuple(float(mean_squared_error(target, each, weights)) ** 0.5 for each in predictions)}
    scorers = {"ROC AUC": roc_auc, "log loss": log_loss}
    return {name: tuple(float(score(target, each, weights)) for each in predictions) for name, score in scorers.items()}


def _is_brought(run: Run) -> bool:
    return run.problem.dataset.scores is not None or run.yours is not None


STAGE = Stage("Scoring and explaining your model", 3, _place, _is_brought, REVERSALS, adopt=_adopt)
