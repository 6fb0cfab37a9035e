"""The stage that explains models. Each explainer is cached apart, so ticking a new one computes that one alone."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np

from mamcr_core.explainers.effect_axes import Axis
from mamcr_core.explainers.effects import effect_curves
from mamcr_core.explainers.registry import explain
from mamcr_core.explainers.subjects import subject_of
from mamcr_core.findings.evidence import ExplainedModels, Failure
from mamcr_core.models.description import Description
from mamcr_core.rashomon.fit import Fit
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.execution.backends import Call
from mamcr_core.run.execution.workers import batched
from mamcr_core.run.stage import Run
from mamcr_core.run.timing import explaining_seconds
from mamcr_core.run.versions import versions


def with_explained(run: Run, fits: Sequence[Fit]) -> Run:
    """Explains these fits and adds them to the run's models. Progress carries them as they are finished."""
    evidence, explanations = run.evidence, Explanations(run, fits)
    run.workers.publish(evidence, explanations.finished)
    explanations.explain()
    return run.knowing(
        models=evidence.models + explanations.finished(), failures=explanations.failures(evidence.failures)
    )


@dataclass(frozen=True)
class Failed:
    """The error that an explainer raised on one model."""

    message: str


@dataclass(frozen=True)
class Explained:
    """The results for a batch of fits. An explainer gives each its importances, or None where it does not apply."""

    descriptions: list[Any] | None  # each with its effect curves, as plain values; None where the cache has none
    importances: dict[str, list[list[float] | Failed | None]]


class Explanations:
    """The importances of some named fits, as they are gathered."""

    def __init__(self, run: Run, fits: Sequence[Fit]) -> None:
        self.workers, self.settings, self.axes, self.fits = run.workers, run.settings, run.evidence.axes, fits
        self._sides = [(axis.feature, axis.side) for axis in self.axes if axis.side]
        self._finished: dict[str, tuple[Fit, np.ndarray, np.ndarray]] = {}
        self._errors: dict[str, tuple[str, ...]] = {}

    def explain(self) -> None:
        """Explains all the fits. Each kind is batched apart, so that a change to one leaves the others cached."""
        workers, settings = self.workers, self.settings

        def seconds(record: Fit) -> float:
            return explaining_seconds(workers.problem, record.recipe, settings.engine)

        kinds: dict[object, list[Fit]] = {}
        for record in self.fits:
            kinds.setdefault((record.origin, record.recipe.model_class, len(record.witness_for) > 1), []).append(record)
        by_kind = [batched(kind, seconds) for kind in kinds.values()]
        # The kinds take turns, so that the ranges so far come from all classes evenly.
        turns = [(place / len(batches), batch) for batches in by_kind for place, batch in enumerate(batches)]
        waiting, calls = [], list[Call]()
        for _, batch in sorted(turns, key=lambda turn: turn[0]):
            known = self._cached(batch)
            missing = {
                name: settings.options_for(name) for name in settings.explainers if name not in known.importances
            }
            if missing or known.descriptions is None:
                waiting.append((batch, known))
                calls.append((explain_batch, (batch, missing, settings.engine, self.axes)))
            else:
                self._finish(batch, known)
        for position, computed in workers.run(calls, sum(seconds(r) for batch, *_ in waiting for r in batch)):
            batch, known = waiting[position]
            self._remember(batch, computed)
            self._finish(batch, replace(computed, importances=known.importances | computed.importances))

    def finished(self) -> ExplainedModels:
        """Gives the fits that are explained so far. It may be called from any thread."""
        finished = [self._finished[fit.name] for fit in self.fits if fit.name in self._finished]
        shape = (len(finished), len(self.settings.explainers), self.workers.problem.n_features)
        done, raw, effects = zip(*finished, strict=True) if finished else ((), (), ())
        return ExplainedModels(done, np.reshape(raw, shape), np.array(effects) if finished else None)

    def failures(self, earlier: Sequence[Failure]) -> tuple[Failure, ...]:
        """Adds its failures to the earlier ones, and gives each explainer's count and commonest message."""
        errors = {name: Counter(sorted(self._errors.get(name, ()))) for name in self.settings.explainers}
        for failure in earlier:
            errors[failure.explainer][failure.message] += failure.models
        return tuple(
            Failure(name, found.total(), found.most_common(1)[0][0]) for name, found in errors.items() if found
        )

    def _key(self, name: str, batch: list[Fit]) -> str:
        engine = self.settings.engine
        return self.workers.key(
            "importances", name, engine, versions(engine), self.settings.options_for(name), _recipes(batch)
        )

    def _cached(self, batch: list[Fit]) -> Explained:
        cache = self.workers.cache
        found = {name: cache.get(self._key(name, batch)) for name in self.settings.explainers}
        descriptions = cache.get(self.workers.key("descriptions", self._sides, _recipes(batch)))
        return Explained(descriptions, {name: results for name, results in found.items() if results is not None})

    def _remember(self, batch: list[Fit], computed: Explained) -> None:
        sound = {  # a failure may be passing
            self._key(name, batch): results
            for name, results in computed.importances.items()
            if not any(isinstance(result, Failed) for result in results)
        }
        self.workers.cache.set_all(
            {self.workers.key("descriptions", self._sides, _recipes(batch)): computed.descriptions} | sound
        )

    def _finish(self, batch: list[Fit], explained: Explained) -> None:
        described = msgspec.convert(explained.descriptions, list[tuple[Description, bytes]])
        outputs = len(self.workers.problem.dataset.outputs_shown)
        for position, record in enumerate(batch):
            raw = np.full((len(self.settings.explainers), self.workers.problem.n_features), np.nan)
            for row, name in zip(raw, self.settings.explainers, strict=True):
                result = explained.importances[name][position]
                if isinstance(result, Failed):
                    self._errors[name] = (*self._errors.get(name, ()), result.message)
                elif result is not None:
                    row[:] = result
            details, curves = described[position]
            effects = np.frombuffer(curves, "<f4").reshape(-1, outputs)
            self._finished[record.name] = (replace(record, details=details), raw, effects)


def _recipes(batch: list[Fit]) -> list[bytes]:
    return [fit.recipe.key for fit in batch]


def explain_batch(
    problem: Problem, fits: list[Fit], explainers: dict[str, dict[str, Any]], engine: str, axes: tuple[Axis, ...]
) -> Explained:
    """Explains some fits with the named explainers, each under its options.

    A fit's importances are the mean over its split's folds. Its curves are those of the one model that is handed on, so
    that anyone can check a claim on that.
    """
    descriptions, importances = [], dict[str, list[Any]]()
    for fit in fits:
        subjects = [subject_of(problem, each, fit.models) for each in problem.in_folds(fit.recipe)]
        curves = effect_curves(problem, axes, subjects[fit.recipe.fold].model)
        details = msgspec.to_builtins(subjects[fit.recipe.fold].model.describe())
        descriptions.append((details, curves.astype("<f4").tobytes()))
        for name, options in explainers.items():
            try:
                values, weights = [], []
                for subject in subjects:
                    if (found := explain(subject, name, engine, **options)) is not None:
                        values.append(found)
                        weights.append(subject.held_out.weights.sum())
                result = np.average(values, 0, weights).tolist() if values else None
            except MemoryError:
                raise
            except Exception as error:  # the other explainers go on, and the result shows this
                result = Failed(f"{type(error).__name__}: {error}")
            importances.setdefault(name, []).append(result)
    return Explained(descriptions, importances)
