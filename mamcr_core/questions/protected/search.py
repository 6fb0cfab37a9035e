"""The search for models that need no protected column and treat the groups more alike."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mamcr_core.catalogue.protected import UNCHANGED, makeup_words
from mamcr_core.findings.protection import Contender, StandIns, Treatment, makeup_of
from mamcr_core.models.base import Recipe, Tilt
from mamcr_core.rashomon.fit import Fit
from mamcr_core.rashomon.fitting import Scored, score_all
from mamcr_core.rashomon.scoring import by_row
from mamcr_core.rashomon.subset_search import USUAL_EPSILON
from mamcr_core.run.stage import Run
from mamcr_core.run.treatment import Figures, Setup, cutoff_of, figures, treat

STAND_INS_DROPPED = 3
STRENGTHS = (0.4, 0.8, 1.3, 2.0, 3.0, 4.5, 7.0, 11.0, 18.0)
REFINEMENTS = 2


class Search:
    """Fits alternatives one after another, and measures how each treats the groups."""

    def __init__(self, run: Run, setup: Setup) -> None:
        self.run, self.problem, self.setup, self.protected = run, run.problem, setup, setup.protected
        self.alternatives: list[Contender] = []
        (found,) = self._treated([list(run.table.reference)])
        self._half_scores = np.array(found["half_scores"])
        self.reference = self._contender(found, replace(run.evidence.whole_fit, models=()), "", UNCHANGED["reference"])

    def own(self) -> list[Contender]:
        """Measures the user's own model. The list is empty where there is none, or it has rows of its own."""
        problem, rows, predicted = self.problem, self.problem.plan.held_out_rows, self.problem.own
        if predicted is None or self.run.evidence.own_model is None or problem.plan.given:
            return []
        decided = np.zeros(len(predicted))
        decided[rows] = self.setup.rule.own_decisions(predicted[rows], problem.dataset.row_weights[rows])
        found = figures(problem, by_row(problem, predicted), decided, self.setup)
        contender = self._contender(found, self.run.evidence.own_model.model.records[0], "", UNCHANGED["own"])
        return [replace(contender, half_gaps=())]  # it may have seen some of the halves' rows

    def explore(self, stand_ins: Sequence[StandIns], members: Sequence[Recipe]) -> None:
        """Runs the four searches, which fill `alternatives`. `members` are sampled recipes to fit in every split."""
        gaps, problem = self.run.table.class_gaps, self.problem
        cheapest = self.run.table.cost(self.protected).recipe.model_class
        classes = [name for name in gaps if gaps[name] <= self.run.settings.max_epsilon or name == cheapest]
        plain = self._try_out("dropped", [self._best_of(name) for name in classes])
        self._drop_stand_ins(cheapest, stand_ins)
        everywhere = [[replace(each, split=split) for split in range(problem.n_splits)] for each in members]
        self._try_out("members", everywhere)
        for name, untilted in zip(classes, plain, strict=True):
            if problem.model_classes[name].takes_tilt:
                self._tilt(name, untilted.gap)

    def _best_of(self, name: str) -> list[Recipe]:
        return [recipe.dropping(*self.protected) for recipe in self.run.table.class_recipes[name]]

    def _drop_stand_ins(self, name: str, stand_ins: Sequence[StandIns]) -> None:
        """Tries one class without the strongest stand-ins too, singly and together."""
        ranked = sorted((pair for group in stand_ins for pair in group.alone), key=lambda pair: -pair[1])
        best = list(dict.fromkeys(feature for feature, _ in ranked))[:STAND_INS_DROPPED]
        sets = dict.fromkeys([*((j,) for j in best), *(tuple(best[: size + 1]) for size in range(len(best)))])
        kept = [gone for gone in sets if len(gone) + len(self.protected) < self.problem.n_features]
        self._try_out("stand-ins", [[each.dropping(*gone) for each in self._best_of(name)] for gone in kept])

    def _tilt(self, name: str, untilted: float) -> None:
        """Tilts one class ever harder until it is no longer good, and then bisects the strength at the usual ε."""
        widest, gaps = self.run.settings.max_epsilon, {0.0: untilted}

        def attempt(strength: float) -> None:
            tilted = [replace(each, tilt=Tilt(strength, self.setup.groupings)) for each in self._best_of(name)]
            gaps[strength] = self._try_out("tilted", [tilted])[0].gap

        for strength in STRENGTHS:
            if max(gaps.values()) <= widest:
                attempt(strength)
        for _ in range(REFINEMENTS):
            inside = [strength for strength, gap in gaps.items() if gap <= min(USUAL_EPSILON, widest)]
            if inside and max(inside) < max(gaps):
                attempt((max(inside) + min(strength for strength in gaps if strength > max(inside))) / 2)

    def _try_out(self, search: str, candidates: Sequence[list[Recipe]]) -> list[Fit]:
        """Fits each candidate, which is a recipe for every split, adds it to `alternatives`, and gives the fits."""
        table, first = self.run.table, len(self.alternatives)
        every = [recipe for recipes in candidates for recipe in recipes]
        scored = iter(score_all(self.problem, self.run.workers, every, table.reference))
        by_split = [[next(scored) for _ in recipes] for recipes in candidates]
        for fits, found in zip(by_split, self._treated(by_split), strict=True):
            fit = table.as_cost(table.add(fits))
            changes = makeup_words(makeup_of(fit, search, self.problem.dataset.feature_names))
            (cutoff,) = self.run.workers(cutoff_of, [(fit, self.run.rule)], lambda _: 0.0)
            fit = replace(fit, name=f"alternative-{len(self.alternatives) + 1}", origin="alternative", cutoff=cutoff)
            self.alternatives.append(self._contender(found, fit, search, changes))
        return [each.fit for each in self.alternatives[first:]]

    def _treated(self, candidates: Sequence[list[Scored]]) -> list[Figures]:
        return self.run.workers(treat, [(fits, self.setup) for fits in candidates], lambda _: 0.02)

    def _contender(self, found: Figures, fit: Fit, search: str, changes: str) -> Contender:
        return Contender(
            fit,
            search,
            changes,
            tuple(Treatment(*each) for each in found["groups"]),
            tuple(self.problem.metric.gap(np.array(found["half_scores"]), self._half_scores).tolist()),
            tuple(map(tuple, found["half_ratios"])),
        )
