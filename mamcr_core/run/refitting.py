"""An audit's models, fitted again. One that no longer gives its saved score is never passed off as that model."""

import math

import numpy as np

from mamcr_core.errors import Unrepeatable
from mamcr_core.findings.evidence import Evidence, ModelRecord
from mamcr_core.models.registry import class_label
from mamcr_core.rashomon.problem import Problem

SAME_SCORE = 1e-4  # another processor rounds another way
SAME_OPTIMUM = 1e-3  # a large linear fit stops near its one optimum, at a point that depends on its path
SAME_LEANING = 0.15  # of its gap: a witness may magnify one term, and the slack in it, hundreds of times


def refitted_predictions(problem: Problem, evidence: Evidence, record: ModelRecord) -> list[np.ndarray]:
    """For each fold of the model's split. Raises `Unrepeatable` unless they give the score on record."""
    saved = record.score if record.split_score is None else record.split_score
    try:
        predictions = problem.predictions(record.recipe)
        score = problem.score(record.recipe.split, predictions)
    except (KeyError, TypeError):  # settings that its class no longer has
        score = math.nan
    if math.isnan(saved) and not math.isnan(score):  # format 1 kept only its mean over the splits
        for other in evidence.models.records:
            if other.is_sampled and other.recipe.model_class == record.recipe.model_class:
                refitted_predictions(problem, evidence, other)
                return predictions
    allowed = SAME_OPTIMUM if problem.class_of(record.recipe).sums_terms else SAME_SCORE
    if record.recipe.leaning:
        allowed += SAME_LEANING * abs(record.gap * saved)
    if not abs(score - saved) <= allowed:
        raise Unrepeatable(
            f"{class_label(record.recipe.model_class)} model {record.name} can no longer be fitted to its saved score, "
            "since this release fits such models another way. Audit the saved rows again to get today's models."
        )
    return predictions
