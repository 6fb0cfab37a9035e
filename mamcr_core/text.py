"""Small phrases that the notices and messages share."""

from collections.abc import Iterable

POSSIBLE_LEAK = "Possible leak"  # starts the notices that are shown beside the conclusions
_LONGEST_QUOTE = 60


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def quoted(text: str) -> str:
    return f"'{text}'" if len(text) <= _LONGEST_QUOTE else f"'{text[:_LONGEST_QUOTE]}…'"


def listed(texts: Iterable[str], most: int = 5) -> str:
    """'a', 'b' and 'c', or the first few and how many more."""
    items = list(texts)
    shown = [quoted(text) for text in items[:most]]
    if len(items) > most:
        shown.append(f"{len(items) - most:,} more")
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)


def number_label(value: float) -> str:
    return f"{value + 0.0:.15g}"
