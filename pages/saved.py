"""Save an audit, open a saved one, and compare two."""

from dataclasses import replace

import streamlit as st

from mamcr_core.api import Audit, load
from mamcr_core.dashboard import state
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.dashboard.widgets import file_drop, focus_controls
from mamcr_core.questions.comparison.section import side_by_side


def open_saved(_: str, content: bytes) -> None:
    about = (opened := load(content)).evidence.about
    state.look_at(state.workspace().keep(f"{about.name}: {about.target} (saved)", opened))


def remove_current() -> None:
    state.workspace().remove(state.current_entry())
    state.look_at(state.first_entry())


def compare(audit: Audit) -> None:
    entry = state.current_entry()
    others = {
        other.title: other.audit for other in state.workspace().listed()[::-1] if other.audit and other is not entry
    }
    show.heading("Compare two audits")
    if not others:
        state.stop_with("A comparison needs a second audit. Open a saved one, or run one with other settings.", "data")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = st.selectbox("Compare the audit in the sidebar with", others, width=420)
        alike = st.toggle("See both at the sidebar's ε and explainers", value=True)
    other = others[title]
    first, second = (
        audit.findings,
        (replace(other, lens=state.fitted_lens(other.evidence)) if alike else other).findings,
    )
    show.text(f"The first is {entry.title}, and the second is {title}.")
    render(side_by_side(first, second, focus_controls(first)))


show.title("Save and compare", "Audits stay on the server only for a while. Save one to keep it or to hand it on.")
audit = state.seen_audit(state.current_entry())
left, right = st.columns(2, gap="large")
with right:
    show.heading("Open a saved audit")
    file_drop("A .mamcr file", "saved_file", open_saved)
if audit:
    with left:
        show.heading("Save this audit")
        show.text("Save audit and Report are in the sidebar, on every page.")
        st.button("Remove from the list", type="tertiary", icon=":material/delete:", on_click=remove_current)
    compare(audit)
