"""The ways in which people write "missing", and tests on arrays of text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_SHEET_ERRORS = {"#n/a", "#na", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv", "#wert!"}
UNCALCULATED = "#NO VALUE!"  # what the reader of workbooks puts for a formula whose result is not stored
_SHEET_ERRORS.add(UNCALCULATED.lower())
MISSING = frozenset({"", "?", "n/a", "na", "n.a.", "nan", "nat", "null", "<na>", "\\n", "(blank)", *_SHEET_ERRORS})
# Among labels these can be real answers. Among numbers and dates they cannot.
_PLACEHOLDERS = {"none", "nil", "missing", "unknown", "not available", "not applicable", "n.d.", "nd", "tbd", "??"}
_MARKS = {"-", "--", "---", "–", "—", ".", "..", "...", "*", "_"}
_INFINITIES = {sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "∞")}
MISSING_AMONG_NUMBERS = MISSING | _PLACEHOLDERS | _MARKS | _INFINITIES


def is_among(texts: pa.Array, spellings: frozenset[str]) -> np.ndarray:
    """Marks the texts that are one of these lower-case spellings, in any letter case."""
    return np.array(pc.is_in(pc.utf8_lower(texts), pa.array(sorted(spellings), texts.type)), dtype=bool)


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    """Marks the texts that match a pattern from end to end."""
    return np.array(pc.match_substring_regex(texts, f"^(?:{pattern})$"), dtype=bool)


def parts(texts: pa.Array, pattern: str) -> dict[str, pa.Array]:
    """Gives the named groups of a pattern, which are empty where a text does not match."""
    found = pc.extract_regex(texts, f"^(?:{pattern})$")
    return {field.name: group.fill_null("") for field, group in zip(found.type, found.flatten(), strict=True)}


def to_floats(texts: pa.Array, readable: np.ndarray) -> np.ndarray:
    """Converts the readable texts to numbers, and gives NaN for the others."""
    return np.array(pc.if_else(pa.array(readable), texts, None).cast(pa.float64()), dtype=float)
