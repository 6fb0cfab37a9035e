"""Runs a problem's tasks in batches: from the cache where it can, with progress, until cancelled."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from mamcr_core.errors import Cancelled
from mamcr_core.findings.evidence import Evidence, ExplainedModels
from mamcr_core.models.registry import MODEL_CLASSES
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.execution.backends import Backend, Call, Inline, Processes, Threads
from mamcr_core.run.execution.cache import Cache
from mamcr_core.run.execution.cluster import Cluster
from mamcr_core.run.execution.control import Control, Progress
from mamcr_core.run.execution.forecast import Forecast
from mamcr_core.run.versions import engine_version
from mamcr_core.threads import one_thread

BATCH_SECONDS = 0.1


class Workers:
    """A `Runner`, and a context manager that ends whatever it started."""

    def __init__(self, problem: Problem, control: Control, forecast: Forecast) -> None:
        self.problem, self.control, self._jobs = problem, control, forecast.jobs(control.jobs)
        self._in_threads = self._jobs <= forecast.most_threads
        self.expect(forecast)
        self._so_far: Callable[[], Evidence] | None = None
        self._backend: Backend | None = None
        self._stage, self._reached, self._stage_end = "", 0.0, 0.0

    def __enter__(self) -> "Workers":
        problem, control = self.problem, self.control
        # A user's estimator has no fingerprint that is sure to change with its behaviour.
        cacheable = control.cache and set(problem.model_classes) <= set(MODEL_CLASSES)
        plan = problem.plan
        folds = [fold for split in (*plan.splits, plan.spare) for fold in split]
        drawn = [plan.units, *(rows for fold in folds for rows in (fold.training, fold.held_out))]
        drawn += [] if plan.given is None else [plan.given.held_out]
        digest = hashlib.sha256(b"|".join(b"" if rows is None else rows.tobytes() for rows in drawn)).hexdigest()
        splits = plan.by, list(map(len, plan.splits)), digest
        self._problem_key = repr(
            (engine_version(), problem.dataset.fingerprint, splits, problem.metric_name, problem.seed)
        )
        self.cache = Cache((control.cache_scope or problem.dataset.fingerprint) if cacheable else None)
        self._cleanup = ExitStack()
        self._cleanup.callback(self.cache.close)
        self._cleanup.enter_context(one_thread())
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
        self._so_far = None

    def __call__(
        self, task: Callable[[Problem, Any], Any], items: Sequence[Any], seconds: Callable[[Any], float]
    ) -> list[Any]:
        """Gives `task(problem, item)` for each item, in order. Batches that are not in the cache are computed."""
        batches = batched(items, seconds)
        keys = [self.key(task.__module__, task.__qualname__, batch) for batch in batches]
        results = [self.cache.get(key) for key in keys]
        missing = [i for i, result in enumerate(results) if result is None]
        calls: list[Call] = [(_each, (task, batches[i])) for i in missing]
        # A search calls several times in a stage, so no call may use up the stage's share of the bar.
        for position, result in self.run(calls, sum(seconds(item) for i in missing for item in batches[i]), share=0.1):
            results[missing[position]] = result
            self.cache.set(keys[missing[position]], result)
        return [result for batch in results for result in batch]

    def expect(self, forecast: Forecast) -> None:
        """Sets the estimate of time that progress carries."""
        self._estimate = forecast.in_words(self._jobs, on_a_cluster=bool(self.control.scheduler))

    def key(self, *parts: object) -> str:
        """Gives a cache key for these parts, under this problem and this version of the code."""
        return self._problem_key + repr(parts)

    def stage(self, name: str, until: float | None = None) -> None:
        """Begins a stage that ends at this fraction of the run, or else goes on with this one under another name."""
        self._stage = name
        if until is not None:
            self._reached, self._stage_end = self._stage_end, until
        self._report()

    def publish(self, evidence: Evidence, more: Callable[[], ExplainedModels] | None = None) -> None:
        """Makes progress carry this evidence from now on, with any further models that are finished by then."""

        def so_far() -> Evidence:
            models = evidence.models + more() if more else evidence.models
            return replace(evidence, models=replace(models, effects=None), provisional=True)

        self._so_far = so_far

    def run(self, calls: Sequence[Call], seconds: float, share: float = 1.0) -> Iterator[tuple[int, Any]]:
        """Yields (position, result) for each call, and moves the bar by this share of what is left of the stage."""
        worth_sending = seconds > BATCH_SECONDS or (calls and self.control.scheduler)
        backend = self._chosen_backend() if worth_sending else Inline(self.problem)
        step = (self._stage_end - self._reached) * share / max(len(calls), 1)
        for finished in backend.run(calls, self.control.cancel):
            yield finished
            self._reached += step
            self._report()

    def _report(self) -> None:
        self.control.on_progress(Progress(self._stage, min(self._reached, 1.0), self._estimate, self._so_far))
        if self.control.cancel.is_set():
            raise Cancelled

    def _chosen_backend(self) -> Backend:
        """Gives the backend. It is started on first need, so that a cached audit starts nothing."""
        if self._backend is None:
            if self.control.scheduler:
                self._backend = Cluster(self.problem, self.control.scheduler)
            elif self._jobs > 1:
                self._backend = (Threads if self._in_threads else Processes)(self.problem, self._jobs)
            else:
                self._backend = Inline(self.problem)
            self._cleanup.callback(self._backend.close)
        return self._backend


def batched(items: Sequence[Any], seconds: Callable[[Any], float]) -> list[list[Any]]:
    """Cuts items into batches that take about equally long. They never depend on the number of workers."""
    batches: list[list[Any]] = []
    filled = BATCH_SECONDS
    for item in items:
        if filled >= BATCH_SECONDS:
            batches.append([])
            filled = 0.0
        batches[-1].append(item)
        filled += seconds(item)
    return batches


def _each(problem: Problem, task: Callable[[Problem, Any], Any], items: list[Any]) -> list[Any]:
    return [task(problem, item) for item in items]
