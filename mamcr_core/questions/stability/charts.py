"""Whether the splits reach the same verdicts, and where each feature's spread comes from."""

import numpy as np

from mamcr_core.charts.chart import Chart
from mamcr_core.charts.feature_rows import MOST_FEATURES, FeatureRows, verdict_column
from mamcr_core.charts.labels import hover
from mamcr_core.charts.layout import SideColumn, bars, figure, label_axis, percent_axis, scatter
from mamcr_core.charts.palette import GREEN, INDIGO, INK, PAPER, SKY, VERDICT_COLOURS, VERDICT_MARKERS
from mamcr_core.findings.verdicts import VERDICTS
from mamcr_core.findings.view import Findings
from mamcr_core.findings.wording import VERDICT_WORDS
from mamcr_core.questions.stability.answer import SOURCES, spread_sources
from mamcr_core.text import out_of

# source: (what varies, its colour, the colour of text on that)
SOURCE_STYLES = {"model": ("Model", INDIGO, PAPER), "method": ("Explainer", SKY, INK), "split": ("Split", GREEN, INK)}
LABELLED_FROM = 0.1


def split_chart(findings: Findings, *, highlight: str | None = None, most: int = MOST_FEATURES) -> Chart | None:
    """None where there is only one split."""
    count = len(findings.evidence.splits)
    if count < 2 or findings.obstacle:
        return None
    rows = FeatureRows(findings, highlight, most)
    verdicts = np.array([finding.split_verdicts for finding in rows.shown])
    traces = []
    for verdict in VERDICTS:
        places, splits = np.nonzero(verdicts == verdict)
        if len(places):
            texts = [
                hover(rows.names[row], f"Split {split + 1}: {VERDICT_WORDS[verdict]}")
                for row, split in zip(places, splits, strict=True)
            ]
            marker = {
                "symbol": VERDICT_MARKERS[verdict],
                "size": 13,
                "color": VERDICT_COLOURS[verdict],
                "line": {"width": 2, "color": VERDICT_COLOURS[verdict]},
            }
            traces.append(scatter(splits, places, "markers", texts, name=VERDICT_WORDS[verdict], marker=marker))
    agreeing = ["–" if f.verdict == "unclear" else f"{f.supporting_splits} of {count}" for f in rows.shown]
    drawn = figure(
        traces,
        106 + 26 * len(rows),
        xaxis=label_axis([str(split + 1) for split in range(count)], "Split", tickangle=0),
        yaxis=rows.axis() | {"showgrid": True},
        shapes=rows.band(),
        columns=[verdict_column(rows.shown), SideColumn("Splits<br>agreeing", agreeing, 70)],
    )
    unanimous = sum(len(set(finding.split_verdicts)) == 1 for finding in findings.features)
    sentence = f"All {count} splits give the same finding on {out_of(unanimous, rows.total, 'feature')}"
    if unanimous < rows.total:
        weakest = min(findings.features, key=lambda f: max(map(f.split_verdicts.count, VERDICTS)))
        sentence += f"; they differ most on {weakest.name}"
    return Chart("Would another split of the rows give the same findings?", rows.told(f"{sentence}."), drawn)


def spread_chart(findings: Findings, *, highlight: str | None = None, most: int = MOST_FEATURES) -> Chart | None:
    parts = spread_sources(findings)
    varying = ~np.isnan(parts).all(1)
    if not varying.any():
        return None
    rows, traces = FeatureRows(findings, highlight, most), []
    for source, shares in zip(SOURCES, parts[rows.positions].T, strict=True):
        if np.isnan(shares).all():
            continue
        name, colour, ink = SOURCE_STYLES[source]
        traces.append(
            bars(
                shares,
                rows.places,
                [
                    hover(feature, f"{name}: {share:.0%} of its spread")
                    for feature, share in zip(rows.names, np.nan_to_num(shares), strict=True)
                ],
                name=name,
                width=0.74,
                marker={"color": colour, "line": {"width": 0}},
                text=[f"{share:.0%}" if share >= LABELLED_FROM else "" for share in shares],
                textposition="inside",
                insidetextanchor="middle",
                textfont={"color": ink, "size": 11},
            )
        )
    drawn = figure(
        traces,
        70 + 26 * len(rows),
        barmode="stack",
        xaxis=percent_axis("Part of the variance in the feature's share", range=[0, 1]),
        yaxis=rows.axis(),
        shapes=rows.outline(),
    )
    leading = np.bincount(np.nanargmax(parts[varying], 1))
    sentence = (
        f"For {out_of(leading.max(), rows.total, 'feature')}, the choice of "
        f"{SOURCE_STYLES[SOURCES[leading.argmax()]][0].lower()} is the largest source of spread."
    )
    return Chart(
        "Does a feature's importance vary with the model, the explainer or the split?", rows.told(sentence), drawn
    )
