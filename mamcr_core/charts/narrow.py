"""A figure on a narrow page: what stands beside the plot gives way to it."""

import html
import re
import textwrap

from mamcr_core.charts.chart import literal
from mamcr_core.charts.layout import LINE_HEIGHT, NARROWEST, SIDE_NOTE, Part, legend_height

WIDE = 880  # pixels, from which every figure is drawn as it is
LETTER_WIDTH = 6.6
LEAST_PLOT = 340
LABELS_SHARE = 0.3
LINES_A_LABEL = 3


def fitted(figure: Part, width: int) -> Part:
    """Gives a figure that fits a page of this many pixels: it drops side columns, then folds labels and titles."""
    if width >= WIDE or "margin" not in figure["layout"]:
        return figure
    layout = figure["layout"] | {"margin": dict(figure["layout"]["margin"])}
    notes = layout.get("annotations", [])
    if _plot_width(layout, width) < LEAST_PLOT and any(note.get("name") == SIDE_NOTE for note in notes):
        layout["annotations"] = [note for note in notes if note.get("name") != SIDE_NOTE]
        layout["margin"]["r"] = 20
    if _plot_width(layout, width) < LEAST_PLOT:
        _fold_labels(layout, width)
    _wrap_titles(layout, _plot_width(layout, width))
    names = [trace["name"] for trace in figure["data"] if "name" in trace]
    taller = legend_height(names, min(width, NARROWEST)) - legend_height(names)
    layout["margin"]["t"] += taller
    return figure | {"layout": layout | {"height": layout["height"] + taller}}


def _labelled(layout: Part) -> dict[str, list[str]]:
    return {name: layout[name]["ticktext"] for name in ("yaxis", "yaxis2") if layout.get(name, {}).get("ticktext")}


def _plot_width(layout: Part, width: int) -> float:
    return width - layout["margin"]["r"] - sum(map(label_width, _labelled(layout).values()))


def _fold_labels(layout: Part, width: int) -> None:
    axes = _labelled(layout)
    share = LABELS_SHARE if len(axes) == 1 and layout["margin"]["r"] <= 20 else LABELS_SHARE * 0.8
    for name, labels in axes.items():
        folded = [_folded(label, int(share * width / LETTER_WIDTH)) for label in labels]
        layout[name] = layout[name] | {"ticktext": folded, "ticklabelstandoff": 2}
        if folded != labels:
            row = LINE_HEIGHT * max(label.count("<br>") + 1 for label in folded)
            layout["height"] = max(layout["height"], layout["margin"]["t"] + 70 + row * len(labels))


def _wrap_titles(layout: Part, plot_width: float) -> None:
    for name in [name for name in layout if name.startswith("xaxis") and "title" in layout[name]]:
        axis, (start, end) = layout[name], layout[name].get("domain", (0, 1))
        room = plot_width * (end - start)
        lines = _lines(axis["title"]["text"], max(8, int(room / LETTER_WIDTH)))
        layout[name] = axis | {"title": axis["title"] | {"text": "<br>".join(lines)}, "nticks": 3 + int(room // 70)}
        layout["height"] += LINE_HEIGHT * max(0, len(lines) - 1) if name == "xaxis" else 0


def label_width(labels: list[str]) -> float:
    """Estimates the pixels that the longest line of these labels takes."""
    return LETTER_WIDTH * max((len(_plain(line)) for label in labels for line in label.split("<br>")), default=0)


def _plain(marked_up: str) -> str:
    return html.unescape(re.sub("<.*?>", "", marked_up.replace("<br>", " ")))


def _lines(marked_up: str, letters: int) -> list[str]:
    return list(map(literal, textwrap.wrap(_plain(marked_up), letters)))


def _folded(label: str, letters: int) -> str:
    """Folds a label onto a few lines. A longer one loses its middle, since names often differ only at their end."""
    if label_width([label]) <= LETTER_WIDTH * letters:
        return label
    plain = _plain(label)
    lines = re.findall(rf".{{1,{letters}}}(?:(?<=[ _.-])|(?= )|$)|.{{{letters}}}", plain)
    if len(lines) > LINES_A_LABEL:
        lines = [*lines[: LINES_A_LABEL - 1], f"…{plain[1 - letters :]}"]
    folded = "<br>".join(literal(line.strip()) for line in lines)
    return f"<b>{folded}</b>" if label.startswith("<b>") else folded
