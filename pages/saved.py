"""Save an audit, open a saved one, and compare two."""

from dataclasses import replace

import streamlit as st

from mamcr_core.api import load
from mamcr_core.catalogue import comparison as say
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


def compare() -> None:
    """Sets the sidebar's audit beside one that the user picks."""
    entry = state.current_entry()
    others = {
        other.title: other.audit for other in state.workspace().listed()[::-1] if other.audit and other is not entry
    }
    show.heading(say.COMPARE)
    if not others:
        state.stop_with(say.NO_SECOND, "data")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = st.selectbox(say.COMPARE_WITH, others, width=420)
        alike = st.toggle(say.SAME_LENS, value=True)
    other = others[title]
    second = (replace(other, lens=state.fitted_lens(other.evidence)) if alike else other).findings
    show.text(say.which_is_which(entry.title, title))
    first = state.current_audit().findings  # from here on, columns go by this audit's titles
    render(side_by_side(first, second, focus_controls(first)))


show.title(*say.TITLE)
left, right = st.columns(2, gap="large")
with right:
    show.heading(say.OPEN)
    file_drop("A .mamcr file", "saved_file", open_saved)
if state.current_entry().audit:
    with left:
        show.heading(say.SAVE)
        show.text(say.WHERE_TO_SAVE)
        st.button(say.REMOVE, type="tertiary", icon=":material/delete:", on_click=remove_current)
    compare()
