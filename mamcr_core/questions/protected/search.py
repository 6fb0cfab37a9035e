"""The search for models that need no protected column and treat the groups more alike."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mamcr_core.models.base import Recipe, Tilt
from mamcr_core.models.registry import class_label
from mamcr_core.questions.protected.evidence import Contender, Group, Treatment
from mamcr_core.questions.protected.treatment import Figures, Setup, figures, treat
from mamcr_core.rashomon import by_row
from mamcr_core.rashomon.intervals import gap_interval
from mamcr_core.rashomon.subset_search import USUAL_EPSILON
from mamcr_core.run.stage import Run
from mamcr_core.text import listing, lower_first

STAND_INS_DROPPED = 3
STRENGTHS = (0.4, 0.8, 1.3, 2.0, 3.0, 4.5, 7.0, 11.0, 18.0)
REFINEMENTS = 2


class Search:
    def __init__(self, run: Run, setup: Setup) -> None:
        self.run, self.problem, self.setup = run, run.problem, setup
        self.protected = tuple(grouping.feature for grouping in setup.groupings)
        self.alternatives: list[Contender] = []
        (found,) = self._treated([[fit.recipe for fit in run.references.chosen]])
        self._half_scores, record = np.array(found["half_scores"]), run.models[0]
        self.reference = self._contender(found, record.name, "reference", "", "may use every column", record.recipe)

    def own(self) -> list[Contender]:
        problem, rows, predicted = self.problem, self.problem.plan.held_out_rows, self.problem.own
        if predicted is None or self.run.own_model is None:
            return []
        decided, by_fold = np.zeros(len(predicted)), by_row.from_rows(problem, predicted)
        decided[rows] = self.setup.cutoff.decisions(predicted[rows], problem.dataset.row_weights[rows])
        found = figures(problem, by_row.resampled_scores(problem, by_fold), by_fold, decided, self.setup)
        record = self.run.own_model.model.records[0]
        return [
            replace(
                self._contender(found, record.name, "own", "", "as it is", None), score=record.score, gap=record.gap
            )
        ]

    def carry_out(self, groups: Sequence[Group], members: Sequence[Recipe]) -> None:
        """`members` are sampled recipes that are worth fitting in every split."""
        gaps, problem = self.run.scores.class_gaps, self.problem
        classes = [name for name in gaps if gaps[name] <= self.run.settings.max_epsilon]
        plain = self._try_out("dropped", [(self._best_of(name), "") for name in classes])
        self._drop_stand_ins(classes[int(np.argmin([each.gap for each in plain]))], groups)
        everywhere = [[replace(each, split=split) for split in range(problem.n_splits)] for each in members]
        self._try_out("members", [(each, ", with other settings and training rows") for each in everywhere])
        for name, untilted in zip(classes, plain, strict=True):
            if problem.model_classes[name].takes_tilt:
                self._tilt(name, untilted.gap)

    def _best_of(self, name: str) -> list[Recipe]:
        return [fit.recipe.dropping(*self.protected) for fit in self.run.references.best[name]]

    def _drop_stand_ins(self, name: str, groups: Sequence[Group]) -> None:
        ranked = sorted((pair for group in groups for pair in group.stand_ins), key=lambda pair: -pair[1])
        best = list(dict.fromkeys(feature for feature, _ in ranked))[:STAND_INS_DROPPED]
        sets = dict.fromkeys([*((j,) for j in best), *(tuple(best[: size + 1]) for size in range(len(best)))])
        kept = [gone for gone in sets if len(gone) + len(self.protected) < self.problem.n_features]
        self._try_out("stand-ins", [([each.dropping(*gone) for each in self._best_of(name)], "") for gone in kept])

    def _tilt(self, name: str, untilted: float) -> None:
        """Ever harder until the model is no longer good, and then more finely around the usual ε."""
        widest, gaps = self.run.settings.max_epsilon, {0.0: untilted}

        def attempt(strength: float) -> None:
            tilted = [replace(each, tilt=Tilt(strength, self.setup.groupings)) for each in self._best_of(name)]
            change = f", tilted towards equal rates with strength {strength:.3g}"
            gaps[strength] = self._try_out("tilted", [(tilted, change)])[0].gap

        for strength in STRENGTHS:
            if max(gaps.values()) <= widest:
                attempt(strength)
        for _ in range(REFINEMENTS):
            inside = [strength for strength, gap in gaps.items() if gap <= min(USUAL_EPSILON, widest)]
            if inside and max(inside) < max(gaps):
                attempt((max(inside) + min(strength for strength in gaps if strength > max(inside))) / 2)

    def _try_out(self, search: str, candidates: Sequence[tuple[list[Recipe], str]]) -> list[Contender]:
        """Each candidate is a recipe for every split, and what sets it apart."""
        first = len(self.alternatives)
        for (recipes, change), found in zip(candidates, self._treated([each for each, _ in candidates]), strict=True):
            without = listing([self.problem.dataset.features[j].name for j in recipes[0].without], 8)
            changes = f"{lower_first(class_label(recipes[0].model_class))}, without {without}{change}"
            name = f"alternative-{len(self.alternatives) + 1}"
            self.alternatives.append(self._contender(found, name, "alternative", search, changes, recipes[0]))
        return self.alternatives[first:]

    def _treated(self, candidates: Sequence[list[Recipe]]) -> list[Figures]:
        items = [(recipes, self.setup) for recipes in candidates]
        return self.run.workers(treat, items, lambda item: sum(map(self.problem.fit_seconds, item[0])))

    def _contender(self, found: Figures, *about: Any) -> Contender:
        metric, scores = self.problem.metric, np.array(found["scores"])
        gap, _, low, high = gap_interval(metric, scores, self.run.references.scores, self.run.scores.units)
        name, origin, search, changes, recipe = about
        return Contender(
            name,
            origin,
            search,
            changes,
            recipe,
            float(scores[0]),
            gap,
            low,
            high,
            metric.beats(scores[0], self.problem.mean_baseline),
            tuple(Treatment(*each) for each in found["groups"]),
            tuple(metric.gap(np.array(found["half_scores"]), self._half_scores).tolist()),
            tuple(map(tuple, found["half_ratios"])),
        )
