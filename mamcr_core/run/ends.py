"""The search for the ends of the ranges: what to aim at, from which fits, and which steps of each path to explain."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mamcr_core.findings.effects import against
from mamcr_core.findings.paths import Path, epsilon_steps
from mamcr_core.findings.steps import step_of
from mamcr_core.findings.view import Findings
from mamcr_core.models.base import GamClass
from mamcr_core.rashomon.fit import Fit
from mamcr_core.rashomon.witnesses import FOREMOST_FEATURES, LITTLE
from mamcr_core.run.explaining import Explanations
from mamcr_core.run.following import Aim, follow, reach_of_curves
from mamcr_core.run.stage import Run


def with_ends(run: Run) -> Run:
    """The best class that can be moved is searched, and each other good one that is cheap to explain."""
    findings, paths, reaches = run.findings, [], {}
    aims = _aims(findings)
    for place, (name, starts) in enumerate(movable_fits(run).items()):
        if not place or (isinstance(run.problem.model_classes[name], GamClass) and starts[0].is_good(findings.epsilon)):
            reachable = (aim for aim in aims if aim.gaps[-1] > starts[0].gap)
            paths += follow(run, [(_typical(findings, starts, aim), aim) for aim in reachable])
            if run.evidence.axes:
                item = starts[0].recipe, run.evidence.axes, findings.order[:FOREMOST_FEATURES]
                reaches[starts[0].name] = np.array(run.workers(reach_of_curves, [item], lambda _: 0.0)[0], np.float32)
    return run.knowing(paths=tuple(_explained(run, paths)), reaches=reaches)


def movable_fits(run: Run) -> dict[str, list[Fit]]:
    """The explained fits of each good class's best, where they can be moved. The best class comes first."""
    found: dict[str, list[Fit]] = {}
    for fit in sorted(run.evidence.models.records, key=lambda fit: (fit.origin != "reference", fit.gap)):
        recipe = fit.recipe
        is_best = fit.is_sampled and recipe.size is None and recipe.split in run.problem.plan.cv_repeat(0)
        if is_best and run.problem.class_of(recipe).can_lean and fit.gap < run.settings.max_epsilon:
            found.setdefault(recipe.model_class, []).append(fit)
    return found


def _aims(findings: Findings) -> list[Aim]:
    """From its break-even on, a feature's witness is its lower end, and shows that not all agree on its effect."""
    evidence, aims = findings.evidence, []
    steps = tuple(epsilon_steps(evidence.about.max_epsilon)[1:].tolist())
    for finding in [*findings.features[:FOREMOST_FEATURES], *findings.groups[:FOREMOST_FEATURES]]:
        features = tuple(sorted(finding.features))
        if len(features) == len(evidence.features):
            continue
        aims.append(Aim(features, "most", steps))
        if not finding.break_even > LITTLE * steps[-1]:
            continue
        below = tuple(step for step in steps if step < finding.break_even)
        aims.append(Aim(features, "least", below))
        effect = findings.effects.get(features[0]) if len(features) == 1 else None
        points, contrasts = against(effect) if effect else ([], np.empty((0, 0)))
        if effect and len(contrasts):
            values = tuple((*effect.main.axis.values, np.nan)[point] for point in points)
            ways = tuple(tuple(way.tolist()) for way in contrasts)
            aims.append(Aim(features, "against", below, effect.main.output, values, ways))
    return aims


def _typical(findings: Findings, starts: Sequence[Fit], aim: Aim) -> Fit:
    """That of the split whose rows give the features their median θ, so that an end owes nothing to lucky rows."""
    theta = findings.consensus.theta[[findings.evidence.position[fit.name] for fit in starts]]
    return starts[np.argsort(theta[:, aim.features].sum(1).round(9), kind="stable")[(len(starts) - 1) // 2]]


def _explained(run: Run, paths: Sequence[Path]) -> list[Path]:
    """Each at its last step, and at half the widest ε or else halfway."""
    chosen, fits = [], []
    for path in paths:
        last, middle = len(path.pushes) - 1, sum(cost <= run.settings.max_epsilon / 2 for cost in path.epsilons) - 1
        chosen.append(tuple(sorted({middle if 0 <= middle < last else last // 2, last})))
        fits += [step_of(run.evidence, path, place, f"{len(chosen)}.{place}") for place in chosen[-1]]
    (explanations := Explanations(run, fits)).explain()
    done, cuts = explanations.finished(), np.cumsum(list(map(len, chosen)))[:-1]
    if done.effects is None:
        return []
    parts = zip(paths, chosen, np.split(done.raw, cuts), np.split(done.effects, cuts), strict=True)
    return [replace(path, explained=places, raw=raw, effects=effects) for path, places, raw, effects in parts]
