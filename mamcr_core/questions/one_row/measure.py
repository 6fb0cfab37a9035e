"""Fits an audit's sampled models again, to see what each makes of single held-out rows."""

from collections.abc import Iterator

import numpy as np

from mamcr_core.errors import Cancelled
from mamcr_core.evaluation.metrics import decide
from mamcr_core.evaluation.rows import Examples
from mamcr_core.explainers.draws import BLOCK, MOST_ROUNDS, Draws, ShapleyPlan
from mamcr_core.explainers.lime.surrogates import Surrogates
from mamcr_core.findings.evidence import Evidence
from mamcr_core.models.base import Model
from mamcr_core.questions.one_row.answer import ROW_METHODS, RowEvidence, SplitVotes, Votes, locate
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.execution.control import Control, Progress
from mamcr_core.threads import one_thread

MADE_UP_ROWS = 100_000  # for one model's SHAP values; a problem that fits in this many is enumerated
MOST_PLANS = 8


def collect_votes(problem: Problem, evidence: Evidence, control: Control | None = None) -> Votes:
    """Raises `Cancelled` soon after `control.cancel` is set."""
    is_regression = problem.dataset.task == "regression"
    voters = [_sampled(evidence, index) for index in range(problem.n_splits)]
    fitted = _refitted(problem, evidence, np.concatenate(voters), "Collecting the models' votes", control)
    splits = []
    with one_thread():
        for index, models in enumerate(voters):
            split = problem.split(index)
            votes = np.empty((len(models), len(split.held_out_index)), np.float32 if is_regression else np.uint8)
            for cast in votes:
                predicted = next(fitted).predict(split.held_out)
                answers = predicted[:, 0] - split.held_out.target if is_regression else decide(predicted)
                cast[:] = answers[split.held_out_position]
            splits.append(SplitVotes(split.held_out_index, models, votes))
    return Votes(problem.dataset, tuple(splits))


def explain_row(problem: Problem, evidence: Evidence, number: int, control: Control | None = None) -> RowEvidence:
    """`number` counts from 1 in the table as read. A row that is not held out raises `InputError`."""
    position, index = locate(problem.dataset, problem.held_out, number)
    split, models = problem.split(index), _sampled(evidence, index)
    row = split.held_out.take(split.held_out_position[split.held_out_index == position])
    predicted, background_mean = np.zeros((2, len(models), row.n_outputs))
    attributions = np.zeros((len(models), len(ROW_METHODS), problem.n_features, row.n_outputs))
    fired = []
    with one_thread():
        plans, surrogates = shapley_plans(problem, index, row), Surrogates(_draws(problem, index, row), row.values)
        for i, model in enumerate(_refitted(problem, evidence, models, f"Explaining row {number}", control)):
            shap, background_mean[i] = local_shap(model, plans)
            predicted[i], attributions[i] = model.predict(row)[0], (shap, surrogates.weights(model)[0])
            rules = model.fired(row)
            fired.append(None if rules is None else int(rules[0]))
    return RowEvidence(problem.dataset, position, index, models, predicted, background_mean, attributions, tuple(fired))


def shapley_plans(problem: Problem, split: int, row: Examples) -> list[ShapleyPlan]:
    """One exact plan or several sampled ones: a single row has no other rows to average its sampling error away."""
    one_plan = 2 * problem.n_features * BLOCK * MOST_ROUNDS
    affordable = min(model_class.coalition_budget for model_class in problem.model_classes.values())
    budget = min(max(MADE_UP_ROWS, one_plan), affordable)
    seeds = problem.rng("one row", split).integers(2**31, size=np.clip(budget // one_plan, 1, MOST_PLANS))
    plans = []
    for seed in seeds:
        plans.append(Draws(problem.split(split).training, row, budget=budget * row.n_outputs, seed=seed).coalitions)
        if plans[-1].exact:
            break
    return plans


def local_shap(model: Model, plans: list[ShapleyPlan]) -> tuple[np.ndarray, np.ndarray]:
    """The row's Shapley values (features, outputs), and the mean prediction over the background (outputs,)."""
    values, means = [], []
    for plan in plans:
        coalition_means = model.predict_coalitions(plan)
        values.append(plan.per_row(coalition_means)[0])
        means.append(coalition_means[~plan.masks.any(2)].mean(0, dtype=float)[0])
    return np.mean(values, 0), np.mean(means, 0)


def _draws(problem: Problem, split: int, row: Examples) -> Draws:
    return Draws(problem.split(split).training, row, budget=MADE_UP_ROWS, seed=problem.seed + split)


def _sampled(evidence: Evidence, split: int) -> np.ndarray:
    records = evidence.models.records
    return np.flatnonzero([record.is_sampled and record.recipe.split == split for record in records])


def _refitted(
    problem: Problem, evidence: Evidence, models: np.ndarray, stage: str, control: Control | None
) -> Iterator[Model]:
    control = control or Control()
    for done, model in enumerate(models):
        control.on_progress(Progress(stage, done / len(models)))
        if control.cancel.is_set():
            raise Cancelled
        yield problem.fit(evidence.models.records[model].recipe)
