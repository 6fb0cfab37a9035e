"""Run scikit-learn on one thread and without warnings, from any number of our own threads."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _pools(api: str) -> ThreadpoolController:
    # Finding the loaded libraries takes milliseconds, too long to repeat for every fit.
    return ThreadpoolController().select(user_api=api)


class _ProcessSettings:
    """Warning filters and BLAS threads belong to the process: the first thread in sets them, the last out restores."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._undo = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._undo.enter_context(warnings.catch_warnings(action="ignore"))
                warnings.filterwarnings("error", "Training interrupted by user")
                self._undo.enter_context(_pools("blas").limit(limits=1))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._undo.close()


_process_settings = _ProcessSettings()


@contextmanager
def quiet_single_thread() -> Iterator[None]:
    with _process_settings, _pools("openmp").limit(limits=1):
        try:
            yield
        except UserWarning as warning:
            # Scikit-learn's networks answer Ctrl-C with a warning, and would carry on half-trained.
            if isinstance(warning.__context__, KeyboardInterrupt):
                raise warning.__context__ from None
            raise
