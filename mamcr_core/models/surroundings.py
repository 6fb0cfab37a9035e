"""The leaning models of one fit, and their refits."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from mamcr_core.evaluation.rows import Examples, Rows
from mamcr_core.models.ellipsoid import Ellipsoid
from mamcr_core.models.fitted import Model

if TYPE_CHECKING:
    from mamcr_core.models.base import ModelClass, Recipe


class Surroundings:
    """An ordinary fit, and the leaning models around it. Without a feature, it is fitted again and moved alike."""

    def __init__(self, model_class: "ModelClass", training: Examples, upright: "Recipe") -> None:
        self._class, self._training, self._upright = model_class, training, upright
        basis = model_class.build(training, upright).basis()
        assert basis is not None
        self.basis = basis

    @cached_property
    def ellipsoid(self) -> Ellipsoid:
        return Ellipsoid(self.basis, self._training, self._class.penalty(self._training, self._upright))

    def model(self, recipe: "Recipe") -> Model:
        change = self._change(recipe)
        if not recipe.without:
            return self.basis.moved(self.basis.model, change)
        (feature,) = recipe.without
        return self.basis.moved(self._refits[feature], self.ellipsoid.without_each(change)[:, feature])

    def logits_without_each(self, recipe: "Recipe", rows: Rows) -> np.ndarray:
        """(outputs, features, rows): what `model` would give, without building it."""
        logits = rows.memoised((self, "logits"), lambda: np.stack([refit.logits(rows) for refit in self._refits], 1))
        return logits + self.basis.shifts(self._refits, rows, self.ellipsoid.without_each(self._change(recipe)))

    def _change(self, recipe: "Recipe") -> np.ndarray:
        leaning = recipe.leaning
        assert leaning is not None
        if leaning.directions:
            return leaning.change(recipe.fold, self.basis)
        return leaning.push * self.ellipsoid.widening(leaning.feature)

    @cached_property
    def _refits(self) -> list[Model]:
        recipes = [self._upright.dropping(j) for j in range(len(self._training.encoder.features))]
        return list(self._class.fit_variants(self.basis.model, self._training, self._upright, recipes))
