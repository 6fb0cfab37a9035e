"""The one way from a spec to its evidence, and the stages that every question rests on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mamcr_core.data.held_out import join_held_out
from mamcr_core.data.prepare import prepare
from mamcr_core.explainers.effects import axes_of
from mamcr_core.findings.evidence import Challenger, Evidence
from mamcr_core.models.registry import CHALLENGER, RULE_CLASSES
from mamcr_core.rashomon.groups import association, find_groups
from mamcr_core.rashomon.intervals import gap_interval
from mamcr_core.rashomon.leaning import FOREMOST_FEATURES, find_leaning
from mamcr_core.rashomon.membership import Scored, judge
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.reference import (
    Measured,
    References,
    find_references,
    measure_all,
    pooled_scores,
    standing,
    tune_classes,
)
from mamcr_core.rashomon.sampling import Sampler
from mamcr_core.rashomon.score_table import ScoreTable
from mamcr_core.rashomon.subset_search import flattery, search_subsets
from mamcr_core.run.costs import forecast, quotas
from mamcr_core.run.execution.control import Control
from mamcr_core.run.execution.workers import Workers
from mamcr_core.run.problems import pose, positions_of, with_shown_names
from mamcr_core.run.record import about
from mamcr_core.run.spec import AuditSpec
from mamcr_core.run.stage import Run, Stage

MEMBERS_FOR_THE_NOISE = 7


def run_audit(spec: AuditSpec, control: Control, stages: Sequence[Stage]) -> tuple[Evidence, Problem]:
    spec, held_out = with_shown_names(spec), spec.brought.held_out
    table, held_out_rows = (spec.table, None) if held_out is None else join_held_out(spec.table, held_out)
    dataset = prepare(table, spec.choices)
    problem = pose(dataset, spec.settings, held_out_rows)
    ends = np.cumsum([stage.weight for stage in stages])
    with Workers(problem, control, forecast(problem, spec.settings.resolved())) as workers:
        run = Run(spec, table, about(spec, dataset, problem), workers)
        for stage, end in zip(stages, (ends / ends[-1]).tolist(), strict=True):
            if stage.wanted(run):
                workers.stage(stage.label, until=end)
                stage.carry_out(run)
        evidence = run.evidence()
    problem.forget()  # the explainers' draws are many times the size of the table, and a dashboard keeps many audits
    return evidence, problem


def _choose_reference(run: Run) -> None:
    problem = run.problem
    _set_references(run, find_references(problem, run.workers))
    run.has_skill = run.standing.beats_baseline if run.settings.is_paper else run.standing.beyond_luck
    if not run.has_skill:
        run.explanations.add(run.keep("reference", _judged(run, run.references.chosen[:1])))


def _set_references(run: Run, references: References) -> None:
    run.references, run.scores = references, ScoreTable(run.problem, run.workers, references, run.settings.max_epsilon)
    run.standing = standing(run.problem, run.workers, references.chosen)


def _challenge(run: Run) -> None:
    problem = run.problem
    fits = measure_all(problem, run.workers, tune_classes(problem, run.workers, [CHALLENGER])[CHALLENGER][0])
    scores = pooled_scores(problem, fits)
    gap = float(problem.metric.gap(scores[0], run.references.score))
    run.challenger = Challenger(float(scores[0]), gap, standing(problem, run.workers, fits).beyond_luck)


def _search_without(run: Run) -> None:
    problem, named = run.problem, run.settings.groups
    if named is None:
        run.groups = find_groups(association(problem.fold(0).training))
    else:
        run.groups = list(dict.fromkeys(positions_of(problem.dataset, names) for names in named))
    protected = [positions_of(problem.dataset, run.settings.protected)] if run.settings.protected else []
    run.search_without([*((j,) for j in range(problem.n_features)), *run.groups, *protected])
    run.publish()


def _search_sets(run: Run) -> None:
    search_subsets(run.scores)
    run.flattery = flattery(run.scores)
    run.publish()


def _sample(run: Run) -> None:
    """From the classes whose best reaches the set. In the paper's recipe the best sampled model becomes m*."""
    problem, widest, paper, references = run.problem, run.settings.max_epsilon, run.settings.is_paper, run.references
    reaching = [name for name, gap in run.scores.class_gaps.items() if gap <= widest]
    run.sampler, run.quotas = Sampler(problem, run.workers, references, widest), quotas(problem, run.settings, reaching)
    bests = [fit for name in reaching for fit in references.best[name]]
    wanted = dict(run.quotas)
    for scored in _judged(run, bests):
        wanted[scored.recipe.model_class] -= scored.within(widest)
    candidates = run.sampler.sample(wanted, purpose="sampled", within=widest, best_of_all=paper)
    best = max(candidates, key=lambda scored: scored.score, default=None)
    if paper and best and best.score > references.score:
        candidates.remove(best)
        chosen = measure_all(problem, run.workers, [best.recipe])
        _set_references(run, replace(references, chosen=chosen, scores=chosen[0].scores))
        run.sampler.references = run.references
    candidates = _judged(run, [fit for fit in bests if fit not in run.references.chosen]) + candidates
    # A class that falls short is shown by its best model. That of a rule list is kept, to be read.
    short = _judged(run, [fits[0] for name, fits in references.best.items() if name not in reaching])
    short = [replace(_pooled_best(run, scored), split_score=scored.score) for scored in short]
    readable = [s for s in short if s.recipe.model_class in RULE_CLASSES]
    members = [scored for scored in candidates if scored.within(widest)]
    run.rejected = [s for s in candidates + short if not s.within(widest) and s not in readable]
    run.keep("reference", _judged(run, run.references.chosen))
    run.keep("sampled", members + readable)
    run.gap_error = _typical_gap_error(run, members)
    run.publish()


def _pooled_best(run: Run, scored: Scored) -> Scored:
    """By its class's score over all splits, so that one lucky split cannot admit it."""
    name = scored.recipe.model_class
    score = float(pooled_scores(run.problem, run.references.best[name])[0])
    return replace(scored, score=score, gap=run.scores.class_gaps[name])


def _judged(run: Run, fits: Sequence[Measured]) -> list[Scored]:
    return [judge(run.problem, fit.recipe, fit.score, run.references.chosen[fit.recipe.split].score) for fit in fits]


def _typical_gap_error(run: Run, members: Sequence[Scored]) -> float | None:
    problem, few = run.problem, members[:: len(members) // MEMBERS_FOR_THE_NOISE + 1]
    fits = measure_all(problem, run.workers, [scored.recipe for scored in few])
    pairs = ((fit.scores, run.references.chosen[fit.recipe.split].scores) for fit in fits)
    errors = [gap_interval(problem.metric, *pair, run.scores.units).error for pair in pairs]
    return float(np.median(errors)) if errors else None


def _explain(run: Run) -> None:
    run.explanations.add(run.models)


def _search_leaning(run: Run) -> None:
    foremost = _foremost(run)
    leaning = find_leaning(run.problem, run.workers, run.scores, foremost)
    run.keep_witnesses(foremost)
    kept = [record.recipe for record in run.models]
    leaning = [(j, scored) for j, scored in leaning if scored.recipe not in kept]
    run.keep("leaning", [scored for _, scored in leaning], [(j,) for j, _ in leaning])


def _foremost(run: Run) -> list[int]:
    """By the size of their effect curves, so that the choice of explainers changes no model."""
    axes, effects = axes_of(run.problem), run.explanations.of(run.models, with_effects=True).effects
    sizes = np.zeros(run.problem.n_features)
    if axes and effects is not None:
        owners = np.repeat([axis.feature for axis in axes], [len(axis.shares) for axis in axes])
        np.add.at(sizes, owners, np.abs(effects).mean((0, 2)) * np.concatenate([axis.shares for axis in axes]))
    return sorted(np.argsort(-sizes.round(9), kind="stable")[:FOREMOST_FEATURES].tolist())


def _seeks_witnesses(run: Run) -> bool:
    return run.has_skill and not run.settings.is_paper


def _lacks_the_challenger(run: Run) -> bool:
    return CHALLENGER not in run.problem.model_classes and not run.settings.is_paper


# These alone say what is needed, and call no explainer.
NEED_STAGES = (
    Stage("Choosing the reference model", 6, _choose_reference, wanted=lambda run: True),
    Stage("Trying a boosted challenger", 1, _challenge, _lacks_the_challenger),
    Stage("Fitting again without each feature", 8, _search_without, _seeks_witnesses),
)
SET_STAGES = (*NEED_STAGES, Stage("Searching for the columns that are enough", 10, _search_sets, _seeks_witnesses))
STAGES = (
    *SET_STAGES,
    Stage("Sampling good models", 10, _sample),
    Stage("Explaining the sampled models", 34, _explain),
    Stage("Searching for good models that lean on each feature", 6, _search_leaning, _seeks_witnesses),
    Stage("Explaining the witnesses", 18, _explain, _seeks_witnesses),
)
