"""The findings' tables as the pages show them. The columns keep the output files' names, and get plain headings."""

from typing import Any

import pandas as pd

from mamcr_core.charts.glossary import TERMS
from mamcr_core.dashboard import show

_SHARES = {
    "lower": ("Lowest θ", "Among all good models, witnesses included."),
    "upper": ("Highest θ", "Among all good models, witnesses included."),
    "sampled_lower": ("Lowest sampled θ", TERMS["sampled"]),
    "sampled_upper": ("Highest sampled θ", TERMS["sampled"]),
    "median": ("Median θ", TERMS["theta"]),
    "break_even": ("Cost to drop", TERMS["break-even"]),
    "break_even_error": ("± error", "The sampling error of that cost."),
    "theta": ("Your model's θ", TERMS["theta"]),
    "first_median": ("Median θ, first", None),
    "second_median": ("Median θ, second", None),
    "median_change": ("Change", None),
    "first_break_even": ("Cost to drop, first", TERMS["break-even"]),
    "second_break_even": ("Cost to drop, second", TERMS["break-even"]),
    "gap": ("Gap", TERMS["gap"]),
    "spread_from_model": ("Spread: model", None),
    "spread_from_method": ("Spread: explainer", None),
    "spread_from_split": ("Spread: split", None),
}
_HEADINGS = {"reason": "Why", "survives_any_explainer": "Survives any one going", "member": "Good"}


def table(frame: pd.DataFrame, name: str, shown: list[str] | None = None, **options: Any) -> Any:
    """The download has every column, and the page those `shown`."""
    columns = {
        column: show.percent_column(*_SHARES[column])
        if column in _SHARES
        else _HEADINGS.get(column, column.replace("_", " ").capitalize())
        for column in frame.columns
    }
    return show.table(frame, name, columns=columns | options.pop("columns", {}), column_order=shown, **options)
