"""The conclusions of an audit and the cautions on them, as the facts that every outlet opens with."""

from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from mamcr_core.evaluation.metrics import METRICS, Gain
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.facts.effects import Effect
from mamcr_core.facts.fact import Estimate, Fact, Status
from mamcr_core.facts.reliance import (
    Abstention,
    BestScore,
    ClassConflict,
    ClassesOutside,
    GoodModels,
    HeldOut,
    Leaders,
    Needs,
    NoisyEpsilon,
    NoSkill,
    StrongerClass,
    Threshold,
    Unconverged,
)
from mamcr_core.facts.thresholds import FEWEST_OF_A_CLASS, GENERAL_USE, LARGEST_NAMED_SET, RARE_USE
from mamcr_core.findings.evidence import Evidence
from mamcr_core.findings.model_classes import by_class
from mamcr_core.findings.probes import probed_scores
from mamcr_core.findings.set_facts import smallest_set
from mamcr_core.findings.topics import leading_topics
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.models.registry import class_label
from mamcr_core.notices import Severity, note_of
from mamcr_core.rashomon.feature_sets import as_set, members_of, minimal
from mamcr_core.rashomon.fit import ROUNDING, Fit

MOST_OF_A_KIND = 2  # conflicts, and sets of which one is needed
MOST_LEADERS = 3


def headline(findings: Findings) -> list[Fact]:
    """Gives the conclusions, the most important first."""
    evidence, said = findings.evidence, list[Fact | None]()
    if not evidence.has_skill:
        classes = tuple(map(class_label, evidence.about.model_classes))
        said = [NoSkill(subject=classes, status=Status.NOT_FOUND, rows=evidence.held_out_rows)]
        said += [*probed_scores(evidence.about), challenge(findings)]
    elif findings.obstacle:
        settled = [needs(findings), smallest_set(findings, findings.sets)] if evidence.costs else []
        said = [*probed_scores(evidence.about), challenge(findings), *settled, findings.obstacle]
    else:
        said = [challenge(findings), leading_topics(findings), best_score(findings), *probed_scores(evidence.about)]
        said += [good_models(findings)]
        said += [needs(findings), smallest_set(findings, findings.sets), findings.shortage or leaders(findings)]
    return [each for each in said if each]


def basis(findings: Findings) -> list[Fact]:
    """Gives how the models were judged, what makes one good, and where their classes part."""
    return [held_out(findings), *([threshold(findings), *class_facts(findings)] if findings.evidence.has_skill else [])]


def best_score(findings: Findings) -> BestScore:
    """States the best model's score. Where the metric reads probabilities, a more familiar one stands in for it."""
    evidence = findings.evidence
    name, score = _familiar(evidence) or (evidence.metric.name, evidence.reference_score)
    guesses = [split.familiar_baseline or 0.0 for split in evidence.splits]
    guessing = evidence.baseline if name == evidence.metric.name else evidence.pooled(guesses) or None
    return BestScore(
        subject=(evidence.about.target,),
        estimate=Estimate.exactly(score),
        rows=evidence.held_out_rows,
        metric=name,
        label=METRICS[name].label,
        guessing=guessing,
    )


def good_models(findings: Findings) -> GoodModels:
    metric = findings.evidence.metric
    return GoodModels(
        subject=tuple(class_label(found.name) for found in by_class(findings) if found.good_models),
        models=findings.good_models,
        epsilon=findings.epsilon,
        label=metric.label,
        is_gain=isinstance(metric, Gain),
    )


def threshold(findings: Findings) -> Threshold:
    evidence, familiar = findings.evidence, _familiar(findings.evidence)
    return Threshold(
        estimate=Estimate.exactly(findings.threshold_as_shown),
        rows=evidence.held_out_rows,
        epsilon=findings.epsilon,
        label=evidence.metric.label,
        is_loss=evidence.metric.is_loss,
        best=evidence.reference_score,
        guessing=evidence.baseline,
        familiar=familiar and (METRICS[familiar[0]].label, familiar[1]),
    )


def held_out(findings: Findings) -> HeldOut:
    about = findings.evidence.about
    return HeldOut(rows=findings.evidence.held_out_rows, how=about.split_sentence, weight=about.weight)


def needs(findings: Findings) -> Needs:
    """States which columns are needed, which may be, and of which small sets one is."""
    evidence = findings.evidence
    if not evidence.costs:
        return Needs(status=Status.NOT_FOUND, is_tested=False)
    by_cost = [each.need for each in sorted(findings.features, key=lambda finding: -finding.break_even)]
    needed, close = (tuple(each.subject[0] for each in by_cost if each.needed == word) for word in ("yes", "close"))
    cuts = [each.features for each in (findings.sets.one_needed if findings.sets else ()) if each.is_sure]
    cuts += [group.features for group in findings.groups if group.needed == "yes"]
    sets = (
        tuple(evidence.features[j] for j in findings.order if j in members_of(cut))
        for cut in minimal(map(as_set, cuts))
    )
    named = [names for names in sets if 1 < len(names) <= LARGEST_NAMED_SET and not set(names) & set(needed)]
    return Needs(
        subject=needed,
        status=Status.FOUND if needed else Status.NOT_FOUND if close else Status.RULED_OUT,
        rows=evidence.held_out_rows,
        close=close,
        one_of=tuple(named[:MOST_OF_A_KIND]),
        lacks_rows=any(each.estimate and each.estimate.lacks_rows for each in by_cost),
    )


def leaders(findings: Findings) -> Leaders:
    """States the columns that nine in ten good models rely on most, with the effects that as many agree on."""
    leading = list(takewhile(lambda each: _leads(findings, each), findings.features[:MOST_LEADERS]))
    effects, covered = list[Effect](), set[str]()
    for effect in filter(None, map(findings.effect, leading)):
        is_shared = effect.status == Status.FOUND and _is_general(effect.agreeing, effect.models)
        if is_shared and effect.subject[0] not in covered:
            effects.append(effect)
            covered |= {*effect.companions, *(each.where.column for each in effect.courses if each.where)}
    return Leaders(
        subject=tuple(each.name for each in leading),
        status=Status.FOUND if leading else Status.NOT_FOUND,
        models=findings.good_models,
        effects=tuple(effects),
        materiality=findings.lens.materiality,
    )


def class_facts(findings: Findings) -> Iterator[Fact]:
    """States the classes that have no good model, and the features that most of one rely on and few of another."""
    classes, relies = by_class(findings), findings.consensus.theta >= findings.lens.materiality
    if outside := tuple(class_label(found.name) for found in classes if not found.members.any()):
        yield ClassesOutside(subject=outside, status=Status.NOT_FOUND)
    use = {
        class_label(each.name): relies[each.sampled].mean(0)
        for each in classes
        if each.sampled.sum() >= FEWEST_OF_A_CLASS
    }
    conflicts = (
        ClassConflict(
            subject=(findings.evidence.features[j],),
            models=findings.good_models,
            relied_on_by=tuple(label for label, share in use.items() if share[j] >= 1 - RARE_USE),
            ignored_by=tuple(label for label, share in use.items() if share[j] <= RARE_USE),
        )
        for j in findings.order
    )
    yield from [each for each in conflicts if each.relied_on_by and each.ignored_by][:MOST_OF_A_KIND]


def challenge(findings: Findings) -> StrongerClass | None:
    evidence, challenger = findings.evidence, findings.evidence.challenger
    is_ahead = challenger and (challenger.gap < -findings.epsilon or not evidence.has_skill)
    return StrongerClass(rows=evidence.held_out_rows) if is_ahead else None


def cautions(findings: Findings) -> Iterator[Fact]:
    """States what weakens these findings. Notes on the table come first, since a leak may be all that they show."""
    yield from (note_of(each) for each in findings.evidence.about.notices if each.severity == Severity.CAUTION)
    evidence, failed = findings.evidence, {each.explainer: each for each in findings.evidence.failures}
    for name, failure in failed.items():
        yield Abstention(subject=(EXPLAINERS[name].label,), count=failure.models, error=failure.message)
    if stopped := sum(not fit.converged for fit in (*evidence.models.records, *evidence.costs)):
        yield Unconverged(models=stopped)
    silent = np.isnan(findings.consensus.similarity[findings.good]).sum(0).tolist()
    for name, count in zip(findings.explainers, silent, strict=True):
        if name not in failed and not _is_general(findings.good_models - count, findings.good_models):
            explainer = EXPLAINERS[name]
            yield Abstention(
                subject=(explainer.label,), models=findings.good_models, count=count, only_for=explainer.only_for
            )
    if evidence.has_skill and findings.epsilon < evidence.noise:
        yield NoisyEpsilon(estimate=Estimate.exactly(evidence.noise), epsilon=findings.epsilon)


def _familiar(evidence: Evidence) -> tuple[str, float] | None:
    name, scores = evidence.about.familiar_metric, [split.familiar_score or 0.0 for split in evidence.splits]
    return (name, evidence.pooled(scores)) if name and evidence.metric.reads_probabilities else None


def _is_general(count: int, models: int | None) -> bool:
    return count >= GENERAL_USE * (models or 0) - ROUNDING


def _leads(findings: Findings, finding: Finding) -> bool:
    """Tells whether a feature may be named as a leader.

    Most good models can share one piece of luck. So each but the first must surely help, alone or in a set.
    """
    (j,), sets = finding.features, findings.sets.one_needed if findings.sets else []
    costs = [*findings.evidence.costs, *(each.fit for each in sets)]
    helps = not costs or any(cost.low > 0 for cost in costs if j in cost.without and _speaks_of(findings, cost, j))
    is_used = finding.use is not None and _is_general(finding.use.relying, finding.use.models)
    return is_used and (helps or finding is findings.features[0])


def _speaks_of(findings: Findings, cost: Fit, feature: int) -> bool:
    """Tells whether a set's cost says something of this feature: the others are near-copies, or none is needed."""
    others = (findings.evidence.cost_of[(j,)] for j in cost.without if j != feature)
    return cost.without in findings.evidence.groups or all(each.need(findings.epsilon) == "no" for each in others)
