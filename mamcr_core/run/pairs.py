"""Prices all interactions together and the strongest pairs one by one, and reads curves on each side of a pair."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from mamcr_core.explainers.effect_axes import Axis, with_rows
from mamcr_core.facts.thresholds import FEATURES_SCREENED, PAIRS_PRICED, SAME_WAVES
from mamcr_core.findings.pairs import PAIRS, Pair, Pairs
from mamcr_core.findings.parts import curves_on, models_asked, on_rows
from mamcr_core.models.base import GamClass, Recipe, Term
from mamcr_core.models.fitted import Model
from mamcr_core.models.linear.pairs import WAVES
from mamcr_core.models.registry import CHALLENGER
from mamcr_core.rashomon.fit import Fit, best_of
from mamcr_core.rashomon.fitting import Scored, score_all
from mamcr_core.rashomon.reference import table_around, with_class
from mamcr_core.rashomon.row_losses import RowLosses
from mamcr_core.rashomon.table import FitTable
from mamcr_core.run.screen import Screen
from mamcr_core.run.stage import Run

MOST_SUSPECTS = 60
LONGER = 3  # trees of one feature each may need more rounds
# By the two sets that must be kept apart, each a term with its near-copies: the two terms themselves.
Suspected = dict[tuple[tuple[Term, ...], ...], tuple[Term, Term]]


def with_pairs(run: Run) -> Run:
    """Adds the prices of the interactions, and a picture of each pair that helps."""
    screen = _screen(run)
    return _with_pictures(run, screen, *_priced(run, screen, _suspected(run, screen)))


def with_sides(run: Run, sample: Callable[[Run], Run]) -> Run:
    """Samples the good models, with two more axes for each feature that a helping pair's other column reverses.

    Their curves on those axes then say whether its direction "depends". Pricing is dear, so it is done this early only
    if the best model can have interactions, and the screen suspects such a reversal.
    """
    if _only_adds_up(run) or not run.evidence.costs:
        return sample(run)
    screen, own = _screen(run), {Term(axis.feature): axis for axis in run.evidence.axes if axis.moves_alone}
    suspected = _suspected(run, screen)
    reversals = {
        (term, other): sides.conditions
        for both in suspected.values()
        for term, other in (both, both[::-1])
        if term in own and not other.part and (sides := screen.sides(term, other)) and sides.how == "opposite"
    }
    if not reversals:
        return sample(run)
    run.workers.stage("Searching for pairs")
    (found, best), sided = _priced(run, screen, suspected), dict[Term, list[Axis]]()
    for pair in found.helping:
        for term, other in ((pair.along, pair.other), (pair.other, pair.along)):
            if both_sides := reversals.get((term, other)):
                sided.setdefault(
                    term, [with_rows(replace(own[term], side=each), run.problem.dataset) for each in both_sides]
                )
    axes = (*run.evidence.axes, *(axis for term in sorted(sided) for axis in sided[term]))
    return _with_pictures(sample(run.knowing(axes=axes)), screen, found, best)


def _with_pictures(run: Run, screen: Screen, found: Pairs, better: Sequence[Scored]) -> Run:
    """Keeps the pairs, with curves for those that help: of a few good models, or of a model that beats them all."""
    if not found.helping:
        return run.measuring(PAIRS, found)
    problem, asked = run.problem, models_asked(run.evidence, run.problem)
    asked = [replace(asked[0], recipe=each.recipe, models=each.models) for each in better] or asked
    models = [problem.model(fit.recipe.in_fold(fit.recipe.fold), fit.models) for fit in asked]
    pairs = tuple(_pictured(run, screen, pair, models) if pair.helps else pair for pair in found.pairs)
    return run.measuring(PAIRS, replace(found, pairs=pairs, models=tuple(fit.name for fit in asked)))


def _only_adds_up(run: Run) -> bool:
    return isinstance(run.problem.class_of(run.table.reference[0].recipe), GamClass)


def _screen(run: Run) -> Screen:
    """Gives the screen of the costliest features."""
    costs = [run.evidence.cost_of[j,].gap for j in range(run.problem.n_features)]
    return Screen(RowLosses(run.table), np.argsort(costs, kind="stable")[-FEATURES_SCREENED:].tolist())


def _suspected(run: Run, screen: Screen) -> Suspected:
    """Gives the strongest pairs that pass the screen. Of pairs that are near-copies, only the first counts."""
    terms, counts, design = screen.terms, screen.counts, screen.design
    is_tested = np.triu(np.ones((len(terms),) * 2, bool), 1)
    looks = int(is_tested.sum())
    if not (suspects := screen.suspects(design, counts, is_tested, screen.errors, looks)[:MOST_SUSPECTS]):
        return {}
    flat, shares = design.reshape(len(design), -1), (screen.weights / screen.weights.sum()).astype(np.float32)
    overlaps = (((flat.T * shares) @ flat) ** 2).reshape((len(terms), WAVES) * 2).sum((1, 3))
    is_copy = overlaps >= SAME_WAVES * np.maximum.outer(counts, counts).clip(1)
    for group in run.evidence.groups:
        members = [terms.index(Term(j)) for j in group if Term(j) in terms]
        is_copy[np.ix_(members, members)] = True
    found: Suspected = {}
    for suspect in suspects:
        both = terms.index(suspect.term), suspect.other
        sides = (np.union1d(np.flatnonzero(is_copy[one] & ~is_copy[other]), [one]) for one, other in (both, both[::-1]))
        sets, other = tuple(sorted(tuple(terms[each] for each in side) for side in sides)), terms[suspect.other]
        if (
            len(found) < PAIRS_PRICED
            and sets not in found
            and screen.confirms(suspect, screen.waves(other), screen.errors, looks)
        ):
            found[sets] = suspect.term, other
    return found


def _priced(run: Run, screen: Screen, suspected: Suspected) -> tuple[Pairs, Sequence[Scored]]:
    """Prices having no interaction at all and, if that surely costs something, keeping each suspected pair apart.

    It also gives the fits of the model that the costs are measured from, if that one beats the audit's best.
    """
    screened, challenger = len({term.feature for term in screen.terms}), run.evidence.challenger
    if not suspected and _only_adds_up(run) and not (challenger and challenger.gap < 0):
        return Pairs(replace(run.evidence.whole_fit, models=()), screened=screened), ()
    # Only these two classes can be told to keep a pair apart, so costs are measured from the better of them.
    table = with_class(with_class(run.table, "additive"), CHALLENGER)
    paired = [score_all(run.problem, run.workers, _additive_with(table, [*suspected.values()]))] if suspected else []
    best = min([*paired, table.best_fits(CHALLENGER)], key=lambda fits: table.add(fits).gap)
    ahead, whole = table.add(best), {name: table.best_fits(name) for name in table.class_recipes}
    around = table_around(run.problem, run.workers, best, whole)
    of_all = _without_interactions(around if ahead.gap <= 0 else table)
    if of_all.low <= 0:
        return Pairs(of_all, screened=screened, traces=tuple(suspected.values())), ()
    pairs = []
    for sets, terms in suspected.items():
        others = _additive_with(table, [each for each in suspected.values() if each != terms])
        cost = best_of([of_all, around.until_clear([others])])
        if around.class_gaps[CHALLENGER] < cost.gap:
            cost = best_of([cost, around.constrained([CHALLENGER], apart=sets)])
        copies = tuple(term for side in sets for term in side if term not in terms)
        pairs.append(Pair(*terms, replace(around.as_cost(cost), models=()), copies))
    ranked = tuple(sorted(pairs, key=lambda pair: -pair.cost.gap))
    return Pairs(of_all, ranked, screened, lead=-ahead.gap if ahead.high < 0 else 0.0), best if ahead.gap < 0 else ()


def _additive_with(table: FitTable, pairs: Sequence[tuple[Term, Term]]) -> list[Recipe]:
    return [replace(each, pairs=tuple(pairs)) for each in table.class_recipes["additive"]]


def _without_interactions(table: FitTable) -> Fit:
    """Gives the cost of the best model that only adds up. Boosting is tried too, since it follows steps and spikes."""

    def lengthened(recipe: Recipe, times: int) -> Recipe:
        settings, *by_fold = (each | {"rounds": times * each["rounds"]} for each in (recipe.settings, *recipe.by_fold))
        return replace(recipe, settings=settings, by_fold=tuple(by_fold), is_additive=True)

    sums = [name for name, each in table.class_recipes.items() if isinstance(table.problem.class_of(each[0]), GamClass)]
    fits = list(map(table.class_fit, sums))
    if best_of(fits).low > 0 and table.class_fit(CHALLENGER).gap < best_of(fits).gap:
        boosted = [[lengthened(each, n) for each in table.class_recipes[CHALLENGER]] for n in (1, LONGER)]
        fits.append(table.until_clear(boosted))
    return replace(table.as_cost(best_of(fits)), models=())


def _pictured(run: Run, screen: Screen, pair: Pair, models: Sequence[Model]) -> Pair:
    """Adds the curves of the term that has more points, on each side of the other."""
    points = {Term(axis.feature, axis.part): len(axis.labels) for axis in run.evidence.axes}
    along, other = sorted((pair.along, pair.other), key=lambda term: -points.get(term, 0))
    if (sides := screen.sides(along, other)) is None:
        return pair
    parts = zip(sides.marks, sides.conditions, strict=True)
    curves = [each for rows, where in parts for each in curves_on(on_rows(run.problem, rows), where, [along], models)]
    return replace(pair, along=along, other=other, sides=tuple(curves) if len(curves) == 2 else ())
