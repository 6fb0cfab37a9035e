"""How the explainers rank the features, how far they agree, and how they are merged."""

import numpy as np
import streamlit as st

from mamcr_core.catalogue import agreement as say
from mamcr_core.dashboard import controls, state
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.dashboard.widgets import focus_controls
from mamcr_core.questions.agreement import answer, section

findings = state.current_audit(needs_members=True).findings
show.title(*say.TITLE)
render([section.what_each_asks(findings)])

tab = controls.tabs(say.TABS)
if tab == "ranks":
    render(section.ranks(findings, focus_controls(findings, classes=True)))
elif tab == "agreement":
    render(section.agreement(findings, focus_controls(findings)))
else:
    records = findings.evidence.models.records
    names = {records[position].name: records[position].name for position in np.flatnonzero(findings.members)}
    chosen = name if (name := state.detail("model") or "") in names else next(iter(names))
    controls.select("Good model", "model", names, chosen, lambda new: state.change_detail("model", new), width=260)
    render(section.merging(findings, focus_controls(findings), findings.evidence.position[chosen]))

with st.container(horizontal=True):
    show.csv_button(lambda: answer.importances(findings), "importances", say.DOWNLOAD_RAW)
    show.csv_button(lambda: answer.theta(findings), "theta", say.DOWNLOAD_THETA)
