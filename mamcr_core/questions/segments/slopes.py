"""Whether a feature acts otherwise in some segments than in others.

A model that only adds up its features' effects has one curve for all rows. Where that is wrong, its errors in a segment
rise or fall with the feature. Each segment's errors are regressed on the feature's rank and on its term, and the slopes
compared. So a feature that is merely spread otherwise in a segment, as a correlated one is, does not differ.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import chdtrc, chdtri, fdtrc

from mamcr_core.data.screening.variance import glance
from mamcr_core.evaluation.plan import effective_count
from mamcr_core.evaluation.rows import Rows
from mamcr_core.explainers.sides import are_opposite
from mamcr_core.models.linear.terms import LinearModel
from mamcr_core.questions.segments.evidence import Difference
from mamcr_core.rashomon.row_losses import RowLosses

MOST_CELLS = 20_000  # rows times outputs
FEWEST_ROWS = 30
FEWEST_UNITS = 2.5
MOST_DIFFERENCES = 4
WEAKER = 0.8


class Slopes:
    def __init__(self, losses: RowLosses, features: Sequence[int]) -> None:
        problem, dataset, fit = losses.problem, losses.problem.dataset, losses.additive[0]
        outputs, every = list(dataset.outputs_shown), np.ones(len(losses.rows), bool)
        self.places = np.sort(glance(len(losses.rows), max(MOST_CELLS // len(outputs), MOST_CELLS // 4)))
        self.features, self.is_regression = np.array(features), dataset.task == "regression"
        rows, self.weights = losses.rows[self.places], losses.weights[self.places]
        self.units, predicted = (
            problem.plan.units_of(rows),
            losses.predictions(losses.additive)[self.places][:, outputs],
        )
        self.errors = self.weights[:, None] * (losses.truth[self.places][:, outputs] - predicted)
        self.curvature = self.weights[:, None] * (
            np.ones_like(predicted) if self.is_regression else predicted * (1 - predicted)
        )
        self.gain = float(
            np.average(losses.of_guessing(every) - losses.of_class(losses.best_class), weights=losses.weights)
        )

        model = problem.model(fit.recipe.in_fold(0), fit.models)
        assert isinstance(model, LinearModel)
        terms = model.terms(Rows(dataset.values[rows], problem.encoder))[self.features][..., outputs].transpose(1, 2, 0)
        ranks = np.transpose([_ranks(dataset.values[rows, j]) for j in features])
        # Among several classes, a rank pushes the class that its term moves most.
        leads = np.arange(len(outputs))[:, None] == terms.std(0).argmax(0)
        self.bases = np.stack(
            [terms / np.where(np.ptp(terms, (0, 1)) > 0, terms.std((0, 1)) + 1e-300, np.inf), ranks[:, None] * leads],
            -1,
        )
        self.terms = terms.std((0, 1))

    def differences(
        self, segments: np.ndarray, left_out: Sequence[int], chance: float
    ) -> tuple[list[Difference], float]:
        """With what all the segments' own slopes would gain. Each is taken out before the next is looked for."""
        segments, errors, found, total = segments[self.places], self.errors.copy(), list[Difference](), 0.0
        parts = {int(s): np.flatnonzero(segments == s) for s in np.unique(segments[segments >= 0])}
        parts = {s: rows for s, rows in parts.items() if len(rows) >= FEWEST_ROWS and self._count(rows) >= FEWEST_UNITS}
        is_open = ~np.isin(self.features, left_out)
        chance, masses = chance / max(is_open.sum(), 1), np.array([self.weights[rows].sum() for rows in parts.values()])
        while len(parts) > 1 and len(found) < MOST_DIFFERENCES:
            fits = [self._fitted(errors, rows) for rows in parts.values()]
            chances, gains, excess = _compared(fits)
            if (chances := np.where(is_open, chances, 1)).min() >= chance:
                break
            place = int(np.argmax(np.where(chances < chance, gains.sum(0), -np.inf)))
            gained = gains[:, place] / (1 if self.is_regression else 2) / self.gain
            # The whole effect in a segment is the term and what its errors add to it.
            slopes = np.array([self.terms[place], 0]) + np.array([each.slopes[place] for each in fits])
            pair, kind = _furthest_apart(slopes, sum(fit.gram[place] for fit in fits), masses)
            worth, (stronger, weaker) = float(f"{(gained / masses).max():.3g}"), (list(parts)[each] for each in pair)
            found.append(Difference(int(self.features[place]), worth, stronger, weaker, kind))
            is_open[place], total = False, total + float(gained.sum() / masses.sum())
            for rows, fit, beyond in zip(parts.values(), fits, excess, strict=True):
                errors[rows] -= self.curvature[rows] * (fit.bases[:, :, place] @ beyond[place])
        return found, total

    def _count(self, rows: np.ndarray) -> float:
        return effective_count(self.units[rows], self.weights[rows])

    def _fitted(self, errors: np.ndarray, rows: np.ndarray) -> "_Fitted":
        curvature, bases, errors = self.curvature[rows], self.bases[rows], errors[rows]
        shares = curvature / (curvature.sum(0) + 1e-300)
        bases, errors = bases - np.einsum("nk,nkfb->kfb", shares, bases), errors - shares * errors.sum(0)
        flat, weights = bases.reshape(-1, *bases.shape[2:]).transpose(1, 0, 2), curvature.reshape(-1, 1)
        gram = flat.transpose(0, 2, 1) @ (weights * flat)
        sizes, axes = np.linalg.eigh(gram)
        varies = sizes > 1e-4 * weights.sum()
        inverse = (axes * (varies / np.where(varies, sizes, 1))[:, None]) @ axes.transpose(0, 2, 1)
        slopes = (inverse @ (errors.ravel() @ flat)[..., None])[..., 0]
        left = (errors.reshape(-1, 1) - weights * (flat @ slopes[..., None])) * flat
        # Rows of one entity or period err together, so their sums show the noise.
        order, units = np.argsort(self.units[rows], kind="stable"), self._count(rows)
        starts = np.flatnonzero(np.diff(self.units[rows][order], prepend=-1)) * errors.shape[1]
        sums = np.add.reduceat(left.reshape(len(left), len(rows), -1)[:, order].reshape(left.shape), starts, 1)
        seen = ((sums @ inverse) * sums).sum((1, 2)) / varies.sum(1).clip(1) * units / (units - 1)
        usual = (errors**2).sum() / curvature.sum()
        return _Fitted(bases, gram, inverse, slopes, np.maximum(seen, usual + 1e-300), varies.sum(1), units)


@dataclass(frozen=True, eq=False)
class _Fitted:
    """In one segment. But for the bases, each array has the features first."""

    bases: np.ndarray
    gram: np.ndarray
    inverse: np.ndarray
    slopes: np.ndarray
    dispersion: np.ndarray
    freedom: np.ndarray
    units: float


def _compared(fits: Sequence[_Fitted]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each feature's p-value; and by segment, its own slopes' gain beyond chance and their lead on the common ones."""
    gram, inverse, slopes, dispersion, freedom = (
        np.array([getattr(fit, name) for fit in fits])
        for name in ("gram", "inverse", "slopes", "dispersion", "freedom")
    )
    precision = gram @ inverse @ gram / dispersion[..., None, None]
    common = np.linalg.pinv(precision.sum(0), 1e-6, hermitian=True) @ (precision @ slopes[..., None]).sum(0)
    excess = slopes[..., None] - inverse @ gram @ common
    gains = (excess.swapaxes(-1, -2) @ gram @ excess)[..., 0, 0]
    counted, units = freedom.clip(1), np.array([[fit.units] for fit in fits])
    alone = fdtrc(counted, counted * (units - 1), gains.clip(0) / dispersion / counted)
    left = freedom.sum(0) - freedom.max(0)
    chances = np.where(left > 0, chdtrc(left.clip(1), chdtri(counted, alone.clip(1e-300)).sum(0)), 1.0)
    return chances, (gains - freedom * dispersion).clip(0), excess[..., 0]


def _furthest_apart(slopes: np.ndarray, gram: Any, masses: np.ndarray) -> tuple[list[int], Any]:
    """Two segments, with the one of the stronger effect first, and how they differ."""
    sizes, axes = np.linalg.eigh(gram)
    effects = slopes @ axes * sizes.clip(0) ** 0.5
    distances = ((effects[:, None] - effects) ** 2).sum(-1) / np.add.outer(1 / masses, 1 / masses)
    pair = sorted(divmod(int(distances.argmax()), len(masses)), key=lambda each: -np.linalg.norm(effects[each]))
    stronger, weaker = np.linalg.norm(effects[pair], axis=1)
    if are_opposite(*effects[pair]) and weaker > stronger / 2:
        return pair, "opposite"
    return pair, "stronger" if weaker < WEAKER * stronger else "otherwise"


def _ranks(column: np.ndarray) -> np.ndarray:
    """Centred, with a spread of about 1, and 0 for a blank."""
    ordered = np.sort(column[~np.isnan(column)])
    shares = (ordered.searchsorted(column) + ordered.searchsorted(column, "right")) / (2 * len(ordered) or 1)
    return np.where(np.isnan(column), 0, 12**0.5 * (shares - 0.5))
