"""From a file to a run: the table, its target and columns, and the settings."""

import streamlit as st

from mamcr_core.dashboard import state
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.forms import drafts, settings_form, table_form
from mamcr_core.dashboard.widgets import bound, file_drop
from mamcr_core.data import limits
from mamcr_core.data.samples import SAMPLES
from mamcr_core.data.table import Table
from mamcr_core.errors import InputError
from mamcr_core.run.spec import AuditSpec
from mamcr_core.text import counted, listing, quoted


def forget() -> None:
    state.forget()
    st.toast("Your uploads, your audits and all that was cached from your files are gone.")


def chosen_table() -> Table | None:
    upload = state.workspace().upload
    # The options are the titles themselves: the browser would go on sending the title of an earlier upload.
    titles = {drafts.UPLOAD: f"Upload: {upload.name}"} if upload else {}
    titles |= {key: f"Sample: {sample.title}" for key, sample in SAMPLES.items()}
    keys = {title: key for key, title in titles.items()}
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
        st.selectbox(
            "Table", keys, **bound("source", titles[drafts.source()], lambda it: drafts.choose_source(keys[it]))
        )
        st.button(
            "Forget my data",
            on_click=forget,
            icon=":material/delete:",
            type="tertiary",
            help="Cancels your runs, and removes your uploads, your audits and all that was cached from your files.",
        )
    with st.spinner("Reading the file"):
        table = drafts.table()
    if table is not None:
        show.text(f"{len(table.frame):,} rows and {len(table.columns):,} columns.", *(f"{g}." for g in table.guesses))
        st.dataframe(table.preview(), height=167, hide_index=True, alt="The first rows of the table")
    if upload and drafts.source() == drafts.UPLOAD:
        if table is None:
            show.note(upload.error, "error")
        with st.expander("Read it another way", expanded=table is None):
            table_form.reading_options(upload)
    return table


def checked_spec(table: Table) -> AuditSpec | None:
    choices = drafts.current()[0]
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
    spec, set_aside = drafts.runnable(table)
    for sentence in set_aside:
        show.note(sentence, "warning")
    return spec


def run_button(spec: AuditSpec) -> None:
    how_split, seconds = drafts.forecast(spec)
    show.text(how_split)
    with st.container(horizontal=True, vertical_alignment="center"):
        clicked = st.button("Run the audit", type="primary", icon=":material/play_arrow:")
        show.text(settings_form.time_estimate(seconds))
    if clicked:
        state.start(spec)
        st.switch_page(state.page_path("overview"))


show.title("Data", "Bring a table, choose what to predict, and run. It needs no cleaning beforehand.")
table = chosen_table()
if table is None:
    st.stop()
choices = drafts.current()[0]

show.heading("What should the models predict?")
with st.spinner("Looking at the columns"):
    table_form.target(table, choices)
    spec = checked_spec(table)

show.heading("How will each column be used?")
show.text(
    "Double-click a cell to rename a column, or to change its kind or its role: a feature, left out, the entity "
    "whose rows belong together, the time, or the sample weight.",
    style="quiet",
)
table_form.columns(table, choices)
show.bullets(notice.text for notice in (drafts.outline(table, choices) if spec else table).notices)
with st.expander("Missing values"):
    table_form.missing_values(choices)

if spec:
    show.heading("Which models should be searched?")
    settings_form.draw(spec.settings, drafts.outline(table, choices).task)
    try:
        run_button(spec)
    except InputError as error:
        show.note(str(error), "error")
