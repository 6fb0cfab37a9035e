"""An additive model with a smooth surface for each of a few pairs. It only serves to price them, and is never saved.

Boosting pays for its steps on smooth effects, and is slow to find a pair whose features do nothing alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from mamcr_core.evaluation.rows import Examples, Rows
from mamcr_core.models.base import Recipe, Term
from mamcr_core.models.fitted import Model
from mamcr_core.models.linear.glm import solve
from mamcr_core.models.linear.logistic import Fitting
from mamcr_core.models.linear.terms import LinearModel
from mamcr_core.models.link import inverse_link
from mamcr_core.models.trees.bins import CodeBins

WAVES = 5
PENALTY = 4.0
DAMPING = 1.5  # a wave of k times the frequency is expected to be this power of k weaker


class Waves:
    """A few orthonormal functions of each term's bins, the smoothest first."""

    def __init__(self, rows: Rows, weights: np.ndarray, terms: Sequence[Term]) -> None:
        self.bins = bins = rows.encoder.derived(CodeBins)
        self.columns = {term: bins.terms.index(term) for term in terms}
        self.tables, self.scales = dict[Term, np.ndarray](), dict[Term, np.ndarray]()
        for term, column in self.columns.items():
            shares = np.bincount(rows.coded(bins)[:, column], weights / weights.sum(), bins.sizes[column])
            if is_scale := bins.ordered[column] and np.count_nonzero(shares[:-1]) > 2:
                ranks = ((np.cumsum(shares) - shares / 2) / shares[:-1].sum()).clip(1e-3, 1 - 1e-3)
                ranks[-1] = 0.5  # a blank
                raw = np.column_stack([ndtri(ranks), np.cos(np.pi * np.outer(ranks, range(2, WAVES + 1)))])
            else:
                raw = np.eye(len(shares))[:, np.argsort(-shares, kind="stable")[:WAVES]]
            self.tables[term] = table = _orthonormal(raw, shares)
            count = table.shape[1]
            self.scales[term] = (
                np.arange(1, count + 1) ** -DAMPING if is_scale else np.full(count, max(count, 1) ** -0.5)
            )

    def of(self, rows: Rows, term: Term) -> np.ndarray:
        """Gives a term's waves at some rows, as (rows, waves)."""
        return self.tables[term][rows.coded(self.bins)[:, self.columns[term]]]

    def products(self, rows: Rows, pairs: Sequence[tuple[Term, Term]]) -> np.ndarray:
        """Gives the columns of the pairs' surfaces: each damped wave of one term times each of the other."""
        damped = {term: self.of(rows, term) * scales for term, scales in self.scales.items()}
        return np.hstack(
            [(damped[one][:, :, None] * damped[other][:, None]).reshape(len(rows), -1) for one, other in pairs]
        )


def _orthonormal(raw: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Orthonormalises columns under these weights by Gram-Schmidt, less the constant and any that add nothing."""
    kept = np.ones((len(raw), 1))
    for column in raw.T:
        rest = column - kept @ (kept.T @ (shares * column))
        if (size := float(shares @ rest**2)) > 1e-3:
            kept = np.column_stack([kept, rest / size**0.5])
    return kept[:, 1:]


@dataclass(eq=False)
class PairedModel(Model):
    """An additive model plus a surface for each pair."""

    additive: LinearModel
    waves: Waves
    pairs: Sequence[tuple[Term, Term]]
    slopes: np.ndarray

    def predict(self, rows: Rows) -> np.ndarray:
        logits = self.additive.logits(rows) + self.slopes @ self.waves.products(rows, self.pairs).T
        return inverse_link(self.additive.task, logits).T


def fit_with_pairs(fitting: Fitting, training: Examples, recipe: Recipe) -> PairedModel:
    """Fits the additive terms and the surfaces of the recipe's pairs together."""
    rows, plain = training.collapsed, fitting.objective
    waves = Waves(rows, rows.weights, [term for pair in recipe.pairs for term in pair])
    products, outputs = waves.products(rows, recipe.pairs).astype(np.float32), len(plain.y)
    count = products.shape[1]
    penalty = np.hstack([np.full((outputs, count), PENALTY), plain.penalty.reshape(outputs, -1)])
    found, converged = solve(plain._replace(design=np.hstack([products, plain.design]), penalty=penalty.ravel()))
    return PairedModel(
        fitting.model(found[:, count:], converged), waves, recipe.pairs, found[:, :count] * fitting.scale
    )
