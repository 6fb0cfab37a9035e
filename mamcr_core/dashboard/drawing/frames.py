"""The findings' tables as the pages show them. The columns keep the output files' names, and get plain headings."""

from functools import partial
from typing import Any

import pandas as pd

from mamcr_core.charts.labels import cost_label
from mamcr_core.dashboard import state
from mamcr_core.dashboard.drawing import show
from mamcr_core.document.glossary import TERMS
from mamcr_core.findings.verdicts import percent

_SHARES = {
    "lower": ("Lowest θ", "Among all good models, witnesses included."),
    "upper": ("Highest θ", "Among all good models, witnesses included."),
    "median": ("Median θ", TERMS["theta"]),
    "break_even": ("Cost to drop", TERMS["break-even"]),
    "theta": ("Your model's θ", TERMS["theta"]),
    "first_median": ("Median θ, first", None),
    "second_median": ("Median θ, second", None),
    "first_break_even": ("Cost to drop, first", TERMS["break-even"]),
    "second_break_even": ("Cost to drop, second", TERMS["break-even"]),
    "gap": ("Gap", TERMS["gap"]),
}
_HEADINGS = {"reason": "Why", "survives_any_explainer": "Survives"}


def table(frame: pd.DataFrame, name: str, shown: list[str] | None = None, **options: Any) -> Any:
    """The download has every column, and the page those `shown`."""
    columns = {name: show.percent_column(*_SHARES[name]) if name in _SHARES else _heading(name) for name in frame}
    return show.table(frame, name, columns=columns | options.pop("columns", {}), column_order=shown, **options)


def prose(frame: pd.DataFrame, name: str, shown: list[str]) -> None:
    """The same for a table with sentences in it."""
    show.prose_table(pd.DataFrame({_heading(column): _words(frame[column]) for column in shown}))
    show.csv_button(lambda: frame, name)


def _heading(column: str) -> str:
    if column in _SHARES:
        return _SHARES[column][0]
    return _HEADINGS.get(column, column.replace("_", " ").capitalize())


def _words(cells: pd.Series) -> pd.Series:
    if cells.name in _SHARES:
        cost = partial(cost_label, epsilon=state.current_view().lens.epsilon)
        share = cost if str(cells.name).endswith("break_even") else percent
        return cells.map(share, na_action="ignore").where(cells.notna(), "–")
    return cells.map({True: "yes", False: "no"}) if cells.dtype == bool else cells
