"""Protected attributes: can a good model do without them, what stands in for them, and what differences remain?"""

import streamlit as st

from mamcr_core.dashboard import controls, state
from mamcr_core.dashboard.controls import guarded
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.dashboard.server.specs import sample_of
from mamcr_core.data.samples import SAMPLES
from mamcr_core.document.blocks import terms
from mamcr_core.findings.view import Findings
from mamcr_core.questions.protected import section
from mamcr_core.questions.protected.answer import NOT_FAIRNESS, attributes
from mamcr_core.run.spec import AuditSpec


def marker(findings: Findings, spec: AuditSpec) -> None:
    features, entry = findings.evidence.features, state.current_entry()
    key = controls.shown("protected", spec.settings.protected, entry.key).key
    suggested = SAMPLES[sample].protected if (sample := sample_of(spec)) else ()
    with st.form("protected_form", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.multiselect(
            "Protected columns, such as race or sex",
            sorted(features, key=str.casefold),
            [name for name in spec.settings.protected or suggested if name in features],
            key=key,
        )
        check = guarded(lambda: state.amend(entry, protected=tuple(st.session_state[key])))
        st.form_submit_button("Check these", type="primary", on_click=check)


def answers(findings: Findings) -> None:
    by_name = {attribute.name: attribute for attribute in attributes(findings)}
    render(section.costs(findings))
    name = st.selectbox("Look closer at", by_name, width=400) if len(by_name) > 1 else next(iter(by_name))
    render([*section.closer(findings, by_name[name]), section.disparity_table(findings), terms("reference")])


findings = state.current_audit(needs_skill=True).findings
spec = state.current_entry().latest_spec
show.title("Protected attributes", "Can a good model do without them, and would that make it treat groups alike?")
show.note(NOT_FAIRNESS, "warning")
if spec and not spec.settings.is_paper:
    marker(findings, spec)
if attributes(findings):
    answers(findings)
elif spec is None:
    state.stop_with("This audit was saved with no protected column. Run its table again to mark some.", "data")
elif spec.settings.is_paper:
    state.stop_with("The paper preset cannot check protected attributes. Run the table again without it.", "data")
elif not state.current_entry().running:
    show.text("Mark the columns above and press Check these. Only what is new is computed.")
