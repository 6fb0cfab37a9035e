"""One value, as pandas and the libraries may each have spelt it."""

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
