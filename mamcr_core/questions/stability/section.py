"""Whether the splits agree, where the spread comes from, and whose use rests on one explainer."""

from collections.abc import Iterator

from mamcr_core.catalogue import stability as say
from mamcr_core.catalogue.charts import NEED_COLUMN
from mamcr_core.catalogue.reliance import use_heading
from mamcr_core.catalogue.wording import paragraph, phrase
from mamcr_core.charts.ranges import class_divergence, group_chart, range_chart
from mamcr_core.document.blocks import Blocks, Field, Hint, PrintedTable, drawn, terms
from mamcr_core.facts.fact import Fact
from mamcr_core.findings.view import Findings
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.questions.stability import answer
from mamcr_core.questions.stability.charts import split_chart, spread_chart


def explainer_table(findings: Findings) -> PrintedTable | Hint | None:
    """Lists the features whose use rests on one explainer, with their use without it."""
    if (moved := answer.by_explainer(findings)) is None:
        return Hint(say.ONE_EXPLAINER) if len(findings.explainers) < 2 and not findings.obstacle else None
    fields = [
        Field("Feature", lambda finding: finding.name, "name"),
        Field(NEED_COLUMN, lambda finding: phrase(finding.need)),
        Field(use_heading(findings.lens.materiality), lambda finding: phrase(finding.use)),
        Field(say.WITHOUT_ONE, lambda finding: say.uses_without(answer.moved_uses(findings, finding)), "sentence"),
    ]
    listed = [finding for finding in findings.features if finding.name in moved.subject]
    footnote = paragraph([moved, say.NEED_IGNORES_EXPLAINERS])
    return PrintedTable("stability", say.EXPLAINER_TABLE, fields, listed, lambda: answer.stability(findings), footnote)


def section(findings: Findings, focus: Focus) -> Blocks:
    one_split = say.ONE_SPLIT if len(findings.evidence.splits) == 1 else ""
    yield drawn("splits", split_chart(findings, **focus.rows), one_split)
    yield drawn("spread", spread_chart(findings, **focus.rows))
    yield from focus.also_by_class("ranges", range_chart, findings)
    yield terms("split", "explainer", "share")
    yield explainer_table(findings)
    yield drawn("groups", group_chart(findings), say.NO_GROUPS)


def facts(findings: Findings) -> Iterator[Fact]:
    yield from filter(None, [*answer.facts(findings), class_divergence(findings)])


QUESTION = Question(
    say.HEADING,
    Page("stability", "Stability", Menu.HOW),
    section,
    brief=None,
    tables={"stability": answer.stability},
    facts=facts,
    is_appendix=True,
)
