"""A chart's figure in the form that Streamlit and the browser draw soonest, since every move of ε draws it afresh."""

import re
from typing import Any

from plotly.basedatatypes import BaseFigure

# In pixels, a little more than most labels need.
LETTER_WIDTH, LABEL_PADDING, AXIS_HEIGHT = 7, 24, 52


class QuickFigure(BaseFigure):
    """Streamlit would rebuild a plain dict as a validated figure; it takes this one's as it is."""

    def __init__(self, figure: dict[str, Any]) -> None:
        self._figure = figure

    def to_dict(self) -> dict[str, Any]:
        layout = self._figure["layout"]
        # The browser writes the theme's colours into the template, so there must be one. It also hands Plotly each
        # figure twice, and a data revision tells Plotly that the second is the same.
        defaults = {"template": {"layout": {}}, "datarevision": 0}
        return self._figure | {"layout": defaults | layout | {"margin": _roomy_margin(layout)}}


def _roomy_margin(layout: dict[str, Any]) -> dict[str, int]:
    """Plotly draws everything a second time if it has to widen a margin for the labels."""
    margin, labels = layout.get("margin", {}), layout.get("yaxis", {}).get("ticktext")
    if not labels or not layout["yaxis"].get("showticklabels", True):
        return margin
    letters = max(len(re.sub("<.*?>", "", line)) for label in labels for line in label.split("<br>"))
    least = {"l": LABEL_PADDING + LETTER_WIDTH * letters, "b": AXIS_HEIGHT}
    return margin | {side: max(margin.get(side, 0), room) for side, room in least.items()}
