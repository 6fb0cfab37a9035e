"""Cheap looks at the held-out errors, which say what harder splits are worth a fit."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from mamcr_core.data.screening.clumps import Neighbours
from mamcr_core.data.screening.variance import roughness
from mamcr_core.data.structure.entities import MANY_ENTITIES
from mamcr_core.evaluation.plan import SplitBy
from mamcr_core.evaluation.rows import as_outputs
from mamcr_core.facts.probes import ProbeKind
from mamcr_core.facts.thresholds import ERRORS_OF_A_LEAD, LABELS_TRIED, LARGEST_UNIT, STRETCHES
from mamcr_core.models.base import Recipe
from mamcr_core.models.linear.logistic import Linear
from mamcr_core.rashomon.fitting import Scored, out_of_fold
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.streaks import periods_of, positions_along, streaks_in


class Lead(NamedTuple):
    """A harder way to split the rows, which the errors speak for."""

    kind: ProbeKind
    column: str  # empty where it goes by no column
    by: SplitBy
    units: np.ndarray


class Errors:
    """The errors of the held-out rows: the reference's, and those of a model that is too simple to remember rows."""

    def __init__(self, problem: Problem, reference: Sequence[Scored]) -> None:
        self.problem, self.dataset, self.reference = problem, problem.dataset, reference
        self.rows = problem.plan.held_out_rows
        self.truth = as_outputs(self.dataset.target, self.dataset.task, len(self.dataset.classes))

    @property
    def plain(self) -> np.ndarray:
        """Gives each row's error under a linear model without the many-labelled columns, as one number."""
        return self.problem.memoised("plain errors", self._plain)

    def _plain(self) -> np.ndarray:
        fold, features = self.problem.fold(0), self.dataset.features
        without = tuple(j for j, each in enumerate(features) if len(each.levels) >= MANY_ENTITIES)
        model = Linear().build(fold.training, Recipe(Linear.name, {"C": 1.0}, without=without))
        errors = self.truth.copy()
        errors[fold.training_index] -= model.predict(fold.training)
        errors[fold.held_out_index] -= model.predict(fold.held_out)[fold.held_out_position]
        return errors @ np.linalg.eigh(errors.T @ errors)[1][:, -1]

    def are_shared_within(self, codes: np.ndarray) -> bool:
        """Tells whether the rows of each entity surely share their errors."""
        return roughness(codes, self.plain).errors > ERRORS_OF_A_LEAD

    def labels(self, skipped: Sequence[str]) -> Iterator[Lead]:
        """Gives the many-valued features whose values act one by one, whatever their neighbours do, strongest first."""
        found = []
        for feature, values in zip(self.dataset.features, self.dataset.values.T, strict=True):
            is_known = ~np.isnan(values)
            codes, sizes = np.unique(values[is_known], return_inverse=True, return_counts=True)[1:]
            may_be = not (feature.is_date or feature.ranked or feature.dummies or feature.name in skipped)
            if may_be and len(sizes) >= MANY_ENTITIES and sizes.max() <= LARGEST_UNIT * len(values):
                rough = roughness(codes, self.plain[is_known])
                if rough.errors > ERRORS_OF_A_LEAD and (feature.is_category or rough.is_most):
                    units = pd.factorize(np.where(is_known, values, -np.inf))[0]
                    found.append((rough.share, Lead("label", feature.name, "entity", units)))
        yield from (lead for _, lead in sorted(found, key=lambda each: -each[0])[:LABELS_TRIED])

    def clumps(self) -> Iterator[Lead]:
        """Gives the clumps, if a row shares its error with a near-copy surely more than with an ordinary neighbour."""
        neighbours = Neighbours(list(self.dataset.values.T), [each.is_category for each in self.dataset.features])
        own, near, far = self.plain[neighbours.pairs()]
        nearer = (own - far) ** 2 - (own - near) ** 2
        is_sure = nearer.sum() > ERRORS_OF_A_LEAD * np.linalg.norm(nearer)
        if is_sure and (clumps := neighbours.clumps()) is not None:
            yield Lead("near-copies", "", "row", clumps)

    def order(self, counters: Mapping[str, np.ndarray]) -> Iterator[Lead]:
        """Gives stretches along the counter, or else down the file, in which the reference's errors run in streaks."""
        errors, found = self.truth[self.rows] - out_of_fold(self.problem, self.reference), []
        for name, values in (*counters.items(), ("", self.dataset.source_rows)):
            if (along := positions_along(self.dataset, values)) is not None:
                centred = errors - pd.DataFrame(errors).groupby(along.strata[self.rows]).transform("mean").to_numpy()
                streaks = streaks_in(centred[np.argsort(along.positions[self.rows], kind="stable")])
                if streaks.is_sure:
                    found.append((streaks.memory, name, along.positions))
        for _, name, positions in sorted(found, key=lambda each: -round(each[0], 6))[:1]:
            yield Lead("order", name, "period", periods_of(positions, np.inf, STRETCHES))
