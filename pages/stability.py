"""Would the verdicts hold with other rows, other explainers or other groups?"""

import streamlit as st

from mamcr_core.charts.ranges import group_chart
from mamcr_core.dashboard import state
from mamcr_core.dashboard.drawing import frames, show
from mamcr_core.dashboard.widgets import guarded, renew, renewable, rows_shown
from mamcr_core.errors import InputError
from mamcr_core.findings import tables
from mamcr_core.findings.summary import listing
from mamcr_core.findings.view import Findings
from mamcr_core.questions.stability.charts import split_chart, spread_chart


def without_an_explainer(findings: Findings) -> None:
    stability = tables.stability(findings).sort_values("survives_any_explainer", kind="stable")
    show.heading("Does a verdict rest on one explainer?")
    if len(findings.explainers) == 1:
        show.text("Only one explainer is ticked, so every verdict does. Tick more in the sidebar.")
        return
    shaky = stability.feature[~stability.survives_any_explainer].tolist()
    survivors = f"{len(stability) - len(shaky)} of {len(stability)} verdicts survive leaving out any one explainer."
    show.text(survivors, f"Not so for {listing(shaky)}." if shaky else "")
    frames.prose(stability, "stability", ["feature", "verdict", "survives_any_explainer", "changes"])


def group_editor(findings: Findings) -> None:
    features, stem = findings.evidence.features, f"{renewable('group')}_{state.current_entry().key}"
    groups = sorted(sorted(features[j] for j in group) for group in findings.evidence.groups)
    keys = [f"{stem}_{hash(findings.evidence.groups)}_{place}" for place in range(len(groups) + 1)]

    def apply() -> None:
        wanted = tuple(tuple(st.session_state[key]) for key in keys if st.session_state[key])
        if any(len(group) == 1 for group in wanted):
            raise InputError("A group needs at least two features. Empty it to remove it.")
        state.amend(groups=wanted)

    def find_again() -> None:
        renew("group")
        state.amend(groups=None)

    with st.expander("Edit the groups", expanded=not groups), st.form("groups_form", border=False):
        grid = st.grid(2)
        for number, (key, group) in enumerate(zip(keys, [*groups, []], strict=True), 1):
            label = f"Group {number}" if group else "A new group"
            grid.multiselect(label, sorted(features, key=str.casefold), group, key=key, wrap=True)
        with st.container(horizontal=True):
            st.form_submit_button("Test these groups", type="primary", on_click=guarded(apply))
            st.form_submit_button("Find groups automatically", on_click=guarded(find_again))


findings = state.current_audit(needs_members=True).findings
show.title("Stability", "Would the verdicts hold with other held-out rows, or without one of the explainers?")
rows = rows_shown(findings)

if len(findings.evidence.splits) > 1:
    show.chart(split_chart(findings, **rows), "splits")
else:
    show.heading("Do the splits agree?")
    show.text(
        f"This audit has one split, with {findings.evidence.splits[0].held_out_rows:,} held-out rows. "
        "To compare several, set their number under More settings on the Data page."
    )
show.terms("split")
show.chart(spread_chart(findings, **rows), "spread")
show.terms("explainer", "share")
without_an_explainer(findings)

order = state.current_entry().order
if findings.groups:
    show.chart(group_chart(findings), "groups")
    frames.prose(tables.groups(findings), "groups", ["features", "verdict", "break_even", "reason"])
else:
    show.heading("Is at least one feature of each related group needed?")
    show.text("This audit has no groups of strongly related features.")
show.text("Near-copies hide each other: any one of them can go, though perhaps not all together.", style="quiet")
if order is None:
    show.text("To edit the groups of a saved audit, run its table again from the Data page.", style="quiet")
elif order.settings.is_paper:
    show.text("The paper preset tests no groups.", style="quiet")
else:
    group_editor(findings)
