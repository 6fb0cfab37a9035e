"""What the dashboard knows of a spec: whether it is a public sample's, and its title."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mamcr_core.data.samples import SAMPLES, load_sample
from mamcr_core.data.table import Table
from mamcr_core.explainers.registry import DEFAULT_EXPLAINERS
from mamcr_core.options import Record, options_of
from mamcr_core.run.spec import AuditSpec, Brought

CHANGES_IN_A_TITLE = 2
_sample_tables: dict[str, Table] = {}
_loading = threading.Lock()  # tables are told apart by identity, so each is read once


def sample_table(key: str) -> Table:
    with _loading:
        if key not in _sample_tables:
            _sample_tables[key] = load_sample(key)
        return _sample_tables[key]


def sample_spec(key: str) -> AuditSpec:
    return AuditSpec(sample_table(key), SAMPLES[key].choices)


def sample_holding(table: Table) -> str | None:
    """Gives the key of the sample whose table this is, if it is one."""
    return next((key for key in SAMPLES if _sample_tables.get(key) is table), None)


def sample_of(spec: AuditSpec | None) -> str | None:
    """Gives the sample's key, where the spec holds nothing that was uploaded."""
    return sample_holding(spec.table) if spec and spec.brought == Brought() else None


def is_default(spec: AuditSpec | None) -> bool:
    """Tells whether this is a sample with its default choices and settings."""
    sample = sample_of(spec)
    return sample is not None and spec == sample_spec(sample)


def but_for_explainers(spec: AuditSpec) -> AuditSpec:
    """Gives the spec without its further explainers, since ticking one does not make an audit another."""
    is_more = set(spec.settings.explainers) > set(DEFAULT_EXPLAINERS)
    return spec.with_settings(explainers=DEFAULT_EXPLAINERS) if is_more else spec


def title_of(spec: AuditSpec, others: Sequence[AuditSpec]) -> str:
    """Gives the table's name, with what sets this audit apart from the others of that name."""
    name, sample = spec.table.name, sample_holding(spec.table)
    if spec.brought.model:
        return f"{name} with {spec.brought.model.name}"
    namesakes = [sample_spec(sample)] if sample else [other for other in others if other.table.name == name]
    changes = []
    for position, record in enumerate(_records(spec)):
        for key, declared in options_of(type(record)).items():
            value = getattr(record, key)
            if any(getattr(_records(other)[position], key) != value for other in namesakes):
                changes.append(f"{declared.label}: {declared.in_words(_titled(value, spec.table))}")
    return f"{name} ({'; '.join(changes[:CHANGES_IN_A_TITLE])})" if changes else name


def _titled(value: Any, table: Table) -> Any:
    """Gives an option's value with a sample's readable titles in place of its columns' names."""
    if isinstance(value, tuple):
        return tuple(_titled(part, table) for part in value)
    return table.titles.get(value, value) if isinstance(value, str) else value


def _records(spec: AuditSpec) -> tuple[Record, ...]:
    return replace(spec.table.asked, sheet=spec.table.options.sheet), spec.choices, spec.settings
