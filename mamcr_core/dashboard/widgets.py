"""Controls that several pages share."""

import zlib
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from mamcr_core.catalogue import app as say
from mamcr_core.catalogue.new_rows import VOUCH, refused
from mamcr_core.charts.feature_rows import MOST_FEATURES
from mamcr_core.dashboard import controls, state
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.server.visitors import VISITORS
from mamcr_core.evaluation.gate import CheckedRows
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.facts.probes import ProbedScore
from mamcr_core.facts.table import LeftOut, TableNote
from mamcr_core.facts.thresholds import MOST_COLUMNS_TOLD
from mamcr_core.findings.view import Findings
from mamcr_core.notices import Answer, Notice, note_of
from mamcr_core.questions.question import Focus


def file_drop(label: str, name: str, receive: Callable[[str, bytes], None], **options: Any) -> None:
    """Draws an uploader that passes a file's name and content to `receive`.

    It keeps no copy, so forgetting is complete.
    """
    uploader = controls.shown(name)

    def hand_over(file: Any) -> None:
        if isinstance(file, UploadedFile) and (context := get_script_run_ctx()):
            controls.renew(name)
            state.tell(None)
            context.uploaded_file_mgr.remove_session_files(context.session_id)
            VISITORS.check_room(file.size)
            receive(file.name, file.getvalue())

    st.file_uploader(label, key=uploader.key, on_change=uploader.on_change(hand_over), **options)


def ask(notice: Notice | TableNote | LeftOut | ProbedScore, give: Callable[[Answer], None]) -> None:
    """Shows what was decided about the table, with a button for each answer. A click passes its answer to `give`."""
    fact = note_of(notice) if isinstance(notice, Notice) else notice
    is_caution = isinstance(fact, ProbedScore) or (isinstance(fact, TableNote) and fact.is_caution)
    with st.container(horizontal=not is_caution, vertical_alignment="center", gap="small"):
        if is_caution:
            show.note(fact, "warning")
        else:
            show.text(fact)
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
            show.note(refused(consequence, name), "error")
            show.bullets(grave[:MOST_COLUMNS_TOLD])
        controls.enter(st.checkbox, VOUCH, "vouch", is_vouched_for, lambda new: answer.update(yes=new), owner)
        if not is_vouched_for:
            return False
    for sentence in checked.sentences:
        show.note(sentence, "warning")
    return True


def focus_controls(findings: Findings, *, classes: bool = False, every: bool = True) -> Focus:
    """Draws the switches of a page's charts, and gives their state.

    With `every`, one shows all of many features. With `classes`, one splits the charts by model class.
    """
    count, several = len(findings.evidence.features), classes and len(findings.evidence.about.model_classes) > 1
    by_class = several and controls.switch(say.BY_CLASS, "by_class")
    if every and count > MOST_FEATURES:
        controls.switch(say.show_all(count), "all_features")
    return Focus(state.highlighted(), count if state.detail("all_features") else MOST_FEATURES, by_class)


def explainer_questions(names: Iterable[str]) -> str:
    """Lists the question that each explainer answers, in Markdown."""
    return "\n".join(f"- **{EXPLAINERS[name].label}**: {EXPLAINERS[name].question}" for name in names)
