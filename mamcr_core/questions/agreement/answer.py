"""How the explainers rank the features across the sampled members, and how far they agree (figs. 2 to 5)."""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from mamcr_core.consensus.merge import Consensus
from mamcr_core.consensus.ranks import in_top, rbo
from mamcr_core.findings.view import Findings

_pair_similarities: WeakKeyDictionary[Consensus, np.ndarray] = WeakKeyDictionary()


def rankings(findings: Findings) -> dict[str, np.ndarray]:
    """(members, features) for each explainer, then "borda" and "theta". Members on which one abstains are left out."""
    consensus, sampled = findings.consensus, findings.sampled
    values = {name: consensus.shares[sampled, i] for i, name in enumerate(findings.explainers)}
    values |= {"borda": consensus.borda[sampled], "theta": consensus.theta[sampled]}
    return {name: array[~np.isnan(array).any(1)] for name, array in values.items()}


def rank_counts(values: np.ndarray, last_ranks: np.ndarray) -> np.ndarray:
    """(features, bands): how many members put each feature in each band of ranks, given the bands' last ranks."""
    return np.diff(in_top(values, last_ranks).sum(0), axis=1, prepend=0)


def top_half_shares(findings: Findings) -> np.ndarray:
    """(features, explainers): the share of members in which the explainer puts the feature in the top half."""
    half = np.array([(len(findings.evidence.features) + 1) // 2])
    by_name = rankings(findings)
    with np.errstate(invalid="ignore"):
        return np.column_stack(
            [rank_counts(by_name[name], half)[:, 0] / len(by_name[name]) for name in findings.explainers]
        )


def explainer_similarity(findings: Findings) -> np.ndarray:
    """(explainers, explainers): the mean RBO of two explainers' rankings of the same member."""
    first, second = np.triu_indices(len(findings.explainers))
    similarity = _pair_similarity(findings)[findings.sampled]
    means = np.empty((len(findings.explainers),) * 2)
    with np.errstate(invalid="ignore"):
        means[first, second] = means[second, first] = np.nansum(similarity, 0) / (~np.isnan(similarity)).sum(0)
    return means


def _pair_similarity(findings: Findings) -> np.ndarray:
    """(models, pairs of explainers), for sampled models only. It does not depend on ε, so it is kept."""
    consensus = findings.consensus
    if consensus not in _pair_similarities:
        sampled = findings.evidence.models.column("is_sampled", bool)
        shares = consensus.shares[sampled]
        first, second = np.triu_indices(shares.shape[1])
        similarity = np.full((len(sampled), len(first)), np.nan)
        similarity[sampled] = rbo(shares[:, first], shares[:, second], p=findings.lens.rbo_p)
        _pair_similarities[consensus] = similarity
    return _pair_similarities[consensus]


def importances(findings: Findings) -> pd.DataFrame:
    evidence, consensus = findings.evidence, findings.consensus
    axes = {"model": list(evidence.position), "explainer": findings.explainers, "feature": evidence.features}
    return _long(axes).assign(
        raw=evidence.models.raw[:, list(findings.explainer_positions)].ravel(),
        share=consensus.shares.ravel(),
        similarity=np.repeat(consensus.similarity.ravel(), len(evidence.features)),
    )


def theta(findings: Findings) -> pd.DataFrame:
    axes = {"model": list(findings.evidence.position), "feature": findings.evidence.features}
    return _long(axes).assign(theta=findings.consensus.theta.ravel())


def _long(axes: dict) -> pd.DataFrame:
    return pd.MultiIndex.from_product(list(axes.values()), names=list(axes)).to_frame(index=False)
