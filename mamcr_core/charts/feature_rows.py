"""Which features a chart shows, one a row, and how they are labelled."""

from collections.abc import Sequence

import numpy as np

from mamcr_core.charts.chart import literal
from mamcr_core.charts.labels import short_names, verdict_label
from mamcr_core.charts.layout import Part, SideColumn, row_band, rows_axis, stroke
from mamcr_core.charts.palette import CLEAR, ORANGE
from mamcr_core.findings.view import Finding, Findings

MOST_FEATURES = 20


def first_rows(names: Sequence[str], highlight: str | None, most: int) -> list[int]:
    """Positions of the first names. The highlighted one takes the last place if it would be left out."""
    places = list(range(min(max(1, most), len(names))))
    if highlight in names[len(places) :]:
        places[-1] = names.index(highlight)
    return places


class FeatureRows:
    """The first features by median θ, or of another ranking, always with the highlighted one."""

    def __init__(
        self,
        findings: Findings,
        highlight: str | None,
        most: int,
        *,
        ranked: list[Finding] | None = None,
        chosen_as: str = "those most relied on",
    ) -> None:
        ranked = ranked or findings.features
        self._chosen_as = chosen_as
        places = first_rows([finding.name for finding in ranked], highlight, most)
        self.shown = [ranked[place] for place in places]
        self._added = places[-1] >= len(places)
        self.total = len(ranked)
        self.names = [finding.name for finding in self.shown]
        self.positions = [finding.features[0] for finding in self.shown]  # in `Evidence.features`
        self.places = np.arange(len(self.shown))
        self.highlighted = self.names.index(highlight) if highlight in self.names else None
        short = short_names(findings.evidence.features)
        self.labels = [literal(short[position]) for position in self.positions]
        if self.highlighted is not None:
            self.labels[self.highlighted] = f"<b>{self.labels[self.highlighted]}</b>"

    def __len__(self) -> int:
        return len(self.shown)

    def axis(self) -> Part:
        return rows_axis(self.labels)

    def band(self) -> list[Part]:
        """The shape behind the highlighted row, if there is one."""
        return [] if self.highlighted is None else [row_band(self.highlighted)]

    def outline(self) -> list[Part]:
        """The same, for rows whose cells would hide a band."""
        return [band | {"fillcolor": CLEAR, "layer": "above", "line": stroke(ORANGE, width=3)} for band in self.band()]

    def told(self, sentence: str) -> str:
        """The sentence, and what is left out."""
        if len(self) == self.total:
            return sentence
        chosen = " and the chosen one" if self._added else ""
        return f"{sentence} Shown: {len(self)} of {self.total} features, {self._chosen_as}{chosen}."


def verdict_column(shown: Sequence[Finding]) -> SideColumn:
    return SideColumn("Finding", [verdict_label(finding.verdict) for finding in shown], 116)
