"""Controls that several pages share."""

import zlib
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from mamcr_core.charts.feature_rows import MOST_FEATURES
from mamcr_core.dashboard import controls, state
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.server.visitors import VISITORS
from mamcr_core.evaluation.gate import MOST_TOLD, CheckedRows
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.findings.view import Findings
from mamcr_core.notices import Answer, Notice, Severity
from mamcr_core.questions.question import Focus


def file_drop(label: str, name: str, receive: Callable[[str, bytes], None], **options: Any) -> None:
    """An uploader that hands over a file's name and content and keeps no copy, so that forgetting is complete."""
    uploader = controls.shown(name)

    def hand_over(file: Any) -> None:
        if isinstance(file, UploadedFile) and (context := get_script_run_ctx()):
            controls.renew(name)
            state.tell(None)
            context.uploaded_file_mgr.remove_session_files(context.session_id)
            VISITORS.check_room(file.size)
            receive(file.name, file.getvalue())

    st.file_uploader(label, key=uploader.key, on_change=uploader.on_change(hand_over), **options)


def ask(notice: Notice, give: Callable[[Answer], None]) -> None:
    """What was decided, with a button for each answer."""
    with st.container(horizontal=notice.severity == Severity.REMARK, vertical_alignment="center", gap="small"):
        if notice.severity == Severity.CAUTION:
            show.note(notice.text, "warning")
        else:
            show.text(notice.text)
        with st.container(horizontal=True, width="content"):
            for answer in notice.answers:
                key = f"answer {zlib.crc32(repr(answer).encode())}"
                st.button(answer.label, key=key, on_click=controls.guarded(partial(give, answer)))


def is_admitted(name: str, checked: CheckedRows, consequence: str, owner: Any) -> bool:
    """Says how a file's rows differ from the table. Where that is grave, only the user's word lets them pass."""
    if grave := checked.grave():
        answer = controls.shown("vouched", owner=owner).edits
        is_vouched_for = answer.get("yes", False)
        if not is_vouched_for:
            show.note(f"{consequence} from {name}, since its rows differ too far from the table's.", "error")
            show.bullets(fault.notice.with_cells for fault in grave[:MOST_TOLD])
        label = "These cells are right. Use them as they are"
        controls.enter(st.checkbox, label, "vouch", is_vouched_for, lambda new: answer.update(yes=new), owner)
        if not is_vouched_for:
            return False
    for sentence in checked.sentences:
        show.note(sentence, "warning")
    return True


def focus_controls(findings: Findings, *, classes: bool = False, every: bool = True) -> Focus:
    """With `every`, a switch to show all of many features. With `classes`, one to split charts by model class."""
    count, several = len(findings.evidence.features), classes and len(findings.evidence.about.model_classes) > 1
    by_class = several and controls.switch("Split by model class", "by_class")
    if every and count > MOST_FEATURES:
        controls.switch(f"Show all {count} features", "all_features")
    return Focus(state.highlighted(), count if state.detail("all_features") else MOST_FEATURES, by_class)


def explainer_questions(names: Iterable[str]) -> str:
    """A Markdown list."""
    return "\n".join(f"- **{EXPLAINERS[name].label}**: {EXPLAINERS[name].question}" for name in names)
