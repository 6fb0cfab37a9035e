"""How the ranges (fig. 8) and the number of good models grow with ε."""

import numpy as np

from mamcr_core.catalogue import dispersion as say
from mamcr_core.catalogue.charts import EXTREMES, GOOD_MODELS, epsilon_key, span
from mamcr_core.catalogue.figures import UNKNOWN, cost_label
from mamcr_core.charts.chart import Chart
from mamcr_core.charts.feature_rows import MOST_FEATURES, FeatureRows
from mamcr_core.charts.labels import hover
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
from mamcr_core.charts.palette import BLUE, GREY, GRID, LINE_COLOURS, SHADE, VERMILION, translucent
from mamcr_core.findings.view import Findings
from mamcr_core.questions.dispersion.answer import Dispersion, dispersion, good_counts, widest_range
from mamcr_core.text import counted, percent

CURRENT = stroke(dash="dash", width=2)
FLOOR, STRIP = 0.42, 0.84  # where θ = 0 lies below the middle of a row, and the height of a strip, in rows
HOVER_EVERY = 2


def dispersion_chart(findings: Findings, *, highlight: str | None = None, most: int = MOST_FEATURES) -> Chart | None:
    """Draws each feature's range as a strip along ε, all on one scale of θ."""
    if (widening := widest_range(findings, by_growth=True)) is None:
        return None
    rows, curves = FeatureRows(findings, highlight, most), dispersion(findings)
    top = max(0.05, float(np.ceil(20 * np.nanmax(curves.upper[:, rows.positions])) / 20))
    floors = rows.places + FLOOR
    lower, upper, sampled_lower, sampled_upper = (
        floors - STRIP * bound[:, rows.positions] / top
        for bound in (curves.lower, curves.upper, curves.sampled_lower, curves.sampled_upper)
    )
    full, sampled = translucent(BLUE, 0.36), translucent(BLUE, 0.85)
    traces = [
        swatch(GOOD_MODELS, sampled),
        swatch(EXTREMES, full),
        _frames(floors, findings.evidence.about.max_epsilon),
        _bands(curves.epsilons, lower, upper, full),
        _bands(curves.epsilons, sampled_lower, sampled_upper, sampled),
        _readings(rows, curves, (lower + upper) / 2),
        *_costs(findings, rows),
        *_epsilon_key(findings),
    ]
    now = [UNKNOWN if np.isnan(each.upper) else f"{each.lower:.0%} to {each.upper:.0%}" for each in rows.shown]
    return rows.chart(
        say.STRIP_CHART,
        [widening, say.GREY_ZONE],
        traces,
        _epsilon_axis(findings, say.strip_axis(top)),
        row_height=64 if len(rows.shown) <= 8 else 40,
        shapes=_epsilon_shapes(findings),
        columns=[SideColumn(say.RANGE_COLUMN, now, 84)],
    )


def width_chart(findings: Findings, *, highlight: str | None = None) -> Chart | None:
    """Draws a line for the length of each feature's range at each ε, as the paper's figure 8 does."""
    if (longest := widest_range(findings, by_growth=False)) is None:
        return None
    rows, curves, lines = FeatureRows(findings, highlight, len(LINE_COLOURS)), dispersion(findings), []
    lengths = (curves.upper - curves.lower).T[rows.positions]
    for name, label, widths, colour in zip(rows.names, rows.labels, lengths, LINE_COLOURS, strict=False):
        texts = [
            hover(name, f"{say.at(epsilon)}: {percent(width)}") if width >= 0 else ""
            for epsilon, width in zip(curves.epsilons, widths, strict=True)
        ]
        line = stroke(colour, width=4.5 if name == highlight else 2)
        lines.append(scatter(curves.epsilons, widths, "lines", texts, name=label, line=line))
    drawn = _along_epsilon(findings, lines, 360, percent_axis(say.LENGTH_AXIS, rangemode="tozero"))
    return Chart(say.LENGTH_CHART, [longest, say.DASHED_LINE, rows.caption], drawn)


def set_size_chart(findings: Findings) -> Chart | None:
    """Draws the number of good models at each ε."""
    if not (counts := good_counts(findings)):
        return None
    curves = dispersion(findings)
    steps = zip(curves.epsilons, curves.good_models, strict=True)
    texts = [hover(counted(count, "good model"), say.at(epsilon)) for epsilon, count in steps]
    line = scatter(curves.epsilons, curves.good_models, "lines", texts, name=GOOD_MODELS, line=stroke(BLUE, width=2.5))
    drawn = _along_epsilon(findings, [line, *_epsilon_key(findings)], 280, axis("Models", rangemode="tozero"))
    return Chart(say.COUNT_CHART, [*counts, say.ONLY_SAMPLED], drawn)


def _frames(floors: np.ndarray, widest: float) -> Part:
    corners = np.tile([0, widest, widest, 0, 0, np.nan], len(floors))
    heights = floors[:, None] - STRIP * np.array([0, 0, 1, 1, 0, np.nan])
    return scatter(corners, heights.ravel(), "lines", line=stroke(GRID, width=1))


def _bands(epsilons: np.ndarray, lower: np.ndarray, upper: np.ndarray, colour: str) -> Part:
    """Draws a closed outline for each feature, all in one trace."""
    known = ~np.isnan(upper).any(1)
    gap = np.full((1, upper.shape[1]), np.nan)
    x = np.concatenate([epsilons[known], epsilons[known][::-1], [np.nan]])
    y = np.concatenate([upper[known], lower[known][::-1], gap]).round(3)
    return scatter(
        np.tile(x, y.shape[1]), y.T.ravel(), "lines", fill="toself", fillcolor=colour, line=stroke(colour, width=1)
    )


def _readings(rows: FeatureRows, curves: Dispersion, middles: np.ndarray) -> Part:
    """Draws an unseen line along each strip, to hover on."""
    steps = curves.known[::HOVER_EVERY]
    texts = [
        hover(name, span(say.at(curves.epsilons[i]), curves.lower[i, j], curves.upper[i, j]))
        for name, j in zip(rows.names, rows.positions, strict=True)
        for i in steps
    ]
    x = np.tile(curves.epsilons[steps], len(rows.names))
    return scatter(x, middles[steps].T.ravel(), "lines", texts, line={"width": 0, "color": BLUE})


def _costs(findings: Findings, rows: FeatureRows) -> list[Part]:
    """Marks each feature's cost on the foot of its strip: the ε from which a good model can do without it."""
    costs, widest, traces = np.array([each.break_even for each in rows.shown]), findings.whole.about.max_epsilon, []
    for name, way, chosen in ((say.COST_KEY, "up", costs <= widest), (say.FAR_COST_KEY, "right", costs > widest)):
        if len(places := np.flatnonzero(chosen)):
            texts = [hover(rows.names[i], f"{say.COST_KEY}: {cost_label(costs[i], findings.epsilon)}") for i in places]
            x, marker = costs[places].clip(0, widest), {"symbol": f"triangle-{way}", "size": 11, "color": VERMILION}
            traces.append(scatter(x, places + FLOOR, "markers", texts, name=name, marker=marker, cliponaxis=False))
    return traces


def _along_epsilon(findings: Findings, traces: list[Part], height: int, yaxis: Part) -> Part:
    xaxis = _epsilon_axis(findings, say.EPSILON_AXIS)
    return figure(traces, height, xaxis=xaxis, yaxis=yaxis, shapes=_epsilon_shapes(findings))


def _epsilon_axis(findings: Findings, title: str) -> Part:
    widest = findings.evidence.about.max_epsilon
    return percent_axis(title, range=numbers([-0.012 * widest, 1.012 * widest]), showgrid=False, ticks="outside")


def _epsilon_key(findings: Findings) -> list[Part]:
    noise = swatch(say.noise_key(findings.evidence.noise), translucent(GREY, 0.35))
    return [key(epsilon_key(findings.epsilon), line=CURRENT), noise]


def _epsilon_shapes(findings: Findings) -> list[Part]:
    noise = min(findings.evidence.noise, findings.evidence.about.max_epsilon)
    return [area(SHADE, x0=0, x1=numbers(noise), yref="paper", y0=0, y1=1), upright(findings.epsilon, CURRENT)]
