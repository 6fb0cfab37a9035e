"""What is asked of a finished audit. Each answer is worked out when it is first wanted, and kept."""

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from mamcr_core.catalogue.command_line import OUT_OF_MEMORY
from mamcr_core.errors import Cancelled, InputError, RunFailed
from mamcr_core.evaluation.segments import Variable, variables_of
from mamcr_core.findings.challengers import CHALLENGERS
from mamcr_core.findings.evidence import LONGER_SEARCH, Evidence
from mamcr_core.findings.steps import PathSteps
from mamcr_core.models.base import Monotone
from mamcr_core.rashomon.fit import Features, Fit
from mamcr_core.rashomon.fitting import score_kept
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.reference import with_class
from mamcr_core.rashomon.subset_search import sparing
from mamcr_core.rashomon.table import FitTable
from mamcr_core.run.core_stages import STAGES
from mamcr_core.run.execution.backends import POLL_SECONDS
from mamcr_core.run.execution.control import Control
from mamcr_core.run.execution.forecast import Forecast
from mamcr_core.run.execution.workers import Workers
from mamcr_core.run.pipeline import run_stages
from mamcr_core.run.settings import Settings
from mamcr_core.run.stage import Run, Stage, When, Yours
from mamcr_core.run.timing import forecast

Result = TypeVar("Result")


class Answers:
    """The later answers of one audit. Every view shares them, from any thread, and their order changes none."""

    def __init__(
        self,
        evidence: Evidence,
        problem: Problem | None,
        stages: Sequence[Stage],
        ids: dict[str, np.ndarray] | None = None,
    ) -> None:
        self.ids = ids or {}
        self.yours: Yours | None = None
        self._apart: tuple[Variable, ...] = ()
        self.evidence, self._problem = evidence, problem  # the evidence with all that has been answered
        self._stages = {stage.gives.name: stage for stage in stages if stage.gives}
        self._settings = Settings(explainers=evidence.explainers, max_epsilon=evidence.about.max_epsilon)
        self._control = Control(cache=False)
        self._table: FitTable | None = None
        self._asked, self._kept, self._lock = set[str](), dict[Hashable, Any](), threading.Lock()

    @classmethod
    def after(cls, run: Run, stages: Sequence[Stage]) -> "Answers":
        """Goes on from a finished run, with its table, cache and number of jobs. Its cluster may be gone by then."""
        answers, control = cls(run.evidence, run.problem, stages, run.ids), run.workers.control
        answers._settings, answers._table = run.settings, replace(run.table, problem=run.problem, run=None)  # type: ignore[arg-type]
        answers._control = Control(control.jobs, cache=control.cache, cache_scope=control.cache_scope)
        answers.yours, answers._apart = run.yours, run.apart
        return answers

    @property
    def variables(self) -> list[Variable]:
        """Gives the columns that the rows can be split by."""
        return [*variables_of(self._problem.dataset), *self._apart] if self._problem else []

    def ask(self, name: str) -> Any:
        """Gives the `Measurement` of this name, and works it out first if need be."""
        self.work_out([name])
        return self.evidence.measured.get(name)

    def due(self, when: When) -> list[str]:
        """Names the measurements that are due by this time."""
        return [name for name, stage in self._stages.items() if stage.when <= when]

    def lacks(self, names: Iterable[str]) -> list[str]:
        """Picks those of the named measurements that are still to be worked out."""
        waiting = (name for name in names if self._stages[name].when > When.AT_ONCE and self._problem)
        return [name for name in waiting if name not in self._asked and name not in self.evidence.measured]

    def work_out(self, names: Sequence[str], watcher: Control | None = None) -> None:
        """Runs the stages of these measurements. `watcher` sees the progress, can cancel, and may name a cluster."""
        if not self.lacks(names):
            return
        with self._turn(watcher):
            if stages := [self._stages[name] for name in self.lacks(names)]:
                share = sum(stage.weight for stage in stages) / sum(stage.weight for stage in STAGES)
                with self._run(share, watcher) as run:
                    self.evidence = replace(self.evidence, measured=run_stages(run, stages).evidence.measured)
                self._asked.update(names)

    def cost(self, features: Features, watcher: Control | None = None) -> Fit:
        """Gives the cost of doing without these features, and fits it if it is new."""
        if not self.evidence.has_skill:
            raise InputError("No model beats guessing, with any features.")
        if len(features) == len(self.evidence.features):
            raise InputError("Name at least one feature.")
        if found := self._costs().get(features):
            return found
        if self._problem is None:
            raise InputError("No model with just these features was searched for, and that needs the table's rows.")
        with self._turn(watcher):
            if features not in self._costs():
                with self._run(0, watcher and replace(watcher, scheduler=None)) as run:
                    self._keep_what_if(run, run.table.cost(features))
        return self._costs()[features]

    def shaped(self, features: Features, monotone: tuple[Monotone, ...], watcher: Control | None = None) -> Fit:
        """Gives the cost of doing without these features, while others may only rise or only fall."""
        free = self.cost(features, watcher)
        if not monotone:
            return free
        with self._turn(watcher):
            for fit in self.evidence.what_ifs:
                if (fit.without, fit.recipe.monotone) == (features, monotone):
                    return fit
            with self._run(0, watcher and replace(watcher, scheduler=None)) as run:
                names = [name for name, each in run.problem.model_classes.items() if each.takes_monotone]
                table = run.table if names else with_class(run.table, "additive")
                found = table.constrained(names or ["additive"], without=features, monotone=monotone)
                self._keep_what_if(run, found)
                return found

    def keeping(self, held: Features, watcher: Control | None = None) -> list[Fit]:
        """Gives the known costs of sets that spare these features. With the rows, the largest is searched for first."""
        self.work_out([LONGER_SEARCH.name], watcher)
        evidence = self.evidence
        known = [*evidence.costs, *(evidence.set_costs or ()), *evidence.measured.get(LONGER_SEARCH.name, ())]
        if held and self._problem and evidence.set_costs is not None:
            for fit in (found := self.memoised(("held", held), lambda run: sparing(run.table, known, held), watcher)):
                self.cost(fit.without, watcher)  # so that its model has a name
            known += found
        return [fit for fit in (evidence.whole_fit, *known) if not set(held) & set(fit.without)]

    def memoised(self, key: Hashable, work: Callable[[Run], Result], watcher: Control | None = None) -> Result:
        """Gives what `work` makes of the run. It is kept while the audit is in memory, and is not saved."""
        with self._turn(watcher):
            if key not in self._kept:
                with self._run(0, watcher and replace(watcher, scheduler=None)) as run:
                    self._kept[key] = work(run)
        return self._kept[key]

    def fit_named(self, name: str) -> Fit:
        """Finds the fit that has this name in the audit's tables."""
        evidence = self.evidence
        if name in evidence.position:
            return evidence.models.records[evidence.position[name]]
        if step := PathSteps.of(evidence).named(name):
            return step
        for fit in self.further_fits():
            if evidence.name_of(fit) == name:
                return fit
        for part, measurement in (("-using-", LONGER_SEARCH), ("challenger-", CHALLENGERS)):
            if part in name and self.lacks([measurement.name]):
                self.ask(measurement.name)
                return self.fit_named(name)
        raise InputError(f"The audit has no model {name!r}. Its tables name them, in the column 'model'.")

    def further_fits(self) -> list[Fit]:
        """Gives the fits that have a name but were not explained."""
        evidence, kinds = self.evidence, (stage.gives for stage in self._stages.values() if stage.gives)
        answered = (each.fits(evidence.measured[each.name]) for each in kinds if each.name in evidence.measured)
        return [
            *evidence.what_ifs,
            *(fit for fits in answered for fit in fits),
            *evidence.costs,
            *(evidence.set_costs or ()),
            *evidence.fits_alone,
        ]

    def _keep_what_if(self, run: Run, fit: Fit) -> None:
        """Adds a what-if. They are kept sorted, so that a saved audit's bytes do not depend on the order of asking."""
        what_ifs = sorted((*self.evidence.what_ifs, fit), key=lambda each: each.recipe.key)
        self.evidence = run.knowing(what_ifs=tuple(what_ifs)).evidence

    def _costs(self) -> dict[Features, Fit]:
        evidence = self.evidence
        searched = (*(evidence.set_costs or ()), *evidence.measured.get(LONGER_SEARCH.name, ()))
        asked = (fit for fit in evidence.what_ifs if not fit.recipe.monotone)
        return {
            cost.without: cost
            for cost in (evidence.whole_fit, *asked, *evidence.fits_alone, *searched, *evidence.costs)
        }

    @contextmanager
    def _turn(self, watcher: Control | None) -> Iterator[None]:
        """Waits until no other answer is being worked out, unless the watcher cancels."""
        while not self._lock.acquire(timeout=POLL_SECONDS):
            if watcher and watcher.cancel.is_set():
                raise Cancelled
        try:
            yield
        except MemoryError as error:
            raise RunFailed(OUT_OF_MEMORY) from error
        finally:
            self._lock.release()

    @contextmanager
    def _run(self, share: float, watcher: Control | None) -> Iterator[Run]:
        """Opens a run for this `share` of a whole audit's work. With a share of 0, it all stays in this process."""
        problem, evidence, control = self._problem, self.evidence, self._control
        if problem is None:
            raise InputError("That needs the table's rows, and this audit was saved without them.")
        if watcher:
            control = replace(watcher, cache=control.cache, cache_scope=control.cache_scope)
        whole = forecast(problem, self._settings) if share else Forecast(0)
        with Workers(
            problem, control if share else replace(control, jobs=1), replace(whole, seconds=share * whole.seconds)
        ) as workers:
            if self._table is None:
                reference = score_kept(problem, workers, evidence.references)
                costs = {features: cost for features, cost in self._costs().items() if features}
                self._table = FitTable(
                    problem,
                    workers,
                    reference,
                    evidence.class_recipes,
                    evidence.groups,
                    known_costs=costs,
                    class_gaps=evidence.class_gaps,
                    rule=evidence.rule if evidence.units else None,
                )
            table = replace(self._table, problem=problem, run=workers)
            yield Run(problem, self._settings, workers, table, evidence, apart=self._apart)
