"""Estimates of what sets of features cost, from the quadratic model of an additive fit.

They touch no row, and only say which sets are worth a real fit: for a strong feature they can be wrong by half.
"""

from collections.abc import Sequence

import numpy as np

from mamcr_core.evaluation.metrics import METRICS
from mamcr_core.evaluation.rows import Examples
from mamcr_core.models.base import Recipe
from mamcr_core.models.ellipsoid import Ellipsoid, Prices, loss_of_guessing
from mamcr_core.models.linear.additive import Additive

ONE_BY_ONE = 30  # of more features than this, a quarter go at a time


class SetPrices:
    """Estimated costs, as shares of the model's gain over guessing.

    `known` is what each feature has been shown to cost alone. Where an interaction makes that more than its price,
    the excess is added to every set that holds the feature.
    """

    def __init__(self, training: Examples, known: np.ndarray) -> None:
        additive = Additive()
        recipe = Recipe(additive.name, additive.grid()[0])
        model = additive.fit(training, recipe)
        ellipsoid = Ellipsoid(model.basis(), training, additive.penalty(training, recipe), for_prices=True)
        self._dropping, self._adding = ellipsoid.prices()
        metric = METRICS["r2" if training.task == "regression" else "skill"]
        self._gain = max(metric.score(training, model.predict(training)), 1e-3) * loss_of_guessing(training)
        self._features = list(range(len(known)))
        self._excess = np.maximum(known - self._dropping.of_each(self._features) / self._gain, 0)

    def dropping(self, gone: Sequence[int], kept: Sequence[int] = ()) -> list[tuple[int, float]]:
        """Orders the other features by backward elimination, each with the cost of all that are gone by then."""
        prices, cost = self._after(self._dropping, gone)
        left, order = sorted(set(self._features) - {*gone, *kept}), list[tuple[int, float]]()
        while left:
            costs = self._of_each(prices, left)
            cheapest = np.argsort(costs, kind="stable")[: 1 if len(left) <= ONE_BY_ONE else len(left) // 4]
            going = [left[i] for i in cheapest]
            prices, lost = self._after(prices, going)
            order += zip(going, (cost + np.linspace(0, lost, len(going) + 1)[1:]).tolist(), strict=True)
            left, cost = [j for j in left if j not in going], cost + lost
        return order

    def adding(self, most: int, to: Sequence[int] = (), barred: Sequence[int] = ()) -> list[int]:
        """Gives the first features that forward selection would add to some others."""
        prices, left, order = self._adding.after(to)[0], sorted(set(self._features) - {*to, *barred}), []
        for _ in range(min(most, len(left))):
            order.append(left.pop(int(self._of_each(prices, left).argmax())))
            prices = prices.after(order[-1:])[0]
        return order

    def of(self, gone: Sequence[int]) -> float:
        """Estimates the cost of doing without these features."""
        return self._after(self._dropping, gone)[1]

    def substitute(self, feature: int) -> tuple[int, float]:
        """Finds the feature whose cost rises most once this one is gone, and gives it with the cost of both."""
        (prices, cost), others = self._after(self._dropping, [feature]), [j for j in self._features if j != feature]
        after = self._of_each(prices, others)
        best = int((after - self._of_each(self._dropping, others)).argmax())
        return others[best], cost + float(after[best])

    def _of_each(self, prices: Prices, features: list[int]) -> np.ndarray:
        return (prices.of_each(features) / self._gain + self._excess[features]).round(9)

    def _after(self, prices: Prices, features: Sequence[int]) -> tuple[Prices, float]:
        left, price = prices.after(features)
        return left, price / self._gain + float(self._excess[list(features)].sum())
