"""The frame around every page: navigation, sidebar and banner."""

from pathlib import Path
from typing import Any

import streamlit as st

from mamcr_core.dashboard import links, state
from mamcr_core.dashboard.drawing import width
from mamcr_core.dashboard.frame import banner, sidebar
from mamcr_core.outlets.templates import asset
from mamcr_core.questions.question import Menu
from mamcr_core.questions.registry import PAGES

STYLE = Path(__file__).with_name("style.css")


def draw() -> None:
    st.set_page_config(layout="wide", page_icon=str(Path(__file__).with_name("icon.svg")))
    menus: dict[str, list[Any]] = {menu.value: [] for menu in Menu}
    for listed in PAGES:
        menus[listed.menu].append(st.Page(state.page_path(listed.stem), title=listed.title, default=listed is PAGES[0]))
    page = st.navigation(menus, position="top")
    st.logo(
        str(Path(__file__).with_name("logo.svg")), size="large", icon_image=str(Path(__file__).with_name("icon.svg"))
    )
    st.set_page_config(page_title=f"{page.title} · MAMCR")
    st.html(f"<style>{STYLE.read_text('utf-8')}{asset('front.css')}</style>")
    st.session_state.words = None

    width.measure()
    if st.session_state.setdefault("page", page.title) != page.title:
        st.session_state.page = page.title
        state.tell(None)
    entry = state.current_entry()
    banner.settle(entry)
    running = [other for other in state.workspace().listed() if other.running]
    state.fit_view(entry)
    state.workspace().look(state.current_view())
    if (query := links.to_query(state.current_view(), entry)) != st.query_params.to_dict():
        st.query_params.from_dict(query)
    with st.sidebar:
        sidebar.draw(entry)
    # Beside a result it stays in sight, however far the page is scrolled, and does not push the page down.
    in_place = st.container()
    with st.bottom if entry.audit else in_place:
        banner.draw(entry, running, provisional=any(p.needs_audit for p in PAGES if p.title == page.title))
    page.run()
