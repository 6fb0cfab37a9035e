"""A run in progress, and the stages that add to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from mamcr_core.data.table import Table
from mamcr_core.findings.evidence import About, Evidence, ModelRecord, Omission, Origin, OwnModel, Rejected, SplitRecord
from mamcr_core.rashomon.membership import Scored
from mamcr_core.rashomon.reference import References
from mamcr_core.rashomon.sampling import Sampler
from mamcr_core.rashomon.witnesses import find_witnesses
from mamcr_core.run.execution.workers import Workers
from mamcr_core.run.explaining import Explanations
from mamcr_core.run.spec import AuditSpec


class Run:
    references: References  # from the first stage on
    sampler: Sampler  # from the second

    def __init__(self, spec: AuditSpec, table: Table, about: About, workers: Workers) -> None:
        """`table` holds the held-out rows too, where the spec has some."""
        self.spec, self.table, self.about, self.workers = spec, table, about, workers
        self.settings, self.problem = spec.settings.resolved(), workers.problem
        self.explanations = Explanations(workers, self.settings)
        self.has_skill = False
        self.models: list[ModelRecord] = []
        self.fresh: list[ModelRecord] = []
        self.rejected: list[Scored] = []
        self.omissions: list[Omission] = []
        self.groups: list[tuple[int, ...]] = []
        self.own_model: OwnModel | None = None
        self.measured: dict[str, Any] = {}
        self._numbers: dict[str, count] = {}

    def record(
        self, origin: Origin, scored: Scored, witness_for: tuple[int, ...] = (), prefix: str = ""
    ) -> ModelRecord:
        prefix = prefix or origin
        name = f"{prefix}-{next(self._numbers.setdefault(prefix, count(1)))}"
        rows = self.problem.training_rows(scored.recipe)
        return ModelRecord(
            name,
            origin,
            scored.recipe,
            scored.score,
            scored.gap,
            scored.beats_baseline,
            witness_for,
            training_rows=rows,
        )

    def keep(
        self, origin: Origin, found: Sequence[Scored], witness_for: Sequence[tuple[int, ...]] = ()
    ) -> list[ModelRecord]:
        records = [self.record(origin, scored, witness_for[i] if witness_for else ()) for i, scored in enumerate(found)]
        self.models = self.models + records  # a new list, since other threads read it for provisional evidence
        return records

    def search_without(self, sets: Sequence[tuple[int, ...]]) -> list[ModelRecord]:
        """Find and keep the best model that lacks each set of features, unless that has been done."""
        sets = [features for features in sets if all(features != known.features for known in self.omissions)]
        witnesses = find_witnesses(self.problem, self.workers, self.references, sets)
        records = self.keep("without", [witness.scored for witness in witnesses], sets)
        self.omissions += [
            Omission(features, record.name, witness.error, witness.split_gaps)
            for features, record, witness in zip(sets, records, witnesses, strict=True)
        ]
        return records

    def so_far(self) -> Evidence:
        """The ranges as far as they are known. Safe from any thread."""
        return self._evidence(provisional=True)

    def evidence(self) -> Evidence:
        return self._evidence(
            omissions=tuple(self.omissions), groups=tuple(self.groups), measured=self.measured, own_model=self.own_model
        )

    def _evidence(self, **further: Any) -> Evidence:
        problem = self.problem
        rows = len(problem.dataset.target)
        splits = tuple(
            SplitRecord(
                rows - len(part), len(part), fit.score, float(np.std(fit.resampled, ddof=1)), problem.baseline(i)
            )
            for i, (part, fit) in enumerate(zip(problem.held_out, self.references.chosen, strict=True))
        )
        return Evidence(
            about=self.about,
            features=problem.dataset.feature_names,
            explainers=self.settings.explainers,
            splits=splits,
            has_skill=self.has_skill,
            models=self.explanations.of(self.models),
            fresh=self.explanations.of(self.fresh),
            rejected=tuple(Rejected(s.recipe.model_class, s.recipe.split, s.score, s.gap) for s in self.rejected),
            failures=self.explanations.failures(),
            **further,
        )


@dataclass(frozen=True)
class Stage:
    label: str
    weight: float  # its part of the progress bar, against the other stages'
    carry_out: Callable[[Run], None]
    wanted: Callable[[Run], bool] = lambda run: run.has_skill
