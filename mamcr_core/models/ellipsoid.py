"""The models around a fit. Those within a given loss of it fill nearly an ellipsoid, shaped by the loss's Hessian."""

from functools import cached_property
from math import ceil

import numpy as np

from mamcr_core.evaluation.rows import Examples
from mamcr_core.models.fitted import Basis
from mamcr_core.models.linear.hessian import gram

MOST_ROWS = 10_000
MARGIN = 1e-5  # on the diagonal, against rounding: one-hot columns sum to the intercept's


class Ellipsoid:
    """Matrices are (outputs, coefficients, coefficients), of the mean log loss or half squared error."""

    def __init__(self, basis: Basis, training: Examples, penalty: np.ndarray | float) -> None:
        rows = training.collapsed
        self.basis, self.rows = basis, rows.take(np.arange(0, len(rows), ceil(len(rows) / MOST_ROWS)))
        self.shares = self.rows.weights / self.rows.weights.sum()
        self.predicted = basis.model.predict(self.rows)
        self.curvature = (self.predicted * (1 - self.predicted)).T if rows.n_classes else np.ones((1, len(self.rows)))
        columns = (basis.columns(self.rows, output) for output in range(len(self.curvature)))
        hessian = np.array(list(map(gram, columns, self.shares * self.curvature)))
        diagonal, self._penalty = np.einsum("kii->ki", hessian), (penalty + MARGIN) / rows.weights.sum()
        diagonal += MARGIN * diagonal + self._penalty
        # These two are kept for each fold of each class, and are large in a wide table.
        self.hessian, self.inverse = hessian.astype(np.float32), np.linalg.inv(hessian).astype(np.float32)
        self.features, self.starts = np.unique(basis.owners, return_index=True)
        self._own = list(map(slice, self.starts, [*self.starts[1:], None]))

    def covariance(self) -> np.ndarray:
        """Of the columns."""
        columns = (self.basis.columns(self.rows, output) for output in range(len(self.hessian)))
        return np.array([gram(each - (self.shares @ each).astype(each.dtype), self.shares) for each in columns])

    def centred_hessian(self) -> np.ndarray:
        """Of the loss alone, and blind to a constant that is added to a term."""
        plain = self.hessian - (self._penalty * np.eye(len(self.basis.owners))).astype(np.float32)
        return plain - plain[..., :1] * (plain[:, :1] / plain[:, :1, :1].clip(1e-30))

    def stiffness(self) -> np.ndarray:
        """A block for each feature: the loss's curvature along its coefficients, where all others follow."""
        matrix = np.zeros_like(self.inverse)
        for own, block in zip(self._own, self._blocks, strict=True):
            matrix[:, own, own] = block
        return matrix

    def holding(self, change: np.ndarray) -> np.ndarray:
        """(outputs, features, coefficients): the cheapest changes that each agree with this one on one feature."""
        pairs = zip(self._own, self._blocks, strict=True)
        return np.concatenate([change[:, None, own] @ block @ self.inverse[:, own] for own, block in pairs], 1)

    def without_each(self, change: np.ndarray) -> np.ndarray:
        """(outputs, all features, coefficients): the nearest change that leaves each alone."""
        nearest = np.repeat(change[:, None], len(self.rows.encoder.features), 1)
        own = self.basis.owners == self.features[1:, None]
        nearest[:, self.features[1:]] = np.where(own, 0, change[:, None] - self.holding(change)[:, 1:])
        return nearest

    def losing(self, change: np.ndarray, loss: float) -> np.ndarray:
        """The multiple of a change that adds so much to the loss."""
        unit = (change / (np.abs(change).max() or 1.0)).astype(np.float32)
        now = float(np.sum(unit[:, None] @ self.hessian @ unit[..., None])) / 2
        return unit * np.float64(loss / now) ** 0.5 if now > 0 else 0.0 * change

    def penalty_of(self, change: np.ndarray) -> float:
        return float(np.sum(self._penalty * change**2)) / 2

    def drawn(self, rng: np.random.Generator) -> np.ndarray:
        """A change in a random direction, which scales each term by chance. As a rule one or two move most."""
        fit = self.basis.coefficients
        worths = [
            np.sum(fit[:, None, own] @ block @ fit[:, own, None])
            for own, block in zip(self._own, self._blocks, strict=True)
        ]
        factors = rng.standard_cauchy(len(worths)) / np.sqrt(np.clip(worths, 1e-300, None)) * (self.features >= 0)
        return factors @ self.holding(fit)

    def widening(self, feature: int) -> np.ndarray:
        """The cheapest change that adds one standard deviation to a feature's term."""
        own = self.basis.coefficients * (self.basis.owners == feature)
        spread = float(np.sqrt(np.sum(own[:, None] @ self.covariance() @ own[..., None])))
        unit = self.rows.standard[1] / spread if spread else 0.0
        return unit * self.holding(own).sum(1)

    @cached_property
    def _blocks(self) -> list[np.ndarray]:
        return [np.linalg.inv(self.inverse[:, own, own].astype(float)) for own in self._own]
