"""All that the server holds for one browser: its uploads, its audits and their jobs."""

import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from mamcr_core.api import Audit
from mamcr_core.dashboard.server.drafts import Draft, Upload
from mamcr_core.dashboard.server.jobs import Job
from mamcr_core.dashboard.server.specs import (
    but_for_explainers,
    is_default,
    sample_holding,
    sample_of,
    title_of,
)
from mamcr_core.dashboard.server.turns import audit_in_turn, turn
from mamcr_core.data.samples import SAMPLES
from mamcr_core.data.table import Table
from mamcr_core.findings.lens import Lens
from mamcr_core.questions.own_model.model_files import ModelFile
from mamcr_core.run.execution import cache
from mamcr_core.run.execution.control import Control
from mamcr_core.run.spec import AuditSpec

MOST_AUDITS = 20
MOST_SIDE_JOBS = 24
MOST_DOWNLOADS = 100
COPIES_OF_THE_ROWS = 8  # for each fold: the values and their encoded forms


@dataclass(frozen=True)
class View:
    """What a tab is looking at."""

    key: str  # of an entry
    lens: Lens = field(default_factory=Lens)  # its explainers are those ticked, computed or not
    highlight: int | None = None  # a position in `Evidence.features`
    details: Mapping[str, str] = field(default_factory=dict)  # the open tab, and the pages' switches


@dataclass(eq=False)
class Entry:
    """One of a visitor's audits. A new run replaces `audit` only by succeeding."""

    key: str
    title: str
    upload: Upload | None = None  # what its table was read from
    spec: AuditSpec | None = None  # that of `audit`, or of the first run; None for an audit opened from a file
    audit: Audit | None = None
    last_seen: Audit | None = None  # `audit` through the latest lens, with its findings worked out
    new_rows: Upload | None = None  # to decide on
    typed: dict[str, dict[int, float]] = field(default_factory=dict)  # the edited cells, under their row's name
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
    def explainers(self) -> tuple[str, ...]:
        """Gives the explainers that it has computed, or is computing."""
        if self.latest_spec:
            return self.latest_spec.settings.resolved().explainers
        return self.audit.evidence.explainers if self.audit else ()

    @property
    def widest_epsilon(self) -> float:
        if self.audit:
            return self.audit.evidence.about.max_epsilon
        return self.spec.settings.max_epsilon if self.spec else 1.0

    @property
    def jobs(self) -> list[Job]:
        return [*self.side_jobs.values(), *([self.job] if self.job else [])]

    def cancel(self) -> None:
        for job in self.jobs:
            job.cancel()


class Workspace:
    def __init__(self, browser: str) -> None:
        # The scope outlives a restart, so a killed run resumes and its cache can still be forgotten.
        self.cache_scope = cache.visitor_scope(browser)
        self.entries: dict[str, Entry] = {}  # the least recently viewed first
        # By the table's source, and the key of the audit that it began from, if any. The latest used comes last.
        self.drafts: dict[tuple[str, str | None], Draft] = {}
        self.downloads: deque[bytes] = deque(maxlen=MOST_DOWNLOADS)  # hashes of the files that it may fetch
        self.model_file: ModelFile | None = None  # the user's own model, until it is run
        self.held_out: Upload | None = None
        self.last_view: View | None = None
        self.last_seen = time.monotonic()
        self.forgotten = threading.Event()  # set, and replaced, when it is emptied
        self._lock = threading.RLock()  # a browser's tabs run in threads of their own

    def find(self, spec: AuditSpec) -> Entry | None:
        """Finds the entry that has run this spec, or is running it."""
        wanted = but_for_explainers(spec)
        return next(
            (each for each in self.listed() if each.latest_spec and but_for_explainers(each.latest_spec) == wanted),
            None,
        )

    def open(self, spec: AuditSpec) -> Entry:
        """Gives the entry for this spec, and starts its run unless that is running or done."""
        with self._lock:
            entry = self.find(spec)
            if entry is None:
                is_sample = is_default(but_for_explainers(spec)) and sample_of(spec) not in self.entries
                title = title_of(but_for_explainers(spec), [other.spec for other in self.listed() if other.spec])
                entry = self._add(title, sample_of(spec) if is_sample else None)
                read = (upload for upload in self.uploads() if upload.table is spec.table)
                entry.spec, entry.upload = spec, next(read, None) or Upload.of(spec.table)
            if not set(spec.settings.explainers) <= set(entry.explainers):
                self.run(entry, spec.with_settings(explainers=(*spec.settings.explainers, *entry.explainers)))
            elif entry.audit is None and not entry.running:
                self.run(entry, spec)
            return entry

    def keep(self, title: str, audit: Audit) -> Entry:
        """Adds an audit that was opened from a file."""
        with self._lock:
            entry = self._add(title)
            entry.audit = audit
            return entry

    def run(self, entry: Entry, spec: AuditSpec) -> None:
        """Starts a run for an entry, in place of any that it has."""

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
            entry.job = self._start(work, entry, spec)

    def side_job(self, entry: Entry, key: Hashable, work: Callable[[Control], Any]) -> Job:
        """Starts a computation on a finished audit, once for each key. A large result says its size, as `nbytes`."""

        def work_in_turn(control: Control) -> Any:
            with turn(control):
                return work(control)

        with self._lock:
            entry.side_jobs[key] = job = entry.side_jobs.pop(key, None) or self._start(work_in_turn, entry, entry.spec)
            for old in list(entry.side_jobs)[:-MOST_SIDE_JOBS]:
                entry.side_jobs.pop(old).cancel()
            return job

    def uploads(self) -> list[Upload]:
        """Gives every reading of a file or a sample that a draft or an audit rests on."""
        with self._lock:
            audited = [entry.upload for entry in self.listed() if entry.upload]
            return audited + [draft.upload for draft in self.drafts.values()]

    def draft(self, source: str, entry: Entry) -> Draft:
        """Gives the draft for a table: the audit's own if this is the audit's table, and else the table's latest."""
        with self._lock:
            if entry.upload and entry.upload.source == source:
                key, draft = self._audits_draft(entry)
            elif known := [item for item in self.drafts.items() if item[0][0] == source]:
                key, draft = known[-1]
            elif audited := [other for other in self.listed() if other.upload and other.upload.source == source]:
                key, draft = self._audits_draft(audited[-1])
            else:
                key, draft = (source, None), Draft.of_sample(source)
            self.drafts.pop(key, None)
            self.drafts[key] = draft
            return draft

    def _audits_draft(self, entry: Entry) -> tuple[tuple[str, str | None], Draft]:
        spec = entry.latest_spec
        assert entry.upload and spec
        key = entry.upload.source, entry.key
        draft = self.drafts.get(key) or Draft(entry.upload)
        if not draft.edited:
            draft.upload, draft.choices, draft.settings = entry.upload, spec.choices, spec.settings
        draft.brought = spec.brought
        return key, draft

    def keep_draft(self, draft: Draft) -> None:
        """Keeps a draft as its table's own. An audit that it began from goes back to its own choices."""
        with self._lock:
            own = draft.upload.source, None
            self.drafts = {key: other for key, other in self.drafts.items() if other is not draft and key != own}
            self.drafts[own] = draft

    def remove_table(self, source: str) -> None:
        """Removes a table with its drafts and audits. The browser's cache is one folder, so all of that goes."""
        with self._lock:
            self.drafts = {key: draft for key, draft in self.drafts.items() if key[0] != source}
            for entry in self.listed():
                if entry.upload and entry.upload.source == source:
                    self.remove(entry)
        cache.forget(self.cache_scope)

    def listed(self) -> list[Entry]:
        with self._lock:
            return list(self.entries.values())

    def look(self, view: View) -> None:
        """Records a view as the latest, and its audit as the most recently seen."""
        with self._lock:
            self.last_view = view
            if view.key in self.entries:
                self.entries[view.key] = self.entries.pop(view.key)

    def remove(self, entry: Entry) -> None:
        with self._lock:
            self.entries.pop(entry.key, None)
            entry.cancel()

    def forget(self) -> None:
        """Cancels every run, and removes the uploads, the results and all that was cached from them."""
        with self._lock:
            self.forgotten.set()
            self.forgotten = threading.Event()
            for entry in list(self.entries.values()):
                self.remove(entry)
            self.model_file = self.held_out = self.last_view = None
            self.drafts = {}
            self.downloads.clear()
        cache.forget(self.cache_scope)

    @property
    def held_bytes(self) -> int:
        """Estimates the memory that it holds, without the samples' default audits, which everybody shares."""
        entries = self.listed()
        own = [entry for entry in entries if not is_default(entry.spec)]
        specs = [entry.spec for entry in own if entry.spec]
        uploads = [
            upload for upload in (*self.uploads(), self.held_out, *(each.new_rows for each in entries)) if upload
        ]
        tables = {*(t for spec in specs for t in (spec.table, spec.brought.held_out)), *(u.table for u in uploads)}
        files = {file.content for file in (*uploads, self.model_file, *(s.brought.model for s in specs)) if file}
        side_results = [job.result for entry in entries for job in list(entry.side_jobs.values())]
        return (
            sum(map(len, files))
            + sum(_table_bytes(table) for table in tables if table and not sample_holding(table))
            + sum(_audit_bytes(entry.audit) for entry in own if entry.audit)
            + sum(getattr(result, "nbytes", 0) for result in side_results)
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

    def _start(self, work: Callable[[Control], Any], entry: Entry, spec: AuditSpec | None) -> Job:
        def work_then_tidy(control: Control) -> Any:
            try:
                return work(control)
            finally:
                if self.entries.get(entry.key) is not entry:  # it may have written to the cache since it was removed
                    cache.forget(self.cache_scope)

        return Job(work_then_tidy, None if sample_of(spec) else self.cache_scope)


def _table_bytes(table: Table) -> int:
    # Each cell is held as read and again as a parsed number.
    return table.remember("bytes", None, lambda: int(table.frame.memory_usage(deep=True).sum()) + 8 * table.frame.size)


def _audit_bytes(audit: Audit) -> int:
    rows = audit.problem.dataset.values.nbytes * sum(map(len, audit.problem.plan.splits)) if audit.problem else 0
    fits = (*audit.evidence.models.records, *audit.evidence.costs, *(audit.evidence.set_costs or ()))
    return audit.raw.nbytes + sum(len(model) for fit in fits for model in fit.models) + COPIES_OF_THE_ROWS * rows
