"""The tasks that find directions away from a fit, and the furthest good model along each at every ε."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mamcr_core.evaluation.metrics import METRICS, losses_of_guessing
from mamcr_core.explainers.effect_axes import Axis
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.explainers.steering import Probes, towards_shares
from mamcr_core.findings.paths import Path
from mamcr_core.models.base import Leaning, Recipe, Way
from mamcr_core.models.ellipsoid import Ellipsoid
from mamcr_core.models.link import inverse_link
from mamcr_core.rashomon.fit import Features, Fit
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.scoring import split_weight
from mamcr_core.run.stage import Run

INSIDE = 0.995  # of an ε, at which a step aims
FIRST_TRIES = (0.1, 0.5, 1.2)  # of a path's last gap
FURTHEST = 3.0  # times the largest push that was scored
FITS_A_TASK = 3
Steered = tuple[list[str], float]  # a direction in each fold, and the share of its loss that is penalty


@dataclass(frozen=True)
class Aim:
    features: Features
    way: Way
    gaps: tuple[float, ...]  # rising: those at which a member is wanted
    output: int = 0  # to go against an effect: its curve's output,
    values: tuple[float, ...] = ()  # its points,
    contrasts: tuple[tuple[float, ...], ...] = ()  # and the ways to undo it


def follow(run: Run, aims: Sequence[tuple[Fit, Aim]]) -> list[Path]:
    """Each from its start. Those are one class's best, as fitted in some split. Every step is judged in all splits."""
    if not aims:
        return []
    problem, metric, first = run.problem, run.problem.metric, aims[0][0]
    splits = problem.plan.cv_repeat(first.recipe.split)
    recipes = [run.table.class_recipes[first.recipe.model_class][split] for split in splits]
    masses = [float(split_weight(problem, split)[0]) + 1e-300 for split in splits]

    def seconds(item: tuple[Any, ...]) -> float:
        return FITS_A_TASK * problem.fit_seconds(item[0])

    wishes = [aim for _, aim in aims], first.gap, _formulas(run)
    steered: list[list[Steered]] = run.workers(steer, [(recipe, *wishes) for recipe in recipes], seconds)
    directions = [[texts for texts, _ in of_split] for of_split in steered]
    penalties = np.mean([[penalty for _, penalty in of_split] for of_split in steered], 0)[:, None]
    own = [splits.index(start.recipe.split) for start, _ in aims]

    def scored(pushes: np.ndarray) -> np.ndarray:
        """(4, aims, pushes). A move pays its penalty as well as its gap, or it would end in huge terms that cancel."""
        with_none = np.insert(pushes, 0, 0, axis=1).tolist()
        items = [(*pair, with_none) for pair in zip(recipes, directions, strict=True)]
        by_split = np.array(run.workers(score_along, items, seconds))
        pooled = np.average(by_split, 0, masses)
        scores = first.score + pooled[:, 1:] - pooled[:, :1]
        costs = metric.gap(scores, first.reference_score) + penalties * pushes**2
        return np.array([pushes, costs, scores, by_split[own, range(len(aims)), 1:]])

    count = max(len(aim.gaps) for _, aim in aims)
    wanted = np.array([np.pad(aim.gaps, (0, count - len(aim.gaps)), "edge") for _, aim in aims])
    rooms = (INSIDE * wanted - first.gap).clip(0)
    tried = scored(np.sqrt(rooms[:, -1:] * FIRST_TRIES).round(6))
    for some in (rooms[:, ::-5], rooms):
        pushes = map(_pushes_for, some, tried[0], tried[1] - first.gap)
        tried = np.concatenate([tried, scored(np.array(list(pushes)))], -1)
    paths = []
    for place, (start, aim) in enumerate(aims):
        pushes, costs, scores, _ = tried[:, place]
        good = (costs <= wanted[place, :, None]) & (pushes > 0) & (metric.sign * (scores - problem.mean_baseline) > 0)
        furthest = np.where(good, pushes, 0).argmax(1)[good.any(1)]
        if len(kept := furthest[np.unique(pushes[furthest], return_index=True)[1]]):
            texts = tuple(directions[own[place]][place])
            steps: Any = map(tuple, tried[:, place, kept].tolist())
            paths.append(Path(start.name, aim.features, aim.way, texts, *steps))
    return paths


def _formulas(run: Run) -> list[str]:
    """The explainers whose rough formulas steer."""
    like_shap = run.settings.skater_method == "prediction-variance"
    return ["shap" if name == "skater" and like_shap else name for name in run.findings.explainers]


def _pushes_for(rooms: np.ndarray, pushes: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """A cost grows about as the square of the push."""
    order = np.argsort(pushes)
    pushes, roots = np.append(0, pushes[order]), np.sqrt(np.maximum.accumulate(np.append(0, costs[order])))
    roots, pushes = (np.append(each, FURTHEST * each[-1]) for each in (roots, pushes))
    return np.interp(np.sqrt(rooms), roots, pushes).round(6)


def steer(problem: Problem, item: tuple[Recipe, Sequence[Aim], float, Sequence[str]]) -> list[Steered]:
    """For each aim, from a fit with this gap. A push of 1 would lose about all of the gain over guessing."""
    recipe, aims, gap, explainers = item
    arounds = _ellipsoids(problem, recipe)
    gain = _gain(problem, recipe, arounds)
    changes = {aim: _against(aim, arounds) for aim in aims if aim.way == "against"}
    if by_share := [aim for aim in aims if aim.way in ("most", "least")]:
        wanted = np.array([np.isin(range(problem.n_features), aim.features) for aim in by_share], float)
        wanted[[aim.way == "least" for aim in by_share]] *= -1
        # One straight path serves every ε, so it is aimed at the middle one.
        losses = gain * np.array([aim.gaps[-1] - gap for aim in by_share]) / 2
        formulas = [EXPLAINERS[name].roughly for name in explainers]
        found = [towards_shares(around, formulas, wanted, losses) for around in arounds]
        # Never stacked: in a wide table, each fold's booster moves other features.
        changes |= {aim: [each[:, place] for each in found] for place, aim in enumerate(by_share)}
    steered = []
    for place, aim in enumerate(aims):
        drawn = (around.drawn(problem.rng("direction", recipe.model_class, place)) for around in arounds)
        sized = [around.losing(change, gain) for around, change in zip(arounds, changes.get(aim, drawn), strict=True)]
        penalty = np.mean([around.penalty_of(change) for around, change in zip(arounds, sized, strict=True)]) / gain
        steered.append((list(map(Leaning.as_text, sized)), float(penalty)))
    return steered


def _gain(problem: Problem, recipe: Recipe, arounds: Sequence[Ellipsoid]) -> float:
    """What the fit saves of guessing's loss, for each row."""
    is_quantity, training = problem.dataset.task == "regression", problem.training(recipe)
    predictions = problem.predictions(recipe.split, [around.basis.model for around in arounds])
    share = problem.score(recipe.split, predictions, METRICS["r2" if is_quantity else "skill"])
    guessing = float(np.average(losses_of_guessing(training), weights=training.weights))
    return max(share, 0.01) * guessing / (2 if is_quantity else 1)


def _against(aim: Aim, arounds: Sequence[Ellipsoid]) -> list[np.ndarray]:
    """All folds take the same way, since a curve is the mean of theirs."""
    probes = (Probes(around, aim.features[0], aim.values) for around in arounds)
    changes, losses = zip(*(each.towards(aim.output, np.array(aim.contrasts)) for each in probes), strict=True)
    cheapest = np.sum(losses, 0).argmin()
    return [each[:, cheapest] for each in changes]


def reach_of_curves(problem: Problem, item: tuple[Recipe, Sequence[Axis], Sequence[int]]) -> list[list[float]]:
    """(points of all axes, outputs shown): how far a push of 1 can move these features' curves at each."""
    recipe, axes, features = item
    arounds, outputs, found = _ellipsoids(problem, recipe), problem.dataset.outputs_shown, []
    for axis in axes:
        found.append(np.zeros((len(axis.labels), len(outputs))))
        if axis.feature in features and axis.moves_alone and axis.feature not in problem.preprocessing.scored:
            probes = Probes(arounds[recipe.fold], axis.feature, (*axis.values, np.nan)[: len(axis.labels)])
            from_the_mean = np.eye(len(axis.labels)) - np.divide(axis.shares, sum(axis.shares))
            found[-1].T[:] = [probes.reach(output, from_the_mean) for output in outputs]
    return (np.concatenate(found) * _gain(problem, recipe, arounds) ** 0.5).tolist()


def _ellipsoids(problem: Problem, recipe: Recipe) -> list[Ellipsoid]:
    model_class = problem.class_of(recipe)
    return [model_class.surroundings(problem.training(each), each).ellipsoid for each in problem.in_folds(recipe)]


def score_along(problem: Problem, item: tuple[Recipe, list[list[str]], list[list[float]]]) -> list[list[float]]:
    """For each direction, the split's score at each of its pushes."""
    recipe, directions, pushes = item
    metric, by_fold, masses = problem.metric, [], []
    for each, fold in zip(problem.in_folds(recipe), problem.folds(recipe.split), strict=True):
        basis, rows = problem.class_of(each).surroundings(fold.training, each).basis, fold.held_out
        changes = np.stack([Leaning(0, 1, tuple(texts)).change(each.fold, basis) for texts in directions], 1)
        logits, shifts = basis.model.logits(rows)[:, None], basis.shifts([basis.model], rows, changes)
        moved = (logits + np.array(some)[:, None] * shifts[:, [place]] for place, some in enumerate(pushes))
        by_fold.append([metric.score_each(rows, inverse_link(rows.task, one).transpose(1, 2, 0)) for one in moved])
        masses.append(metric.mass(rows, rows.weights) + 1e-300)
    return np.average(by_fold, 0, masses).tolist()
