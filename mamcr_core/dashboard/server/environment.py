"""The server-side settings. They are environment variables, so no visitor can change them."""

import os
from pathlib import Path

from mamcr_core.errors import InputError

SAVED_AUDIT = "MAMCR_SAVED_AUDIT"


def scheduler() -> str | None:
    return os.environ.get("MAMCR_SCHEDULER") or None


def saved_audit() -> Path | None:
    """Gives the path of the audit that every visitor sees first, in place of the first sample."""
    return Path(os.environ[SAVED_AUDIT]) if os.environ.get(SAVED_AUDIT) else None


def keep_seconds() -> float:
    return 3600 * _positive("MAMCR_KEEP_HOURS", 12)


def memory_bytes() -> float:
    return 2**20 * _positive("MAMCR_MEMORY_MB", 4000)


def most_runs() -> int:
    return max(1, int(_positive("MAMCR_MOST_RUNS", 4)))


def _positive(name: str, default: float) -> float:
    text = os.environ.get(name) or str(default)
    if not text.replace(".", "", 1).isdecimal() or float(text) == 0:
        raise InputError(f"{name} must be a positive number, not {text!r}.")
    return float(text)
