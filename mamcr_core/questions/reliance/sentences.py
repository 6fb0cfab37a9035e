"""The findings in plain sentences, shared by the command line, the dashboard and the report.

They hold users' column names as typed, so whoever shows them must treat them as text, not markup.
"""

import numpy as np

from mamcr_core.evaluation.metrics import METRICS, Gain
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.findings.answers import enough_sentence
from mamcr_core.findings.directions import leaders_sentence
from mamcr_core.findings.evidence import Evidence
from mamcr_core.findings.model_classes import by_class, class_conflicts
from mamcr_core.findings.view import Findings
from mamcr_core.models.registry import class_label
from mamcr_core.notices import Severity
from mamcr_core.rashomon.feature_sets import as_set, members_of, minimal
from mamcr_core.text import counted, listing, lower_first, percent, quoted

CONFLICTS_NAMED = SETS_NAMED = 2
LEADERS = 3


def good_model(findings: Findings) -> str:
    """What "good model" means in this audit."""
    evidence, metric = findings.evidence, findings.evidence.metric
    edge = (min if metric.is_loss else max)(findings.threshold, evidence.baseline)
    edge = (np.ceil if metric.is_loss else np.floor)(round(1000 * edge, 6)) / 1000  # so that it holds as printed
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
            "No model beats guessing by more than luck can explain, so we say nothing of any column.",
            *(challenge(findings) or [f"We searched {searched} models. Check the target and the columns."]),
        ]
    if findings.obstacle:
        settled = [needs(findings), enough_sentence(findings, findings.sets)] if evidence.costs else []
        return list(filter(None, [*challenge(findings), *settled, findings.obstacle]))
    if findings.shortage:
        use = f"{findings.shortage} Allow a wider gap, sample more models or add explainers."
    else:
        use = leaders_sentence(findings, LEADERS)
    return list(
        filter(
            None,
            [*challenge(findings), _quality(findings), needs(findings), enough_sentence(findings, findings.sets), use],
        )
    )


def performance(findings: Findings) -> tuple[str, str]:
    """What the best model does, in the most familiar terms that suit the table, and what guessing does."""
    evidence, metric, means = findings.evidence, findings.evidence.metric, findings.evidence.outcome_means
    name, score = metric.name, evidence.reference_score
    if metric.reads_probabilities and evidence.about.familiar_metric:
        name, score = (
            evidence.about.familiar_metric,
            evidence.pooled([each.familiar_score or 0 for each in evidence.splits]),
        )
    if name == "r2":
        return f"explains {score:.0%} of the variation in {evidence.about.target}", "guessing the average explains none"
    if name == "accuracy":
        commonest = max(*means, 1 - sum(means)) if means else evidence.baseline if name == metric.name else None
        return (
            f"is right on {score:.0%} of the rows",
            f"always guessing the commonest outcome is right on {commonest:.0%}"
            if commonest
            else "guessing does worse",
        )
    if name == "roc_auc":
        return (
            f"ranks {score:.0%} of pairs rightly",
            "of two rows with different outcomes, guessing orders half rightly",
        )
    if name == "skill":
        return f"saves {score:.0%} of the error of guessing", "guessing saves none"
    return f"has {metric.label} {score:.3f}", f"guessing has {evidence.baseline:.3g}"


def _quality(findings: Findings) -> str:
    metric, best = findings.evidence.metric, "{} ({})".format(*performance(findings))
    classes = [found.name for found in by_class(findings) if found.members.any()]
    if not classes:
        return f"On unseen rows, the best model {best}."
    labels = listing([lower_first(class_label(name)) for name in classes], len(classes))
    near = f"within {percent(findings.epsilon)} of its {metric.label}"
    if isinstance(metric, Gain):
        near = f"with at least {percent(1 - findings.epsilon)} of its edge over guessing"
    found = counted(int(findings.members.sum()), "good model")
    return f"On unseen rows, the best model {best}; we found {found} {near} ({labels})."


def needs(findings: Findings) -> str:
    if not findings.evidence.costs:
        return "No model was searched for that lacks a feature, so none is called needed."
    by_cost = sorted(findings.features, key=lambda finding: -finding.break_even)
    needed, close = ([finding.name for finding in by_cost if finding.needed == word] for word in ("yes", "close"))
    if needed:
        clauses = [f"We found no good model without {listing(needed, conjunction='or')}"]
    else:
        clauses = [f"No single column is {'surely ' * bool(close)}needed"]
    cuts = [each.features for each in (findings.sets.one_needed if findings.sets else ()) if each.is_sure]
    cuts += [group.features for group in findings.groups if group.needed == "yes"]
    several = [
        [findings.evidence.features[j] for j in findings.order if j in members_of(cut)]
        for cut in minimal(map(as_set, cuts))
    ]
    for names in [names for names in several if 1 < len(names) <= 4 and not set(names) & set(needed)][:SETS_NAMED]:
        clauses.append(f"at least one of {listing(names)} is needed")
    # A close call whose best guess is well within ε only says that the table is small.
    if likely := [each.name for each in by_cost if each.needed == "close" and each.break_even > findings.epsilon]:
        clauses.append(f"{listing(likely, 4)} may be needed, but there are too few rows to be sure")
    return f"{'; '.join(clauses)}."


def kinds(findings: Findings) -> list[str]:
    """The classes that have no good model, and the features on which the others part."""
    outside = [class_label(found.name) for found in by_class(findings) if not found.members.any()]
    sentences = [f"No good model was found in: {listing(outside, len(outside))}."] if outside else []
    for conflict in class_conflicts(findings)[:CONFLICTS_NAMED]:
        most, few = (listing([class_label(c) for c in side]) for side in (conflict.relied_on_by, conflict.ignored_by))
        sentences.append(
            f"The classes disagree on {conflict.feature}: most {most} models rely on it, few {few} models do."
        )
    return sentences if findings.evidence.has_skill else []


def challenge(findings: Findings) -> list[str]:
    evidence, challenger = findings.evidence, findings.evidence.challenger
    if not (challenger and (challenger.gap < -findings.epsilon or not evidence.has_skill)):
        return []
    return [
        "A boosted model does better than the classes searched, so these findings describe weaker models. "
        "Add that class."
    ]


def cautions(findings: Findings) -> list[str]:
    """What weakens these findings in particular. A possible leak comes first, since it may be all that they show."""
    evidence, members = findings.evidence, int(findings.members.sum())
    sentences = [notice.text for notice in evidence.about.notices if notice.severity == Severity.CAUTION]
    sentences += [
        f"{EXPLAINERS[failure.explainer].label} failed on {failure.models} models and has no vote on them: "
        f"{failure.message}"
        for failure in evidence.failures
    ]
    if stopped := sum(not fit.converged for fit in (*evidence.models.records, *evidence.costs)):
        sentences.append(
            f"{counted(stopped, 'linear fit')} stopped short of the optimum, so some gaps may be too wide."
        )
    failed = {failure.explainer for failure in evidence.failures}
    for name, count in abstentions(findings).items():
        if name not in failed and count > members / 10:
            only = EXPLAINERS[name].only_for
            why = f"it applies to {only} only" if only else "it found no feature that helps them"
            sentences.append(f"{EXPLAINERS[name].label} abstains on {count} of {members} good models: {why}.")
    if evidence.has_skill and findings.epsilon < evidence.noise:
        sentences.append(
            f"The allowed gap is below the sampling error of one model's gap ({percent(evidence.noise)}), "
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
