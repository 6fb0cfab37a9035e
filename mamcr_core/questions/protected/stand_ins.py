"""Which features give each group away, one by one and together, in any shape."""

from dataclasses import replace

import numpy as np

from mamcr_core.evaluation.encoding import Encoder
from mamcr_core.evaluation.groupings import Grouping
from mamcr_core.evaluation.metrics import roc_auc
from mamcr_core.evaluation.rows import Examples
from mamcr_core.models.base import Recipe
from mamcr_core.models.label_scores import training_examples
from mamcr_core.models.registry import CHALLENGER, model_class
from mamcr_core.models.trees.bins import CodeBins
from mamcr_core.rashomon.problem import Problem

MOST_ROWS = 12_000
FOLDS = 3
MOST_NAMED = 10
ERRORS = 3.5  # by which one of many features' AUC must pass guessing
PRIOR_ROWS = 2
MOST_BANDS = 14
TOGETHER = {"leaves": 8, "rounds": 40, "rate": 0.2, "column_share": 1.0}


def find_stand_ins(
    problem: Problem, item: tuple[Grouping, int, tuple[int, ...]]
) -> tuple[float | None, list[tuple[int, float]]]:
    """The held-out AUC for one group against the other rows: of boosting on all unprotected features, and of each."""
    grouping, group, protected = item
    dataset, encoder = problem.dataset, Encoder(replace(problem.preprocessing, task="binary", outputs=1))
    inside, rng = grouping.of(dataset.values) == group, problem.rng("stand-ins")
    sides = [rng.permutation(np.flatnonzero(inside == side))[: MOST_ROWS // 2] for side in (False, True)]
    units = problem.plan.units_of(chosen := np.sort(np.concatenate(sides)))
    fold_of, truth = rng.permutation(units.max() + 1)[units] % FOLDS, inside[chosen].astype(int)
    if len(protected) == problem.n_features or min(len(np.unique(truth[fold_of != k])) for k in range(FOLDS)) < 2:
        return None, []
    relabelled = replace(dataset.take(chosen), target=truth, task="binary", classes=("out", "in"), weights=None)
    rows = training_examples(relabelled, units, encoder)
    bins = rows.encoder.derived(CodeBins)
    codes, together, alone = rows.coded(bins), np.empty(len(rows)), np.empty((len(bins.owner), len(rows)))
    for k in range(FOLDS):
        taught, tested = rows.take(np.flatnonzero(fold_of != k)), fold_of == k
        model = model_class(CHALLENGER).build(taught, Recipe(CHALLENGER, TOGETHER, without=protected))
        together[tested] = model.predict(rows.take(np.flatnonzero(tested)))[:, 0]
        for column, size in enumerate(bins.sizes):
            coarse = codes[:, column] // (1 + size // MOST_BANDS * bins.ordered[column])
            alone[column, tested] = _lift(taught, coarse[~tested], size)[coarse[tested]]
    aucs = np.full(problem.n_features, 0.5)
    np.maximum.at(aucs, bins.owner, [roc_auc(truth, each[:, None], rows.weights) for each in alone])
    aucs[list(protected)] = 0.5
    luck = ERRORS * (len(truth) / (12 * len(sides[0]) * len(sides[1]))) ** 0.5
    best = [(int(j), float(aucs[j])) for j in np.argsort(-aucs, kind="stable")[:MOST_NAMED] if aucs[j] > 0.5 + luck]
    return max([float(roc_auc(truth, together[:, None], rows.weights)), *(auc for _, auc in best)]), best


def _lift(taught: Examples, codes: np.ndarray, size: int) -> np.ndarray:
    """How much commoner the group is under each code than in all the rows."""
    surplus = np.bincount(codes, taught.target - taught.target.mean(), size)
    return surplus / (np.bincount(codes, minlength=size) + PRIOR_ROWS)
