"""Tasks on an existing Dask cluster."""

import queue
import threading
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from mamcr_core.errors import Cancelled, InputError
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.execution.backends import POLL_SECONDS, Call
from mamcr_core.run.versions import engine_version
from mamcr_core.threads import one_thread

CONNECT_SECONDS = 5
WORKER_SECONDS = 30


class Cluster:
    """Runs calls on the workers of a Dask scheduler, which must have the same code and packages."""

    def __init__(self, problem: Problem, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise InputError('A scheduler needs Dask. From the project\'s folder: pip install ".[dask]"') from error
        self.address = address
        try:
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"The Dask scheduler at {address} cannot be reached. Check the address.") from error
        try:
            self._check_workers()
            # A task, not `scatter`: the scheduler keeps it, so the table is sent once and outlives any worker.
            with warnings.catch_warnings(action="ignore"):  # that this is a large graph
                self._problem = self._client.submit(_unwrap, _Opaque(problem), key=f"table-{uuid.uuid4().hex}")
        except BaseException:
            self.close()
            raise

    def run(self, calls: Sequence[Call], cancel: threading.Event) -> Iterator[tuple[int, Any]]:
        finished: queue.SimpleQueue = queue.SimpleQueue()
        pending = {
            self._client.submit(_call, self._problem, _Opaque(call), pure=False): i for i, call in enumerate(calls)
        }
        for future in pending:
            future.add_done_callback(finished.put)
        idle = 0.0
        while pending:
            if cancel.is_set():
                raise Cancelled
            try:
                future = finished.get(timeout=POLL_SECONDS)
            except queue.Empty:
                idle += POLL_SECONDS
                if self._client.status != "running":
                    raise self._lost(ConnectionError("the scheduler went away")) from None
                if idle > WORKER_SECONDS:
                    idle = 0.0
                    self._check_workers()
                continue
            idle = 0.0
            try:
                result = future.result()
            except InputError:
                raise
            except Exception as error:
                raise self._lost(error) from error
            yield pending.pop(future), result

    def close(self) -> None:
        self._client.close()  # which releases the table and whatever still waits

    def _check_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise InputError(f"The Dask cluster at {self.address} has no workers.") from error
        try:
            same = set(self._client.run(engine_version).values()) <= {engine_version()}
        except ImportError:
            same = False
        if not same:
            raise InputError("Every Dask worker needs the same MAMCR, Python, NumPy, scikit-learn and numba as here.")

    def _lost(self, cause: Exception) -> InputError:
        return InputError(f"The Dask cluster at {self.address} failed ({cause}). Run again to resume from the cache.")


class _Opaque:
    """Hides a value from Dask, which searches dataclasses and containers for tasks."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _unwrap(wrapped: _Opaque) -> Any:
    return wrapped.content


def _call(problem: Problem, call: _Opaque) -> Any:
    function: Callable[..., Any]
    function, arguments = call.content
    with one_thread():
        return function(problem, *arguments)
