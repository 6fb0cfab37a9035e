"""The conclusions, the ranges behind them, and each feature's need and use."""

from functools import partial

from mamcr_core.catalogue import reliance as say
from mamcr_core.catalogue import topics as say_of_topics
from mamcr_core.catalogue.effects import DIRECTION_WORDS
from mamcr_core.catalogue.figures import UNKNOWN, cost_cell
from mamcr_core.catalogue.wording import phrase
from mamcr_core.charts.ranges import range_chart
from mamcr_core.document.blocks import Blocks, Field, PrintedTable, drawn, prose, terms
from mamcr_core.facts.fact import Fact
from mamcr_core.findings.topics import topics_of
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.questions.reliance import answer, conclusions
from mamcr_core.text import listing


def opening(findings: Findings) -> Blocks:
    yield prose("lead", conclusions.headline(findings))
    yield prose("caution", conclusions.cautions(findings))


def ranges(findings: Findings, focus: Focus) -> Blocks:
    yield drawn("ranges", range_chart(findings, by_class=bool(focus.by_class), **focus.rows))


def basis(findings: Findings) -> Blocks:
    yield prose("quiet", conclusions.basis(findings))


def reasons(findings: Findings, focus: Focus) -> Blocks:
    yield topic_table(findings)
    yield need_table(findings, focus.most)
    yield group_table(findings)
    of_the_metric = ["skill"] if findings.evidence.about.metric == "skill" else []
    yield terms(*of_the_metric, "theta", "sampled", "witness", "break-even")


def topic_table(findings: Findings) -> PrintedTable | None:
    """Gives a line for each topic that was fitted alone, unless every topic is one column."""
    topics = [] if findings.obstacle else [each for each in topics_of(findings) if each.worth.alone]
    if all(len(each.columns) == 1 for each in topics):
        return None
    fields = [
        Field("Topic", lambda each: each.worth.name, "name"),
        Field("Needed?", lambda each: phrase(each.worth)),
        Field(say_of_topics.WITHOUT_IT, lambda each: cost_cell(each.worth.estimate)),
        Field(say_of_topics.ALONE, lambda each: f"{each.worth.alone.value:.0%}"),
        Field("Reliance (range)", lambda each: _cell(each.finding.reliance)),
        Field("Columns", lambda each: listing(each.worth.subject, 12), "sentence"),
    ]
    full = partial(answer.topics, findings)
    return PrintedTable("topics", say_of_topics.TABLE, fields, topics, full, say_of_topics.ABOUT_TOPICS)


def need_table(findings: Findings, most: int) -> PrintedTable | None:
    """Gives a line for each feature. Past the first lines, minor ones are only named, and the download has them."""
    if findings.obstacle:
        return None
    minor = [finding.name for finding in findings.features[most:] if finding.verdict == "minor"]

    def direction(finding: Finding) -> str:
        return DIRECTION_WORDS[found] if (found := findings.direction(finding)) else UNKNOWN

    fields = [
        Field("Feature", lambda finding: finding.name, "name"),
        *_need_fields(say.COST_OF_ONE),
        Field("Reliance (range)", lambda finding: _cell(finding.reliance)),
        Field(say.use_heading(findings.lens.materiality), lambda finding: _cell(finding.use)),
        Field("Direction", direction),
    ]
    shown = [finding for finding in findings.features if finding.name not in minor]
    footnote = say.others_left_out(minor)
    return PrintedTable("ranges", say.NEED_TABLE, fields, shown, lambda: answer.ranges(findings), footnote)


def group_table(findings: Findings) -> PrintedTable | None:
    if findings.obstacle or not findings.groups:
        return None
    names = Field("Features", lambda group: findings.evidence.names(group.features), "name")
    fields = [names, *_need_fields(say.COST_OF_ALL)]
    return PrintedTable(
        "groups", say.GROUP_TABLE, fields, findings.groups, lambda: answer.groups(findings), say.ABOUT_GROUPS
    )


def _need_fields(cost_heading: str) -> list[Field]:
    return [
        Field("Needed?", lambda finding: phrase(finding.need)),
        Field(cost_heading, lambda finding: cost_cell(finding.need.estimate)),
    ]


def _cell(fact: Fact | None) -> str:
    return phrase(fact) if fact else UNKNOWN


def section(findings: Findings, focus: Focus) -> Blocks:
    yield from opening(findings)
    yield from ranges(findings, focus)
    yield from basis(findings)
    yield from reasons(findings, focus)
    yield terms("rashomon set", "reference", "epsilon", "materiality")


def brief(findings: Findings) -> Blocks:
    yield from opening(findings)
    yield from basis(findings)
    yield topic_table(findings)
    yield need_table(findings, len(findings.features))
    yield group_table(findings)


QUESTION = Question(
    say.HEADING,
    Page("overview", "Overview", Menu.TOP),
    section,
    brief,
    {"topics": answer.topics, "ranges": answer.ranges, "groups": answer.groups},
    facts=answer.facts,
)
