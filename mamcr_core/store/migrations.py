"""Brings the JSON of an earlier format up to today's, one version at a time."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


def _from_version_1(saved: Json) -> None:
    evidence = saved["evidence"]
    about = evidence["about"]
    about["options"] = {name: about.pop(name) for name in ("engine", "preset", "skater_method")}
    evidence["measured"] = {name: kept for name in ("inclusion", "protected") if (kept := evidence.pop(name, None))}
    for holder in (about, *([saved["rows"]["dataset"]] if saved.get("rows") else [])):
        holder["notices"] = [
            {"text": text, "severity": "caution" if text.startswith("Possible leak") else "remark"}
            for text in holder["notices"]
        ]


_STEPS: list[Callable[[Json], None]] = [_from_version_1]
VERSION = len(_STEPS) + 1


def migrated(saved: Json, version: int) -> Json:
    for step in _STEPS[version - 1 :]:
        step(saved)
    return saved
