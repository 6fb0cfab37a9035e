"""Stacked bars of the ranks that the good models give each feature (figs. 2, 4 and 5)."""

from collections import defaultdict

import numpy as np

from mamcr_core.charts.chart import Chart, literal
from mamcr_core.charts.feature_rows import MOST_FEATURES, FeatureRows
from mamcr_core.charts.labels import hover, method_label
from mamcr_core.charts.layout import LINE_HEIGHT, Part, SideColumn, bars, figure, label_axis, note, numbers
from mamcr_core.charts.palette import RANK_COLOURS
from mamcr_core.findings import model_classes
from mamcr_core.findings.view import Findings
from mamcr_core.models.registry import class_label
from mamcr_core.questions.agreement.answer import rank_counts, rankings
from mamcr_core.text import listing, percent

BAND_ENDS = (1, 2, 3, 5, 10)  # where there are more ranks than colours
PANEL_STEP = 1.07
TEXT_LINE = 15.6  # pixels between the lines of a note, so that each class is named beside its bar


def rank_bars(
    findings: Findings, *, highlight: str | None = None, most: int = MOST_FEATURES, by_class: bool = False
) -> Chart | None:
    values = {name: array for name, array in rankings(findings).items() if name in findings.explainers and len(array)}
    if not values:
        return None
    rows = FeatureRows(findings, highlight, most)
    firsts = {method_label(name): _most_often_first(findings, array)[0] for name, array in values.items()}
    sentence = _camps(firsts, "explainers")
    shares = findings.consensus.shares
    panels = {method_label(name): shares[:, findings.explainers.index(name)] for name in values}
    drawn = _rank_figure(rows, panels, _groups(findings, by_class))
    return Chart("How does each explainer rank the features, across the good models?", rows.told(sentence), drawn)


def merged_rank_bars(
    findings: Findings, *, highlight: str | None = None, most: int = MOST_FEATURES, by_class: bool = False
) -> Chart | None:
    if not findings.sampled.any():
        return None
    rows, values = FeatureRows(findings, highlight, most), rankings(findings)
    by_borda, by_theta = (_most_often_first(findings, values[name]) for name in ("borda", "theta"))
    sentence = (
        f"θ puts {by_theta[0]} first in {by_theta[1]:.0%} of the good models sampled; the Borda vote "
        + ("does so" if by_borda[0] == by_theta[0] else f"puts {by_borda[0]} first")
        + f" in {by_borda[1]:.0%}."
    )
    panels = {"By the Borda vote": findings.consensus.borda, "By reliance (θ)": findings.consensus.theta}
    groups = _groups(findings, by_class)
    drawn = _rank_figure(rows, panels, groups)
    if len(groups) == 1:
        return Chart("How do the features rank once the explainers are merged?", rows.told(sentence), drawn)
    theta = findings.consensus.theta
    firsts = {label: _most_often_first(findings, theta[models])[0] for label, models in groups.items()}
    sentence = _camps(firsts, "model classes")
    return Chart("How does each class of good model rank the features?", rows.told(sentence), drawn)


def _groups(findings: Findings, by_class: bool) -> dict[str, np.ndarray]:
    """The sampled members of each class that has any, or all of them as one group with no label."""
    present = {
        class_label(found.name): found.sampled for found in model_classes.by_class(findings) if found.sampled.any()
    }
    return present if by_class and len(present) > 1 else {"": findings.sampled}


def _camps(firsts: dict[str, str], voters: str) -> str:
    backers = defaultdict(list)
    for label, feature in firsts.items():
        backers[feature].append(label)
    camps = sorted(backers.items(), key=lambda camp: -len(camp[1]))
    if len(camps) == 1 and len(firsts) > 1:
        everyone = "Both" if len(firsts) == 2 else f"All {len(firsts)}"
        return f"{everyone} {voters} most often put {camps[0][0]} first."
    parts = "; ".join(f"{feature} by {listing(labels, len(labels))}" for feature, labels in camps)
    return f"Most often put first: {parts}."


def _most_often_first(findings: Findings, values: np.ndarray) -> tuple[str, float]:
    """The feature, and the share of members that rank it first."""
    firsts = rank_counts(values, np.array([1]))[findings.order, 0]
    return findings.features[firsts.argmax()].name, firsts.max() / len(values)


def _band_shares(values: np.ndarray, ends: list[int]) -> np.ndarray:
    """(features, bands), over the models on which the method votes; all 0 if there are none."""
    voted = values[~np.isnan(values).any(1)]
    return rank_counts(voted, np.array(ends)) / len(voted) if len(voted) else np.zeros((values.shape[1], len(ends)))


def _rank_figure(rows: FeatureRows, panels: dict[str, np.ndarray], groups: dict[str, np.ndarray]) -> Part:
    """The panels lie side by side on one axis, which draws far sooner than an axis for each."""
    ends = [*(range(1, rows.total) if rows.total <= len(RANK_COLOURS) else BAND_ENDS)]
    ends = [*(end for end in ends if end < rows.total), rows.total]
    starts = [1, *(end + 1 for end in ends[:-1])]
    # (panels, groups, rows, bands)
    shares = np.array(
        [[_band_shares(values[models], ends) for models in groups.values()] for values in panels.values()]
    )
    shares = shares[:, :, rows.positions]
    offsets = PANEL_STEP * np.arange(len(panels))
    bases = offsets[:, None, None, None] + shares.cumsum(3) - shares
    split, row_height = len(groups) > 1, 10.4 + TEXT_LINE * len(groups)
    step = TEXT_LINE / row_height
    labels, traces = [[f"{panel}, {group}" if split else panel for group in groups] for panel in panels], []
    for band, (start, end) in enumerate(zip(starts, ends, strict=True)):
        ranks = f"Rank {start}" if start == end else f"Ranks {start}–{end}"
        cells = np.nonzero(shares[..., band])
        lengths, base = shares[..., band][cells], numbers(bases[..., band][cells])
        texts = [
            hover(rows.names[row], f"{labels[panel][group]}: {ranks.lower()} in {percent(share)} of models")
            for panel, group, row, share in zip(*cells, lengths, strict=True)
        ]
        marker = {"color": RANK_COLOURS[band], "line": {"width": 0}}
        places, width = cells[2] + step * (cells[1] - (len(groups) - 1) / 2), 0.86 * step if split else 0.74
        traces.append(bars(lengths, places, texts, base=base, width=width, name=ranks, marker=marker))
    whose = "one class's" if split else "all the"
    return figure(
        traces,
        76 + row_height * len(rows),
        headroom=LINE_HEIGHT,
        columns=[SideColumn("Class", ["<br>".join(map(literal, groups))] * len(rows), 110, stays=True)]
        if split
        else [],
        barmode="overlay",
        xaxis=label_axis(
            [], f"Each bar is {whose} good models sampled, divided by the rank given", range=[0, float(offsets[-1]) + 1]
        ),
        yaxis=rows.axis(),
        annotations=[
            note(f"<b>{label}</b>", x=float(offset) + 0.5, yref="paper", y=1, yanchor="bottom")
            for label, offset in zip(panels, offsets, strict=True)
        ],
        shapes=rows.outline(),
    )
