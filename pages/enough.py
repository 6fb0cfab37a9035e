"""Which columns are enough, and what a model can do with the columns that the user picks."""

import re
from functools import partial

import streamlit as st

from mamcr_core.api import Audit
from mamcr_core.dashboard import controls, downloads, state
from mamcr_core.dashboard.background import computed, wait_for
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.dashboard.widgets import focus_controls
from mamcr_core.findings.evidence import LONGER_SEARCH
from mamcr_core.questions.enough import answer, section
from mamcr_core.rashomon.feature_sets import as_set, members_of


def keep(features: tuple[int, ...] | None) -> None:
    state.change_detail("columns", None if features is None else f"{as_set(features):x}")


def what_if(audit: Audit) -> None:
    evidence, findings, asked = audit.evidence, audit.findings, state.detail("columns") or ""
    everything = tuple(range(len(evidence.features)))
    kept = findings.all_sets.enough[0].features if findings.all_sets else everything
    if re.fullmatch("[0-9a-f]+", asked):
        kept = members_of(int(asked, 16) & as_set(everything))
    names = [evidence.features[j] for j in findings.order]
    show.heading("What if a model may use only these columns?")
    controls.pick(
        "Columns that it may use",
        "what_if",
        names,
        [evidence.features[j] for j in findings.order if j in kept],
        lambda picked: keep(evidence.positions(picked)),
        evidence,
        wrap=True,
    )
    with st.container(horizontal=True):
        st.button("The smallest set", type="tertiary", on_click=keep, args=(None,))
        st.button("All columns", type="tertiary", on_click=keep, args=(everything,))
    gone = tuple(j for j in everything if j not in kept)
    if not kept:
        show.note("Pick at least one column.")
    elif found := computed(("cost", gone), partial(audit.answers.cost, gone), "Fitting these columns"):
        verdict, *more = answer.what_if(findings, found)
        show.note(verdict)
        with st.container(horizontal=True, vertical_alignment="center"):
            show.text(*more, style="quiet")
            downloads.model_buttons(audit, found)


audit = state.current_audit(needs_skill=True)
show.title("Which columns are enough?", "A set of columns is enough when a good model uses nothing else.")
wait_for(audit, "Looking for more sets", LONGER_SEARCH)
render(section.lead(audit.findings))
with st.container(border=True):
    what_if(audit)
render(section.details(audit.findings, focus_controls(audit.findings)))
show.csv_button(lambda: answer.sizes(audit.findings), "sizes", "Download the best set of each size as CSV")
