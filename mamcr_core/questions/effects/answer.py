"""Each feature's effect as a fact, and all curves as a data frame."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mamcr_core.catalogue.figures import conditions_words
from mamcr_core.facts.effects import CurveSpan, Disputes, Effect
from mamcr_core.facts.fact import Fact, Status
from mamcr_core.findings.claims import Curve
from mamcr_core.findings.effect_facts import side_of, span_of
from mamcr_core.findings.view import Finding, Findings

COLUMNS = ["feature", "value", "lower", "median", "upper", "share", "part", "class", "moved_with", "observed", "level"]


def all_effects(findings: Findings) -> list[Effect]:
    """States the effect of each feature that has a curve, the most relied on first."""
    return list(filter(None, map(findings.effect, findings.features)))


def disputes(findings: Findings) -> Disputes:
    found = all_effects(findings)
    disputed = tuple(each.subject[0] for each in found if each.direction == "disputed")
    return Disputes(
        subject=disputed,
        status=Status.FOUND if disputed else Status.NOT_FOUND,
        models=findings.good_models,
        dissented=tuple(each.subject[0] for each in found if each.opposed and each.direction != "disputed"),
    )


def fact_of(findings: Findings, finding: Finding, curve: Curve) -> Fact | None:
    """States a feature's effect for its main curve, and only the span of any other."""
    if curve is findings.effects[finding.features[0]].main:
        return findings.effect(finding)
    evidence = findings.evidence
    return CurveSpan(
        subject=(finding.name,),
        estimate=span_of(curve),
        models=findings.good_models,
        outcome=evidence.about.outcome(curve.output),
        part=curve.axis.part,
        where=side_of(evidence, curve),
    )


def facts(findings: Findings) -> Iterator[Fact]:
    for finding in findings.features:
        if found := findings.effects.get(finding.features[0]):
            yield from filter(None, (fact_of(findings, finding, curve) for curve in found.shown()))
    if findings.effects:
        yield disputes(findings)


def effects(findings: Findings) -> pd.DataFrame:
    """Gives a line for each point of each curve: the change from the average prediction, and the typical level."""
    evidence, about, rows = findings.evidence, findings.evidence.about, []
    for finding in findings.features:
        found = findings.effects.get(finding.features[0])
        for curve in found.curves if found else ():
            axis, side = curve.axis, side_of(evidence, curve)
            values = (*axis.values, *axis.labels[len(axis.values) :]) if axis.kind == "number" else axis.labels
            label = about.classes[curve.output if about.task == "multiclass" else 1] if about.classes else ""
            levels = np.full(len(values), np.nan) if curve.levels is None else curve.levels
            same = f"where {conditions_words([side])}" if side else axis.part, label, evidence.names(axis.companions)
            lines = zip(
                values, curve.lower, curve.median, curve.upper, axis.shares, curve.observed, levels, strict=True
            )
            rows += [(finding.name, *line, *same, observed, level) for *line, observed, level in lines]
    return pd.DataFrame(rows, columns=COLUMNS)
