"""Small phrases and figures that messages, answers and charts share."""

from collections.abc import Iterable, Sequence
from decimal import Decimal

import numpy as np

NAMES_LISTED = 5
_LONGEST_QUOTE = 60


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def quoted(text: str) -> str:
    return f"'{text}'" if len(text) <= _LONGEST_QUOTE else f"'{text[:_LONGEST_QUOTE]}…'"


def listing(names: Sequence[str], most: int = NAMES_LISTED, conjunction: str = "and") -> str:
    """ "a", "a and b", "a, b and c", or the first few and a count."""
    shown = [*names[: most - 1], f"{len(names) - most + 1:,} more"] if len(names) > most else list(names)
    return f" {conjunction} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def quoted_listing(texts: Iterable[str], most: int = NAMES_LISTED) -> str:
    return listing([quoted(text) for text in texts], most)


def in_one_cell(names: Iterable[str]) -> str:
    """As the output files list names. One that holds a semicolon is quoted, as in CSV."""
    return "; ".join('"' + name.replace('"', '""') + '"' if ";" in name or name[:1] == '"' else name for name in names)


def number_label(value: float) -> str:
    return f"{value + 0.0:.15g}"


def amount(value: float, digits: int = 3) -> str:
    """To so many significant digits, as people write it: 382,000 and 0.0042."""
    rounded = float(f"{value:.{digits}g}") + 0.0
    if rounded and not 1e-6 <= abs(rounded) < 1e15:
        return f"{rounded:g}"
    return f"{Decimal(repr(rounded)).normalize():,f}"


def percent(share: float) -> str:
    return f"{share:z.1%}".replace(".0%", "%")


def percent_beside(share: float, epsilon: float) -> str:
    """With as many digits as it takes to show on which side of ε it lies."""
    if percent(share) != percent(epsilon) or abs(share - epsilon) < 1e-9:
        return percent(share)
    digits = next(digits for digits in range(2, 10) if f"{share:.{digits}%}" != f"{epsilon:.{digits}%}")
    return f"{share:.{digits}%}"


def out_of(count: int, total: int, noun: str) -> str:
    if count == total:
        return f"all {counted(total, noun)}" if total > 1 else f"the one {noun}"
    return f"{f'{count:,}' if count else 'none'} of {counted(total, noun)}"


def lower_first(label: str) -> str:
    """For the middle of a sentence. It leaves CORELS and MyEstimator alone."""
    return label.lower() if label[1:].islower() else label


def printable(text: str) -> str:
    """Blanks control characters, which an Office file cannot hold and a terminal would obey."""
    return "".join(each if each.isprintable() or each == "\n" else " " for each in text)


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves ROC AUC alone."""
    return text[:1].upper() + text[1:]


def date_text(days: float) -> str:
    """Writes days since 1970 as a date, with the time where there is one."""
    return str(np.datetime64(round(days * 86_400), "s")).replace("T", " ").removesuffix(" 00:00:00")
