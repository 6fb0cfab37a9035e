"""What `app.py` hands to Streamlit. Heavy imports wait, so that the browser can load while they happen."""

import asyncio
import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st

from mamcr_core.dashboard.server import environment
from mamcr_core.dashboard.server.guard import log_no_refusals
from mamcr_core.errors import InputError

SWEEP_SECONDS = 60
STOPPING_SECONDS = 5
_imported = threading.Lock()  # packages with circular imports break when two threads import them at once


def main() -> None:
    with _imported:
        from mamcr_core.dashboard.frame import shell

    shell.draw()


def on_script_error(error: Exception) -> bool:
    """Shows a page's error without its traceback, and tells Streamlit that it is handled."""
    from mamcr_core.catalogue.app import NOT_DRAWN
    from mamcr_core.dashboard.drawing import show

    if isinstance(error, InputError):
        show.note(str(error), "error")
    else:
        st.error(NOT_DRAWN)
    return True


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    """Warms the server up and expires idle visitors while it runs, and forgets everyone when it stops."""
    log_no_refusals()
    keep_seconds, stopping = environment.keep_seconds(), threading.Event()
    threading.Thread(target=_warm_up_then_sweep, args=(keep_seconds, stopping), daemon=True).start()
    yield
    stopping.set()
    await asyncio.to_thread(_forget_all)


def _warm_up_then_sweep(keep_seconds: float, stopping: threading.Event) -> None:
    with _imported:
        from mamcr_core.dashboard.frame import shell  # noqa: F401
        from mamcr_core.dashboard.server import jobs, specs, turns, visitors
        from mamcr_core.data.samples import FIRST_SAMPLE

        gc.freeze()  # modules live for ever, and a collection that walked them would stall a redraw
    visitors.VISITORS.expire_caches(keep_seconds)
    if environment.saved_audit() is None:
        jobs.Job(lambda control: turns.audit_in_turn(specs.sample_spec(FIRST_SAMPLE), control))
    while not stopping.wait(min(SWEEP_SECONDS, keep_seconds)):
        visitors.VISITORS.expire(keep_seconds)
        visitors.VISITORS.expire_caches(keep_seconds)


def _forget_all() -> None:
    with _imported:
        from mamcr_core.dashboard.server import jobs, visitors

    visitors.VISITORS.expire(0)
    jobs.wait_for_all(STOPPING_SECONDS)  # so that cancelled runs end their workers and clear their caches
