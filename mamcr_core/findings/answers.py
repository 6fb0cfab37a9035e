"""What is enough, in the sentences that the first screen and its own page share."""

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


def completeness(sets: Sets) -> str:
    tried = f"We fitted models to {counted(sets.tried, 'set')} of columns"
    if sets.is_complete:
        return f"{tried}, which settles every set at this ε: the lists are complete."
    return f"{tried}. The search is not complete at this ε, so there may be further sets, and smaller ones."
