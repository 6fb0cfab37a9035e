"""The one way from a spec to its evidence: the stages that every question rests on, then the questions' own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mamcr_core.data.held_out import join_held_out
from mamcr_core.data.prepare import prepare
from mamcr_core.findings.evidence import Evidence
from mamcr_core.rashomon.groups import association, find_groups
from mamcr_core.rashomon.leaning import find_leaning
from mamcr_core.rashomon.membership import Scored, judge
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.reference import find_references, measure_all
from mamcr_core.rashomon.sampling import Sampler
from mamcr_core.run.costs import quotas, run_seconds
from mamcr_core.run.execution.control import Control
from mamcr_core.run.execution.workers import Workers
from mamcr_core.run.problems import pose, positions_of, with_shown_names
from mamcr_core.run.record import about
from mamcr_core.run.spec import AuditSpec
from mamcr_core.run.stage import Run, Stage


def run_audit(spec: AuditSpec, control: Control, further: Sequence[Stage]) -> tuple[Evidence, Problem]:
    spec, held_out = with_shown_names(spec), spec.brought.held_out
    table, held_out_rows = (spec.table, None) if held_out is None else join_held_out(spec.table, held_out)
    dataset = prepare(table, spec.choices)
    problem = pose(dataset, spec.settings, held_out_rows)
    stages = (*STAGES, *further)
    ends = np.cumsum([stage.weight for stage in stages])
    with Workers(problem, control, run_seconds(problem, spec.settings.resolved())) as workers:
        run = Run(spec, table, about(spec, dataset, problem), workers)
        for stage, end in zip(stages, (ends / ends[-1]).tolist(), strict=True):
            if stage.wanted(run):
                workers.stage(stage.label, until=end)
                stage.carry_out(run)
        return run.evidence(), problem


def _choose_reference(run: Run) -> None:
    run.references = references = find_references(run.problem, run.workers)
    run.has_skill = references.beats_baseline(run.problem) and (run.settings.is_paper or references.follows_the_truth())
    if not run.has_skill:
        run.explanations.add(run.keep("reference", _judged(run, chosen=True)))


def _sample(run: Run) -> None:
    """In the paper's recipe the best sampled model becomes m*."""
    problem, widest, paper = run.problem, run.settings.max_epsilon, run.settings.is_paper
    run.sampler = Sampler(problem, run.workers, run.references, widest)
    wanted = quotas(problem, run.settings)
    for scored in _judged(run, chosen=True) + _judged(run, chosen=False):
        wanted[scored.recipe.model_class] -= scored.within(widest)
    candidates = run.sampler.sample(wanted, purpose="sampled", within=widest, best_of_all=paper)
    best = max(candidates, key=lambda scored: scored.score, default=None)
    if paper and best and best.score > run.references.score:
        candidates.remove(best)
        chosen = measure_all(problem, run.workers, [best.recipe])
        run.references = run.sampler.references = replace(run.references, chosen=chosen)
    candidates = _judged(run, chosen=False) + candidates
    run.rejected = [scored for scored in candidates if not scored.within(widest)]
    run.keep("reference", _judged(run, chosen=True))
    run.keep("sampled", [scored for scored in candidates if scored.within(widest)])
    run.workers.so_far = run.so_far


def _judged(run: Run, *, chosen: bool) -> list[Scored]:
    """Each split's m*, or else each class's best recipes that are not an m*."""
    references = run.references
    others = [fit for fits in references.best.values() for fit in fits if fit not in references.chosen]
    return [
        judge(run.problem, fit.recipe, fit.score, references.chosen[fit.recipe.split].score)
        for fit in (references.chosen if chosen else others)
    ]


def _explain(run: Run) -> None:
    run.explanations.add(run.models)


def _search_without(run: Run) -> None:
    problem, named = run.problem, run.settings.groups
    if named is None:
        run.groups = find_groups(association(problem.split(0).training))
    else:
        run.groups = list(dict.fromkeys(positions_of(problem.dataset, names) for names in named))
    run.search_without([(j,) for j in range(problem.n_features)])
    run.search_without(run.groups)


def _search_leaning(run: Run) -> None:
    gaps = [record.gap for record in run.models if record.origin == "without" and len(record.witness_for) == 1]
    least_needed_first = np.argsort(gaps, kind="stable").tolist()
    leaning = find_leaning(run.problem, run.workers, run.references, run.settings.max_epsilon, least_needed_first)
    run.keep("leaning", [scored for _, scored in leaning], [(j,) for j, _ in leaning])


def _seeks_witnesses(run: Run) -> bool:
    return run.has_skill and not run.settings.is_paper


STAGES = (
    Stage("Choosing the reference model", 4, _choose_reference, wanted=lambda run: True),
    Stage("Sampling good models", 8, _sample),
    Stage("Explaining the sampled models", 38, _explain),
    Stage("Searching for good models without each feature", 5, _search_without, _seeks_witnesses),
    Stage("Searching for good models that lean on each feature", 7, _search_leaning, _seeks_witnesses),
    Stage("Explaining the witnesses", 22, _explain, _seeks_witnesses),
)
