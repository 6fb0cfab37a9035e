"""From a file to a run: the table, its target and columns, and the settings."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from mamcr_core.catalogue import data_page as say
from mamcr_core.catalogue.reading import one_of_the_sheets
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
from mamcr_core.facts.table import NoticeKind
from mamcr_core.run.spec import AuditSpec


def forget() -> None:
    state.forget()
    st.toast(say.FORGOTTEN)


def remove_table(source: str) -> None:
    state.workspace().remove_table(source)
    if state.current_view().key not in state.workspace().entries:
        state.look_at(state.first_entry())


def ask_first(label: str, consequence: str, answer: str, action: Callable[[], None], owner: str = "") -> None:
    """Draws a button that says its `consequence`, and runs `action` only after a second click."""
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
            say.UPLOAD,
            "table_file",
            drafts.receive,
            help=say.upload_help(
                limits.MAX_BYTES // limits.MEGABYTE, limits.MAX_ROWS, limits.MAX_COLUMNS, limits.MAX_CLASSES
            ),
        )
    with right:
        controls.select("Table", "source", drafts.sources(), source, partial(state.change_detail, "table"))
        with st.container(horizontal=True):
            if source not in SAMPLES:
                consequence = say.removing(draft.upload.name)
                ask_first("Remove this table", consequence, "Yes, remove it", partial(remove_table, source), source)
            ask_first("Forget my data", say.FORGETTING, say.YES_FORGET, forget)


def read(draft: Draft) -> Table | None:
    with st.spinner("Reading the file"):
        table = draft.upload.read()
    if table is None:
        show.note(draft.upload.error, "error")
    else:
        show.text(say.as_read(len(table.frame), len(table.columns), table.guesses))
        if len(draft.upload.sheets) > 1:
            show.note(one_of_the_sheets(str(table.options.sheet), draft.upload.sheets))
        st.dataframe(table.preview(), height=167, hide_index=True, alt=say.PREVIEW)
    if draft.upload.content:
        is_open = table is None or bool(draft.upload.options.given) or len(draft.upload.sheets) > 1
        with st.expander(say.READ_AGAIN, expanded=is_open):
            table_form.reading_options(draft)
    return table


def checked_spec(draft: Draft, table: Table) -> AuditSpec | None:
    """Says what the draft would predict, and gives its spec. Otherwise it says what is wrong, and gives None."""
    choices = draft.choices
    if choices.target is None:
        show.note(say.NO_TARGET)
        return None
    try:
        outline = drafts.outline(table, choices)
    except InputError as error:
        show.note(str(error), "error")
        return None
    show.text(say.aim(outline.classes, len(outline.features), outline.rows))
    spec, set_aside = drafts.runnable(draft, table)
    if spec.brought.model:
        show.text(say.model_stays(spec.brought.model.name), style="quiet")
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


show.title("Data", say.OPENING)
draft = drafts.current()
choose_table(draft)
table = read(draft)
if table is None:
    st.stop()

show.heading(say.WHAT_TO_PREDICT)
with st.spinner(say.LOOKING):
    table_form.target(draft, table)
    spec = checked_spec(draft, table)

show.heading(say.HOW_USED)
show.text(say.HOW_TO_EDIT, style="quiet")
table_form.columns(draft, table)
notices = (drafts.outline(table, draft.choices) if spec else table).notices
for notice in (notice for notice in notices if notice.answers):
    ask(notice, draft.answer)
# The table of columns already says why each is left out.
show.bullets(each.with_cells for each in notices if not each.answers and each.kind != NoticeKind.LEFT_OUT)
with st.expander("Missing values"):
    table_form.missing_values(draft)

if spec:
    show.heading(say.WHICH_MODELS)
    settings_form.draw(draft, spec.settings, drafts.outline(table, draft.choices).task)
    try:
        run_button(draft, spec)
    except InputError as error:
        show.note(str(error), "error")
