"""A split's segments side by side."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mamcr_core.charts.chart import Chart
from mamcr_core.charts.curves import curve_figure
from mamcr_core.document.blocks import Blocks, Field, Figure, Gallery, PrintedTable, Prose, prose
from mamcr_core.findings.directions import change, outcome
from mamcr_core.findings.view import Findings
from mamcr_core.findings.wording import NEED_WORDS
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.questions.segments import answer, measure
from mamcr_core.questions.segments.evidence import SPLITS, Segment, Split

FEATURES_SHOWN = 10
ABOUT_NEED = (
    "Each cost is the share of the best model's gain over guessing, within the segment, that is lost without the "
    "feature. ≠ marks a difference beyond chance."
)
ABOUT_RELIANCE = "The good models' range, as a share of how far shuffling within the segment moves their predictions."
ABOUT_THE_CURVES = (
    "The line is the typical good model, and rings show the observed outcome. Each is set against its segment's mean."
)


def tables(findings: Findings, split: Split) -> Blocks:
    differs, epsilon, names = answer.differing(findings, split), findings.epsilon, findings.whole.features
    shown = list(dict.fromkeys([*differs, *split.features]))[:FEATURES_SHOWN]

    def with_span(figure: float, low: float, high: float) -> str:
        return "–" if np.isnan(figure) else f"{figure:z.0%} ({100 * low:z.0f} to {100 * high:z.0f})"

    def need(segment: Segment, item: int | str) -> str:
        if item == "Rows":
            return f"{segment.rows:,}" + " (few: uncertain)" * (segment.rows < answer.SMALL_SEGMENT)
        if isinstance(item, str):
            return with_span(*segment.score)
        if (cost := answer.cost_in(split, segment, item)) is None:
            return "Uncertain"
        return f"{NEED_WORDS[cost.need(epsilon)]}: {with_span(*np.maximum([cost.gap, cost.low, cost.high], 0))}"

    def reliance(segment: Segment, j: int) -> str:
        lower, _, upper = answer.reliance_in(findings, split, segment)[split.features.index(j)]
        return f"{lower:.0%} to {upper:.0%}"

    def fields(cell: Callable[[Segment, Any], str]) -> list[Field]:
        first = Field(
            "Feature", lambda item: item if isinstance(item, str) else names[item] + " ≠" * (item in differs), "name"
        )
        return [first, *(Field(each.label, partial(cell, each), "sentence") for each in split.segments)]

    left_out = f" Shown: {len(shown)} of {len(names)} features." * (len(shown) < len(names) - 1)
    full, each = partial(answer.frame, findings, split), f"in each segment of {split.column}?"
    items = ["Rows", "Loss of guessing saved", *shown]
    yield PrintedTable("segments", f"What is needed {each}", fields(need), items, full, ABOUT_NEED + left_out)
    yield PrintedTable("segment_reliance", f"What is relied on {each}", fields(reliance), shown, full, ABOUT_RELIANCE)


def curves(findings: Findings, split: Split, name: str) -> Blocks:
    """For each feature, a small chart for each segment that is large enough, all on one scale."""
    about, large = findings.whole.about, [each for each in split.segments if each.rows >= answer.SMALL_SEGMENT]
    every = [part for segment in large for part in segment.curves]
    for j in dict.fromkeys(part.axis.feature for part in every):
        parts = [part for part in every if part.axis.feature == j]
        place = int(np.sum([np.ptp(part.curves[0], axis=0) for part in parts], 0).argmax())
        drawn = [part.curve(findings, split.models, place) for part in parts]
        heights = np.nan_to_num(
            np.concatenate([each for curve in drawn for each in (curve.lower, curve.upper, curve.observed)])
        )
        reach, figures = (1.05 * float(heights.min()) - 1e-9, 1.05 * float(heights.max()) + 1e-9), []
        for number, (part, curve) in enumerate(zip(parts, drawn, strict=True)):
            question = f"How does {findings.whole.features[j]} act where {split.column} is “{part.part}”?"
            said = f"It typically moves {outcome(about, curve.output)} by {change(about, curve.span)}."
            figures.append(Figure(f"{name}_{j}_{number}", Chart(question, said, curve_figure(about, curve, reach))))
        yield Gallery(figures)
    yield prose("quiet", [ABOUT_THE_CURVES] * bool(every))


def side_by_side(findings: Findings, split: Split, name: str = "segment") -> Blocks:
    yield Prose("lead", answer.sentences(findings, split))
    yield from tables(findings, split)
    yield from curves(findings, split, name)


def section(findings: Findings, focus: Focus) -> Blocks:
    yield prose("plain", answer.suggestion_sentences(findings))
    for number, split in enumerate(findings.measured(SPLITS) or (), 1):
        yield from side_by_side(findings, split, f"split_{number}")


def brief(findings: Findings) -> Blocks:
    splits = findings.measured(SPLITS) or ()
    yield prose("plain", [said for split in splits for said in answer.sentences(findings, split)])
    yield prose("plain", answer.suggestion_sentences(findings))


QUESTION = Question(
    "For whom, and when",
    Page("segments", "For whom, and when", Menu.DECISIONS),
    section,
    brief,
    {"segments": answer.segments},
    measure.STAGES,
)
