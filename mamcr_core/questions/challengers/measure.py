"""The stage that fits each candidate on the test fold's training rows, and measures it on the test rows."""

from dataclasses import dataclass, replace

import numpy as np

from mamcr_core.catalogue import challengers as say
from mamcr_core.evaluation.decisions import DecisionRule
from mamcr_core.evaluation.estimates import mean_of, shared_bound
from mamcr_core.evaluation.metrics import figures_of
from mamcr_core.evaluation.plan import effective_count
from mamcr_core.evaluation.rows import as_outputs
from mamcr_core.facts.thresholds import MOST_BANDS, ROWS_A_BAND
from mamcr_core.findings.challengers import CHALLENGERS, Band, Challengers, Entrant
from mamcr_core.findings.protection import PROTECTION, Treatment
from mamcr_core.questions.challengers.choosing import candidates
from mamcr_core.rashomon.fit import Fit, judged
from mamcr_core.rashomon.fitting import out_of_fold, score_on_test_rows
from mamcr_core.rashomon.problem import Problem
from mamcr_core.rashomon.scoring import by_row, resampled_scores
from mamcr_core.run.stage import Run, Stage, When
from mamcr_core.run.treatment import Setup, figures, groups_in, setup_of


@dataclass(frozen=True)
class _Test:
    """The test rows, with the rule and the groups by which every model is measured there."""

    problem: Problem  # with those as its only held-out rows
    rule: DecisionRule
    has_list: bool
    setup: Setup | None
    best_scores: np.ndarray

    @property
    def rows(self) -> np.ndarray:
        return self.problem.plan.held_out_rows

    @property
    def cases(self) -> np.ndarray:
        return self.rule.outcomes(self.problem.dataset.take(self.rows))

    def candidate(self, fit: Fit, kind: str, predicted: np.ndarray, selected: np.ndarray) -> Entrant:
        """Measures a model's predictions and decisions, which are for the test rows. `fit` is from the folds."""
        problem, dataset = self.problem, self.problem.dataset
        spread = np.zeros((len(dataset.target), predicted.shape[1]))
        spread[self.rows] = predicted
        parts, groups = by_row(problem, spread), list[Treatment]()
        scores = resampled_scores(problem, parts)
        tested = judged(fit.recipe, scores, self.best_scores, problem.metric, problem.mean_baseline, problem.units)
        tested = replace(tested, models=fit.models, name=fit.name, origin=fit.origin, cutoff=fit.cutoff)
        found = figures_of(dataset.take(self.rows), predicted)
        if self.has_list:
            found = replace(found, selected=int(selected.sum()), cases=round(self.cases @ selected))
        if self.setup:
            favoured = np.zeros(len(spread))
            favoured[self.rows] = self._favoured(self.setup.rule, predicted, selected)
            groups = [Treatment(*each) for each in figures(problem, parts, favoured, self.setup)["groups"]]
        return Entrant(tested, kind, fit.gap, found, self._bands(predicted), tuple(groups))

    def _favoured(self, favouring: DecisionRule, predicted: np.ndarray, selected: np.ndarray) -> np.ndarray:
        """Marks the rows that get the outcome on which groups are compared, which need not be the selected one."""
        if favouring.outcome == self.rule.outcome:
            return selected
        if self.problem.dataset.task != "multiclass":
            return ~selected
        return favouring.decisions(predicted, self.problem.dataset.row_weights[self.rows])

    def _bands(self, predicted: np.ndarray) -> tuple[Band, ...]:
        """Cuts the rows into bands of about equal size by their predictions. Equal predictions share a band."""
        rows, units = self.problem.dataset.take(self.rows), self.problem.plan.units_of(self.rows)
        truth = as_outputs(rows.target, rows.task, len(rows.classes))[:, self.rule.output]
        level, weights = predicted[:, self.rule.output].astype(float), rows.row_weights
        count = int(np.clip(len(level) // ROWS_A_BAND, 2, MOST_BANDS))
        band_of, bands = np.searchsorted(np.sort(level), level) * count // len(level), []
        for band in np.flatnonzero(rows.individuals.enough_in(band_of)):
            inside = band_of == band
            mean, miss = (
                np.average(level[inside], weights=weights[inside]),
                mean_of(truth - level, weights, units, inside),
            )
            # A band in which the outcome never happened shows no error, so a chance has at least its binomial one.
            alike = effective_count(np.arange(inside.sum()), weights[inside])
            error = max(miss.error, (mean * (1 - mean) / alike) ** 0.5 if rows.classes else 0)
            reach = shared_bound(miss.units, count) * error
            bands.append(Band(int(inside.sum()), float(mean), float(mean + miss.value), float(reach)))
        return tuple(bands)


def _measure(run: Run) -> Run:
    problem, evidence, rule = run.problem.on_test_rows, run.evidence, run.rule
    best = replace(run.table.add(run.table.reference), recipe=run.table.reference[0].recipe)
    chosen = [("best", "best", best), *candidates(run)]
    scored = score_on_test_rows(run.problem, run.workers, [fit.recipe for *_, fit in chosen])
    setup = setup_of(run) if evidence.measured.get(PROTECTION.name) else None
    test, found = _Test(problem, rule, evidence.has_list, setup, scored[0].scores), []
    weights = problem.dataset.row_weights[test.rows]
    if evidence.own_model and problem.own is not None:
        selected = rule.own_selects(problem.own[test.rows])
        found.append(test.candidate(evidence.own_model.model.records[0], "own", problem.own[test.rows], selected))
        if 0 < selected.sum() < len(selected):  # cases can be compared only between lists of one length
            rule = replace(rule, rate=float(np.average(selected, weights=weights)))
    for (kind, name, fit), each in zip(chosen, scored, strict=True):
        predicted = out_of_fold(problem, [each])
        cutoff = rule.cutoff_for(predicted, weights)
        fit = replace(fit, recipe=each.recipe, models=each.models, cutoff=cutoff, origin="challenger")
        fit = replace(fit, name=f"challenger-{name}")
        found.append(test.candidate(fit, kind, predicted, rule.selects(predicted, cutoff)))
    scores = {j: tables[:1] for j, tables in problem.fold(0).encoder.scores.items()}
    challengers = Challengers(
        rows=len(test.rows),
        cases=round(test.cases.sum()) if test.has_list else None,
        is_given=run.problem.plan.given is not None,
        helped_to_choose=bool(np.isin(test.rows, run.problem.plan.held_out_rows).any()),
        candidates=tuple(found),
        groups=groups_in(problem, setup) if setup else (),
        label_scores=scores or None,
    )
    return run.measuring(CHALLENGERS, challengers)


def _applies(run: Run) -> bool:
    evidence = run.evidence
    has_a_model = evidence.has_skill or evidence.own_model is not None
    return has_a_model and evidence.rule is not None and run.problem.can_fit(run.table.reference[0].recipe)


STAGE = Stage(say.FITTING, 3, _measure, _applies, CHALLENGERS, When.FOR_THE_FILES)
