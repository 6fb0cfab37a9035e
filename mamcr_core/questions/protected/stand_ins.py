"""Which features give each group away, one by one and together, in any shape."""

from dataclasses import replace

import numpy as np

from mamcr_core.evaluation.encoding import Encoder
from mamcr_core.evaluation.estimates import Statistic, auc_of, shared_bound
from mamcr_core.evaluation.groupings import Grouping
from mamcr_core.evaluation.metrics import roc_auc
from mamcr_core.evaluation.rows import Examples
from mamcr_core.facts.thresholds import MOST_STAND_INS
from mamcr_core.models.base import Recipe
from mamcr_core.models.label_scores import training_examples
from mamcr_core.models.registry import CHALLENGER, model_class
from mamcr_core.models.trees.bins import CodeBins
from mamcr_core.rashomon.problem import Problem

MOST_ROWS = 12_000
FOLDS = 3
PRIOR_ROWS = 2
MOST_BANDS = 14
TOGETHER = {"leaves": 8, "rounds": 40, "rate": 0.2, "column_share": 1.0}


def find_stand_ins(
    problem: Problem, item: tuple[Grouping, int, tuple[int, ...]]
) -> tuple[float | None, list[tuple[int, float]]]:
    """Measures by cross-validated AUC how well the unprotected features tell one group from the other rows.

    Gives the AUC of boosting on all of them, or None where it cannot be measured, and the features that surely beat
    guessing alone, each with its AUC.
    """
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
    aucs = np.array([roc_auc(truth, each[:, None], rows.weights) for each in alone])
    ranked = [column for column in np.argsort(-aucs, kind="stable").tolist() if bins.owner[column] not in protected]
    best: dict[int, float] = {}
    for column in ranked[:MOST_STAND_INS]:
        if _beats_guessing(auc_of(truth, alone[column], rows.weights, units), len(ranked) * len(grouping.spans)):
            best.setdefault(int(bins.owner[column]), float(aucs[column]))  # a date has several columns
    return max([float(roc_auc(truth, together[:, None], rows.weights)), *best.values()]), list(best.items())


def _beats_guessing(auc: Statistic, looks: int) -> bool:
    """Tells whether an AUC surely passes 0.5, as one of so many that are looked at.

    A few units that happen to be alike show no spread. So the error is at least that of guessing on n units,
    which is √(1 / (12 n)).
    """
    error = max(auc.error, (12 * auc.units) ** -0.5)
    return auc.value - shared_bound(auc.units, looks) * error > 0.5


def _lift(taught: Examples, codes: np.ndarray, size: int) -> np.ndarray:
    """Gives for each code how much commoner the group is there than in all the rows, shrunk towards 0."""
    surplus = np.bincount(codes, taught.target - taught.target.mean(), size)
    return surplus / (np.bincount(codes, minlength=size) + PRIOR_ROWS)
