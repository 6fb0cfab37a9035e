"""The chart with a row for each feature, or for each group, set or explainer."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from mamcr_core.catalogue import charts as say
from mamcr_core.catalogue.figures import NEED_WORDS, UNKNOWN
from mamcr_core.catalogue.wording import Said, phrase
from mamcr_core.charts.chart import Chart, literal
from mamcr_core.charts.labels import hover, short_titles
from mamcr_core.charts.layout import LINE_HEIGHT, Part, SideColumn, figure, key, row_band, rows_axis, stroke, upright
from mamcr_core.charts.palette import CLEAR, NEED_COLOURS, ORANGE
from mamcr_core.findings.view import Finding, Findings

MOST_FEATURES = 20
DASHED = stroke(dash="dash")


def first_rows(names: Sequence[str], highlight: str | None, most: int) -> list[int]:
    """Gives the positions of the first names. The highlighted one takes the last place if it would be left out."""
    places = list(range(min(max(1, most), len(names))))
    if highlight in names[len(places) :]:
        places[-1] = names.index(highlight)
    return places


class ChartRows:
    """Picks the first of some ranked names, with the highlighted one, and lays a chart out on them.

    `labels` are their tick labels, as markup. `chosen_as` tells the reader how they were ranked.
    """

    def __init__(
        self,
        names: Sequence[str],
        labels: Sequence[str],
        highlight: str | None = None,
        most: int | None = None,
        chosen_as: str = "",
    ) -> None:
        self.picked = first_rows(names, highlight, len(names) if most is None else most)
        self.names = [names[i] for i in self.picked]
        self.labels = [f"<b>{labels[i]}</b>" if names[i] == highlight else labels[i] for i in self.picked]
        self.places = np.arange(len(self.picked))
        self.caption = say.shown(len(self.picked), len(names), chosen_as, has_added=self.picked[-1] > self.places[-1])
        self._bands = [row_band(place) for place, name in enumerate(self.names) if name == highlight]

    def hovers(self, *lines: Iterable[str]) -> list[str]:
        """Gives each row's hover text: its name, over one line from each of the arguments."""
        return [hover(*parts) for parts in zip(self.names, *lines, strict=True)]

    def chart(
        self,
        question: str,
        says: Iterable[Said | None],
        traces: Sequence[Part],
        xaxis: Part,
        *,
        row_height: float = 28,
        threshold: tuple[str, float] | None = None,
        shapes: Sequence[Part] = (),
        is_filled: bool = False,
        has_grid: bool = False,
        barmode: str = "overlay",
        **layout: Any,
    ) -> Chart:
        """Draws traces whose y is the row's place. Further options, such as `columns`, go to `figure`.

        `threshold` is the name and the place of a dashed line. `is_filled` says that the traces cover the rows, so the
        highlighted one is outlined and not shaded.
        """
        outline = {"fillcolor": CLEAR, "layer": "above", "line": stroke(ORANGE, width=3)} if is_filled else {}
        shapes = [*(band | outline for band in self._bands), *shapes]
        if threshold:
            traces, shapes = [*traces, key(threshold[0], line=DASHED)], [*shapes, upright(threshold[1], DASHED)]
        title = xaxis["title"]["text"]
        height = row_height * len(self.places) + (100 + LINE_HEIGHT * title.count("<br>") if title else 56)
        yaxis = rows_axis(self.labels, showgrid=has_grid)
        drawn = figure(traces, height, xaxis=xaxis, yaxis=yaxis, shapes=shapes, barmode=barmode, **layout)
        return Chart(question, [*says, self.caption], drawn)


class FeatureRows(ChartRows):
    """The rows of an audit's features under their titles, by falling median θ unless they come ranked."""

    def __init__(
        self,
        findings: Findings,
        highlight: str | None,
        most: int,
        ranked: Sequence[Finding] = (),
        chosen_as: str = say.MOST_RELIED_ON,
    ) -> None:
        ranked, titles = ranked or findings.features, short_titles(findings.evidence)
        labels = [literal(titles[each.features[0]]) for each in ranked]
        super().__init__([each.name for each in ranked], labels, highlight, most, chosen_as)
        self.shown = [ranked[i] for i in self.picked]
        self.positions = [each.features[0] for each in self.shown]  # in `Evidence.features`


def need_label(finding: Finding) -> str:
    """Gives the answer on need, after a square of its colour."""
    return f'<span style="color:{NEED_COLOURS[finding.needed]}">■</span> {NEED_WORDS[finding.needed]}'


def need_column(shown: Sequence[Finding]) -> SideColumn:
    return SideColumn(say.NEED_COLUMN, list(map(need_label, shown)), 116)


def use_column(findings: Findings, shown: Sequence[Finding]) -> SideColumn:
    """Gives the column that counts the good models that rely on each feature."""
    cells = [phrase(each.use) if each.use else UNKNOWN for each in shown]
    return SideColumn(say.use_column(findings.lens.materiality), cells, 80)
