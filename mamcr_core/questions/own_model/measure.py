"""The stage that scores and explains the user's own model on rows that it never saw, and counts its reversals."""

from dataclasses import replace
from hashlib import sha256
from itertools import zip_longest

import numpy as np

from mamcr_core.catalogue import own_model as say
from mamcr_core.data.dataset import Dataset
from mamcr_core.data.prepare import describe_columns
from mamcr_core.data.table import Table
from mamcr_core.evaluation.decisions import DecisionRule
from mamcr_core.evaluation.groupings import Grouping, grouping_of
from mamcr_core.evaluation.metrics import decide, figures_of
from mamcr_core.evaluation.rates import rates
from mamcr_core.evaluation.rows import as_outputs
from mamcr_core.facts.thresholds import FEWEST_ROWS_FOR_REVERSALS
from mamcr_core.findings.evidence import OWN_NAME, ExplainedModels, OwnModel
from mamcr_core.models.base import Recipe
from mamcr_core.questions.own_model.adapter import BroughtModel
from mamcr_core.questions.own_model.evidence import REVERSALS, Reversals, Reversed, Stratum
from mamcr_core.questions.own_model.examining import Examined, examine_model, examine_scores, explain_ours, recalibrated
from mamcr_core.questions.own_model.falls import over_time, training_fall
from mamcr_core.questions.own_model.feeding import try_model
from mamcr_core.rashomon.fit import Fit, judged
from mamcr_core.rashomon.fitting import out_of_fold
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.scoring import by_row, compared, decisions, held_out, resampled_scores, unseen
from mamcr_core.run.problems import groupings_of
from mamcr_core.run.spec import AuditSpec
from mamcr_core.run.stage import Run, Stage

MODELS_COMPARED = 60


def _place(run: Run) -> Run:
    """Judges and explains the user's model, and settles the rule of decision.

    On rows that the user gave, it meets the reference's recipe fitted on all the others.
    """
    problem, metric, dataset = run.problem.on_given_rows, run.problem.metric, run.problem.dataset
    if run.yours:
        explainers = {name: run.settings.options_for(name) for name in run.settings.explainers}
        own = run.yours.ask(examine_model, explainers, run.evidence.axes, cancel=run.workers.control.cancel)
    else:
        own = examine_scores(problem, run.evidence.about)
    best, predicted, rows = run.on_given_rows.reference, own.predicted, problem.plan.held_out_rows
    reference, ours = run.on_given_rows.reference_scores, out_of_fold(problem, best)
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
    beside = None
    if run.yours:
        found = run.workers(explain_ours, [(best[0], explainers)], lambda _: 0.0)
        beside = ExplainedModels((replace(record, recipe=best[0].recipe),), np.array(found, float))
    placed = OwnModel(
        model,
        tuple(own.notes),
        mended,
        _usual_scores(dataset.take(rows), own.predicted[rows], ours),
        len(rows),
        own.reads,
        training_fall(problem, own.predicted, best) if run.yours else None,
        over_time(problem, run.times[0], own.predicted, ours, run.rule.output) if run.times else None,
        sha256(own.predicted[rows].round(6).astype("<f8").tobytes()).hexdigest(),
        beside,
    )
    run = run.knowing(own_model=placed, rule=_own_rule(run.rule, run.problem, own))
    return run.measuring(REVERSALS, _reversals(run, own)) if run.evidence.has_skill else run


def _adopt(spec: AuditSpec, table: Table, problem: Problem) -> BroughtModel | None:
    """Checks the model that the user brought. It runs before any work, so that a refusal comes at once."""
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
    return replace(brought, notes=brought.ask(try_model))


def _own_rule(rule: DecisionRule, problem: Problem, own: Examined) -> DecisionRule:
    """Gives the rule with the cut-off of the user's model.

    Unless the user gave a rule, their model's own decisions set the rate, if it selects some rows and not all.
    """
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


def _usual_scores(rows: Dataset, *predictions: np.ndarray) -> dict[str, tuple[float, ...]]:
    """Scores each of these predictions by the measures that a model's owner will know."""
    found = [figures_of(rows, each) for each in predictions]
    losses = tuple(each.loss for each in found)
    return (
        {"ROC AUC": tuple(each.auc or 0.0 for each in found), "log loss": losses} if rows.classes else {"RMSE": losses}
    )


def _is_brought(run: Run) -> bool:
    return run.problem.dataset.scores is not None or run.yours is not None


def _reversals(run: Run, own: Examined) -> Reversals:
    """Compares the decisions of the user's model with those of some sampled models, in all and by segment.

    Where it takes the likeliest of several classes, so do they.
    """
    problem, dataset, rows, rule = run.problem, run.problem.dataset, run.problem.plan.compared_rows, run.rule
    protected, theirs = groupings_of(dataset, run.settings), np.zeros(len(dataset.target), np.float32)
    if by_class := rule.own_cutoff is None:
        theirs[:] = own.decided
    else:
        theirs[rows] = rule.own_decisions(own.predicted[rows], dataset.row_weights[rows])

    given = {grouping.feature: grouping for grouping in protected}
    groupings = [given.get(j) or grouping_of(dataset, j) for j in range(problem.n_features)]
    sampled = [record for record in run.evidence.models.records if record.is_sampled]
    sampled = sampled[:: -(-len(sampled) // MODELS_COMPARED) or 1]
    item = (sampled, None if by_class else rule, groupings, theirs.tobytes())
    (results,) = run.workers(_reversed_by, [item], lambda _: 0.0)
    judging, every, may_be_told = dataset.take(rows), list[Stratum](), list[bool]()
    for each in groupings:
        groups, count = each.of(judging.values), len(each.labels)
        sizes, conditions = (
            np.bincount(groups, minlength=count).tolist(),
            (condition for (condition,) in each.conditions),
        )
        every += (Stratum(each.feature, *part) for part in zip_longest(each.labels, sizes, conditions))
        may_be_told += judging.individuals.enough_in(groups, count).tolist()
    large = [place for place, each in enumerate(every) if each.rows >= FEWEST_ROWS_FOR_REVERSALS and may_be_told[place]]
    models = tuple(
        Reversed(record.name, share, tuple(by_segment[place] for place in large))
        for record, (share, by_segment) in zip(sampled, results, strict=True)
        if share is not None
    )
    return Reversals(None if by_class else rule.outcome, rule.rate, tuple(every[place] for place in large), models)


def _reversed_by(
    problem: Problem, item: tuple[list[Fit], DecisionRule | None, list[Grouping], bytes]
) -> list[tuple[float | None, list[float | None]]]:
    """Gives each model's share of reversed decisions, in all and in each group, on the rows that it never saw."""
    fits, rule, groupings, packed = item
    dataset, theirs, results = problem.dataset, np.frombuffer(packed, np.float32), []
    groups = [(grouping.of(dataset.values), len(grouping.labels)) for grouping in groupings]
    for fit in fits:
        if problem.plan.given:
            tested, model = problem.on_test_rows, problem.model(fit.recipe.in_fold(fit.recipe.fold), fit.models)
            by_model = [held_out(tested, 0, tested.predictions(0, [model]))]
        else:
            by_model = unseen(problem, fit.recipe, problem.models(fit.recipe, fit.models))
        if rule is None:
            differ = compared(problem, by_model, lambda rows, predicted: decide(predicted) != theirs[rows])
        else:
            differ = np.abs(decisions(problem, by_model, rule) - theirs)
        rows = np.flatnonzero(~np.isnan(differ))
        differ = differ[rows]
        weights = dataset.row_weights[rows]
        shares = np.concatenate([rates(differ, weights, of_row[rows], count) for of_row, count in groups])
        by_segment = [None if np.isnan(share) else round(share, 4) for share in shares.tolist()]
        results.append((float(np.average(differ, weights=weights)) if len(rows) else None, by_segment))
    return results


STAGE = Stage(say.PLACING, 3, _place, _is_brought, REVERSALS, adopt=_adopt)
