"""Two audits side by side. It needs a second audit, so no report holds it."""

from collections.abc import Callable
from math import isnan
from typing import Any

from mamcr_core.document.blocks import Blocks, Field, PrintedTable, Prose, drawn, text_table
from mamcr_core.findings.view import Findings
from mamcr_core.findings.wording import VERDICT_WORDS, cost_label
from mamcr_core.questions.comparison.answer import compare, differences, unrecorded
from mamcr_core.questions.comparison.charts import comparison_chart
from mamcr_core.questions.question import Focus, Menu, Page, Question


def side_by_side(first: Findings, second: Findings, focus: Focus) -> Blocks:
    no_match = "The two have no feature in common with a range to draw. Choose two audits of like tables."
    yield drawn("comparison", comparison_chart(first, second, **focus.rows), no_match)
    frame = compare(first, second)

    def both(heading: str, column: str, words: Callable[[Any, Findings], str]) -> list[Field]:
        def field(side: str, findings: Findings) -> Field:
            return Field(f"{heading}, {side}", lambda line: words(getattr(line, f"{side}_{column}"), findings))

        return [field("first", first), field("second", second)]

    fields = [
        Field("Feature", lambda line: line.feature, "name"),
        *both("Finding", "verdict", lambda verdict, _: VERDICT_WORDS.get(verdict, verdict)),
        *both("Typical reliance", "median", lambda median, _: "–" if isnan(median) else f"{median:.0%}"),
        *both("Cost to drop it", "break_even", lambda cost, findings: cost_label(cost, findings.epsilon)),
    ]
    yield PrintedTable("comparison", "Feature by feature", fields, list(frame.itertuples()), lambda: frame)

    title, unknown = "How were they made differently?", unrecorded(first, second)
    if rows := [(name, *values) for name, values in differences(first, second).items()]:
        yield text_table("differences", title, ("Setting", "First", "Second"), rows)
    else:
        yield Prose(
            "plain",
            ["They differ in nothing that both record." if unknown else "They have the same data and settings."],
            title,
        )
    if unknown:
        yield Prose(
            "quiet", [f"An earlier release did not record every setting, so they may differ in: {'; '.join(unknown)}."]
        )


QUESTION = Question(
    "Two audits", Page("saved", "Save and compare", Menu.FILES, needs_audit=False), section=None, brief=None, tables={}
)
