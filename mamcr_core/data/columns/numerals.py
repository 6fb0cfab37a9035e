"""Text becomes numbers: decimal commas, thousands separators, currency signs, percentages and units."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mamcr_core.data.columns.spellings import matches, parts, to_floats

LONGEST_UNIT = 13  # letters. A count in the pattern would take ten times as long to compile
_EXPONENT = r"(?:[eE][+-]?\d+)?"
_PLAIN = rf"[+-]?(?:\d+\.?\d*|\.\d+){_EXPONENT}"
_CURRENCY = r"[A-Z]{0,2}\p{Sc}|(?:USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|CNY|Rs\.?|kr\.?)"
_DRESSED = (
    rf"(?P<lead>[-+(]?) ?(?P<currency>(?:{_CURRENCY})?) ?(?P<sign>[-+(]?)"
    rf"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?{_EXPONENT})"
    r" ?(?P<unit>(?:[%‰\p{Sc}]|[°\pL][\pL/.]*[23]?)?)(?P<trail>[-)]?)"
)


def _written_with(decimal: str, separator: str) -> str:
    """Gives the pattern of a number with this decimal mark and this separator of thousands."""
    grouped = rf"[1-9]\d{{0,2}}(?:[{separator}' ]\d{{3}})+|[1-9]\d?(?:[{separator}]\d\d)+[{separator}]\d{{3}}"
    return rf"(?:(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+){_EXPONENT}"


_PATTERNS = {".": _written_with(".", ","), ",": _written_with(",", ".")}


@dataclass(frozen=True)
class Numerals:
    values: np.ndarray  # NaN where a text is no number
    decimal: str | None = None  # the mark that these texts show by themselves, if any
    unsure: str | None = None  # a text such as 1,234 that only the table's decimal mark settled
    unit: str = ""


def read_numbers(texts: pa.Array, decimal: str = ".") -> Numerals:
    """Reads one column's texts as numbers. `decimal` settles those, such as 1,234, that the column itself does not."""
    plain = matches(texts, _PLAIN)
    if plain.all() and decimal == ".":
        return Numerals(to_floats(texts, plain), "." if _shows_point(texts) else None)

    ascii_like = pc.replace_substring(pc.utf8_normalize(texts, "NFKC"), "−", "-")
    ascii_like = pc.replace_substring_regex(ascii_like, r"(\d[.,])[-–—]{1,2}($|[^\d])", r"\100\2")  # the price 120,-
    found = parts(pc.replace_substring(ascii_like, "’", "'"), _DRESSED)
    digits = found["digits"]
    fits = {mark: matches(digits, pattern) for mark, pattern in _PATTERNS.items()}
    only_point, only_comma = fits["."] & ~fits[","], fits[","] & ~fits["."]
    shown = None if only_point.sum() == only_comma.sum() else "." if only_point.sum() > only_comma.sum() else ","
    use_comma = only_comma | (fits[","] & ((shown or decimal) == ","))
    as_point = pc.replace_substring_regex(digits, "[,' ]", "")
    as_comma = pc.replace_substring(pc.replace_substring_regex(digits, "[.' ]", ""), ",", ".")
    readable = (fits["."] | fits[","]) & (np.asarray(pc.utf8_length(found["unit"])) <= LONGEST_UNIT)

    # Numbers in different units cannot be compared, so then only the bare ones are read.
    units = pc.utf8_lower(pc.binary_join_element_wise(found["currency"], found["unit"], pa.scalar("", digits.type)))
    named = {unit.removesuffix("s") or unit for unit in units.filter(pa.array(readable)).unique().to_pylist() if unit}
    bare = matches(units, "")
    # A letter after a few numbers (12b, 5k) is no unit of the whole column.
    stray_letters = matches(units, r"\pL.*").sum() * 2 < readable.sum() and any(unit.isalpha() for unit in named)
    if len(named) > 1 or stray_letters:
        readable &= bare

    values = to_floats(pc.if_else(pa.array(use_comma), as_comma, as_point), readable)
    bracketed = matches(found["lead"], r"\(") | matches(found["sign"], r"\(")
    values[bracketed | matches(found["lead"], "-") | matches(found["sign"], "-") | matches(found["trail"], "-")] *= -1
    either = np.flatnonzero(readable & fits["."] & fits[","] & matches(digits, ".*[.,].*"))
    dressed = np.flatnonzero(readable & ~bare)
    unit = found["currency"][dressed[0]].as_py() + found["unit"][dressed[0]].as_py() if len(dressed) else ""
    return Numerals(values, shown, texts[either[0]].as_py() if len(either) and not shown else None, unit)


def _shows_point(plain: pa.Array) -> bool:
    with_point = plain.filter(pc.match_substring(plain, "."))
    return not matches(with_point, r"[+-]?[1-9]\d{0,2}\.\d{3}").all()
