"""The user's own model beside the good ones."""

import numpy as np

from mamcr_core.charts.ranges import range_chart
from mamcr_core.document.blocks import Blocks, Field, PrintedTable, drawn, prose
from mamcr_core.findings.placement import placement
from mamcr_core.findings.view import Findings
from mamcr_core.questions.own_model import answer, measure
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.text import capitalised, percent

PARTS_LISTED = 6


def brief(findings: Findings) -> Blocks:
    said = answer.sentences(findings)
    return prose("lead", said[:1]), prose("list", said[1:])


def place_table(findings: Findings, most: int) -> PrintedTable | None:
    placed = placement(findings)
    if placed is None or np.isnan(placed.theta).any() or not findings.sampled.any():
        return None
    ranked = sorted(findings.features, key=lambda finding: -placed.theta[finding.features[0]])
    fields = [
        Field("Feature", lambda finding: finding.name, "name"),
        Field("Your model's reliance", lambda finding: f"{placed.theta[finding.features[0]]:.0%}"),
        Field("Typical reliance", lambda finding: f"{finding.median:.0%}"),
        Field("Full range", lambda finding: f"{finding.lower:.0%}–{finding.upper:.0%}"),
        Field("Where it lies", lambda finding: capitalised(placed.place(finding))),
    ]
    footnote = f"The CSV file has all {len(ranked)} features." if len(ranked) > most else ""
    title = "Where does its reliance lie in each range?"
    return PrintedTable("own_model", title, fields, ranked[:most], lambda: answer.own_model(findings), footnote)


def reversal_table(findings: Findings) -> PrintedTable | None:
    """The parts with most reversals, and every protected group."""
    table, protected = answer.reversals(findings), findings.evidence.about.options.get("protected") or ()
    shown = [row for row in table.itertuples() if row.Index <= PARTS_LISTED or row.feature in protected]
    fields = [
        Field("Rows where", lambda row: f"{row.feature} is {row.group}" if row.feature else "All rows", "name"),
        Field("Rows", lambda row: f"{row.rows:,}" if row.feature else ""),
        Field("Reversed by a typical good model", lambda row: percent(row.reversed)),
    ]
    footnote = "Among many small parts, some stand out by chance."
    title = "Whose decisions would another good model reverse?"
    return PrintedTable("reversals", title, fields, shown, lambda: table, footnote) if shown else None


def section(findings: Findings, focus: Focus) -> Blocks:
    if findings.evidence.own_model:
        yield from brief(findings)
        yield reversal_table(findings)
        if places := place_table(findings, focus.most):
            yield drawn("own_ranges", range_chart(findings, **focus.rows))
            yield places


QUESTION = Question(
    "Your own model",
    Page("your_model", "Your model", Menu.DECISIONS),
    section,
    brief,
    {"own_model": answer.own_model, "reversals": answer.reversals},
    (measure.STAGE,),
)
