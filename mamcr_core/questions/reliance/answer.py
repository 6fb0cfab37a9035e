"""The findings on each feature and group, as facts and as data frames."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mamcr_core.facts.fact import Fact
from mamcr_core.findings.rivals import rival_reliance, rivals
from mamcr_core.findings.topics import TopicFinding, topics_of
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.questions.reliance.conclusions import basis, cautions, headline
from mamcr_core.text import in_one_cell

TOPIC_COLUMNS = [
    "topic",
    "features",
    "alone",
    "gap",
    "gap_low",
    "gap_high",
    "needed",
    "in_units",
    "lower",
    "median",
    "upper",
]
GROUP_COLUMNS = [
    *("group", "features", "break_even", "verdict", "break_even_error", "median", "supporting_splits", "reason"),
    *("needed", "break_even_low", "break_even_high"),
]


def facts(findings: Findings) -> Iterator[Fact]:
    yield from (*headline(findings), *cautions(findings), *basis(findings))
    if not findings.obstacle:
        for finding in findings.features:
            yield from filter(None, [finding.need, finding.use, finding.reliance])
        yield from (group.need for group in findings.groups)
        for topic in topics_of(findings):
            yield from filter(None, [topic.worth, topic.finding.reliance])
        if pair := rivals(findings):
            yield rival_reliance(findings, pair)


def ranges(findings: Findings) -> pd.DataFrame:
    """Gives a line for each feature, with its verdict, range, cost and direction."""
    return pd.DataFrame(
        {"feature": finding.name, **_figures(findings, finding), **_way(findings, finding)}
        for finding in findings.features
    )


def groups(findings: Findings) -> pd.DataFrame:
    """Gives a line for each group of related features."""
    rows = [
        {"group": group.name, "features": findings.evidence.names(group.features), **_figures(findings, group)}
        for group in findings.groups
    ]
    return pd.DataFrame(rows, columns=GROUP_COLUMNS)


def topics(findings: Findings) -> pd.DataFrame:
    """Gives a line for each topic, with what it gives alone, its cost and its range."""

    def line(topic: TopicFinding) -> tuple[object, ...]:
        worth, finding = topic.worth, topic.finding
        loss, alone = worth.estimate and worth.estimate.in_units, worth.alone.value if worth.alone else np.nan
        cost = finding.break_even, finding.break_even_low, finding.break_even_high, finding.needed
        reliance = finding.lower, finding.median, finding.upper
        return worth.name, in_one_cell(worth.subject), alone, *cost, loss.amount if loss else np.nan, *reliance

    return pd.DataFrame(map(line, topics_of(findings) if findings.evidence.has_skill else ()), columns=TOPIC_COLUMNS)


def _figures(findings: Findings, finding: Finding) -> dict[str, object]:
    def copied(*names: str) -> dict[str, object]:
        return {name: getattr(finding, name) for name in names}

    return {
        **copied("verdict", "lower", "upper", "sampled_lower", "sampled_upper", "median"),
        **copied("break_even", "break_even_error", "relying"),
        "sampled_members": int(findings.sampled.sum()),
        "supporting_splits": finding.supporting_splits,
        "splits": len(findings.evidence.splits),
        **copied("reason", "needed", "break_even_low", "break_even_high"),
        "rows_to_settle": finding.need.rows_to_settle or np.nan,
        **copied("used", "use_share"),
    }


def _way(findings: Findings, finding: Finding) -> dict[str, object]:
    effect = findings.effect(finding)
    side = effect.courses[0].where if effect and effect.courses else None
    return {
        "direction": findings.direction(finding),
        "effect": effect.estimate.value if effect and effect.estimate else np.nan,
        "agree": effect.agreeing / effect.models if effect and effect.estimate and effect.models else np.nan,
        "depends_on": side and side.column,
    }
