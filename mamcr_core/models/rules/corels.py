"""CORELS: short rule lists, found by branch and bound."""

from typing import Any

import numpy as np

from mamcr_core.evaluation.rows import Examples
from mamcr_core.models.base import ModelClass, Recipe
from mamcr_core.models.fitted import Model

MAX_CONDITIONS = 64  # so at most 2,080 antecedents
MIN_SUPPORT = 0.01
# A node's cost grows with the rows, so a larger table gets fewer.
NODE_ROWS = 1_000_000_000
FEWEST_NODES, MOST_NODES = 100_000, 500_000


class Corels(ModelClass):
    """Certifiably optimal rule lists, as a class that an audit searches. `learn_corels` is the learner."""

    name = "corels"
    tasks = ("binary",)
    default_models = 200
    coalition_budget = 4_000_000

    def grid(self) -> list[dict[str, Any]]:
        return [{"penalty": penalty, "bins": bins} for penalty in (0.02, 0.01, 0.005, 0.002) for bins in (2, 4)]

    def vary(self, best: dict[str, Any], share: float, rng: np.random.Generator) -> dict[str, Any]:
        return {"penalty": float(best["penalty"] * 3 ** rng.uniform(-1, 1)), "bins": int(rng.choice([2, 4, 6]))}

    def fit(self, training: Examples, recipe: Recipe) -> Model:
        from mamcr_core.models.rules.binning import Training
        from mamcr_core.models.rules.learners import learn_corels

        return learn_corels(
            Training.of(training, recipe.without),
            max_length=2,
            min_support=MIN_SUPPORT,
            max_nodes=int(np.clip(NODE_ROWS // len(training), FEWEST_NODES, MOST_NODES)),
            max_conditions=MAX_CONDITIONS,
            **recipe.settings,
        )[0]

    def fit_seconds(self, rows: int, columns: int, outputs: int) -> float:
        return 0.006 + 2.5e-4 * columns + rows * (1e-6 + 6e-9 * columns)
