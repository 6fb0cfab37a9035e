"""Brings the JSON of an earlier format up to today's, one version at a time."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import starmap

import numpy as np

from mamcr_core.catalogue.saving import EARLIER_RELEASE, RANDOM_SPLIT
from mamcr_core.data.dataset import BLANK, Dataset, Feature
from mamcr_core.evaluation.metrics import METRICS
from mamcr_core.evaluation.profiles import Profile, learn_profiles
from mamcr_core.findings.evidence import Evidence
from mamcr_core.store.from_version_2 import ERRORS_A_SIDE, Json, ReadArray, from_version_2
from mamcr_core.store.from_version_3 import from_version_3


def _from_version_1(saved: Json, array: ReadArray) -> None:
    """Rewrites the JSON of format 1, in place, as that of format 2."""
    evidence, rows = saved["evidence"], saved.get("rows")
    about, splits = evidence["about"], evidence["splits"]
    about["options"] = {name: about.pop(name) for name in ("engine", "preset", "skater_method")}
    about |= {"split_by": "row", "split_sentence": RANDOM_SPLIT, "weight": None, "familiar_metric": None}
    evidence["measured"] = {name: kept for name in ("inclusion", "protected") if (kept := evidence.pop(name, None))}
    for holder in (about, *([rows["dataset"]] if rows else [])):
        holder["notices"] = [
            {"text": text, "severity": "caution" if text.startswith("Possible leak") else "remark"}
            for text in holder["notices"]
        ]
    about["notices"].append({"text": EARLIER_RELEASE, "severity": "caution"})

    records = {record["name"]: record for record in evidence["models"]["records"]}
    for record in records.values():
        if len(splits) > 1 and record["origin"] in ("without", "leaning"):
            record["split_score"] = math.nan
    reference, sign = splits[0]["reference_score"], METRICS[about["metric"]].sign
    for omission in evidence.get("omissions", ()):
        witness, reach = records[omission["witness"]], ERRORS_A_SIDE * omission["error"]
        gap = witness["gap"]
        omission |= {"gap": gap, "low": gap - reach, "high": gap + reach, "beats_baseline": witness["beats_baseline"]}
        if len(splits) > 1:
            witness["split_score"] = reference - sign * omission["split_gaps"][0] * abs(reference)
    if rows:
        every = np.arange(len(array(rows["dataset"]["target"])))
        folds = [{"training": np.setdiff1d(every, array(part)), "held_out": part} for part in rows.pop("held_out")]
        rows["plan"] = {"by": "row", "units": None, "splits": [[fold] for fold in folds]}


_STEPS: list[Callable[[Json, ReadArray], None]] = [_from_version_1, from_version_2, from_version_3]
VERSION = len(_STEPS) + 1


def migrated(saved: Json, version: int, array: ReadArray) -> Json:
    """Gives the JSON of a file of this version in today's format."""
    for step in _STEPS[version - 1 :]:
        step(saved, array)
    return saved


def with_profiles(evidence: Evidence, dataset: Dataset | None) -> Evidence:
    """Adds the columns' profiles where a file has none. Without rows, they say only which cells the table never had."""
    shared = evidence.preprocessing
    if shared is None or shared.profiles:
        return evidence

    def never_had(j: int, feature: Feature) -> Profile:
        if feature.is_category:
            has_blanks = bool(feature.dummies) or BLANK in feature.levels
        else:
            has_blanks = shared.numbers[j].flags_blanks
        had = {"blank": has_blanks, "unread": False, "new labels": len(feature.rare) > len(feature.common)}
        return Profile({kind: 0.0 for kind, is_usual in had.items() if not is_usual})

    profiles = learn_profiles(dataset, shared.cuts) if dataset else starmap(never_had, enumerate(shared.features))
    return replace(evidence, preprocessing=replace(shared, profiles=tuple(profiles)))
