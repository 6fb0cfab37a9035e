"""What can be downloaded of one model: the model itself, its recipe and its held-out predictions."""

import json
from dataclasses import replace

import msgspec
import numpy as np
import pandas as pd

from mamcr_core.catalogue.wording import sentence
from mamcr_core.data.dataset import Dataset
from mamcr_core.errors import InputError
from mamcr_core.evaluation.encoding import Encoder
from mamcr_core.evaluation.metrics import decide, figures_of
from mamcr_core.evaluation.rows import Rows
from mamcr_core.facts.challengers import FileScore
from mamcr_core.facts.fact import Estimate
from mamcr_core.facts.good_models import Refit
from mamcr_core.findings.challengers import CHALLENGERS
from mamcr_core.findings.evidence import Evidence
from mamcr_core.models import stored
from mamcr_core.models.fitted import Model
from mamcr_core.questions.good_models.answer import provenance
from mamcr_core.rashomon.fit import Fit
from mamcr_core.rashomon.problem import Problem
from mamcr_core.threads import one_thread


def with_models(evidence: Evidence, fit: Fit) -> Fit:
    """Gives a fit with its fitted models and description. A step of a path gets those of its start, moved."""
    leaning = fit.recipe.leaning
    if fit.models or not (leaning and leaning.directions and evidence.preprocessing):
        return fit
    start = next(each for each in evidence.models.records if each.recipe == fit.recipe.upright)
    models = {}
    for fold, content in enumerate(start.models):
        try:
            if basis := content and stored.from_bytes(content, evidence.encoder_of(fit.recipe.in_fold(fold))).basis():
                models[fold] = basis.moved(basis.model, leaning.change(fold, basis))
        except ValueError as error:
            raise InputError(f"The model {fit.name} in this saved audit is damaged.") from error
    kept = tuple(stored.to_bytes(models[fold]) if fold in models else b"" for fold in range(len(start.models)))
    handed_on = models.get(fit.recipe.fold)
    return replace(fit, models=kept, details=handed_on.describe() if handed_on else fit.details)


def model_of(evidence: Evidence, problem: Problem | None, fit: Fit) -> tuple[Model, Encoder, str]:
    """Gives a fit's model and encoder, and a warning if it had to be fitted again and its score has changed."""
    is_challenger = fit.origin == "challenger"
    if fit.stored and evidence.preprocessing:
        scores = evidence.measured[CHALLENGERS.name].label_scores if is_challenger else None
        encoder = Encoder(evidence.preprocessing, scores) if is_challenger else evidence.encoder_of(fit.recipe)
        return stored.from_bytes(fit.stored, encoder), encoder, ""
    if problem and is_challenger:
        problem, fit = problem.on_test_rows, replace(fit, split_scores={0: fit.score})
    name, split = evidence.name_of(fit), fit.recipe.split
    if problem is None:
        raise InputError(f"This audit was saved without the model {name}, and without the rows to fit it again.")
    with one_thread():
        models = problem.models(fit.recipe, fit.models)
        now, saved = problem.score(split, problem.predictions(split, models)), fit.split_scores.get(split, np.nan)
    recorded = None if np.isnan(saved) else saved
    refit = Refit(subject=(name,), estimate=Estimate.exactly(now), label=evidence.metric.label, recorded=recorded)
    encoder = problem.fold(split, fit.recipe.fold).encoder
    return models[fit.recipe.fold], encoder, "" if f"{now:.4f}" == f"{saved:.4f}" else sentence(refit)


def recipe_json(evidence: Evidence, record: Fit, problem: Problem | None = None) -> str:
    """Describes a model as JSON. Given the problem, it lists the training rows, numbered from 1 as in the table."""
    recipe, names = record.recipe, evidence.features
    described = {
        "model": record.name,
        "origin": record.origin,
        "model_class": recipe.model_class,
        "settings": recipe.settings,
        "features": sorted(name for j, name in enumerate(names) if j not in recipe.without),
        "without": [names[j] for j in recipe.without],
        "leaning": recipe.leaning
        and {"feature": names[recipe.leaning.feature], "way": recipe.leaning.way, "push": recipe.leaning.push},
        "search": sentence(provenance(evidence, record)) if record.origin == "leaning" else None,
        "seed": recipe.seed,
        "split": recipe.split + 1,
        "fold": recipe.fold + 1,
        "metric": evidence.about.metric,
        "score": record.score,
        "gap": record.gap,
        "held_out_score": record.split_scores.get(recipe.split),  # of `held_out_predictions`
        "settings_by_fold": recipe.by_fold,
        "table_sha256": evidence.about.fingerprint,
        **msgspec.to_builtins(record.details),
    }
    if problem is not None:
        rows = problem.fold(recipe.split, recipe.fold).training_index[problem.training_positions(recipe)]
        described["training_rows"] = (problem.dataset.source_rows[rows] + 1).tolist()
    return json.dumps(described, indent=1, ensure_ascii=False)


def held_out_predictions(problem: Problem, record: Fit) -> pd.DataFrame:
    """Gives a model's predictions on the held-out rows of its split, numbered from 1 as in the table."""
    with one_thread():
        rows, predicted = problem.by_row(record.recipe.split, problem.models(record.recipe, record.models))
    return _beside_the_outcomes(problem.dataset.take(rows), predicted)


def file_test(
    evidence: Evidence, problem: Problem, fit: Fit, ids: dict[str, np.ndarray]
) -> tuple[FileScore, pd.DataFrame]:
    """Scores the model that a fit hands on, and lists the rows: the user's if it never saw them, else its fold's."""
    plan, given = problem.plan, problem.plan.given
    fold = plan.test_fold if fit.origin == "challenger" else plan.splits[fit.recipe.split][fit.recipe.fold]
    saw_given = bool(given and np.isin(given.held_out, fold.training).any())
    places = given.held_out if given and not saw_given else fold.held_out
    (model, encoder, _), rows = model_of(evidence, problem, with_models(evidence, fit)), problem.dataset.take(places)
    with one_thread():
        predicted = model.predict(Rows(rows.values, encoder))
    fact = FileScore(
        subject=(evidence.name_of(fit),),
        rows=len(places),
        models=1,
        figures=figures_of(rows, predicted),
        is_given=given is not None and not saw_given,
        saw_given=saw_given,
    )
    listed = _beside_the_outcomes(rows, predicted)
    listed = listed.assign(weight=rows.row_weights) if rows.weights else listed
    named = pd.DataFrame({name: cells[places] for name, cells in ids.items()}, listed.index)
    return fact, named.join(listed, lsuffix=" (id)")


def _beside_the_outcomes(rows: Dataset, predicted: np.ndarray) -> pd.DataFrame:
    frame = pd.DataFrame({"row": rows.source_rows + 1})
    if rows.task == "regression":
        return frame.assign(actual=rows.target, predicted=predicted[:, 0])
    labels = np.array(rows.classes, object)
    columns = [f"probability of {label}" for label in rows.classes[-predicted.shape[1] :]]
    return frame.assign(actual=labels[rows.target], predicted=labels[decide(predicted)]).join(
        pd.DataFrame(predicted, columns=columns)
    )
