"""What the user's own model predicts and relies on, from the model itself or from a column of its scores."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import softmax

from mamcr_core.catalogue import own_model as say
from mamcr_core.evaluation.metrics import log_loss, roc_auc
from mamcr_core.evaluation.rows import as_outputs
from mamcr_core.explainers.base import Subject
from mamcr_core.explainers.draws import Draws
from mamcr_core.explainers.effect_axes import Axis
from mamcr_core.explainers.effects import effect_curves
from mamcr_core.explainers.registry import EXPLAINERS, explain
from mamcr_core.findings.evidence import About
from mamcr_core.models.base import ModelClass, Recipe
from mamcr_core.models.fitted import Model
from mamcr_core.models.linear.glm import objective_of, solve, with_intercept
from mamcr_core.models.link import inverse_link
from mamcr_core.questions.own_model.adapter import OwnFitted
from mamcr_core.questions.own_model.feeding import check_model
from mamcr_core.rashomon.fitting import Scored
from mamcr_core.rashomon.problem import Problem

COALITION_BUDGET = 1_000_000
NEVER_CERTAIN = 1e-6


@dataclass(frozen=True, eq=False)
class Examined:
    """What the user's model predicts and decides, with its importances and curves where it could be asked."""

    name: str
    predicted: np.ndarray  # (rows of the data set, outputs)
    decided: np.ndarray | None  # class codes, where it makes decisions of its own
    notes: list[str]
    raw: np.ndarray | None = None  # (explainers, features)
    effects: np.ndarray | None = None
    reads: tuple[int, ...] | None = None  # the features among its inputs


def examine_model(
    problem: Problem, model: OwnFitted, explainers: dict[str, dict[str, Any]], axes: tuple[Axis, ...]
) -> Examined:
    """Predicts every row with the user's model, and explains it on the held-out rows with each explainer."""
    own_class, split = model.own_class, problem.fold(0)
    notes = list(own_class.notes)
    recipe = Recipe(own_class.name, seed=problem.seed % 2**31)
    subject = _subject(problem, model, own_class, recipe)
    raw = np.full((len(explainers), problem.n_features), np.nan)
    for row, name in zip(raw, explainers, strict=True):
        if name == "lofo" and not own_class.can_refit:
            notes.append(say.NO_REFIT)
            continue
        try:
            # LOFO compares refits, so its full model is refitted on the same rows too.
            explained = replace(subject, model=own_class.fit(split.training, recipe)) if name == "lofo" else subject
            importances = explain(explained, name, **explainers[name])
            row[:] = np.nan if importances is None else importances
        except Exception as error:  # the other explainers go on; the error's own words may quote cells
            cause = type(error.__cause__ or error).__name__
            notes.append(say.explainer_failed(EXPLAINERS[name].label, cause))
    effects = effect_curves(problem, axes, subject.model).astype(np.float32)
    cells = own_class.cells
    reads = tuple(sorted({cells.feature_of[name] for name in cells.frame.columns if name in cells.feature_of}))
    return Examined(own_class.name, *check_model(problem, model), notes, raw, effects, reads)


def explain_ours(problem: Problem, item: tuple[Scored, dict[str, dict[str, Any]]]) -> list[list[float]]:
    """Explains a fit of the test fold with the very draws that explain the user's model."""
    (fit, explainers), tested = item, problem.on_test_rows
    subject = _subject(tested, tested.model(fit.recipe, fit.models), tested.class_of(fit.recipe), fit.recipe)
    found = (explain(subject, name, **options) for name, options in explainers.items())
    return [[np.nan] * problem.n_features if each is None else each.tolist() for each in found]


def _subject(problem: Problem, model: Model, model_class: ModelClass, recipe: Recipe) -> Subject:
    fold = problem.fold(0)
    draws = Draws(fold.training, fold.held_out, budget=COALITION_BUDGET, seed=problem.seed)
    return Subject(model, model_class, recipe, fold.training, draws, problem.metric)


def examine_scores(problem: Problem, about: About) -> Examined:
    """Reads a column of scores as predictions. Scores that are no probabilities are turned into them."""
    dataset, rows = problem.dataset, problem.plan.held_out_rows
    assert dataset.scores is not None
    name, scores, notes = say.scores_name(dataset.scores.name), dataset.scores.values[:, None], list[str]()
    if dataset.task == "regression":
        return Examined(name, scores, None, notes)
    known, positive = scores[rows], about.label(about.target, dataset.classes[1])
    falling = roc_auc(dataset.target[rows], known, dataset.row_weights[rows]) < 0.5
    if falling:
        notes.append(say.scores_fall(positive))
    if known.min() >= 0 and known.max() <= 1 and len(np.unique(known)) > 2:
        return Examined(name, 1 - scores if falling else scores, None, notes)
    notes.append(say.scores_are_no_chances(positive))
    decided = ((scores[:, 0] > known.min()) != falling).astype(int) if len(np.unique(known)) == 2 else None
    return Examined(name, _fitted_to_outcomes(problem, scores), decided, notes)


def recalibrated(problem: Problem, predicted: np.ndarray) -> np.ndarray:
    """Gives the predictions with the one slope and the intercepts that suit the held-out rows best.

    For a quantity that is a·ŷ + b. For two classes it is Platt scaling, sigmoid(a·logit(p) + b), and for more it is
    softmax(a·log(p_k) + b_k).
    """
    if problem.dataset.task == "regression":
        return _fitted_to_outcomes(problem, predicted)
    bounded = predicted.clip(NEVER_CERTAIN, 1 - NEVER_CERTAIN)
    if predicted.shape[1] == 1:
        return _fitted_to_outcomes(problem, np.log(bounded / (1 - bounded)))
    from scipy.optimize import minimize

    logs, rows = np.log(bounded), problem.plan.held_out_rows
    target, weights = problem.dataset.target[rows], problem.dataset.row_weights[rows]

    def scaled(terms: np.ndarray, logits: np.ndarray) -> np.ndarray:
        return softmax(terms[0] * logits + terms[1:], 1)

    start = np.append(1.0, np.zeros(logs.shape[1]))
    return scaled(minimize(lambda terms: log_loss(target, scaled(terms, logs[rows]), weights), start).x, logs)


def _fitted_to_outcomes(problem: Problem, scores: np.ndarray) -> np.ndarray:
    """Regresses the held-out outcomes on the scores, and gives that fit's prediction for every row."""
    dataset, rows = problem.dataset, problem.plan.held_out_rows
    scaled = (scores - scores[rows].mean(0)) / np.where(scores[rows].std(0) > 0, scores[rows].std(0), 1)
    penalty = np.full(scores.shape[1], 1e-3)
    wanted = as_outputs(dataset.target[rows], dataset.task, len(dataset.classes))
    unit = float(wanted.std()) if dataset.task == "regression" else 1.0
    fit, _ = solve(
        objective_of(dataset.task, with_intercept(scaled[rows]), wanted / unit, dataset.row_weights[rows], penalty)
    )
    return unit * inverse_link(dataset.task, fit[:, :-1] @ scaled.T + fit[:, -1:]).T
