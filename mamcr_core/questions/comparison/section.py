"""Two audits side by side. It needs a second audit, so no report holds it."""

from collections.abc import Callable

from mamcr_core.catalogue import comparison as say
from mamcr_core.catalogue.charts import NEED_COLUMN
from mamcr_core.catalogue.figures import UNKNOWN, cost_cell
from mamcr_core.catalogue.reliance import use_heading
from mamcr_core.catalogue.wording import phrase
from mamcr_core.document.blocks import Blocks, Field, PrintedTable, drawn, prose, text_table
from mamcr_core.facts.comparison import SameSettings
from mamcr_core.facts.fact import Status
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.questions.comparison import answer
from mamcr_core.questions.comparison.charts import comparison_chart
from mamcr_core.questions.question import Focus, Menu, Page, Question


def feature_table(first: Findings, second: Findings) -> PrintedTable:
    """Gives each feature's need, cost, reliance and use in both audits, worded as on the Overview."""

    def field(side: str, heading: str, cell: Callable[[Finding], str], absent: str = UNKNOWN) -> Field:
        return Field(f"{heading} ({side})", lambda each: cell(found) if (found := getattr(each, side)) else absent)

    by_side = [
        [
            field(side, NEED_COLUMN, lambda each: phrase(each.need), say.ABSENT),
            field(side, say.COST, lambda each: cost_cell(each.need.estimate)),
            field(side, say.RELIANCE, lambda each: f"{each.median:.0%}" if each.reliance else UNKNOWN),
            field(side, use_heading(findings.lens.materiality), lambda each: phrase(each.use) if each.use else UNKNOWN),
        ]
        for side, findings in (("first", first), ("second", second))
    ]
    fields = [
        Field("Feature", lambda each: each.title, "name"),
        *(it for both in zip(*by_side, strict=True) for it in both),
    ]
    features = answer.matched(first, second)
    return PrintedTable("comparison", say.FEATURE_TABLE, fields, features, lambda: answer.compare(first, second))


def side_by_side(first: Findings, second: Findings, focus: Focus) -> Blocks:
    """Shows how two audits differ, in their findings and in their settings."""
    yield drawn("comparison", comparison_chart(first, second, **focus.rows), say.NO_RANGES)
    yield feature_table(first, second)
    unknown = answer.unrecorded(first, second)
    if rows := [(name, *values) for name, values in answer.differences(first, second).items()]:
        yield text_table("differences", say.SETTINGS_TABLE, ("Setting", "First", "Second"), rows)
        yield prose("quiet", [say.may_differ(unknown)])
    else:
        same = SameSettings(status=Status.NOT_FOUND if unknown else Status.FOUND, unknown=unknown)
        yield prose("plain", [same], say.SETTINGS_TABLE)


QUESTION = Question(
    say.HEADING, Page("saved", say.TITLE[0], Menu.FILES, needs_audit=False), section=None, brief=None, tables={}
)
