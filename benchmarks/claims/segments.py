"""Checks the facts on parts of the rows: segments, weak spots and the rules of a list."""

import json

import numpy as np

from claims.asked import Asked, Checks, checks, near
from mamcr_core.facts.rules import ListedRule, NotableRule
from mamcr_core.facts.segments import SegmentScores, UncertainSegments
from mamcr_core.facts.weak_spots import WeakSpot
from mamcr_core.questions.good_models.downloads import recipe_json
from mamcr_core.questions.rules.answer import listed_rules

OTHER_SPLITS = 0.05  # the audit takes a row's mean prediction over the splits that hold it out, and this the first


@checks.register
def _(fact: SegmentScores, asked: Asked) -> Checks:
    for where, said in zip(fact.where, fact.scores, strict=True):
        best = asked.best[asked.where(where)[asked.best.index]]
        rows = best.index.to_numpy()
        lost = asked.mean(rows, asked.losses(rows, asked.outputs(best)))
        yield near(1 - lost / asked.mean(rows, asked.losses_of_guessing(rows)), said.value, OTHER_SPLITS)


@checks.register
def _(fact: UncertainSegments, asked: Asked) -> Checks:
    yield near(sum(asked.where(each)[asked.best.index].sum() for each in fact.where), fact.rows)


@checks.register
def _(fact: WeakSpot, asked: Asked) -> Checks:
    """The fact's interval comes from half of the rows. It should hold what all of them give."""
    if fact.to_the_best is None:
        rows, outputs = asked.best.index.to_numpy(), asked.outputs(asked.best)
    else:
        rows = asked.result.problem.plan.compared_rows
        outputs = asked.result.problem.own[rows].astype(float)
    inside, losses = asked.where(*fact.where)[rows], asked.losses(rows, outputs)
    ratio = asked.mean(rows, losses, inside) / asked.mean(rows, losses, ~inside)
    yield near(inside.sum(), fact.rows)
    yield fact.estimate.low <= ratio <= fact.estimate.high, f"the ratio is {ratio:.2f}"


@checks.register
def _(fact: NotableRule, asked: Asked) -> Checks:
    yield from checks(fact.rule, asked)


@checks.register
def _(fact: ListedRule, asked: Asked) -> Checks:
    """CBA measures a rule on all the rows that meet its tests, and CORELS on those that no earlier rule takes."""
    (name,), result = fact.subject, asked.result
    fit = result.answers.fit_named(name)
    rows = json.loads(recipe_json(result.evidence, fit, result.problem))["training_rows"]
    trained, is_right = np.isin(asked.dataset.source_rows + 1, rows), asked.dataset.target == fact.code
    *earlier, meets = (trained & asked.where(*each.tests) for each in listed_rules(result.findings, fit)[: fact.number])
    decided = meets & ~np.any([~trained, *earlier], 0)
    judged = meets if fit.recipe.model_class == "cba" and fact.tests else decided
    yield near(decided.sum(), fact.rows)
    if decided.any():
        yield near((judged & is_right).sum() / trained.sum(), fact.support)
        yield near(is_right[judged].mean(), fact.confidence)
        yield near(is_right[judged].mean() / is_right[trained].mean(), fact.lift)
        chances = result.model(name).predict_proba(asked.cells[decided])
        yield bool((chances.argmax(1) == fact.code).all()), "the list predicts another class"
