"""Names and figures as charts print them."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Sequence
from os.path import commonprefix

from mamcr_core.charts.chart import literal
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.findings.evidence import Evidence

LONGEST_LABEL = 28
HOVER_WIDTH = 60
_MERGED = {"borda": "Borda", "theta": "θ", "mamcr": "MAMCR"}


def short_names(names: Sequence[str], longest: int = LONGEST_LABEL) -> list[str]:
    """Shortens names to labels that fit and still differ. Those that would be alike keep the part where they differ."""
    half = longest // 2
    labels = [name if len(name) <= longest else f"{name[:half]}…{name[half + 1 - longest :]}" for name in names]
    alike = defaultdict(list)
    for position, label in enumerate(labels):
        alike[label].append(position)
    for positions in alike.values():
        parting = len(commonprefix([names[position] for position in positions]))  # noqa: RUF071 (not paths)
        for position in positions:
            if len(positions) > 1 and len(names[position]) > longest:
                labels[position] = _around(names[position], parting, longest)
    counts, seen = Counter(labels), Counter[str]()
    for position, label in enumerate(labels):
        if counts[label] > 1:
            seen[label] += 1
            labels[position] = f"{label} ({seen[label]})"
    return labels


def short_titles(evidence: Evidence, longest: int = LONGEST_LABEL) -> list[str]:
    """Gives each feature's readable title, shortened. An outlet could not swap it in for a name that was cut."""
    return short_names([evidence.about.titles.get(name, name) for name in evidence.features], longest)


def _around(name: str, place: int, longest: int) -> str:
    head = longest // 3
    room = longest - head - 2
    start = max(head, min(place - room // 2, len(name) - room))
    return f"{name[:head]}…{name[start : start + room]}{'…' if start + room < len(name) else ''}"


def wrapped(text: str, width: int = HOVER_WIDTH) -> str:
    """Breaks plain text into lines of markup, since Plotly never wraps."""
    return literal(text) if len(text) <= width else "<br>".join(map(literal, textwrap.wrap(text, width)))


def hover(name: str, *lines: str) -> str:
    """Gives the hover text of a name over some lines of plain text. Empty lines are skipped."""
    return "<br>".join([f"<b>{wrapped(name)}</b>", *map(wrapped, filter(None, lines))])


def method_label(name: str) -> str:
    """Gives the label of an explainer, or of a way to merge them."""
    return EXPLAINERS[name].label if name in EXPLAINERS else _MERGED.get(name, name)
