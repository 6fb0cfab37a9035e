"""How far the explainers agree (fig. 3), and how they are merged."""

import numpy as np

from mamcr_core.charts.chart import Chart
from mamcr_core.charts.feature_rows import MOST_FEATURES, FeatureRows
from mamcr_core.charts.labels import hover, method_label
from mamcr_core.charts.layout import (
    bars,
    figure,
    heatmap,
    label_axis,
    note,
    percent_axis,
    rows_axis,
)
from mamcr_core.charts.palette import METHOD_COLOURS
from mamcr_core.findings.view import Findings
from mamcr_core.questions.agreement.answer import explainer_similarity, top_half_shares
from mamcr_core.text import amount, counted, listing, percent


def top_half_heatmap(findings: Findings, *, highlight: str | None = None, most: int = MOST_FEATURES) -> Chart | None:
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


def model_path(
    findings: Findings, model: int, *, highlight: str | None = None, most: int = MOST_FEATURES
) -> Chart | None:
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
                name,
                f"{label} abstains" if np.isnan(share) else f"{label}: {amount(value, 4)}, a share of {percent(share)}",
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
        98 + 38 * len(rows),
        xaxis=label_axis(
            [f"<b>{label}</b><br>{weight.replace(' ', '<br>')}" for label, weight in zip(labels, weights, strict=True)],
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
    value = amount(raw, 2 if abs(raw) < 100 else 3)
    return value if np.isnan(share) else f"{value}<br><b>{share:.0%}</b>"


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
