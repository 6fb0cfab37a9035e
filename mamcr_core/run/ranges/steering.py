"""The direction in which a fit should move to rely most or least on some features, or to reverse an effect.

Each explainer has a rough formula in the moments of the terms. It only steers: real scores and explainers do the rest.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mamcr_core.evaluation.rows import Rows
from mamcr_core.explainers.base import Moments
from mamcr_core.models.ellipsoid import Ellipsoid

Formula = Callable[[Moments], np.ndarray]
ROUNDS = 20
BLUR = 0.003  # of the whole. It rounds off the corner where an importance reaches 0
NUDGE = 1e-7  # of the model's variance: the step of a finite difference
PROBED_ROWS = 40


@dataclass(eq=False)
class _Shares:
    """The explainers' rough shares of a moved model. Changes are (outputs, changes, coefficients).

    Every moment is a quadratic form in β + δ, so the shares and their gradients touch no row.
    """

    ellipsoid: Ellipsoid
    formulas: Sequence[Formula]

    def __post_init__(self) -> None:
        ellipsoid, owners = self.ellipsoid, self.ellipsoid.basis.owners
        self.covariance, self.centred = ellipsoid.covariance(), ellipsoid.centred_hessian()
        self.hessian, self.inverse, self.stiffness = ellipsoid.hessian, ellipsoid.inverse, ellipsoid.stiffness()
        self.within = self.covariance * (owners == owners[:, None])
        self.place = np.searchsorted(ellipsoid.features, owners)
        self.fit = (ellipsoid.basis.coefficients[:, None] / ellipsoid.rows.standard[1]).astype(np.float32)
        self.with_fit, self.worth = self.fit @ self.covariance, self.by_feature(self.fit @ self.stiffness * self.fit)
        errors = (ellipsoid.predicted[:, 0] - ellipsoid.rows.target) / ellipsoid.rows.standard[1]
        self.noise = None if ellipsoid.rows.n_classes else float(ellipsoid.shares @ errors**2)
        variances = ellipsoid.predicted * (1 - ellipsoid.predicted)
        self.curvature = float((ellipsoid.shares @ variances).mean()) if ellipsoid.rows.n_classes else 1.0

    def by_feature(self, products: np.ndarray) -> np.ndarray:
        """Sums a value for each coefficient over the outputs and within each feature."""
        return np.add.reduceat(products.sum(0), self.ellipsoid.starts, axis=-1, dtype=float)

    def __call__(self, changes: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Gives Σ_j wanted_j · share_j, averaged over the formulas, and its gradient in the change."""
        moved = self.fit + changes
        within, with_model = moved @ self.within, moved @ self.covariance
        with_error, stiff = changes @ self.centred, changes @ self.stiffness
        found = [self.by_feature(moved * each) for each in (within, with_model, self.with_fit, with_error)]
        found.append((self.worth - self.by_feature(changes * stiff)) / 2)
        whole, cross = (found[place].sum(-1, keepdims=True) + 1e-12 for place in (1, 2))
        # One nudge of each moment gives every feature's slope, since an importance depends only on its own term's.
        nudged = np.array(found)[:, None] + NUDGE * whole * np.eye(len(found) + 1)[1:, :, None, None]
        moments = Moments(*nudged, whole, cross, self.curvature, self.noise)  # type: ignore[call-arg]
        importances = np.where(self.ellipsoid.features >= 0, [formula(moments) for formula in self.formulas], 0)
        blur = BLUR * np.abs(importances[:, :1]).sum(-1, keepdims=True)
        importances = (importances + np.hypot(importances, blur)) / 2  # a smooth max(importance, 0)
        total = importances[:, 0].sum(-1, keepdims=True) + 1e-30
        share = (importances[:, 0] * wanted).sum(-1, keepdims=True) / total
        slopes = (importances[:, 1:] - importances[:, :1]) / (NUDGE * whole)
        # The quotient rule gives the slope in each moment, and the chain rule that in each coefficient.
        by_moment = (slopes * ((wanted - share) / total)[:, None]).mean(0).astype(np.float32)[..., self.place]
        by_variance, by_model, by_fit, by_error, by_worth = by_moment
        gradient = 2 * by_variance * within + by_fit * self.with_fit - by_worth * stiff
        gradient += by_model * with_model + (by_model * moved) @ self.covariance
        gradient += by_error * with_error + (by_error * moved) @ self.centred
        return share.mean(0)[:, 0], gradient

    def sized(self, changes: np.ndarray, radii: np.ndarray) -> np.ndarray:
        """Scales each change onto the ellipsoid δ'Hδ = radius²."""
        lengths = np.sqrt((changes @ self.hessian * changes).sum((0, 2)).clip(1e-30))
        return changes * (radii / lengths).astype(np.float32)[:, None]


def towards_shares(
    ellipsoid: Ellipsoid, formulas: Sequence[Formula], wanted: np.ndarray, losses: np.ndarray
) -> np.ndarray:
    """Finds the change that most raises each weighted sum of the features' shares, within a given loss.

    `wanted` is (sums, features), `losses` are mean losses, and the result is (outputs, sums, coefficients). It
    maximises the sum f(δ) subject to δ'Hδ / 2 ≤ loss, by the method of Frank and Wolfe. With g the gradient of f, round
    k takes

        s = H⁻¹g, scaled onto the ellipsoid, which maximises g's over it
        δ ← (1 - γ) δ + γ s, with γ = 2 / (k + 4), scaled onto the ellipsoid again

    f is not concave, and a weak feature can gain under either sign. So the method starts once from the terms made wider
    and once from the terms made narrower, and keeps the best δ that it met.
    """
    shares, scale = _Shares(ellipsoid, formulas), ellipsoid.rows.standard[1]
    wanted = np.tile(np.insert(wanted, 0, 0, axis=1)[:, ellipsoid.features + 1], (2, 1))
    radii, half = np.tile(np.sqrt(2 * losses) / scale, 2), len(losses)
    own = shares.fit * np.abs(wanted[:, shares.place]) * np.repeat([1, -1], half)[:, None]
    changes = shares.sized(own.astype(np.float32) @ shares.stiffness @ shares.inverse, radii)
    best, found = np.full(len(radii), -np.inf), changes
    for turn in range(ROUNDS):
        value, gradient = shares(changes, wanted)
        best, found = np.maximum(best, value), np.where((value > best)[:, None], changes, found)
        step = np.float32(2 / (turn + 4))
        changes = shares.sized((1 - step) * changes + step * shares.sized(gradient @ shares.inverse, radii), radii)
    chosen = np.arange(half) + np.where(best[half:] > best[:half], half, 0)
    return scale * found[:, chosen].astype(float)


class Probes:
    """The fit's mean prediction at some values of a feature, and how it follows each coefficient."""

    def __init__(self, ellipsoid: Ellipsoid, feature: int, values: Sequence[float]) -> None:
        self._ellipsoid, rows = ellipsoid, ellipsoid.rows
        cells = np.repeat(rows.values[None, :: max(len(rows) // PROBED_ROWS, 1)], len(values), 0)
        cells[..., feature] = np.array(values)[:, None]
        self._rows = Rows(cells.reshape(-1, cells.shape[-1]), rows.encoder)
        self._predicted = ellipsoid.basis.model.predict(self._rows).reshape(*cells.shape[:2], -1)

    def towards(self, output: int, contrast: np.ndarray) -> np.ndarray:
        """Gives the change (outputs, coefficients) that raises a contrast of the predictions most cheaply."""
        change = np.zeros((len(self._ellipsoid.inverse), len(self._ellipsoid.basis.owners)))
        change[output] = self._cheapest(output, contrast[None])[0][0]
        return change

    def reach(self, output: int, contrasts: np.ndarray) -> np.ndarray:
        """Gives how far each contrast can move for each unit of the root of the loss."""
        return self._cheapest(output, contrasts)[1]

    def _cheapest(self, output: int, contrasts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Gives H⁻¹g and √(2 g'H⁻¹g) for the gradient g of each contrast. A loss L moves it by √L times the latter."""
        ellipsoid, predicted = self._ellipsoid, self._predicted[..., output]
        slopes = predicted * (1 - predicted) if ellipsoid.rows.n_classes else np.ones_like(predicted)
        columns = ellipsoid.basis.columns(self._rows, output).reshape(*predicted.shape, -1)
        pulls = contrasts @ (slopes[:, None] @ columns)[:, 0] / predicted.shape[1]
        changes = pulls @ ellipsoid.inverse[output]
        return changes, np.sqrt(2 * (changes * pulls).sum(1).clip(0))
