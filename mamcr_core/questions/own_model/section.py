"""The user's own model beside the good ones."""

import numpy as np

from mamcr_core.charts.ranges import range_chart
from mamcr_core.document.blocks import Blocks, Field, PrintedTable, drawn, prose
from mamcr_core.findings.placement import placement
from mamcr_core.findings.view import Findings
from mamcr_core.questions.own_model import answer, measure
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.text import capitalised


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


def section(findings: Findings, focus: Focus) -> Blocks:
    if findings.evidence.own_model:
        yield from brief(findings)
        yield drawn("own_ranges", range_chart(findings, **focus.rows))
        yield place_table(findings, focus.most)


QUESTION = Question(
    "Your own model",
    Page("your_model", "Your model", Menu.DECISIONS),
    section,
    brief,
    {"own_model": answer.own_model},
    (measure.STAGE,),
)
