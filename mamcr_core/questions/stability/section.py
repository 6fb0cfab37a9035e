"""Whether the splits agree, where the spread comes from, and which verdicts rest on one explainer."""

from mamcr_core.charts.labels import method_label
from mamcr_core.charts.ranges import group_chart, range_chart
from mamcr_core.document.blocks import Blocks, Field, Hint, PrintedTable, drawn, terms
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.findings.wording import VERDICT_WORDS
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.questions.stability import answer
from mamcr_core.questions.stability.charts import split_chart, spread_chart


def fragile_table(findings: Findings) -> PrintedTable | Hint | None:
    if findings.obstacle:
        return None
    if len(findings.explainers) < 2:
        return Hint("Only one explainer is ticked, so every finding rests on it. Tick more in the sidebar.")
    changes = answer.changes_without_an_explainer(findings)

    def changed(finding: Finding) -> str:
        return "; ".join(
            f"{VERDICT_WORDS[verdict]} without {method_label(name)}" for name, verdict in changes[finding.name].items()
        )

    fields = [
        Field("Feature", lambda finding: finding.name, "name"),
        Field("Finding", lambda finding: VERDICT_WORDS[finding.verdict]),
        Field("It would be", changed, "sentence"),
    ]
    fragile, total = [finding for finding in findings.features if changes[finding.name]], len(findings.features)
    footnote = f"{total - len(fragile)} of {total} findings survive leaving out any one explainer."
    title = "Does a finding rest on one explainer?"
    return PrintedTable("stability", title, fields, fragile, lambda: answer.stability(findings), footnote)


def section(findings: Findings, focus: Focus) -> Blocks:
    one_split = (
        f"This audit has one split, with {findings.evidence.splits[0].held_out_rows:,} held-out rows. "
        "To compare several, set their number under More settings on the Data page."
    )
    yield drawn("splits", split_chart(findings, **focus.rows), one_split if len(findings.evidence.splits) == 1 else "")
    yield drawn("spread", spread_chart(findings, **focus.rows))
    yield from focus.also_by_class("ranges", range_chart, findings)
    yield terms("split", "explainer", "share")
    yield fragile_table(findings)
    yield drawn("groups", group_chart(findings), "This audit has no groups of strongly related features.")


QUESTION = Question(
    "How sure the findings are",
    Page("stability", "Stability", Menu.HOW),
    section,
    brief=None,
    tables={"stability": answer.stability},
    is_appendix=True,
)
