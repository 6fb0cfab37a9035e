"""The quadratic model of the loss around a fit. It steers descents, prices sets of features and finds the extremes.

With H the Hessian of the penalised loss at the fitted coefficients β, a change δ adds about δ'Hδ / 2 to the loss. So
the models within a given loss of the fit fill nearly an ellipsoid. The loss is the log loss, or half the squared error.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np
from scipy.linalg import lapack

from mamcr_core.evaluation.metrics import losses_of_guessing
from mamcr_core.evaluation.rows import Examples
from mamcr_core.models.fitted import Basis

MOST_ROWS = 10_000
LARGEST_HESSIAN = 1200  # beyond this many coefficients, each class gets a Hessian of its own
ROWS_AT_ONCE = 1024  # they stay in the processor's cache
MARGINS = 6e-6 * 10.0 ** np.arange(7)  # shares of the diagonal, against rounding: one-hot columns sum to the intercept
LEAST_PENALTY = 1e-4  # for a column that is 0 in every row


def gram(columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Gives X' diag(w) X, multiplied in the columns' precision and summed in double."""
    roots, total = np.sqrt(weights).astype(columns.dtype, copy=False)[:, None], np.zeros((columns.shape[1],) * 2)
    for start in range(0, len(columns), ROWS_AT_ONCE):
        scaled = columns[start : start + ROWS_AT_ONCE] * roots[start : start + ROWS_AT_ONCE]
        total += scaled.T @ scaled
    return total


def hessian_of(design: np.ndarray, weights: np.ndarray, probabilities: np.ndarray | None) -> np.ndarray:
    """Gives the Hessian of the summed loss, over the coefficients of the outputs that have these probabilities.

    They are (outputs, rows), or None for a quantity, whose Hessian is X' diag(w) X. For classes j and k its block is

        X' diag(w p_j (1 - p_j)) X  if j = k,  and  -X' diag(w p_j p_k) X  otherwise.
    """
    if probabilities is None:
        return gram(design, weights)
    curvatures, columns = weights * probabilities * (1 - probabilities), design.shape[1]
    if len(probabilities) == 1:
        return gram(design, curvatures[0])
    hessian = -gram((probabilities.T[:, :, None] * design[:, None]).reshape(len(design), -1), weights)
    for start, curvature in zip(range(0, len(hessian), columns), curvatures, strict=True):
        hessian[start : start + columns, start : start + columns] = gram(design, curvature)
    return hessian


def penalise_and_invert(hessian: np.ndarray, penalty: np.ndarray) -> np.ndarray:
    """Adds the penalty to a Hessian in place, with the least margin that Cholesky accepts, and gives its inverse."""
    diagonal = hessian.diagonal().copy()
    for margin in MARGINS:
        np.fill_diagonal(hessian, diagonal * (1 + margin) + penalty + LEAST_PENALTY)
        factor, failed = lapack.dpotrf(hessian.T)
        if not failed:
            break
    upper = lapack.dpotri(factor, overwrite_c=True)[0]
    inverse = upper + upper.T
    np.fill_diagonal(inverse, upper.diagonal())
    return inverse


def loss_of_guessing(rows: Examples) -> float:
    """Gives the mean loss of guessing on these rows, in the units of an `Ellipsoid`."""
    mean = float(np.average(losses_of_guessing(rows), weights=rows.weights))
    return mean / 2 if rows.task == "regression" else mean


@dataclass(frozen=True, eq=False)
class Prices:
    """Prices a set S of features at v_S' (M_SS)⁻¹ v_S / 2, over the coefficients that they own.

    With v = β and M = H⁻¹ that is the Wald statistic: the loss that dropping S adds. With v = Hβ and M = H it is the
    score statistic: the loss that adding S to an empty model saves.
    """

    vector: np.ndarray  # (blocks, coefficients)
    matrix: np.ndarray  # (blocks, coefficients, coefficients)
    owners: np.ndarray  # (coefficients,)

    def of_each(self, features: Sequence[int]) -> np.ndarray:
        """Gives the price of each feature alone. Those with equally many coefficients are solved together."""
        owned = [np.flatnonzero(self.owners == j) for j in features]
        prices, widths = np.empty(len(owned)), np.array(list(map(len, owned)))
        for width in np.unique(widths):
            alike = np.flatnonzero(widths == width)
            own = np.array([owned[i] for i in alike])
            vectors = self.vector[:, own]
            solved = np.linalg.solve(self.matrix[:, own[:, :, None], own[:, None]], vectors[..., None])[..., 0]
            prices[alike] = (vectors * solved).sum((0, 2)) / 2
        return prices

    def after(self, features: Sequence[int]) -> tuple["Prices", float]:
        """Gives the others' prices once these features are taken (a Schur complement), and their own joint price."""
        gone = np.isin(self.owners, features)
        own, rest = self.matrix[:, gone], self.matrix[:, ~gone]
        solved = np.linalg.solve(own[:, :, gone], np.dstack([self.vector[:, gone], own[:, :, ~gone]]))
        shift = rest[:, :, gone] @ solved
        left = Prices(self.vector[:, ~gone] - shift[..., 0], rest[:, :, ~gone] - shift[..., 1:], self.owners[~gone])
        return left, float((self.vector[:, gone] * solved[..., 0]).sum() / 2)


class Ellipsoid:
    """The quadratic model of a fit's mean loss along its basis. Matrices are (outputs, coefficients, coefficients).

    `penalty` is that on each squared coefficient, against the summed loss. `for_prices` keeps double precision, and
    makes one block of all the classes of a small linear model. Such an ellipsoid serves only `prices`.
    """

    def __init__(
        self, basis: Basis, training: Examples, penalty: np.ndarray | float, *, for_prices: bool = False
    ) -> None:
        rows, total = training.collapsed, training.weights.sum()
        self.basis, self.rows = basis, rows.take(np.arange(0, len(rows), ceil(len(rows) / MOST_ROWS)))
        self.shares = self.rows.weights / self.rows.weights.sum()
        self.predicted = basis.model.predict(self.rows)
        chances = self.predicted.T.astype(np.float32)
        blocks = chances[None] if for_prices and basis.coefficients.size <= LARGEST_HESSIAN else chances[:, None]
        hessians = [
            hessian_of(basis.columns(self.rows, output), total * self.shares, block if rows.n_classes else None)
            for output, block in enumerate(blocks)
        ]
        inverses = [penalise_and_invert(each, np.resize(penalty, len(each))) for each in hessians]
        # These two are kept for each fold of each class, and are large in a wide table.
        precision = np.float64 if for_prices else np.float32
        self.hessian = (np.array(hessians) / total).astype(precision)
        self.inverse = (np.array(inverses) * total).astype(precision)
        self._penalty = (penalty + LEAST_PENALTY) / total
        self.features, self.starts = np.unique(basis.owners, return_index=True)
        self._own = list(map(slice, self.starts, [*self.starts[1:], None]))

    def prices(self) -> tuple[Prices, Prices]:
        """Gives the prices of dropping features from the fit, and of adding them to its intercept alone."""
        fit = self.basis.coefficients.reshape(len(self.hessian), -1)
        owners = np.resize(self.basis.owners, fit.shape[1])
        adding, _ = Prices((self.hessian @ fit[..., None])[..., 0], self.hessian, owners).after([-1])
        return Prices(fit, self.inverse, owners), adding

    def covariance(self) -> np.ndarray:
        """Gives the covariance of the basis's columns over the rows."""
        columns = (self.basis.columns(self.rows, output) for output in range(len(self.hessian)))
        return np.array([gram(each - (self.shares @ each).astype(each.dtype), self.shares) for each in columns])

    def centred_hessian(self) -> np.ndarray:
        """Gives the unpenalised Hessian with the intercept eliminated, which ignores a constant added to a term."""
        plain = self.hessian - (self._penalty * np.eye(len(self.basis.owners))).astype(np.float32)
        return plain - plain[..., :1] * (plain[:, :1] / plain[:, :1, :1].clip(1e-30))

    def stiffness(self) -> np.ndarray:
        """Gives a block ((H⁻¹)_jj)⁻¹ for each feature j: the curvature along its coefficients if all others follow."""
        matrix = np.zeros_like(self.inverse)
        for own, block in zip(self._own, self._stiffnesses, strict=True):
            matrix[:, own, own] = block
        return matrix

    def holding(self, change: np.ndarray) -> np.ndarray:
        """Gives for each feature j the cheapest change that equals δ on j, as (outputs, features, coefficients).

        That is (H⁻¹)_·j ((H⁻¹)_jj)⁻¹ δ_j. The intercept counts as the first feature.
        """
        pairs = zip(self._own, self._stiffnesses, strict=True)
        return np.concatenate([change[:, None, own] @ block @ self.inverse[:, own] for own, block in pairs], 1)

    def without_each(self, change: np.ndarray) -> np.ndarray:
        """Gives for each feature the nearest change that leaves it alone, as (outputs, all features, coefficients)."""
        nearest = np.repeat(change[:, None], len(self.rows.encoder.features), 1)
        own = self.basis.owners == self.features[1:, None]
        nearest[:, self.features[1:]] = np.where(own, 0, change[:, None] - self.holding(change)[:, 1:])
        return nearest

    def losing(self, change: np.ndarray, loss: float) -> np.ndarray:
        """Scales a change so that δ'Hδ / 2 equals this loss."""
        unit = (change / (np.abs(change).max() or 1.0)).astype(np.float32)
        now = float(np.sum(unit[:, None] @ self.hessian @ unit[..., None])) / 2
        return unit * np.float64(loss / now) ** 0.5 if now > 0 else 0.0 * change

    def penalty_of(self, change: np.ndarray) -> float:
        """Gives the part of δ'Hδ / 2 that is penalty."""
        return float(np.sum(self._penalty * change**2)) / 2

    def drawn(self, rng: np.random.Generator) -> np.ndarray:
        """Draws a change that scales each feature's term by a Cauchy variate, so that one or two move most."""
        fit = self.basis.coefficients
        worths = [
            np.sum(fit[:, None, own] @ block @ fit[:, own, None])
            for own, block in zip(self._own, self._stiffnesses, strict=True)
        ]
        factors = rng.standard_cauchy(len(worths)) / np.sqrt(np.clip(worths, 1e-300, None))
        return np.where(self.features >= 0, factors, 0) @ self.holding(fit)

    def widening(self, feature: int) -> np.ndarray:
        """Gives the cheapest change that adds one standard deviation to a feature's term.

        Saved audits of formats 1 and 2 hold no directions, and their leaning models are rebuilt along this one.
        """
        own = np.where(self.basis.owners == feature, self.basis.coefficients, 0)
        spread = float(np.sqrt(np.sum(own[:, None] @ self.covariance() @ own[..., None])))
        unit = self.rows.standard[1] / spread if spread else 0.0
        return unit * self.holding(own).sum(1)

    @cached_property
    def _stiffnesses(self) -> list[np.ndarray]:
        return [np.linalg.inv(self.inverse[:, own, own].astype(float)) for own in self._own]
