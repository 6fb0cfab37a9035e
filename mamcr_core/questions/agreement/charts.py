"""The ranks that the explainers give (figs. 2, 4 and 5), how far they agree (fig. 3), and how they are merged."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from mamcr_core.catalogue import agreement as say
from mamcr_core.charts.chart import Chart, literal
from mamcr_core.charts.feature_rows import MOST_FEATURES, ChartRows, FeatureRows
from mamcr_core.charts.labels import hover
from mamcr_core.charts.layout import LINE_HEIGHT, SideColumn, bars, heatmap, label_axis, note, numbers, percent_axis
from mamcr_core.charts.palette import METHOD_COLOURS, RANK_COLOURS
from mamcr_core.facts.fact import Fact
from mamcr_core.findings.view import Findings
from mamcr_core.questions.agreement import answer
from mamcr_core.text import amount, percent

BAND_ENDS = (1, 2, 3, 5, 10)  # where there are more ranks than colours
PANEL_STEP = 1.07
TEXT_LINE = 15.6  # pixels between the lines of a note, so that each class is named beside its bar
ABOVE = {"yref": "paper", "y": 1, "yanchor": "bottom"}


def rank_bars(
    findings: Findings, *, highlight: str | None = None, most: int = MOST_FEATURES, by_class: bool = False
) -> Chart | None:
    """Draws how often each explainer gives each feature each rank. None where none of them votes."""
    shares = zip(answer.labels(findings), findings.consensus.shares.swapaxes(0, 1), strict=True)
    panels = {label: values for label, values in shares if not np.isnan(values[findings.sampled]).all()}
    if not panels:
        return None
    rows, groups = FeatureRows(findings, highlight, most), _groups(findings, by_class)
    return _ranks(rows, say.RANK_CHART, answer.first_by_explainer(findings), panels, groups)


def merged_rank_bars(
    findings: Findings, *, highlight: str | None = None, most: int = MOST_FEATURES, by_class: bool = False
) -> Chart | None:
    """Draws how often the Borda vote and θ give each feature each rank."""
    if not findings.sampled.any():
        return None
    rows, groups = FeatureRows(findings, highlight, most), _groups(findings, by_class)
    panels = {say.BY_BORDA: findings.consensus.borda, say.BY_THETA: findings.consensus.theta}
    if len(groups) > 1:
        return _ranks(rows, say.CLASS_RANK_CHART, answer.first_by_class(findings), panels, groups)
    return _ranks(rows, say.MERGED_RANK_CHART, answer.first_when_merged(findings), panels, groups)


def top_half_heatmap(findings: Findings, *, highlight: str | None = None, most: int = MOST_FEATURES) -> Chart | None:
    """Draws the share of the good models in which each explainer ranks each feature in the top half."""
    if not findings.sampled.any():
        return None
    rows = FeatureRows(findings, highlight, most)
    shares = answer.top_half_shares(findings)[rows.positions]
    voting = ~np.isnan(shares[0])
    shares, labels = shares[:, voting], list(compress(answer.labels(findings), voting))
    details = [
        [hover(name, say.in_top_half(*cell)) for cell in zip(labels, row, strict=True)]
        for name, row in zip(rows.names, shares, strict=True)
    ]
    cells = heatmap(shares, [[f"{share:.0%}" for share in row] for row in shares], details)
    says, xaxis = [answer.top_half(findings) or say.HOW_TO_READ_TOP_HALF], label_axis(labels, side="top", tickangle=0)
    return rows.chart(say.TOP_HALF_CHART, says, [cells], xaxis, is_filled=True)


def similarity_heatmap(findings: Findings) -> Chart | None:
    """Draws the mean RBO of each pair of explainers. None unless two of them vote."""
    if not findings.sampled.any() or (likeness := answer.likeness(findings)) is None:
        return None
    similarity = answer.explainer_similarity(findings)
    voting = ~np.isnan(similarity.diagonal())
    similarity, labels = similarity[np.ix_(voting, voting)], list(compress(answer.labels(findings), voting))
    np.fill_diagonal(similarity, np.nan)
    texts = [["" if np.isnan(value) else f"{value:.2f}" for value in row] for row in similarity]
    details = [
        [hover(f"{first} and {second}", f"Mean RBO {text}") for second, text in zip(labels, row, strict=True)]
        for first, row in zip(labels, texts, strict=True)
    ]
    cells = heatmap(similarity, texts, details, zmin=min(0.5, likeness.estimate.low))
    xaxis = label_axis(labels, side="top", tickangle=0)
    return ChartRows(labels, labels).chart(say.LIKENESS_CHART, [likeness], [cells], xaxis, row_height=40)


def model_path(
    findings: Findings, model: int, *, highlight: str | None = None, most: int = MOST_FEATURES
) -> Chart | None:
    """Draws the raw values, shares and θ of the model at this position in `Evidence.models`. None if it has no θ."""
    evidence, consensus, labels = findings.evidence, findings.consensus, answer.labels(findings)
    if not 0 <= model < len(evidence.models) or np.isnan(consensus.theta[model]).any():
        return None
    ranked = sorted(findings.features, key=lambda finding: -consensus.theta[model, finding.features[0]])
    rows = FeatureRows(findings, highlight, most, ranked, say.RELIED_ON_BY_IT)
    raw = evidence.models.raw[model][np.ix_(findings.explainer_positions, rows.positions)].T
    shares = consensus.shares[model][:, rows.positions].T
    theta, points = consensus.theta[model, rows.positions], consensus.borda[model, rows.positions]
    texts = [list(map(_raw_over_share, *row)) for row in zip(raw, shares, strict=True)]
    details = [
        [
            hover(name, f"{label} abstains" if np.isnan(share) else say.raw_and_share(label, value, share))
            for label, value, share in zip(labels, *row, strict=True)
        ]
        for name, *row in zip(rows.names, raw, shares, strict=True)
    ]
    merged = bars(
        theta,
        rows.places,
        rows.hovers((f"θ {percent(each)}" for each in theta), (f"{each:g} Borda points" for each in points)),
        xaxis="x2",
        width=0.6,
        marker={"color": METHOD_COLOURS["theta"]},
        text=[f"{value:.0%}" for value in theta],
        textposition="outside",
        cliponaxis=False,
    )
    headings = [
        f"<b>{label}</b><br>{'abstains' if np.isnan(weight) else f'RBO<br>{weight:.2f}'}"
        for label, weight in zip(labels, consensus.similarity[model], strict=True)
    ]
    return rows.chart(
        say.PATH_CHART,
        [answer.leading_feature(findings, model)],
        [heatmap(shares, texts, details, zmax=float(np.nanmax(shares, initial=0.01))), merged],
        label_axis(headings, say.PATH_AXIS, side="top", tickangle=0, tickfont={"size": 11}, domain=[0, 0.8]),
        row_height=38,
        is_filled=True,
        xaxis2=percent_axis(domain=[0.82, 1], anchor="y", visible=False, range=[0, 1.5 * float(theta.max()) or 1]),
        annotations=[note("<b>Merged θ</b>", xref="paper", x=0.82, xanchor="left", **ABOVE)],
    )


def _raw_over_share(raw: float, share: float) -> str:
    if np.isnan(raw):
        return ""
    value = amount(raw, 2 if abs(raw) < 100 else 3)
    return value if np.isnan(share) else f"{value}<br><b>{share:.0%}</b>"


def _groups(findings: Findings, by_class: bool) -> dict[str, np.ndarray]:
    """Marks the good models of each class, or else all of them as one group with no label."""
    return classes if by_class and len(classes := answer.classes(findings)) > 1 else {"": findings.sampled}


def _band_shares(values: np.ndarray, ends: list[int]) -> np.ndarray:
    """Gives, as (features, bands), each band's share of the models that have a vote. All are 0 if none has."""
    voted = values[~np.isnan(values).any(1)]
    return answer.rank_counts(voted, np.array(ends)) / max(len(voted), 1)


def _ranks(
    rows: FeatureRows, question: str, says: Sequence[Fact], panels: dict[str, np.ndarray], groups: dict[str, np.ndarray]
) -> Chart:
    """Stacks each panel's ranks. The panels share one axis, which draws far sooner than an axis for each."""
    total = next(iter(panels.values())).shape[1]
    ends = [*(end for end in (range(1, total) if total <= len(RANK_COLOURS) else BAND_ENDS) if end < total), total]
    starts = [1, *(end + 1 for end in ends[:-1])]
    shares = np.array([[_band_shares(values[marks], ends) for marks in groups.values()] for values in panels.values()])
    shares = shares[:, :, rows.positions]  # (panels, groups, rows, bands)
    offsets = PANEL_STEP * np.arange(len(panels))
    bases = offsets[:, None, None, None] + shares.cumsum(3) - shares
    is_split, row_height = len(groups) > 1, 10.4 + TEXT_LINE * len(groups)
    step, traces = TEXT_LINE / row_height, []
    labels = [[f"{panel}, {group}" if is_split else panel for group in groups] for panel in panels]
    for band, (start, end) in enumerate(zip(starts, ends, strict=True)):
        ranks = f"Rank {start}" if start == end else f"Ranks {start}–{end}"
        cells = np.nonzero(shares[..., band])
        lengths, base = shares[..., band][cells], numbers(bases[..., band][cells])
        texts = [
            hover(rows.names[row], labels[panel][group], say.share_of_models(ranks, share))
            for panel, group, row, share in zip(*cells, lengths, strict=True)
        ]
        marker = {"color": RANK_COLOURS[band], "line": {"width": 0}}
        places, width = cells[2] + step * (cells[1] - (len(groups) - 1) / 2), 0.86 * step if is_split else 0.74
        traces.append(bars(lengths, places, texts, base=base, width=width, name=ranks, marker=marker))
    classes = SideColumn("Class", ["<br>".join(map(literal, groups))] * len(rows.names), 110, stays=True)
    return rows.chart(
        question,
        says,
        traces,
        label_axis([], say.rank_axis(by_class=is_split), range=[0, float(offsets[-1]) + 1]),
        row_height=row_height,
        is_filled=True,
        headroom=LINE_HEIGHT,
        columns=[classes] if is_split else [],
        annotations=[note(f"<b>{label}</b>", x=PANEL_STEP * i + 0.5, **ABOVE) for i, label in enumerate(panels)],
    )
