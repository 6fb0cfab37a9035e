"""Shows the names of an audit's columns in any text: under their readable titles, and set off from the prose."""

import re
from collections.abc import Callable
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
LONGEST_IN_BRIEF = 56
_TEXTS = {"text", "ticktext", "hovertext", "name", "label"}
_PARTS = {"data", "layout", "annotations", "title", "updatemenus", "buttons"}


class Words:
    """Finds the columns' names in a text. A quoted value and the table's own name are never taken for one."""

    def __init__(self, evidence: Evidence | None = None) -> None:
        names = [*evidence.features, evidence.about.target] if evidence else []
        names += filter(None, map(evidence.given_name, evidence.topics)) if evidence else ()
        self.titles = evidence.about.titles if evidence else {}
        names = sorted((name for name in names if not _OUR_WORDS.fullmatch(name)), key=len, reverse=True)
        table = evidence.about.name if evidence and evidence.about.name not in names else ""
        either, spared = ("|".join(map(re.escape, each)) or "(?!)" for each in (names, filter(None, [table])))
        self._pattern = re.compile(rf"(“[^”]*”|(?<![\w-])(?:{spared})(?![\w-]))|(?<![\w-])({either})(?![\w-])")

    def html(self, text: str) -> str:
        """Gives HTML that is safe to put into a page, whatever the names hold."""
        return self._shown(
            text, lambda name: f'<b class="mamcr-name">{escape(self.titles.get(name, name))}</b>', escape
        )

    def plain(self, text: str) -> str:
        return self._shown(text, lambda name: self.titles.get(name, name))

    def brief(self, text: str) -> str:
        """Gives the titles where there is little room. One that is a sentence of its own is cut short and quoted."""

        def fitted(name: str) -> str:
            title = self.titles.get(name, name)
            if len(title) > LONGEST_IN_BRIEF:
                return f"‘{title[: LONGEST_IN_BRIEF - 1].rstrip()}…’"
            return f"‘{title}’" if title.endswith(("?", ".")) else title

        return self._shown(text, fitted)

    def terminal(self, text: str) -> str:
        """Keeps the names that options take, and quotes those that would run into the sentence."""

        def quoted(found: re.Match[str]) -> str:
            is_clear = not found[2] or re.fullmatch(r"[\w.-]+", found[2]) or text[: found.start()].endswith("'")
            return found[0] if is_clear else f"'{found[2]}'"

        return self._pattern.sub(quoted, text)

    def figure(self, part: Any, *, is_text: bool = False) -> Any:
        """Gives a chart's figure, or any part of it, with the titles."""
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

    def _shown(self, text: str, as_name: Callable[[str], str], as_prose: Callable[[str], str] = str) -> str:
        # The split gives prose, a spared part and a name by turns. Of the last two, one is None.
        parts = enumerate(self._pattern.split(text))
        return "".join((as_name if place % 3 == 2 else as_prose)(part) for place, part in parts if part)


def words_of(evidence: Evidence) -> Words:
    return evidence.memoised("words", Words, evidence)
