"""What is known of each topic at one ε, and the one sentence that answers the audit's question."""

from dataclasses import dataclass

import numpy as np

from mamcr_core.catalogue.topics import topic_name
from mamcr_core.facts.fact import Estimate, Status
from mamcr_core.facts.topics import LeadingTopics, TopicWorth
from mamcr_core.findings.evidence import Evidence, Topic
from mamcr_core.findings.view import Finding, Findings


@dataclass(frozen=True)
class TopicFinding:
    """A topic's reliance, its worth, and the findings on its own columns, the most relied on first."""

    topic: Topic
    finding: Finding
    worth: TopicWorth
    columns: list[Finding]


def topics_of(findings: Findings) -> list[TopicFinding]:
    """Lists the needed topics by their cost, then the others by the typical reliance on them, and last the rest."""
    return findings.memoised("topics", _topics, findings)


def _topics(findings: Findings) -> list[TopicFinding]:
    evidence, by_feature = findings.evidence, {each.features: each for each in findings.features}
    found = {
        topic: by_feature.get(topic.features) or findings.about(topic.features, name_of(evidence, topic))
        for topic in evidence.every_topic
    }
    names = {topic: name_of(evidence, topic) for topic in found}

    def stand_in(finding: Finding) -> str | None:
        if finding.witness is None or not (findings.members[finding.witness] and finding.used == "most"):
            return None
        theta = findings.consensus.theta[finding.witness]
        rises = {names[topic]: theta[list(topic.features)].sum() - each.median for topic, each in found.items()}
        most = max(rises, key=lambda name: np.nan_to_num(rises[name]))
        return most if rises[most] >= finding.median / 2 else None

    def described(topic: Topic, finding: Finding) -> TopicFinding:
        need = finding.need
        worth = TopicWorth(
            subject=need.subject,
            status=need.status,
            estimate=need.estimate,
            rows=need.rows,
            name=names[topic],
            alone=_alone(evidence, topic),
            stand_in=stand_in(finding),
        )
        return TopicFinding(topic, finding, worth, [it for it in findings.features if it.features[0] in topic.features])

    def rank(each: TopicFinding) -> tuple[object, ...]:
        finding = each.finding
        is_costly = finding.break_even > findings.epsilon
        size = np.nan_to_num([finding.break_even * is_costly, finding.median, finding.break_even])
        return finding.needed != "yes", each.topic.is_rest, *(-size), each.worth.name

    return sorted((described(*each) for each in found.items()), key=rank)


def leading_column(findings: Findings, topic: TopicFinding) -> Finding:
    """Picks the column whose curve stands for a topic: the most relied on that has a clear course."""
    effects = ((each, findings.effect(each)) for each in topic.columns)
    clear = (each for each, it in effects if it and it.courses and it.direction not in ("disputed", "depends"))
    return next(clear, topic.columns[0])


def name_of(evidence: Evidence, topic: Topic) -> str:
    """Gives the name that a topic was given, or else one made from its columns' names."""
    columns = [evidence.features[j] for j in topic.features]
    return evidence.given_name(topic) or topic_name(columns, is_rest=topic.is_rest)


def _alone(evidence: Evidence, topic: Topic) -> Estimate | None:
    if (fit := topic.alone) is None:
        return None
    whole = float(evidence.metric.gap(evidence.baseline, evidence.reference_score))
    return Estimate(*(1 - np.array([fit.gap, fit.high, fit.low]) / whole).clip(0, 1).tolist())


def leading_topics(findings: Findings) -> LeadingTopics | None:
    """States which topics matter most. None where no topic's cost was measured."""
    topics = [each for each in topics_of(findings) if each.worth.estimate]
    if not topics:
        return None
    needed = [each for each in topics if each.finding.needed == "yes"]
    close = sorted((each for each in topics if each.finding.needed == "close"), key=lambda it: -it.finding.break_even)
    first = (*needed, *close, max(topics, key=lambda it: it.worth.alone.value if it.worth.alone else 0))[0]
    named, cost = needed or [first], first.worth.estimate
    assert cost
    is_ahead = all(cost.low > each.finding.break_even for each in topics if each is not first)
    leant_on = max(topics, key=lambda each: np.nan_to_num(each.finding.median))
    is_told = leant_on in (named[:1] if is_ahead else named) or not leant_on.finding.median > first.finding.median
    return LeadingTopics(
        subject=tuple(each.worth.name for each in named),
        status=Status.FOUND if needed else Status.NOT_FOUND,
        estimate=cost,
        rows=first.worth.rows,
        is_ahead=is_ahead,
        alone=first.worth.alone.value if first.worth.alone else None,
        leant_on=None if is_told else leant_on.worth.name,
        are_columns=all(len(each.columns) == 1 for each in topics),
    )
