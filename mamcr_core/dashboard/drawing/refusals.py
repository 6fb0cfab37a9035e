"""Says why a download was not made. It is made outside the page's script, so the browser must ask for a redraw."""

import streamlit as st

from mamcr_core.dashboard import state

_WATCH = """
export default function ({setTriggerValue}) {
  const failed = "[data-testid=stDownloadButtonError]";
  const observer = new MutationObserver((changes) => {
    const added = changes.flatMap((change) => [...change.addedNodes]);
    if (added.some((node) => node.matches?.(failed) || node.querySelector?.(failed))) setTriggerValue("failed", true);
  });
  observer.observe(document.body, {childList: true, subtree: true});
  return () => observer.disconnect();
}
"""


def reasons() -> list[str]:
    """Gives this tab's list of refusals that are still to be shown. Other threads may add to it."""
    return st.session_state.setdefault("refusals", [])


def watch() -> None:
    def tell() -> None:
        while reasons():
            state.tell(reasons().pop())

    st.components.v2.component("download_watcher", js=_WATCH)(key="download_watcher", on_failed_change=tell)
