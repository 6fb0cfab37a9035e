"""The one way from a spec to its evidence, and the stages that every question rests on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mamcr_core.data.prepare import columns_apart, prepare
from mamcr_core.data.row_names import ids_of
from mamcr_core.evaluation.rows import as_outputs
from mamcr_core.evaluation.segments import Variable, variable_named, variables_of
from mamcr_core.explainers.effect_axes import Axis, effect_axes
from mamcr_core.explainers.sides import sided_axes
from mamcr_core.findings.evidence import LONGER_SEARCH, About, Evidence, ExplainedModels, SplitRecord
from mamcr_core.models.registry import CHALLENGER
from mamcr_core.rashomon.fit import Fit, named
from mamcr_core.rashomon.fitting import out_of_fold, score_all
from mamcr_core.rashomon.groups import near_copies, ties
from mamcr_core.rashomon.reference import find_reference, standing, table_around, tune_classes
from mamcr_core.rashomon.sampling import as_sampled
from mamcr_core.rashomon.scoring import split_weight
from mamcr_core.rashomon.subset_search import longer_search, short_search
from mamcr_core.rashomon.table import FitTable
from mamcr_core.rashomon.witnesses import without_witnesses
from mamcr_core.run.costs import forecast
from mamcr_core.run.ends import with_ends
from mamcr_core.run.execution.control import Control
from mamcr_core.run.execution.workers import Workers
from mamcr_core.run.explaining import with_explained
from mamcr_core.run.problems import make_problem, positions_of, with_shown_names
from mamcr_core.run.record import about
from mamcr_core.run.sampled import candidates, class_quotas, with_candidates, with_sampled
from mamcr_core.run.settings import Settings
from mamcr_core.run.spec import AuditSpec
from mamcr_core.run.stage import Run, Stage, When

WEIGHT_OF_THE_REFERENCE = 6


def run_audit(spec: AuditSpec, control: Control, stages: Sequence[Stage]) -> Run:
    spec = with_shown_names(spec)
    table, held_out_rows = spec.joined()
    dataset, settings = prepare(table, spec.choices), spec.settings.resolved()
    problem = make_problem(dataset, settings, held_out_rows)
    apart = tuple(Variable(*each) for each in columns_apart(table, spec.choices, problem.dataset.source_rows))
    if settings.by is not None:
        variable_named([*variables_of(problem.dataset), *apart], problem.dataset, settings.by)
    described = about(spec, dataset, problem)
    yours = next((stage.adopt(spec, table, problem) for stage in stages if stage.adopt), None)
    with Workers(problem, control, forecast(problem, settings)) as workers:
        first = WEIGHT_OF_THE_REFERENCE / (WEIGHT_OF_THE_REFERENCE + sum(stage.weight for stage in stages))
        workers.stage("Choosing the reference model", until=first)
        fits = find_reference(problem, workers)
        workers.expect(forecast(problem, settings, fits))
        evidence = _first_evidence(fits, described, settings)
        ids = ids_of(table, evidence.about.id_columns, problem.dataset.source_rows, len(spec.table.frame))
        return run_stages(Run(problem, settings, workers, fits, evidence, yours, ids, apart), stages, first)


def run_stages(run: Run, stages: Sequence[Stage], start: float = 0.0) -> Run:
    """Once need is known, progress carries the evidence so far."""
    ends = start + (1 - start) * np.cumsum([stage.weight for stage in stages]) / sum(stage.weight for stage in stages)
    for stage, end in zip(stages, ends.tolist(), strict=True):
        if stage.applies(run):
            run.workers.stage(stage.label, until=end)
            run = stage.compute(run)
            if run.evidence.costs:
                run.workers.publish(run.evidence)
    run.problem.forget()  # the explainers' draws are many times the table's size, and a dashboard keeps many audits
    return run


def _first_evidence(table: FitTable, described: About, settings: Settings) -> Evidence:
    problem = table.problem
    beyond_luck, familiar = standing(problem, table.run, table.reference)
    masses = [float(split_weight(problem, split)[0]) for split in range(problem.n_splits)]
    splits = tuple(
        SplitRecord(
            training_rows=len(folds[0].training),
            held_out_rows=sum(len(fold.held_out) for fold in folds),
            reference_score=float(fit.scores[0]),
            reference_error=float(np.std(fit.scores[1:], ddof=1)),
            baseline=problem.baseline(split),
            folds=len(folds),
            weight=masses[split] / masses[0] if masses[0] else 1.0,
            familiar_score=familiar[split],
        )
        for split, (folds, fit) in enumerate(zip(problem.plan.splits, table.reference, strict=True))
    )
    outcomes = as_outputs(problem.dataset.target, problem.dataset.task, len(problem.dataset.classes))
    rule, means = settings.rule_for(problem.dataset), np.average(outcomes, 0, problem.dataset.row_weights)
    # A cut-off is on the user's own model, where there is one.
    if rule.cutoff is not None and not (described.options["model"] or problem.dataset.scores):
        rule = rule.at_the_cutoff(
            out_of_fold(problem, table.reference), problem.dataset.row_weights[problem.plan.held_out_rows]
        )
    return Evidence(
        about=described,
        features=problem.dataset.feature_names,
        explainers=settings.explainers,
        splits=splits,
        has_skill=table.add(table.reference).beats_baseline if settings.is_paper else beyond_luck,
        models=ExplainedModels((), np.empty((0, len(settings.explainers), problem.n_features))),
        class_gaps=table.class_gaps,
        class_recipes=table.class_recipes,
        preprocessing=problem.preprocessing,
        label_scores=tuple(
            tuple({j: tables[:1] for j, tables in fold.encoder.scores.items()} for fold in problem.folds(split))
            for split in range(problem.n_splits * bool(problem.preprocessing.scored))
        ),
        axes=_axes(table),
        rule=rule,
        outcome_spread=float(f"{outcomes.std(0).max():.2g}"),
        outcome_means=tuple(float(f"{means[output]:.6g}") for output in problem.dataset.outputs_shown),
        effect_outputs=problem.dataset.outputs_shown,
    )


def _axes(table: FitTable) -> tuple[Axis, ...]:
    """Where the best model is a sum of terms, no slope that matters depends on another feature."""
    problem, best = table.problem, table.reference[0]
    axes = effect_axes(problem.dataset, near_copies(problem), ties(problem))
    if problem.class_of(best.recipe).sums_terms:
        return axes
    return axes + sided_axes(problem, axes, problem.models(best.recipe, best.models))


def _challenge(run: Run) -> Run:
    problem = run.problem
    scored = score_all(problem, run.workers, tune_classes(problem, run.workers, [CHALLENGER])[CHALLENGER][0])
    has_skill, _ = standing(problem, run.workers, scored)
    return run.knowing(challenger=replace(run.table.add(scored), models=()) if has_skill else None)


def _price_features(run: Run) -> Run:
    problem, settings = run.problem, run.settings
    if settings.groups is None:
        groups = near_copies(problem)
    else:
        groups = list(dict.fromkeys(positions_of(problem.dataset, names) for names in settings.groups))
    protected = [positions_of(problem.dataset, settings.protected)] if settings.protected else []
    run = replace(run, table=replace(run.table, groups=groups))
    sets = dict.fromkeys([*((j,) for j in range(problem.n_features)), *groups, *protected])
    return run.knowing(groups=tuple(groups), costs=tuple(run.table.costs(sets, in_every_split=True)))


def _search_sets(run: Run) -> Run:
    return run.knowing(set_costs=tuple(short_search(run.table, run.evidence.costs)))


def _search_further(run: Run) -> Run:
    known = (*run.evidence.costs, *(run.evidence.set_costs or ()))
    return run.measuring(LONGER_SEARCH, tuple(longer_search(run.table, known)))


def _sample(run: Run) -> Run:
    """Without skill, only m* is explained."""
    if not run.evidence.has_skill:
        return with_explained(run, named([run.table.add(run.table.reference[:1])], "reference"))
    if not run.settings.is_paper:
        return with_sampled(run)
    found = candidates(run, class_quotas(run))
    if found and (best := max(found, key=lambda fit: fit.score)).gap < 0:
        run, found = _around_the_best(run, best, found)
    return with_candidates(run, found)


def _around_the_best(run: Run, best: Fit, found: list[Fit]) -> tuple[Run, list[Fit]]:
    """In the paper's recipe the best sampled model becomes m*, and all the others are judged again."""
    table = table_around(run.problem, run.workers, score_all(run.problem, run.workers, [best.recipe]), run.table.whole)
    table = replace(table, class_gaps=table.class_gaps | {best.recipe.model_class: 0.0})
    others = table.fits([as_sampled(table, fit.recipe) for fit in found if fit is not best])
    evidence = _first_evidence(table, run.evidence.about, run.settings)
    return replace(run, table=table, evidence=evidence), [*map(table.class_fit, table.class_recipes), *others]


def _explain_witnesses(run: Run) -> Run:
    evidence = run.evidence
    without = without_witnesses(run.table, evidence.costs, evidence.set_costs or (), run.settings.max_epsilon)
    return with_explained(run, named(without, "without"))


def _seeks_witnesses(run: Run) -> bool:
    return run.evidence.has_skill and not run.settings.is_paper


def _lacks_the_challenger(run: Run) -> bool:
    return CHALLENGER not in run.problem.model_classes and not run.settings.is_paper


# These alone say what is needed, and call no explainer.
NEED_STAGES = (
    Stage("Trying a boosted challenger", 1, _challenge, _lacks_the_challenger),
    Stage("Fitting again without each feature", 8, _price_features, _seeks_witnesses),
)
SET_STAGES = (*NEED_STAGES, Stage("Searching for the columns that are enough", 4, _search_sets, _seeks_witnesses))
STAGES = (
    *SET_STAGES,
    Stage("Sampling good models", 44, _sample, lambda run: True),
    Stage("Explaining the models that do without a feature", 8, _explain_witnesses, _seeks_witnesses),
    Stage("Searching for the ends of the ranges", 24, with_ends, _seeks_witnesses),
)
FURTHER_SETS = Stage(
    "Searching for other sets of columns",
    8,
    _search_further,
    lambda run: run.evidence.set_costs is not None,
    LONGER_SEARCH,
    When.FOR_THE_FILES,
)
