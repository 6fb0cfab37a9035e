"""LIME's local ridge regressions, with all that does not depend on the model solved beforehand.

The perturbed rows do not depend on the row that is explained, so one sample and one prediction serve every row.
"""

import numpy as np

from mamcr_core.evaluation.rows import Examples, Rows
from mamcr_core.explainers.draws import Draws
from mamcr_core.explainers.lime.bins import Bins
from mamcr_core.models.fitted import Model

SAMPLES = 5000  # the explained row is one of them
KERNEL_WIDTH = 0.75  # times the root of the number of features
RIDGE_PENALTY = 1.0


def bins_of(training: Examples) -> list[Bins]:
    return [Bins(feature, column) for feature, column in zip(training.encoder.features, training.values.T, strict=True)]


class Surrogates:
    """A weighted ridge regression for each of the `explained` rows, on whether each feature keeps the row's bin.

    A perturbed row that differs in k of d features has the weight exp(-k / (2 · KERNEL_WIDTH² · d)). The sample depends
    on `draws` alone.
    """

    def __init__(self, draws: Draws, explained: np.ndarray) -> None:
        bins, rng, d = bins_of(draws.training), draws.rng("lime"), draws.n_features
        codes = np.array([rng.choice(len(b.shares), SAMPLES - 1, p=b.shares) for b in bins])
        sample = np.column_stack([b.draw(column, rng) for b, column in zip(bins, codes, strict=True)])
        self.rows = Rows(np.concatenate([explained, sample]), draws.training.encoder)

        # A flag for each bin that an explained row lies in: does a perturbed row lie outside it?
        own = np.column_stack([b.of(column) for b, column in zip(bins, explained.T, strict=True)])
        pairs, position = np.unique(own * d + np.arange(d), return_inverse=True)
        self._flags_of = position.reshape(own.shape)
        self._outside = np.array([codes[pair % d] != pair // d for pair in pairs])

        self._kernel = np.empty((len(explained), SAMPLES - 1), np.float32)
        self._inverses = np.empty((len(explained), d, d), np.float32)
        for row, flags in enumerate(self._flags_of):
            outside = self._outside[flags]
            kernel = np.exp(-outside.sum(0) / (2 * KERNEL_WIDTH**2 * d))
            weighted = outside * np.sqrt(kernel)
            sums = weighted @ np.sqrt(kernel)
            # The row itself has weight 1 and lies outside none of its bins, so it enters only through the means.
            scatter = weighted @ weighted.T - np.outer(sums, sums) / (kernel.sum() + 1)
            self._kernel[row], self._inverses[row] = kernel, np.linalg.inv(scatter + RIDGE_PENALTY * np.eye(d))

    def weights(self, model: Model) -> np.ndarray:
        """Gives the effect on the prediction of lying in the row's own bin, as (rows, features, outputs)."""
        predicted = model.predict(self.rows)
        predicted = (predicted - predicted[0]).astype(np.float32)  # a large offset would use up single precision
        outside, totals = self._outside.T.astype(np.float32), self._kernel.sum(1) + 1
        moments = []
        for output in predicted.T:
            own, made_up = np.split(output, [len(totals)])
            means = (self._kernel @ made_up + own) / totals
            by_flag = (self._kernel * (made_up - means[:, None])) @ outside
            moments.append(np.take_along_axis(by_flag, self._flags_of, 1))
        return -(self._inverses @ np.stack(moments, -1)).astype(float)
