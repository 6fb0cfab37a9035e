"""A chart's figure in the form that Streamlit and the browser draw soonest, since every move of ε draws it afresh."""

from typing import Any

from plotly.basedatatypes import BaseFigure

from mamcr_core.charts.narrow import label_width
from mamcr_core.charts.palette import BLUE, CLEAR, GREY, INK, PAPER

TEXT = "rgb(112, 120, 130)"
# In pixels, a little more than most labels need.
LABEL_PADDING, AXIS_HEIGHT = 20, 52
# The browser hands Plotly each figure twice, the second time with its width. These make the two equal.
DRAWN_ONCE = {"datarevision": 0, "autosize": True}
# In place of Streamlit's chart theme, whose template Plotly always takes for a change. style.css gives text of this
# colour the page's own, light or dark; a downloaded image keeps the grey, which is legible on both.
LOOK = {
    "font": {"family": '"Source Sans", sans-serif', "size": 12, "color": TEXT},
    "paper_bgcolor": CLEAR,
    "plot_bgcolor": CLEAR,
    "hoverlabel": {"align": "left", "bgcolor": PAPER, "bordercolor": GREY, "font": {"color": INK}},
    "modebar": {"bgcolor": CLEAR, "color": GREY, "activecolor": BLUE},
}
# The browser would otherwise set these on a chart that it has just drawn, and so draw it again.
CLICKABLE = {"clickmode": "event+select", "dragmode": "pan"}


class QuickFigure(BaseFigure):
    """Streamlit would rebuild a plain dict as a validated figure; it takes this one's as it is."""

    def __init__(self, figure: dict[str, Any], *, clickable: bool = False) -> None:
        self._figure = figure
        self._modes = CLICKABLE if clickable else {}

    def to_dict(self) -> dict[str, Any]:
        layout = self._figure["layout"]
        return self._figure | {"layout": DRAWN_ONCE | layout | LOOK | self._modes | {"margin": _roomy_margin(layout)}}


def _roomy_margin(layout: dict[str, Any]) -> dict[str, int]:
    """Plotly draws everything a second time if it has to widen a margin for the labels."""
    margin, labels = layout.get("margin", {}), layout.get("yaxis", {}).get("ticktext")
    if not labels or not layout["yaxis"].get("showticklabels", True):
        return margin
    least = {"l": LABEL_PADDING + round(label_width(labels)), "b": AXIS_HEIGHT}
    return margin | {side: max(margin.get(side, 0), room) for side, room in least.items()}
