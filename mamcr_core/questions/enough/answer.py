"""The sets of columns as facts and data frames, and what-ifs."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from math import nan

import pandas as pd

from mamcr_core.errors import InputError
from mamcr_core.facts.enough import BestOfSize, Constraint, Droppable, SetSearch, SmallestSet, WhatIf
from mamcr_core.facts.fact import Fact, Status
from mamcr_core.facts.reliance import Need
from mamcr_core.findings.evidence import LONGER_SEARCH, Evidence
from mamcr_core.findings.set_facts import names_in, replacements, smallest_set
from mamcr_core.findings.sets import FeatureSet, Sets
from mamcr_core.findings.view import Findings
from mamcr_core.models.base import Monotone
from mamcr_core.models.registry import class_label
from mamcr_core.rashomon.fit import Features, Fit
from mamcr_core.text import in_one_cell, quoted

SIGNS = {"rises": 1, "falls": -1}
COLUMNS = ["kind", "features", "gap", "gap_low", "gap_high", "sure", "complete", "model"]


@dataclass(frozen=True)
class Using:
    """A what-if, as `Audit.using` gives it."""

    name: str
    model_class: str
    features: tuple[str, ...]
    score: float
    gap: float
    gap_low: float
    gap_high: float
    beats_baseline: bool
    without: tuple[str, ...]
    in_units: float  # true cases missed, rows classed wrongly, or the rise in RMSE; NaN where that was not kept

    @classmethod
    def of(cls, evidence: Evidence, cost: Fit) -> "Using":
        used = tuple(name for j, name in enumerate(evidence.features) if j not in cost.without)
        figures = cost.score, cost.gap, cost.low, cost.high, cost.beats_baseline
        gone, loss = tuple(evidence.features[j] for j in cost.without), evidence.in_units(cost)
        in_units = loss.amount if loss else nan if cost.without or cost.recipe.monotone else 0.0
        return cls(evidence.name_of(cost), cost.recipe.model_class, used, *figures, gone, in_units)


def shapes_of(evidence: Evidence, wanted: Mapping[str, str], without: Features) -> tuple[Monotone, ...]:
    """Checks "rises" or "falls" by feature, and gives the constraints. Among several classes they bind the rule's."""
    if not isinstance(wanted, Mapping):
        raise InputError('Give the shapes as a dict, such as {"age": "rises"}.')
    shapes, output = [], evidence.rule.output if evidence.rule else 0
    for name, way in wanted.items():
        (j,) = evidence.positions([name])
        if way not in SIGNS:
            raise InputError(f"{quoted(name)} takes the shape 'rises' or 'falls', not {way!r}.")
        if j in without:
            raise InputError(f"{quoted(name)} has a shape, but is not among the features that the model may use.")
        if evidence.preprocessing and not evidence.preprocessing.features[j].has_an_order:
            raise InputError(f"{quoted(name)} cannot only rise or fall. That takes a number, or labels with an order.")
        shapes.append(Monotone(j, SIGNS[way], output))
    return tuple(sorted(shapes))


def after_the_longer_search(findings: Findings) -> SmallestSet | None:
    """States the smallest set of both searches, and marks it where it is not that of the conclusions."""
    first, found = smallest_set(findings, findings.sets), smallest_set(findings, findings.all_sets)
    return found if found is None or found == first else replace(found, is_longer_search=True)


def most_dropped(costs: Iterable[Fit], epsilon: float) -> Fit:
    """Picks the good fit that lacks the most features. A surely good one wins, if it drops half as many."""
    good = sorted((fit for fit in costs if fit.is_good(epsilon)), key=lambda fit: (-len(fit.without), fit.gap))
    most = set(good[0].without)
    sure = (fit for fit in good if fit.need(epsilon) == "no" and 2 * len(fit.without) >= len(most))
    # Of equally long lists, that which spares the smallest set agrees with what is said of that set.
    return min(sure, key=lambda fit: (-len(fit.without), len(set(fit.without) - most)), default=good[0])


def droppable(findings: Findings, costs: Iterable[Fit] | None = None, held: Features = ()) -> Droppable:
    """States what can be dropped together, by these costs or else by those of both searches."""
    evidence = findings.evidence
    if costs is None:
        searched = (*evidence.costs, *(evidence.set_costs or ()), *(findings.measured(LONGER_SEARCH) or ()))
        costs = [evidence.whole_fit, *searched]
    fit = most_dropped(costs, findings.epsilon)
    return Droppable(
        subject=tuple(evidence.features[j] for j in findings.order if j in fit.without),
        status=Status.FOUND if fit.without and fit.need(findings.epsilon) == "no" else Status.NOT_FOUND,
        estimate=findings.cost(fit),
        rows=evidence.rows_behind(fit),
        columns=len(evidence.features),
        held=len(held),
    )


def best_of_size(findings: Findings, found: FeatureSet) -> BestOfSize:
    cost = findings.cost(found.fit)
    return BestOfSize(subject=names_in(findings, found), estimate=cost, rows=findings.evidence.rows_behind(found.fit))


def one_needed(findings: Findings, sets: Sets) -> list[Need]:
    """States the sets of which one column is or may be needed: the sure ones first, and groups before other sets."""
    groups = findings.evidence.groups
    listed = sorted(
        sets.one_needed, key=lambda it: (not it.is_sure, len(it.features) > 1 and it.features not in groups)
    )
    return [findings.need_of(tuple(j for j in findings.order if j in each.features), each.fit) for each in listed]


def search(findings: Findings, sets: Sets) -> SetSearch:
    status = Status.RULED_OUT if sets.is_complete else Status.NOT_FOUND  # of any further set
    return SetSearch(status=status, models=sets.tried, enough=len(sets.enough))


def facts(findings: Findings) -> Iterator[Fact]:
    if (found := findings.all_sets) is None:
        return
    yield from filter(None, [after_the_longer_search(findings), droppable(findings), search(findings, found)])
    yield from (*replacements(findings, found), *one_needed(findings, found))
    yield from (best_of_size(findings, each) for each in found.by_size if each.fit.without)


def sets(findings: Findings) -> pd.DataFrame:
    found = findings.all_sets
    kinds = {"enough": found.enough, "one_needed": found.one_needed} if found else {}
    rows = [
        (
            kind,
            in_one_cell(names_in(findings, each)),
            each.fit.gap,
            each.fit.low,
            each.fit.high,
            each.is_sure,
            bool(found and found.is_complete),
            findings.evidence.name_of(each.fit),
        )
        for kind, listed in kinds.items()
        for each in listed
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def sizes(findings: Findings) -> pd.DataFrame:
    rows = [
        (
            len(each.features),
            in_one_cell(names_in(findings, each)),
            each.fit.score,
            each.fit.gap,
            each.fit.low,
            each.fit.high,
        )
        for each in (findings.all_sets.by_size if findings.all_sets else ())
    ]
    return pd.DataFrame(rows, columns=["columns", "features", "score", "gap", "gap_low", "gap_high"])


def what_if(findings: Findings, cost: Fit) -> WhatIf:
    """States whether the columns of a fit are enough, with the constraints that it obeys."""
    evidence, about, shapes = findings.evidence, findings.evidence.about, cost.recipe.monotone

    def constraint(shape: Monotone) -> Constraint:
        name = evidence.features[shape.feature]
        levels = evidence.preprocessing.features[shape.feature].levels if evidence.preprocessing else ()
        return Constraint(name, shape.sign > 0, tuple(about.label(name, each) for each in levels if len(levels) == 2))

    return WhatIf(
        subject=Using.of(evidence, cost).features,
        estimate=findings.cost(cost),
        rows=evidence.rows_behind(cost),
        beats_guessing=cost.beats_baseline,
        outcome=about.outcome(shapes[0].output if shapes else 0),
        constraints=tuple(map(constraint, shapes)),
        model=evidence.name_of(cost),
        model_class=class_label(cost.recipe.model_class),
        label=evidence.metric.label,
        score=cost.score,
    )
