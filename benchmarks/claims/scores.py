"""Checks the facts on scores, on need and on sets of columns."""

import numpy as np
import pandas as pd
from sklearn import metrics

from claims.asked import EXACT, Asked, Checks, checks, near
from mamcr_core.facts.enough import BestOfSize, Droppable, Replacements, SmallestSet, WhatIf
from mamcr_core.facts.fact import Cost
from mamcr_core.facts.good_models import GoodCount, ModelStanding
from mamcr_core.facts.own_model import OwnScores, OwnStanding
from mamcr_core.facts.protected import Remedy
from mamcr_core.facts.reliance import BestScore, ClassesOutside, GoodModels, HeldOut, Need, Needs, Threshold
from mamcr_core.facts.rules import GoodRuleLists, ListFallsShort, ListOfRules
from mamcr_core.facts.topics import LeadingTopics, TopicWorth

POOLED = 0.015  # the audit pools its folds' scores, and this their rows


@checks.register
def _(fact: BestScore, asked: Asked) -> Checks:
    if fact.metric in ("accuracy", "r2", "roc_auc"):
        scores = [_score(asked, fact.metric, asked.held_out(fit.name)) for fit in asked.result.evidence.references]
        yield near(np.mean(scores), fact.estimate.value, POOLED)


@checks.register
def _(fact: GoodModels, asked: Asked) -> Checks:
    yield fact.models == len(asked.good) and bool(asked.good.gap.max() <= fact.epsilon + 1e-9), f"{len(asked.good)}"


@checks.register
def _(fact: Threshold, asked: Asked) -> Checks:
    beyond = (fact.estimate.value - asked.result.good_models().score) * (-1 if fact.is_loss else 1)
    yield not (beyond > 0).any(), f"a good model is {beyond.max()} beyond it"


@checks.register
def _(fact: Need, asked: Asked) -> Checks:
    if fact.needed == "yes":
        lacking = asked.result.models.query("member").without.str.split("; ")
        yield not any(set(fact.subject) <= set(each) for each in lacking), "a good model lacks it"
    if fact.estimate and len(fact.subject) < len(asked.features):
        yield from _uses_only(asked, set(asked.features) - set(fact.subject), fact.estimate)


@checks.register
def _(fact: Needs, asked: Asked) -> Checks:
    for names in (*((name,) for name in fact.subject), *fact.one_of):
        headings = {heading for name in names for heading in asked.features[name].headings}
        yield all(headings & set(each.feature_names_in_) for each in asked.models), f"a model lacks {names}"


@checks.register
def _(fact: SmallestSet | BestOfSize, asked: Asked) -> Checks:
    yield from _uses_only(asked, set(fact.subject), fact.estimate)
    if safer := getattr(fact, "safer", ()):
        yield asked.result.using(safer).gap_high <= asked.epsilon + 1e-9, "the safer set is not sure"


@checks.register
def _(fact: Replacements, asked: Asked) -> Checks:
    smallest = set(asked.result.sets.features[0].split("; "))
    for way in fact.ways:
        yield from _uses_only(asked, smallest - {*fact.subject, *way.also_replaces} | set(way.columns), way.cost)


@checks.register
def _(fact: Droppable, asked: Asked) -> Checks:
    yield from _uses_only(asked, asked.features.keys() - set(fact.subject), fact.estimate)
    yield fact.estimate.value <= asked.epsilon + 1e-9, "what is left is not enough"


@checks.register
def _(fact: TopicWorth, asked: Asked) -> Checks:
    if fact.estimate and len(fact.subject) < len(asked.features):
        yield from _uses_only(asked, asked.features.keys() - set(fact.subject), fact.estimate)
    if fact.alone and asked.about.metric in ("skill", "r2"):
        alone = asked.result.using(fact.subject)
        yield near(max(min(1 - alone.gap, 1), 0), fact.alone.value)
        yield from _is_blind(asked, asked.result.model(alone.name), asked.features.keys() - set(fact.subject))


@checks.register
def _(fact: LeadingTopics, asked: Asked) -> Checks:
    topics = asked.result.topics.set_index("topic")
    needed = topics.features[topics.needed == "yes"]
    yield list(needed.index) == list(fact.subject if fact.status == "found" else ()), f"{list(needed.index)} are needed"
    yield not fact.is_ahead or topics.gap.idxmax() == fact.subject[0], "another costs more"
    for names in needed.str.split("; "):
        headings = {heading for name in names for heading in asked.features[name].headings}
        yield all(headings & set(each.feature_names_in_) for each in asked.models), f"a model lacks {names}"


def _uses_only(asked: Asked, names: set[str], cost: Cost) -> Checks:
    """Checks that the model behind a cost has that cost, and is blind to all other columns."""
    found = asked.result.using(sorted(names))
    yield abs(found.gap - cost.value) < EXACT, f"gives up {found.gap}"
    yield from _is_blind(asked, asked.result.model(found.name), asked.features.keys() - names)


def _is_blind(asked: Asked, model: object, names: set[str]) -> Checks:
    rows, others = asked.cells[:50], [heading for name in names for heading in asked.features[name].headings]
    shuffled = rows.assign(**{heading: rows[heading].array[::-1] for heading in others})
    before, after = np.split(asked.predicted(model, pd.concat([rows, shuffled])), 2)
    yield np.allclose(before, after, rtol=1e-6), "it reads another column"


@checks.register
def _(fact: GoodCount, asked: Asked) -> Checks:
    good = asked.result.at(fact.epsilon).models.query("member and origin in ('reference', 'sampled')")
    yield near(len(good), fact.models)


@checks.register
def _(fact: GoodRuleLists, asked: Asked) -> Checks:
    yield near(asked.good.model.isin(asked.result.rules.model).sum(), fact.count)


@checks.register
def _(fact: ClassesOutside, asked: Asked) -> Checks:
    yield not asked.good.model_class.isin(fact.subject).any(), "one of them has a good model"


@checks.register
def _(fact: HeldOut, asked: Asked) -> Checks:
    yield near(len(asked.best), fact.rows)


@checks.register
def _(fact: ModelStanding | ListOfRules | ListFallsShort, asked: Asked) -> Checks:
    line = asked.result.models.set_index("model").loc[fact.subject[0]]
    yield near(line.score if isinstance(fact, ListOfRules) else line.gap, fact.estimate.value)
    if asked.about.metric in ("skill", "r2") and line.origin in ("reference", "sampled"):
        rows = asked.held_out(fact.subject[0])
        said = asked.result.answers.fit_named(fact.subject[0]).split_scores[line.split - 1]
        yield near(_skill(asked, rows.index.to_numpy(), asked.outputs(rows)), said, POOLED)


@checks.register
def _(fact: WhatIf, asked: Asked) -> Checks:
    model, rows = asked.result.model(fact.model), asked.cells[:50]
    yield from _is_blind(asked, model, set(asked.features) - set(fact.subject))
    for each in (each for each in fact.constraints if not each.step):
        steps = np.nanquantile(asked.values[each.column], np.linspace(0, 1, 9))
        moved = [asked.predicted(model, rows.assign(**{each.column: step}), fact.outcome) for step in steps]
        yield bool((np.diff(moved, axis=0) * (1 if each.rises else -1) > -1e-6).all()), "it turns back"


@checks.register
def _(fact: Remedy, asked: Asked) -> Checks:
    if fact.role != "today":
        yield from _is_blind(asked, asked.result.model(fact.model), set(asked.about.options["protected"]))


@checks.register
def _(fact: OwnScores, asked: Asked) -> Checks:
    rows, (_, *usual) = asked.result.problem.plan.compared_rows, fact.scores
    outputs, weights = asked.result.problem.own[rows].astype(float), asked.dataset.row_weights[rows]
    loss = asked.mean(rows, asked.losses(rows, outputs))
    yield near(len(rows), fact.rows)
    for label, score, _ in usual:
        if label != "ROC AUC":
            yield near(loss**0.5 if label == "RMSE" else loss, score, EXACT * max(score, 1))
        elif outputs.shape[1] == 1:
            yield near(metrics.roc_auc_score(asked.dataset.target[rows], outputs[:, 0], sample_weight=weights), score)


@checks.register
def _(fact: OwnStanding, asked: Asked) -> Checks:
    if asked.about.metric in ("skill", "r2") and asked.result.evidence.has_skill:
        rows, ours = asked.result.problem.plan.compared_rows, asked.result.evidence.own_model.model.records[0]
        theirs = _skill(asked, rows, asked.result.problem.own[rows].astype(float))
        yield near(theirs, (1 - fact.estimate.value) * ours.reference_score, POOLED)


def _skill(asked: Asked, rows: np.ndarray, outputs: np.ndarray) -> float:
    return 1 - asked.mean(rows, asked.losses(rows, outputs)) / asked.mean(rows, asked.losses_of_guessing(rows))


def _score(asked: Asked, metric: str, rows: pd.DataFrame) -> float:
    if metric == "roc_auc":
        chances = rows.filter(like="probability of ").iloc[:, -1]
        return metrics.roc_auc_score(rows.actual == asked.dataset.classes[1], chances, sample_weight=rows.weight)
    measure = metrics.accuracy_score if metric == "accuracy" else metrics.r2_score
    return measure(rows.actual, rows.predicted, sample_weight=rows.weight)
