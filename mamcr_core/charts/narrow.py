"""A figure on a narrow page: what stands beside the plot gives way to it."""

import html
import re
import textwrap

from mamcr_core.charts.chart import literal
from mamcr_core.charts.layout import LINE_HEIGHT, SIDE_NOTE, Part, legend_height

WIDE = 880  # pixels, from which every figure is drawn as it is
LETTER_WIDTH = 6.6
LEAST_PLOT = 340
LABELS_SHARE = 0.3
LINES_A_LABEL = 2


def fitted(figure: Part, width: int) -> Part:
    if width >= WIDE:
        return figure
    layout = dict(figure["layout"])
    margin, labels = dict(layout["margin"]), layout.get("yaxis", {}).get("ticktext", [])
    if width - margin["r"] - label_width(labels) < LEAST_PLOT:
        layout["annotations"] = [note for note in layout["annotations"] if note.get("name") != SIDE_NOTE]
        margin["r"] = 20
    if labels and width - margin["r"] - label_width(labels) < LEAST_PLOT:
        letters = int(LABELS_SHARE * width / LETTER_WIDTH)
        layout["yaxis"] = layout["yaxis"] | {"ticktext": [_folded(label, letters) for label in labels]}
    plot = width - margin["r"] - label_width(layout.get("yaxis", {}).get("ticktext", [])) - 30
    names = [trace["name"] for trace in figure["data"] if "name" in trace]
    taller = max(0, legend_height(names, width) - legend_height(names))
    margin["t"] += taller
    for name in [name for name in layout if name.startswith("xaxis")]:
        start, end = layout[name].get("domain", (0, 1))
        title = layout[name].get("title", {})
        lines = _lines(title.get("text", ""), max(8, int(plot * (end - start) / LETTER_WIDTH)))
        layout[name] = layout[name] | {"title": title | {"text": "<br>".join(lines)}}
        taller += LINE_HEIGHT * max(0, len(lines) - 1) * (name == "xaxis")
    return figure | {"layout": layout | {"margin": margin, "height": layout["height"] + taller}}


def label_width(labels: list[str]) -> float:
    return LETTER_WIDTH * max((len(_plain(line)) for label in labels for line in label.split("<br>")), default=0)


def _plain(marked_up: str) -> str:
    return html.unescape(re.sub("<.*?>", "", marked_up.replace("<br>", " ")))


def _lines(marked_up: str, letters: int) -> list[str]:
    return list(map(literal, textwrap.wrap(_plain(marked_up), letters)))


def _folded(label: str, letters: int) -> str:
    """On two lines. A longer one loses its middle, since names often differ only at their end."""
    if label_width([label]) <= LETTER_WIDTH * letters:
        return label
    plain = _plain(label)
    lines = re.findall(rf".{{1,{letters}}}(?:(?<=[ _.-])|$)|.{{{letters}}}", plain)
    if len(lines) > LINES_A_LABEL:
        rest = plain[letters:]
        lines = [plain[:letters], rest if len(rest) <= letters else f"…{rest[1 - letters :]}"]
    folded = "<br>".join(literal(line.strip()) for line in lines)
    return f"<b>{folded}</b>" if label.startswith("<b>") else folded
