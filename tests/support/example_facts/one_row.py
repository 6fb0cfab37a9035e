from dataclasses import replace

from support.example_facts.effects import LEAVING, PRICE

from mamcr_core.facts.fact import Estimate, Outcome, Status
from mamcr_core.facts.one_row import (
    CasesCaught,
    Cell,
    DisputedRows,
    ModelsAsked,
    OwnList,
    Refusals,
    RowAgainst,
    RowReasons,
    SelectionRule,
    SharedList,
    SmallestChange,
    Vote,
)

exactly = Estimate.exactly
RULE = SelectionRule(estimate=exactly(0.265), outcome=LEAVING, picks_highest=True, source="share")
SHARED = SharedList(estimate=exactly(1095), rows=7043, models=58, length=1869, on_none=4210)
VOTE = Vote(estimate=Estimate(0.44, 0.31, 0.62), models=58, selecting=34, outcome=LEAVING)
MONTHLY, YEARLY = (Cell("contract", label, is_label=True) for label in ("Month-to-month", "One year"))
NEW, SETTLED, NO_CHARGES = Cell("tenure", "2"), Cell("tenure", "24"), Cell("total charges", None)
CHANGE = SmallestChange(models=34, turned=33, steps=((MONTHLY, YEARLY), (NEW, SETTLED)), is_selected=True)

EXAMPLES = [
    RULE,
    replace(RULE, estimate=exactly(0.1), source="rate"),
    replace(RULE, outcome=Outcome("loan", "repaid"), source="own", cutoff=0.7, has_own=True),
    replace(RULE, estimate=exactly(0.5), outcome=PRICE),
    replace(RULE, outcome=PRICE, picks_highest=False, source="cutoff", cutoff=150_000),
    ModelsAsked(models=30, good_models=58),
    SharedList(estimate=exactly(0), rows=20_000, models=12, length=9000, on_none=0, is_sample=True, has_ties=True),
    SHARED,
    DisputedRows(estimate=exactly(1738), swapped=170),
    DisputedRows(estimate=exactly(1), swapped=0),
    DisputedRows(estimate=exactly(0), swapped=0),
    CasesCaught(estimate=Estimate(1162, 1141, 1180), cases=1869),
    CasesCaught(estimate=exactly(40), cases=52, own=38),
    OwnList(estimate=exactly(1869), on_every=1080, on_none=41),
    OwnList(estimate=exactly(12), on_every=0, on_none=0),
    replace(VOTE, truth=Cell("leaving", "no", is_label=True)),
    replace(VOTE, selecting=58, own=0.28),
    replace(VOTE, models=30, selecting=12, is_every_model=False, own=0.55, own_selects=True),
    Vote(estimate=exactly(212_500), models=12, selecting=0, outcome=PRICE, truth=Cell("price", "198,000")),
    RowReasons(reasons=((MONTHLY, 0.13), (NO_CHARGES, -0.1), (NEW, 0.09)), outcome=LEAVING),
    RowReasons(reasons=((Cell("floor area", "54"), -38_000),), outcome=PRICE),
    RowReasons(reasons=((YEARLY, -0.11), (NEW, 0.09)), outcome=LEAVING, is_own=True),
    RowReasons(status=Status.NOT_FOUND, reasons=(), outcome=LEAVING),
    CHANGE,
    SmallestChange(models=58, turned=58, steps=((YEARLY, MONTHLY),), is_selected=False, has_own=True),
    replace(CHANGE, models=1, turned=1, has_own=True),
    replace(CHANGE, models=0, turned=0, has_own=True),
    SmallestChange(status=Status.NOT_FOUND, models=58, is_selected=False),
    SmallestChange(status=Status.NOT_FOUND, models=34, is_selected=True, has_own=True),
    SmallestChange(
        models=34, turned=33, steps=((Cell("amount", "9000"), Cell("amount", "4000")),), is_selected=False, way=2
    ),
    RowAgainst(cells=(Cell("housing", "rent", is_label=True), Cell("age", "24")), is_own=True, protected=("age",)),
    RowAgainst(status=Status.NOT_FOUND, cells=(), is_own=False),
    Refusals(subject=("age",), estimate=exactly(418), rows=1000, is_own=True, with_protected=116),
    Refusals(estimate=exactly(12), rows=40, is_own=False),
]
