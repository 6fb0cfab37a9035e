"""Running the current audit's rows again: split another way, or because its saved models were not kept."""

from functools import partial
from typing import get_args

import streamlit as st

from mamcr_core.api import Audit
from mamcr_core.catalogue import app as say
from mamcr_core.dashboard import state
from mamcr_core.dashboard.controls import guarded
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.server.workspace import Entry
from mamcr_core.evaluation.plan import SplitBy


def offer_saved_rows(audit: Audit, why: str) -> None:
    """Shows `why` with a button that audits a saved audit's rows again."""
    show.note(why, "warning")
    if st.button(say.AUDIT_AGAIN, type="primary"):
        guarded(lambda: state.start(audit.spec_of_rows()))()
        st.rerun()


def other_splits(entry: Entry, audit: Audit) -> None:
    """Draws a button for each other way in which this table can be split."""
    spec = entry.spec
    if spec is None or audit.problem is None or not spec.settings.can_change("split_by") or spec.brought.held_out:
        return
    dataset = audit.problem.dataset
    possible = {"row": True, "entity": dataset.entities, "period": dataset.times, "future": dataset.times}
    with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
        for by in get_args(SplitBy):
            if possible[by] and by != audit.evidence.about.split_by:
                change = guarded(partial(state.amend, entry, split_by=by))
                st.button(say.split_instead(by), type="tertiary", icon=":material/call_split:", on_click=change)
        st.page_link(state.page_path("data"), label=say.NAME_A_ROLE, icon=":material/arrow_forward:")
