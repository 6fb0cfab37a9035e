"""How one model treats the groups, on the rows that it never saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import logit

from mamcr_core.catalogue.protected import selection_rate_of
from mamcr_core.data.anonymity import Individuals
from mamcr_core.evaluation.decisions import DecisionRule, for_the_favourable
from mamcr_core.evaluation.estimates import mean_of
from mamcr_core.evaluation.groupings import Grouping, combinations_of
from mamcr_core.evaluation.metrics import decide
from mamcr_core.evaluation.rates import effective_rows, rates, ratio_interval
from mamcr_core.evaluation.rows import as_outputs
from mamcr_core.findings.protection import Group
from mamcr_core.rashomon import scoring
from mamcr_core.rashomon.fit import Fit
from mamcr_core.rashomon.fitting import Scored
from mamcr_core.rashomon.problem import Problem
from mamcr_core.run.problems import groupings_of
from mamcr_core.run.settings import GROUP_SETTINGS, Settings
from mamcr_core.run.stage import Run

HALVINGS = 10
MOST_CLASSES_COMPARED = 5
Figures = dict[str, Any]  # plain values, as a task must return
Marks = list[tuple[np.ndarray, np.ndarray]]  # for each measure, the rows' values and their weights


@dataclass(frozen=True)
class Setup:
    """The rule by which models decide, and the groups whose rates are compared."""

    rule: DecisionRule
    groupings: tuple[Grouping, ...]
    combinations: tuple[Grouping, ...] = ()

    @property
    def protected(self) -> tuple[int, ...]:
        return tuple(grouping.feature for grouping in self.groupings)


def setup_of(run: Run) -> Setup:
    """Gives the groups of the audit's protected attributes, and the rule by which they are compared."""
    dataset, options = run.problem.dataset, run.evidence.about.options
    given = {name: options[name] for name in ("protected", *GROUP_SETTINGS) if options.get(name)}
    groupings = groupings_of(dataset, Settings(**given))
    rule = for_the_favourable(run.rule, run.problem.without_given_rows.dataset, options.get("favourable"))
    return Setup(rule, groupings, tuple(combinations_of(dataset, groupings)))


def groups_in(problem: Problem, setup: Setup) -> tuple[Group, ...]:
    """Lists the groups that have enough individuals among the held-out rows to compare models on."""
    rows, groups = problem.dataset.take(problem.plan.held_out_rows), []
    outcomes = setup.rule.outcomes(rows)
    for grouping in (*setup.groupings, *setup.combinations):
        of_row, named = grouping.of(rows.values), len(grouping.spans)
        really = rates(outcomes, rows.row_weights, of_row, len(grouping.labels)).tolist()
        groups += [
            Group(
                grouping.feature,
                grouping.labels[group],
                int((of_row == group).sum()),
                really[group],
                "unnamed" if group >= named else "reference" if group == grouping.reference else "compared",
                grouping.other,
                grouping.conditions[group] if group < named else (),
            )
            for group in np.flatnonzero(rows.individuals.enough_in(of_row)).tolist()
        ]
    return tuple(groups)


def treat(problem: Problem, item: tuple[list[Scored], Setup]) -> Figures:
    """Gives the `figures` of one recipe, from its fits in every split."""
    by_split, setup = item
    parts = [part for each in by_split for part in _held_out(problem, each)]
    decided = scoring.decisions(problem, [[part] for part in parts], setup.rule)
    return figures(problem, parts, decided, setup, [j for j in setup.protected if j not in by_split[0].recipe.without])


def cutoff_of(problem: Problem, item: tuple[Fit, DecisionRule]) -> float:
    """Gives the cut-off at which a fit selects the rule's share of the rows."""
    fit, rule = item
    weights = problem.dataset.row_weights[scoring.rows_for_the_rule(problem)]
    return rule.cutoff_for(scoring.predicted_for_the_rule(problem, fit), weights)


def _held_out(problem: Problem, fit: Fit | Scored) -> list[scoring.Predicted]:
    predictions = problem.predictions(fit.recipe.split, problem.models(fit.recipe, fit.models))
    return scoring.held_out(problem, fit.recipe.split, predictions)


def figures(
    problem: Problem,
    parts: Sequence[scoring.Predicted],
    decided: np.ndarray,
    setup: Setup,
    learnt: Sequence[int] = (),
) -> Figures:
    """Measures a model's decisions in each group that has enough individuals, on all the rows and on halves of them.

    `decided` is by row of the data set, and `learnt` lists the protected features that our own fit saw. The result
    holds "groups", each with the fields of a `Treatment`, and the "half_scores" and "half_ratios".
    """
    dataset, rows, halves = problem.dataset, problem.plan.held_out_rows, _halves(problem)
    weights, units, decided = dataset.row_weights[rows], problem.plan.units_of(rows), decided[rows]
    marks = _decision_marks(decided, setup.rule.outcomes(dataset.take(rows)), weights)
    treatments, half_ratios = [], []
    for grouping in (*setup.groupings, *setup.combinations):
        groups, count, reference = grouping.of(dataset.values[rows]), len(grouping.labels), grouping.reference
        is_told = dataset.individuals[rows].enough_in(groups, count)
        rate, favoured, refused = (_rates(*pair, groups, count, dataset.individuals[rows]) for pair in marks)
        inside = {group: groups == group for group in np.flatnonzero(is_told).tolist()}
        sure = {group: effective_rows(decided[its], weights[its], units[its]) for group, its in inside.items()}
        if {grouping.feature, grouping.other} & set(learnt):
            for group, its in inside.items():
                # The variances add: p (1 - p) / n' = p (1 - p) / n + luck².
                luck = _luck_of_the_fit(problem, parts, setup.rule, rows[its])
                sure[group] = 1 / (1 / sure[group] + luck**2 / max(rate[group] * (1 - rate[group]), luck, 1e-9))
        with np.errstate(all="ignore"):
            by_half = np.array([rates(decided, weights * half[rows], groups, count) for half in halves])
            by_half[:, ~is_told] = np.nan
            ratios, by_half = rate / rate[reference], by_half / by_half[:, [reference]]
        for group in inside:
            bounds = (1.0, 1.0) if group == reference else (np.nan, np.nan)
            if group != reference and reference in inside and rate[reference] + rate[group] > 0:
                bounds = ratio_interval(rate[group], sure[group], rate[reference], sure[reference], len(inside) - 1)
            low, high = bounds
            high = high if high < np.inf else np.nan
            treatments.append(_plain([rate[group], ratios[group], low, high, favoured[group], refused[group]]))
            half_ratios.append(_plain(by_half[:, group]))
    half_scores = scoring.scores_under(problem, parts, lambda some: halves[:, some] * dataset.row_weights[some])
    return {
        "groups": treatments,
        "half_scores": half_scores.tolist(),
        "half_ratios": list(zip(*half_ratios, strict=True)),
    }


def _luck_of_the_fit(
    problem: Problem, parts: Sequence[scoring.Predicted], rule: DecisionRule, group: np.ndarray
) -> float:
    """Gives the standard error that training adds to a group's rate, in a model that sees the attribute.

    Such a model learns the group's mean residual, so luck shifts the group's predictions by that mean's standard
    error s. For a chance, that is s / mean p (1 - p) in log-odds. The rate then moves by s times the density of the
    group's predictions at the cut-off, which is estimated as the share within 2 s of it, over 4 s.
    """
    dataset = problem.dataset
    rows = np.concatenate([part.rows for part in parts])
    inside, weights = np.isin(rows, group), dataset.row_weights[rows]
    predicted = np.concatenate([part.values for part in parts])[:, rule.output].astype(float)
    truth = as_outputs(dataset.target[rows], dataset.task, len(dataset.classes))[:, rule.output]
    compared_share = len(problem.plan.held_out_rows) / problem.plan.rows_split  # the model learnt from them all
    shift = compared_share**0.5 * mean_of(truth - predicted, weights, problem.plan.units_of(rows), inside).error
    if dataset.classes:
        predicted = predicted.clip(1e-9, 1 - 1e-9)
        shift /= np.average((predicted * (1 - predicted))[inside], weights=weights[inside])
        predicted = logit(predicted)
    edge = np.quantile(rule.sign * predicted, 1 - rule.rate, weights=weights, method="inverted_cdf")
    near = np.abs(rule.sign * predicted[inside] - edge) < 2 * shift
    return float(np.average(near, weights=weights[inside])) / 4


def measure_names(problem: Problem) -> tuple[str, ...]:
    """Names the measures that `measure_one_split` gives for this kind of target."""
    dataset = problem.dataset
    if dataset.task == "regression":
        return "mean prediction", "mean absolute error"
    if dataset.task == "binary":
        return "selection rate", "false positive rate", "false negative rate"
    return "error rate", *map(selection_rate_of, dataset.classes[:MOST_CLASSES_COMPARED])


def measure_one_split(problem: Problem, item: tuple[Fit, Setup]) -> list[list[list[float | None]]]:
    """Gives a model's rates in its own split, as (attributes, measures, named groups)."""
    fit, setup = item
    parts = _held_out(problem, fit)
    predicted = np.concatenate([part.values for part in parts])
    rows, called = problem.dataset.take(np.concatenate([part.rows for part in parts])), decide(predicted)
    weights = rows.row_weights
    if rows.task == "binary":
        decided = [setup.rule.decisions(part.values, problem.dataset.row_weights[part.rows]) for part in parts]
        marks = _decision_marks(np.concatenate(decided), setup.rule.outcomes(rows), weights)
    elif rows.task == "regression":
        marks = [(predicted[:, 0], weights), (np.abs(predicted[:, 0] - rows.target), weights)]
    else:
        shown = range(min(len(rows.classes), MOST_CLASSES_COMPARED))
        marks = [(called != rows.target, weights), *((called == code, weights) for code in shown)]
    return [
        [
            _plain(_rates(*pair, each.of(rows.values), len(each.labels), rows.individuals)[: len(each.spans)])
            for pair in marks
        ]
        for each in setup.groupings
    ]


def _rates(marks: np.ndarray, weights: np.ndarray, groups: np.ndarray, count: int, owners: Individuals) -> np.ndarray:
    """Gives each group's rate, or NaN where too few individuals count towards it."""
    is_told = owners[weights > 0].enough_in(groups[weights > 0], count)
    return np.where(is_told, rates(marks, weights, groups, count), np.nan)


def _decision_marks(decided: np.ndarray, deserved: np.ndarray, weights: np.ndarray) -> Marks:
    """Gives the marks and weights for the selection rate, the false positive rate and the false negative rate."""
    return [(decided, weights), (decided, weights * (1 - deserved)), (1 - decided, weights * deserved)]


def _halves(problem: Problem) -> np.ndarray:
    """Marks random halves of the units, as (halves, rows). Each even one is followed by its complement."""

    def draw() -> np.ndarray:
        units = problem.plan.units_of(np.arange(problem.plan.rows_split))
        turns = np.tile(np.arange(units.max() + 1) % 2 == 0, (HALVINGS, 1))
        first = problem.rng("halves").permuted(turns, axis=1)[:, units]
        return np.stack([first, ~first], 1).reshape(2 * HALVINGS, -1)

    return problem.memoised("halves", draw)


def _plain(values: Any) -> list[float | None]:
    return [None if np.isnan(value) else float(value) for value in values]
