"""Timing a whole `mamcr run`, and printing results as Markdown."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import mamcr_core
from mamcr_core import Audit, load


@dataclass(frozen=True)
class Timed:
    wall: float
    cpu: float
    peak_megabytes: float  # of the largest process
    audit: Audit


def compile_bytecode() -> None:
    """As an install does. Where Python is told not to write it, every start would compile the package again."""
    compileall.compile_dir(Path(mamcr_core.__file__).parent, quiet=1)


def timed_run(*arguments: str, jobs: int = 1, repeats: int = 1) -> Timed:
    """The median of some runs, each a new process with an empty result cache."""
    compile_bytecode()
    return sorted((_run_once(arguments, jobs) for _ in range(repeats)), key=lambda run: run.wall)[repeats // 2]


def _run_once(arguments: Sequence[str], jobs: int) -> Timed:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "mamcr_core", "run", *arguments, "--jobs", str(jobs), "--out", folder]
        environment = os.environ | {"MAMCR_CACHE_DIR": str(Path(folder, "cache"))}
        started = time.perf_counter()
        process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Timed(wall, usage.ru_utime + usage.ru_stime, megabytes, load(Path(folder, "audit.mamcr")))


def explained_models(audit: Audit) -> int:
    return audit.summary["explained_models"]


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
