"""What an additive model would lose without some features, from its Hessian alone.

It touches no row, and only says which sets are worth a real fit: for a strong feature it can be wrong by half.
"""

from collections.abc import Sequence

import numpy as np

from mamcr_core.evaluation.metrics import METRICS
from mamcr_core.evaluation.rows import Examples
from mamcr_core.models.base import Recipe
from mamcr_core.models.linear.additive import Additive, AdditiveModel
from mamcr_core.models.linear.glm import solve
from mamcr_core.models.linear.hessian import inverse_hessian
from mamcr_core.models.linear.logistic import Fitting

ONE_BY_ONE = 30  # of more features than this, a quarter go at a time


class _Quadratic:
    """A feature's loss is half of v' inverse(M) v over its own terms. Eliminating it adjusts the others' v and M.

    With the coefficients and the inverse Hessian, that is what dropping it loses. With the gradient at 0 and the
    Hessian, it is what adding it gains.
    """

    def __init__(self, vector: np.ndarray, matrix: np.ndarray, owner: np.ndarray) -> None:
        """They are (blocks, terms), (blocks, terms, terms) and (terms,)."""
        self.vector, self.matrix, self.owner = vector, matrix, owner

    def losses(self, features: Sequence[int]) -> np.ndarray:
        terms = [np.flatnonzero(self.owner == j) for j in features]
        losses, widths = np.empty(len(terms)), np.array(list(map(len, terms)))
        for width in np.unique(widths):
            alike = np.flatnonzero(widths == width)
            own = np.array([terms[i] for i in alike])
            vectors = self.vector[:, own]
            solved = np.linalg.solve(self.matrix[:, own[:, :, None], own[:, None]], vectors[..., None])[..., 0]
            losses[alike] = (vectors * solved).sum((0, 2)) / 2
        return losses

    def eliminating(self, features: Sequence[int]) -> tuple["_Quadratic", float]:
        """What is left, and their joint loss."""
        gone = np.isin(self.owner, features)
        own, rest = self.matrix[:, gone], self.matrix[:, ~gone]
        solved = np.linalg.solve(own[:, :, gone], np.dstack([self.vector[:, gone], own[:, :, ~gone]]))
        shift = rest[:, :, gone] @ solved
        left = _Quadratic(self.vector[:, ~gone] - shift[..., 0], rest[:, :, ~gone] - shift[..., 1:], self.owner[~gone])
        return left, float((self.vector[:, gone] * solved[..., 0]).sum() / 2)


class WaldEstimates:
    """As shares of the model's gain over guessing."""

    def __init__(self, training: Examples, known: np.ndarray) -> None:
        """`known` is what each feature has been shown to cost alone. An interaction makes that more than estimated."""
        fitting = Fitting(AdditiveModel, training, Recipe(Additive.name, Additive().grid()[0]))
        coefficients, converged = solve(fitting.objective)
        model, inverse = (
            fitting.model(coefficients, converged),
            inverse_hessian(fitting.objective, coefficients, whole=True),
        )
        coefficients = coefficients.reshape(len(inverse), -1)
        owner = np.resize(np.append(model.encoder.owner, -1), coefficients.shape[1])
        hessian = np.linalg.inv(inverse)
        self._dropping = _Quadratic(coefficients, inverse, owner)
        self._adding = _Quadratic((hessian @ coefficients[..., None])[..., 0], hessian, owner).eliminating([-1])[0]
        metric = METRICS["r2" if training.task == "regression" else "skill"]
        whole = training.weights.sum() / 2 if training.task == "regression" else metric.mass(training, training.weights)
        self._gain = max(metric.score(training, model.predict(training)), 1e-3) * float(whole)
        self._features = list(range(len(known)))
        self._unseen = np.maximum(known - self._dropping.losses(self._features) / self._gain, 0)

    def dropping(self, gone: Sequence[int], kept: Sequence[int] = ()) -> list[tuple[int, float]]:
        """The other features, cheapest first, each with the estimated cost of all that are gone by then."""
        state, cost = self._eliminated(self._dropping, gone)
        left, order = sorted(set(self._features) - {*gone, *kept}), list[tuple[int, float]]()
        while left:
            losses = self._losses(state, left)
            cheapest = np.argsort(losses, kind="stable")[: 1 if len(left) <= ONE_BY_ONE else len(left) // 4]
            going = [left[i] for i in cheapest]
            state, lost = self._eliminated(state, going)
            order += zip(going, (cost + np.linspace(0, lost, len(going) + 1)[1:]).tolist(), strict=True)
            left, cost = [j for j in left if j not in going], cost + lost
        return order

    def adding(self, most: int, to: Sequence[int] = (), barred: Sequence[int] = ()) -> list[int]:
        """The first features, each the best to add to those before it."""
        state, left, order = self._adding.eliminating(to)[0], sorted(set(self._features) - {*to, *barred}), []
        for _ in range(min(most, len(left))):
            order.append(left.pop(int(self._losses(state, left).argmax())))
            state = state.eliminating(order[-1:])[0]
        return order

    def of(self, gone: Sequence[int]) -> float:
        return self._eliminated(self._dropping, gone)[1]

    def substitute(self, feature: int) -> tuple[int, float]:
        """The feature whose estimated cost rises most once this one is gone, and the estimated cost of both."""
        (state, cost), others = self._eliminated(self._dropping, [feature]), [j for j in self._features if j != feature]
        after = self._losses(state, others)
        best = int((after - self._losses(self._dropping, others)).argmax())
        return others[best], cost + float(after[best])

    def _losses(self, state: _Quadratic, features: list[int]) -> np.ndarray:
        return (state.losses(features) / self._gain + self._unseen[features]).round(9)

    def _eliminated(self, state: _Quadratic, features: Sequence[int]) -> tuple[_Quadratic, float]:
        state, loss = state.eliminating(features)
        return state, loss / self._gain + float(self._unseen[list(features)].sum())
