"""CBA: long rule lists, built from class association rules."""

from typing import Any

import numpy as np

from mamcr_core.data.anonymity import FEWEST_INDIVIDUALS
from mamcr_core.evaluation.rows import Examples
from mamcr_core.models.base import ModelClass, Recipe
from mamcr_core.models.fitted import Model

MAX_CONDITIONS = {2: 128, 3: 56}  # by the longest rule: at most 8,256 and 29,316 antecedents


class Cba(ModelClass):
    """Classification based on associations, as a class that an audit searches. `learn_cba` is the learner."""

    name = "cba"
    tasks = ("binary", "multiclass")
    default_models = 200
    coalition_budget = 4_000_000

    def grid(self) -> list[dict[str, Any]]:
        return [
            {"min_support": support, "max_length": length, "bins": bins}
            for length in (2, 3)
            for support in (0.1, 0.03, 0.01)
            for bins in (2, 4)
        ]

    def vary(self, best: dict[str, Any], share: float, rng: np.random.Generator) -> dict[str, Any]:
        return {
            "min_support": float(best["min_support"] * 2 ** rng.uniform(-1, 1)),
            "max_length": int(rng.choice([best["max_length"], *MAX_CONDITIONS])),
            "bins": int(rng.choice([best["bins"], 2, 4, 6])),
        }

    def fit(self, training: Examples, recipe: Recipe) -> Model:
        from mamcr_core.models.rules.binning import Training
        from mamcr_core.models.rules.learners import learn_cba

        settings = recipe.settings
        return learn_cba(
            Training.of(training, recipe.without),
            min_support=max(settings["min_support"], FEWEST_INDIVIDUALS / len(training)),
            min_confidence=1 / training.n_classes,
            max_length=settings["max_length"],
            bins=settings["bins"],
            max_conditions=MAX_CONDITIONS[settings["max_length"]],
        )[0]

    def fit_seconds(self, rows: int, columns: int, outputs: int) -> float:
        return 0.003 + 2.5e-4 * columns + rows * (7e-7 + 6e-9 * columns)
