"""The stage that prices all interactions together, screens the pairs, and prices the strongest."""

from collections.abc import Sequence
from dataclasses import replace

from mamcr_core.findings.parts import models_asked
from mamcr_core.models.base import GamClass, Recipe, Term
from mamcr_core.models.registry import CHALLENGER
from mamcr_core.questions.pairs.evidence import PAIRS, Pair, Pairs
from mamcr_core.questions.pairs.screening import suspected_pairs
from mamcr_core.questions.pairs.sides import with_sides
from mamcr_core.rashomon.fit import Fit, best_of
from mamcr_core.rashomon.fitting import score_all
from mamcr_core.rashomon.reference import table_around, with_class
from mamcr_core.rashomon.row_losses import RowLosses
from mamcr_core.rashomon.table import FitTable
from mamcr_core.run.stage import Run, Stage, When

FEATURES_SCREENED = 200
PAIRS_PRICED = 6
LONGER = 3  # trees of one feature each may need more rounds


def _measure(run: Run) -> Run:
    problem, screened = run.problem, run.by_importance[:FEATURES_SCREENED]
    priced = dict(list(suspected_pairs(RowLosses(run.table), screened, run.evidence.groups).items())[:PAIRS_PRICED])
    if not priced and isinstance(problem.class_of(run.table.reference[0].recipe), GamClass):
        return run.measuring(PAIRS, Pairs(replace(run.evidence.whole_fit, models=()), screened=len(screened)))
    table = with_class(with_class(run.table, "additive"), CHALLENGER)
    if not priced:
        return run.measuring(PAIRS, Pairs(_without_interactions(table), screened=len(screened)))

    paired = score_all(problem, run.workers, _additive_with(table, list(priced.values())))
    best = min(paired, table.best_fits(CHALLENGER), key=lambda fits: table.add(fits).gap)
    ahead, whole = table.add(best), {name: table.best_fits(name) for name in table.class_recipes}
    # Only these two can be told to keep a pair apart, so the better of them is what a pair's cost is measured from.
    around = table_around(problem, run.workers, best, whole)
    of_all = _without_interactions(around if ahead.gap <= 0 else table)
    if of_all.low <= 0:
        return run.measuring(PAIRS, Pairs(of_all, screened=len(screened)))
    asked = models_asked(run.evidence, problem)
    if ahead.gap < 0:  # the audit's own good models may lack the pair
        asked = [replace(asked[0], recipe=each.recipe, models=each.models) for each in best]
    pairs = []
    for sets, terms in priced.items():
        others = _additive_with(table, [each for each in priced.values() if each != terms])
        cost = best_of([of_all, around.until_clear([others])])
        if around.class_gaps[CHALLENGER] < cost.gap:
            cost = best_of([cost, around.constrained([CHALLENGER], apart=sets)])
        copies = tuple(term for side in sets for term in side if term not in terms)
        pair = Pair(*terms, replace(around.as_cost(cost), models=()), copies)
        pairs.append(with_sides(problem, pair, asked) if cost.low > 0 else pair)
    ranked, names = tuple(sorted(pairs, key=lambda pair: -pair.cost.gap)), tuple(fit.name for fit in asked)
    return run.measuring(PAIRS, Pairs(of_all, ranked, len(screened), names, -ahead.gap if ahead.high < 0 else 0.0))


def _additive_with(table: FitTable, pairs: Sequence[tuple[Term, Term]]) -> list[Recipe]:
    return [replace(each, pairs=tuple(pairs)) for each in table.class_recipes["additive"]]


def _without_interactions(table: FitTable) -> Fit:
    """Boosting is tried too, since it follows steps and spikes that the additive class smooths."""

    def lengthened(recipe: Recipe, times: int) -> Recipe:
        settings, *by_fold = (each | {"rounds": times * each["rounds"]} for each in (recipe.settings, *recipe.by_fold))
        return replace(recipe, settings=settings, by_fold=tuple(by_fold), is_additive=True)

    sums = [name for name, each in table.class_recipes.items() if isinstance(table.problem.class_of(each[0]), GamClass)]
    fits = list(map(table.class_fit, sums))
    if best_of(fits).low > 0 and table.class_fit(CHALLENGER).gap < best_of(fits).gap:
        boosted = [[lengthened(each, n) for each in table.class_recipes[CHALLENGER]] for n in (1, LONGER)]
        fits.append(table.until_clear(boosted))
    return replace(table.as_cost(best_of(fits)), models=())


STAGE = Stage("Searching for pairs", 6, _measure, lambda run: bool(run.evidence.costs), PAIRS, When.FOR_THE_FILES)
