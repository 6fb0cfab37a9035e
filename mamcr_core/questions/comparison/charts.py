"""The ranges of two audits and their answers on need, side by side."""

import numpy as np

from mamcr_core.catalogue import comparison as say
from mamcr_core.catalogue.charts import RELIANCE_AXIS
from mamcr_core.catalogue.wording import paragraph
from mamcr_core.charts.chart import Chart, literal
from mamcr_core.charts.feature_rows import MOST_FEATURES, ChartRows, need_label
from mamcr_core.charts.labels import short_names
from mamcr_core.charts.layout import SideColumn, percent_axis, swatch
from mamcr_core.charts.palette import GREEN, INDIGO, translucent
from mamcr_core.charts.whiskers import range_key, spans
from mamcr_core.findings.view import Findings
from mamcr_core.questions.comparison.answer import largest_move, matched, need_change

SIDES = (("first", INDIGO, -0.19), ("second", GREEN, 0.19))
FIGURES = ("sampled_lower", "median", "sampled_upper", "lower", "upper")


def comparison_chart(
    first: Findings, second: Findings, *, highlight: str | None = None, most: int = MOST_FEATURES
) -> Chart | None:
    """Draws both ranges of each feature, those whose need changed first. None where neither audit has ranges."""
    if not (first.sampled.any() or second.sampled.any()):
        return None
    features, traces, columns = matched(first, second), [], []
    labels = list(map(literal, short_names([each.title for each in features])))
    rows = ChartRows([each.name for each in features], labels, highlight, most, say.CHANGED_MOST)
    for side, colour, offset in SIDES:
        found, name = [getattr(features[i], side) for i in rows.picked], f"{side.capitalize()} audit"
        figures = np.array([[getattr(each, figure, np.nan) for figure in FIGURES] for each in found])
        texts = rows.hovers(
            [name] * len(found), (paragraph([each.reliance, each.use]) if each else "" for each in found)
        )
        traces.append(swatch(name, translucent(colour, 0.65)))
        traces += spans(
            rows.places + offset, figures[:, :3], [colour] * len(found), texts, 0.3, extremes=figures[:, 3:]
        )
        columns.append(SideColumn(name, [need_label(each) if each else say.ABSENT for each in found], 116))
    says, xaxis = [need_change(features), largest_move(features)], percent_axis(RELIANCE_AXIS)
    return rows.chart(say.CHART, says, [*traces, *range_key()], xaxis, row_height=36, columns=columns)
