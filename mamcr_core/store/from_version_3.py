"""Format 3 kept sides, segments and weak spots as English words. Each becomes a condition on rows."""

import re
from typing import Any

import numpy as np

from mamcr_core.data.dataset import BLANK
from mamcr_core.rashomon.witnesses import FOREMOST_FEATURES
from mamcr_core.store.from_version_2 import Json, ReadArray

_NUMBER = r"-?\d[\d,]*(?:\.\d+)?(?:e[+-]?\d+)?"
_END = rf"({_NUMBER}|\d{{4}}-\d\d-\d\d(?: [\d:]+)?)"
_INTERVAL = re.compile(rf"(?:(?:over|after) {_END})? ?(?:up to {_END})?")


def from_version_3(saved: Json, array: ReadArray) -> None:
    """Rewrites the JSON of format 3, in place, as that of format 4. What it replaces goes into `superseded`."""
    evidence = saved["evidence"]
    measured, names, old = evidence.get("measured", {}), evidence["features"], _Old(evidence)
    if (means := evidence.get("outcome_means")) and evidence["about"]["familiar_metric"] == "accuracy":
        for split in evidence["splits"]:
            split["familiar_baseline"] = max(*means, 1 - sum(means))
    for axis in evidence.get("axes", ()):
        if axis.get("side"):
            axis["side"] = old.side(old.take(axis, "side"))
    for pair in measured["pairs"]["pairs"] if measured.get("pairs") else ():
        feature, part = pair["other"]
        for side in pair["sides"]:
            words = old.take(side, "part")
            is_rest = words == "anything else"
            where = (
                pair["sides"][0]["where"] | {"is_negated": True} if is_rest else old.condition(names[feature], words)
            )
            old.curves(side, where | {"part": part})
    for split in measured.get("segments") or ():
        split["compared"] = len(split["features"])
        for segment in split["segments"]:
            segment["where"] = old.segment(split["column"], old.take(segment, "label"), is_banded=split["is_banded"])
            for curves in segment["curves"]:
                del curves["part"]
                old.curves(curves, segment["where"])
    if suggestions := measured.get("suggestions"):  # which were the foremost of a wide table was not kept
        suggestions["features"] = list(range(len(names))) if len(names) <= FOREMOST_FEATURES else []
    for spot in measured["weak_spots"]["spots"] if measured.get("weak_spots") else ():
        spot["where"] = old.spot(old.take(spot, "segment"))
    if dataset := (saved.get("rows") or {}).get("dataset"):  # only its words told a row counter from other ids
        dataset["notices"] += [
            {"text": why, "kind": "left_out", "columns": [name], "reason": "row_numbers"}
            for name, why in dataset["ignored"].items()
            if why == "row numbers"
        ]
    if old.taken:
        evidence.setdefault("superseded", {})["words and levels"] = old.taken


class _Old:
    """Reads the words of one format 3 audit."""

    def __init__(self, evidence: Json) -> None:
        self.names, self.taken = evidence["features"], list[Any]()
        self.columns = sorted([*self.names, *evidence["about"]["ignored"]], key=len, reverse=True)
        features = (evidence.get("preprocessing") or {}).get("features", ())
        self.levels = {feature["name"]: feature["levels"] for feature in features}
        self.dates = {feature["name"] for feature in features if feature["is_date"]}

    def take(self, record: Json, key: str) -> Any:
        """Removes a field, and keeps what it held."""
        self.taken.append(record.pop(key))
        return self.taken[-1]

    def curves(self, record: Json, where: Json) -> None:
        """Gives a part's curves their condition. They were centred, so its mean outcome does not make them levels."""
        record["where"] = where
        self.take(record, "levels")

    def side(self, side: Json) -> Json:
        """Gives the condition of an axis, whose cut or codes were kept beside the words."""
        column, is_rest = self.names[side["feature"]], side.get("is_rest", False)
        if side.get("cut") is not None:
            return {"column": column, "above" if is_rest else "up_to": side["cut"]}
        return {"column": column, "values": side["codes"], "labels": _quoted(side["words"]), "is_negated": is_rest}

    def segment(self, column: str, label: str, *, is_banded: bool) -> Json:
        """Gives the condition of a segment, whose label had no quotes."""
        if self.levels.get(column):
            return self._labelled(column, [label])
        if label == BLANK:
            return {"column": column, "is_blank": True}
        return self.condition(column, label) if is_banded or column in self.levels else self._labelled(column, [label])

    def spot(self, words: str) -> list[Json]:
        """Gives the conditions of "a is ..." or of "a is ... and b is ..."."""
        either = "|".join(map(re.escape, self.columns))
        found = re.fullmatch(rf"({either}|.+?) is (.+?)(?: and ({either}|[^“”]+?) is (.+))?", words, re.DOTALL)
        if not found:
            raise ValueError("a weak spot names no column")
        return [self.condition(*each) for each in (found.group(1, 2), found.group(3, 4)) if each[0]]

    def condition(self, column: str, words: str) -> Json:
        """Gives the condition that some words state of a column. Where they state no numbers, they are its label."""
        if words == "blank":
            return {"column": column, "is_blank": True}
        if words and (interval := _INTERVAL.fullmatch(words)):
            is_date = any(re.match(r"\d{4}-", end or "") for end in interval.groups())
            above, up_to = (end and _number(end, is_date=is_date) for end in interval.groups())
            return {"column": column, "above": above, "up_to": up_to, "is_date": is_date}
        if words.startswith("in ") or (column in self.dates and "“" not in words):
            return {"column": column, "labels": [words.removeprefix("in ")], "is_date": True}
        if re.fullmatch(_NUMBER, words):
            return {"column": column, "values": [_number(words, is_date=False)]}
        return self._labelled(column, _quoted(words) or [words])

    def _labelled(self, column: str, labels: list[str]) -> Json:
        levels = self.levels.get(column, [])
        codes = [levels.index(label) for label in labels] if set(labels) <= set(levels) else []
        return {"column": column, "values": codes, "labels": labels}


def _quoted(words: str) -> list[str]:
    return re.findall("“(.*?)”(?=, “| or “|$)", words, re.DOTALL)


def _number(text: str, *, is_date: bool) -> float:
    """Reads a number, or a date as days since 1970."""
    if is_date:
        return float((np.datetime64(text) - np.datetime64(0, "s")) / np.timedelta64(1, "D"))
    return float(text.replace(",", ""))
