"""A run in progress, and the stages that add to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from mamcr_core.data.table import Table
from mamcr_core.explainers.effect_axes import outputs_shown
from mamcr_core.explainers.effects import axes_of
from mamcr_core.findings.evidence import (
    About,
    Challenger,
    Evidence,
    ModelRecord,
    Omission,
    Origin,
    OwnModel,
    Rejected,
    SplitRecord,
    SubsetFit,
)
from mamcr_core.rashomon.leaning import LEVELS
from mamcr_core.rashomon.membership import Scored
from mamcr_core.rashomon.reference import References, Standing
from mamcr_core.rashomon.sampling import Sampler
from mamcr_core.rashomon.score_table import Features, ScoreRow, ScoreTable
from mamcr_core.run.execution.workers import Workers
from mamcr_core.run.explaining import Explanations
from mamcr_core.run.spec import AuditSpec


class Run:
    # These come from the first stage.
    references: References
    standing: Standing
    scores: ScoreTable

    def __init__(self, spec: AuditSpec, table: Table, about: About, workers: Workers) -> None:
        """`table` holds the held-out rows too, where the spec has some."""
        self.spec, self.table, self.about, self.workers = spec, table, about, workers
        self.settings, self.problem = spec.settings.resolved(), workers.problem
        self.explanations = Explanations(workers, self.settings)
        self.has_skill = False
        self.flattery: float | None = None  # known once sets have been searched for
        self.models: list[ModelRecord] = []
        self.fresh: list[ModelRecord] = []
        self.rejected: list[Scored] = []
        self.searched: list[Features] = []
        self.sampler: Sampler | None = None
        self.quotas: dict[str, int] = {}
        self.challenger: Challenger | None = None
        self.gap_error: float | None = None
        self.groups: list[tuple[int, ...]] = []
        self.own_model: OwnModel | None = None
        self.measured: dict[str, Any] = {}
        self._numbers: dict[str, count] = {}

    def record(self, origin: Origin, scored: Scored, witness_for: Features = (), prefix: str = "") -> ModelRecord:
        prefix = prefix or origin
        return ModelRecord(
            f"{prefix}-{next(self._numbers.setdefault(prefix, count(1)))}",
            origin,
            scored.recipe,
            scored.score,
            scored.gap,
            scored.beats_baseline,
            witness_for,
            training_rows=len(self.problem.training_positions(scored.recipe)),
            split_score=scored.split_score,
        )

    def keep(
        self, origin: Origin, found: Sequence[Scored], witness_for: Sequence[tuple[int, ...]] = ()
    ) -> list[ModelRecord]:
        records = [self.record(origin, scored, witness_for[i] if witness_for else ()) for i, scored in enumerate(found)]
        self.models = self.models + records  # a new list, since other threads read it for provisional evidence
        return records

    def search_without(self, sets: Sequence[Features]) -> None:
        """Put fits that lack each set of features into the table of scores."""
        self.scores.search(sets)
        self.searched = list(dict.fromkeys([*self.searched, *sets]))

    def keep_witnesses(self, foremost: Sequence[int]) -> None:
        """For each set that was searched, the best fit without it, if that is good at the widest ε and is new.

        Features that are not foremost share fits that lack many, so that a wide table does not get one for each.
        """
        known, found = [record.recipe for record in self.models], {}
        for features in self.searched:
            row = self.scores.witness(features)
            if len(features) == 1 and features[0] not in foremost:
                row = self.scores.leanest(features, max(row.gap, LEVELS[0] * self.settings.max_epsilon))
            if row.scored.within(self.settings.max_epsilon) and row.recipe not in known:
                found[row.recipe.model_class, row.recipe.without] = row.scored
        self.keep("without", list(found.values()), [without for _, without in found])

    def publish(self) -> None:
        """From now on, progress carries what the table of scores has settled, and the ranges as they fill in."""
        settled = self._settled()
        self.workers.so_far = lambda: self._evidence(provisional=True, **settled)  # safe from any thread

    def evidence(self) -> Evidence:
        return self._evidence(measured=self.measured, own_model=self.own_model, **self._settled())

    def _settled(self) -> dict[str, Any]:
        return {
            "omissions": tuple(map(self._omission, self.searched)),
            "groups": tuple(self.groups),
            "subsets": None if self.flattery is None else tuple(map(self._fit, self.scores.rows.values())),
        }

    def _fit(self, row: ScoreRow) -> SubsetFit:
        recipe, (_, _, low, high) = row.recipe, row.interval
        high = max(high, row.gap) + (0.0 if recipe.without in self.searched else self.flattery or 0.0)
        return SubsetFit(
            recipe.model_class, recipe.without, float(row.scores[0]), row.gap, low, high, row.beats_baseline
        )

    def _omission(self, features: Features) -> Omission:
        best, gap = self.scores.witness(features), self.problem.metric.gap
        lacking = [record for record in self.models if set(features) <= set(record.recipe.without)]
        witness = min(lacking, key=lambda record: (record.recipe != best.recipe, record.gap)).name if lacking else None
        references = [fit.score for fit in self.references.chosen]
        split_gaps = tuple(gap(np.array(best.split_scores), np.array(references)).tolist())
        return Omission(features, witness, *self.scores.break_even(features), best.beats_baseline, split_gaps)

    def _evidence(self, provisional: bool = False, **further: Any) -> Evidence:
        problem = self.problem
        splits = tuple(
            SplitRecord(
                training_rows=len(folds[0].training),
                held_out_rows=sum(len(fold.held_out) for fold in folds),
                reference_score=fit.score,
                reference_error=float(np.std(fit.scores[1:], ddof=1)),
                baseline=problem.baseline(split),
                folds=len(folds),
                weight=float(problem.mass(split)[0] / problem.mass(0)[0]) if problem.mass(0)[0] else 1.0,
                familiar_score=self.standing.familiar_scores[split],
            )
            for split, (folds, fit) in enumerate(zip(problem.plan.splits, self.references.chosen, strict=True))
        )
        return Evidence(
            about=self.about,
            features=problem.dataset.feature_names,
            explainers=self.settings.explainers,
            splits=splits,
            has_skill=self.has_skill,
            models=self.explanations.of(self.models, with_effects=not provisional),
            fresh=self.explanations.of(self.fresh),
            rejected=tuple(Rejected(s.recipe.model_class, s.recipe.split, s.score, s.gap) for s in self.rejected),
            failures=self.explanations.failures(),
            class_gaps=self.scores.class_gaps if self.has_skill else {},
            challenger=self.challenger,
            gap_error=self.gap_error,
            class_recipes={name: tuple(fit.recipe for fit in fits) for name, fits in self.references.best.items()},
            reference_resamples=self.references.scores,
            axes=axes_of(problem),
            effect_outputs=outputs_shown(problem.dataset),
            provisional=provisional,
            **further,
        )


@dataclass(frozen=True)
class Stage:
    label: str
    weight: float  # its part of the progress bar, against the other stages'
    carry_out: Callable[[Run], None]
    wanted: Callable[[Run], bool] = lambda run: run.has_skill
