"""Results of tasks on disk, as MessagePack with a checksum. Whatever goes wrong, a task is just computed again."""

import hashlib
import logging
import os
import shutil
import sqlite3
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import diskcache
import msgspec
from diskcache.core import MODE_RAW
from platformdirs import user_cache_path

from mamcr_core.paths import APP_ROOT, INSTALLED

FOLDER_PREFIX, VISITOR_PREFIX = "results-", "visitor-"
FOLDERS_KEPT = 100
FOLDER_BYTES = 200_000_000
_TROUBLE = (sqlite3.Error, OSError, ValueError, TypeError, KeyError, diskcache.Timeout)
_log = logging.getLogger(__name__)


class _NoPickle(diskcache.Disk):
    """Stores raw bytes only. diskcache would unpickle what it reads, so whoever could write there could run code."""

    def store(self, value: bytes, read: bool, key: Any = None) -> tuple[int, int, None, bytes]:
        return 0, MODE_RAW, None, value

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> bytes:
        return value if mode == MODE_RAW and isinstance(value, bytes) else b""

    def remove(self, file_path: str) -> None:
        """Does nothing. Values lie in the database itself, so a file name found there is not ours to delete."""


def cache_root() -> Path:
    """Gives the folder that holds every cache."""
    default = user_cache_path("mamcr") if INSTALLED else APP_ROOT / "cache"
    # diskcache expands ~ and variables, and would otherwise write to another folder than we guard and remove.
    return Path(os.path.expandvars(os.environ.get("MAMCR_CACHE_DIR") or default)).expanduser()


def visitor_scope(browser: str) -> str:
    """Gives the scope under which one browser's uploads are cached."""
    return VISITOR_PREFIX + browser


def folder_of(scope: str) -> Path:
    """Gives the folder of one scope's cache."""
    prefix = VISITOR_PREFIX if scope.startswith(VISITOR_PREFIX) else FOLDER_PREFIX
    return cache_root() / (prefix + hashlib.sha256(scope.encode()).hexdigest()[:32])


def forget(scope: str) -> None:
    """Removes all that was cached under a scope. Each has a folder, since SQLite keeps the bytes of deleted rows."""
    shutil.rmtree(folder_of(scope), ignore_errors=True)


def expire_visitors(idle_seconds: float, present: Iterable[str]) -> None:
    """Removes the folders of visitors that have been idle for so long, but for those of the scopes present."""
    for folder in set(cache_root().glob(VISITOR_PREFIX + "?" * 32)) - set(map(folder_of, present)):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime >= idle_seconds:
                shutil.rmtree(folder)


class Cache:
    """The cached results of one scope, which names their table or upload. A scope of None caches nothing."""

    def __init__(self, scope: str | None) -> None:
        self._store: diskcache.Cache | None = None
        self._scope = scope
        if scope is not None:
            try:
                self._store = _open(folder_of(scope))
            except _TROUBLE as error:
                self._give_up(error)

    def get(self, key: str) -> Any:
        """Gives the value under a key, or None if it is absent or damaged."""
        if self._store is None:
            return None
        try:
            stored = self._store.get(_digest(key.encode()).hex(), b"")
        except _TROUBLE as error:
            self._give_up(error)
            return None
        checksum, payload = stored[:32], stored[32:]
        return msgspec.msgpack.decode(payload) if checksum == _digest(key.encode() + payload) else None

    def set(self, key: str, value: Any) -> None:
        self.set_all({key: value})

    def set_all(self, values: Mapping[str, Any]) -> None:
        """Stores several values in one transaction, which takes about as long as one value."""
        if self._store is None:
            return
        try:
            with self._store.transact():
                for key, value in values.items():
                    payload = msgspec.msgpack.encode(value)
                    self._store.set(_digest(key.encode()).hex(), _digest(key.encode() + payload) + payload)
        except _TROUBLE as error:
            self._give_up(error)

    def close(self) -> None:
        store, self._store = self._store, None
        if store is not None:
            with suppress(*_TROUBLE):
                store.close()

    def _give_up(self, error: Exception) -> None:
        _log.warning("The cache cannot be used (%s), so results are computed afresh.", error)
        self.close()
        if self._scope is not None and not isinstance(error, OSError | diskcache.Timeout):
            forget(self._scope)  # damaged: the next run starts a sound one


def _open(folder: Path) -> diskcache.Cache:
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    os.utime(folder)
    by_age = sorted(folder.parent.glob(FOLDER_PREFIX + "?" * 32), key=lambda path: path.stat().st_mtime)
    for old in by_age[:-FOLDERS_KEPT]:
        shutil.rmtree(old, ignore_errors=True)
    # No waiting for the disk: a write torn by a power cut fails its checksum.
    return diskcache.Cache(str(folder), timeout=2, disk=_NoPickle, size_limit=FOLDER_BYTES, sqlite_synchronous=0)


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()
