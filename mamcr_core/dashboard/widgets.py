"""Controls that several pages share."""

from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from mamcr_core.charts.feature_rows import MOST_FEATURES
from mamcr_core.dashboard import state
from mamcr_core.dashboard.server.visitors import VISITORS
from mamcr_core.errors import InputError
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.findings.view import Findings
from mamcr_core.questions.question import Focus


def guarded(action: Callable[[], Any]) -> Callable[[], None]:
    """A callback that passes bad input on to the banner, and lets the page be drawn all the same."""

    def callback() -> None:
        try:
            action()
        except InputError as error:
            state.tell(str(error))

    return callback


def bound(key: str, value: Any, change: Callable[[Any], None]) -> dict[str, Any]:
    """The arguments that make a widget show `value` and pass a new one to `change`."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": guarded(lambda: change(st.session_state[key]))}


def renewable(name: str) -> str:
    """A key for a widget that `renew` sets back to its empty state."""
    return f"{name}_{st.session_state.get(f'{name}_renewals', 0)}"


def renew(name: str) -> None:
    st.session_state[f"{name}_renewals"] = st.session_state.get(f"{name}_renewals", 0) + 1


def file_drop(label: str, name: str, receive: Callable[[str, bytes], None], **options: Any) -> None:
    """An uploader that hands over a file's name and content and keeps no copy, so that forgetting is complete."""
    key = renewable(name)

    def hand_over() -> None:
        file, context = st.session_state[key], get_script_run_ctx()
        if file is not None and context is not None:
            renew(name)
            context.uploaded_file_mgr.remove_session_files(context.session_id)
            VISITORS.check_room(file.size)
            receive(file.name, file.getvalue())

    st.file_uploader(label, key=key, on_change=guarded(hand_over), **options)


def focus_controls(findings: Findings, *, classes: bool = False) -> Focus:
    """A switch to show every feature where there are many and, with `classes`, one to split charts by model class."""
    count, several = len(findings.evidence.features), classes and len(findings.evidence.about.model_classes) > 1
    by_class = several and st.toggle("Split by model class", key="by_class", persist_state="session")
    every = count > MOST_FEATURES and st.toggle(
        f"Show all {count} features", key="all_features", persist_state="session"
    )
    return Focus(state.highlighted(), count if every else MOST_FEATURES, by_class)


def explainer_questions(names: Iterable[str]) -> str:
    """A Markdown list."""
    return "\n".join(f"- **{EXPLAINERS[name].label}**: {EXPLAINERS[name].question}" for name in names)
