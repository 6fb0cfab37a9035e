"""From a file to a run: the table, its target and columns, and the settings."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from mamcr_core.dashboard import controls, state
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.forms import drafts, settings_form, table_form
from mamcr_core.dashboard.server import environment
from mamcr_core.dashboard.server.drafts import Draft
from mamcr_core.dashboard.widgets import ask, file_drop
from mamcr_core.data import limits
from mamcr_core.data.samples import SAMPLES
from mamcr_core.data.table import Table
from mamcr_core.errors import InputError
from mamcr_core.run.spec import AuditSpec
from mamcr_core.text import counted, listing, quoted


def forget() -> None:
    state.forget()
    st.toast("Your uploads, your audits and all that was cached from your files are gone.")


def remove_table(source: str) -> None:
    state.workspace().remove_table(source)
    if state.current_view().key not in state.workspace().entries:
        state.look_at(state.first_entry())


def ask_first(label: str, consequence: str, answer: str, action: Callable[[], None], owner: str = "") -> None:
    asking = controls.shown(label, owner=owner)

    def agreed() -> None:
        controls.renew(label)  # which closes it
        action()

    with st.popover(label, icon=":material/delete:", type="tertiary", key=asking.key):
        show.text(consequence)
        st.button(answer, type="primary", key=f"yes {asking.key}", on_click=agreed)


def choose_table(draft: Draft) -> None:
    source = draft.upload.source
    left, right = st.columns([3, 2])
    with left:
        file_drop(
            "Upload a CSV, Excel or Parquet file, as it is",
            "table_file",
            drafts.receive,
            help=f"Up to {limits.MAX_BYTES // limits.MEGABYTE} MB, {limits.MAX_ROWS:,} rows, {limits.MAX_COLUMNS:,} "
            f"columns and {limits.MAX_CLASSES} classes. Only this browser can reach the file and its results.",
        )
    with right:
        controls.select("Table", "source", drafts.sources(), source, partial(state.change_detail, "table"))
        with st.container(horizontal=True):
            if source not in SAMPLES:
                consequence = f"This removes {draft.upload.name} and its audits, and all that was cached."
                ask_first("Remove this table", consequence, "Yes, remove it", partial(remove_table, source), source)
            consequence = "This cancels your runs, and removes your uploads, your audits and all that was cached."
            ask_first("Forget my data", consequence, "Yes, forget it all", forget)


def read(draft: Draft) -> Table | None:
    with st.spinner("Reading the file"):
        table = draft.upload.read()
    if table is None:
        show.note(draft.upload.error, "error")
    else:
        show.text(f"{len(table.frame):,} rows and {len(table.columns):,} columns.", *(f"{g}." for g in table.guesses))
        st.dataframe(table.preview(), height=167, hide_index=True, alt="The first rows of the table")
    if draft.upload.content:
        with st.expander("Read it another way", expanded=table is None or bool(draft.upload.options.given)):
            table_form.reading_options(draft)
    return table


def checked_spec(draft: Draft, table: Table) -> AuditSpec | None:
    choices = draft.choices
    if choices.target is None:
        show.note("Choose the target to go on.")
        return None
    try:
        outline = drafts.outline(table, choices)
    except InputError as error:
        show.note(str(error), "error")
        return None
    classes, aim = outline.classes, "predict a quantity"
    if outline.task == "binary":
        aim = f"tell the positive class {quoted(classes[1])} from {quoted(classes[0])}"
    elif outline.task == "multiclass":
        aim = f"tell {len(classes)} classes apart ({listing(classes)})"
    show.text(f"The models will {aim}, using {counted(len(outline.features), 'feature')} and {outline.rows:,} rows.")
    spec, set_aside = drafts.runnable(draft, table)
    if spec.brought.model:
        show.text(f"Your model, {spec.brought.model.name}, and its held-out rows stay with this table.", style="quiet")
    for sentence in set_aside:
        show.note(sentence, "warning")
    return spec


def run_button(draft: Draft, spec: AuditSpec) -> None:
    how_split, forecast = drafts.forecast(spec)
    show.text(how_split)
    with st.container(horizontal=True, vertical_alignment="center"):
        clicked = st.button("Run the audit", type="primary", icon=":material/play_arrow:")
        show.text(forecast.in_words(None, on_a_cluster=bool(environment.scheduler())))
    if clicked:
        state.start(spec)
        state.workspace().keep_draft(draft)
        st.switch_page(state.page_path("overview"))


show.title("Data", "Bring a table, choose what to predict, and run. It needs no cleaning beforehand.")
draft = drafts.current()
choose_table(draft)
table = read(draft)
if table is None:
    st.stop()

show.heading("What should the models predict?")
with st.spinner("Looking at the columns"):
    table_form.target(draft, table)
    spec = checked_spec(draft, table)

show.heading("How will each column be used?")
show.text(
    "Double-click a cell to rename a column, or to change its kind or its role: a feature, left out, the entity "
    "whose rows belong together, the time, the sample weight, or your model's scores.",
    style="quiet",
)
table_form.columns(draft, table)
notices = (drafts.outline(table, draft.choices) if spec else table).notices
for notice in (notice for notice in notices if notice.answers):
    ask(notice, draft.answer)
show.bullets(notice.with_cells for notice in notices if not notice.answers)
with st.expander("Missing values"):
    table_form.missing_values(draft)

if spec:
    show.heading("Which models should be searched?")
    settings_form.draw(draft, spec.settings, drafts.outline(table, draft.choices).task)
    try:
        run_button(draft, spec)
    except InputError as error:
        show.note(str(error), "error")
