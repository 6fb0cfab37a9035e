"""The findings in plain sentences, shared by the command line, the dashboard and the report.

They hold users' column names as typed, so whoever shows them must treat them as text, not markup.
"""

import numpy as np

from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.findings.model_classes import by_class, class_conflicts
from mamcr_core.findings.verdicts import NO_COST, cost_label
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.models.registry import class_label
from mamcr_core.notices import Severity
from mamcr_core.text import NAMES_LISTED, listing, percent, percent_beside


def good_model(findings: Findings) -> str:
    """What "good model" means in this audit."""
    evidence = findings.evidence
    label, bound = evidence.metric.label, "at most" if evidence.metric.is_loss else "at least"
    edge = (min if evidence.metric.is_loss else max)(findings.threshold, evidence.baseline)
    pooled = f", on average over {len(evidence.splits)} splits" if len(evidence.splits) > 1 else ""
    return (
        f"A good model beats guessing ({evidence.baseline:.3f}) and comes within ε = {percent(findings.epsilon)} of "
        f"the reference model m* ({evidence.reference_score:.3f}): its {label} on rows that it never saw is "
        f"{bound} {edge:.3f}{pooled}."
    )


def headline(findings: Findings) -> list[str]:
    """The conclusions, most important first."""
    evidence = findings.evidence
    if not evidence.has_skill:
        return [
            f"No model beats guessing: the best reaches {evidence.metric.label} {evidence.reference_score:.3f} against "
            f"{evidence.baseline:.3f}, which luck can explain. There are no verdicts.",
            "Check the target, or try another metric or model class.",
        ]
    if findings.obstacle:
        return [
            findings.obstacle,
            *([] if evidence.provisional else ["Widen ε, sample more models or add explainers."]),
        ]
    leaders = findings.features[:2]
    shares = listing([f"{finding.name} ({finding.median:.0%})" for finding in leaders])
    return [f"The typical good model relies most on {shares}.", *_needs(findings), *_classes(findings)]


def _needs(findings: Findings) -> list[str]:
    if not findings.evidence.omissions:
        return ["No model was searched for that lacks a feature, so none is called essential or replaceable."]
    essential = [finding.name for finding in findings.features if finding.verdict == "essential"]
    costliest = max(findings.features, key=lambda finding: finding.break_even)
    if essential:
        verb, them = ("is", "it") if len(essential) == 1 else ("are", "any one of them")
        sentences = [f"{listing(essential)} {verb} essential: we found no good model without {them}."]
    else:
        sure = "" if costliest.break_even <= findings.epsilon else "clearly "
        sentences = [f"No single feature is {sure}essential.{_highest_cost(findings, costliest)}"]
    for group in findings.groups:
        names = [findings.evidence.features[j] for j in group.features]
        if group.verdict == "essential" and not set(names) & set(essential):
            sentences.append(f"At least one of {listing(names)} is needed.")
    return sentences


def _highest_cost(findings: Findings, costliest: Finding) -> str:
    """A feature is named as the costliest only where noise cannot explain its lead."""
    if costliest.break_even < NO_COST:
        return ""
    cost = f"{percent_beside(costliest.break_even, findings.epsilon)} of the score"
    lowest = costliest.break_even - costliest.break_even_error
    rivals = [f for f in findings.features if f.break_even + f.break_even_error >= lowest]
    if len(rivals) > 1:
        return f" Doing without any one costs at most {cost}."
    return f" The costliest to lose is {costliest.name}, at {cost}."


def _classes(findings: Findings) -> list[str]:
    classes = by_class(findings)
    if len(classes) == 1:
        return []
    sentences = []
    if empty := [class_label(found.name) for found in classes if not found.members.any()]:
        sentences.append(f"No good model was found in: {listing(empty)}.")
    conflicts = class_conflicts(findings)
    for conflict in conflicts[:NAMES_LISTED]:
        most, few = (listing([class_label(c) for c in side]) for side in (conflict.relied_on_by, conflict.ignored_by))
        sentences.append(
            f"The classes disagree on {conflict.feature}: most {most} models rely on it, few {few} models do."
        )
    if not conflicts and len(classes) - len(empty) > 1:
        sentences.append("No feature is relied on by most models of one class and few of another.")
    return sentences


def cautions(findings: Findings) -> list[str]:
    """What weakens these findings in particular. A possible leak comes first, since it may be all that they show."""
    evidence, members = findings.evidence, int(findings.members.sum())
    sentences = [notice.text for notice in evidence.about.notices if notice.severity == Severity.CAUTION]
    sentences += [
        f"{EXPLAINERS[failure.explainer].label} failed on {failure.models} models and has no vote on them: "
        f"{failure.message}"
        for failure in evidence.failures
    ]
    failed = {failure.explainer for failure in evidence.failures}
    for name, count in abstentions(findings).items():
        if name not in failed and count > members / 10:
            only = EXPLAINERS[name].only_for
            why = f"it applies to {only} only" if only else "it found no feature that helps them"
            sentences.append(f"{EXPLAINERS[name].label} abstains on {count} of {members} good models: {why}.")
    if evidence.has_skill and findings.epsilon < evidence.noise:
        sentences.append(
            f"ε is below the sampling error of one model's score ({percent(evidence.noise)}), "
            "so luck has a large part in which sampled models count as good."
        )
    return sentences


def notices(findings: Findings) -> list[str]:
    """All that a reader should know: how the table was read, and the cautions."""
    no_verdicts = [findings.obstacle] if findings.obstacle else []
    return list(
        dict.fromkeys([*no_verdicts, *cautions(findings), *(notice.text for notice in findings.evidence.about.notices)])
    )


def abstentions(findings: Findings) -> dict[str, int]:
    """For each explainer, the members on which it has no vote: it failed, does not apply or found nothing positive."""
    counts = np.isnan(findings.consensus.similarity[findings.members]).sum(0)
    return dict(zip(findings.explainers, counts.tolist(), strict=True))


def close_calls(findings: Findings) -> str:
    """Names the features that are replaceable by less than the sampling error of their cost, if there are any."""
    close = [
        f"{finding.name} ({cost_label(finding.break_even, findings.epsilon)} ± {percent(finding.break_even_error)})"
        for finding in findings.features
        if finding.verdict == "replaceable" and finding.break_even + finding.break_even_error > findings.epsilon
    ]
    if not close:
        return ""
    return (
        f"A close call: for {listing(close)}, the cost to drop is within sampling error of "
        f"ε = {percent(findings.epsilon)}. With other held-out rows it might exceed ε."
    )
