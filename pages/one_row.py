"""Who the good models select, and one row laid open."""

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from mamcr_core.catalogue import one_row as say
from mamcr_core.dashboard import controls, state
from mamcr_core.dashboard.background import computed, wait_for
from mamcr_core.dashboard.controls import renew
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.dashboard.forms import limits_form, row_form, rule_form
from mamcr_core.dashboard.server.drafts import Upload
from mamcr_core.dashboard.widgets import file_drop, focus_controls, is_admitted
from mamcr_core.errors import InputError
from mamcr_core.evaluation.decisions import RULE_SETTINGS, check_rate
from mamcr_core.findings.rule_facts import selection_rule
from mamcr_core.questions.one_row.adverse import Adverse, adverse_reasons, against_one, favouring_rule
from mamcr_core.questions.one_row.answer import list_facts
from mamcr_core.questions.one_row.changes import smallest_changes
from mamcr_core.questions.one_row.evidence import LISTS
from mamcr_core.questions.one_row.limits import limits_of
from mamcr_core.questions.one_row.lists import Decided, NewRows, decide, new_rows, read_new_file
from mamcr_core.questions.one_row.panel import Panel
from mamcr_core.questions.one_row.reasons import reasons_for
from mamcr_core.questions.one_row.rows import Row, cells, find_rows
from mamcr_core.questions.one_row.section import fired_table, laid_open
from mamcr_core.rashomon.problem import Problem

ROWS_LISTED, WAYS_OFFERED = 200, 3
FORMATS = {
    say.GRID_HEADINGS["row"]: st.column_config.NumberColumn(format="%d"),
    say.GRID_HEADINGS["score"]: st.column_config.NumberColumn(format="%.4g"),
    say.GRID_HEADINGS["share"]: show.percent_column(say.GRID_HEADINGS["share"]),
}


def grid_height(rows: int) -> int:
    """Gives the pixels for a header and at most five rows."""
    return 38 + 35 * min(rows, 5)


def set_rule(**changes: Any) -> None:
    """Runs the audit again under another rule. A saved audit stays as it is, and its rows get a new one."""
    assert audit.problem
    spec = (entry.latest_spec or audit.spec_of_rows()).with_settings(**changes)
    spec.settings.rule_for(audit.problem.dataset)  # refused before a run starts
    if entry.latest_spec:
        state.amend(entry, **changes)
    else:
        state.start(spec)


def receive_rows(name: str, content: bytes) -> None:
    entry.new_rows = Upload(name, content, table=read_new_file(audit.evidence, content, name))


def decided(new: NewRows | None, rate: float | None = None) -> Decided | None:
    """Gives the decisions on a new file's rows, or else on the table's. It gives None while they are being made."""
    work = partial(decide, panel, audit.answers, new, rate=rate)
    return computed(("list", len(panel.fits), new, rate), work, say.ASKING)


def disputed_first(share: np.ndarray, part: str) -> np.ndarray:
    """Gives the positions of the first rows of one part of the list, those nearest to an even vote first."""
    marked = {"some": (share > 0) & (share < 1), "every": share == 1, "none": share == 0}[part]
    return np.flatnonzero(marked)[np.argsort(np.abs(share[marked] - 0.5), kind="stable")][:ROWS_LISTED]


def decisions_on(found: Decided, rows: np.ndarray) -> pd.DataFrame:
    """Gives some rows' ids and votes, under a grid's headings."""
    unshown = ["selected_by", "own"] if found.own is None else ["selected_by"]
    listed = found.frame().iloc[rows].drop(columns=unshown).round({"share": 2})
    return listed.reset_index(drop=True).rename(columns=say.GRID_HEADINGS)


def the_list(found: Decided, problem: Problem) -> None:
    """Draws one part of the list as a grid, in which a click chooses a row."""
    whole, part = found.frame(), controls.tabs(say.PARTS)
    rows, grid = disputed_first(whole.share.to_numpy(), part), controls.shown("listed", owner=findings.whole)

    def choose_clicked(clicked: Any) -> None:
        for place, _ in clicked.selection.cells:
            state.change_detail("row", f"row {found.numbers[rows[place]]}")
            of_the_new_file.pop("row", None)
        renew("listed")  # the order changes with ε, so a selection that stayed would point at another row

    listed = decisions_on(found, rows)
    st.dataframe(
        listed.join(cells(findings, problem.dataset, found.values[rows]), rsuffix=" (feature)"),
        hide_index=True,
        column_config=FORMATS,
        key=grid.key,
        height=grid_height(len(listed)),
        on_select=grid.on_change(choose_clicked),
        selection_mode="single-cell",
        alt=say.LIST_GRID,
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        show.text(say.about_the_grid(ROWS_LISTED), style="quiet")
        show.csv_button(found.frame, "decisions", say.DOWNLOAD_LIST)


def adverse_file(found: Decided, name: str, key: object) -> None:
    """Offers the adverse reasons of all the refused rows, which are worked out once they are asked for."""
    asked = controls.shown(name, owner=findings.whole).edits
    is_on = asked.get("is on", False)
    controls.enter(st.toggle, say.ADVERSE, f"{name}_switch", is_on, lambda on: asked.update({"is on": on}))
    try:
        favouring = favouring_rule(panel, audit.answers.yours) if is_on else None
    except InputError as error:
        show.note(str(error))
        return

    def work(_: object) -> Adverse:
        assert favouring
        return adverse_reasons(panel, found, audit.answers.yours, favouring)

    if favouring and (adverse := computed((name, key), work, say.ADVERSE)):
        show.note(adverse.fact, "warning" if adverse.fact.with_protected else "info")
        show.csv_button(lambda: adverse.frame, name, say.DOWNLOAD_ADVERSE)


def new_file() -> None:
    """Takes a file of new rows, and lists them by rank. A click on one chooses it as the row to look at."""
    file_drop(say.DROP_NEW_FILE, "new_rows", receive_rows)
    upload, rate = entry.new_rows, of_the_new_file.get("rate")
    if upload is None or (table := upload.table) is None:
        return
    new = computed(("new rows", table), lambda _: new_rows(audit.evidence, table), f"Reading {upload.name}")
    if not (new and is_admitted(upload.name, new.checked, say.NO_NEW_LIST, new)):
        return

    def set_rate(share: float | None) -> None:
        check_rate(share)
        of_the_new_file["rate"] = share

    controls.number_or_none(say.NEW_RATE, "new_rate", rate, set_rate, table, width=300, help=say.AT_THE_CUTOFFS)
    if (found := decided(new, rate)) is None:
        return
    first, grid = np.argsort(found.rank)[:ROWS_LISTED], controls.shown("new_listed", owner=(table, rate))

    def choose_clicked(clicked: Any) -> None:
        for place, _ in clicked.selection.cells:
            name = say.row_of_the_file(found.numbers[first[place]], upload.name)
            of_the_new_file["row"] = Row(name, found.values[first[place]])
        renew("new_listed")

    show.text(f"{upload.name}:", *list_facts(findings, found, is_new=True))
    as_given = table.frame.iloc[first].drop(columns=list(found.ids), errors="ignore").astype("string")
    st.dataframe(
        decisions_on(found, first).join(as_given.reset_index(drop=True), rsuffix=" (file)"),
        hide_index=True,
        column_config=FORMATS,
        key=grid.key,
        height=grid_height(len(first)),
        on_select=grid.on_change(choose_clicked),
        selection_mode="single-cell",
        alt=say.NEW_GRID,
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        show.text(say.about_the_new_grid(ROWS_LISTED) if problem else None, style="quiet")
        show.csv_button(found.frame, "new_decisions", say.DOWNLOAD_NEW_LIST)
    adverse_file(found, "new_adverse_reasons", (new, rate))


def turn_to(problem: Problem, row: Row) -> None:
    """Chooses a row by its number, so that a link never holds its id."""
    state.change_detail("row", f"row {problem.dataset.source_rows[row.position] + 1}")


def rows_of_one_id(problem: Problem, rows: dict[str, Row], chosen: Row) -> None:
    """Lists the rows that share an id, and lets the user turn to another of them."""
    label, names = say.rows_with_the_id(len(rows)), {name: name for name in rows}
    controls.select(label, "of_the_id", names, chosen.name, lambda name: turn_to(problem, rows[name]), width=320)
    listed = cells(findings, problem.dataset, np.array([each.values for each in rows.values()]))
    st.dataframe(listed.set_axis(list(rows)), height=grid_height(len(rows)), alt=say.ROWS_OF_THE_ID)


def chosen_row(found: Decided, problem: Problem) -> Row:
    """Draws the controls for choosing or typing a row, and gives that row."""

    def rows_named(typed: str) -> list[Row]:
        return find_rows(problem.dataset, audit.answers.ids, typed)

    def look_up(typed: str) -> None:
        looked_up["rows"] = rows = rows_named(typed)
        turn_to(problem, rows[0])

    if (row := of_the_new_file.get("row")) is not None:
        st.button(say.BACK_TO_THE_TABLE, type="tertiary", on_click=of_the_new_file.pop, args=("row", None))
        return row
    first = [*disputed_first(found.selected.mean(0), "some"), 0][0]
    looked_up = controls.shown("ids", owner=findings.whole).edits
    wanted = state.detail("row") or f"row {found.numbers[first]}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = say.ID_OR_NUMBER if audit.answers.ids else "Its number"
        controls.enter(st.text_input, label, "row", wanted, look_up, width=240, help=say.ABOUT_ROW_NUMBERS)
        is_new = controls.switch(say.TYPE_A_ROW, "new_row")
    try:
        row = rows_named(wanted)[0]
    except InputError as error:
        show.note(str(error))
        st.stop()
    sharing = {each.name: each for each in looked_up.get("rows", ())}
    if len(sharing) > 1 and row.name in sharing:
        rows_of_one_id(problem, sharing, row)
    return row_form.draw(findings, problem, row, entry) if is_new else row


def one_row(problem: Problem, row: Row) -> None:
    """Draws a row's votes and reasons, and the smallest changes that would turn its decision."""
    yours, key = audit.answers.yours, (len(panel.fits), row.name, row.values.tobytes())
    reasons = computed(("reasons", *key), partial(reasons_for, panel, row, yours, lime=True), "Its reasons")
    if reasons is None:
        return
    with suppress(InputError):  # then no row counts as refused
        favouring = favouring_rule(panel, yours)
        if against := computed(("against", *key), lambda _: against_one(panel, row, yours, favouring), "Its reasons"):
            show.note(against, "warning" if against.protected else "info")
    render(laid_open(reasons, focus_controls(findings)))
    show.csv_button(reasons.by_model, "reasons", say.DOWNLOAD_REASONS)
    render([fired_table(reasons)])

    show.heading(say.CHANGE_HEADING)
    try:
        limits = limits_of(
            findings.whole, problem.dataset.features, limits_form.draw(findings, problem.dataset.features)
        )
    except InputError as error:
        show.note(str(error), "error")
        return
    search = partial(smallest_changes, panel, row, limits, yours, ways=WAYS_OFFERED)
    if not limits:
        show.text(say.NAME_WHAT_CAN_CHANGE, style="quiet")
    elif changes := computed(("change", *key, *sorted(limits.items())), search, "Its change"):
        show.paragraphs(each.fact for each in changes)
        show.text(say.NOT_CAUSES, style="quiet")


show.title(*say.TITLE)
audit, entry = state.current_audit(needs_members=True), state.current_entry()
findings, problem = audit.findings, audit.problem
of_the_new_file = controls.shown("new_file", owner=(findings.whole, entry.new_rows)).edits
wait_for(audit, say.COMPARING, LISTS)
try:
    panel = Panel.of(findings, problem)
except InputError as refusal:
    state.stop_with(str(refusal), "data")

show.text(selection_rule(findings))
if problem:
    given = vars(entry.latest_spec.settings) if entry.latest_spec else audit.evidence.about.options
    with st.expander("Change the rule"):
        rule_form.draw(problem.dataset, {name: given.get(name) for name in RULE_SETTINGS}, set_rule, entry.key)
if problem is None:
    show.paragraphs(list_facts(findings))
    new_file()
    state.stop_with(say.NEEDS_ROWS, "data")
if (on_the_table := decided(None)) is None:
    st.stop()
show.paragraphs(list_facts(findings, on_the_table))
the_list(on_the_table, problem)
adverse_file(on_the_table, "adverse_reasons", None)
with st.expander(say.NEW_FILE, expanded=entry.new_rows is not None):
    new_file()
show.heading("One row")
one_row(problem, chosen_row(on_the_table, problem))
