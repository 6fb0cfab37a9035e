"""A chart as a Plotly figure that stands on its own."""

import textwrap
from typing import Any

from mamcr_core.charts.chart import Chart, literal
from mamcr_core.charts.layout import LINE_HEIGHT
from mamcr_core.document.blocks import figures_in
from mamcr_core.errors import InputError
from mamcr_core.findings.view import Findings
from mamcr_core.questions.effects.section import curves_of
from mamcr_core.questions.question import Focus
from mamcr_core.questions.registry import QUESTIONS
from mamcr_core.text import quoted, quoted_listing

LETTERS_A_LINE = 110


def chart_named(findings: Findings, name: str, feature: str | None) -> Chart:
    """Finds a chart by its name. Only the questions up to the one that has it are answered."""
    if feature is not None:
        findings.evidence.positions([feature])
    if name == "effect":
        if feature is None or not (figures := figures_in(curves_of(findings, feature))):
            raise InputError('Name a feature that has a curve: plot("effect", feature=...).')
        return figures[0].chart
    known = ["effect"] if findings.effects else []
    for question in QUESTIONS.values():
        for figure in figures_in(question.section(findings, Focus(feature)) if question.section else ()):
            if figure.name == name:
                return figure.chart
            known.append(figure.name)
    raise InputError(f"This audit has no chart {quoted(name)}. It has {quoted_listing(known, most=len(known))}.")


def titled(chart: Chart) -> Any:
    import plotly.graph_objects as go

    lines, layout = textwrap.wrap(chart.sentence, LETTERS_A_LINE), chart.figure["layout"]
    room = 44 + LINE_HEIGHT * len(lines)
    height, below = layout["height"] + room, {"text": "<br>".join(map(literal, lines))}
    place = {"x": 0.01, "y": 1 - 22 / height, "yref": "container"}
    changes = {
        "title": {"text": literal(chart.question), "subtitle": below, **place},
        "height": height,
        "margin": layout["margin"] | {"t": layout["margin"]["t"] + room},
        "legend": layout.get("legend", {}) | {"y": 1 - room / height},
        "paper_bgcolor": "white",
        "template": "none",
    }
    return go.Figure(chart.figure | {"layout": layout | changes})
