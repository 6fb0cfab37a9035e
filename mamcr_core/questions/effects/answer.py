"""Each feature's effect in a sentence, and all curves as a data frame."""

import numpy as np
import pandas as pd

from mamcr_core.findings.answers import outcome, way
from mamcr_core.findings.effects import Curve, Effect, is_ordered, only_blanks_act
from mamcr_core.findings.evidence import About
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.text import counted, listing

WORTH_SAYING = 0.3  # of the main curve's span


def amount(about: About, change: float) -> str:
    return f"{change:.3g}" if about.task == "regression" else f"{100 * change:.{int(change < 0.095)}f} points"


def sentence(findings: Findings, finding: Finding, effect: Effect) -> str:
    about, curve, good = findings.evidence.about, effect.main, int(findings.members.sum())
    subject, typical, relying = outcome(about, curve), curve.typical, len(curve.of_all_relying)
    if effect.direction == "flat":
        return f"{'Few' if relying else 'No'} good models rely on it."
    if effect.direction == "disputed":
        one, other = effect.sides
        if not is_ordered(curve):
            high, low = (curve.axis.labels[int(place)] for place in (typical.argmax(), typical.argmin()))
            sides = f"in {one} good models, and lower in {other}"
            return f"Disputed: {subject} is higher for “{high}” than for “{low}” {sides}."
        return f"Disputed: {subject} rises with it in {one} good models, and falls in {other}."
    claim = f"{subject} {way(effect, finding.name)}"
    if effect.agreeing == good > 1:
        said = f"All {good} good models that we found agree that {claim}"
        said += ", even one that was pushed to disagree" if _was_tested(findings, finding) else ""
    elif 2 * effect.agreeing >= relying:
        said = f"{effect.agreeing} of the {good} good models rely on it and agree that {claim}"
    else:
        said = f"Typically {claim}, though the models differ on the shape"
    ordered = typical if only_blanks_act(curve) else typical[: len(curve.axis.values)]
    blank = typical[-1] - np.average(ordered) if len(ordered) < len(typical) else 0.0
    beside = (
        f" Blanks score {'higher' if blank > 0 else 'lower'}." if abs(blank) > WORTH_SAYING * np.ptp(ordered) else ""
    )
    return f"{said}. From lowest to highest, that is {amount(about, float(np.ptp(ordered)))}.{beside}"


def _was_tested(findings: Findings, finding: Finding) -> bool:
    leanings = (fit.recipe.leaning for fit in findings.evidence.models.records)
    return any(each and (each.feature, each.way) == (finding.features[0], "against") for each in leanings)


def disputes(findings: Findings) -> str:
    names = [finding.name for finding in findings.features if findings.direction(finding) == "disputed"]
    if not names:
        effects = ((each.name, findings.effects.get(each.features[0])) for each in findings.features)
        if few := [name for name, effect in effects if effect and min(effect.sides)]:
            return f"No direction is disputed, though a few good models point opposite ways on {listing(few, 8)}."
        return "Of the good models that we found, those that rely on a feature never point opposite ways."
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
