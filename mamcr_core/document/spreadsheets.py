"""Tables as CSV that is safe to open in a spreadsheet."""

import re
from typing import Any

import pandas as pd

FORMULA = re.compile(r" *(?![-+][0-9.]+\Z)[-=+@\t\r]")  # a label such as -1 is only a number


def to_csv(frame: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = frame.rename(columns=_inert)
    for position, (_, column) in enumerate(frame.items()):
        if not pd.api.types.is_numeric_dtype(column):
            safe.isetitem(position, column.map({cell: _inert(cell) for cell in column.unique()}))
    text = safe.to_csv(index=False, lineterminator="\n")
    return text if text.isascii() else f"\ufeff{text}"  # without this mark, Excel does not read UTF-8


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
