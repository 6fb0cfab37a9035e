"""How the ranges (fig. 8) and the number of good models grow with ε."""

import numpy as np

from mamcr_core.charts.chart import Chart, literal
from mamcr_core.charts.feature_rows import MOST_FEATURES, FeatureRows
from mamcr_core.charts.labels import hover, short_names
from mamcr_core.charts.layout import (
    Part,
    SideColumn,
    area,
    axis,
    figure,
    key,
    numbers,
    percent_axis,
    scatter,
    stroke,
    swatch,
    upright,
)
from mamcr_core.charts.palette import (
    BLUE,
    BROWN,
    GREEN,
    GREY,
    GRID,
    INDIGO,
    OLIVE,
    ORANGE,
    PINK,
    SHADE,
    SKY,
    SLATE,
    VERMILION,
    translucent,
)
from mamcr_core.findings.view import Findings
from mamcr_core.questions.dispersion.answer import Dispersion, dispersion
from mamcr_core.text import counted, percent

EPSILON = "ε: how far a good model may fall behind m*"
CURRENT = stroke(dash="dash", width=2)
FLOOR, STRIP = 0.42, 0.84  # where θ = 0 lies below the middle of a row, and the height of a strip, in rows
HOVER_EVERY = 2
LINE_COLOURS = (BLUE, VERMILION, GREEN, ORANGE, INDIGO, PINK, SKY, OLIVE, BROWN, SLATE)


def dispersion_chart(findings: Findings, *, highlight: str | None = None, most: int = MOST_FEATURES) -> Chart | None:
    """One strip a feature, all on one scale of θ and one axis of ε."""
    curves = dispersion(findings)
    if findings.unexplained or np.isnan(curves.upper).any(1).all():
        return None
    rows = FeatureRows(findings, highlight, most)
    top = max(0.05, float(np.ceil(20 * np.nanmax(curves.upper[:, rows.positions])) / 20))
    floors, widest = rows.places + FLOOR, findings.evidence.about.max_epsilon
    lower, upper, sampled_lower, sampled_upper = (
        floors - STRIP * bound[:, rows.positions] / top
        for bound in (curves.lower, curves.upper, curves.sampled_lower, curves.sampled_upper)
    )
    full, sampled = translucent(BLUE, 0.36), translucent(BLUE, 0.85)
    traces = [
        swatch("Good models found", full),
        swatch("Sampled ones", sampled),
        _frames(floors, widest),
        _bands(curves.epsilons, lower, upper, full),
        _bands(curves.epsilons, sampled_lower, sampled_upper, sampled),
        _readings(rows, curves, (lower + upper) / 2),
        *_break_evens(rows, floors, widest),
        *_epsilon_key(findings),
    ]
    now = ["–" if np.isnan(finding.upper) else f"{finding.lower:.0%} to {finding.upper:.0%}" for finding in rows.shown]
    drawn = figure(
        traces,
        120 + (64 if len(rows) <= 8 else 40) * len(rows),
        xaxis=_epsilon_axis(findings, f"{EPSILON}<br>Each strip shows θ, from 0 at its foot to {top:.0%} at its top"),
        yaxis=rows.axis(),
        shapes=[*rows.band(), *_epsilon_shapes(findings)],
        columns=[SideColumn("Range at<br>this ε", now, 84)],
    )
    return Chart("How do the ranges depend on ε?", rows.told(_dispersion_sentence(findings, curves)), drawn)


def width_chart(findings: Findings, *, highlight: str | None = None) -> Chart | None:
    """As the paper's figure 8: one line a feature, for the length of its range."""
    curves = dispersion(findings)
    if findings.unexplained or np.isnan(curves.upper).any(1).all():
        return None
    rows, widths = FeatureRows(findings, highlight, len(LINE_COLOURS)), curves.upper - curves.lower
    short = short_names(findings.evidence.features)
    lines = [
        scatter(
            curves.epsilons,
            widths[:, j],
            "lines",
            [
                hover(name, f"At ε = {percent(epsilon)}: {percent(width)}") if width >= 0 else ""
                for epsilon, width in zip(curves.epsilons, widths[:, j], strict=True)
            ],
            name=literal(short[j]),
            line=stroke(colour, width=4.5 if name == highlight else 2),
        )
        for name, j, colour in zip(rows.names, rows.positions, LINE_COLOURS, strict=False)
    ]
    drawn = figure(
        lines,
        360,
        xaxis=_epsilon_axis(findings, EPSILON),
        yaxis=percent_axis("Highest θ less lowest", rangemode="tozero"),
        shapes=_epsilon_shapes(findings),
    )
    longest = max(rows.positions, key=lambda j: widths[-1, j])
    sentence = (
        f"At ε = {percent(curves.epsilons[-1])}, {findings.evidence.features[longest]} has the longest range, "
        f"{100 * widths[-1, longest]:.0f} points. The dashed line is the present ε."
    )
    return Chart("How long is each feature's range at each ε?", rows.told(sentence), drawn)


def set_size_chart(findings: Findings) -> Chart | None:
    curves = dispersion(findings)
    if not curves.members.any():
        return None
    texts = [
        hover(counted(count, "good model"), f"at ε = {percent(epsilon)}")
        for epsilon, count in zip(curves.epsilons, curves.members, strict=True)
    ]
    found = scatter(
        curves.epsilons,
        curves.members,
        "lines",
        texts,
        name="Good models found, witnesses included",
        line=stroke(BLUE, width=2.5),
    )
    drawn = figure(
        [found, *_epsilon_key(findings)],
        280,
        xaxis=_epsilon_axis(findings, EPSILON),
        yaxis=axis("Models", rangemode="tozero"),
        shapes=_epsilon_shapes(findings),
    )
    sentence = (
        f"We found {counted(int(findings.members.sum()), 'good model')} at ε = {percent(findings.epsilon)}, of "
        f"{curves.members[-1]:,} at the widest ε, {percent(curves.epsilons[-1])}; this counts what the search found, "
        "not all that exist."
    )
    return Chart("How many good models are there at each ε?", sentence, drawn)


def _frames(floors: np.ndarray, widest: float) -> Part:
    corners = np.tile([0, widest, widest, 0, 0, np.nan], len(floors))
    heights = floors[:, None] - STRIP * np.array([0, 0, 1, 1, 0, np.nan])
    return scatter(corners, heights.ravel(), "lines", line=stroke(GRID, width=1))


def _bands(epsilons: np.ndarray, lower: np.ndarray, upper: np.ndarray, colour: str) -> Part:
    """One closed outline a feature, parted by gaps."""
    known = ~np.isnan(upper).any(1)
    gap = np.full((1, upper.shape[1]), np.nan)
    x = np.concatenate([epsilons[known], epsilons[known][::-1], [np.nan]])
    y = np.concatenate([upper[known], lower[known][::-1], gap]).round(3)
    return scatter(
        np.tile(x, y.shape[1]), y.T.ravel(), "lines", fill="toself", fillcolor=colour, line=stroke(colour, width=1)
    )


def _readings(rows: FeatureRows, curves: Dispersion, middles: np.ndarray) -> Part:
    """An unseen line along each strip, to hover on."""
    steps = [step for step in range(0, len(curves.epsilons), HOVER_EVERY) if not np.isnan(middles[step]).any()]
    texts = [
        hover(
            name,
            f"At ε = {percent(curves.epsilons[i])}: {percent(curves.lower[i, j])} to {percent(curves.upper[i, j])}",
        )
        for name, j in zip(rows.names, rows.positions, strict=True)
        for i in steps
    ]
    return scatter(
        np.tile(curves.epsilons[steps], len(rows)),
        middles[steps].T.ravel(),
        "lines",
        texts,
        line={"width": 0, "color": BLUE},
    )


def _break_evens(rows: FeatureRows, floors: np.ndarray, widest: float) -> list[Part]:
    costs = np.array([finding.break_even for finding in rows.shown])
    traces = []
    for name, symbol, chosen in (
        ("Break-even", "triangle-up", costs <= widest),
        ("Break-even beyond the scale", "triangle-right", costs > widest),
    ):
        if chosen.any():
            texts = [hover(rows.names[row], f"Break-even {percent(costs[row])}") for row in np.flatnonzero(chosen)]
            marker = {"symbol": symbol, "size": 11, "color": VERMILION}
            x = costs[chosen].clip(0, widest)
            traces.append(scatter(x, floors[chosen], "markers", texts, name=name, marker=marker, cliponaxis=False))
    return traces


def _epsilon_axis(findings: Findings, title: str) -> Part:
    widest = findings.evidence.about.max_epsilon
    return percent_axis(title, range=numbers([-0.012 * widest, 1.012 * widest]), showgrid=False, ticks="outside")


def _epsilon_key(findings: Findings) -> list[Part]:
    return [
        key(f"ε = {percent(findings.epsilon)}", line=CURRENT),
        swatch(f"Only noise: below {percent(findings.evidence.noise)}", translucent(GREY, 0.35)),
    ]


def _epsilon_shapes(findings: Findings) -> list[Part]:
    noise = min(findings.evidence.noise, findings.evidence.about.max_epsilon)
    return [area(SHADE, x0=0, x1=numbers(noise), yref="paper", y0=0, y1=1), upright(findings.epsilon, CURRENT)]


def _dispersion_sentence(findings: Findings, curves: Dispersion) -> str:
    evidence, widest = findings.evidence, curves.epsilons[-1]
    first = int(np.flatnonzero(~np.isnan(curves.upper).any(1))[0])
    widths = curves.upper - curves.lower
    j = int((widths[-1] - widths[first]).argmax())
    noise = f"below ε = {percent(evidence.noise)}, luck has a large part in which models count as good."
    if widths[-1, j] - widths[first, j] < 0.005:
        return f"No range widens up to ε = {percent(widest)}; {noise}"
    narrow, wide = (
        f"{curves.lower[i, j]:.0%}–{curves.upper[i, j]:.0%} at ε = {percent(curves.epsilons[i])}" for i in (first, -1)
    )
    return f"The range of {evidence.features[j]} widens most, from {narrow} to {wide}; {noise}"
