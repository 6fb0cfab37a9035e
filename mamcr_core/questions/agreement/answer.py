"""How the explainers rank the features across the sampled members, and how far they agree (figs. 2 to 5)."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from mamcr_core.catalogue import agreement as say
from mamcr_core.consensus.merge import Consensus
from mamcr_core.consensus.ranks import in_top, rbo
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.facts.agreement import ExplainerLikeness, FirstPlace, TopHalf
from mamcr_core.facts.fact import Estimate, Fact, Status
from mamcr_core.facts.good_models import ModelReliance
from mamcr_core.facts.thresholds import USUALLY_TOP_HALF
from mamcr_core.findings.model_classes import by_class
from mamcr_core.findings.view import Findings
from mamcr_core.models.registry import class_label

_pair_similarities: WeakKeyDictionary[Consensus, np.ndarray] = WeakKeyDictionary()


def rankings(findings: Findings) -> dict[str, np.ndarray]:
    """Gives (good models, features) for each explainer, "borda" and "theta", less the models on which it abstains."""
    consensus, sampled = findings.consensus, findings.sampled
    values = {name: consensus.shares[sampled, i] for i, name in enumerate(findings.explainers)}
    values |= {"borda": consensus.borda[sampled], "theta": consensus.theta[sampled]}
    return {name: array[~np.isnan(array).any(1)] for name, array in values.items()}


def rank_counts(values: np.ndarray, last_ranks: np.ndarray) -> np.ndarray:
    """Counts, as (features, bands), the models that put each feature in each band of ranks, given its last rank."""
    return np.diff(in_top(values, last_ranks).sum(0), axis=1, prepend=0)


def top_half_shares(findings: Findings) -> np.ndarray:
    """Gives, as (features, explainers), the share of good models in which a feature is ranked in the top half."""
    half = np.array([(len(findings.evidence.features) + 1) // 2])
    by_name = rankings(findings)
    with np.errstate(invalid="ignore"):
        return np.column_stack(
            [rank_counts(by_name[name], half)[:, 0] / len(by_name[name]) for name in findings.explainers]
        )


def explainer_similarity(findings: Findings) -> np.ndarray:
    """Gives, as (explainers, explainers), the mean RBO of two explainers' rankings of the same good model."""
    first, second = np.triu_indices(len(findings.explainers))
    similarity = _pair_similarity(findings)[findings.sampled]
    means = np.empty((len(findings.explainers),) * 2)
    with np.errstate(invalid="ignore"):
        means[first, second] = means[second, first] = np.nansum(similarity, 0) / (~np.isnan(similarity)).sum(0)
    return means


def _pair_similarity(findings: Findings) -> np.ndarray:
    """Gives each sampled model's RBO, as (models, pairs of explainers). It does not depend on ε, so it is kept."""
    consensus = findings.consensus
    if consensus not in _pair_similarities:
        sampled = findings.evidence.models.column("is_sampled", bool)
        shares = consensus.shares[sampled]
        first, second = np.triu_indices(shares.shape[1])
        similarity = np.full((len(sampled), len(first)), np.nan)
        similarity[sampled] = rbo(shares[:, first], shares[:, second], p=findings.lens.rbo_p)
        _pair_similarities[consensus] = similarity
    return _pair_similarities[consensus]


def labels(findings: Findings) -> list[str]:
    """Gives the labels of the ticked explainers."""
    return [EXPLAINERS[name].label for name in findings.explainers]


def classes(findings: Findings) -> dict[str, np.ndarray]:
    """Marks the good models of each class that has any, by its label."""
    return {class_label(each.name): each.sampled for each in by_class(findings) if each.sampled.any()}


def first_by_explainer(findings: Findings) -> list[FirstPlace]:
    values = rankings(findings)
    return _first_places(findings, {EXPLAINERS[name].label: values[name] for name in findings.explainers})


def first_when_merged(findings: Findings) -> list[FirstPlace]:
    values = rankings(findings)
    return _first_places(findings, {say.BORDA: values["borda"], say.THETA: values["theta"]})


def first_by_class(findings: Findings) -> list[FirstPlace]:
    values = {label: findings.consensus.theta[marks] for label, marks in classes(findings).items()}
    return _first_places(findings, values, are_classes=True) if len(values) > 1 else []


def _first_places(
    findings: Findings, votes: Mapping[str, np.ndarray], *, are_classes: bool = False
) -> list[FirstPlace]:
    """States each feature that some voter most often ranks first, from each voter's (models, features)."""
    camps: dict[str, dict[str, float]] = defaultdict(dict)
    for voter, values in votes.items():
        if len(values):
            firsts = rank_counts(values, np.array([1]))[findings.order, 0]
            camps[findings.features[firsts.argmax()].name][voter] = float(firsts.max() / len(values))
    return [
        FirstPlace(
            subject=(name,),
            estimate=Estimate(sum(shares.values()) / len(shares), min(shares.values()), max(shares.values())),
            models=(sum if are_classes else max)([len(votes[voter]) for voter in shares]),
            voters=tuple(shares),
            are_classes=are_classes,
        )
        for name, shares in sorted(camps.items(), key=lambda camp: -len(camp[1]))
    ]


def top_half(findings: Findings) -> TopHalf | None:
    """States the features on whose place in the top half the explainers part. None unless two of them vote."""
    shares, names = top_half_shares(findings), findings.evidence.features
    if (~np.isnan(shares[0])).sum() < 2:
        return None
    highest, lowest = np.nanmax(shares, 1), np.nanmin(shares, 1)
    disputed = [j for j in np.argsort(lowest - highest, kind="stable") if highest[j] > USUALLY_TOP_HALF >= lowest[j]]
    sides = [(j, pick(shares[j])) for j in disputed[:1] for pick in (np.nanargmax, np.nanargmin)]
    return TopHalf(
        subject=tuple(names[j] for j in disputed),
        status=Status.FOUND if disputed else Status.NOT_FOUND,
        models=int(findings.sampled.sum()),
        columns=len(names),
        sides=tuple((labels(findings)[i], float(shares[j, i])) for j, i in sides),
    )


def likeness(findings: Findings) -> ExplainerLikeness | None:
    """States the pairs of explainers that rank most and least alike. None unless two vote on the same model."""
    similarity, named = explainer_similarity(findings), labels(findings)
    pairs = {(named[i], named[k]): float(similarity[i, k]) for i, k in np.argwhere(~np.isnan(similarity)) if i < k}
    if not pairs:
        return None
    closest, furthest = max(pairs, key=pairs.__getitem__), min(pairs, key=pairs.__getitem__)
    estimate = Estimate(sum(pairs.values()) / len(pairs), pairs[furthest], pairs[closest])
    return ExplainerLikeness(subject=closest, estimate=estimate, models=int(findings.sampled.sum()), furthest=furthest)


def leading_feature(findings: Findings, model: int) -> ModelReliance:
    """States the feature that the model at this position relies on most, and the explainers that weigh most in it."""
    theta, weights = findings.consensus.theta[model], findings.consensus.similarity[model]
    j, is_heaviest = max(findings.order, key=theta.__getitem__), np.isclose(weights, np.fmax.reduce(weights))
    weigh_alike = (is_heaviest | np.isnan(weights)).all()
    return ModelReliance(
        subject=(findings.evidence.features[j],),
        estimate=Estimate.exactly(theta[j]),
        models=1,
        model=findings.evidence.models.records[model].name,
        is_leading=True,
        heaviest=() if weigh_alike else tuple(compress(labels(findings), is_heaviest)),
    )


def facts(findings: Findings) -> Iterator[Fact]:
    if findings.sampled.any():
        yield from (*first_by_explainer(findings), *first_when_merged(findings), *first_by_class(findings))
        yield from filter(None, [top_half(findings), likeness(findings)])
        yield leading_feature(findings, int(findings.sampled.argmax()))


def importances(findings: Findings) -> pd.DataFrame:
    """Gives a line for each model, explainer and feature, with its raw value, its share and the explainer's weight."""
    evidence, consensus = findings.evidence, findings.consensus
    axes = {"model": tuple(evidence.position), "explainer": findings.explainers, "feature": evidence.features}
    return _long(axes).assign(
        raw=evidence.models.raw[:, list(findings.explainer_positions)].ravel(),
        share=consensus.shares.ravel(),
        similarity=np.repeat(consensus.similarity.ravel(), len(evidence.features)),
    )


def theta(findings: Findings) -> pd.DataFrame:
    """Gives a line for each model and feature, with its θ."""
    axes = {"model": tuple(findings.evidence.position), "feature": findings.evidence.features}
    return _long(axes).assign(theta=findings.consensus.theta.ravel())


def _long(axes: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    return pd.MultiIndex.from_product(list(axes.values()), names=list(axes)).to_frame(index=False)
