"""On every page: messages, every run that goes on, and the current audit's if it has not succeeded."""

from collections.abc import Sequence

import streamlit as st

from mamcr_core.catalogue.wording import paragraph
from mamcr_core.charts.ranges import cost_chart, range_chart
from mamcr_core.dashboard import state
from mamcr_core.dashboard.background import watch
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.drawing.sections import render
from mamcr_core.dashboard.server.jobs import Job
from mamcr_core.dashboard.server.workspace import Entry
from mamcr_core.document.blocks import prose
from mamcr_core.findings.view import Findings
from mamcr_core.questions.reliance.conclusions import headline

PATIENCE_SECONDS = 1.0  # a run that ends this soon, as a cached one does, shows no progress bar
PROVISIONAL_SECONDS = 1.0
SECONDS_A_COLUMN = 0.05


def settle(entry: Entry) -> None:
    """Give a run that has just begun a moment to end."""
    if entry.job and entry.running and st.session_state.get("awaited_job") != id(entry.job):
        st.session_state.awaited_job = id(entry.job)
        entry.job.wait(PATIENCE_SECONDS)


def draw(entry: Entry, running: Sequence[Entry], *, provisional: bool) -> None:
    """`running` is as of before the sidebar was drawn: if a run has ended since, all is drawn again.

    With `provisional`, the answers so far fill a page that would otherwise be empty.
    """
    if message := st.session_state.get("message"):
        show.note(message, "warning")
    if (audit := state.seen_audit(entry)) and audit.findings.unexplained:
        show.note(paragraph([audit.findings.unexplained, "Tick another explainer in the sidebar."]), "warning")
    for other in running:
        if other.job and other is not entry:
            watch(other.job, f"Auditing {other.title}", key=other.key)
    job = entry.job
    if job and entry in running:
        watch(job, "Updating the result above" if entry.audit else f"Auditing {entry.title}", key="run")
        if provisional and entry.audit is None:
            with st.container(key="so_far"):
                st.fragment(_ranges_so_far, run_every=_provisional_seconds(entry))(job)
    elif job and job.status in ("cancelled", "failed"):
        _stopped(entry, job.error)


def _provisional_seconds(entry: Entry) -> float:
    """Merging the explainers takes longer on a wide table, and that time is lost to the run."""
    columns = len(entry.spec.table.columns) if entry.spec else 0
    return max(PROVISIONAL_SECONDS, columns * SECONDS_A_COLUMN)


def _ranges_so_far(job: Job) -> None:
    if not (so_far := job.progress.evidence):
        waiting = "The run goes on if you switch page or reload. What is needed will appear here first."
        show.text(f"{job.progress.estimate} {waiting}".strip(), style="quiet")
        return
    evidence = so_far()
    findings = Findings(evidence, state.fitted_lens(evidence))
    render([prose("lead", headline(findings))])
    if chart := range_chart(findings):
        show.note("Provisional: these ranges come from the models finished so far, and may still widen.", "warning")
    if chart := chart or cost_chart(findings):
        show.chart(chart, "provisional")


def _stopped(entry: Entry, error: str) -> None:
    has_others = len(state.workspace().entries) > 1
    others = " Your other audits are still in the sidebar's list." if has_others else ""
    kept = " You see the earlier result." if entry.audit else others
    if error:
        show.note(f"The run failed. {error}{kept}", "error")
    else:
        show.note(f"The run was cancelled. It can go on from where it stopped.{kept}")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Try again" if error else "Resume", key="resume", on_click=_resume, args=(entry.key,))
        if entry.audit or has_others:
            label = "Dismiss" if entry.audit else "Back to the earlier audit"
            st.button(label, key="dismiss", on_click=_dismiss, args=(entry.key,))
        st.page_link(state.page_path("data"), label="Change the data or the settings", icon=":material/arrow_forward:")


def _resume(key: str) -> None:
    entry = state.workspace().entries.get(key)
    if entry and entry.job_spec:
        state.tell(None)
        added = set(entry.job_spec.settings.explainers) - set(entry.explainers)
        if ticked := state.current_view().lens.explainers:
            state.change_lens(explainers=(*ticked, *sorted(added - set(ticked))))
        state.workspace().run(entry, entry.job_spec)


def _dismiss(key: str) -> None:
    """Back to the earlier result: this audit's own, or else the one last looked at."""
    space = state.workspace()
    entry = space.entries.get(key)
    if entry and entry.audit:
        entry.job = None
    elif entry:
        space.remove(entry)
        state.look_at(state.first_entry())
