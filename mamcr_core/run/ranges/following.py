"""The tasks that find directions away from a fit, and the furthest good model along each at every ε."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mamcr_core.evaluation.metrics import METRICS
from mamcr_core.explainers.effect_axes import Axis
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.findings.paths import Path
from mamcr_core.models.base import Leaning, Recipe, Way
from mamcr_core.models.ellipsoid import Ellipsoid, loss_of_guessing
from mamcr_core.models.link import inverse_link
from mamcr_core.rashomon.fit import Features, Fit
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.scoring import split_weight
from mamcr_core.run.ranges.steering import Probes, towards_shares
from mamcr_core.run.stage import Run

INSIDE = 0.995  # of an ε, at which a step aims
FIRST_TRIES = (0.1, 0.5, 1.2)  # of a path's last gap
FURTHEST = 3.0  # times the largest push that was scored
FITS_A_TASK = 3
Steered = tuple[list[str], float]  # a direction in each fold, and the share of its loss that is penalty


@dataclass(frozen=True)
class Aim:
    """What one path is for."""

    features: Features
    way: Way
    gaps: tuple[float, ...]  # rising: those at which a member is wanted
    # These three say which effect to go against.
    output: int = 0  # of its curve
    values: tuple[float, ...] = ()  # of the feature, at the curve's points
    contrast: tuple[float, ...] = ()  # of those points. The effect is undone once it reaches 0


def follow(run: Run, aims: Sequence[tuple[Fit, Aim]], beyond: float = -np.inf) -> list[Path]:
    """Finds the path of each aim from its start. An aim that no good model moves towards gets none.

    The starts are fits of one class's best recipe, each in some split. Every fold gets a direction δ of its own. A push
    t is scored in all the splits of the CV repeat, and costs its gap plus t² times the penalty of δ. Without that
    penalty the ends would be huge terms that cancel. For each of an aim's gaps, its path keeps the largest push that
    costs no more than the gap, and more than `beyond`.
    """
    if not aims:
        return []
    problem, metric, first = run.problem, run.problem.metric, aims[0][0]
    splits = problem.plan.cv_repeat(first.recipe.split)
    recipes = [run.table.class_recipes[first.recipe.model_class][split] for split in splits]
    masses = [float(split_weight(problem, split)[0]) + 1e-300 for split in splits]

    def seconds(item: tuple[Any, ...]) -> float:
        return FITS_A_TASK * problem.fit_seconds(item[0])

    to_steer = [(recipe, [aim for _, aim in aims], first.gap, _formulas(run)) for recipe in recipes]
    steered: list[list[Steered]] = run.workers(steer, to_steer, seconds)
    directions = [[texts for texts, _ in of_split] for of_split in steered]
    penalties = np.mean([[penalty for _, penalty in of_split] for of_split in steered], 0)[:, None]
    own_splits = [splits.index(start.recipe.split) for start, _ in aims]

    def scored(pushes: np.ndarray) -> np.ndarray:
        """Scores pushes of (aims, pushes). Stacks them with their costs, scores, and scores in their own splits."""
        with_none = np.insert(pushes, 0, 0, axis=1).tolist()
        items = [(*pair, with_none) for pair in zip(recipes, directions, strict=True)]
        by_split = np.array(run.workers(score_along, items, seconds))
        pooled = np.average(by_split, 0, masses)
        scores = first.score + pooled[:, 1:] - pooled[:, :1]
        costs = metric.gap(scores, first.reference_score) + penalties * pushes**2
        return np.array([pushes, costs, scores, by_split[own_splits, range(len(aims)), 1:]])

    count = max(len(aim.gaps) for _, aim in aims)
    wanted = np.array([np.pad(aim.gaps, (0, count - len(aim.gaps)), "edge") for _, aim in aims])
    rooms = (INSIDE * wanted - first.gap).clip(0)  # what a push may add to the start's gap
    tried = scored(np.sqrt(rooms[:, -1:] * FIRST_TRIES).round(6))
    # Every fifth stop and the first are tried beforehand, so that the pushes for all of them hardly overshoot.
    for some in (rooms[:, [*range(count - 1, 0, -5), 0]], rooms):
        pushes = map(_pushes_for, some, tried[0], tried[1] - first.gap)
        tried = np.concatenate([tried, scored(np.array(list(pushes)))], -1)
    paths = []
    for place, (start, aim) in enumerate(aims):
        pushes, costs, scores, _ = tried[:, place]
        has_skill = metric.sign * (scores - problem.mean_baseline) > 0
        if len(kept := _furthest(np.where(has_skill & (costs > beyond), pushes, 0), costs, wanted[place])):
            texts = tuple(directions[own_splits[place]][place])
            steps: Any = map(tuple, tried[:, place, kept].tolist())
            paths.append(Path(start.name, aim.features, aim.way, texts, *steps))
    return paths


def _furthest(pushes: np.ndarray, costs: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Gives the position of the largest push within each gap, without repeats and in order of size."""
    good = (costs <= gaps[:, None]) & (pushes > 0)
    furthest = np.where(good, pushes, 0).argmax(1)[good.any(1)]
    return furthest[np.unique(pushes[furthest], return_index=True)[1]]


def _formulas(run: Run) -> list[str]:
    """Names the explainers whose rough formulas steer the search."""
    like_shap = run.settings.skater_method == "prediction-variance"
    return ["shap" if name == "skater" and like_shap else name for name in run.findings.explainers]


def _pushes_for(rooms: np.ndarray, pushes: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Estimates the push at which the cost reaches each room, from the costs of the pushes that were tried.

    A push t costs about a t + b t², where a is the luck of the held-out rows. So cost / t is interpolated linearly.
    """
    if not (moved := pushes > 0).any():
        return np.zeros_like(rooms)
    pushes, first = np.unique(pushes[moved], return_index=True)
    slopes = costs[moved][first] / pushes
    pushes, slopes = (np.append(each, FURTHEST * each[-1]) for each in (pushes, slopes))
    grid = np.linspace(0, pushes[-1], 1000)
    return np.interp(rooms, np.maximum.accumulate(grid * np.interp(grid, pushes, slopes)), grid).round(6)


def steer(problem: Problem, item: tuple[Recipe, Sequence[Aim], float, Sequence[str]]) -> list[Steered]:
    """Finds each aim's direction in every fold of a recipe's split, from a fit with this gap.

    Directions are scaled so that a push of 1 would lose about all of the gain over guessing.
    """
    recipe, aims, gap, explainers = item
    ellipsoids = _ellipsoids(problem, recipe)
    gain = _gain(problem, recipe, ellipsoids)
    changes = {aim: _against(aim, ellipsoids) for aim in aims if aim.way == "against"}
    if by_share := [aim for aim in aims if aim.way in ("most", "least")]:
        wanted = np.array([np.isin(range(problem.n_features), aim.features) for aim in by_share], float)
        wanted[[aim.way == "least" for aim in by_share]] *= -1
        # One straight path serves every ε, so it is aimed at half the largest.
        losses = gain * np.array([aim.gaps[-1] - gap for aim in by_share]) / 2
        formulas = [EXPLAINERS[name].roughly for name in explainers]
        found = [towards_shares(ellipsoid, formulas, wanted, losses) for ellipsoid in ellipsoids]
        # Never stacked: in a wide table, each fold's booster moves other features.
        changes |= {aim: [each[:, place] for each in found] for place, aim in enumerate(by_share)}
    steered = []
    for place, aim in enumerate(aims):
        drawn = (ellipsoid.drawn(problem.rng("direction", recipe.model_class, place)) for ellipsoid in ellipsoids)
        sized = [
            ellipsoid.losing(change, gain)
            for ellipsoid, change in zip(ellipsoids, changes.get(aim, drawn), strict=True)
        ]
        penalty = (
            np.mean([ellipsoid.penalty_of(change) for ellipsoid, change in zip(ellipsoids, sized, strict=True)]) / gain
        )
        steered.append((list(map(Leaning.as_text, sized)), float(penalty)))
    return steered


def _gain(problem: Problem, recipe: Recipe, ellipsoids: Sequence[Ellipsoid]) -> float:
    """Gives the mean loss that the fit saves against guessing."""
    predictions = problem.predictions(recipe.split, [ellipsoid.basis.model for ellipsoid in ellipsoids])
    share = problem.score(recipe.split, predictions, METRICS["r2" if problem.dataset.task == "regression" else "skill"])
    return max(share, 0.01) * loss_of_guessing(problem.training(recipe))


def _against(aim: Aim, ellipsoids: Sequence[Ellipsoid]) -> list[np.ndarray]:
    """Gives each fold's cheapest change that undoes an effect."""
    return [
        Probes(each, aim.features[0], aim.values).towards(aim.output, np.array(aim.contrast)) for each in ellipsoids
    ]


def reach_of_curves(problem: Problem, item: tuple[Recipe, Sequence[Axis], Sequence[int]]) -> list[list[float]]:
    """Gives how far a push of 1 can move the curves of some features, as (points of all axes, outputs shown)."""
    recipe, axes, features = item
    ellipsoids, outputs, found = _ellipsoids(problem, recipe), problem.dataset.outputs_shown, []
    for axis in axes:
        found.append(np.zeros((len(axis.labels), len(outputs))))
        if axis.feature in features and axis.moves_alone and axis.feature not in problem.preprocessing.scored:
            probes = Probes(ellipsoids[recipe.fold], axis.feature, (*axis.values, np.nan)[: len(axis.labels)])
            from_the_mean = np.eye(len(axis.labels)) - np.divide(axis.shares, sum(axis.shares))
            found[-1].T[:] = [probes.reach(output, from_the_mean) for output in outputs]
    return (np.concatenate(found) * _gain(problem, recipe, ellipsoids) ** 0.5).tolist()


def _ellipsoids(problem: Problem, recipe: Recipe) -> list[Ellipsoid]:
    model_class = problem.class_of(recipe)
    return [model_class.surroundings(problem.training(each), each).ellipsoid for each in problem.in_folds(recipe)]


def score_along(problem: Problem, item: tuple[Recipe, list[list[str]], list[list[float]]]) -> list[list[float]]:
    """Gives the split's score at each push along each direction."""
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
