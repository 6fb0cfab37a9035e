"""What a question gives to the run and to each outlet."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, NamedTuple

import pandas as pd

from mamcr_core.charts.chart import Chart
from mamcr_core.charts.feature_rows import MOST_FEATURES
from mamcr_core.document.blocks import Blocks, drawn
from mamcr_core.facts.fact import Fact
from mamcr_core.findings.model_classes import by_class
from mamcr_core.findings.view import Findings
from mamcr_core.run.stage import Stage

BARS_ON_A_PAGE = 36


class Menu(StrEnum):
    """The parts of the navigation, in their order."""

    TOP = auto()
    DECISIONS = auto()
    HOW = auto()
    FILES = auto()


class Page(NamedTuple):
    stem: str  # of its file in pages/, and of its address
    title: str
    menu: Menu
    needs_audit: bool = True


@dataclass(frozen=True)
class Focus:
    """What a reader has chosen to see."""

    highlight: str | None = None
    most: int = MOST_FEATURES
    by_class: bool | None = None  # None, where the reader has no switch, for both forms
    in_full: bool = True  # False leaves out what waits until it is asked for

    @property
    def rows(self) -> dict[str, Any]:
        """Gives the arguments of a chart with a row for each feature."""
        return {"highlight": self.highlight, "most": self.most}

    def also_by_class(self, name: str, draw: Callable[..., Chart | None], findings: Findings) -> Blocks:
        """Draws a chart split by model class, where there are several classes and the reader has no switch."""
        classes = sum(bool(found.sampled.any()) for found in by_class(findings)) if self.by_class is None else 0
        if classes > 1:
            yield drawn(f"{name}_by_class", draw(findings, by_class=True, most=max(3, BARS_ON_A_PAGE // classes)))


@dataclass(frozen=True)
class Question:
    """No outlet has a default, so that leaving one out is a decision."""

    heading: str  # in the report
    page: Page
    section: Callable[[Findings, Focus], Blocks] | None  # for the report and the page; None where it needs more input
    brief: Callable[[Findings], Blocks] | None  # for the terminal; its sentences also go into summary.json
    tables: Mapping[str, Callable[[Findings], pd.DataFrame]]  # each is a CSV file, and an attribute of `Audit`
    # All that it states of an audit, each fact once. It works out nothing that waits for `When.IN_FULL`.
    facts: Callable[[Findings], Iterable[Fact]] = field(default=lambda findings: (), kw_only=True)
    stages: tuple[Stage, ...] = ()
    is_appendix: bool = False  # in the report: it shows the method rather than an answer
