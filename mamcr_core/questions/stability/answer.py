"""Where a feature's spread comes from, and whether its cost and its use hold in each split and without an explainer."""

from collections.abc import Iterator, Sequence
from typing import get_args

import numpy as np
import pandas as pd

from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.facts.fact import Estimate, Fact, Status
from mamcr_core.facts.reliance import Use
from mamcr_core.facts.stability import Source, SpreadSource, Trial, Wavering
from mamcr_core.facts.thresholds import FEWEST_OF_A_CLASS, RARE_USE, USE_MOVED_BY_AN_EXPLAINER
from mamcr_core.findings.verdicts import Verdict
from mamcr_core.findings.view import Finding, Findings
from mamcr_core.rashomon.fit import ROUNDING

SOURCES: tuple[Source, ...] = get_args(Source)


def spread_sources(findings: Findings) -> np.ndarray:
    """Divides the variance of each feature's share over the good models into parts of 1, as (features, SOURCES).

    By the law of total variance, method is the variance among explainers on the same model, model that among the
    models of a split, and split that among the splits. NaN where nothing varies, and for the split if there is one.
    """
    shares, splits = findings.consensus.shares[findings.sampled], findings.splits[findings.sampled]
    if not len(shares):
        return np.full((shares.shape[2], len(SOURCES)), np.nan)
    by_model = np.nanmean(shares, 1)
    by_split = np.empty_like(by_model)
    for split in np.unique(splits):
        by_split[splits == split] = by_model[splits == split].mean(0)
    parts = np.column_stack([((by_model - by_split) ** 2).mean(0), np.nanvar(shares, 1).mean(0), by_split.var(0)])
    total = parts.sum(1, keepdims=True)
    parts /= np.where(total > 1e-18, total, np.nan)
    if len(findings.evidence.splits) == 1:
        parts[:, 2] = np.nan
    return parts


def spread_source(findings: Findings) -> SpreadSource | None:
    """States the source that is the largest for most features. None where nothing varies."""
    parts = spread_sources(findings)
    largest = {each.name: np.nanargmax(row) for each in findings.features if (row := parts[each.features[0]])[0] >= 0}
    if not largest:
        return None
    commonest = np.bincount(list(largest.values())).argmax()
    return SpreadSource(
        subject=tuple(name for name, source in largest.items() if source == commonest),
        models=int(findings.sampled.sum()),
        source=SOURCES[commonest],
        columns=len(parts),
    )


def split_costs(findings: Findings, finding: Finding) -> list[float]:
    """Gives the cost of dropping a feature in each split alone. Empty where it was not measured."""
    cost, splits = finding.cost, enumerate(findings.evidence.splits)
    gap = findings.evidence.metric.gap
    return [float(gap(cost.split_scores[i], split.reference_score)) for i, split in splits] if cost else []


def over_epsilon(findings: Findings, finding: Finding) -> list[bool]:
    """Tells for each split whether dropping a feature costs more than ε there."""
    return [gap > findings.epsilon + ROUNDING for gap in split_costs(findings, finding)]


def split_uses(findings: Findings, finding: Finding) -> list[Use | None]:
    """Counts a feature's use among each split's good models. None for a split that has none."""
    numbers = range(len(findings.evidence.splits))
    return [_use(findings, finding, findings.sampled & (findings.splits == number)) for number in numbers]


def by_split(findings: Findings) -> list[Wavering]:
    """States the features whose cost crosses ε from split to split, and those whose use goes from most to few."""
    splits, stated = len(findings.evidence.splits), []
    if splits < 2 or findings.obstacle:
        return []
    if tested := [each for each in findings.features if each.cost]:
        crossing = [each for each in tested if len(set(over_epsilon(findings, each))) > 1]
        stated.append(_wavering(crossing, "cost by split", splits, len(tested), findings.epsilon))
    # As between model classes, a split needs a few good models before "most" or "few" of them means anything.
    counted = [findings.sampled & (findings.splits == number) for number in range(splits)]
    relies = findings.consensus.theta >= findings.lens.materiality
    shares = np.array([relies[marks].mean(0) for marks in counted if marks.sum() >= FEWEST_OF_A_CLASS])
    if len(shares) > 1:
        parts = (shares.max(0) >= 1 - RARE_USE) & (shares.min(0) <= RARE_USE)
        if parting := [each for each in findings.features if parts[each.features[0]]]:
            stated.append(_wavering(parting, "use by split", len(shares), len(parts), findings.lens.materiality))
    return stated


def moved_uses(findings: Findings, finding: Finding) -> dict[str, Use]:
    """Counts a feature's use without each explainer whose absence moves it much, by that explainer's label."""
    views = _without_each(findings).items()
    uses = {EXPLAINERS[name].label: _use(view, finding, view.sampled) for name, view in views}
    usual = finding.use and finding.use.estimate
    return {
        label: use
        for label, use in uses.items()
        if usual and use and use.estimate and abs(use.estimate.value - usual.value) >= USE_MOVED_BY_AN_EXPLAINER
    }


def by_explainer(findings: Findings) -> Wavering | None:
    """States the features whose use rests on one explainer. None with only one, or where use is withheld."""
    if len(findings.explainers) < 2 or findings.obstacle or findings.shortage:
        return None
    moved, columns = [each for each in findings.features if moved_uses(findings, each)], len(findings.features)
    return _wavering(moved, "use by explainer", len(findings.explainers), columns, findings.lens.materiality)


def facts(findings: Findings) -> Iterator[Fact]:
    yield from filter(None, [*by_split(findings), spread_source(findings), by_explainer(findings)])


def changes_without_an_explainer(findings: Findings) -> dict[str, dict[str, Verdict]]:
    """Gives for each feature the explainers whose absence changes its verdict, each with the new verdict."""
    views = _without_each(findings).items()
    return {
        each.name: {name: verdict for name, view in views if (verdict := view.judged(each.features)[0]) != each.verdict}
        for each in findings.features
    }


def _without_each(findings: Findings) -> dict[str, Findings]:
    """Gives the findings without each explainer in turn, by its name. Empty where there is only one."""

    def views() -> dict[str, Findings]:
        fitted, names = findings.without_ends, findings.explainers if len(findings.explainers) > 1 else ()
        return {name: fitted.with_lens(explainers=tuple(other for other in names if other != name)) for name in names}

    return findings.memoised("without each explainer", views)


def _use(findings: Findings, finding: Finding, among: np.ndarray) -> Use | None:
    materiality, models = findings.lens.materiality, int(among.sum())
    if not models:
        return None
    relying = int((findings.consensus.theta[among, finding.features[0]] >= materiality).sum())
    share = Estimate.exactly(relying / models)
    return Use(subject=(finding.name,), estimate=share, models=models, relying=relying, materiality=materiality)


def _wavering(found: Sequence[Finding], trial: Trial, trials: int, columns: int, threshold: float) -> Wavering:
    names, status = tuple(each.name for each in found), Status.FOUND if found else Status.NOT_FOUND
    return Wavering(subject=names, status=status, trial=trial, trials=trials, columns=columns, threshold=threshold)


def stability(findings: Findings) -> pd.DataFrame:
    """Gives a line for each feature, with its verdict in each split and without each explainer, and its spread."""
    sources, changes = spread_sources(findings), changes_without_an_explainer(findings)
    return pd.DataFrame(
        {
            "feature": finding.name,
            "verdict": finding.verdict,
            "supporting_splits": finding.supporting_splits,
            "split_verdicts": ", ".join(finding.split_verdicts),
            **{f"spread_from_{name}": share for name, share in zip(SOURCES, sources[finding.features[0]], strict=True)},
            "survives_any_explainer": not changes[finding.name],
            "changes": "; ".join(f"{verdict} without {name}" for name, verdict in changes[finding.name].items()),
        }
        for finding in findings.features
    )
