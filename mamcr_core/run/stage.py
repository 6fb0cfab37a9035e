"""What a stage is given, and how it is declared."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from threading import Event
from typing import Any, Protocol

import numpy as np

from mamcr_core.data.table import Table
from mamcr_core.evaluation.decisions import DecisionRule
from mamcr_core.evaluation.segments import Variable, variables_of
from mamcr_core.explainers.registry import DEFAULT_EXPLAINERS
from mamcr_core.facts.thresholds import USUAL_EPSILON
from mamcr_core.findings.evidence import Evidence, Measurement
from mamcr_core.findings.lens import Lens
from mamcr_core.findings.view import Findings
from mamcr_core.rashomon.fitting import score_on_test_rows
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.table import FitTable
from mamcr_core.rashomon.witnesses import FOREMOST_FEATURES
from mamcr_core.run.execution.workers import Workers
from mamcr_core.run.settings import Settings
from mamcr_core.run.spec import AuditSpec

MOST_SEARCHED = 40  # columns


class Yours(Protocol):
    """The user's own model, for as long as the audit that it was brought to is in memory."""

    def ask(self, task: Callable[..., Any], *arguments: Any, cancel: Event | None = None) -> Any:
        """Gives the result of `task(problem, model, *arguments)`."""

    def predict(self, table: Table) -> np.ndarray:
        """Gives the model's predictions for the rows of a table."""


@dataclass(frozen=True)
class Run:
    """The table of fits, and the evidence so far. A stage changes neither: it gives a new `Run`."""

    problem: Problem
    settings: Settings
    workers: Workers
    table: FitTable
    evidence: Evidence
    yours: Yours | None = None
    ids: dict[str, np.ndarray] = field(default_factory=dict)  # the table's own names for the rows, by heading
    apart: tuple[Variable, ...] = ()  # columns that are no features. They are never saved

    @property
    def rule(self) -> DecisionRule:
        assert self.evidence.rule
        return self.evidence.rule

    @property
    def findings(self) -> Findings:
        """Gives the findings so far as the searches see them, which is at the usual ε."""
        return self.findings_at(USUAL_EPSILON)

    def findings_at(self, epsilon: float) -> Findings:
        """Gives the findings so far at this ε, or at the widest. Only default explainers count, if there are any."""
        usual = tuple(name for name in self.settings.explainers if name in DEFAULT_EXPLAINERS)
        return Findings(self.evidence, Lens(min(epsilon, self.settings.max_epsilon), usual or None))

    @property
    def foremost(self) -> list[int]:
        """Gives the leading features, as many as a chart shows."""
        return self.by_importance[:FOREMOST_FEATURES]

    @cached_property
    def variables(self) -> list[Variable]:
        """Gives the columns that the rows can be split by."""
        return [*variables_of(self.problem.dataset), *self.apart]

    @property
    def times(self) -> list[Variable]:
        """Gives the columns that tell the time, other than those that the user left out."""
        named = {time.name for time in self.problem.dataset.times if not time.is_ignored}
        return [it for it in self.variables if it.about.name in named or (it.about.is_date and it.feature is not None)]

    @property
    def searched_variables(self) -> list[Variable]:
        """Gives the times and the foremost features. What the user left out is only split by on request."""
        return list(dict.fromkeys([*self.times, *(self.variables[j] for j in self.by_importance)]))[:MOST_SEARCHED]

    @cached_property
    def on_given_rows(self) -> FitTable:
        """Gives the reference on the rows that judge the user's model. Ask it for no further fits."""
        if self.problem.plan.given is None:
            return self.table
        best = score_on_test_rows(self.problem, self.workers, [self.table.reference[0].recipe])
        return FitTable(self.problem.on_test_rows, self.workers, best, {})

    @cached_property
    def by_importance(self) -> list[int]:
        """Orders the features by the sum of their cost's lower bound and the typical reliance on them."""
        found = self.findings.without_ends.features
        ranked = sorted(found, key=lambda each: -np.nansum([each.break_even_low, each.median]))
        return [each.features[0] for each in ranked]

    def knowing(self, **evidence: Any) -> "Run":
        """Gives the run with these fields of its evidence replaced."""
        return replace(self, evidence=replace(self.evidence, **evidence))

    def measuring(self, measurement: Measurement[Any], kept: Any) -> "Run":
        """Gives the run with a question's measurement kept in its evidence."""
        return self.knowing(measured=self.evidence.measured | {measurement.name: kept})


class When(IntEnum):
    """The latest that a stage is carried out. Its page, attribute or file may ask for it sooner."""

    AT_ONCE = 0
    FOR_THE_FILES = 1
    IN_FULL = 2


@dataclass(frozen=True)
class Stage:
    """One step of an audit: what it computes, whether it applies, and when it is due."""

    label: str
    weight: float  # its part of the progress bar, against the other stages'
    compute: Callable[[Run], Run]
    applies: Callable[[Run], bool] = lambda run: run.evidence.has_skill
    gives: Measurement[Any] | None = None
    when: When = When.AT_ONCE
    adopt: Callable[[AuditSpec, Table, Problem], Yours | None] | None = None  # it is called before any work
