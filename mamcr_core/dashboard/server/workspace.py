"""All that the server holds for one browser: its upload, its audits and their jobs."""

import secrets
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from mamcr_core.api import Audit
from mamcr_core.dashboard.server.jobs import Job
from mamcr_core.dashboard.server.specs import (
    is_default,
    sample_holding,
    sample_of,
    title_of,
)
from mamcr_core.dashboard.server.turns import audit_in_turn, turn
from mamcr_core.data.choices import Choices
from mamcr_core.data.read_options import ReadOptions
from mamcr_core.data.reading import read_table, sheet_names
from mamcr_core.data.samples import SAMPLES
from mamcr_core.data.table import Table
from mamcr_core.errors import InputError
from mamcr_core.findings.view import Lens
from mamcr_core.questions.own_model.skops_files import SkopsFile
from mamcr_core.run.execution import cache
from mamcr_core.run.execution.control import Control
from mamcr_core.run.settings import Settings
from mamcr_core.run.spec import AuditSpec

MOST_AUDITS = 20
MOST_SIDE_JOBS = 24
COPIES_OF_THE_ROWS = 8  # for each fold: the values and their encoded forms


@dataclass(frozen=True)
class View:
    """What a tab is looking at."""

    key: str  # of an entry
    lens: Lens = field(default_factory=Lens)  # its explainers are those ticked, computed or not
    highlight: int | None = None  # a position in `Evidence.features`


@dataclass(eq=False)
class Upload:
    name: str
    content: bytes
    options: ReadOptions = field(default_factory=ReadOptions)
    table: Table | None = None
    error: str = ""  # why there is no table
    sheets: tuple[str, ...] = ()
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def read(self) -> Table | None:
        with self._lock:
            if self.table is None and not self.error:
                try:
                    self.sheets = sheet_names(self.content)
                    self.table = read_table(self.content, self.name, self.options)
                except InputError as error:
                    self.error = str(error)
            return self.table


@dataclass(eq=False)
class Entry:
    """One of a visitor's audits. A new run replaces `audit` only by succeeding."""

    key: str
    title: str
    spec: AuditSpec | None = None  # that of `audit`, or of the first run; None for an audit opened from a file
    audit: Audit | None = None
    last_seen: Audit | None = None  # `audit` through the latest lens, with its findings worked out
    job: Job | None = None
    job_spec: AuditSpec | None = None
    side_jobs: dict[Hashable, Job] = field(default_factory=dict)

    @property
    def running(self) -> bool:
        return self.job is not None and self.job.running

    @property
    def latest_spec(self) -> AuditSpec | None:
        return self.job_spec if self.running else self.spec

    @property
    def jobs(self) -> list[Job]:
        return [*self.side_jobs.values(), *([self.job] if self.job else [])]

    def cancel(self) -> None:
        for job in self.jobs:
            job.cancel()


class Workspace:
    def __init__(self, browser: str) -> None:
        # The scope outlives a restart, so a killed run resumes and its cache can still be forgotten.
        self.cache_scope = f"browser {browser}"
        self.entries: dict[str, Entry] = {}  # the least recently viewed first
        self.upload: Upload | None = None
        self.drafts: dict[str, tuple[Choices, Settings]] = {}  # what the Data page would run, for each table
        self.model_file: SkopsFile | None = None  # the user's own model, until it is run
        self.held_out: Upload | None = None
        self.last_view: View | None = None
        self.last_seen = time.monotonic()
        self._forgotten = threading.Event()
        self._lock = threading.RLock()  # a browser's tabs run in threads of their own

    def find(self, spec: AuditSpec) -> Entry | None:
        return next((entry for entry in self.listed() if entry.latest_spec == spec), None)

    def open(self, spec: AuditSpec) -> Entry:
        """The entry for this spec, whose run is started unless it is running or done."""
        with self._lock:
            entry = self.find(spec)
            if entry is None:
                is_sample = is_default(spec) and sample_of(spec) not in self.entries
                entry = self._add(title_of(spec), sample_of(spec) if is_sample else None)
                entry.spec = spec
            if entry.audit is None and not entry.running:
                self.run(entry, spec)
            return entry

    def keep(self, title: str, audit: Audit) -> Entry:
        with self._lock:
            entry = self._add(title)
            entry.audit = audit
            return entry

    def run(self, entry: Entry, spec: AuditSpec) -> None:
        def work(control: Control) -> None:
            audit = audit_in_turn(spec, control)
            with self._lock:
                if entry.job_spec is spec:
                    for job in entry.side_jobs.values():
                        job.cancel()
                    entry.audit, entry.spec, entry.side_jobs = audit, spec, {}

        with self._lock:
            if entry.job:
                entry.job.cancel()
            entry.job_spec = spec
            entry.job = self._start(work, spec)

    def side_job(self, entry: Entry, key: Hashable, work: Callable[[Control], Any]) -> Job:
        """A computation on a finished audit, started once for each key. Its result says its size, as `nbytes`."""

        def work_in_turn(control: Control) -> Any:
            with turn(control):
                return work(control)

        with self._lock:
            entry.side_jobs[key] = job = entry.side_jobs.pop(key, None) or self._start(work_in_turn, entry.spec)
            for old in list(entry.side_jobs)[:-MOST_SIDE_JOBS]:
                entry.side_jobs.pop(old).cancel()
            return job

    def listed(self) -> list[Entry]:
        with self._lock:
            return list(self.entries.values())

    def look(self, view: View) -> None:
        with self._lock:
            self.last_view = view
            if view.key in self.entries:
                self.entries[view.key] = self.entries.pop(view.key)

    def remove(self, entry: Entry) -> None:
        with self._lock:
            self.entries.pop(entry.key, None)
            entry.cancel()

    def forget(self) -> None:
        """Cancel every run, and remove the upload, the results and all that was cached from them."""
        with self._lock:
            self._forgotten.set()
            self._forgotten = threading.Event()
            for entry in list(self.entries.values()):
                self.remove(entry)
            self.upload = self.model_file = self.held_out = self.last_view = None
            self.drafts = {}
        cache.forget(self.cache_scope)

    @property
    def held_bytes(self) -> int:
        """Roughly, and without the samples' default audits, which everybody shares."""
        entries = self.listed()
        own = [entry for entry in entries if not is_default(entry.spec)]
        specs = [entry.spec for entry in own if entry.spec]
        uploads = [upload for upload in (self.upload, self.held_out) if upload]
        tables = {*(t for spec in specs for t in (spec.table, spec.brought.held_out)), *(u.table for u in uploads)}
        files = {file.content for file in (*uploads, self.model_file, *(s.brought.model for s in specs)) if file}
        side_results = [job.result for entry in entries for job in list(entry.side_jobs.values())]
        return (
            sum(map(len, files))
            + sum(_table_bytes(table) for table in tables if table and not sample_holding(table))
            + sum(_audit_bytes(entry.audit) for entry in own if entry.audit)
            + sum(result.nbytes for result in side_results if result is not None)
        )

    def _add(self, name: str, sample: str | None = None) -> Entry:
        taken = {entry.title for entry in self.entries.values()} | {sample.title for sample in SAMPLES.values()}
        titles = (name if number == 1 else f"{name} ({number})" for number in count(1))
        title = name if sample else next(title for title in titles if title not in taken)
        entry = Entry(sample or secrets.token_hex(8), title)
        self.entries[entry.key] = entry
        for old in list(self.entries.values())[:-MOST_AUDITS]:
            self.remove(old)
        return entry

    def _start(self, work: Callable[[Control], Any], spec: AuditSpec | None) -> Job:
        forgotten = self._forgotten

        def work_then_tidy(control: Control) -> Any:
            try:
                return work(control)
            finally:
                if forgotten.is_set():  # it may have written to the cache since
                    cache.forget(self.cache_scope)

        return Job(work_then_tidy, None if sample_of(spec) else self.cache_scope)


def _table_bytes(table: Table) -> int:
    # Each cell is held as read and again as a parsed number.
    return table.remember("bytes", None, lambda: int(table.frame.memory_usage(deep=True).sum()) + 8 * table.frame.size)


def _audit_bytes(audit: Audit) -> int:
    rows = audit.problem.dataset.values.nbytes * sum(map(len, audit.problem.plan.splits)) if audit.problem else 0
    return audit.raw.nbytes + COPIES_OF_THE_ROWS * rows
