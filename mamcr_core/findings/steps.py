"""The models on an audit's paths. They are too many and too alike to list, so each ε shows a few."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from mamcr_core.consensus.merge import merge
from mamcr_core.findings.evidence import Evidence, ExplainedModels
from mamcr_core.findings.paths import Path
from mamcr_core.memo import Memoising
from mamcr_core.models.base import Leaning
from mamcr_core.rashomon.fit import ROUNDING, Features, Fit

STEPS_AT_ONCE = 200  # merging takes many times the memory of what is merged


def step_of(evidence: Evidence, path: Path, place: int, name: str = "") -> Fit:
    """Gives one step of a path as a fit. It has no interval, and keeps no models: those are its start's, moved."""
    start, score = evidence.models.records[evidence.position[path.start]], path.scores[place]
    return Fit(
        replace(start.recipe, leaning=Leaning(path.features[0], path.pushes[place], path.directions, path.way)),
        score,
        start.reference_score,
        gap=float(evidence.metric.gap(score, start.reference_score)),
        error=np.nan,
        low=np.nan,
        high=np.nan,
        beats_baseline=True,
        split_scores={start.recipe.split: path.split_scores[place]},
        training_rows=start.training_rows,
        converged=start.converged,
        name=name,
        origin="leaning",
        witness_for=path.features,
    )


class PathSteps(Memoising):
    """The steps of all an audit's paths, end to end."""

    @staticmethod
    def of(evidence: Evidence) -> "PathSteps":
        """Gives the steps of this evidence, which are worked out once."""
        return evidence.memoised("steps", PathSteps, evidence)

    def __init__(self, evidence: Evidence) -> None:
        self._evidence, paths, raw = evidence, evidence.paths, evidence.models.raw
        self._places = {
            f"leaning-{number}.{place + 1}": (path, place)
            for number, path in enumerate(paths, 1)
            for place in range(len(path.pushes))
        }
        self._path = np.repeat(np.arange(len(paths)), [len(path.pushes) for path in paths])
        self._epsilons = np.array([epsilon for path in paths for epsilon in path.epsilons])
        self._starts = [(path, evidence.position[path.start]) for path in paths]
        self._raw = np.concatenate([raw[:0], *(path.between(raw[start], path.raw) for path, start in self._starts)])

    def named(self, name: str) -> Fit | None:
        """Gives the step of this name, such as "leaning-3.10", if there is one."""
        return step_of(self._evidence, *self._places[name], name) if name in self._places else None

    def lies_between(self, name: str) -> bool:
        """Tells whether a name is that of a step which was not itself explained."""
        return name in self._places and self._places[name][1] not in self._places[name][0].explained

    def theta(self, explainers: tuple[int, ...], p: float) -> np.ndarray:
        """Gives the θ of every step under these explainers, as (steps, features)."""

        def in_parts() -> np.ndarray:
            parts = (
                self._raw[at : at + STEPS_AT_ONCE, list(explainers)] for at in range(0, len(self._raw), STEPS_AT_ONCE)
            )
            return np.concatenate([self._raw[:0, 0], *(merge(part, p=p).theta for part in parts)])

        return self.memoised((explainers, p), in_parts)

    def shown(self, epsilon: float, theta: np.ndarray, of_members: np.ndarray) -> np.ndarray:
        """Picks the steps to show at ε: the furthest of each path, and any other that is the end of a column of θ."""
        within = np.flatnonzero(self._epsilons <= epsilon + ROUNDING)
        if not len(within):
            return within
        furthest = within[np.diff(self._path[within], append=-1) != 0]
        every = np.concatenate([of_members, theta[furthest], theta[within]])  # of equal ends, the first counts
        ends = np.concatenate([np.nan_to_num(sign * every, nan=-2).argmax(0) for sign in (-1, 1)]) - len(every)
        return np.union1d(furthest, within[ends[ends >= -len(within)]])

    def as_models(self, shown: np.ndarray) -> ExplainedModels:
        """Gives the steps at these positions as explained models."""
        names = np.array(list(self._places))[shown].tolist()
        fits = tuple(step_of(self._evidence, *self._places[name], name) for name in names)
        return ExplainedModels(fits, self._raw[shown], None if self._effects is None else self._effects[shown])

    def furthest_curves(self, epsilon: float) -> list[tuple[np.ndarray, np.ndarray]]:
        """Gives each searched fit's curves, and how far each point moves under the push that its paths bear."""
        evidence, found = self._evidence, []
        curves, records = evidence.models.effects, evidence.models.records
        for name, reach in evidence.reaches.items():
            place = evidence.position[name]
            furthest: dict[Features, float] = {}  # a wide audit has several paths to one aim
            for path, start in self._starts:
                if path.way == "most" and records[start].recipe.model_class == records[place].recipe.model_class:
                    pushes = np.compress(np.array(path.epsilons) <= epsilon + ROUNDING, path.pushes)
                    furthest[path.features] = max([furthest.get(path.features, 0.0), *pushes])
            if curves is not None and any(furthest.values()):
                found.append((curves[place], np.median([*furthest.values()]) * reach))
        return found

    @cached_property
    def _effects(self) -> np.ndarray | None:
        if (known := self._evidence.models.effects) is None:
            return None
        return np.concatenate([path.between(known[start], path.effects) for path, start in self._starts])
