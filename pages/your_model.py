"""Where the user's own fitted model stands among the good models."""

from dataclasses import replace
from functools import partial

import streamlit as st

from mamcr_core.catalogue import own_model as say
from mamcr_core.catalogue.challengers import FITTING
from mamcr_core.catalogue.validation import CURVES, WAIT
from mamcr_core.dashboard import controls, downloads, state
from mamcr_core.dashboard.background import wait_for
from mamcr_core.dashboard.controls import guarded
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.dashboard.server.drafts import Upload
from mamcr_core.dashboard.widgets import file_drop, focus_controls, is_admitted
from mamcr_core.data.choices import Choices
from mamcr_core.data.held_out import read_held_out
from mamcr_core.data.prepare import prepare
from mamcr_core.document.blocks import prose, terms
from mamcr_core.errors import InputError
from mamcr_core.evaluation.held_out_rows import checked_held_out
from mamcr_core.findings.challengers import CHALLENGERS
from mamcr_core.findings.departures import departures
from mamcr_core.options import options_of
from mamcr_core.outlets.validation import validation_html
from mamcr_core.questions.challengers.section import calibration_table, challenger_table
from mamcr_core.questions.own_model.answer import notes
from mamcr_core.questions.own_model.model_files import read_model
from mamcr_core.questions.own_model.section import details
from mamcr_core.questions.weak_spots.evidence import SPOTS
from mamcr_core.run.spec import AuditSpec, Brought


def receive_model(name: str, content: bytes) -> None:
    state.workspace().model_file = read_model(content, name)


def receive_rows(name: str, content: bytes) -> None:
    state.workspace().held_out = Upload(name, content)


def held_out_rows(spec: AuditSpec, upload: Upload) -> AuditSpec | None:
    """Gives the audit's spec with these rows held out, once they have passed the gate."""
    table, choices = spec.table, replace(spec.choices, scores=None)
    try:
        if upload.table is None or upload.options != table.options:  # it was uploaded beside another table
            upload.table, upload.options = read_held_out(upload.content, upload.name, table.asked, table), table.options
        _, checked = checked_held_out(table, choices, upload.table)
    except InputError as error:
        show.note(str(error), "error")
        return None
    if not is_admitted(upload.name, checked, say.CANNOT_JUDGE, checked):
        return None
    show.text(f"✓ {upload.name}: {len(upload.table.frame):,} rows")
    vouched = (name for fault in checked.grave() for name in fault.headings)
    choices = replace(choices, keep=tuple(dict.fromkeys((*choices.keep, *vouched))))
    return AuditSpec(table, choices, spec.settings, Brought(held_out=upload.table))


def place(spec: AuditSpec) -> None:
    """Starts the audit again, with the model that was uploaded."""
    spec.joined()  # rows that do not fit are refused before a run starts
    state.start(replace(spec, brought=replace(spec.brought, model=state.workspace().model_file)))


def uploads(spec: AuditSpec) -> None:
    """Draws the controls for bringing a model with its held-out rows, or a column of its scores."""
    space = state.workspace()
    show.text(say.what_to_bring(spec.table.name))
    left, right = st.columns(2)
    with left:
        file_drop(say.DROP_MODEL, "model_file", receive_model, help=say.HOW_TO_SAVE)
        if space.model_file:
            show.text(f"✓ {space.model_file.name}")
    with right:
        file_drop(say.DROP_ROWS, "held_out_file", receive_rows)
        judged = held_out_rows(spec, space.held_out) if space.held_out else None
    ready = space.model_file is not None and judged is not None
    st.button("Place my model", type="primary", disabled=not ready, on_click=guarded(partial(place, judged or spec)))

    def use_scores(column: str) -> None:
        scored = replace(spec, choices=replace(spec.choices, scores=column), brought=replace(spec.brought, model=None))
        prepare(scored.table, scored.choices)  # a column that cannot be scores is refused before a run starts
        state.start(scored)

    target = spec.table.find(spec.choices.target or "")
    columns = {name: state.words().plain(name) for name in spec.table.columns if name != target}
    controls.select(
        say.PICK_SCORES,
        "scores",
        columns,
        None,
        use_scores,
        state.current_entry().key,
        placeholder="Choose a column",
        help=options_of(Choices)["scores"].help,
        width=420,
    )


def validated() -> None:
    """Draws the findings on the model, the memo and the challengers' files, and then the details."""
    wait_for(audit, WAIT, CHALLENGERS, SPOTS)
    st.html(validation_html(findings))
    with st.container(horizontal=True, vertical_alignment="center"):
        downloads.memo_button(audit, "memo_here", type="primary")
        show.csv_button(lambda: audit.challengers, "challengers")
    render([prose("quiet", notes(findings))])
    downloads.take_a_challenger(audit)
    render([calibration_table(findings), prose("list", departures(findings), CURVES)])
    render([*details(findings, focus_controls(findings)), terms("rashomon set", "reference", "theta", "sampled")])


audit = state.current_audit()
findings, spec = audit.findings, state.current_entry().spec
show.title(*say.TITLE)
if findings.evidence.own_model:
    validated()
    if spec:
        with st.expander("Try another model"):
            uploads(spec)
else:
    if spec:
        uploads(spec)
    else:
        show.note(say.NO_MODEL)
    if not findings.obstacle and controls.switch(say.CHALLENGERS_ALONE, "challengers"):
        wait_for(audit, FITTING, CHALLENGERS)
        render([challenger_table(findings)])
        downloads.take_a_challenger(audit)
with st.container(horizontal=True):
    for stem, label in say.LINKS.items():
        st.page_link(state.page_path(stem), label=label, icon=":material/arrow_forward:")
