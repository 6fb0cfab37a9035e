"""One value or name, as pandas and the libraries may each have spelt it."""

import re
from collections.abc import Sequence
from typing import Any

GIVE_SCORES = "Give a column of its scores instead (--scores)."


def as_number(value: Any) -> float | None:
    """True and False are 1 and 0, also as text."""
    try:
        return float({"true": 1, "false": 0}.get(str(value).strip().lower(), value))
    except (TypeError, ValueError):
        return None


def key_of(value: Any) -> str | float:
    """The same for 1, 1.0, "1" and True."""
    number = as_number(value)
    return str(value).strip() if number is None or number != number else number


def column_named(name: Any, columns: Sequence[str]) -> str:
    """The table's column that a model knows by this name. LightGBM writes a space as an underscore."""
    if name in columns:
        return str(name)
    respelt = {re.sub(r"\s", "_", column).strip("_"): column for column in columns}
    return respelt.get(re.sub(r"\s", "_", str(name)).strip("_"), str(name).strip())
