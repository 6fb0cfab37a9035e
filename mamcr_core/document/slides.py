"""What a slide holds, before it is laid out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

PlotKind = Literal["bars", "ranges", "columns", "line", "curve"]


@dataclass(frozen=True)
class Plot:
    """A chart's figures. Of `ranges`, the first series only leads up to where each bar starts."""

    kind: PlotKind
    labels: Sequence[Any]  # numbers for a curve, and otherwise text
    series: Mapping[str, Sequence[float | None]]
    value_title: str
    label_title: str = ""
    are_shares: bool = True


@dataclass(frozen=True)
class Slide:
    title: str
    points: Sequence[str]
    notes: str
    plot: Plot | None = None
