"""A fitted linear model. Its logit is a sum of one term a feature, so perturbed rows never have to be built."""

from collections.abc import Sequence
from copy import copy
from functools import reduce

import numpy as np

from mamcr_core.evaluation.encoding import Encoder
from mamcr_core.evaluation.rows import Rows
from mamcr_core.jit import BARE, njit
from mamcr_core.models.description import Coefficient, Description
from mamcr_core.models.fitted import Arrays, Basis, Coalitions, Model, Swaps, shaped
from mamcr_core.models.link import inverse_link

PAIRS_AT_ONCE = 40_000  # stays in a core's cache
SINGLE_PRECISION_LOGIT = 40  # beyond this, a product of two exponentials leaves float32's range
DOUBLE_PRECISION_LOGIT = 340


class LinearModel(Model):
    """A model whose logits are its slopes times the encoded columns, plus its intercepts."""

    kind = "linear"

    def __init__(self, encoder: Encoder, slopes: np.ndarray, intercepts: np.ndarray, converged: bool = True) -> None:
        self.task, self.encoder = encoder.preprocessing.task, self.coding(encoder)
        self.slopes = slopes  # (outputs, encoder's columns)
        self.intercepts, self.converged = intercepts, converged

    @staticmethod
    def coding(encoder: Encoder) -> Encoder:
        """Gives the encoder of the columns that it has slopes for."""
        return encoder

    def to_arrays(self) -> Arrays:
        return {"slopes": self.slopes, "intercepts": self.intercepts}

    @classmethod
    def from_arrays(cls, arrays: Arrays, encoder: Encoder) -> "LinearModel":
        outputs, columns = encoder.preprocessing.outputs, len(cls.coding(encoder).columns)
        return cls(
            encoder, shaped(arrays["slopes"], float, outputs, columns), shaped(arrays["intercepts"], float, outputs)
        )

    def predict(self, rows: Rows) -> np.ndarray:
        return inverse_link(self.task, self.logits(rows)).T

    def logits(self, rows: Rows) -> np.ndarray:
        design = rows.coded(self.encoder)
        return self.slopes.astype(design.dtype) @ design.T + self.intercepts[:, None]

    def basis(self) -> "_Slopes":
        return _Slopes(self)

    def terms(self, rows: Rows, owner: np.ndarray | None = None) -> np.ndarray:
        """Gives each feature's part of the logit, as (features, rows, outputs)."""
        design = rows.coded(self.encoder)
        terms = np.zeros((len(self.encoder.features), len(self.slopes), len(design)))
        by_column = rows.memoised((self.encoder, "by column"), np.ascontiguousarray, design.T)
        _add_terms(by_column, self.slopes, self.encoder.owner if owner is None else owner, terms)
        return terms.transpose(0, 2, 1)

    def predict_swapped(self, rows: Rows, swaps: Swaps) -> np.ndarray:
        terms = self.terms(rows, swaps.leaders(self.encoder.owner)).transpose(0, 2, 1)
        logits = np.empty((len(self.slopes), len(swaps.rows)))
        whole = terms.sum(0) + self.intercepts[:, None]
        _write_swapped(whole, terms, swaps.features, swaps.starts, swaps.rows, swaps.background_rows, logits)
        return inverse_link(self.task, logits).T

    def predict_coalitions(self, plan: Coalitions) -> np.ndarray:
        own_terms, background_terms = self.terms(plan.explained), self.terms(plan.background)
        # Offsets cancel between rows and background rows, so they are taken out before any exponential.
        centre = background_terms.mean(1, keepdims=True)
        dtype = np.float64 if plan.exact or self.task == "regression" else np.float32
        masks, own_terms = plan.masks.astype(dtype), (own_terms - centre).astype(dtype)
        own = _summed(masks, own_terms, plan.rows)
        background_rows = _summed(1 - masks, (background_terms - centre).astype(dtype), plan.background_rows)
        background_rows += (centre.sum(0) + self.intercepts).astype(dtype)
        if self.task == "regression":
            means = own + (plan.background_weights @ background_rows)[:, None]
        else:
            means = (_mean_logistic if self.task == "binary" else _mean_softmax)(
                own, background_rows, plan.background_weights
            )
        return means.reshape(*plan.masks.shape[:2], *means.shape[1:])

    def describe(self) -> Description:
        return Description(
            tuple(
                Coefficient(column.label, tuple(float(f"{slope / column.scale:.6g}") for slope in slopes))
                for column, slopes in zip(self.encoder.columns, self.slopes.T.tolist(), strict=True)
                if any(slopes)
            )
        )


class _Slopes(Basis[LinearModel]):
    """The basis of a linear model: its intercept, and then its slopes."""

    def __init__(self, model: LinearModel) -> None:
        self.model, self._encoder = model, model.encoder
        self.coefficients = np.column_stack([model.intercepts, model.slopes])
        self.owners = np.append(-1, model.encoder.owner)

    def columns(self, rows: Rows, output: int) -> np.ndarray:
        return np.insert(rows.coded(self._encoder).astype(np.float32), 0, 1, axis=1)

    def shifts(self, models: Sequence[LinearModel], rows: Rows, changes: np.ndarray) -> np.ndarray:
        design = rows.coded(self._encoder)
        slopes = changes[..., 1:].reshape(-1, design.shape[1]).astype(design.dtype)
        return (slopes @ design.T).reshape(*changes.shape[:2], -1) + changes[..., :1]

    def moved(self, model: LinearModel, change: np.ndarray) -> LinearModel:
        moved = copy(model)
        moved.intercepts, moved.slopes = model.intercepts + change[:, 0], model.slopes + change[:, 1:]
        return moved


@njit(**BARE, fastmath={"contract"})
def _add_terms(by_column: np.ndarray, slopes: np.ndarray, owner: np.ndarray, terms: np.ndarray) -> None:
    for output in range(len(slopes)):
        for column in range(len(by_column)):
            slope, term = slopes[output, column], terms[owner[column], output]
            for row in range(len(term) if slope else 0):
                term[row] += slope * by_column[column, row]


@njit(**BARE)
def _write_swapped(
    whole: np.ndarray,
    terms: np.ndarray,
    features: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    background_rows: np.ndarray,
    logits: np.ndarray,
) -> None:
    for output in range(len(whole)):
        for swap in range(len(features)):
            term = terms[features[swap], output]
            for i in range(np.uint64(starts[swap]), np.uint64(starts[swap + 1])):
                logits[output, i] = whole[output, rows[i]] + (term[background_rows[i]] - term[rows[i]])


def _summed(masks: np.ndarray, terms: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Sums the terms under each mask, and gives (blocks × coalitions, rows a block, outputs)."""
    by_block = terms.take(rows, 1).transpose(1, 0, 2, 3).reshape(len(rows), len(terms), -1)
    return (masks @ by_block).reshape(-1, rows.shape[1], terms.shape[2])


def _exponentials(own: np.ndarray, background_rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if max(own.max(), -own.min(), background_rows.max(), -background_rows.min()) > SINGLE_PRECISION_LOGIT:
        own, background_rows = (
            part.astype(float).clip(-DOUBLE_PRECISION_LOGIT, DOUBLE_PRECISION_LOGIT) for part in (own, background_rows)
        )
    return np.exp(own), np.exp(background_rows)


def _mean_logistic(own: np.ndarray, background_rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    own, background_rows = _exponentials(own, -background_rows)
    _mean_over_pairs(own[..., 0], background_rows[..., 0], weights.astype(own.dtype))
    return own


@njit(**BARE, fastmath={"contract", "reassoc", "nsz"})
def _mean_over_pairs(own: np.ndarray, background_rows: np.ndarray, weights: np.ndarray) -> None:
    """Replaces each exp(a) in `own` by the weighted mean of logistic(a + b) over the background's exp(-b).

    The logistic of a + b is exp(a) / (exp(a) + exp(-b)), and two terms share each division.
    """
    half, odd = divmod(len(weights), 2)
    for table in range(len(own)):
        first, second, second_weights = background_rows[table], background_rows[table, half:], weights[half:]
        for row in range(own.shape[1]):
            odds = own[table, row]
            total = weights[-1] / (odds + first[-1]) if odd else own.dtype.type(0)
            for i in range(half):
                one, other = odds + first[i], odds + second[i]
                total += (weights[i] * other + second_weights[i] * one) / (one * other)
            own[table, row] = odds * total


def _mean_softmax(own: np.ndarray, background_rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Gives the weighted mean of softmax(a + b) over the background's b, by two matrix products for each table."""
    own, background_rows = _exponentials(
        *(part - reduce(np.maximum, part.T).T[..., None] for part in (own, background_rows))
    )
    step = max(1, PAIRS_AT_ONCE // (own.shape[1] * len(weights)))
    by_output, weighted = (
        np.ascontiguousarray(background_rows.transpose(0, 2, 1)),
        background_rows * weights.astype(own.dtype)[:, None],
    )
    sums, scratch = np.empty_like(own), np.empty((step, own.shape[1], len(weights)), own.dtype)
    for start in range(0, len(own), step):
        part = slice(start, start + step)
        pairs = np.matmul(own[part], by_output[part], out=scratch[: len(own[part])])
        np.matmul(np.divide(1, pairs, out=pairs), weighted[part], out=sums[part])
    return own * sums
