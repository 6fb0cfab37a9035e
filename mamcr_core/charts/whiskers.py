"""Ranges of θ drawn as whiskers: the full range thin, the sampled range bold, and the median."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mamcr_core.charts.labels import hover
from mamcr_core.charts.layout import Part, bars, key, numbers, scatter, segments, stroke, swatch
from mamcr_core.charts.palette import GREY, INK, PAPER, SLATE, translucent
from mamcr_core.findings.view import Findings
from mamcr_core.rashomon.fit import Fit
from mamcr_core.text import counted, percent

MEDIAN = {"symbol": "diamond", "size": 9, "color": PAPER, "line": {"color": INK, "width": 1.2}}
_ORIGINS = {
    "reference": "The reference model",
    "sampled": "A sampled model",
    "without": "A model built without some features",
    "leaning": "A model pushed to the edge of the set",
}
_STEADY: Part = {"unselected": {"marker": {"opacity": 1}}}  # a click on one end must not fade the rest


@dataclass(frozen=True, eq=False)
class Whisker:
    name: str
    feature: int
    place: float
    colour: str
    ends: tuple[int, int]  # the models at the lower and the upper end
    bounds: tuple[float, float]
    sampled: np.ndarray  # each sampled member's θ
    remark: str = ""


def whisker_traces(findings: Findings, whiskers: Sequence[Whisker], thickness: float) -> list[Part]:
    traces = []
    for colour in dict.fromkeys(whisker.colour for whisker in whiskers):
        alike = [whisker for whisker in whiskers if whisker.colour == colour]
        places, (lower, upper) = [w.place for w in alike], np.transpose([w.bounds for w in alike])
        traces.append(segments(lower, upper, places, places, line=stroke(colour)))
    if sampled := [whisker for whisker in whiskers if len(whisker.sampled)]:
        traces += _sampled_traces(sampled, thickness)
    return [*traces, _ends(findings, whiskers)]


def whisker_key() -> list[Part]:
    return [
        key("Typical good model", marker=MEDIAN),
        swatch("Good models trained as usual", translucent(GREY, 0.65)),
        key("Most extreme found", line=stroke(), marker={"color": SLATE, "size": 7}),
    ]


def sampled_key(name: str) -> list[Part]:
    square = {"symbol": "square", "size": 13, "line": {"color": GREY, "width": 1.5}}
    return [
        key(name, marker=square | {"color": translucent(GREY, 0.4)}),
        key("Their middle half", marker=square | {"color": GREY}),
        key("Median", marker=MEDIAN),
    ]


def range_bars(lower: np.ndarray, upper: np.ndarray, places: ArrayLike, colour: str, **options: Any) -> Part:
    marker = {"color": translucent(colour, 0.7), "line": {"color": colour, "width": 1}}
    return bars(upper - lower, places, base=numbers(lower), marker=marker, **options)


def _sampled_traces(whiskers: Sequence[Whisker], thickness: float) -> list[Part]:
    places, colours = [w.place for w in whiskers], [w.colour for w in whiskers]
    quantiles = np.array([np.quantile(whisker.sampled, [0, 0.25, 0.5, 0.75, 1]) for whisker in whiskers])
    least, _, median, _, greatest = quantiles.T
    texts = [
        hover(
            whisker.name,
            f"Median {percent(q[2])}, middle half {percent(q[1])} to {percent(q[3])}",
            f"{counted(len(whisker.sampled), 'sampled model')}: {percent(q[0])} to {percent(q[4])}",
            f"All good models found: {percent(whisker.bounds[0])} to {percent(whisker.bounds[1])}",
            *filter(None, [whisker.remark]),
        )
        for whisker, q in zip(whiskers, quantiles, strict=True)
    ]
    pale = {"color": [translucent(colour, 0.65) for colour in colours], "line": {"color": colours, "width": 1}}
    return [
        bars(greatest - least, places, base=numbers(least), width=thickness, marker=pale, **_STEADY),
        scatter(median, places, "markers", texts, marker=MEDIAN, zorder=2, cliponaxis=False, **_STEADY),
    ]


def _ends(findings: Findings, whiskers: Sequence[Whisker]) -> Part:
    """Clickable: `customdata` is the model's position in `Evidence.models`, then the feature's."""
    records = findings.evidence.models.records
    ends = [(whisker, side) for whisker in whiskers for side in (0, 1)]
    texts = [
        hover(
            whisker.name,
            f"{('Lowest', 'Highest')[side]} reliance: {percent(whisker.bounds[side])}",
            _described(records[whisker.ends[side]], findings.evidence.metric.label),
        )
        for whisker, side in ends
    ]
    return scatter(
        [whisker.bounds[side] for whisker, side in ends],
        [whisker.place for whisker, _ in ends],
        "markers",
        texts,
        customdata=[[whisker.ends[side], whisker.feature] for whisker, side in ends],
        marker={"size": 9, "color": [whisker.colour for whisker, _ in ends], "line": {"width": 0}},
        selected={"marker": {"size": 15}},
        cliponaxis=False,
        **_STEADY,
    )


def _described(record: Fit, metric: str) -> str:
    return f"{_ORIGINS[record.origin]} ({record.name}), {metric} {record.score:.3f}"
