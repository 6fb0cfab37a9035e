"""The weak spots as facts and as a data frame."""

import numpy as np
import pandas as pd

from mamcr_core.catalogue.figures import conditions_words
from mamcr_core.facts.fact import Estimate, Fact, Status
from mamcr_core.facts.weak_spots import NoWeakSpot, WeakSpot
from mamcr_core.findings.view import Findings
from mamcr_core.questions.weak_spots.evidence import SPOTS

COLUMNS = [
    *("segment", "rows", "ratio", "ratio_low", "ratio_high", "whose"),
    *("bias", "bias_low", "bias_high", "relative_error", "relative_error_elsewhere"),
]


def spots(findings: Findings) -> list[WeakSpot]:
    """States each weak spot, the worst first."""
    found = findings.measured(SPOTS)
    return [
        WeakSpot(
            subject=tuple(dict.fromkeys(each.column for each in spot.where)),
            estimate=Estimate(*spot.ratio),
            rows=spot.rows,
            where=tuple(map(findings.whole.about.shown, spot.where)),
            misses=spot.misses,
            to_the_best=spot.to_the_best if spot.whose == "own" else None,
        )
        for spot in (found.spots if found else ())
    ]


def facts(findings: Findings) -> list[Fact]:
    """Lists the weak spots, or states that none was found. It is empty if none was looked for."""
    if findings.measured(SPOTS) is None:
        return []
    rows, has_classes = findings.whole.held_out_rows, bool(findings.whole.about.classes)
    return [*spots(findings)] or [NoWeakSpot(status=Status.NOT_FOUND, rows=rows, has_classes=has_classes)]


def weak_spots(findings: Findings) -> pd.DataFrame:
    """Gives a line for each weak spot."""
    found, rows = findings.measured(SPOTS), []
    for spot in found.spots if found else ():
        misses = spot.misses
        bias = (misses.bias.value, misses.bias.low, misses.bias.high) if misses else (np.nan,) * 3
        relative = misses.relative if misses and misses.relative else (np.nan,) * 2
        rows.append((conditions_words(spot.where), spot.rows, *spot.ratio, spot.whose, *bias, *relative))
    return pd.DataFrame(rows, columns=COLUMNS)
