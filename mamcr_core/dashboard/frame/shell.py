"""The frame around every page: navigation, sidebar and banner."""

from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import streamlit as st

from mamcr_core.catalogue import app as say
from mamcr_core.catalogue.app import MENUS
from mamcr_core.dashboard import links, state
from mamcr_core.dashboard.drawing import refusals, show, width
from mamcr_core.dashboard.frame import banner, sidebar
from mamcr_core.dashboard.server.workspace import Entry
from mamcr_core.outlets.templates import asset
from mamcr_core.questions.question import Menu
from mamcr_core.questions.registry import PAGES

STYLE = Path(__file__).with_name("style.css")


def draw() -> None:
    st.set_page_config(layout="wide", page_icon=str(Path(__file__).with_name("icon.svg")))
    menus: dict[str, list[Any]] = {MENUS[menu]: [] for menu in Menu}
    for listed in PAGES:
        link = st.Page(state.page_path(listed.stem), title=listed.title, default=listed is PAGES[0])
        menus[MENUS[listed.menu]].append(link)
    page = st.navigation(menus, position="top")
    st.logo(
        str(Path(__file__).with_name("logo.svg")), size="large", icon_image=str(Path(__file__).with_name("icon.svg"))
    )
    st.set_page_config(page_title=f"{page.title} · MAMCR")
    st.html(f"<style>{STYLE.read_text('utf-8')}{asset('front.css')}</style>")
    st.session_state.words = None  # until a page shows an audit. The Data page keeps the headings

    width.measure()
    refusals.watch()
    if st.session_state.setdefault("page", page.title) != page.title:
        st.session_state.page = page.title
        state.tell(None)
        st.session_state.is_lost = False
    if not st.query_params:  # a click in the menu empties the address
        state.change_detail("story", None)
    entry, needs_audit = state.current_entry(), any(each.needs_audit for each in PAGES if each.title == page.title)
    if st.session_state.get("is_lost"):
        if needs_audit:
            _say_it_is_lost(entry)
        st.session_state.is_lost = False
        state.tell(say.NOT_HERE)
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
        banner.draw(entry, running, provisional=needs_audit)
    page.run()


def _say_it_is_lost(other: Entry) -> NoReturn:
    """Ends the page with a note that the audit is gone, since another in its place could be taken for it."""
    show.note(say.NOT_HERE, "warning")
    show.text(say.look_instead(other.title))
    st.button("Show that audit", type="primary", on_click=partial(st.session_state.update, is_lost=False))
    st.sidebar.page_link(state.page_path("data"), label=say.YOUR_OWN_TABLE, icon=":material/upload:")
    st.stop()
