"""numba's compiler, with its results kept on disk wherever there is a folder to write to."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from llvmlite.binding import get_host_cpu_name
from numba.core.caching import FunctionCache

# For a function that makes no array. Without counting references to arrays, it compiles sooner and runs faster.
BARE: dict[str, Any] = {"_nrt": False, "nogil": True, "error_model": "numpy"}


class _DisposableCache(FunctionCache):
    """A cache that is skipped when it fails. numba's own ends the run at a file cut short, or at a full disk."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


@cache
def _edition() -> str:
    """Names the files of compiled code. numba alone would miss a change to a helper in another module.

    It also numbers its files without a lock, so each kind of processor gets names of its own.
    """
    package = Path(__file__).parent
    sources = (path.read_bytes() for path in sorted(package.glob("models/**/*.py")))
    shared = (source for source in sources if re.search(rb"\n@helper|\n@overload|vector_exp import", source))
    return hashlib.sha256(b"".join([get_host_cpu_name().encode(), *shared])).hexdigest()[:8]


def njit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compiles a function at its first call, as `numba.njit` does, and keeps the result on disk."""
    options |= {"no_cfunc_wrapper": True}

    def compile_later(function: Callable[..., Any]) -> Any:
        function.__qualname__ += f".{_edition()}"
        dispatcher = numba.njit(**options)(function)
        with suppress(RuntimeError):  # a read-only install, and no home
            dispatcher._cache = _DisposableCache(function)
        return dispatcher

    return compile_later


def helper(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compiles a function that only compiled code calls. With no way in from Python, it compiles sooner."""
    options = BARE | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True} | options
    return numba.njit(**options)
