"""Facts of how new rows differ from the table."""

from mamcr_core.facts.fact import Estimate
from mamcr_core.facts.new_rows import CellKind, OddCells


def odd(column, cells, count, rows=500, **more):
    names = {"subject": (column,), "heading": column, "headings": (column,)}
    share = Estimate.exactly(count / rows)
    return OddCells(cells=cells, count=count, rows=rows, estimate=share, is_grave=count > 150, **names, **more)


EXAMPLES = [
    odd("weight", CellKind.OTHER_UNIT, 500, found="lb", expected="kg"),
    odd("signed", CellKind.UNREAD, 310, holds="date", found="12/31/2020"),
    odd("income", CellKind.BLANK, 200, usual=0.02),
    odd("plan", CellKind.NEW_LABELS, 220, found="Fibre optic", expected="Fiber optic"),
    odd("shop", CellKind.NEW_LABEL, 70, found="Kiosk"),
    odd("income", CellKind.ZERO, 200, usual=0.0005),
    odd("age", CellKind.NEGATIVE, 1, rows=1),
    odd("capital gain", CellKind.WILD, 60, rows=75, limit=48_000.0, among_amounts=True),
    odd("age", CellKind.LARGE, 480, limit=90.0, usual=0.0005),
    odd("discount", CellKind.SMALL, 500, limit=1.6, usual=0.01),
    odd("months", CellKind.FRACTION, 440),
    odd("months", CellKind.AT_ODDS, 300, partner="total charges", usual=0.01),
]
