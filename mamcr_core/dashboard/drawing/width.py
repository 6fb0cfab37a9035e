"""How wide the page is. Only the browser knows, so it tells us."""

import streamlit as st

from mamcr_core.charts.narrow import WIDE

STEP = 40  # pixels; the page is drawn again only where its width crosses one of these
_MEASURE = """
export default function ({data, setStateValue}) {
  const page = document.querySelector("[data-testid=stMainBlockContainer] > div");
  let known = data.known, waiting;
  const observer = new ResizeObserver(() => {
    clearTimeout(waiting);
    waiting = setTimeout(() => {
      const width = Math.min(data.wide, data.step * Math.floor(page.clientWidth / data.step));
      if (width && width !== known) setStateValue("width", known = width);
    }, 100);
  });
  observer.observe(page);
  return () => { observer.disconnect(); clearTimeout(waiting); };
}
"""


def measure() -> None:
    ruler = st.components.v2.component("page_width", js=_MEASURE)
    told = ruler(key="ruler", data={"known": of_page(), "wide": WIDE, "step": STEP}, on_width_change=lambda: None)
    if isinstance(told.width, int):
        st.session_state.page_width = told.width


def of_page() -> int:
    return st.session_state.get("page_width", WIDE)
