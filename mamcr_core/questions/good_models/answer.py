"""The models of an audit, in words and as data frames."""

import json
from functools import partial

import numpy as np
import pandas as pd

from mamcr_core.findings.evidence import Evidence, ModelRecord
from mamcr_core.findings.view import Findings
from mamcr_core.findings.wording import NO_COST
from mamcr_core.models.registry import class_label
from mamcr_core.rashomon.leaning import SEARCHES
from mamcr_core.rashomon.membership import is_member
from mamcr_core.run.what_if import Using, class_recipes
from mamcr_core.text import listing, percent

SETTING_WORDS = {"C": "inverse penalty", "alpha": "penalty"}


def models(findings: Findings) -> pd.DataFrame:
    return pd.DataFrame(
        map(partial(_row, findings.evidence), findings.evidence.models.records, findings.members.tolist())
    )


def _row(evidence: Evidence, record: ModelRecord, member: bool) -> dict[str, object]:
    recipe = record.recipe
    split = evidence.splits[recipe.split]
    return {
        "model": record.name,
        "model_class": recipe.model_class,
        "origin": record.origin,
        "score": record.score,
        "gap": record.gap,
        "member": member,
        "reference_score": split.reference_score if record.split_score is None else evidence.reference_score,
        "split": recipe.split + 1,
        "training_rows": evidence.training_rows(record),
        "settings": json.dumps(recipe.settings),
        "without": evidence.names(recipe.without),
        "leans_on": evidence.names(record.witness_for if record.origin == "leaning" else ()),
    }


def good_models(findings: Findings, *, without: tuple[int, ...] = (), within: float | None = None) -> pd.DataFrame:
    """Members, best first, that were fitted without these features and whose gap is at most `within`."""
    evidence = findings.evidence
    lacks = np.array([set(without) <= set(record.recipe.without) for record in evidence.models.records], bool)
    near = is_member(evidence.models.column("gap"), True, findings.epsilon if within is None else within)
    return models(findings)[findings.members & lacks & near].sort_values("gap", kind="stable", ignore_index=True)


def as_good_model(findings: Findings, found: Using, within: float | None) -> pd.DataFrame:
    """A model that was searched for afterwards, as a row of `models` if it is good, and otherwise as none."""
    evidence, widest = findings.evidence, findings.epsilon if within is None else min(within, findings.epsilon)
    recipe = class_recipes(evidence)[found.model_class][0]
    recipe = recipe.dropping(*(j for j, name in enumerate(evidence.features) if name not in found.features))
    record = ModelRecord(found.name, "without", recipe, found.score, found.gap, True, split_score=np.nan)
    return pd.DataFrame([_row(evidence, record, True)]).head(int(is_member(found.gap, found.beats_baseline, widest)))


def in_words(listed: pd.DataFrame) -> pd.DataFrame:
    """Rows of `models`, with classes and settings as a reader would name them."""
    return listed.assign(
        model_class=listed.model_class.map(class_label),
        settings=[", ".join(_setting(*item) for item in json.loads(each).items()) for each in listed.settings],
    )


def _setting(name: str, value: object) -> str:
    return f"{SETTING_WORDS.get(name, name.replace('_', ' '))} {f'{value:.3g}' if isinstance(value, float) else value}"


def standing(evidence: Evidence, record: ModelRecord) -> str:
    """Its score beside the reference's on the same rows."""
    pooled = record.split_score is not None or len(evidence.splits) == 1
    reference = evidence.reference_score if pooled else evidence.splits[record.recipe.split].reference_score
    side = "behind" if record.gap > 0 else "ahead of"
    place = "level with" if abs(record.gap) < NO_COST else f"{percent(abs(record.gap))} {side}"
    rows = "held-out rows" if pooled else f"the held-out rows of split {record.recipe.split + 1}"
    overall = "" if pooled else f" (and {evidence.reference_score:.3f} over all {len(evidence.splits)} splits)"
    return (
        f"{class_label(record.recipe.model_class)} model {record.name} has {evidence.metric.label} {record.score:.3f} "
        f"on {rows}. That is {place} the reference, which has {reference:.3f} there{overall}."
    )


def provenance(evidence: Evidence, record: ModelRecord) -> str:
    """Which search found the model."""
    features = listing([evidence.features[j] for j in record.witness_for])
    if record.origin == "without":
        return f"It is a witness: the best model found that does without {features}."
    if record.origin == "leaning":
        return f"It is a witness, pushed to rely on {features}: {search_used(record)}."
    if record.origin == "reference":
        return f"It is the reference of split {record.recipe.split + 1}."
    rows = f"{evidence.training_rows(record):,} of" if record.recipe.size else "all"
    return f"It was sampled: trained in the ordinary way, on {rows} the training rows."


def search_used(record: ModelRecord) -> str | None:
    """How a `leaning` witness was found, in words."""
    if record.origin != "leaning":
        return None
    return SEARCHES["coefficients" if record.recipe.leaning else "drop"]
