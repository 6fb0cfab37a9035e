"""How a run is carried out and watched. Nothing here can change its result."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from mamcr_core.errors import InputError
from mamcr_core.findings.evidence import Evidence
from mamcr_core.options import Record, option


@dataclass(frozen=True)
class Progress:
    """How far a run has come."""

    stage: str
    fraction: float  # of the whole run
    estimate: str = ""  # how long the whole run should take, in words
    evidence: Callable[[], Evidence] | None = None  # what is known so far, once anything is; safe from any thread


@dataclass(frozen=True)
class Control(Record):
    """Where it runs (none of these changes a result)"""

    jobs: int | None = option(
        None,
        "Jobs",
        "How many cores to use, or -1 for all. By default at most 8, as far as memory allows, and at most 2 for a "
        "short run.",
    )
    scheduler: str | None = option(None, "Scheduler", "A Dask scheduler to run on instead.", metavar="ADDRESS")
    cache: bool = option(True, "Cache", "Whether results are read from the cache and written to it.", flag="--no-cache")
    cache_scope: str | None = None  # what `cache.forget` takes; None for the table's fingerprint
    on_progress: Callable[[Progress], None] = lambda progress: None
    cancel: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.jobs is not None and self.jobs < 1 and self.jobs != -1:
            raise InputError(f"The number of jobs must be 1 or more, or -1 for every core, not {self.jobs}.")
        if self.jobs is not None and self.scheduler:
            raise InputError("The number of jobs has no effect with a scheduler, whose cluster has its own workers.")
