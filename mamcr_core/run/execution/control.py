"""How a run is carried out and watched. Nothing here can change its result."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from mamcr_core.errors import InputError
from mamcr_core.findings.evidence import Evidence


@dataclass(frozen=True)
class Progress:
    stage: str
    fraction: float  # of the whole run
    so_far: Callable[[], Evidence] | None = None  # provisional evidence, once there is some; safe from any thread


@dataclass(frozen=True)
class Control:
    jobs: int | None = None  # worker processes; None for one a core, where the work is worth starting them
    scheduler: str | None = None  # the address of a Dask scheduler, to use instead
    cache: bool = True
    cache_scope: str | None = None  # what `store.cache.forget` takes; None for the table's fingerprint
    on_progress: Callable[[Progress], None] = lambda progress: None
    cancel: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1 and self.jobs != -1:
            raise InputError(f"The number of jobs must be 1 or more, or -1 for every core, not {self.jobs}.")
