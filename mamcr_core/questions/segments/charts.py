"""How well the best model does in each segment or period."""

import numpy as np

from mamcr_core.catalogue import segments as say
from mamcr_core.charts.chart import Chart, literal
from mamcr_core.charts.feature_rows import ChartRows
from mamcr_core.charts.labels import short_names
from mamcr_core.charts.layout import percent_axis
from mamcr_core.charts.palette import BLUE
from mamcr_core.charts.whiskers import spans
from mamcr_core.findings.view import Findings
from mamcr_core.questions.segments import answer
from mamcr_core.questions.segments.evidence import Split


def score_chart(findings: Findings, split: Split) -> Chart | None:
    """Draws each segment's score with its interval. None where fewer than two have one."""
    scored = [each for each in split.segments if answer.score_in(each)]
    if len(scored) < 2:
        return None
    names = [say.segment_label(findings.whole.about.shown(each.where)) for each in scored]
    rows = ChartRows(names, [literal(name) for name in short_names(names)])
    figures = np.array([each.score for each in scored])[:, [1, 0, 2]].clip(-1, 1)
    texts = rows.hovers(say.score_cell(answer.score_in(each)) for each in scored)
    traces = spans(rows.places, figures, [BLUE] * len(scored), texts, 0.12, marker={"size": 11, "color": BLUE})
    xaxis = percent_axis(say.SCORE, rangemode="tozero")
    return rows.chart(say.score_title(split.column), [say.ABOUT_THE_SCORES], traces, xaxis)
