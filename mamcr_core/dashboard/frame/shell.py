"""The frame around every page: navigation, sidebar and banner."""

from pathlib import Path

import streamlit as st

from mamcr_core.dashboard import links, state
from mamcr_core.dashboard.frame import banner, sidebar

# section: (the file's stem, title)
PAGES = {
    "": [("overview", "Overview")],
    "Are you sure?": [("stability", "Stability"), ("protected", "Protected attributes"), ("your_model", "Your model")],
    "Look closer": [("one_row", "One row"), ("rules", "Rules")],
    "How it works": [
        ("rashomon_set", "Rashomon set"),
        ("explainers", "Explainers"),
        ("epsilon", "ε"),
        ("checks", "Checks"),
    ],
    "Data and files": [("data", "Data"), ("saved", "Save and compare")],
}
NEED_NO_AUDIT = ("data", "saved")
STYLE = Path(__file__).with_name("style.css")


def draw() -> None:
    st.set_page_config(layout="wide", page_icon=str(Path(__file__).with_name("icon.svg")))
    sections = {
        section: [st.Page(state.page_path(stem), title=title, default=stem == "overview") for stem, title in pages]
        for section, pages in PAGES.items()
    }
    page = st.navigation(sections, position="top")
    st.set_page_config(page_title=f"{page.title} · MAMCR")
    st.html(STYLE)

    entry = state.current_entry()
    banner.settle(entry)
    was_running = entry.running
    state.workspace().look(state.current_view())
    if (query := links.to_query(state.current_view(), entry)) != st.query_params.to_dict():
        st.query_params.from_dict(query)
    with st.sidebar:
        sidebar.draw(entry)
    # Beside a result it stays in sight, however far the page is scrolled, and does not push the page down.
    in_place = st.container()
    with st.bottom if entry.audit else in_place:
        banner.draw(entry, was_running, provisional=page.url_path not in NEED_NO_AUDIT)
    page.run()
