"""Where tasks run: in this thread, or in a pool of the run's own, so that cancelling it touches no other run."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from math import inf
from typing import Any, Protocol

from mamcr_core.errors import Cancelled, RunFailed
from mamcr_core.rashomon.problem import Problem
from mamcr_core.threads import ONE_THREAD, limit_this_thread

Call = tuple[Callable[..., Any], tuple[Any, ...]]  # a function of the problem and these further arguments
POLL_SECONDS = 0.1


class Backend(Protocol):
    def run(self, calls: Sequence[Call], cancel: threading.Event) -> Iterator[tuple[int, Any]]:
        """Yields (position, result) for each call as it finishes. Raises `Cancelled` soon after the event is set."""

    def close(self) -> None: ...


class Inline:
    """Runs the calls one after another in this thread."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    def run(self, calls: Sequence[Call], cancel: threading.Event) -> Iterator[tuple[int, Any]]:
        for position, (function, arguments) in enumerate(calls):
            if cancel.is_set():
                raise Cancelled
            yield position, function(self.problem, *arguments)

    def close(self) -> None:
        pass


class Threads:
    """Runs calls in threads. They start at once and share all that is memoised, but only compiled code overlaps."""

    def __init__(self, problem: Problem, jobs: int) -> None:
        self._problem, self._jobs = problem, jobs
        self._pool = ThreadPoolExecutor(jobs, "mamcr-worker", limit_this_thread)

    def run(self, calls: Sequence[Call], cancel: threading.Event) -> Iterator[tuple[int, Any]]:
        return _as_finished(lambda task, rest: self._pool.submit(task, self._problem, *rest), calls, self._jobs, cancel)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


class Processes:
    """Runs calls in worker processes, each of which is sent the problem once."""

    def __init__(self, problem: Problem, jobs: int) -> None:
        from joblib.externals.loky import ProcessPoolExecutor

        self._jobs, self._known_scores = jobs, problem.known_scores
        self._pool = ProcessPoolExecutor(jobs, initializer=_receive, initargs=(problem, os.getpid()), env=ONE_THREAD)

    def run(self, calls: Sequence[Call], cancel: threading.Event) -> Iterator[tuple[int, Any]]:
        def submit(*call: Any) -> Future:
            return self._pool.submit(_call, *call, dict(self._known_scores))

        try:
            for position, (result, learnt) in _as_finished(submit, calls, self._jobs, cancel):
                self._known_scores.update(learnt)
                yield position, result
        except BrokenExecutor as error:
            raise RunFailed(
                "A worker process was killed, most likely for lack of memory. Run it again with fewer jobs (--jobs 1); "
                "it resumes from the cache."
            ) from error

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)


def _as_finished(
    submit: Callable[..., Future], calls: Sequence[Call], jobs: int, cancel: threading.Event
) -> Iterator[tuple[int, Any]]:
    waiting, pending = enumerate(calls), dict[Future, int]()
    while True:
        # Only what the pool can take at once: killed with a longer queue, loky prints a traceback.
        for position, call in islice(waiting, 2 * jobs - len(pending)):
            pending[submit(*call)] = position
        if not pending:
            return
        for future in wait(pending, POLL_SECONDS, FIRST_COMPLETED).done:
            yield pending.pop(future), future.result()
        if cancel.is_set():
            raise Cancelled


_received: list[Problem] = []


def _receive(problem: Problem, parent: int) -> None:
    import signal

    from joblib.externals.loky import process_executor

    # It would take the folds that a worker keeps for a leak, and restart it.
    process_executor._MAX_MEMORY_LEAK_SIZE = inf
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    _received.append(problem)


def _exit_with(parent: int) -> None:
    """Ends this worker once its parent is gone, so that a killed run leaves none behind."""
    import psutil  # on Windows a process keeps the number of a parent that has died

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(1)
    os._exit(1)


def _call(
    function: Callable[..., Any], arguments: tuple[Any, ...], known_scores: dict[bytes, float]
) -> tuple[Any, dict[bytes, float]]:
    """Runs a call in a worker. Gives its result, and the scores that it learnt for the other workers to use."""
    own = _received[0].known_scores
    own.update(known_scores)
    return function(_received[0], *arguments), {key: own[key] for key in own.keys() - known_scores.keys()}
