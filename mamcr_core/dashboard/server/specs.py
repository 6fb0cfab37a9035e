"""What the dashboard knows of a spec: whether it is a public sample's, and its title."""

import threading

from mamcr_core.data.samples import SAMPLES, load_sample
from mamcr_core.data.table import Table
from mamcr_core.run.spec import AuditSpec, Brought

FIRST_SAMPLE = "compas"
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
    return next((key for key in SAMPLES if _sample_tables.get(key) is table), None)


def sample_of(spec: AuditSpec | None) -> str | None:
    """The sample's key, where the spec holds nothing that was uploaded."""
    return sample_holding(spec.table) if spec and spec.brought == Brought() else None


def is_default(spec: AuditSpec | None) -> bool:
    sample = sample_of(spec)
    return sample is not None and spec == sample_spec(sample)


def title_of(spec: AuditSpec) -> str:
    model = spec.brought.model
    return f"{spec.table.name} with {model.name}" if model else spec.table.name
