"""Each feature's effect in a sentence, and all curves as a data frame."""

import pandas as pd

from mamcr_core.findings.claims import Curve
from mamcr_core.findings.directions import effect_sentence, side_words
from mamcr_core.findings.view import Findings
from mamcr_core.text import counted, listing

COLUMNS = ["feature", "value", "lower", "median", "upper", "share", "part", "class", "moved_with", "observed"]


def disputes(findings: Findings) -> str:
    effects = [(each.name, effect) for each in findings.features if (effect := findings.effects.get(each.features[0]))]
    if names := [name for name, effect in effects if effect.direction == "disputed"]:
        return f"The good models disagree on the direction of {counted(len(names), 'feature')}: {listing(names, 8)}."
    if few := [name for name, effect in effects if effect.direction != "flat" and effect.dissenters]:
        return f"No direction is disputed, though some good models point the opposite way on {listing(few, 8)}."
    return "On the features that act, no good model that we found points the opposite way."


def sentences(findings: Findings) -> list[str]:
    """Of the features that act."""
    acting = [(each, effect) for each in findings.features if (effect := findings.effects.get(each.features[0]))]
    return [
        f"{each.name}: {effect_sentence(findings, each, effect)}"
        for each, effect in acting
        if effect.direction != "flat"
    ]


def title(findings: Findings, curve: Curve) -> str:
    evidence = findings.evidence
    name = ": ".join(filter(None, [evidence.features[curve.axis.feature], curve.axis.part]))
    return f"How does {name} act {side_words(evidence, curve)}".strip() + "?"


def effects(findings: Findings) -> pd.DataFrame:
    """A change from the average prediction, as a probability or in the target's units."""
    evidence, about, rows = findings.evidence, findings.evidence.about, []
    for finding in findings.features:
        effect = findings.effects.get(finding.features[0])
        for curve in effect.curves if effect else ():
            axis = curve.axis
            values = (*axis.values, *axis.labels[len(axis.values) :]) if axis.kind == "number" else axis.labels
            label = about.classes[curve.output if about.task == "multiclass" else 1] if about.classes else ""
            figures = zip(values, curve.lower, curve.median, curve.upper, axis.shares, curve.observed, strict=True)
            same = axis.part or side_words(evidence, curve), label, evidence.names(axis.companions)
            rows += [(finding.name, *line, *same, observed) for *line, observed in figures]
    return pd.DataFrame(rows, columns=COLUMNS)
