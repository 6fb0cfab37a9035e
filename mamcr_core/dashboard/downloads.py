"""The buttons that hand over a whole audit, or one of its models."""

import re
from collections.abc import Collection
from functools import partial
from pathlib import PurePath
from typing import Any

import streamlit as st

from mamcr_core.api import Audit
from mamcr_core.catalogue import app as say
from mamcr_core.catalogue import challengers
from mamcr_core.catalogue.validation import MEMO_HELP
from mamcr_core.dashboard import controls, state
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.server.workspace import Entry
from mamcr_core.document.spreadsheets import to_csv
from mamcr_core.facts.challengers import Role
from mamcr_core.models.base import GamClass
from mamcr_core.models.registry import DEFAULT_CLASSES, model_class
from mamcr_core.outlets.brief import brief_html
from mamcr_core.outlets.memo import memo_bytes
from mamcr_core.outlets.report import report_html
from mamcr_core.outlets.slides import slides_bytes
from mamcr_core.questions.challengers.answer import by_role
from mamcr_core.questions.good_models.downloads import file_test
from mamcr_core.rashomon.fit import Fit
from mamcr_core.text import capitalised


def draw(entry: Entry, audit: Audit) -> None:
    stem = _stem(audit)
    rows = audit.problem is not None and state.detail("save_rows") == entry.key
    with st.container(horizontal=True, gap="xsmall"):
        meaning = say.BRIEF_HELP
        show.download("Brief", lambda: brief_html(audit.findings), f"{stem}-brief.html", key="brief", help=meaning)
        meaning = say.REPORT_HELP
        show.download("Report", lambda: report_html(audit.findings), f"{stem}-report.html", key="report", help=meaning)
        meaning = say.SLIDES_HELP
        show.download("Slides", lambda: slides_bytes(audit.findings), f"{stem}-slides.pptx", key="slides", help=meaning)
        if audit.evidence.own_model:
            memo_button(audit, "memo")
        meaning = say.save_help(with_rows=rows)
        show.download("Save audit", lambda: audit.to_bytes(rows=rows), f"{stem}.mamcr", key="save", help=meaning)
    controls.enter(
        st.checkbox,
        say.INCLUDE_ROWS,
        "save_rows",
        rows,
        lambda on: state.change_detail("save_rows", entry.key if on else None),
        entry.key,
        disabled=audit.problem is None,
        help=say.INCLUDE_ROWS_HELP,
    )


def _stem(audit: Audit) -> str:
    return re.sub(r"[^\w.]+", "-", PurePath(audit.evidence.about.name).stem).strip("-.") or "audit"


def memo_button(audit: Audit, key: str, **options: Any) -> None:
    """Draws the download of the memo."""
    name = f"{_stem(audit)}-memo.docx"
    show.download("Memo", lambda: memo_bytes(audit.findings), name, key=key, help=MEMO_HELP, **options)


def take_a_challenger(audit: Audit, roles: Collection[Role] = challengers.ROLES) -> None:
    """Offers the challengers with these roles, one at a time."""
    fits = {role: each.fit for role, each in by_role(audit.findings).items() if role in roles and role != "own"}
    if fits:
        show.heading(challengers.TAKE_ONE)
        chosen = next((role for role in fits if role == state.detail("model")), next(iter(fits)))
        labels = {role: capitalised(challengers.ROLES[role]) for role in fits}
        change = partial(state.change_detail, "model")
        controls.select(challengers.PICK_ONE, "challenger", labels, chosen, change, width=320)
        model_files(audit, fits[chosen])


def model_files(audit: Audit, fit: Fit) -> None:
    """Draws a download for each form in which a model can leave the audit, and says what that very file scores."""
    evidence, problem = audit.answers.evidence, audit.problem
    if not (fit.stored or problem) or fit.recipe.model_class not in DEFAULT_CLASSES:
        return
    name = evidence.name_of(fit)
    with st.container(horizontal=True, vertical_alignment="center"):
        _formats(audit, name, fit.recipe.model_class)
        if problem:
            rows, meaning = lambda: to_csv(audit.test_rows(name)), challengers.ITS_ROWS_HELP
            show.download(challengers.ITS_ROWS, rows, f"{name[:60]}-test-rows.csv", help=meaning)
    if problem:
        fact = evidence.memoised(("file", name, fit.recipe.key), lambda: file_test(evidence, problem, fit, {})[0])
        show.text(fact, style="quiet")
    elif fit.origin != "challenger":
        show.text(challengers.ONE_FOLD, style="quiet")


def _formats(audit: Audit, name: str, kind: str) -> None:
    stem, meaning = name[:60], say.ONNX_HELP
    show.download("Model (ONNX)", lambda: audit.model(name).to_onnx(), f"{stem}.onnx", help=meaning)
    if isinstance(model_class(kind), GamClass):
        meaning = say.SCORECARD_HELP
        show.download("Scorecard", lambda: to_csv(audit.model(name).scorecard()), f"{stem}-scorecard.csv", help=meaning)
        meaning = say.CARD_HELP
        show.download(
            "Card to print", lambda: audit.model(name).scorecard_html(), f"{stem}-scorecard.html", help=meaning
        )
