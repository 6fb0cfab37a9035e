"""What an audit's sampled models make of single held-out rows."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from mamcr_core.errors import Cancelled
from mamcr_core.evaluation.metrics import decide
from mamcr_core.evaluation.rows import Examples, examples_of
from mamcr_core.explainers.draws import BLOCK, MOST_ROUNDS, Draws, ShapleyPlan
from mamcr_core.explainers.lime.surrogates import Surrogates
from mamcr_core.findings.evidence import Evidence
from mamcr_core.models.fitted import Model
from mamcr_core.questions.one_row.answer import ROW_METHODS, RowEvidence, SplitVotes, Votes, locate
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.execution.control import Control, Progress
from mamcr_core.threads import one_thread

MADE_UP_ROWS = 100_000  # for one model's SHAP values; a problem that fits in this many is enumerated
MOST_PLANS = 8


def collect_votes(problem: Problem, evidence: Evidence, control: Control | None = None) -> Votes:
    """Raises `Cancelled` soon after `control.cancel` is set."""
    dataset, records = problem.dataset, evidence.models.records
    by_rows: dict[bytes, tuple[np.ndarray, list[int], list[np.ndarray]]] = {}  # repeats hold out the same rows
    with one_thread():
        for model in _reported(_sampled(evidence), "Collecting the models' votes", control):
            fit = records[model]
            rows, predicted = problem.by_row(fit.recipe.split, problem.models(fit.recipe, fit.models))
            _, voters, votes = by_rows.setdefault(rows.tobytes(), (rows, [], []))
            voters.append(model)
            if dataset.task == "regression":
                votes.append((predicted[:, 0] - dataset.target[rows]).astype(np.float32))
            else:
                votes.append(decide(predicted).astype(np.uint8))
    return Votes(
        dataset, tuple(SplitVotes(rows, np.array(voters), np.array(votes)) for rows, voters, votes in by_rows.values())
    )


def explain_row(problem: Problem, evidence: Evidence, number: int, control: Control | None = None) -> RowEvidence:
    """`number` counts from 1 in the table as read. All models vote on a row that no split holds out."""
    position, records = locate(problem.dataset, number), evidence.models.records
    fold_of = {
        split: k
        for split, folds in enumerate(problem.plan.splits)
        for k, fold in enumerate(folds)
        if position in fold.held_out
    }
    is_held_out, fold_of = bool(fold_of), fold_of or dict.fromkeys(range(problem.n_splits), 0)
    own = None if problem.own is None else problem.own[position]
    models = [model for model in _sampled(evidence) if records[model].recipe.split in fold_of]
    outputs = problem.fold(0).held_out.n_outputs
    predicted, background_mean = np.zeros((2, len(models), outputs))
    attributions = np.zeros((len(models), len(ROW_METHODS), problem.n_features, outputs))
    rules = []

    @cache
    def ready(split: int) -> tuple[Examples, list[ShapleyPlan], Surrogates]:
        fold = problem.fold(split, fold_of[split])
        row = examples_of(problem.dataset.take(np.array([position])), problem.encoder)
        draws = Draws(fold.training, row, budget=MADE_UP_ROWS, seed=problem.seed + split)
        return row, shapley_plans(problem, fold.training, row), Surrogates(draws, row.values)

    with one_thread():
        for i, place in enumerate(_reported(models, f"Explaining row {number}", control)):
            recipe = records[place].recipe
            model = problem.model(recipe.in_fold(fold_of[recipe.split]), records[place].models)
            row, plans, surrogates = ready(recipe.split)
            shap, background_mean[i] = local_shap(model, plans)
            predicted[i], attributions[i] = model.predict(row)[0], (shap, surrogates.weights(model)[0])
            fired = model.fired(row)
            rules.append(None if fired is None else (int(fired[0]), model.describe().rules[fired[0]]))
    return RowEvidence(
        problem.dataset,
        position,
        np.array(models, int),
        predicted,
        background_mean,
        attributions,
        tuple(rules),
        is_held_out,
        own,
    )


def shapley_plans(problem: Problem, training: Examples, row: Examples) -> list[ShapleyPlan]:
    """One exact plan or several sampled ones: a single row has no other rows to average its sampling error away."""
    one_plan = 2 * problem.n_features * BLOCK * MOST_ROUNDS
    affordable = min(model_class.coalition_budget for model_class in problem.model_classes.values())
    budget = min(max(MADE_UP_ROWS, one_plan), affordable)
    seeds = problem.rng("one row").integers(2**31, size=np.clip(budget // one_plan, 1, MOST_PLANS))
    plans = []
    for seed in seeds:
        plans.append(Draws(training, row, budget=budget * row.n_outputs, seed=seed).coalitions)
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


def _sampled(evidence: Evidence) -> list[int]:
    return [place for place, record in enumerate(evidence.models.records) if record.is_sampled]


def _reported(models: list[int], stage: str, control: Control | None) -> Iterator[int]:
    control = control or Control()
    for done, model in enumerate(models):
        control.on_progress(Progress(stage, done / len(models)))
        if control.cancel.is_set():
            raise Cancelled
        yield model
