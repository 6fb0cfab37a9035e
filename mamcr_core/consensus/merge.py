"""From each explainer's raw importances to one θ for each model and feature (eq. 4 to 7)."""

from dataclasses import dataclass

import numpy as np

from mamcr_core.consensus.ranks import borda, rbo


@dataclass(frozen=True, eq=False)
class Consensus:
    """NaN marks an abstention; a model on which every explainer abstains has no θ."""

    shares: np.ndarray  # (models, explainers, features)
    borda: np.ndarray  # (models, features): points
    similarity: np.ndarray  # (models, explainers): RBO with the Borda order
    theta: np.ndarray  # (models, features)


def shares(raw: np.ndarray) -> np.ndarray:
    """Negatives to 0, then divided by the sum. A vector with nothing positive abstains."""
    positive = np.maximum(raw, 0)
    total = positive.sum(-1, keepdims=True)
    return positive / np.where(total > 0, total, np.nan)


def similarity_weighted(values: np.ndarray, similarity: np.ndarray) -> np.ndarray:
    """Eq. 7: the mean of (models, explainers, features) over the explainers that vote, weighted by similarity."""
    weights = np.nan_to_num(similarity)[..., None]
    total = weights.sum(-2)
    return (weights * np.nan_to_num(values)).sum(-2) / np.where(total > 0, total, np.nan)


def merge(raw: np.ndarray, *, p: float = 0.9) -> Consensus:
    """Merge `raw[model, explainer, feature]`."""
    share = shares(raw)
    points = borda(share)
    similarity = rbo(share, points[..., None, :], p=p)
    theta = similarity_weighted(share, similarity)
    return Consensus(share, np.where(np.isnan(theta), np.nan, points), similarity, theta)


def bounds(theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Eq. 9: the least and greatest θ of each feature over these models; NaN where there is none."""
    return np.fmin.reduce(theta, 0, initial=np.nan), np.fmax.reduce(theta, 0, initial=np.nan)
