"""How the explainers rank the features, how far they agree, and how they are merged."""

import numpy as np
import streamlit as st

from mamcr_core.dashboard import state
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.dashboard.widgets import focus_controls
from mamcr_core.questions.agreement import answer, section

findings = state.current_audit(needs_members=True).findings
show.title("Explainers", "Each explainer asks its own question about a model. θ merges their answers.")
render([section.what_each_asks(findings)])

ranks, agreement, merging = st.tabs(
    ["Ranks", "Agreement", "From raw values to θ"], key="explainers_tab", on_change="rerun"
)
if ranks.open:
    with ranks:
        render(section.ranks(findings, focus_controls(findings, classes=True)))
if agreement.open:
    with agreement:
        render(section.agreement(findings, focus_controls(findings)))
if merging.open:
    with merging:
        records = findings.evidence.models.records
        members = np.flatnonzero(findings.members).tolist()
        model = st.selectbox("Good model", members, format_func=lambda position: records[position].name, width=260)
        render(section.merging(findings, focus_controls(findings), model))

with st.container(horizontal=True):
    show.csv_button(lambda: answer.importances(findings), "importances", "Download all raw values and shares as CSV")
    show.csv_button(lambda: answer.theta(findings), "theta", "Download each model's θ as CSV")
