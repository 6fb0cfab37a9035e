"""From each explainer's raw importances to one θ for each model and feature (eq. 4 to 7)."""

from dataclasses import dataclass

import numpy as np

from mamcr_core.consensus.ranks import borda, rbo


@dataclass(frozen=True, eq=False)
class Consensus:
    """The explainers' merged view of each model. NaN marks an abstention, and where all abstain there is no θ."""

    shares: np.ndarray  # (models, explainers, features)
    borda: np.ndarray  # (models, features): points
    similarity: np.ndarray  # (models, explainers): RBO with the Borda order
    theta: np.ndarray  # (models, features)


def shares(raw: np.ndarray) -> np.ndarray:
    """Turns importances v into shares, max(v, 0) / Σ max(v, 0). A vector with nothing positive abstains."""
    positive = np.maximum(raw, 0)
    total = positive.sum(-1, keepdims=True)
    return positive / np.where(total > 0, total, np.nan)


def similarity_weighted(values: np.ndarray, similarity: np.ndarray) -> np.ndarray:
    """Averages (models, explainers, features) over the explainers that vote: Σ s_e v_e / Σ s_e (eq. 7)."""
    weights = np.nan_to_num(similarity)[..., None]
    total = weights.sum(-2)
    return (weights * np.nan_to_num(values)).sum(-2) / np.where(total > 0, total, np.nan)


def merge(raw: np.ndarray, *, p: float = 0.9) -> Consensus:
    """Merges `raw[model, explainer, feature]` into one θ for each model and feature.

    θ is the mean of the explainers' shares, each weighted by the rank-biased overlap of its order with their Borda
    order.
    """
    share = shares(raw)
    points = borda(share)
    similarity = rbo(share, points[..., None, :], p=p)
    theta = similarity_weighted(share, similarity)
    return Consensus(share, np.where(np.isnan(theta), np.nan, points), similarity, theta)


def bounds(theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Gives the least and greatest θ of each feature over these models (eq. 9), or NaN where there is none."""
    return np.fmin.reduce(theta, 0, initial=np.nan), np.fmax.reduce(theta, 0, initial=np.nan)
