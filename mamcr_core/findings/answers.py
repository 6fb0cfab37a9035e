"""What is enough, and which way features act, in the sentences that the first screen and their own pages share."""

from mamcr_core.findings.effects import Curve, Effect, only_blanks_act, peaks_inside
from mamcr_core.findings.evidence import About
from mamcr_core.findings.sets import FeatureSet, Sets
from mamcr_core.findings.view import Findings
from mamcr_core.text import counted, listing

NAMES_IN_A_SET = 8


def names_in(findings: Findings, found: FeatureSet) -> list[str]:
    """The most relied on first."""
    return [findings.evidence.features[j] for j in findings.order if j in found.features]


def enough_sentence(findings: Findings, sets: Sets | None) -> str:
    if sets is None or len(findings.evidence.features) == 1:
        return ""
    best, sure, total = sets.enough[0], sets.surely_enough, len(findings.evidence.features)
    size, names = len(best.features), listing(names_in(findings, best), NAMES_IN_A_SET)
    if size == total:
        return f"We found no good model with fewer than all {total} columns."
    subject = f"{size} of the {total} columns"
    if best.is_sure:
        return f"{subject} {'is' if size == 1 else 'are'} enough: {names}."
    return f"{subject} may be enough: {names}; to be sure, {_to_be_sure(findings, best, sure)}."


def _to_be_sure(findings: Findings, best: FeatureSet, sure: FeatureSet) -> str:
    """What changes from the one set to the other, or what the sure one lacks if that is shorter."""
    features, in_best, in_sure = findings.evidence.features, names_in(findings, best), names_in(findings, sure)
    added, dropped = (
        [name for name in in_sure if name not in in_best],
        [name for name in in_best if name not in in_sure],
    )
    if not sure.fit.without:
        return f"keep all {len(features)}"
    if len(sure.fit.without) < len(added):
        return f"keep all but {listing([features[j] for j in findings.order if j in sure.fit.without], NAMES_IN_A_SET)}"
    return f"add {listing(added, NAMES_IN_A_SET)}" + (f" in place of {listing(dropped)}" if dropped else "")


def outcome(about: About, curve: Curve) -> str:
    if about.task == "regression":
        return about.target
    label = about.classes[curve.output if about.task == "multiclass" else 1]
    return f"the chance that {about.target} is “{label}”"


def way(effect: Effect, name: str) -> str:
    """What the outcome does, as a phrase that can follow it."""
    curve = effect.main
    axis, typical = curve.axis, curve.typical
    ordered = typical[: len(axis.values)]
    match effect.direction:
        case "rises" | "falls" if axis.labels[: len(axis.values)] == ("0", "1"):
            return f"is {'higher' if effect.direction == 'rises' else 'lower'} where {name} is 1"
        case "rises" | "falls":
            return f"{effect.direction} {'with later' if axis.kind == 'trend' else 'with'} {name}"
        case "bends":
            peaks = peaks_inside(ordered)
            turn = axis.labels[int(ordered.argmax() if peaks else ordered.argmin())]
            return f"is {'highest' if peaks else 'lowest'} where {name} is about {turn}"
        case "differs" if only_blanks_act(curve):
            return f"is {'higher' if typical[-1] > ordered.mean() else 'lower'} where {name} is blank"
        case "differs":
            subject = f"the {axis.part} of {name}" if axis.part else name
            level = axis.labels[int(typical.argmax())]
            return f"is {'highest' if len(typical) > 2 else 'higher'} where {subject} is “{level}”"
        case "disputed":
            return f"goes either way with {name}, depending on the model"
    return f"hardly changes with {name}"


def leaders_sentence(findings: Findings, most: int) -> str:
    leaders = [
        finding for finding in findings.features[:most] if finding is findings.features[0] or finding.used != "few"
    ]
    opening = f"The typical good model relies most on {listing([finding.name for finding in leaders])}"
    ways: dict[str, list[str]] = {}
    for finding in leaders:
        if effect := findings.effects.get(finding.features[0]):
            ways.setdefault(outcome(findings.evidence.about, effect.main), []).append(way(effect, finding.name))
    clauses = "; ".join(f"{subject} {listing(phrases)}" for subject, phrases in ways.items())
    return f"{opening}: {clauses}." if clauses else f"{opening}."


def completeness(sets: Sets) -> str:
    tried = f"We fitted models to {counted(sets.tried, 'set')} of columns"
    if sets.is_complete:
        return f"{tried}, which settles every set at this ε: the lists are complete."
    return f"{tried}. The search is not complete at this ε, so there may be further sets, and smaller ones."
