"""The best model that uses only some features."""

from dataclasses import dataclass, replace

import numpy as np

from mamcr_core.errors import InputError
from mamcr_core.findings.evidence import Evidence, SubsetFit
from mamcr_core.models.base import Recipe
from mamcr_core.rashomon.intervals import gap_interval
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.reference import measure
from mamcr_core.rashomon.score_table import believable
from mamcr_core.run.refitting import refitted_predictions
from mamcr_core.threads import one_thread


@dataclass(frozen=True)
class Using:
    """`features` may be fewer than were allowed, where a model found earlier does better with fewer."""

    name: str
    model_class: str
    features: tuple[str, ...]
    score: float
    gap: float
    gap_low: float
    gap_high: float
    beats_baseline: bool

    nbytes = 0


def best_using(evidence: Evidence, problem: Problem | None, kept: tuple[int, ...]) -> Using:
    """Each class that could be the best is fitted, unless the audit has done so already."""
    if not kept:
        raise InputError("Name at least one feature.")
    if not evidence.has_skill:
        raise InputError("No model beats guessing, with any features.")
    gone = tuple(j for j in range(len(evidence.features)) if j not in kept)
    fits = [fit for fit in (evidence.whole_fit, *(evidence.subsets or ())) if set(gone) <= set(fit.without)]
    fitted = {fit.model_class for fit in fits if fit.without == gone}
    if problem is None and not fitted:
        raise InputError("No model with just these features was searched for, and that needs the table's rows.")
    for name, recipes in sorted(class_recipes(evidence).items(), key=lambda item: evidence.class_gaps.get(item[0], 0)):
        hopeful = not fitted or evidence.class_gaps.get(name, 0) < min(fit.gap for fit in fits)
        if problem and gone and name not in fitted and hopeful:
            with one_thread():
                fits.append(_fit(evidence, problem, [recipe.dropping(*gone) for recipe in recipes]))
            fitted.add(name)
    best = min(fits, key=lambda fit: (not fit.beats_baseline, fit.gap))
    used = tuple(name for j, name in enumerate(evidence.features) if j not in best.without)
    return Using(
        name_of(evidence, best), best.model_class, used, best.score, best.gap, best.low, best.high, best.beats_baseline
    )


def class_recipes(evidence: Evidence) -> dict[str, tuple[Recipe, ...]]:
    """Each class's best, by split. An earlier release saved only the reference's."""
    references = tuple(record.recipe for record in evidence.models.records if record.origin == "reference")
    return evidence.class_recipes or {references[0].model_class: references}


def name_of(evidence: Evidence, fit: SubsetFit) -> str:
    """That of the audit's own record of the model, or else one from which `recipe_named` can work it out."""
    recipe = class_recipes(evidence)[fit.model_class][0].dropping(*fit.without)
    kept = ".".join(str(j + 1) for j in range(len(evidence.features)) if j not in fit.without)
    return next(
        (each.name for each in evidence.models.records if each.recipe == recipe), f"{fit.model_class}-using-{kept}"
    )


def recipe_named(evidence: Evidence, name: str) -> Recipe | None:
    model_class, _, kept = name.rpartition("-using-")
    numbers = {str(j + 1): j for j in range(len(evidence.features))}
    if model_class not in class_recipes(evidence) or not numbers.keys() >= set(kept.split(".")):
        return None
    return class_recipes(evidence)[model_class][0].dropping(
        *(j for n, j in numbers.items() if n not in kept.split("."))
    )


def _fit(evidence: Evidence, problem: Problem, recipes: list[Recipe]) -> SubsetFit:
    scores = problem.pooled([np.array(measure(problem, recipe)) for recipe in recipes])
    reference = problem.once("reference resamples", lambda: _reference_resamples(evidence, problem))
    gap, _, low, high = gap_interval(problem.metric, scores, reference, problem.plan.held_out_units)
    name, without = recipes[0].model_class, recipes[0].without
    fit = SubsetFit(name, without, float(scores[0]), gap, low, high, problem.metric.beats(scores[0], evidence.baseline))
    least = believable(gap, without, ((each.features, each.low) for each in evidence.omissions))
    return replace(fit, gap=least, high=max(high, least))


def _reference_resamples(evidence: Evidence, problem: Problem) -> np.ndarray:
    if evidence.reference_resamples is not None and not problem.reopened:
        return evidence.reference_resamples
    references = [record for record in evidence.models.records if record.origin == "reference"]
    return problem.pooled(
        [problem.scores(record.recipe.split, refitted_predictions(problem, evidence, record)) for record in references]
    )
