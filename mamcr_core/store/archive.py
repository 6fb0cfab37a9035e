"""Saved audits: a ZIP of JSON and NumPy arrays, with no pickle. docs/saved-audits.md describes the format.

The JSON mirrors the dataclasses that `Saved` reaches. A new field with a default needs no new version; any other
change to them needs a step in migrations.py, and a file of the old version among the tests' fixtures.
"""

import base64
import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from mamcr_core.catalogue import saving as say
from mamcr_core.data.dataset import Dataset
from mamcr_core.data.limits import MAX_BYTES, MEGABYTE
from mamcr_core.errors import InputError
from mamcr_core.evaluation.plan import Plan
from mamcr_core.findings.evidence import Evidence
from mamcr_core.findings.lens import Lens
from mamcr_core.notices import Notice
from mamcr_core.questions.registry import MEASUREMENTS
from mamcr_core.rashomon.fit import Fit
from mamcr_core.store.consistency import check_evidence, check_rows
from mamcr_core.store.migrations import VERSION, migrated, with_profiles

FORMAT = "mamcr-audit"
MAX_UNPACKED_BYTES = 1000 * MEGABYTE
MAX_JSON_BYTES = 200 * MEGABYTE
MODEL_BYTES = 20 * MEGABYTE
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError,
    ValueError, TypeError, LookupError, AttributeError, ArithmeticError, msgspec.ValidationError,
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class SavedRows:
    dataset: Dataset
    plan: Plan
    own: np.ndarray | None = None
    ids: dict[str, np.ndarray] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Saved:
    evidence: Evidence
    lens: Lens
    rows: SavedRows | None = None


def pack(saved: Saved, further: Sequence[Fit] = ()) -> bytes:
    """Gives a saved audit's bytes, which are the same for the same audit.

    `further` are the fits that have a name but were not explained.
    """
    saved = replace(saved, evidence=replace(saved.evidence, measured=dict(sorted(saved.evidence.measured.items()))))
    saved, kept = _with_room_for_models(saved, further)
    members = {"format.json": json.dumps({"format": FORMAT, "version": VERSION}).encode()}

    def add_array(array: np.ndarray | np.generic) -> Any:
        if isinstance(array, np.generic):
            return array.item()
        name, buffer = f"arrays/{len(members)}.npy", io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        members[name] = buffer.getvalue()
        return name

    def as_text(model: bytes) -> str:
        return base64.b64encode(model).decode() if model in kept else ""

    plain = msgspec.to_builtins(saved, enc_hook=add_array, builtin_types=(bytes,), str_keys=True)
    members["audit.json"] = json.dumps(plain, default=as_text).encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=3)
    # Never write what `read` would refuse.
    _check_size(len(members["audit.json"]), MAX_JSON_BYTES)
    _check_size(sum(map(len, members.values())), MAX_UNPACKED_BYTES)
    _check_size(packed.tell(), MAX_BYTES)
    return packed.getvalue()


def _with_room_for_models(saved: Saved, further: Sequence[Fit]) -> tuple[Saved, set[bytes]]:
    """Picks the models to keep, and adds a notice if that is not all. Other folds' models are kept only with rows."""
    evidence, records = saved.evidence, saved.evidence.models.records
    starts = {path.start for path in evidence.paths}
    searched = [*evidence.references, *(fit for fit in records if not fit.is_sampled or fit.name in starts), *further]
    other_folds = [model for fit in records for model in fit.models] if saved.rows else []
    wanted = list(dict.fromkeys(filter(None, [*(fit.stored for fit in (*searched, *records)), *other_folds])))
    fitting = int((np.cumsum([len(model) for model in wanted]) <= MODEL_BYTES).sum())
    if fitting < len(wanted):
        notice = Notice(say.models_left_out(len(wanted) - fitting, len(wanted)))
        evidence = replace(evidence, about=replace(evidence.about, notices=(*evidence.about.notices, notice)))
    return replace(saved, evidence=evidence), set(wanted[:fitting])


def read(source: Path | bytes) -> Saved:
    """Opens a saved audit of any format so far, or says why the file is refused."""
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

    def typed(plain: Any, kind: Any) -> Any:
        return msgspec.convert(plain, kind, dec_hook=lambda _, name: array(name), str_keys=True)

    saved = typed(migrated(json.loads(content("audit.json", MAX_JSON_BYTES)), header["version"], array), Saved)
    measured = saved.evidence.measured
    measured |= {each.name: typed(measured[each.name], each.kind) for each in MEASUREMENTS if each.name in measured}
    check_evidence(saved.evidence, saved.lens)
    if saved.rows:
        check_rows(saved.evidence, saved.rows.dataset, saved.rows.plan, saved.rows.own, saved.rows.ids)
    return replace(saved, evidence=with_profiles(saved.evidence, saved.rows.dataset if saved.rows else None))


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"This saved audit is too large: {size // MEGABYTE:,} MB where {limit // MEGABYTE:,} MB are allowed."
        )
