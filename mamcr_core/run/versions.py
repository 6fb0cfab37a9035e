"""What produced a result: package versions for the record, and a hash of the engine for the cache's keys."""

import hashlib
import re
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from platform import python_version

from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.models.registry import MODEL_CLASSES

PACKAGE_ROOT = Path(__file__).parents[1]
# What is left out is named, not what is hashed, so that a new or moved file cannot be forgotten.
# No cached task may call these. `findings` only chooses the tasks' items, which are part of each key.
ONLY_SHOWS_RESULTS = re.compile(
    r"(_app|charts|cli|dashboard|document|export|findings|outlets|store)/"
    r"|questions/\w+/(answer|\w*charts|downloads|fairer|placing|section)\.py"
)
PACKAGES = ("mamcr", "numpy", "scikit-learn", "numba")
READERS = ("pandas", "pyarrow", "python-calamine")  # the cache goes by the table as read, so they are only recorded


@cache
def versions(engine: str) -> dict[str, str]:
    """Gives the installed version of Python and of each package that an audit with this engine uses."""
    libraries = [each.distribution or each.package for each in EXPLAINERS.values() if each.package]
    return _installed(*_of_the_engine(), *READERS, *(libraries if engine == "libraries" else ()))


def _of_the_engine() -> list[str]:
    return [*PACKAGES, *(package for listed in MODEL_CLASSES.values() for package in listed.packages)]


def _installed(*packages: str) -> dict[str, str]:
    found = {"python": python_version()}
    for package in packages:
        try:
            found[package] = version(package)
        except PackageNotFoundError:
            continue
    return found


@cache
def engine_version(root: Path = PACKAGE_ROOT) -> str:
    """Hashes the code that computes results, so that the cache's keys change with it and need no number."""
    digest = hashlib.sha256(repr(_installed(*_of_the_engine())).encode())
    for name in sorted(path.relative_to(root).as_posix() for path in root.rglob("*.py")):
        if not ONLY_SHOWS_RESULTS.match(name):
            digest.update((root / name).read_text(encoding="utf-8").encode())  # as text: line ends differ by system
    return digest.hexdigest()
