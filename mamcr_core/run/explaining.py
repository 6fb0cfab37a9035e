"""The stage that explains models. Each explainer is cached apart, so ticking a new one computes that one alone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mamcr_core.explainers.registry import explain
from mamcr_core.findings.evidence import ExplainedModels, Failure, ModelRecord
from mamcr_core.models.base import Recipe
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.costs import explaining_seconds
from mamcr_core.run.execution.backends import Call
from mamcr_core.run.execution.workers import Workers, batched
from mamcr_core.run.settings import Settings
from mamcr_core.run.versions import versions

DETAILS = "details"


class Explanations:
    """The importances gathered so far, by model name."""

    def __init__(self, workers: Workers, settings: Settings) -> None:
        self.workers, self.settings = workers, settings
        self._finished: dict[str, tuple[ModelRecord, np.ndarray]] = {}
        self._errors: dict[str, tuple[str, ...]] = {}

    def add(self, *lists: Sequence[ModelRecord]) -> None:
        """Each list is batched apart, so that a change to one leaves the cache of the others in use."""
        workers, settings = self.workers, self.settings

        def seconds(record: ModelRecord) -> float:
            return explaining_seconds(workers.problem, record.recipe, settings.engine)

        waiting, calls = [], list[Call]()
        for batch in (batch for records in lists for batch in batched(records, seconds)):
            recipes = [record.recipe for record in batch]
            keys = {name: self._key(name, recipes) for name in (DETAILS, *settings.explainers)}
            known = {name: workers.cache.get(key) for name, key in keys.items()}
            if missing := [name for name in known if known[name] is None]:
                waiting.append((batch, keys, known))
                calls.append((explain_batch, (recipes, missing, settings.engine, settings.skater_method)))
            else:
                self._finish(batch, known)
        for position, computed in workers.run(calls, sum(seconds(r) for batch, *_ in waiting for r in batch)):
            batch, keys, known = waiting[position]
            for name, results in computed.items():
                if not any(isinstance(result, str) for result in results):  # a failure may be passing
                    workers.cache.set(keys[name], results)
            self._finish(batch, known | computed)

    def of(self, records: Sequence[ModelRecord]) -> ExplainedModels:
        """Those of the records that are finished."""
        finished = [self._finished[record.name] for record in records if record.name in self._finished]
        shape = (len(finished), len(self.settings.explainers), self.workers.problem.n_features)
        return ExplainedModels(tuple(record for record, _ in finished), np.reshape([raw for _, raw in finished], shape))

    def failures(self) -> tuple[Failure, ...]:
        errors = dict(self._errors)
        return tuple(
            Failure(name, len(errors[name]), Counter(sorted(errors[name])).most_common(1)[0][0])
            for name in self.settings.explainers
            if name in errors
        )

    def _key(self, name: str, recipes: list[Recipe]) -> str:
        engine, problem = self.settings.engine, self.workers.problem
        method = self.settings.skater_method if name == "skater" else None
        return self.workers.key(
            name, engine, versions(engine), method, problem.coalition_budget, problem.coalition_effort, recipes
        )

    def _finish(self, batch: list[ModelRecord], results: dict[str, list[Any]]) -> None:
        for position, record in enumerate(batch):
            raw = np.full((len(self.settings.explainers), self.workers.problem.n_features), np.nan)
            for row, name in zip(raw, self.settings.explainers, strict=True):
                result = results[name][position]
                if isinstance(result, str):
                    self._errors[name] = (*self._errors.get(name, ()), result)
                elif result is not None:
                    row[:] = result
            self._finished[record.name] = (replace(record, details=results[DETAILS][position]), raw)


def explain_batch(
    problem: Problem, recipes: list[Recipe], names: list[str], engine: str, skater_method: str
) -> dict[str, list[Any]]:
    """For each name, one result a recipe: importances, None where it does not apply, or the text of its error."""
    results: dict[str, list[Any]] = {name: [] for name in names}
    for recipe in recipes:
        subject = problem.subject(recipe, skater_method)
        for name in names:
            if name == DETAILS:
                results[name].append(subject.model.describe())
                continue
            try:
                importances = explain(subject, name, engine)
                results[name].append(None if importances is None else importances.tolist())
            except Exception as error:  # the other explainers go on, and the result shows this
                results[name].append(f"{type(error).__name__}: {error}")
    return results
