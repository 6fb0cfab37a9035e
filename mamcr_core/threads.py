"""Holds numerical libraries to one thread. More would change the order of sums, and with it the last digits."""

import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class _ProcessSetting:
    """A setting of the whole process. The first of our threads in sets it, and the last one out restores it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._undo = ExitStack()
        self._applied: set[Callable[[], AbstractContextManager]] = set()

    @contextmanager
    def held(self, apply: Callable[[], AbstractContextManager]) -> Iterator[None]:
        with self._lock:
            if apply not in self._applied:
                self._undo.enter_context(apply())
                self._applied.add(apply)
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._applied.clear()
                    self._undo.close()


_blas_threads, _warning_filters = _ProcessSetting(), _ProcessSetting()


@lru_cache(maxsize=2)
def _limiter(api: str, modules_loaded: int) -> Callable[[], AbstractContextManager]:
    """Gives a context that limits one kind of library. Finding those is slow, so only an import repeats it."""
    pools = ThreadpoolController().select(user_api=api)
    return lambda: pools.limit(limits=1)


@contextmanager
def one_thread() -> Iterator[None]:
    """Holds BLAS and OpenMP to one thread within the block."""
    loaded = len(sys.modules)
    # Some builds of BLAS keep one limit for the process, and others one for each thread.
    with _blas_threads.held(blas := _limiter("blas", loaded)), blas(), _limiter("openmp", loaded)():
        yield


def limit_this_thread() -> None:
    """Holds a pool's thread to one for as long as it lives. The pool must lie within `one_thread`."""
    for api in ("blas", "openmp"):
        _limiter(api, len(sys.modules))()


@contextmanager
def _no_warnings() -> Iterator[None]:
    with warnings.catch_warnings(action="ignore"):
        warnings.filterwarnings("error", "Training interrupted")
        yield


@contextmanager
def one_quiet_thread() -> Iterator[None]:
    """Holds to one thread and silences warnings, since scikit-learn warns of much that a search expects."""
    with _warning_filters.held(_no_warnings), one_thread():
        try:
            yield
        except UserWarning as warning:
            # Scikit-learn's networks answer Ctrl-C with a warning, and would carry on half-trained.
            if isinstance(warning.__context__, KeyboardInterrupt):
                raise warning.__context__ from None
            raise
