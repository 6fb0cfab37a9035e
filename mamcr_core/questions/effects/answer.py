"""Each feature's effect in a sentence, and all curves as a data frame."""

import numpy as np
import pandas as pd

from mamcr_core.findings.answers import outcome, way
from mamcr_core.findings.effects import Curve, Effect, only_blanks_act
from mamcr_core.findings.evidence import About
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.text import counted, listing

WORTH_SAYING = 0.3  # of the main curve's span


def amount(about: About, change: float) -> str:
    return f"{change:.3g}" if about.task == "regression" else f"{100 * change:.{int(change < 0.095)}f} points"


def sentence(findings: Findings, finding: Finding, effect: Effect) -> str:
    about, curve, voters = findings.evidence.about, effect.main, len(effect.main.of_relying)
    subject, typical = outcome(about, curve), curve.typical
    if effect.direction == "flat":
        return f"{'Few' if finding.relying else 'No'} good models rely on it."
    if effect.direction == "disputed":
        if "differs" in effect.votes:
            high, low = (curve.axis.labels[int(place)] for place in (typical.argmax(), typical.argmin()))
            models = f"{effect.votes['differs']} of {voters} good models"
            return f"Disputed: {subject} is higher for “{high}” than for “{low}” in only {models}."
        rises, falls = effect.votes["rises"], effect.votes["falls"]
        return f"Disputed: {subject} rises with it in {rises} good models, and falls in {falls}."
    agreeing, everyone = effect.votes[effect.direction], voters == findings.sampled.sum()
    who = f"All {voters}" if agreeing == voters > 1 else f"{agreeing} of the {voters}"
    claim = f"{subject} {way(effect, finding.name)}"
    said = f"{who} good models {'' if everyone else 'that rely on it '}agree that {claim}"
    if 2 * agreeing < voters:
        said = f"Typically {claim}, though the models differ on the shape"
    ordered = typical if only_blanks_act(curve) else typical[: len(curve.axis.values)]
    blank = typical[-1] - np.average(ordered) if len(ordered) < len(typical) else 0.0
    beside = (
        f" Blanks score {'higher' if blank > 0 else 'lower'}." if abs(blank) > WORTH_SAYING * np.ptp(ordered) else ""
    )
    return f"{said}. From lowest to highest, that is {amount(about, float(np.ptp(ordered)))}.{beside}"


def disputes(findings: Findings) -> str:
    names = [finding.name for finding in findings.features if findings.direction(finding) == "disputed"]
    if not names:
        return "The good models that rely on a feature never point opposite ways."
    return f"The good models disagree on the direction of {counted(len(names), 'feature')}: {listing(names, 8)}."


def sentences(findings: Findings) -> list[str]:
    """Of the features that act."""
    acting = [(each, effect) for each in findings.features if (effect := findings.effects.get(each.features[0]))]
    return [f"{each.name}: {sentence(findings, each, effect)}" for each, effect in acting if effect.direction != "flat"]


def title(name: str, curve: Curve) -> str:
    return f"{name}: {curve.axis.part}" if curve.axis.part else name


def effects(findings: Findings) -> pd.DataFrame:
    """A change from the average prediction, as a probability or in the target's units."""
    about, rows = findings.evidence.about, []
    for finding in findings.features:
        effect = findings.effects.get(finding.features[0])
        for curve in effect.curves if effect else ():
            axis = curve.axis
            values = (*axis.values, *axis.labels[len(axis.values) :]) if axis.kind == "number" else axis.labels
            label = about.classes[curve.output if about.task == "multiclass" else 1] if about.classes else ""
            figures = zip(values, curve.lower, curve.median, curve.upper, axis.shares, strict=True)
            rows += [(finding.name, *line, axis.part, label) for line in figures]
    return pd.DataFrame(rows, columns=["feature", "value", "lower", "median", "upper", "share", "part", "class"])
