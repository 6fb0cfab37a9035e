"""Long work on a page: its progress, Cancel, and what to do when it has stopped."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from mamcr_core.api import Audit
from mamcr_core.catalogue import app as say
from mamcr_core.dashboard.drawing import show
from mamcr_core.dashboard.server.jobs import Job
from mamcr_core.dashboard.server.visitors import VISITORS
from mamcr_core.dashboard.state import current_entry, workspace
from mamcr_core.errors import InputError
from mamcr_core.findings.evidence import Measurement
from mamcr_core.run.execution.control import Control

Result = TypeVar("Result")
PATIENCE_SECONDS = 0.4  # work that ends this soon shows no progress bar
REFRESH_SECONDS = 0.4


def computed(key: Hashable, work: Callable[[Control], Result], label: str) -> Result | None:
    """Gives `work(control)`, which runs once in the background for the current audit and this key.

    Until it is done this draws progress and Cancel, and gives None. `key` must hold all else that the result depends
    on, such as `audit.lens`. `work` must not call Streamlit. It may call `control.on_progress(Progress(...))`, and
    should raise `Cancelled` once `control.cancel` is set. The message of an `InputError` is shown as it is.
    """
    entry = current_entry()
    if key not in entry.side_jobs:
        try:
            VISITORS.check_room()
        except InputError as error:
            show.note(str(error), "error")
            return None
    job = workspace().side_job(entry, key, work)
    job.wait(PATIENCE_SECONDS)
    status = job.status
    if status == "running":
        watch(job, label, key="side_job")
        return None
    if status != "done":
        show.note(job.error or say.cancelled(label), "error" if job.error else "info")
        if st.button("Try again"):
            entry.side_jobs.pop(key, None)
            st.rerun()
        return None
    return job.result


def wait_for(audit: Audit, label: str, *measurements: Measurement[Any]) -> None:
    """Stops the page, with progress and Cancel, until the audit has these answers or cannot have them."""
    names = tuple(each.name for each in measurements)
    if audit.answers.lacks(names):
        computed(names, partial(audit.answers.work_out, names), label)
    if audit.answers.lacks(names):
        st.stop()


def watch(job: Job, label: str, key: str) -> None:
    """Draws a progress bar and Cancel. The page is drawn afresh when the job ends."""

    @st.fragment(run_every=REFRESH_SECONDS)
    def progress() -> None:
        if not job.running:
            st.rerun()
        workspace()  # someone who is watching is not away
        stopping = job.control.cancel.is_set()
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            with st.container(gap="xsmall"):
                stage = "Stopping" if stopping else job.progress.stage
                show.text(say.progress(label, stage))
                st.progress(job.progress.fraction)
            st.button("Cancel", key=f"cancel_{key}", on_click=job.cancel, disabled=stopping)

    progress()
