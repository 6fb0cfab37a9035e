"""Neural networks with one hidden layer."""

import math
from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.utils.validation import has_fit_parameter

from mamcr_core.evaluation.encoding import Encoder
from mamcr_core.evaluation.rows import Examples, Rows
from mamcr_core.jit import njit
from mamcr_core.models.base import Recipe
from mamcr_core.models.compiled import CompiledModel
from mamcr_core.models.estimator import ScikitClass
from mamcr_core.models.fitted import Arrays, Model, Swaps, require, shaped
from mamcr_core.models.tiles import Tile

MOST_FULL_BATCH_ROWS = 5000
FULL_BATCH_STEPS = 50
BATCH_ROWS = 256
LEAST_BATCHES = 500


class MlpModel(CompiledModel):
    """A fitted network with one hidden layer of rectified linear units."""

    kind = "network"

    def __init__(self, arrays: Arrays, encoder: Encoder) -> None:
        super().__init__(arrays, encoder)
        units, outputs = arrays["last"].shape
        require(units % 4 == 0 and outputs == (len(self.classes_seen) if len(self.classes_seen) > 2 else 1))
        self._first, self._first_bias = (
            shaped(arrays["first"], float, len(self.columns), units),
            shaped(arrays["first_bias"], float, units),
        )
        self._last, self._last_bias = (
            shaped(arrays["last"], float, units, outputs),
            shaped(arrays["last_bias"], float, outputs),
        )

    @staticmethod
    def _learnt(estimator: Any, design: np.ndarray, training: Examples) -> Arrays:
        return dict(
            zip(("first", "last", "first_bias", "last_bias"), estimator.coefs_ + estimator.intercepts_, strict=True)
        )

    def _predict(self, inputs: np.ndarray) -> np.ndarray:
        return self._from_hidden(inputs.T @ self._first + self._first_bias)

    def _from_hidden(self, sums: np.ndarray) -> np.ndarray:
        return self._link(self._last.T @ np.maximum(sums, 0, out=sums).T + self._last_bias[:, None])

    def predict_swapped(self, rows: Rows, swaps: Swaps) -> np.ndarray:
        inputs = self._inputs(rows)
        whole, predicted = inputs.T @ self._first + self._first_bias, []
        for swap in swaps:
            swapped = swaps.leaders(self.owners) == swap.feature
            part = inputs[swapped].T @ self._first[swapped]
            predicted.append(self._from_hidden(part[swap.background_rows] - part[swap.rows] + whole[swap.rows]))
        return self._finish(np.hstack(predicted))

    def _predict_tile(self, tile: Tile) -> np.ndarray:
        dtype = tile.weights.dtype
        first = self._first.T.astype(dtype)
        kept = first * tile.keeps[:, None]
        own = kept @ tile.rows.astype(dtype) + self._first_bias[:, None].astype(dtype)
        lent = (first - kept) @ tile.background_rows.astype(dtype)
        scores = pair_scores(own, lent, self._last.astype(dtype), self._last_bias.astype(dtype))
        return self._link(scores) @ tile.weights


class Mlp(ScikitClass):
    """The class of networks.

    The hidden layer has `units`, a multiple of 4. `penalty` weighs the squared weights against the summed loss.
    """

    name = "mlp"
    default_models = 60
    takes_weights = has_fit_parameter(MLPClassifier(), "sample_weight")
    coalition_budget = 20_000_000

    def grid(self) -> list[dict[str, Any]]:
        return [{"units": 32, "penalty": 5.0}, {"units": 32, "penalty": 1.0}, {"units": 32, "penalty": 0.1}]

    def vary(self, best: dict[str, Any], share: float, rng: np.random.Generator) -> dict[str, Any]:
        return {
            "units": int(rng.choice([16, 24, 32, 40])),
            "penalty": round(best["penalty"] * 10 ** rng.uniform(-0.5, 0.5), 4),
        }

    def _fit(self, training: Examples, recipe: Recipe) -> Model:
        estimator = (MLPRegressor if training.task == "regression" else MLPClassifier)(
            hidden_layer_sizes=(recipe.settings["units"],),
            random_state=recipe.seed,
            **_solver_settings(len(training), recipe.settings["penalty"]),
        )
        return MlpModel.fitted(estimator, training, recipe)

    def fit_seconds(self, rows: int, columns: int, outputs: int) -> float:
        if rows <= MOST_FULL_BATCH_ROWS:
            return 0.014 + rows * (1.7e-5 + 1e-7 * columns)
        return 0.15 + columns * (1e-3 + 1e-8 * rows)


def _solver_settings(rows: int, penalty: float) -> dict[str, Any]:
    if rows <= MOST_FULL_BATCH_ROWS:
        return {"solver": "lbfgs", "max_iter": FULL_BATCH_STEPS, "alpha": penalty}
    epochs = math.ceil(LEAST_BATCHES * BATCH_ROWS / rows)
    return {
        "solver": "adam",
        "batch_size": BATCH_ROWS,
        "learning_rate_init": 0.005,
        "max_iter": epochs,
        "n_iter_no_change": epochs,
        "alpha": penalty * BATCH_ROWS / rows,  # scikit-learn charges it in full to every batch
    }


@njit(nogil=True, fastmath=True)
def pair_scores(own: np.ndarray, lent: np.ndarray, weights: np.ndarray, biases: np.ndarray) -> np.ndarray:
    """Gives the last layer's sums for perturbed rows, as (outputs, coalitions, rows, background rows).

    A hidden unit's input is the row's part, in `own`, plus the background row's, in `lent`. Both are (coalitions,
    units, rows). `weights` is (units, outputs). The number of units is a multiple of 4.
    """
    coalitions, units, rows = own.shape
    background, zero = lent.shape[2], own.dtype.type(0)
    scores = np.empty((len(biases), coalitions, rows, background), own.dtype)
    for output in range(len(biases)):
        scores[output].fill(biases[output])
        for c in range(coalitions):
            # Four units a pass, so that the scores are read and written a quarter as often.
            for u in range(0, units, 4):
                w0, w1, w2, w3 = weights[u : u + 4, output]
                b0, b1, b2, b3 = lent[c, u], lent[c, u + 1], lent[c, u + 2], lent[c, u + 3]
                for row in range(rows):
                    a0, a1, a2, a3 = own[c, u, row], own[c, u + 1, row], own[c, u + 2, row], own[c, u + 3, row]
                    for d in range(background):
                        scores[output, c, row, d] += (
                            w0 * max(a0 + b0[d], zero)
                            + w1 * max(a1 + b1[d], zero)
                            + w2 * max(a2 + b2[d], zero)
                            + w3 * max(a3 + b3[d], zero)
                        )
    return scores
