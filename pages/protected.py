"""Protected attributes: how models treat their groups, what stands in for them, and whether a good one does better."""

import streamlit as st

from mamcr_core.catalogue import protected as say
from mamcr_core.catalogue.challengers import FITTING
from mamcr_core.dashboard import downloads, state
from mamcr_core.dashboard.background import wait_for
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.dashboard.forms import decisions_form
from mamcr_core.findings.challengers import CHALLENGERS
from mamcr_core.questions.protected.answer import attributes
from mamcr_core.questions.protected.section import section
from mamcr_core.questions.question import Focus

audit, entry = state.current_audit(needs_skill=True), state.current_entry()
findings, spec = audit.findings, entry.latest_spec
show.title(*say.TITLE)

if spec and audit.problem and spec.settings.can_change("protected"):
    with st.expander("What to compare", expanded=not attributes(findings)):
        decisions_form.draw(entry, audit.problem.dataset, audit.evidence.about, spec.settings)
if attributes(findings):
    wait_for(audit, FITTING, CHALLENGERS)
    render(section(findings, Focus()))
    downloads.take_a_challenger(audit, ("unprotected", "fairer"))
elif spec is None:
    state.stop_with(say.NONE_WAS_SAVED, "data")
elif not spec.settings.can_change("protected"):
    state.stop_with(say.NOT_IN_THE_PRESET, "data")
else:
    show.note(say.NOT_FAIRNESS, "warning")
