"""What can be downloaded of one model: its recipe and its held-out predictions."""

import json

import msgspec
import numpy as np
import pandas as pd

from mamcr_core.evaluation.metrics import decide
from mamcr_core.findings.evidence import Evidence, ModelRecord
from mamcr_core.questions.good_models.answer import search_used
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.refitting import refitted_predictions


def recipe_json(evidence: Evidence, record: ModelRecord, problem: Problem | None = None) -> str:
    """With the audit's rows at hand, it lists its first fold's training rows, numbered from 1 as in the table."""
    recipe, names = record.recipe, evidence.features
    described = {
        "model": record.name,
        "origin": record.origin,
        "model_class": recipe.model_class,
        "settings": recipe.settings,
        "features": sorted(name for j, name in enumerate(names) if j not in recipe.without),
        "without": [names[j] for j in recipe.without],
        "leaning": recipe.leaning and {"feature": names[recipe.leaning[0]], "push": recipe.leaning[1]},
        "search": search_used(record),
        "seed": recipe.seed,
        "split": recipe.split + 1,
        "metric": evidence.about.metric,
        "score": record.score,
        "gap": record.gap,
        "score_is_mean_of_splits": 1 if record.split_score is None else len(evidence.splits),
        "settings_by_fold": recipe.by_fold,
        "table_sha256": evidence.about.fingerprint,
        **msgspec.to_builtins(record.details),
    }
    if problem is not None:
        rows = problem.fold(recipe.split).training_index[problem.training_positions(recipe)]
        described["training_rows"] = (problem.dataset.source_rows[rows] + 1).tolist()
    return json.dumps(described, indent=1, ensure_ascii=False)


def held_out_predictions(problem: Problem, evidence: Evidence, record: ModelRecord) -> pd.DataFrame:
    """The model fitted again, on the held-out rows of its split, numbered from 1 as in the table."""
    dataset = problem.dataset
    rows, predicted = problem.by_row(record.recipe.split, refitted_predictions(problem, evidence, record))
    truth = dataset.target[rows]
    frame = pd.DataFrame({"row": dataset.source_rows[rows] + 1})
    if dataset.task == "regression":
        return frame.assign(actual=truth, predicted=predicted[:, 0])
    labels = np.array(dataset.classes, object)
    columns = [f"probability of {label}" for label in dataset.classes[-predicted.shape[1] :]]
    return frame.assign(actual=labels[truth], predicted=labels[decide(predicted)]).join(
        pd.DataFrame(predicted, columns=columns)
    )
