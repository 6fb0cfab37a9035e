"""HTML of our own whose buttons reach the server."""

from collections.abc import Callable

import streamlit as st

from mamcr_core.dashboard import controls

_SCRIPT = """
export default function ({data, parentElement, setTriggerValue}) {
  const holder = parentElement.querySelector(".mamcr-holder");
  holder.innerHTML = data;
  holder.onclick = ({target}) => {
    const {story, end} = target.closest("button")?.dataset ?? {};
    if (story) setTriggerValue("story", Number(story));
    if (end) setTriggerValue("end", end.split(",").map(Number));
  };
}
"""


def live(html: str, on_story: Callable[[int], None], on_end: Callable[[int, int], None]) -> None:
    """`html` must be safe as it is. `on_end` takes a model's position and a feature's."""
    component = st.components.v2.component(
        "front", html='<div class="mamcr-holder"></div>', js=_SCRIPT, isolate_styles=False
    )

    def opened() -> None:
        if isinstance(feature := st.session_state["front"].story, int):
            on_story(feature)

    def clicked() -> None:
        match st.session_state["front"].end:
            case [int(model), int(feature)]:
                on_end(model, feature)

    component(key="front", data=html, on_story_change=controls.guarded(opened), on_end_change=controls.guarded(clicked))
