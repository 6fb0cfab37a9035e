"""A split's segments side by side."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mamcr_core.catalogue import effects as say_of_curves
from mamcr_core.catalogue import segments as say
from mamcr_core.catalogue.charts import features_shown
from mamcr_core.catalogue.wording import joined
from mamcr_core.charts.chart import Chart
from mamcr_core.charts.curves import curve_figure
from mamcr_core.document import blocks
from mamcr_core.document.blocks import Blocks, Field, Figure, Gallery, PrintedTable, prose
from mamcr_core.facts.thresholds import SMALL_SEGMENT
from mamcr_core.findings.view import Findings
from mamcr_core.questions.question import Focus, Menu, Page, Question
from mamcr_core.questions.segments import answer, measure
from mamcr_core.questions.segments.charts import score_chart
from mamcr_core.questions.segments.evidence import SPLITS, Segment, Split

CELLS_SHOWN = 30  # in a table. The features that differ are shown beyond that


def tables(findings: Findings, split: Split) -> Blocks:
    """Shows need and reliance, with a column for each segment. The features that differ come first."""
    differs, names, about = answer.differing(findings, split), findings.whole.features, findings.whole.about
    shown = sorted(split.features, key=lambda j: j not in differs)[
        : max(CELLS_SHOWN // len(split.segments), len(differs), 1)
    ]

    def heading(item: int | str) -> str:
        return item if isinstance(item, str) else say.feature_cell(names[item], differs=item in differs)

    def need(segment: Segment, item: int | str) -> str:
        if isinstance(item, int):
            return say.need_cell(answer.cost_in(findings, split, segment, item))
        if item is say.ROWS:
            return say.rows_cell(segment.rows, are_few=segment.rows < SMALL_SEGMENT)
        return say.score_cell(answer.score_in(segment))

    def reliance(segment: Segment, j: int) -> str:
        lower, _, upper = answer.reliance_in(findings, split, segment)[split.features.index(j)]
        return f"{lower:.0%} to {upper:.0%}"

    def fields(cell: Callable[[Segment, Any], str]) -> list[Field]:
        cells = (
            Field(say.segment_label(about.shown(each.where)), partial(cell, each), "sentence")
            for each in split.segments
        )
        return [Field("Feature", heading, "name"), *cells]

    full, items = partial(answer.frame, findings, split), [say.ROWS, say.SCORE, *shown]
    footnote = joined(say.ABOUT_NEED, features_shown(len(shown), len(set(names) - {split.column})))
    yield PrintedTable("segments", say.need_title(split.column), fields(need), items, full, footnote)
    yield PrintedTable(
        "segment_reliance", say.reliance_title(split.column), fields(reliance), shown, full, say.ABOUT_RELIANCE
    )


def curves(findings: Findings, split: Split, name: str) -> Blocks:
    """Draws for each leading feature a small chart of each segment that is large enough, all on one scale.

    Among periods, only a feature that changes is drawn, in the two where it differs most.
    """
    about, every = findings.whole.about, answer.curves(findings, split)
    if any(each.where.is_date for each in split.segments):
        ends = {it.feature: (split.segments[it.stronger], split.segments[it.weaker]) for it in split.differences}
        changing = set(ends) & set(answer.differing(findings, split))
        kept = {j: [each for each in every[j] if each[0] in ends[j]] for j in every if j in changing}
        every = {j: drawn for j, drawn in kept.items() if drawn}
    for j, drawn in every.items():
        heights = np.nan_to_num(np.hstack([(curve.lower, curve.upper, curve.observed) for _, curve, _ in drawn]))
        reach, figures = (1.05 * float(heights.min()) - 1e-9, 1.05 * float(heights.max()) + 1e-9), []
        for number, (segment, curve, span) in enumerate(drawn):
            title = say_of_curves.chart_title(span.subject[0], curve.axis.part, about.shown(segment.where))
            figures.append(Figure(f"{name}_{j}_{number}", Chart(title, span, curve_figure(about, curve, reach))))
        yield Gallery(figures)
    yield prose("quiet", [say.ABOUT_THE_CURVES] if every else [])


def side_by_side(findings: Findings, split: Split, name: str = "segment") -> Blocks:
    """Shows all that is known of one split. `name` starts the names of its charts."""
    yield prose("lead", answer.conclusions(findings, split))
    yield blocks.drawn(f"{name}_scores", score_chart(findings, split))
    yield from tables(findings, split)
    yield from curves(findings, split, name)


def section(findings: Findings, focus: Focus) -> Blocks:
    yield prose("plain", answer.suggestion_facts(findings))
    for number, split in enumerate(findings.measured(SPLITS) or (), 1):
        yield from side_by_side(findings, split, f"split_{number}")


def brief(findings: Findings) -> Blocks:
    splits = findings.measured(SPLITS) or ()
    yield prose("plain", [said for split in splits for said in answer.conclusions(findings, split)])
    yield prose("plain", answer.suggestion_facts(findings))


QUESTION = Question(
    say.HEADING,
    Page("segments", say.HEADING, Menu.DECISIONS),
    section,
    brief,
    {"segments": answer.segments},
    measure.STAGES,
    facts=answer.facts,
)
