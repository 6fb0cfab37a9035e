"""What a run is expected to take, how many workers that calls for, and how to say so."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mamcr_core.catalogue import progress
from mamcr_core.catalogue.wording import joined

WORTH_PROCESSES_SECONDS = 10.0
MOST_DEFAULT_JOBS = 8
LONG_SECONDS = 300
CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@dataclass(frozen=True)
class Forecast:
    """A guess at the time and memory of a run."""

    seconds: float  # on one core
    cuts: tuple[tuple[str, float], ...] = ()  # what would shorten it, and the share of the time that would be left
    worker_bytes: float = 0.0
    most_threads: int = 1  # that its work keeps busy. More jobs than that are processes

    def jobs(self, asked: int | None) -> int:
        """Gives the number of workers that was asked for, or else one a core, as far as free memory holds them."""
        if asked is not None and asked > 0:
            return asked
        from joblib import cpu_count

        most = cpu_count() if asked else min(cpu_count(), MOST_DEFAULT_JOBS)
        is_short = asked is None and self.seconds < WORTH_PROCESSES_SECONDS
        processes = 0 if is_short else int(_free_bytes() // max(self.worker_bytes, 1))
        return min(most, max(self.most_threads, processes))

    def in_words(self, jobs: int | None, *, on_a_cluster: bool = False) -> str:
        """Says how long the run should take, and for a long one what would shorten it."""
        if on_a_cluster:
            return progress.expected_work(self.seconds)
        seconds = self.seconds / self.jobs(jobs)
        if seconds < LONG_SECONDS:
            return progress.expected_time(seconds)
        shortcuts = [(cut, share * seconds) for cut, share in self.cuts]
        return joined(progress.expected_time(seconds), progress.ways_to_shorten(shortcuts))


def _free_bytes() -> int:
    """Gives the free memory, within a container's limit if there is one. psutil sees only the host's."""
    import psutil

    free = psutil.virtual_memory().available
    for path in CGROUP_LIMITS:
        with suppress(OSError, ValueError):  # without a limit it is absent, or says "max"
            free = min(free, int(Path(path).read_bytes()) - psutil.Process().memory_info().rss)
    return free
