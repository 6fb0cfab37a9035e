"""An audit's names as they are shown: under their readable titles, and set off from the prose around them."""

import re
from collections.abc import Iterator
from html import escape
from typing import Any

from mamcr_core.findings.evidence import Evidence

# A column of one of these names cannot be told from the same word in our own sentences.
_OUR_WORDS = re.compile(
    r"a|all|and|at|best|by|chance|class|columns?|cost|effect|error|features?|gap|good|groups?|i[nst]|list|loss|models?"
    r"|no|noise|o[fnr]|one|other|points?|range|rate|rows?|rule|score|set|share|side|split|table|the|to|use|values?"
    r"|when|where|with|yes|[\W\d]+",
    re.IGNORECASE,
)
_TEXTS = {"text", "ticktext", "hovertext", "name"}
_PARTS = {"data", "layout", "annotations", "title"}


class Words:
    def __init__(self, evidence: Evidence | None = None) -> None:
        names = [*evidence.features, evidence.about.target] if evidence else []
        self.titles, self._values = (evidence.about.titles, evidence.about.value_names) if evidence else ({}, {})
        names = sorted((name for name in names if not _OUR_WORDS.fullmatch(name)), key=len, reverse=True)
        either = "|".join(map(re.escape, names)) or "(?!)"
        self._pattern = re.compile(rf"“([^”]*)”|(?<![\w-])({either})(?![\w-])")

    def html(self, text: str) -> str:
        """Safe to put into a page, whatever the names hold."""
        parts = ((escape(part), is_name) for part, is_name in self._parts(text))
        return "".join(f'<b class="mamcr-name">{part}</b>' if is_name else part for part, is_name in parts)

    def plain(self, text: str) -> str:
        return "".join(part for part, _ in self._parts(text))

    def figure(self, part: Any, *, is_text: bool = False) -> Any:
        """A chart's figure, or any part of it, with the titles."""
        if not self.titles:
            return part
        if isinstance(part, dict):
            return {
                key: self.figure(each, is_text=key in _TEXTS) if key in _TEXTS | _PARTS or "axis" in key else each
                for key, each in part.items()
            }
        if isinstance(part, list):
            return [self.figure(each, is_text=is_text) for each in part]
        return self.plain(part) if is_text and isinstance(part, str) else part

    def _parts(self, text: str) -> Iterator[tuple[str, bool]]:
        """Each with whether it is a name. A quoted value is one of the column that was last named."""
        end, values = 0, dict[str, str]()
        for found in self._pattern.finditer(text):
            yield text[end : found.start()], False
            (value, name), end = found.groups(), found.end()
            if value is not None:
                yield f"“{values.get(value, value)}”", False
            else:
                values = self._values.get(name, {})
                yield self.titles.get(name, name), True
        yield text[end:], False


def words_of(evidence: Evidence) -> Words:
    return evidence.memoised("words", Words, evidence)
