"""On every page: messages, every run that goes on, and the current audit's if it has not succeeded."""

from collections.abc import Sequence

import streamlit as st

from mamcr_core.catalogue import app as say
from mamcr_core.catalogue.wording import paragraph
from mamcr_core.charts.ranges import cost_chart, range_chart
from mamcr_core.dashboard import state
from mamcr_core.dashboard.background import watch
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.dashboard.server.jobs import Job
from mamcr_core.dashboard.server.workspace import Entry
from mamcr_core.document.blocks import prose
from mamcr_core.document.words import words_of
from mamcr_core.findings.view import Findings
from mamcr_core.questions.reliance.conclusions import headline

PATIENCE_SECONDS = 1.0  # a run that ends this soon, as a cached one does, shows no progress bar
PROVISIONAL_SECONDS = 1.0
SECONDS_A_COLUMN = 0.05


def settle(entry: Entry) -> None:
    """Gives a run that has just begun a moment to end."""
    if entry.job and entry.running and st.session_state.get("awaited_job") != id(entry.job):
        st.session_state.awaited_job = id(entry.job)
        entry.job.wait(PATIENCE_SECONDS)


def draw(entry: Entry, running: Sequence[Entry], *, provisional: bool) -> None:
    """Draws the messages and the runs. With `provisional`, the answers so far fill an empty page.

    `running` was taken before the sidebar was drawn. If a run has ended since, all is drawn again.
    """
    if message := st.session_state.get("message"):
        show.note(message, "warning")
    if (audit := state.seen_audit(entry)) and audit.findings.unexplained:
        show.note(paragraph([audit.findings.unexplained, say.TICK_ANOTHER]), "warning")
    for other in running:
        if other.job and other is not entry:
            watch(other.job, say.auditing(other.title), key=other.key)
    job = entry.job
    if job and entry in running:
        watch(job, say.UPDATING if entry.audit else say.auditing(entry.title), key="run")
        if provisional and entry.audit is None:
            with st.container(key="so_far"):
                st.fragment(_ranges_so_far, run_every=_provisional_seconds(entry))(job)
    elif job and job.status in ("cancelled", "failed"):
        _stopped(entry, job.error)


def _provisional_seconds(entry: Entry) -> float:
    """Gives the time between redraws. Merging the explainers takes longer on a wide table, and delays the run."""
    columns = len(entry.spec.table.columns) if entry.spec else 0
    return max(PROVISIONAL_SECONDS, columns * SECONDS_A_COLUMN)


def _ranges_so_far(job: Job) -> None:
    if not (so_far := job.progress.evidence):
        show.text(job.progress.estimate, say.GOES_ON, style="quiet")
        return
    evidence = so_far()
    st.session_state.words = words_of(evidence)
    findings = Findings(evidence, state.fitted_lens(evidence))
    render([prose("lead", headline(findings))])
    if chart := range_chart(findings):
        show.note(say.PROVISIONAL, "warning")
    if chart := chart or cost_chart(findings):
        show.chart(chart, "provisional")


def _stopped(entry: Entry, error: str) -> None:
    has_others = len(state.workspace().entries) > 1
    show.note(
        say.stopped(error, has_result=entry.audit is not None, has_others=has_others), "error" if error else "info"
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Try again" if error else "Resume", key="resume", on_click=_resume, args=(entry.key,))
        if entry.audit or has_others:
            label = "Dismiss" if entry.audit else say.EARLIER_AUDIT
            st.button(label, key="dismiss", on_click=_dismiss, args=(entry.key,))
        st.page_link(state.page_path("data"), label=say.CHANGE_THE_DATA, icon=":material/arrow_forward:")


def _resume(key: str) -> None:
    entry = state.workspace().entries.get(key)
    if entry and entry.job_spec:
        state.tell(None)
        added = set(entry.job_spec.settings.explainers) - set(entry.explainers)
        if ticked := state.current_view().lens.explainers:
            state.change_lens(explainers=(*ticked, *sorted(added - set(ticked))))
        state.workspace().run(entry, entry.job_spec)


def _dismiss(key: str) -> None:
    """Goes back to the earlier result: this audit's own, or else the one last looked at."""
    space = state.workspace()
    entry = space.entries.get(key)
    if entry and entry.audit:
        entry.job = None
    elif entry:
        space.remove(entry)
        state.look_at(state.first_entry())
