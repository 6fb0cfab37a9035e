"""Work in a thread of its own. It never calls Streamlit, so it outlives clicks, page switches and reloads."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Any, Literal

from mamcr_core.catalogue import app as say
from mamcr_core.catalogue.command_line import OUT_OF_MEMORY
from mamcr_core.dashboard.server import environment
from mamcr_core.errors import Cancelled, InputError
from mamcr_core.run.execution.control import Control, Progress

Status = Literal["running", "done", "cancelled", "failed"]
_THREAD_NAME = "mamcr job"
_log = logging.getLogger(__name__)


class Job:
    """Work that starts at once in a thread.

    It reports progress through the `Control` that it is given, and heeds `cancel`.
    """

    def __init__(self, work: Callable[[Control], Any], cache_scope: str | None = None) -> None:
        self.progress = Progress("Preparing the table", 0.0)
        self.status: Status = "running"
        self.result: Any = None
        self.error = ""
        self.control = Control(scheduler=environment.scheduler(), cache_scope=cache_scope, on_progress=self._report)
        self._thread = threading.Thread(target=self._run, args=(work,), name=_THREAD_NAME, daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self.status == "running"

    def cancel(self) -> None:
        self.control.cancel.set()

    def wait(self, seconds: float | None = None) -> None:
        self._thread.join(seconds)

    def _report(self, progress: Progress) -> None:
        self.progress = progress

    def _run(self, work: Callable[[Control], Any]) -> None:
        status: Status = "failed"
        try:
            self.result = work(self.control)
            status = "done"
        except Cancelled:
            status = "cancelled"
        except InputError as error:
            self.error = str(error)
        except MemoryError:
            self.error = OUT_OF_MEMORY
        except Exception as error:
            _log.exception("A job failed")
            self.error = say.unexpected(type(error).__name__)
        finally:
            self.progress = Progress("Ended", self.progress.fraction)  # lets go of the provisional evidence
            self.status = status


def wait_for_all(seconds: float) -> None:
    """Waits at most this long for every job to end."""
    deadline = time.monotonic() + seconds
    for thread in threading.enumerate():
        if thread.name == _THREAD_NAME:
            thread.join(max(0.0, deadline - time.monotonic()))
