"""HTML of our own whose buttons reach the server."""

from collections.abc import Callable

import streamlit as st

from mamcr_core.dashboard import controls

_SCRIPT = """
export default function ({data, parentElement, setTriggerValue}) {
  const holder = parentElement.querySelector(".mamcr-holder");
  const opened = [...holder.querySelectorAll("details[open]")].map((each) => each.dataset.topic);
  const isSwitched = holder.querySelector("details") && holder.dataset.all !== String(data.all);
  holder.innerHTML = data.html;
  holder.dataset.all = data.all;
  if (isSwitched) opened.length = 0;
  for (const each of holder.querySelectorAll("details")) each.open ||= opened.includes(each.dataset.topic);
  holder.onclick = ({target}) => {
    const {story, end} = target.closest("button")?.dataset ?? {};
    if (story) setTriggerValue("story", Number(story));
    if (end) setTriggerValue("end", end.split(",").map(Number));
  };
}
"""


def live(html: str, on_story: Callable[[int], None], on_end: Callable[..., None], *, shows_all: bool) -> None:
    """Draws `html`, which must be safe as it is. `on_end` takes a model's position and some features'.

    The topics that the user opened stay open, until `shows_all` changes.
    """
    component = st.components.v2.component(
        "front", html='<div class="mamcr-holder"></div>', js=_SCRIPT, isolate_styles=False
    )

    def opened() -> None:
        if isinstance(feature := st.session_state["front"].story, int):
            on_story(feature)

    def clicked() -> None:
        match st.session_state["front"].end:
            case [*positions] if len(positions) > 1 and all(isinstance(each, int) for each in positions):
                on_end(*positions)

    data = {"html": html, "all": shows_all}
    component(key="front", data=data, on_story_change=controls.guarded(opened), on_end_change=controls.guarded(clicked))
