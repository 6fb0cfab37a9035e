"""The buttons that hand over a whole audit, or one of its models."""

import re
from pathlib import PurePath

import streamlit as st

from mamcr_core.api import Audit
from mamcr_core.catalogue import app as say
from mamcr_core.dashboard import controls, state
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.server.workspace import Entry
from mamcr_core.document.spreadsheets import to_csv
from mamcr_core.models.base import GamClass
from mamcr_core.models.registry import DEFAULT_CLASSES, model_class
from mamcr_core.outlets.brief import brief_html
from mamcr_core.outlets.report import report_html
from mamcr_core.outlets.slides import slides_bytes
from mamcr_core.rashomon.fit import Fit


def draw(entry: Entry, audit: Audit) -> None:
    stem = re.sub(r"[^\w.]+", "-", PurePath(audit.evidence.about.name).stem).strip("-.") or "audit"
    rows = audit.problem is not None and state.detail("save_rows") == entry.key
    with st.container(horizontal=True, gap="xsmall"):
        meaning = say.BRIEF_HELP
        show.download("Brief", lambda: brief_html(audit.findings), f"{stem}-brief.html", key="brief", help=meaning)
        meaning = say.REPORT_HELP
        show.download("Report", lambda: report_html(audit.findings), f"{stem}-report.html", key="report", help=meaning)
        meaning = say.SLIDES_HELP
        show.download("Slides", lambda: slides_bytes(audit.findings), f"{stem}-slides.pptx", key="slides", help=meaning)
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


def model_buttons(audit: Audit, fit: Fit) -> None:
    """Draws a download for each form in which this model can leave the audit."""
    name, kind = audit.evidence.name_of(fit), fit.recipe.model_class
    if not (fit.stored or audit.problem) or kind not in DEFAULT_CLASSES:
        return
    stem, meaning = name[:60], say.ONNX_HELP
    show.download("Model (ONNX)", lambda: audit.model(name).to_onnx(), f"{stem}.onnx", help=meaning)
    if isinstance(model_class(kind), GamClass):
        meaning = say.SCORECARD_HELP
        show.download("Scorecard", lambda: to_csv(audit.model(name).scorecard()), f"{stem}-scorecard.csv", help=meaning)
        meaning = say.CARD_HELP
        show.download(
            "Card to print", lambda: audit.model(name).scorecard_html(), f"{stem}-scorecard.html", help=meaning
        )
