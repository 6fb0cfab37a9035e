"""Bounds how much work the server does at once, and shares the samples' default audits among all visitors."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cache

from mamcr_core.api import Audit, run_spec
from mamcr_core.catalogue import app as say
from mamcr_core.dashboard.server import environment
from mamcr_core.dashboard.server.specs import is_default, sample_of
from mamcr_core.data.samples import SAMPLES
from mamcr_core.errors import Cancelled
from mamcr_core.run.execution.control import Control, Progress
from mamcr_core.run.spec import AuditSpec

POLL_SECONDS = 0.05
WAITING = Progress(say.WAITING, 0.0)
_default_audits: dict[str, Audit] = {}
_default_progress: dict[str, Progress] = {}  # so that whoever waits for one sees its answers arrive
_default_gates = {key: threading.Semaphore() for key in SAMPLES}


def audit_in_turn(spec: AuditSpec, control: Control) -> Audit:
    """Runs a spec once the server has room. A sample's default audit is run once, and shared."""
    sample = sample_of(spec)
    if sample is None or not is_default(spec):
        with turn(control):
            return run_spec(spec, control)

    def tell_all(progress: Progress) -> None:
        _default_progress[sample] = progress
        control.on_progress(progress)

    with _turn_at(_default_gates[sample], control, lambda: _default_progress.get(sample, WAITING)):
        if sample not in _default_audits:
            try:
                _default_audits[sample] = run_spec(spec, replace(control, on_progress=tell_all))
            finally:
                _default_progress.pop(sample, None)
        return _default_audits[sample]


def turn(control: Control) -> AbstractContextManager[None]:
    """Waits until the server has room for one more run, or until it is cancelled."""
    return _turn_at(_gate(environment.most_runs()), control, lambda: WAITING)


@cache
def _gate(most_runs: int) -> threading.Semaphore:
    return threading.Semaphore(most_runs)


@contextmanager
def _turn_at(gate: threading.Semaphore, control: Control, meanwhile: Callable[[], Progress]) -> Iterator[None]:
    while not gate.acquire(timeout=POLL_SECONDS):
        control.on_progress(meanwhile())
        if control.cancel.is_set():
            raise Cancelled
    try:
        yield
    finally:
        gate.release()
