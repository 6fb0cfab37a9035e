"""A fitted linear model. Its logit is a sum of one term a feature, so made-up rows never have to be built."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from mamcr_core.data.dataset import Task
from mamcr_core.evaluation.encoding import Encoder
from mamcr_core.evaluation.rows import Rows
from mamcr_core.models.description import Coefficient, Description
from mamcr_core.models.fitted import Coalitions, Model, Swap
from mamcr_core.models.linear.glm import inverse_link

PAIRS_AT_ONCE = 40_000  # stays in a core's cache
SINGLE_PRECISION_LOGIT = 40  # beyond this, a product of two exponentials leaves float32's range
DOUBLE_PRECISION_LOGIT = 340


class LinearModel(Model):
    def __init__(self, task: Task, encoder: Encoder, slopes: np.ndarray, intercepts: np.ndarray) -> None:
        self.task = task
        self.encoder = encoder
        self.slopes = slopes  # (outputs, encoder's columns)
        self.intercepts = intercepts

    def predict(self, rows: Rows) -> np.ndarray:
        design = rows.coded(self.encoder)
        return inverse_link(self.task, design @ self.slopes.T.astype(design.dtype) + self.intercepts)

    def terms(self, rows: Rows) -> np.ndarray:
        """(features, rows, outputs): each feature's part of the logit."""
        design, (outputs, columns) = rows.coded(self.encoder), self.slopes.shape
        by_feature = np.zeros((len(self.encoder.features), outputs, columns), design.dtype)
        by_feature[self.encoder.owner, :, np.arange(columns)] = self.slopes.T
        return (by_feature.reshape(-1, columns) @ design.T).reshape(-1, outputs, len(design)).transpose(0, 2, 1)

    def predict_swapped(self, rows: Rows, swaps: Sequence[Swap]) -> Iterator[np.ndarray]:
        terms = self.terms(rows).astype(float)
        logits = terms.sum(0) + self.intercepts
        for swap in swaps:
            term = terms[swap.feature]
            yield inverse_link(self.task, (logits - term).take(swap.rows, 0) + term.take(swap.donors, 0))

    def predict_coalitions(self, plan: Coalitions) -> np.ndarray:
        own_terms, donor_terms = self.terms(plan.explained), self.terms(plan.background)
        # Offsets cancel between rows and donors, so they are taken out before any exponential.
        centre = donor_terms.mean(1, keepdims=True)
        dtype = np.float64 if plan.exact or self.task == "regression" else np.float32
        masks = plan.masks.astype(dtype)
        own = _summed(masks, (own_terms - centre).astype(dtype), plan.rows)
        donors = _summed(1 - masks, (donor_terms - centre).astype(dtype), plan.donors)
        donors += (centre.sum(0) + self.intercepts).astype(dtype)
        if self.task == "regression":
            means = own + (plan.donor_weights @ donors)[:, None]
        else:
            means = (_mean_logistic if self.task == "binary" else _mean_softmax)(own, donors, plan.donor_weights)
        return means.reshape(*plan.masks.shape[:2], *means.shape[1:])

    def describe(self) -> Description:
        return Description(
            tuple(
                Coefficient(column.label, tuple(float(f"{slope / column.scale:.6g}") for slope in slopes))
                for column, slopes in zip(self.encoder.columns, self.slopes.T.tolist(), strict=True)
                if any(slopes)
            )
        )


def _summed(masks: np.ndarray, terms: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """(blocks x coalitions, rows a block, outputs): the sum of the terms under each mask."""
    by_block = terms.take(rows, 1).transpose(1, 0, 2, 3).reshape(len(rows), len(terms), -1)
    return (masks @ by_block).reshape(-1, rows.shape[1], terms.shape[2])


def _exponentials(own: np.ndarray, donors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if max(np.abs(own).max(), np.abs(donors).max()) > SINGLE_PRECISION_LOGIT:
        own, donors = (
            part.astype(float).clip(-DOUBLE_PRECISION_LOGIT, DOUBLE_PRECISION_LOGIT) for part in (own, donors)
        )
    return np.exp(own), np.exp(donors)


def _mean_logistic(own: np.ndarray, donors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The logistic of a + b is exp(a) / (exp(a) + exp(-b)): one sum and one reciprocal a pair."""
    own, donors = _exponentials(own, -donors)
    ones = np.ones_like
    # As a matrix product the sums of all pairs run several times faster than by broadcasting.
    left, right = np.concatenate([own, ones(own)], -1), np.concatenate([ones(donors), donors], -1)
    return own * _sum_over_pairs(left, right, np.broadcast_to(weights.astype(own.dtype)[:, None], donors.shape))


def _mean_softmax(own: np.ndarray, donors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    own, donors = _exponentials(*(part - reduce(np.maximum, part.T).T[..., None] for part in (own, donors)))
    return own * _sum_over_pairs(own, donors, donors * weights.astype(own.dtype)[:, None])


def _sum_over_pairs(left: np.ndarray, right: np.ndarray, numerators: np.ndarray) -> np.ndarray:
    """For each table t and row i, the sum over donors b of numerators[t, b] / (left[t, i] . right[t, b])."""
    tables, rows, donors = len(left), left.shape[1], right.shape[1]
    step = max(1, PAIRS_AT_ONCE // (rows * donors))
    right = np.ascontiguousarray(right.transpose(0, 2, 1))
    sums = np.empty((tables, rows, numerators.shape[2]), left.dtype)
    scratch = np.empty((step, rows, donors), left.dtype)
    for start in range(0, tables, step):
        part = slice(start, start + step)
        pairs = np.matmul(left[part], right[part], out=scratch[: len(left[part])])
        np.matmul(np.divide(1, pairs, out=pairs), numerators[part], out=sums[part])
    return sums
