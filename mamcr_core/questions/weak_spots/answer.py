"""The weak spots in sentences and as a data frame."""

import pandas as pd

from mamcr_core.findings.view import Findings
from mamcr_core.questions.weak_spots.evidence import SPOTS, Spot
from mamcr_core.text import counted

COLUMNS = ["segment", "rows", "ratio", "ratio_low", "ratio_high", "whose"]


def times(spot: Spot) -> str:
    return "{:.1f} times ({:.1f} to {:.1f})".format(*spot.ratio)


def sentences(findings: Findings) -> list[str]:
    if (found := findings.measured(SPOTS)) is None:
        return []
    said = [
        f"Where {spot.segment} ({counted(spot.rows, 'row')}), the best model's loss is {times(spot)} that of the other "
        "rows. Every good kind of model does worse there, so the fault lies in the data."
        if spot.whose == "every"
        else f"Where {spot.segment} ({counted(spot.rows, 'row')}), your model's loss is {spot.to_the_best:.1f} times "
        "that of our best model, so the fault lies in your model."
        for spot in found.spots
    ]
    beyond = ", beyond the rows whose outcome is merely in doubt" * bool(findings.whole.about.classes)
    return said or [f"We found no simple segment where the models surely do badly{beyond}."]


def weak_spots(findings: Findings) -> pd.DataFrame:
    found = findings.measured(SPOTS)
    rows = [(spot.segment, spot.rows, *spot.ratio, spot.whose) for spot in (found.spots if found else ())]
    return pd.DataFrame(rows, columns=COLUMNS)
