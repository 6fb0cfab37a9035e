"""Where the user's own fitted model stands among the good models."""

from dataclasses import replace
from functools import partial

import streamlit as st

from mamcr_core.dashboard import controls, state
from mamcr_core.dashboard.controls import guarded
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.dashboard.server.drafts import Upload
from mamcr_core.dashboard.widgets import file_drop, focus_controls, is_admitted
from mamcr_core.data.choices import Choices
from mamcr_core.data.held_out import read_held_out
from mamcr_core.data.prepare import prepare
from mamcr_core.document.blocks import terms
from mamcr_core.errors import InputError
from mamcr_core.evaluation.held_out_rows import checked_held_out
from mamcr_core.options import options_of
from mamcr_core.questions.own_model.model_files import read_model
from mamcr_core.questions.own_model.section import section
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
    if not is_admitted(upload.name, checked, "No model can be judged", checked):
        return None
    show.text(f"✓ {upload.name}: {len(upload.table.frame):,} rows")
    vouched = (name for fault in checked.grave() for name in fault.headings)
    choices = replace(choices, keep=tuple(dict.fromkeys((*choices.keep, *vouched))))
    return AuditSpec(table, choices, replace(spec.settings, splits=None), Brought(held_out=upload.table))


def place(spec: AuditSpec) -> None:
    spec.joined()  # rows that do not fit are refused before a run starts
    state.start(replace(spec, brought=replace(spec.brought, model=state.workspace().model_file)))


def uploads(spec: AuditSpec) -> None:
    space = state.workspace()
    show.text(
        f"Bring a model that was fitted on rows of {spec.table.name}, and rows that it never saw. "
        "The table is audited again, and those rows judge your model."
    )
    left, right = st.columns(2)
    with left:
        file_drop(
            "A scikit-learn model in skops format, or LightGBM's or XGBoost's own file",
            "model_file",
            receive_model,
            help="Save it with `skops.io.dump(model, 'model.skops')` or `booster.save_model(...)`. "
            "Pickle and joblib files are never opened, since they can run code.",
        )
        if space.model_file:
            show.text(f"✓ {space.model_file.name}")
    with right:
        file_drop("Its held-out rows, with the table's columns and target", "held_out_file", receive_rows)
        judged = held_out_rows(spec, space.held_out) if space.held_out else None
    ready = space.model_file is not None and judged is not None
    st.button("Place my model", type="primary", disabled=not ready, on_click=guarded(partial(place, judged or spec)))

    def use_scores(column: str) -> None:
        scored = replace(spec, choices=replace(spec.choices, scores=column), brought=replace(spec.brought, model=None))
        prepare(scored.table, scored.choices)  # a column that cannot be scores is refused before a run starts
        state.start(scored)

    columns = {name: name for name in spec.table.columns if name != spec.table.find(spec.choices.target or "")}
    controls.select(
        "Or a column of the table that holds its scores",
        "scores",
        columns,
        None,
        use_scores,
        state.current_entry().key,
        placeholder="Choose a column",
        help=options_of(Choices)["scores"].help,
        width=420,
    )


findings = state.current_audit().findings
spec = state.current_entry().spec
show.title("Your model", "Is the model that you use one of the good ones, and does it rely on what they rely on?")
if findings.evidence.own_model:
    render([*section(findings, focus_controls(findings)), terms("rashomon set", "reference", "theta", "sampled")])
    if spec:
        with st.expander("Try another model"):
            uploads(spec)
elif spec:
    uploads(spec)
else:
    state.stop_with("This audit was saved without a model of yours. Run its table again to add one.", "data")
with st.container(horizontal=True):
    for stem, label in (
        ("protected", "Groups and alternatives"),
        ("effects", "Curves"),
        ("one_row", "Its list, and single rows"),
    ):
        st.page_link(state.page_path(stem), label=label, icon=":material/arrow_forward:")
