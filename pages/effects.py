"""Which way each feature acts, across the good models."""

import streamlit as st

from mamcr_core.catalogue import effects as say
from mamcr_core.dashboard import controls, state
from mamcr_core.dashboard.background import wait_for
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.findings.pairs import PAIRS
from mamcr_core.questions.effects import answer
from mamcr_core.questions.effects.section import AT_A_GLANCE, gallery
from mamcr_core.questions.pairs.section import section as pairs
from mamcr_core.questions.question import Focus

audit = state.current_audit(needs_members=True)
findings = audit.findings
evidence, count = findings.evidence, len(findings.effects)
show.title(*say.TITLE)
if controls.tabs(say.TABS) == "pairs":
    wait_for(audit, "Searching for pairs", PAIRS)
    if findings.measured(PAIRS) is None:
        state.stop_with(say.NO_PAIRS, "data")
    render(pairs(findings, Focus()))
    st.stop()

outputs = {str(code): evidence.about.outcome(code).label or "" for code in evidence.effect_outputs}
chosen = name if (name := state.detail("class") or "") in outputs else None
with st.container(horizontal=True, vertical_alignment="bottom"):
    if evidence.about.task == "multiclass":
        options: dict[str | None, str] = {None: say.ANY_CLASS} | outputs
        controls.select(
            "The chance of", "class", options, chosen, lambda it: state.change_detail("class", it), width=280
        )
    every = count > AT_A_GLANCE and controls.switch(say.show_all(count), "all_features")
render(gallery(findings, state.highlighted(), count if every else AT_A_GLANCE, None if chosen is None else int(chosen)))
show.csv_button(lambda: answer.effects(findings), "effects", say.DOWNLOAD)
