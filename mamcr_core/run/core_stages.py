"""The stages that every question rests on."""

from dataclasses import replace
from functools import partial

from mamcr_core.catalogue import stages as say
from mamcr_core.catalogue.topics import FINDING_TOPICS
from mamcr_core.findings.evidence import LONGER_SEARCH
from mamcr_core.models.registry import CHALLENGER
from mamcr_core.rashomon.fit import Fit, named
from mamcr_core.rashomon.fitting import score_all
from mamcr_core.rashomon.groups import near_copies
from mamcr_core.rashomon.reference import standing, table_around, tune_classes
from mamcr_core.rashomon.sampling import as_sampled
from mamcr_core.rashomon.subset_search import longer_search, short_search
from mamcr_core.rashomon.witnesses import without_witnesses
from mamcr_core.run.explaining import with_explained
from mamcr_core.run.first_evidence import first_evidence
from mamcr_core.run.pairs import with_sides
from mamcr_core.run.problems import positions_of
from mamcr_core.run.ranges.ends import with_ends
from mamcr_core.run.sampled import candidates, class_quotas, with_candidates, with_sampled
from mamcr_core.run.stage import Run, Stage, When
from mamcr_core.run.topics import with_topics


def _challenge(run: Run) -> Run:
    """Adds the best boosted model, to show what the audit's own classes leave unused."""
    problem = run.problem
    scored = score_all(problem, run.workers, tune_classes(problem, run.workers, [CHALLENGER])[CHALLENGER][0])
    has_skill, _ = standing(problem, run.workers, scored)
    return run.knowing(challenger=replace(run.table.add(scored), models=()) if has_skill else None)


def _price_features(run: Run) -> Run:
    """Adds the cost of doing without each feature, each group of near-copies, and the protected columns."""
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


def _explain_the_reference(run: Run) -> Run:
    return with_explained(run, named([run.table.add(run.table.reference[:1])], "reference"))


def _sample_as_in_the_paper(run: Run) -> Run:
    found = candidates(run, class_quotas(run))
    if found and (best := max(found, key=lambda fit: fit.score)).gap < 0:
        run, found = _around_the_best(run, best, found)
    return with_candidates(run, found)


def _around_the_best(run: Run, best: Fit, found: list[Fit]) -> tuple[Run, list[Fit]]:
    """Makes the best sampled model m*, as the paper does, and judges all the others again."""
    table = table_around(run.problem, run.workers, score_all(run.problem, run.workers, [best.recipe]), run.table.whole)
    table = replace(table, class_gaps=table.class_gaps | {best.recipe.model_class: 0.0})
    others = table.fits([as_sampled(table, fit.recipe) for fit in found if fit is not best])
    evidence = first_evidence(table, run.evidence.about, run.settings)
    return replace(run, table=table, evidence=evidence), [*map(table.class_fit, table.class_recipes), *others]


def _explain_witnesses(run: Run) -> Run:
    evidence = run.evidence
    without = without_witnesses(run.table, evidence.costs, evidence.set_costs or (), run.settings.max_epsilon)
    return with_explained(run, named(without, "without"))


def _lacks_the_challenger(run: Run) -> bool:
    return CHALLENGER not in run.problem.model_classes


WITHOUT_SKILL = Stage(say.EXPLAINING_THE_BEST, 0, _explain_the_reference, lambda run: not run.evidence.has_skill)
# These alone say what is needed, and call no explainer.
NEED_STAGES = (
    Stage(say.CHALLENGING, 1, _challenge, _lacks_the_challenger),
    Stage(say.PRICING_FEATURES, 8, _price_features),
)
TOPIC_STAGES = (*NEED_STAGES, Stage(FINDING_TOPICS, 4, with_topics))
SET_STAGES = (*TOPIC_STAGES, Stage(say.SEARCHING_SETS, 4, _search_sets))
SAMPLING = Stage(say.SAMPLING, 44, partial(with_sides, sample=with_sampled))
STAGES = (
    *SET_STAGES,
    SAMPLING,
    WITHOUT_SKILL,
    Stage(say.EXPLAINING_WITNESSES, 8, _explain_witnesses),
    Stage(say.SEARCHING_ENDS, 24, with_ends),
)
PRESET_STAGES = {None: STAGES, "paper": (Stage(say.SAMPLING, 44, _sample_as_in_the_paper), WITHOUT_SKILL)}
FURTHER_SETS = Stage(
    say.SEARCHING_FURTHER,
    8,
    _search_further,
    lambda run: run.evidence.set_costs is not None,
    LONGER_SEARCH,
    When.FOR_THE_FILES,
)
