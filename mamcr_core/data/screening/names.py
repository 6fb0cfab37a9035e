"""What a column's name says of it. Only English is understood."""

import re

_ID_WORDS = {"id", "uuid", "guid", "identifier", "rowid", "userid", "customerid"}
_RUN_TOGETHER = re.compile(
    r"^(account|acct|client|cust|customer|emp|employee|loan|member|order|passenger|patient|student)(id|no|num|number)$"
)


def says_id(words: list[str]) -> bool:
    return bool(words) and (words[0] in _ID_WORDS or words[-1] in _ID_WORDS)


def name_words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return re.findall(r"[^\W\d_]+|#", _RUN_TOGETHER.sub(r"\1 \2", spaced))
