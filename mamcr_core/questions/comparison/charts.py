"""The ranges and verdicts of two audits, side by side."""

import numpy as np
import pandas as pd

from mamcr_core.charts.chart import Chart, literal
from mamcr_core.charts.feature_rows import MOST_FEATURES, first_rows
from mamcr_core.charts.labels import hover, short_names, verdict_label
from mamcr_core.charts.layout import (
    Part,
    SideColumn,
    figure,
    key,
    percent_axis,
    row_band,
    rows_axis,
    scatter,
    segments,
    stroke,
)
from mamcr_core.charts.palette import GREEN, INDIGO, SLATE
from mamcr_core.charts.whiskers import MEDIAN, range_bars
from mamcr_core.findings.view import Findings
from mamcr_core.questions.comparison.answer import ABSENT, compare
from mamcr_core.text import out_of, percent

SIDES = (("first", INDIGO, -0.19), ("second", GREEN, 0.19))


def comparison_chart(
    first: Findings, second: Findings, *, highlight: str | None = None, most: int = MOST_FEATURES
) -> Chart | None:
    """Changed verdicts come first."""
    table = compare(first, second)
    if table.first_median.isna().all() and table.second_median.isna().all():
        return None
    table["label"] = [literal(label) for label in short_names(table.feature.tolist())]
    shown = table.iloc[first_rows(table.feature.tolist(), highlight, most)]
    names = shown.feature.tolist()
    columns = [
        SideColumn(side.capitalize(), [v if v == ABSENT else verdict_label(v) for v in shown[f"{side}_verdict"]], 116)
        for side, _, _ in SIDES
    ]
    drawn = figure(
        [
            *(trace for side in SIDES for trace in _side_traces(shown, *side)),
            key("Full range", line=stroke(SLATE)),
            key("Median", marker=MEDIAN),
        ],
        92 + 36 * len(shown),
        barmode="overlay",
        xaxis=percent_axis("Reliance (θ)"),
        yaxis=rows_axis(shown.label.tolist()),
        shapes=[row_band(names.index(highlight))] if highlight in names else [],
        columns=columns,
    )
    left_out = f" Shown: {len(shown)} of {len(table)}, those that changed most." if len(shown) < len(table) else ""
    return Chart("What changed between the two audits?", _sentence(table) + left_out, drawn)


def _side_traces(shown: pd.DataFrame, side: str, colour: str, offset: float) -> list[Part]:
    lower, least, median, greatest, upper = (
        shown[f"{side}_{name}"].to_numpy(float)
        for name in ("lower", "sampled_lower", "median", "sampled_upper", "upper")
    )
    places = np.arange(len(shown)) + offset
    texts = [
        hover(name, f"The {side} audit: median {percent(middle)}, sampled range {percent(low)} to {percent(high)}")
        if not np.isnan(middle)
        else ""
        for name, low, middle, high in zip(shown.feature, least, median, greatest, strict=True)
    ]
    return [
        segments(lower, upper, places, places, line=stroke(colour)),
        range_bars(least, greatest, places, colour, name=f"Sampled, {side} audit", width=0.3),
        scatter(median, places, "markers", texts, marker=MEDIAN),
    ]


def _sentence(table: pd.DataFrame) -> str:
    shared = table[(table.first_verdict != ABSENT) & (table.second_verdict != ABSENT)]
    if shared.empty:
        return "The two audits have no feature in common."
    sentence = f"The finding changed for {out_of(shared.changed.sum(), len(shared), 'feature')}"
    if len(shared) < len(table):
        sentence += f" in common ({len(table) - len(shared)} more in one audit only)"
    moves = shared.median_change.abs().fillna(0)
    if moves.max() >= 0.005:
        mover = shared.loc[moves.idxmax()]
        move = f"from {percent(mover.first_median)} to {percent(mover.second_median)}"
        sentence += f"; the median of {mover.feature} moved most, {move}"
    return f"{sentence}."
