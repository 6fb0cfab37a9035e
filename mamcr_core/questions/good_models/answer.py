"""The models of an audit, as facts and as data frames."""

import json
from collections.abc import Callable, Iterator, Sequence

import pandas as pd

from mamcr_core.catalogue import good_models as say
from mamcr_core.facts.fact import Estimate, Fact
from mamcr_core.facts.good_models import FilteredModels, GoodCount, ModelOrigin, ModelStanding
from mamcr_core.findings.evidence import Evidence
from mamcr_core.findings.view import Findings
from mamcr_core.models.base import Way
from mamcr_core.models.registry import class_label
from mamcr_core.rashomon.fit import Fit


def sampled_fits(evidence: Evidence) -> list[Fit]:
    """Lists every model that was sampled, good or not."""
    return [*(fit for fit in evidence.models.records if fit.is_sampled), *evidence.rejected]


def good_count(findings: Findings) -> Fact | None:
    """States how many of the sampled models are good, or that none beats guessing. None before any is sampled."""
    if not (sampled := len(sampled_fits(findings.evidence))):
        return None
    count = GoodCount(models=findings.good_models, sampled=sampled, epsilon=findings.epsilon)
    return count if findings.evidence.has_skill else findings.obstacle


def facts(findings: Findings) -> Iterator[Fact]:
    yield from filter(None, [good_count(findings)])


def models(findings: Findings, among: Sequence[Fit] | None = None) -> pd.DataFrame:
    """Gives a line for each model that was explained, or else for each of those given."""
    evidence = findings.evidence
    return pd.DataFrame(
        {
            "model": evidence.name_of(fit),
            "model_class": fit.recipe.model_class,
            "origin": fit.origin,
            "score": fit.score,
            "gap": fit.gap,
            "member": evidence.has_skill and fit.is_good(findings.epsilon),
            "reference_score": fit.reference_score,
            "split": fit.recipe.split + 1,
            "training_rows": fit.training_rows,
            "settings": json.dumps(fit.recipe.settings),
            "without": evidence.names(fit.without),
            "leans_on": evidence.names(fit.witness_for if fit.origin == "leaning" else ()),
            "way": _way(fit) if fit.origin == "leaning" else "",
        }
        for fit in among or evidence.models.records
    )


def good_models(
    findings: Findings,
    *,
    without: tuple[int, ...] = (),
    within: float | None = None,
    among: Sequence[Fit] | None = None,
) -> pd.DataFrame:
    """Gives the lines of the members, best first, that lack these features and whose gap is at most `within`."""
    fits, table = among or findings.evidence.models.records, models(findings, among)
    passes = [
        set(without) <= set(fit.without) and fit.is_good(findings.epsilon if within is None else within) for fit in fits
    ]
    return table[table.member & pd.Series(passes)].sort_values("gap", kind="stable", ignore_index=True)


def passing(findings: Findings, listed: pd.DataFrame) -> FilteredModels:
    """States how many of the good models are among these lines of `models`."""
    positions = [findings.evidence.position[name] for name in listed.model]
    return FilteredModels(models=findings.good_models, passing=int(findings.good[positions].sum()))


def in_words(listed: pd.DataFrame, titled: Callable[[str], str]) -> pd.DataFrame:
    """Gives lines of `models` as a reader sees them. `titled` puts the columns' titles into a cell."""
    return listed.assign(
        model_class=listed.model_class.map(class_label),
        origin=listed.origin.map(say.ORIGIN_WORDS),
        gap=listed.gap.clip(lower=0),
        without=listed.without.map(titled),
        leans_on=listed.leans_on.map(titled),
        settings=[", ".join(_setting(*item) for item in json.loads(each).items()) for each in listed.settings],
    )


def _way(fit: Fit) -> Way:
    return fit.recipe.leaning.way if fit.recipe.leaning else "most"


def _setting(name: str, value: object) -> str:
    label = say.SETTING_WORDS.get(name, name.replace("_", " "))
    return f"{label} {value:.3g}" if isinstance(value, float) else f"{label} {value}"


def standing(findings: Findings, fit: Fit) -> ModelStanding:
    """States a model's score beside the best model's. One that is ahead by luck gives up nothing."""
    return ModelStanding(
        subject=(fit.name,),
        estimate=Estimate.exactly(max(fit.gap, 0)),
        models=1,
        model_class=class_label(fit.recipe.model_class),
        label=findings.evidence.metric.label,
        score=fit.score,
        best=fit.reference_score,
        epsilon=findings.epsilon,
    )


def provenance(evidence: Evidence, fit: Fit) -> ModelOrigin:
    """States which search made a model."""
    return ModelOrigin(
        subject=(fit.name,),
        rows=fit.training_rows if fit.recipe.size else None,
        models=1,
        origin=fit.origin,
        split=fit.recipe.split + 1,
        columns=tuple(evidence.features[j] for j in fit.witness_for),
        way=_way(fit) if fit.origin == "leaning" else "",
    )
