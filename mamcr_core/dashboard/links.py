"""A view as the query of an address. That of a sample holds every setting; any other holds nothing of the data."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any, TypeVar

from mamcr_core.dashboard.server.specs import (
    sample_of,
    sample_spec,
)
from mamcr_core.dashboard.server.workspace import Entry, View
from mamcr_core.data.choices import Choices
from mamcr_core.data.samples import SAMPLES
from mamcr_core.errors import InputError
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.findings.lens import Lens
from mamcr_core.options import options_of
from mamcr_core.run.settings import Settings
from mamcr_core.run.spec import AuditSpec

Linked = TypeVar("Linked", Choices, Settings)
SWITCHES = ("tab", "by_class", "all_features")  # the details of a view that suit any audit
_OF_THE_OVERVIEW = ("story", "first", "second", "swap", "disputed")
_FILTERS = ("without", "within", "of_class")
_DETAILS = (
    *SWITCHES,
    "table",
    "row",
    "new_row",
    "model",
    "challengers",
    "columns",
    "held",
    "class",
    "rises",
    "falls",
    "by",
    *_OF_THE_OVERVIEW,
    *_FILTERS,
)
_NUMBERS = tuple(options_of(Lens))


def to_query(view: View, entry: Entry) -> dict[str, str]:
    """Writes a view as the query of an address."""
    spec = entry.latest_spec
    if spec and (sample := sample_of(spec)):
        default = sample_spec(sample)
        query = {
            "sample": sample,
            "choices": _differences(spec.choices, default.choices),
            "settings": _differences(spec.settings, default.settings),
        }
    else:
        query = {"audit": entry.key}
    usual = spec.settings.first_lens if spec else None
    for name in _NUMBERS:
        if getattr(view.lens, name) != getattr(usual, name, None):
            query[name] = f"{getattr(view.lens, name):.10g}"
    query["explainers"] = ",".join(view.lens.explainers or ())
    query["feature"] = "" if view.highlight is None else str(view.highlight)
    query |= {name: view.details.get(name, "") for name in _DETAILS}
    return {name: value for name, value in query.items() if value}


def spec_in(query: Mapping[str, str]) -> AuditSpec:
    """Reads a sample and its settings from a query."""
    if query["sample"] not in SAMPLES:
        raise InputError(f"There is no sample {query['sample']!r}.")
    spec = sample_spec(query["sample"])
    return replace(
        spec,
        choices=_changed(spec.choices, query.get("choices")),
        settings=_changed(spec.settings, query.get("settings")),
    )


def view_in(query: Mapping[str, str], key: str, usual: Lens) -> View:
    """Reads the view of the entry `key` from a query. `usual` gives whatever the query leaves out."""
    try:
        numbers: dict[str, Any] = {name: float(query[name]) for name in _NUMBERS if name in query}
        highlight = int(query["feature"]) if "feature" in query else None
    except ValueError as error:
        raise InputError("One of its numbers is not a number.") from error
    named = options_of(Settings)["explainers"].tidy(filter(None, query.get("explainers", "").split(",")))
    ticked = tuple(name for name in EXPLAINERS if name in named)
    details = {name: query[name] for name in _DETAILS if name in query}
    return View(key, replace(usual, explainers=ticked or usual.explainers, **numbers), highlight, details)


def _differences(record: Linked, default: Linked) -> str:
    usual = asdict(default)
    changed = {name: value for name, value in asdict(record).items() if value != usual[name]}
    return json.dumps(changed, separators=(",", ":")) if changed else ""


def _changed(default: Linked, differences: str | None) -> Linked:
    try:
        return replace(default, **json.loads(differences or "{}"))
    except (json.JSONDecodeError, TypeError, AttributeError, RecursionError) as error:
        raise InputError("Its settings cannot be read; it may have been cut short.") from error
