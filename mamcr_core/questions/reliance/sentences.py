"""The findings in plain sentences, shared by the command line, the dashboard and the report.

They hold users' column names as typed, so whoever shows them must treat them as text, not markup.
"""

import numpy as np

from mamcr_core.evaluation.metrics import METRICS
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.findings.evidence import Evidence
from mamcr_core.findings.model_classes import by_class, class_conflicts
from mamcr_core.findings.view import Findings
from mamcr_core.findings.wording import NO_COST, cost_label
from mamcr_core.models.registry import class_label
from mamcr_core.notices import Severity
from mamcr_core.text import NAMES_LISTED, listing, percent, quoted

CONFLICTS_NAMED = 2


def good_model(findings: Findings) -> str:
    """What "good model" means in this audit."""
    evidence, metric = findings.evidence, findings.evidence.metric
    edge = (min if metric.is_loss else max)(findings.threshold, evidence.baseline)
    return (
        f"On rows that it never saw, the best model has {metric.label} {evidence.reference_score:.3f}"
        f"{_familiar(evidence)}, against {evidence.baseline:.3g} for guessing. A good model comes within "
        f"ε = {percent(findings.epsilon)}: it gives up at most that share of {metric.whole}, so its {metric.label} is "
        f"{'at most' if metric.is_loss else 'at least'} {edge:.3f}."
    )


def _familiar(evidence: Evidence) -> str:
    name, scores = evidence.about.familiar_metric, [split.familiar_score or 0.0 for split in evidence.splits]
    return (
        f" ({METRICS[name].label} {evidence.pooled(scores):.3f})"
        if name and evidence.metric.reads_probabilities
        else ""
    )


def how_split(findings: Findings) -> str:
    about = findings.evidence.about
    return about.split_sentence + (f" Each row counts by its {quoted(about.weight)}." if about.weight else "")


def headline(findings: Findings) -> list[str]:
    """The conclusions, most important first."""
    evidence = findings.evidence
    if not evidence.has_skill:
        searched = listing([class_label(name).lower() for name in evidence.about.model_classes])
        return [
            f"No model beats guessing: the best reaches {evidence.metric.label} {evidence.reference_score:z.3f} "
            f"against {evidence.baseline:.3g}, which luck can explain. There are no verdicts.",
            *(_challenge(findings) or [f"We searched {searched} models. Check the target and the columns."]),
        ]
    if findings.obstacle:
        return [findings.obstacle]
    if findings.shortage:
        use = f"{findings.shortage} Widen ε, sample more models or add explainers."
    else:
        shares = listing([f"{finding.name} ({finding.median:.0%})" for finding in findings.features[:2]])
        use = f"The typical good model relies most on {shares}."
    return [*_challenge(findings), *_needs(findings), use, *_classes(findings)]


def _challenge(findings: Findings) -> list[str]:
    evidence, challenger = findings.evidence, findings.evidence.challenger
    if not (challenger and challenger.has_skill and (challenger.gap < -findings.epsilon or not evidence.has_skill)):
        return []
    return [
        f"A boosted model does better than the classes searched ({evidence.metric.label} {challenger.score:.3f} "
        f"against {evidence.reference_score:z.3f}), so these findings describe weaker models. Add that class."
    ]


def _needs(findings: Findings) -> list[str]:
    if not findings.evidence.omissions:
        return ["No model was searched for that lacks a feature, so none is called essential or replaceable."]
    by_cost = sorted(findings.features, key=lambda finding: -finding.break_even)
    needed, close = ([finding for finding in by_cost if finding.needed == word] for word in ("yes", "close"))
    # A close call whose best guess is well within ε only says that the table is small.
    likely = [finding for finding in close if finding.break_even > findings.epsilon / 2]
    if needed:
        verb, them = ("is", "it") if len(needed) == 1 else ("are", "any one of them")
        costs = listing([cost_label(finding.break_even, findings.epsilon) for finding in needed[: NAMES_LISTED - 1]])
        first = "the first four " if len(needed) >= NAMES_LISTED else ""
        sentences = [
            f"{listing([finding.name for finding in needed])} {verb} needed: we found no good model without {them}, "
            f"and dropping {first or ('it ' if len(needed) == 1 else 'them singly ')}costs {costs}."
        ]
    elif close:
        sentences = ["No single feature is surely needed."]
    else:
        cost = (
            "nothing"
            if by_cost[0].break_even < NO_COST
            else f"at most {cost_label(by_cost[0].break_even, findings.epsilon)}"
        )
        sentences = [f"No single feature is needed: doing without any one costs {cost}."]
    if likely:
        named = listing([f"{f.name} ({cost_label(f.break_even, findings.epsilon)})" for f in likely])
        sentences.append(f"Too close to call: {named}.")
    for group in findings.groups:
        names = [findings.evidence.features[j] for j in group.features]
        if group.needed == "yes" and not set(names) & {finding.name for finding in needed}:
            sentences.append(f"At least one of {listing(names)} is needed.")
    return sentences


def _classes(findings: Findings) -> list[str]:
    classes = by_class(findings)
    inside, outside = (
        listing([class_label(found.name) for found in classes if found.members.any() == wanted], len(classes))
        for wanted in (True, False)
    )
    sentences = [f"The good models are of these kinds: {inside}."] if inside else []
    if outside:
        sentences.append(f"No good model was found in: {outside}.")
    for conflict in class_conflicts(findings)[:CONFLICTS_NAMED]:
        most, few = (listing([class_label(c) for c in side]) for side in (conflict.relied_on_by, conflict.ignored_by))
        sentences.append(
            f"The classes disagree on {conflict.feature}: most {most} models rely on it, few {few} models do."
        )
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
            f"ε is below the sampling error of one model's gap ({percent(evidence.noise)}), "
            "so luck has a large part in which sampled models count as good."
        )
    return sentences


def notices(findings: Findings) -> list[str]:
    """All that a reader should know: how the table was read, and the cautions."""
    no_verdicts = filter(None, [findings.obstacle or findings.shortage])
    return list(
        dict.fromkeys([*no_verdicts, *cautions(findings), *(notice.text for notice in findings.evidence.about.notices)])
    )


def abstentions(findings: Findings) -> dict[str, int]:
    """For each explainer, the members on which it has no vote: it failed, does not apply or found nothing positive."""
    counts = np.isnan(findings.consensus.similarity[findings.members]).sum(0)
    return dict(zip(findings.explainers, counts.tolist(), strict=True))
