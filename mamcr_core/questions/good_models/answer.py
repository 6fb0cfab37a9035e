"""The models of an audit, in words and as data frames."""

import json
from collections.abc import Sequence

import pandas as pd

from mamcr_core.findings.evidence import Evidence
from mamcr_core.findings.view import Findings
from mamcr_core.findings.wording import NO_COST
from mamcr_core.models.base import Way
from mamcr_core.models.registry import class_label
from mamcr_core.rashomon.fit import Fit
from mamcr_core.text import listing, percent

SETTING_WORDS = {"C": "inverse penalty", "alpha": "penalty"}
WAYS: dict[str, str] = {
    "most": "to rely on {} as much as a good model can",
    "least": "to rely on {} as little as a good model can",
    "against": "to go against the usual effect of {}",
}


def models(findings: Findings, among: Sequence[Fit] | None = None) -> pd.DataFrame:
    """Those that were explained, unless others are given."""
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
    """Members, best first, that were fitted without these features and whose gap is at most `within`."""
    fits, table = among or findings.evidence.models.records, models(findings, among)
    passes = [
        set(without) <= set(fit.without) and fit.is_good(findings.epsilon if within is None else within) for fit in fits
    ]
    return table[table.member & pd.Series(passes)].sort_values("gap", kind="stable", ignore_index=True)


def in_words(listed: pd.DataFrame) -> pd.DataFrame:
    """Rows of `models`, with classes and settings as a reader would name them."""
    return listed.assign(
        model_class=listed.model_class.map(class_label),
        settings=[", ".join(_setting(*item) for item in json.loads(each).items()) for each in listed.settings],
    )


def _way(fit: Fit) -> Way:
    return fit.recipe.leaning.way if fit.recipe.leaning else "most"


def _setting(name: str, value: object) -> str:
    return f"{SETTING_WORDS.get(name, name.replace('_', ' '))} {f'{value:.3g}' if isinstance(value, float) else value}"


def standing(evidence: Evidence, record: Fit) -> str:
    """Its score beside the reference's on the same rows."""
    side = "behind" if record.gap > 0 else "ahead of"
    place = "level with" if abs(record.gap) < NO_COST else f"{percent(abs(record.gap))} {side}"
    return (
        f"{class_label(record.recipe.model_class)} model {record.name} has {evidence.metric.label} {record.score:.3f} "
        f"on rows that it never saw. That is {place} the reference, which has {record.reference_score:.3f}."
    )


def provenance(evidence: Evidence, record: Fit) -> str:
    """Which search found the model."""
    features = listing([evidence.features[j] for j in record.witness_for])
    if record.origin == "without":
        return f"It is a witness: the best model found that does without {features}."
    if record.origin == "leaning":
        way = WAYS[_way(record)].format(features)
        return f"It is a witness, pushed {way}. The search found it, and has not proved that none goes further."
    if record.origin == "reference":
        return f"It is the reference, as fitted in split {record.recipe.split + 1}."
    rows = f"{record.training_rows:,} of" if record.recipe.size else "all"
    return f"It was sampled: trained in the ordinary way, on {rows} the training rows."
