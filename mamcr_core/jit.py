"""numba's compiler, with its results kept on disk wherever there is a folder to write to."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba

# For a function that makes no array. Without counting references to arrays, it compiles sooner and runs faster.
BARE: dict[str, Any] = {"_nrt": False, "nogil": True, "error_model": "numpy"}


@cache
def _edition() -> str:
    """Names the files of compiled code. numba alone would miss a change to a helper in another module."""
    package = Path(__file__).parent
    sources = (path.read_bytes() for path in [package / "vector_math.py", *sorted(package.glob("models/**/*.py"))])
    shared = (
        source for source in sources if b"\n@helper" in source or b"vector_math" in source or b"\n@overload" in source
    )
    return hashlib.sha256(b"".join(shared)).hexdigest()[:8]


def njit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    options |= {"no_cfunc_wrapper": True}

    def compile_later(function: Callable[..., Any]) -> Any:
        function.__qualname__ += f".{_edition()}"
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:  # a read-only install, and no home
            return numba.njit(**options)(function)

    return compile_later


def helper(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """For what only compiled code calls. Without a way in from Python or a file of its own, it compiles sooner."""
    options = BARE | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True} | options
    return numba.njit(**options)
