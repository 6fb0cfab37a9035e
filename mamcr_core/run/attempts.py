"""One way to read and split the table, with the best model that it gives. The probes choose among several."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mamcr_core.data.choices import Choices
from mamcr_core.data.dataset import Dataset
from mamcr_core.data.prepare import prepare
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.reference import find_reference, standing
from mamcr_core.rashomon.scoring import split_weight
from mamcr_core.rashomon.table import FitTable, pooled
from mamcr_core.run.execution.control import Control, Progress
from mamcr_core.run.execution.workers import Workers
from mamcr_core.run.problems import make_problem
from mamcr_core.run.spec import AuditSpec
from mamcr_core.run.timing import forecast


@dataclass(frozen=True, eq=False)
class Attempt:
    """A spec with its data set, its workers and its table of fits."""

    spec: AuditSpec
    dataset: Dataset  # the whole table, of which the problem may hold a sample
    workers: Workers
    fits: FitTable

    @property
    def problem(self) -> Problem:
        return self.fits.problem

    @property
    def score(self) -> float:
        """Gives the best model's held-out score."""
        return float(pooled(self.problem, self.fits.reference)[0])

    @property
    def has_skill(self) -> bool:
        return self._standing[0]

    @property
    def familiar_score(self) -> float | None:
        """Gives its accuracy or AUC, or None for a quantity."""
        masses = [split_weight(self.problem, split)[0] for split in range(self.problem.n_splits)]
        scores = [each or 0.0 for each in self._standing[1]]
        return float(np.average(scores, weights=np.maximum(masses, 1e-300))) if self.dataset.classes else None

    @cached_property
    def _standing(self) -> tuple[bool, list[float | None]]:
        return standing(self.problem, self.workers, self.fits.reference)

    def close(self) -> None:
        """Ends its workers, and frees its folds."""
        self.workers.__exit__()
        self.problem.forget()


class Attempts(ExitStack):
    """Makes the attempts of one run, and ends their workers when it is left. Their progress never goes back."""

    def __init__(self, spec: AuditSpec, control: Control, until: float) -> None:
        super().__init__()
        self.table = spec.joined()
        self._control, self._until, self._reached = control, until, 0.0

    def make(self, spec: AuditSpec, label: str, check: Callable[[Choices, Problem], object] | None = None) -> Attempt:
        """Finds a spec's best model, or raises `InputError`. `check` may refuse its problem before any work."""
        settings = spec.settings.resolved()
        dataset = prepare(self.table, spec.choices, has_clumps=settings.split_by == "clump")
        problem = make_problem(dataset, settings, self.table.given_rows)
        if check:
            check(spec.choices, problem)
        control = replace(self._control, on_progress=self._report)
        workers = self.enter_context(Workers(problem, control, forecast(problem, settings)))
        workers.stage(label, until=self._until)
        return Attempt(spec, dataset, workers, find_reference(problem, workers))

    def _report(self, progress: Progress) -> None:
        self._reached = max(self._reached, progress.fraction)
        self._control.on_progress(replace(progress, fraction=self._reached))
