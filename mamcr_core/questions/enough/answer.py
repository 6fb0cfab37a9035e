"""The sets of columns as a data frame, and a what-if in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from mamcr_core.data.dataset import Feature
from mamcr_core.errors import InputError
from mamcr_core.findings.answers import names_in
from mamcr_core.findings.directions import outcome
from mamcr_core.findings.evidence import Evidence
from mamcr_core.findings.view import Findings
from mamcr_core.findings.wording import given_up
from mamcr_core.models.base import Monotone
from mamcr_core.models.registry import class_label
from mamcr_core.rashomon.fit import Features, Fit
from mamcr_core.text import counted, in_one_cell, listing, percent, quoted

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

    @classmethod
    def of(cls, evidence: Evidence, cost: Fit) -> "Using":
        used = tuple(name for j, name in enumerate(evidence.features) if j not in cost.without)
        figures = cost.score, cost.gap, cost.low, cost.high, cost.beats_baseline
        return cls(evidence.name_of(cost), cost.recipe.model_class, used, *figures)


def can_be_shaped(feature: Feature) -> bool:
    return not feature.is_date and (len(feature.levels) <= 2 or feature.ranked > 1)


def shapes_of(evidence: Evidence, wanted: Mapping[str, str], without: Features) -> tuple[Monotone, ...]:
    """From each feature's name and its way. Among several classes, the shapes are of the rule's."""
    if not isinstance(wanted, Mapping):
        raise InputError('Give the shapes as a dict, such as {"age": "rises"}.')
    shapes, output = [], evidence.rule.output if evidence.rule else 0
    for name, way in wanted.items():
        (j,) = evidence.positions([name])
        if way not in SIGNS:
            raise InputError(f"{quoted(name)} takes the shape 'rises' or 'falls', not {way!r}.")
        if j in without:
            raise InputError(f"{quoted(name)} has a shape, but is not among the features that the model may use.")
        if evidence.preprocessing and not can_be_shaped(evidence.preprocessing.features[j]):
            raise InputError(f"{quoted(name)} cannot only rise or fall. That takes a number, or labels with an order.")
        shapes.append(Monotone(j, SIGNS[way], output))
    return tuple(sorted(shapes))


def shapes_in_words(evidence: Evidence, shapes: Sequence[Monotone]) -> str:
    about, said = evidence.about, []
    for feature, sign, _ in shapes:
        levels = evidence.preprocessing.features[feature].levels if evidence.preprocessing else ()
        step = f" from “{levels[0]}” to “{levels[1]}”" if len(levels) == 2 else ""
        said.append(f"only {'rises' if sign > 0 else 'falls'} with {evidence.features[feature]}{step}")
    return f"{outcome(about, shapes[0].output)} {listing(said, 8)}"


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


def what_if(findings: Findings, cost: Fit) -> list[str]:
    evidence, epsilon = findings.evidence, findings.epsilon
    columns = counted(len(evidence.features) - len(cost.without), "column")
    if shapes := cost.recipe.monotone:
        columns += f", where {shapes_in_words(evidence, shapes)}"
    if not cost.beats_baseline:
        return [f"Not enough: with {columns}, we found no model that beats guessing."]
    likely = "Probably enough" if cost.is_good(epsilon) else "Probably not enough"
    verdict = {"no": "Enough", "yes": "Not enough", "close": f"{likely}, but a close call"}[cost.need(epsilon)]
    words, kind = given_up(cost, epsilon), class_label(cost.recipe.model_class).lower()
    return [
        f"{verdict}: with {columns}, a model {words}, where {percent(epsilon)} is allowed.",
        f"It is {evidence.name_of(cost)} ({kind}), with {evidence.metric.label} {cost.score:.3f}.",
    ]
