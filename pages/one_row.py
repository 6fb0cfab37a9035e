"""The rows on which good models disagree, and one row laid open."""

from functools import partial
from typing import Any

import streamlit as st

from mamcr_core.dashboard import controls, state
from mamcr_core.dashboard.background import computed
from mamcr_core.dashboard.controls import renew
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.dashboard.widgets import focus_controls
from mamcr_core.errors import InputError
from mamcr_core.findings.view import Findings
from mamcr_core.questions.one_row.answer import Disagreement, RowEvidence, RowFindings, cells, locate
from mamcr_core.questions.one_row.charts import disagreement_sentence
from mamcr_core.questions.one_row.measure import collect_votes, explain_row
from mamcr_core.questions.one_row.section import fired_table, laid_open

ROWS_LISTED = 200
HEADINGS = {
    "row": "Row",
    "dissent": "Models dissenting",
    "majority": "Most predict",
    "spread": "Spread",
    "lowest": "Lowest prediction",
    "highest": "Highest prediction",
    "outcome": "True outcome",
    "models": "Good models",
    "equal_rows": "Equal rows",
}
FORMATS: dict[str, Any] = {
    "row": st.column_config.NumberColumn(format="%d", pinned=True),
    "dissent": show.percent_column(HEADINGS["dissent"], "The share that decide otherwise than the largest group."),
    "equal_rows": st.column_config.NumberColumn(help="Held-out rows with these values and this outcome."),
}


def choose(number: int) -> None:
    state.change_detail("row", str(number))


def disputed_rows(disagreement: Disagreement, findings: Findings) -> None:
    listed, grid = disagreement.table(ROWS_LISTED), controls.shown("disputed", owner=findings.whole)
    if listed.empty:
        return

    def choose_clicked(clicked: Any) -> None:
        for place, _ in clicked.selection.cells:
            choose(int(listed.row[place]))
        renew("disputed")  # the order changes with ε, so a selection that stayed would point at another row

    if (listed.equal_rows == 1).all():
        listed = listed.drop(columns="equal_rows")
    rows = disagreement.votes.rows[disagreement.most_disputed(ROWS_LISTED)]
    frame = listed.rename(columns=HEADINGS).join(
        cells(disagreement.dataset, rows, findings.order), rsuffix=" (feature)"
    )
    show.text("The most disputed rows come first. Click one to look at it.", style="quiet")
    show.table(
        frame,
        "disputed_rows",
        columns={HEADINGS[name]: FORMATS[name] for name in listed.columns if name in FORMATS},
        key=grid.key,
        height=min(178, 38 + 35 * len(frame)),
        on_select=grid.on_change(choose_clicked),
        selection_mode="single-cell",
    )


def one_row(evidence: RowEvidence, findings: Findings) -> None:
    row, dataset = RowFindings(evidence, findings), evidence.dataset
    if not row.records:
        state.stop_with("None of the models that never saw this row is good at this ε. Widen it, in the sidebar.")
    if dataset.task == "multiclass":
        codes, key = range(len(dataset.classes)), controls.shown("towards", row.number, evidence).key
        label = "Explain the probability of"
        towards = beside.selectbox(label, codes, row.towards, dataset.classes.__getitem__, key=key, width=240)
        row = RowFindings(evidence, findings, towards)
    with beside:
        focus = focus_controls(findings)
    render(laid_open(row, focus))
    show.csv_button(row.attribution_table, f"row_{row.number}", "Download each model's values as CSV")
    render([fired_table(row)])


show.title(
    "Would another good model decide this row differently?",
    "Models that score alike overall can still treat one person or case differently.",
)
audit = state.current_audit(needs_rows=True, needs_members=True)
assert audit.problem is not None
problem, findings = audit.problem, audit.findings

votes = computed("votes", lambda control: collect_votes(problem, audit.evidence, control), "Comparing the good models")
if votes is None:
    st.stop()
disagreement = Disagreement(votes, findings)
show.text(disagreement_sentence(disagreement), style="lead")
disputed_rows(disagreement, findings)

numbers = problem.dataset.source_rows[votes.rows] + 1
if not (state.detail("row") or "").removeprefix("-").isdecimal():
    choose(int([*numbers[disagreement.most_disputed(1)], numbers.min()][0]))
number = int((state.detail("row") or "")[:12])
beside = st.container(horizontal=True)
controls.enter(
    beside.number_input,
    "Row",
    "row_number",
    number,
    choose,
    step=1,
    width=160,
    help="Counted from 1 in your table, without its header and blank rows. "
    "Where some split holds the row out, only models that never saw it vote.",
)
try:
    locate(problem.dataset, number)
except InputError as error:
    show.note(str(error))
    st.stop()
if explained := computed(("row", number), partial(explain_row, problem, audit.evidence, number), f"Row {number}"):
    one_row(explained, findings)
