"""Each feature's cost in each split, and where its spread comes from."""

from collections import defaultdict

import numpy as np

from mamcr_core.catalogue import stability as say
from mamcr_core.catalogue.figures import UNKNOWN
from mamcr_core.catalogue.wording import sentence
from mamcr_core.charts.chart import Chart
from mamcr_core.charts.feature_rows import MOST_FEATURES, FeatureRows, need_column, use_column
from mamcr_core.charts.labels import hover
from mamcr_core.charts.layout import SideColumn, bars, key, label_axis, percent_axis, scatter
from mamcr_core.charts.palette import GREEN, GREY, INDIGO, INK, PAPER, SKY
from mamcr_core.findings.view import Findings
from mamcr_core.questions.stability import answer

# By whether the cost is over ε. No colour is one of need, which a single split does not settle.
COST_MARKS = {True: ("square", INDIGO), False: ("circle-open", GREY), None: ("line-ew", GREY)}
SOURCE_COLOURS = {"model": (INDIGO, PAPER), "method": (SKY, INK), "split": (GREEN, INK)}  # of a bar, and of its text
LABELLED_FROM = 0.1
MOST_SPLITS_WITH_COUNTS = 6  # more leave no room beside their marks


def split_chart(findings: Findings, *, highlight: str | None = None, most: int = MOST_FEATURES) -> Chart | None:
    """Draws on which side of ε each feature's cost lies in each split. None where there is only one split."""
    if (count := len(findings.evidence.splits)) < 2 or findings.obstacle:
        return None
    rows, has_room = FeatureRows(findings, highlight, most), count <= MOST_SPLITS_WITH_COUNTS
    marks, tallies, traces = defaultdict(list), [], []
    for row, finding in enumerate(rows.shown):
        costs, over = answer.split_costs(findings, finding), answer.over_epsilon(findings, finding)
        tallies.append(f"{sum(over)} of {count}" if over else UNKNOWN)
        for split, use in enumerate(answer.split_uses(findings, finding)):
            cost = say.cost_in_a_split(costs[split], findings.epsilon) if costs else ""
            text = hover(finding.name, f"Split {split + 1}", cost, sentence(use) if use else "")
            marks[over[split] if over else None].append(
                (split, row, text, f" {use.relying}/{use.models}" if use and has_room else "")
            )
    for side, (symbol, colour) in COST_MARKS.items():
        if marks[side]:
            x, y, texts, uses = zip(*marks[side], strict=True)
            marker = {"symbol": symbol, "size": 12, "color": colour, "line": {"width": 2, "color": colour}}
            beside = {"text": list(uses), "textposition": "middle right", "textfont": {"size": 11}, "cliponaxis": False}
            traces.append(key(say.COST_SIDES[side], marker=marker))
            traces.append(scatter(x, y, "markers+text", texts, marker=marker, **beside))
    return rows.chart(
        say.SPLIT_CHART,
        [
            *answer.by_split(findings),
            say.NEED_POOLS_SPLITS,
            say.beside_each_mark(findings.lens.materiality) if has_room else None,
        ],
        traces,
        label_axis([str(split + 1) for split in range(count)], "Split", tickangle=0, range=[-0.3, count - 0.2]),
        row_height=26,
        has_grid=not has_room,
        columns=[SideColumn(say.OVER_COLUMN, tallies, 64), need_column(rows.shown), use_column(findings, rows.shown)],
    )


def spread_chart(findings: Findings, *, highlight: str | None = None, most: int = MOST_FEATURES) -> Chart | None:
    """Draws the parts of each feature's variance that come from the model, the explainer and the split."""
    if (largest := answer.spread_source(findings)) is None:
        return None
    rows, traces = FeatureRows(findings, highlight, most), []
    for source, shares in zip(answer.SOURCES, answer.spread_sources(findings)[rows.positions].T, strict=True):
        if np.isnan(shares).all():
            continue
        name, (colour, ink) = say.SOURCE_WORDS[source].capitalize(), SOURCE_COLOURS[source]
        traces.append(
            bars(
                shares,
                rows.places,
                rows.hovers(say.part_of_spread(name, share) for share in np.nan_to_num(shares)),
                name=name,
                width=0.74,
                marker={"color": colour, "line": {"width": 0}},
                text=[f"{share:.0%}" if share >= LABELLED_FROM else "" for share in shares],
                textposition="inside",
                insidetextanchor="middle",
                textfont={"color": ink, "size": 11},
            )
        )
    xaxis = percent_axis(say.SPREAD_AXIS, range=[0, 1])
    return rows.chart(say.SPREAD_CHART, [largest], traces, xaxis, row_height=26, is_filled=True, barmode="stack")
