"""How the explainers rank the features, how far they agree, and how they are merged (figs. 2 to 5)."""

from collections import defaultdict

import numpy as np

from mamcr_core.charts.chart import Chart
from mamcr_core.charts.feature_rows import MOST, FeatureRows
from mamcr_core.charts.labels import counted, hover, method_label
from mamcr_core.charts.layout import (
    LINE_HEIGHT,
    Part,
    bars,
    figure,
    heatmap,
    label_axis,
    note,
    numbers,
    percent_axis,
    rows_axis,
)
from mamcr_core.charts.palette import METHOD_COLOURS, RANK_COLOURS
from mamcr_core.findings.agreement import explainer_similarity, rank_counts, rankings, top_half_shares
from mamcr_core.findings.summary import listing
from mamcr_core.findings.verdicts import percent
from mamcr_core.findings.view import Findings

BAND_ENDS = (1, 2, 3, 5, 10)  # where there are more ranks than colours
PANEL_STEP = 1.07


def rank_bars(findings: Findings, *, highlight: str | None = None, most: int = MOST) -> Chart | None:
    values = {name: array for name, array in rankings(findings).items() if name in findings.explainers and len(array)}
    if not values:
        return None
    rows = FeatureRows(findings, highlight, most)
    backers = defaultdict(list)
    for name, array in values.items():
        backers[_most_often_first(findings, array)[0]].append(method_label(name))
    camps = sorted(backers.items(), key=lambda camp: -len(camp[1]))
    if len(camps) == 1 and len(values) > 1:
        sentence = f"All {len(values)} explainers most often put {camps[0][0]} first."
    else:
        firsts = "; ".join(f"{feature} by {listing(labels, len(labels))}" for feature, labels in camps)
        sentence = f"Most often put first: {firsts}."
    drawn = _rank_figure(rows, {method_label(name): array for name, array in values.items()})
    return Chart("How does each explainer rank the features, across the good models?", rows.told(sentence), drawn)


def merged_rank_bars(findings: Findings, *, highlight: str | None = None, most: int = MOST) -> Chart | None:
    if not findings.sampled.any():
        return None
    rows, values = FeatureRows(findings, highlight, most), rankings(findings)
    by_borda, by_theta = (_most_often_first(findings, values[name]) for name in ("borda", "theta"))
    sentence = (
        f"θ puts {by_theta[0]} first in {by_theta[1]:.0%} of the good models sampled; the Borda vote "
        + ("does so" if by_borda[0] == by_theta[0] else f"puts {by_borda[0]} first")
        + f" in {by_borda[1]:.0%}."
    )
    drawn = _rank_figure(rows, {"By the Borda vote": values["borda"], "By reliance (θ)": values["theta"]})
    return Chart("How do the features rank once the explainers are merged?", rows.told(sentence), drawn)


def top_half_heatmap(findings: Findings, *, highlight: str | None = None, most: int = MOST) -> Chart | None:
    if not findings.sampled.any():
        return None
    rows, shares = FeatureRows(findings, highlight, most), top_half_shares(findings)
    voting = ~np.isnan(shares).all(0)
    labels = [method_label(name) for name, votes in zip(findings.explainers, voting, strict=True) if votes]
    shares = shares[:, voting]
    texts = [[f"{share:.0%}" for share in row] for row in shares[rows.positions]]
    details = [
        [
            hover(name, f"{label} puts it in the top half in {text} of models")
            for label, text in zip(labels, row, strict=True)
        ]
        for name, row in zip(rows.names, texts, strict=True)
    ]
    drawn = figure(
        [heatmap(shares[rows.positions], texts, details)],
        56 + 28 * len(rows),
        xaxis=label_axis(labels, side="top", tickangle=0),
        yaxis=rows.axis(),
        shapes=rows.outline(),
    )
    sentence = _top_half_sentence(findings, shares, labels)
    return Chart("How often does each explainer put a feature in the top half?", rows.told(sentence), drawn)


def similarity_heatmap(findings: Findings) -> Chart | None:
    if not findings.sampled.any():
        return None
    similarity = explainer_similarity(findings)
    voting = np.flatnonzero(~np.isnan(similarity.diagonal()))
    similarity, labels = similarity[np.ix_(voting, voting)], [method_label(findings.explainers[i]) for i in voting]
    np.fill_diagonal(similarity, np.nan)
    if np.isnan(similarity).all():
        return None
    texts = [["" if np.isnan(value) else f"{value:.2f}" for value in row] for row in similarity]
    details = [
        [hover(f"{first} and {second}", f"Mean RBO {text}") for second, text in zip(labels, row, strict=True)]
        for first, row in zip(labels, texts, strict=True)
    ]
    drawn = figure(
        [heatmap(similarity, texts, details, zmin=min(0.5, float(np.nanmin(similarity))))],
        56 + 40 * len(labels),
        xaxis=label_axis(labels, side="top", tickangle=0),
        yaxis=rows_axis(labels),
    )
    closest, furthest = (
        f"{listing([labels[i] for i in sorted(divmod(cell, len(labels)))])} (RBO {similarity.flat[cell]:.2f})"
        for cell in (int(np.nanargmax(similarity)), int(np.nanargmin(similarity)))
    )
    sentence = f"{closest} rank the features most alike, and {furthest} least; 1 means the same order."
    if closest == furthest:
        sentence = f"{closest} are as alike as any pair here; 1 means the same order."
    return Chart("How far do the explainers agree with each other?", sentence, drawn)


def model_path(findings: Findings, model: int, *, highlight: str | None = None, most: int = MOST) -> Chart | None:
    """`model` is a position in `Evidence.models`."""
    evidence, consensus = findings.evidence, findings.consensus
    if not 0 <= model < len(evidence.models) or np.isnan(consensus.theta[model]).any():
        return None
    ranked = sorted(findings.features, key=lambda finding: -consensus.theta[model, finding.features[0]])
    rows = FeatureRows(findings, highlight, most, ranked=ranked, chosen_as="those that this model relies on most")
    raw = evidence.models.raw[model][np.ix_(findings.explainer_positions, rows.positions)].T
    shares, similarity = consensus.shares[model][:, rows.positions].T, consensus.similarity[model]
    theta, points = consensus.theta[model, rows.positions], consensus.borda[model, rows.positions]
    labels = [method_label(name) for name in findings.explainers]
    texts = [[_raw_over_share(*cell) for cell in zip(*row, strict=True)] for row in zip(raw, shares, strict=True)]
    details = [
        [
            hover(
                name, f"{label} abstains" if np.isnan(share) else f"{label}: {value:.4g}, a share of {percent(share)}"
            )
            for label, value, share in zip(labels, *row, strict=True)
        ]
        for name, *row in zip(rows.names, raw, shares, strict=True)
    ]
    merged = bars(
        theta,
        rows.places,
        [
            hover(name, f"θ {percent(t)}", f"{p:g} Borda points")
            for name, t, p in zip(rows.names, theta, points, strict=True)
        ],
        xaxis="x2",
        width=0.6,
        marker={"color": METHOD_COLOURS["theta"]},
        text=[f"{value:.0%}" for value in theta],
        textposition="outside",
        cliponaxis=False,
    )
    weights = ["abstains" if np.isnan(value) else f"RBO {value:.2f}" for value in similarity]
    drawn = figure(
        [heatmap(shares, texts, details, zmax=float(np.nanmax(shares, initial=0.01))), merged],
        84 + 38 * len(rows),
        xaxis=label_axis(
            [f"<b>{label}</b><br>{weight}" for label, weight in zip(labels, weights, strict=True)],
            "Each explainer's raw value, and below it the share",
            side="top",
            tickangle=0,
            tickfont={"size": 11},
            domain=[0, 0.8],
        ),
        xaxis2=percent_axis(domain=[0.82, 1], anchor="y", visible=False, range=[0, 1.5 * float(theta.max()) or 1]),
        yaxis=rows.axis(),
        annotations=[
            note("<b>Merged θ</b>", xref="paper", x=0.82, xanchor="left", yref="paper", y=1, yanchor="bottom")
        ],
        shapes=rows.outline(),
    )
    top = ranked[0]
    sentence = (
        f"Model {evidence.models.records[model].name} relies most on {top.name} "
        f"(θ = {consensus.theta[model, top.features[0]]:.0%})"
    )
    if not np.isnan(similarity).all():
        sentence += f"; {_heaviest(labels, similarity)}, being closest to the Borda order"
    return Chart("How do one model's raw values become its θ?", rows.told(f"{sentence}."), drawn)


def _heaviest(labels: list[str], similarity: np.ndarray) -> str:
    closest = [labels[i] for i in np.flatnonzero(np.isclose(similarity, np.nanmax(similarity)))]
    return f"{listing(closest, len(closest))} {'weighs' if len(closest) == 1 else 'weigh'} most"


def _raw_over_share(raw: float, share: float) -> str:
    if np.isnan(raw):
        return ""
    value = f"{raw:,.0f}" if 100 <= abs(raw) < 1e6 else f"{raw:.2g}"
    return value if np.isnan(share) else f"{value}<br><b>{share:.0%}</b>"


def _most_often_first(findings: Findings, values: np.ndarray) -> tuple[str, float]:
    """The feature, and the share of members that rank it first."""
    firsts = rank_counts(values, np.array([1]))[findings.order, 0]
    return findings.features[firsts.argmax()].name, firsts.max() / len(values)


def _rank_figure(rows: FeatureRows, panels: dict[str, np.ndarray]) -> Part:
    """The panels lie side by side on one axis, which draws far sooner than an axis for each."""
    ends = [*(range(1, rows.total) if rows.total <= len(RANK_COLOURS) else BAND_ENDS)]
    ends = [*(end for end in ends if end < rows.total), rows.total]
    starts = [1, *(end + 1 for end in ends[:-1])]
    # (panels, rows, bands)
    shares = np.array([rank_counts(values, np.array(ends))[rows.positions] / len(values) for values in panels.values()])
    offsets = PANEL_STEP * np.arange(len(panels))
    bases = offsets[:, None, None] + shares.cumsum(2) - shares
    labels, traces = list(panels), []
    for band, (start, end) in enumerate(zip(starts, ends, strict=True)):
        ranks = f"Rank {start}" if start == end else f"Ranks {start}–{end}"
        cells = np.nonzero(shares[..., band])
        lengths = shares[..., band][cells]
        texts = [
            hover(rows.names[row], f"{labels[panel]}: {ranks.lower()} in {percent(share)} of models")
            for panel, row, share in zip(*cells, lengths, strict=True)
        ]
        marker = {"color": RANK_COLOURS[band], "line": {"width": 0}}
        base = numbers(bases[..., band][cells])
        traces.append(bars(lengths, cells[1], texts, base=base, width=0.74, name=ranks, marker=marker))
    return figure(
        traces,
        76 + 26 * len(rows),
        headroom=LINE_HEIGHT,
        barmode="overlay",
        xaxis=label_axis(
            [], "Each bar is all the good models sampled, divided by the rank given", range=[0, float(offsets[-1]) + 1]
        ),
        yaxis=rows.axis(),
        annotations=[
            note(f"<b>{label}</b>", x=float(offset) + 0.5, yref="paper", y=1, yanchor="bottom")
            for label, offset in zip(labels, offsets, strict=True)
        ],
        shapes=rows.outline(),
    )


def _top_half_sentence(findings: Findings, shares: np.ndarray, labels: list[str]) -> str:
    names, usually = findings.evidence.features, shares > 0.5
    if len(labels) == 1:
        return f"{labels[0]} usually puts {usually.sum()} of {counted(len(names), 'feature')} in the top half."
    disputed = usually.any(1) & ~usually.all(1)
    if not disputed.any():
        return "The explainers agree on which features are usually in the top half."
    j = int(np.where(disputed, np.ptp(shares, axis=1), -1).argmax())
    high, low = shares[j].argmax(), shares[j].argmin()
    return (
        f"The explainers disagree on {disputed.sum()} of {len(names)} features, most on {names[j]}: top half in "
        f"{shares[j, high]:.0%} of models by {labels[high]}, and in {shares[j, low]:.0%} by {labels[low]}."
    )
