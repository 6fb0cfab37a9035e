"""The conclusions, the ranges behind them, and the reason for each verdict."""

from math import isnan

from mamcr_core.charts.ranges import range_chart
from mamcr_core.document.blocks import Blocks, Field, PrintedTable, drawn, prose, terms
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.findings.wording import NEED_WORDS
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.questions.reliance import answer
from mamcr_core.questions.reliance.sentences import cautions, good_model, headline, how_split, kinds
from mamcr_core.text import listing


def conclusions(findings: Findings) -> Blocks:
    yield prose("lead", headline(findings))
    yield prose("caution", cautions(findings))


def ranges(findings: Findings, focus: Focus) -> Blocks:
    yield drawn("ranges", range_chart(findings, by_class=bool(focus.by_class), **focus.rows))


def basis(findings: Findings) -> Blocks:
    meaning = good_model(findings) if findings.evidence.has_skill else ""
    yield prose("quiet", [how_split(findings), meaning, *kinds(findings)])


def reasons(findings: Findings, focus: Focus) -> Blocks:
    yield verdict_table(findings, focus.most)
    yield group_table(findings)
    yield terms(*["skill"] * (findings.evidence.about.metric == "skill"), "theta", "sampled", "witness", "break-even")


def verdict_table(findings: Findings, most: int) -> PrintedTable | None:
    """Past the first rows, minor features are only named, and the download has the rest."""
    if findings.obstacle:
        return None
    minor = [finding.name for finding in findings.features[most:] if finding.verdict == "minor"]
    fields = [
        Field("Feature", lambda finding: finding.name, "name"),
        *_need_fields(findings, "Cost to drop it"),
        Field("Used by", lambda finding: "–" if finding.used is None else f"{finding.use_share:.0%}"),
        Field("Reliance (range)", _reliance),
        Field("Direction", lambda finding: findings.direction(finding) or "–"),
        Field("Why", lambda finding: finding.reason, "sentence"),
    ]
    return PrintedTable(
        "ranges",
        "Why is each feature needed, or not?",
        fields,
        [finding for finding in findings.features if finding.name not in minor],
        lambda: answer.ranges(findings),
        f"Also used by few: {listing(minor, 12)}. The CSV file has them all." if minor else "",
    )


def _need_fields(findings: Findings, cost_heading: str) -> list[Field]:
    return [Field("Needed?", lambda finding: NEED_WORDS[finding.needed]), Field(cost_heading, findings.cost_in_words)]


def _reliance(finding: Finding) -> str:
    return "–" if isnan(finding.median) else f"{finding.median:.0%} ({finding.lower:.0%} to {finding.upper:.0%})"


def group_table(findings: Findings) -> PrintedTable | None:
    if findings.obstacle or not findings.groups:
        return None
    fields = [
        Field("Features", lambda group: findings.evidence.names(group.features), "name"),
        *_need_fields(findings, "Cost to drop all"),
        Field("Why", lambda group: group.reason, "sentence"),
    ]
    return PrintedTable(
        "groups",
        "Related features, judged together",
        fields,
        findings.groups,
        lambda: answer.groups(findings),
        "Related features can stand in for each other. Where a group is needed, at least one of them is needed.",
    )


def section(findings: Findings, focus: Focus) -> Blocks:
    yield from conclusions(findings)
    yield from ranges(findings, focus)
    yield from basis(findings)
    yield from reasons(findings, focus)
    yield terms("rashomon set", "reference", "epsilon", "materiality")


def brief(findings: Findings) -> Blocks:
    yield from conclusions(findings)
    yield from basis(findings)
    yield verdict_table(findings, len(findings.features))
    yield group_table(findings)


QUESTION = Question(
    "Conclusions",
    Page("overview", "Overview", Menu.TOP),
    section,
    brief,
    {"ranges": answer.ranges, "groups": answer.groups},
)
