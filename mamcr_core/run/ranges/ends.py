"""The search for the ends of the ranges: what to aim at, from which fits, and which steps of each path to explain."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from mamcr_core.facts.thresholds import HIGHEST_USUAL_EPSILON
from mamcr_core.findings.effects import against
from mamcr_core.findings.paths import Path, epsilon_steps
from mamcr_core.findings.steps import step_of
from mamcr_core.findings.view import Findings
from mamcr_core.models.base import GamClass
from mamcr_core.rashomon.fit import Fit
from mamcr_core.rashomon.witnesses import FOREMOST_FEATURES
from mamcr_core.run.explaining import Explanations
from mamcr_core.run.ranges.following import Aim, follow, reach_of_curves
from mamcr_core.run.stage import Run

# Each band of ε is searched whole and by itself, so that an end never depends on how much wider the audit reaches.
BAND_EDGES = (-np.inf, HIGHEST_USUAL_EPSILON, 0.25, 0.5, 1.0)


def with_ends(run: Run) -> Run:
    """Adds to the evidence the paths of every band of ε that the audit reaches, and how far they can move curves."""
    paths, reaches, widest = [], {}, run.settings.max_epsilon
    for bottom, top in pairwise(BAND_EDGES):
        if bottom >= widest:
            break
        findings, found = run.findings_at(top / 2), []
        stops = np.union1d(epsilon_steps(top), epsilon_steps(widest))[1:]  # a narrow audit's slider has finer ones
        aims = _aims(findings, tuple(stops[(stops > bottom) & (stops <= top)].tolist()))
        for starts in _searched(run, top / 2):
            best = starts[0]
            reachable = (aim for aim in aims if aim.gaps[-1] > best.gap)
            found += follow(run, [(_typical(findings, starts, aim), aim) for aim in reachable], beyond=bottom)
            if run.evidence.axes and best.name not in reaches:
                item = best.recipe, run.evidence.axes, findings.order[:FOREMOST_FEATURES]
                reaches[best.name] = np.array(run.workers(reach_of_curves, [item], lambda _: 0.0)[0], np.float32)
        paths += _explained(run, found, top / 2)
    return run.knowing(paths=tuple(paths), reaches=reaches)


def _searched(run: Run, epsilon: float) -> list[list[Fit]]:
    """Gives the fits to start from: of the best class that can be moved, and of each cheap one that is good at ε."""
    return [
        starts
        for place, (name, starts) in enumerate(movable_fits(run).items())
        if not place or (isinstance(run.problem.model_classes[name], GamClass) and starts[0].is_good(epsilon))
    ]


def movable_fits(run: Run) -> dict[str, list[Fit]]:
    """Gives the explained fits of each good class's best, where they can be moved. The best class comes first."""
    found: dict[str, list[Fit]] = {}
    for fit in sorted(run.evidence.models.records, key=lambda fit: (fit.origin != "reference", fit.gap)):
        recipe = fit.recipe
        is_best = fit.is_sampled and recipe.size is None and recipe.split in run.problem.plan.cv_repeat(0)
        if is_best and run.problem.class_of(recipe).can_lean and fit.gap < run.settings.max_epsilon:
            found.setdefault(recipe.model_class, []).append(fit)
    return found


def _aims(findings: Findings, steps: tuple[float, ...]) -> list[Aim]:
    """Lists the aims for each leading feature and set: to rely on it most, least, and to go against its effect.

    The second stops at its cost, since from there on its witness is the lower end.
    """
    evidence, aims = findings.evidence, []
    sets = sorted(map(findings.about, evidence.ranged_sets), key=lambda each: -np.nan_to_num(each.median))
    for finding in [*findings.features[:FOREMOST_FEATURES], *sets[:FOREMOST_FEATURES]]:
        features = tuple(sorted(finding.features))
        if len(features) == len(evidence.features):
            continue
        aims.append(Aim(features, "most", steps))
        if below := tuple(step for step in steps if step < finding.break_even):
            aims.append(Aim(features, "least", below))
        effect = findings.effects.get(features[0]) if len(features) == 1 else None
        if effect and (weights := against(effect)):
            values = tuple((*effect.main.axis.values, np.nan)[point] for point in weights)
            aims.append(Aim(features, "against", steps, effect.main.output, values, tuple(weights.values())))
    return aims


def _typical(findings: Findings, starts: Sequence[Fit], aim: Aim) -> Fit:
    """Picks the start whose split gives the features their median θ, so that an end owes nothing to lucky rows."""
    theta = findings.consensus.theta[[findings.evidence.position[fit.name] for fit in starts]]
    return starts[np.argsort(theta[:, aim.features].sum(1).round(9), kind="stable")[(len(starts) - 1) // 2]]


def _explained(run: Run, paths: Sequence[Path], middle_epsilon: float) -> list[Path]:
    """Explains each path at its last step, and at the middle ε or else halfway along."""
    chosen, fits = [], []
    for path in paths:
        last, middle = len(path.pushes) - 1, sum(cost <= middle_epsilon for cost in path.epsilons) - 1
        if not 0 <= middle < last:  # a cost grows about as the square of the push
            middle = int(np.argmin(np.abs(np.array(path.pushes) ** 2 - path.pushes[-1] ** 2 / 2)))
        chosen.append(tuple(sorted({middle, last})))
        fits += [step_of(run.evidence, path, place, f"{len(chosen)}.{place}") for place in chosen[-1]]
    (explanations := Explanations(run, fits)).explain()
    done, cuts = explanations.finished(), np.cumsum(list(map(len, chosen)))[:-1]
    if done.effects is None:
        return []
    parts = zip(paths, chosen, np.split(done.raw, cuts), np.split(done.effects, cuts), strict=True)
    return [replace(path, explained=places, raw=raw, effects=effects) for path, places, raw, effects in parts]
