"""What is stated of protected attributes, as facts and as data frames."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from math import inf
from typing import Literal

import numpy as np
import pandas as pd

from mamcr_core.catalogue.protected import MEASURE_WORDS
from mamcr_core.evaluation.decisions import SIDES
from mamcr_core.evaluation.groupings import with_value_names
from mamcr_core.facts.fact import Estimate, Fact, Status
from mamcr_core.facts.protected import (
    AlternativesTried,
    CommonRate,
    Disparity,
    EvenerModel,
    GroupOfRows,
    GroupRate,
    NoEvenerModel,
    NoRatios,
    Remedy,
    Selection,
    StandIn,
)
from mamcr_core.facts.reliance import Need
from mamcr_core.facts.thresholds import SMALL_GROUP
from mamcr_core.findings.fairer import Fairer, differs, fairer
from mamcr_core.findings.protection import PROTECTION, Contender, Protected, Protection, makeup_of, protected_in
from mamcr_core.findings.view import Finding, Findings

PROTECTED_COLUMNS = ["attribute", "measure", "may_use_protected", "models", "lower", "median", "upper", "selected"]
ALTERNATIVE_COLUMNS = [
    *("model", "origin", "gap", "attribute", "group", "rate", "ratio", "ratio_low", "ratio_high"),
    *("rows", "reference_group", "favourable", "wrongly_favoured", "wrongly_refused"),
    *("gap_low", "gap_high", "best", "changes", "selected", "harms"),
]


def protection(findings: Findings) -> Protection:
    """Gives what was measured of protected attributes, which is empty where there are none."""
    return findings.measured(PROTECTION) or Protection()


def attributes(findings: Findings) -> list[Protected]:
    """Lists the protected attributes by name."""
    return sorted(protection(findings).attributes, key=lambda found: findings.evidence.features[found.feature])


def without_all(findings: Findings) -> Finding:
    """Gives the finding for all protected attributes together. Its witness uses none of them."""
    return findings.about(tuple(found.feature for found in attributes(findings)))


def needs(findings: Findings) -> list[Need]:
    """States what it costs to do without all the attributes and then, where there are several, without each."""
    found = attributes(findings)
    singly = [findings.about((each.feature,)).need for each in found] if len(found) > 1 else []
    return [without_all(findings).need, *singly]


def group_named(findings: Findings, features: tuple[int, ...], label: str) -> GroupOfRows:
    """Gives the group that has this label in the files, with its values under their names."""
    about, comparison = findings.evidence.about, protection(findings).comparison
    names, groups = tuple(findings.evidence.features[j] for j in features), comparison.groups if comparison else ()
    conditions = next((each.conditions for each in groups if (each.attributes, each.label) == (features, label)), ())
    shown = tuple(with_value_names(each, about.label) for each in conditions)
    return GroupOfRows(names, about.label(names[0], label), shown)


def selection(found: Fairer) -> Selection:
    """Says which outcome the groups are compared on."""
    about, code = found.findings.evidence.about, found.comparison.code
    if code is None:
        return Selection(None, found.comparison.outcome)
    if about.classes:
        return Selection(about.target, about.label(about.target, about.classes[code]))
    return Selection(about.target, SIDES[code], is_class=False)


def common_rate(found: Fairer) -> CommonRate:
    """States the share of the rows to which every model gives that outcome."""
    return CommonRate(estimate=Estimate.exactly(found.comparison.rate), selection=selection(found))


def group_rate(found: Fairer, model: Contender, place: int) -> GroupRate:
    """States how a model treats one group, beside its reference group."""
    group, treatment, reference = found.groups[place], model.groups[place], found.reference_of(place)
    named, ratio = _group_at(found, place), None
    if group.role != "reference" and treatment.ratio is not None:
        high = inf if treatment.ratio_high is None else treatment.ratio_high
        ratio = Estimate(treatment.ratio, treatment.ratio_low or 0.0, high)
    return GroupRate(
        subject=named.attributes,
        status=Status.FOUND if differs(treatment) else Status.NOT_FOUND,
        estimate=ratio,
        rows=group.rows,
        model=model.fit.name,
        origin=model.fit.origin,
        selection=selection(found),
        group=named,
        role=group.role,
        rate=treatment.rate,
        reference=None if reference is None else _group_at(found, reference),
        reference_rate=None if reference is None else model.groups[reference].rate,
        outcome_rate=group.outcome_rate,
        wrongly_given=treatment.wrongly_favoured,
        wrongly_refused=treatment.wrongly_refused,
        is_small=group.rows < SMALL_GROUP,
    )


def differences(found: Fairer) -> list[GroupRate | NoRatios]:
    """States for each attribute, and each two together, the one difference in today's model that stands for it."""
    return [_difference(found, features) for features in dict.fromkeys(group.attributes for group in found.groups)]


def _difference(found: Fairer, features: tuple[int, ...]) -> GroupRate | NoRatios:
    """Picks the widest difference: of the groups that are surely lower, else of those that differ, else of all."""
    today = found.today.groups
    named = [i for i, each in enumerate(found.groups) if each.attributes == features and each.role != "unnamed"]
    compared = [place for place in named if found.groups[place].role == "compared" and today[place].ratio is not None]
    if not compared:
        return NoRatios(subject=tuple(found.findings.evidence.features[j] for j in features), status=Status.NOT_FOUND)
    sure = [place for place in compared if place in found.differing]
    lower = [place for place in sure if (today[place].ratio or 0) < 1]
    fact = group_rate(found, found.today, found.worst(found.today, lower or sure or compared))
    if not sure:
        return replace(fact, is_widest=len(compared) > 1)
    if not found.comparison.is_favourable:
        return fact
    another_is_lower = min(today[place].rate for place in named) < min(fact.rate, fact.reference_rate or 0)
    return replace(fact, worst_off="group" if lower else "reference", another_is_lower=another_is_lower)


def evener_model(found: Fairer) -> EvenerModel | NoEvenerModel:
    """States whether another model treats the groups more alike, by the figures of rows that did not choose it."""
    if found.best is None:
        return _why_none(found)
    evidence, today = found.findings.evidence, found.evenness(found.today)
    makeup = makeup_of(found.best.fit, found.best.search, evidence.features)
    fact = EvenerModel(
        subject=without_all(found.findings).need.subject,
        status=Status.NOT_FOUND,
        rows=found.rows,
        ratio_today=today,
        gap=None,
        epsilon=found.epsilon,
        verdict="unchecked",
        trained_with=makeup.trained_with,
    )
    if not found.is_checked:
        return fact
    ratio, fit = found.judged(found.best)
    fact = replace(fact, estimate=Estimate.exactly(ratio), gap=fit.gap)
    if not found.gains(ratio):
        return replace(fact, verdict="does not hold")
    if fit.gap > found.epsilon:
        return replace(fact, verdict="too costly")
    if fit.need(found.epsilon) != "no":
        return replace(fact, verdict="close call")
    return replace(fact, status=Status.FOUND, verdict="good")


def _why_none(found: Fairer) -> NoEvenerModel:
    subject = without_all(found.findings).need.subject
    fact = NoEvenerModel(subject=subject, status=Status.NOT_FOUND, reason="none evener")
    if not found.tried:
        return replace(fact, reason="all protected")
    if not found.differing:
        return replace(fact, reason="no difference")
    if not found.good:
        return replace(fact, reason="none good")
    for model in found.good:
        if found.gains(found.evenness(model)) and (losers := found.losers(model)):
            harmed = _group_at(found, losers[0])
            return replace(fact, reason="harms", harmed=harmed, is_favourable=found.comparison.is_favourable)
    return fact


def remedies(found: Fairer) -> list[Remedy]:
    """States today's model, the best without the protected columns, and a fairer one if a difference calls for it."""
    findings = found.findings

    def stated(role: Literal["today", "dropped", "fairer"], model: Contender) -> Remedy:
        ratio, fit = found.judged(model)
        return Remedy(
            subject=without_all(findings).need.subject,
            estimate=findings.cost(fit),
            rows=found.rows,
            models=1,
            role=role,
            model=fit.name,
            origin=fit.origin,
            makeup=None if role == "today" else makeup_of(fit, model.search, findings.evidence.features),
            ratio=ratio,
            group=_group_at(found, found.worst(model)),
            goodness=found.goodness(model),
            uses=protected_in(findings.evidence, fit),
        )

    if not (found.watched and found.dropped):
        return []
    fairer_one = [stated("fairer", found.evener)] if found.evener else []
    return [stated("today", found.today), stated("dropped", found.dropped), *fairer_one]


def alternatives_tried(found: Fairer) -> AlternativesTried | None:
    """States how many alternatives each search fitted, if any did."""
    searches = tuple(Counter(model.search for model in found.tried).items())
    return AlternativesTried(models=len(found.tried), searches=searches) if searches else None


def in_short(findings: Findings, most: int) -> list[Fact]:
    """States the differences of at most so many attributes, the sure ones first, and whether a model is evener."""
    if (found := fairer(findings)) is None:
        return []
    widest = sorted(differences(found), key=lambda fact: fact.status != Status.FOUND)[:most]
    dropped = remedies(found)[1:2] if found.differing and found.best is not found.dropped else []
    return [*widest, evener_model(found), *dropped]


def stand_ins(findings: Findings) -> list[StandIn]:
    """States for each group which columns give it away."""
    features = findings.evidence.features
    return [
        StandIn(
            subject=(features[each.attribute],),
            status=Status.FOUND if each.alone else Status.NOT_FOUND,
            estimate=Estimate.exactly(each.together_auc),
            group=group_named(findings, (each.attribute,), each.label),
            alone=tuple((features[j], auc) for j, auc in each.alone),
        )
        for each in protection(findings).stand_ins
    ]


def disparities(findings: Findings) -> Iterator[Disparity]:
    """States each measure's spread over the groups, in good models with the protected columns and without them."""
    about = findings.evidence.about
    for found in attributes(findings):
        good = [model for model in found.models if model.fit.is_good(findings.epsilon)]
        groups = [group_named(findings, (found.feature,), label) for label in found.groups]
        for position, measure in enumerate(found.measures):
            # With several classes, the error rate comes first and then each class's selection rate.
            of_class = about.classes[position - 1] if about.task == "multiclass" and position else None
            for may_use in (True, False):
                chosen = [model.rates[position] for model in good if bool(model.fit.without) != may_use]
                rates = np.array(chosen, float).reshape(len(chosen), len(groups))
                if not len(rates := rates[(~np.isnan(rates)).sum(1) > 1]):
                    continue
                spreads, told = np.nanmax(rates, 1) - np.nanmin(rates, 1), np.flatnonzero(~np.isnan(rates).all(0))
                typical = [(groups[place], float(np.nanmedian(rates[:, place]))) for place in told]
                yield Disparity(
                    subject=groups[0].attributes,
                    estimate=Estimate(*np.quantile(spreads, [0.5, 0, 1]).tolist()),
                    models=len(rates),
                    measure=measure,
                    of_class=of_class and about.label(about.target, of_class),
                    is_rate=about.task != "regression",
                    may_use_protected=may_use,
                    highest=max(typical, key=lambda pair: pair[1]),
                    lowest=min(typical, key=lambda pair: pair[1]),
                )


def facts(findings: Findings) -> Iterator[Fact]:
    """Lists all that is stated of the protected attributes."""
    if not attributes(findings):
        return
    if found := fairer(findings):
        leading = differences(found)
        stated = {(each.model, each.group) for each in leading if isinstance(each, GroupRate)}
        rates = (group_rate(found, model, place) for model in found.shown for place in range(len(found.groups)))
        yield from leading
        yield from filter(None, [evener_model(found), *remedies(found), alternatives_tried(found)])
        yield common_rate(found)
        yield from (each for each in rates if each.role != "reference" and (each.model, each.group) not in stated)
    yield from stand_ins(findings)
    yield from needs(findings)
    yield from disparities(findings)


def _group_at(found: Fairer, place: int) -> GroupOfRows:
    return group_named(found.findings, found.groups[place].attributes, found.groups[place].label)


def protected(findings: Findings) -> pd.DataFrame:
    """Gives for each attribute and measure the difference between groups across the good models."""
    comparison = protection(findings).comparison
    outcome = comparison.outcome if comparison and findings.evidence.about.task == "binary" else ""
    rows = [
        (
            *(each.subject[0], MEASURE_WORDS.get(each.measure, each.measure), each.may_use_protected, each.models),
            *(each.estimate.low, each.estimate.value, each.estimate.high, outcome),
        )
        for each in disparities(findings)
    ]
    return pd.DataFrame(rows, columns=PROTECTED_COLUMNS)


def alternatives(findings: Findings) -> pd.DataFrame:
    """Gives each group's figures in the user's model, the reference and the good alternatives, or else the nearest."""
    if (found := fairer(findings)) is None:
        return pd.DataFrame(columns=ALTERNATIVE_COLUMNS)
    outcome, features, rows = found.comparison.outcome, findings.evidence.features, []
    favourable = outcome if found.comparison.is_favourable else ""
    references = {group.attributes: group.label for group in found.groups if group.role == "reference"}
    others = sorted((each for each in found.good if each is not found.best), key=lambda model: -found.evenness(model))
    for model in (*found.shown, *(each for each in others if each not in found.shown)):
        fit, losers = model.fit, found.losers(model)
        rows += [
            (
                *(fit.name, fit.origin, fit.gap, " and ".join(features[j] for j in group.attributes), group.label),
                *(each.rate, each.ratio, each.ratio_low, each.ratio_high, group.rows),
                *(references.get(group.attributes, ""), favourable, each.wrongly_favoured, each.wrongly_refused),
                *(fit.low, fit.high, model is found.best, model.changes, outcome, place in losers),
            )
            for place, (group, each) in enumerate(zip(found.groups, model.groups, strict=True))
        ]
    return pd.DataFrame(rows, columns=ALTERNATIVE_COLUMNS)
