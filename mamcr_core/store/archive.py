"""Saved audits: a ZIP of JSON and NumPy arrays, with no pickle. docs/saved-audits.md describes the format.

The JSON mirrors the dataclasses that `Saved` reaches. A new field with a default needs no new version; any other
change to them needs a step in migrations.py, and a file of the old version among the tests' fixtures.
"""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from mamcr_core.data.dataset import Dataset
from mamcr_core.data.limits import MAX_BYTES, MEGABYTE
from mamcr_core.errors import InputError
from mamcr_core.evaluation.plan import Plan
from mamcr_core.explainers.registry import EXPLAINERS
from mamcr_core.findings.evidence import Evidence
from mamcr_core.findings.view import Findings, Lens
from mamcr_core.outlets.report import report_sections
from mamcr_core.store.migrations import VERSION, migrated

FORMAT = "mamcr-audit"
MAX_UNPACKED_BYTES = 1000 * MEGABYTE
MAX_JSON_BYTES = 200 * MEGABYTE
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError,
    ValueError, TypeError, LookupError, AttributeError, ArithmeticError, msgspec.ValidationError,
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class SavedRows:
    dataset: Dataset
    plan: Plan
    own: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Saved:
    evidence: Evidence
    lens: Lens
    rows: SavedRows | None = None


def pack(saved: Saved) -> bytes:
    """The same audit always gives the same bytes."""
    members = {"format.json": json.dumps({"format": FORMAT, "version": VERSION}).encode()}

    def add_array(array: np.ndarray | np.generic) -> Any:
        if isinstance(array, np.generic):
            return array.item()
        name, buffer = f"arrays/{len(members)}.npy", io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        members[name] = buffer.getvalue()
        return name

    members["audit.json"] = json.dumps(msgspec.to_builtins(saved, enc_hook=add_array)).encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=3)
    # Never write what `read` would refuse.
    _check_size(len(members["audit.json"]), MAX_JSON_BYTES)
    _check_size(sum(map(len, members.values())), MAX_UNPACKED_BYTES)
    _check_size(packed.tell(), MAX_BYTES)
    return packed.getvalue()


def read(source: Path | bytes) -> Saved:
    if isinstance(source, Path) and not source.is_file():
        raise InputError(f"There is no file {source}.")
    _check_size(source.stat().st_size if isinstance(source, Path) else len(source), MAX_BYTES)
    try:
        with zipfile.ZipFile(source if isinstance(source, Path) else io.BytesIO(source)) as archive:
            return _unpack(archive)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"This file is damaged, or is not a saved audit ({str(error)[:200]}).") from error


def _unpack(archive: zipfile.ZipFile) -> Saved:
    unread = MAX_UNPACKED_BYTES
    _check_size(sum(member.file_size for member in archive.infolist()), unread)

    def content(name: str, limit: int = MAX_UNPACKED_BYTES) -> bytes:
        nonlocal unread  # counted as read, since the JSON could name one member many times
        size = archive.getinfo(name).file_size
        _check_size(size, min(limit, unread))
        unread -= size
        with archive.open(name) as member:
            return member.read(size + 1)  # no more than it declares, and to its end, where the checksum is tested

    def array(name: Any) -> np.ndarray:
        if isinstance(name, np.ndarray):  # one that a migration made
            return name
        return np.lib.format.read_array(io.BytesIO(content(name)), allow_pickle=False)

    header = json.loads(content("format.json", MEGABYTE))
    if header["format"] != FORMAT or header["version"] < 1:
        raise ValueError("its format is another")
    if header["version"] > VERSION:
        raise InputError(
            f"This audit was saved by a newer MAMCR (format {header['version']}; this one reads up to {VERSION}). "
            "Upgrade MAMCR to open it."
        )
    saved = msgspec.convert(
        migrated(json.loads(content("audit.json", MAX_JSON_BYTES)), header["version"], array),
        Saved,
        dec_hook=lambda _, name: array(name),
    )
    _check_consistent(saved)
    return saved


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"This saved audit is too large: {size // MEGABYTE:,} MB where {limit // MEGABYTE:,} MB are allowed."
        )


def _check_consistent(saved: Saved) -> None:
    """So that a file whose parts do not fit fails here, with a message, and not later on some page."""
    evidence, rows = saved.evidence, saved.rows
    if unknown := set(evidence.explainers) - set(EXPLAINERS):
        raise InputError(f"This audit uses the explainer {min(unknown)!r}, from a newer MAMCR. Upgrade to open it.")
    for models in (evidence.models, evidence.fresh, *([evidence.own_model.model] if evidence.own_model else [])):
        if (
            models.raw.shape != (len(models), len(evidence.explainers), len(evidence.features))
            or models.raw.dtype != float
        ):
            raise ValueError("its importances do not fit its models")
        points = sum(len(axis.labels) for axis in evidence.axes)
        if models.effects is not None and models.effects.shape != (len(models), points, len(evidence.effect_outputs)):
            raise ValueError("its effects do not fit its models")
        if any(not 0 <= record.recipe.split < len(evidence.splits) for record in models.records):
            raise ValueError("a model names a split that is not there")
    if rows is not None:
        count = len(rows.dataset.target)
        dataset, plan = rows.dataset, rows.plan
        roles = [role.values for role in (dataset.weights, dataset.entities, dataset.scores, *dataset.times) if role]
        by_row = [dataset.source_rows, *roles, *([] if plan.units is None else [plan.units])]
        drawn = [part for split in plan.splits for fold in split for part in (fold.training, fold.held_out)]
        fits = dataset.values.shape == (count, len(evidence.features)) and len(plan.splits) == len(evidence.splits)
        if (
            not fits
            or (rows.own is not None and len(rows.own) != count)
            or any(each.shape != (count,) for each in by_row)
            or any(part.min() < 0 or part.max() >= count for part in drawn)
        ):
            raise ValueError("its rows do not fit its features and splits")
    report_sections(Findings(evidence, saved.lens))
