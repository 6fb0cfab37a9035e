"""Would the findings hold with other rows, other explainers or other groups?"""

import streamlit as st

from mamcr_core.catalogue import stability as say
from mamcr_core.dashboard import controls, state
from mamcr_core.dashboard.background import wait_for
from mamcr_core.dashboard.controls import guarded, renew
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.dashboard.widgets import focus_controls
from mamcr_core.errors import InputError
from mamcr_core.findings.view import Findings
from mamcr_core.questions.checks.evidence import FRESH, INCLUSION
from mamcr_core.questions.checks.section import section as checks
from mamcr_core.questions.dispersion.section import section as dispersion
from mamcr_core.questions.reliance.section import group_table
from mamcr_core.questions.stability.section import section


def group_editor(findings: Findings) -> None:
    """Draws a form with a picker for each group, and one for a new group."""
    entry, titled = state.current_entry(), state.words().plain
    features, stem = findings.evidence.features, controls.shown("group", findings.evidence.groups, entry.key).key
    groups = sorted(sorted(features[j] for j in group) for group in findings.evidence.groups)
    keys = [f"{stem}_{place}" for place in range(len(groups) + 1)]

    def apply() -> None:
        state.tell(None)
        wanted = tuple(tuple(st.session_state[key]) for key in keys if st.session_state[key])
        if any(len(group) == 1 for group in wanted):
            raise InputError("A group needs at least two features. Empty it to remove it.")
        state.amend(entry, groups=wanted)

    def find_again() -> None:
        renew("group")
        state.tell(None)
        state.amend(entry, groups=None)

    with st.expander(say.EDIT_GROUPS, expanded=not groups), st.form("groups_form", border=False):
        grid, options = st.grid(2), sorted(features, key=lambda name: titled(name).casefold())
        for number, (key, group) in enumerate(zip(keys, [*groups, []], strict=True), 1):
            label = f"Group {number}" if group else "A new group"
            grid.multiselect(label, options, group, format_func=titled, key=key, wrap=True)
        with st.container(horizontal=True):
            st.form_submit_button(say.TEST_GROUPS, type="primary", on_click=guarded(apply))
            st.form_submit_button(say.FIND_GROUPS, on_click=guarded(find_again))


audit = state.current_audit(needs_skill=True)
findings = audit.findings
show.title(*say.TITLE)
tab = controls.tabs(say.TABS)
if tab == "epsilon":
    render(dispersion(findings, focus_controls(findings)))
    st.stop()
state.current_audit(needs_members=True)
if tab == "coverage":
    wait_for(audit, say.CHECKING, FRESH, INCLUSION)
    render(checks(findings, focus_controls(findings)))
    st.stop()
render([*section(findings, focus_controls(findings)), group_table(findings)])
spec = state.current_entry().spec
if spec is None:
    show.text(say.SAVED_GROUPS, style="quiet")
elif not spec.settings.can_change("groups"):
    show.text(say.PAPER_GROUPS, style="quiet")
else:
    group_editor(findings)
