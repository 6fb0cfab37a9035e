"""What a run is expected to take, how many workers that calls for, and how to say so."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mamcr_core.text import listing

WORTH_PROCESSES_SECONDS = 10.0
MOST_DEFAULT_JOBS = 8
LONG_SECONDS = 300
CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@dataclass(frozen=True)
class Forecast:
    seconds: float  # on one core
    cuts: tuple[tuple[str, float], ...] = ()  # what would shorten it, and the share of the time that would be left
    worker_bytes: float = 0.0
    most_threads: int = 1  # that its work keeps busy. More jobs than that are processes

    def jobs(self, asked: int | None) -> int:
        """Unless a number is named, one a core, as far as the free memory holds them."""
        if asked is not None and asked > 0:
            return asked
        from joblib import cpu_count

        most = cpu_count() if asked else min(cpu_count(), MOST_DEFAULT_JOBS)
        is_short = asked is None and self.seconds < WORTH_PROCESSES_SECONDS
        processes = 0 if is_short else int(_free_bytes() // max(self.worker_bytes, 1))
        return min(most, max(self.most_threads, processes))

    def in_words(self, jobs: int | None, *, on_a_cluster: bool = False) -> str:
        if on_a_cluster:
            return f"It is {_duration(self.seconds)} of work for one core, shared out over the cluster."
        seconds = self.seconds / self.jobs(jobs)
        said = f"It should take {_duration(seconds)}, or less where results are cached."
        if seconds < LONG_SECONDS:
            return said
        ways = [f"{cut} ({_duration(share * seconds)})" for cut, share in self.cuts]
        return f"{said} To shorten it, {listing([*ways, 'ignore some columns'], 5, conjunction='or')}."


def _free_bytes() -> int:
    """psutil sees the host, and not the limit of a container."""
    import psutil

    free = psutil.virtual_memory().available
    for path in CGROUP_LIMITS:
        with suppress(OSError, ValueError):  # without a limit it is absent, or says "max"
            free = min(free, int(Path(path).read_bytes()) - psutil.Process().memory_info().rss)
    return free


def _duration(seconds: float) -> str:
    if seconds < 7.5:
        return "a few seconds"
    if seconds < 90:
        return f"about {5 * round(seconds / 5)} seconds"
    if seconds < 5400:
        return f"about {round(seconds / 60)} minutes"
    return f"about {round(seconds / 3600)} hours" if seconds < 172_800 else f"about {round(seconds / 86_400)} days"
