"""numba's compiler, with its results kept on disk wherever there is a folder to write to."""

from collections.abc import Callable
from typing import Any

import numba


def njit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    def compile_later(function: Callable[..., Any]) -> Any:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:  # a read-only install, and no home
            return numba.njit(**options)(function)

    return compile_later


def helper(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """For what only compiled code calls. Without a way in from Python or a file of its own, it compiles sooner."""
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(**options)
