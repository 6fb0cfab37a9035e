"""One palette for every chart and page, after Okabe and Ito's colour-blind-safe set, legible on light and dark."""

import zlib

from mamcr_core.facts.fact import Needed

BLUE, SKY, GREEN, ORANGE, VERMILION, PINK = "#1F7FC1", "#56B4E9", "#009E73", "#E69F00", "#D55E00", "#CC79A7"
INDIGO, OLIVE, GREY, SLATE = "#7B68D9", "#999933", "#9199A3", "#75818F"
PLUM, CYAN, BROWN, TEAL = "#B03A8F", "#4CCFE0", "#96603D", "#13808C"
INK, PAPER = "#1B232E", "#FFFFFF"  # only for marks and text that lie on a fill of known colour
GRID = "rgba(128,136,148,0.22)"
SHADE = "rgba(128,136,148,0.16)"
HIGHLIGHT = "rgba(240,200,40,0.24)"
CLEAR = "rgba(0,0,0,0)"
_SPARE = ("#44AA99", "#8FAADC", "#B08968", "#CC6677")


class Colours(dict[str, str]):
    """Colours by name. One that is not listed gets a spare colour, the same in every process."""

    def __missing__(self, name: str) -> str:
        return _SPARE[zlib.crc32(name.encode()) % len(_SPARE)]


NEED_COLOURS: dict[Needed | None, str] = {"yes": VERMILION, "close": ORANGE, "no": BLUE, None: GREY}
METHOD_COLOURS = Colours(
    lofo=ORANGE,
    dalex=SKY,
    skater=GREEN,
    shap=PINK,
    sage=INDIGO,
    mdi=OLIVE,
    lime=VERMILION,
    borda=SLATE,
    theta=BLUE,
    mamcr=BLUE,
)
# None is a colour of need, since the range chart shows both.
CLASS_COLOURS = Colours(logistic=INDIGO, additive=TEAL, forest=GREEN, boosting=OLIVE, mlp=PLUM, corels=CYAN, cba=BROWN)
LINE_COLOURS = (BLUE, VERMILION, GREEN, ORANGE, INDIGO, PINK, SKY, OLIVE, BROWN, SLATE)
# From the first rank down, ever lighter; the last fades into the page.
RANK_COLOURS = ("#5E3C9E", "#2F74BD", "#22A39A", "#7CC96B", "#DDE06E", "rgba(145,153,163,0.3)")
HEAT_SCALE = ((0, "#F1F6FB"), (1, "#58A3DB"))  # pale enough for dark text throughout


def translucent(colour: str, opacity: float) -> str:
    """Gives a hexadecimal colour as CSS's rgba."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"
