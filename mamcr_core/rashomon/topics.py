"""Topics: sets of features that tell much the same about the outcome. They are found on training rows alone."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd

from mamcr_core.evaluation.date_parts import DatePart, parts_of
from mamcr_core.evaluation.rows import as_outputs
from mamcr_core.facts.thresholds import BROAD_TOPIC, LOOSE_HALVES, TOPIC_CORRELATION
from mamcr_core.rashomon.fit import Features
from mamcr_core.rashomon.groups import ASSOCIATION_ROWS
from mamcr_core.rashomon.problem import Problem

KNOTS = np.linspace(0, 1, 5)  # of a number's smooth, on its ranks


class _Cluster(NamedTuple):
    features: list[int]
    halves: tuple["_Cluster", ...] = ()  # from which it was joined


def find_topics(problem: Problem, item: tuple[Sequence[Features], Features]) -> tuple[list[list[int]], list[float]]:
    """Divides features into topics, and gives the share of the outcome's variance that each explains by itself.

    The item holds the groups of near-copies, which stay whole, and the features that already have a topic. Each feature
    j is replaced by its smooth f_j = E[y | x_j]. Sets are joined by average linkage on those smooths' correlation.
    """
    groups, taken = item
    smooths, strengths = _smooths(problem)
    flat = smooths.reshape(len(smooths), -1)
    flat = flat / np.maximum(np.linalg.norm(flat, axis=1, keepdims=True), 1e-300)
    alike, free = np.abs(flat @ flat.T), set(range(problem.n_features)) - set(taken)
    starts = []
    for features in (*groups, *((j,) for j in sorted(free))):
        if members := sorted(free & set(features)):
            starts.append(_Cluster(members))
            free -= set(members)
    topics = [sorted(topic) for each in _joined(starts, alike) for topic in _narrowed(each, alike, strengths)]
    return sorted(topics), strengths.round(9).tolist()


def _smooths(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """Gives the centred smooths as (features, rows, outputs), and the adjusted R² of each."""
    dataset, rows = problem.dataset, problem.fold(0).training_index
    rows = rows[:: ceil(len(rows) / ASSOCIATION_ROWS)]
    truth = as_outputs(dataset.target[rows], dataset.task, len(dataset.classes)).astype(float)
    truth = (truth - truth.mean(0)) / max(truth.std(0).max(), 1e-300)
    smooths, strengths = [], []
    for feature, values in zip(dataset.features, dataset.values[rows].T, strict=True):
        parts = parts_of(values, dataset.individuals[rows]) if feature.is_date else []
        fitted, terms = _by_label(values, truth) if feature.is_category else _along(values, parts, truth)
        chance = min(terms / max(len(rows) - 1, 1), 0.99)
        strengths.append(((fitted**2).sum() / max((truth**2).sum(), 1e-300) - chance) / (1 - chance))
        smooths.append(fitted.astype(np.float32))
    return np.array(smooths), np.clip(strengths, 0, 1)


def _by_label(values: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, int]:
    codes = np.unique(values, return_inverse=True)[1]
    return pd.DataFrame(truth).groupby(codes).transform("mean").to_numpy(), int(codes.max())


def _along(values: np.ndarray, parts: Sequence[DatePart], truth: np.ndarray) -> tuple[np.ndarray, int]:
    """Fits a broken line to a number's ranks, with levels for blanks and a date's parts. Counts its free terms too."""
    ranks = pd.Series(values).rank(pct=True).to_numpy()
    hats = np.nan_to_num(1 - np.abs(ranks[:, None] - KNOTS) / KNOTS[1]).clip(0)
    basis = np.column_stack([hats, np.isnan(ranks), *(pd.get_dummies(part.codes(values)) for part in parts)])
    coefficients, _, rank, _ = np.linalg.lstsq(basis, truth, rcond=1e-8)
    return basis @ coefficients, int(rank) - 1


def _joined(clusters: list[_Cluster], alike: np.ndarray) -> list[_Cluster]:
    """Joins the two most alike clusters, for as long as their mean correlation is high enough."""
    shares = np.array([np.isin(range(len(alike)), each.features) / len(each.features) for each in clusters])
    between = shares @ alike @ shares.T if clusters else np.zeros((1, 1))
    np.fill_diagonal(between, -np.inf)
    while between.max() >= TOPIC_CORRELATION:
        a, b = np.unravel_index(between.argmax(), between.shape)
        first, second = clusters[a], clusters[b]
        between[a] = between[:, a] = np.average(between[[a, b]], 0, [len(first.features), len(second.features)])
        between[b] = between[:, b] = -np.inf
        clusters[a], clusters[b] = _Cluster(first.features + second.features, (first, second)), _Cluster([])
    return [each for each in clusters if each.features]


def _narrowed(cluster: _Cluster, alike: np.ndarray, strengths: np.ndarray) -> Iterator[list[int]]:
    """Parts a cluster that holds most of what matters, if its halves are clearly less alike than each is within."""
    halves = [each.features for each in cluster.halves]
    within = [alike[i, j] for half in halves for i in half for j in half if i < j]
    is_broad = strengths[cluster.features].sum() > BROAD_TOPIC * strengths.sum()
    if is_broad and within and alike[np.ix_(*halves)].mean() < LOOSE_HALVES * np.mean(within):
        for half in cluster.halves:
            yield from _narrowed(half, alike, strengths)
    else:
        yield cluster.features
