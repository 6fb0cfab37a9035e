"""The workspaces of all visitors, bounded in time and in memory."""

import threading
import time

from mamcr_core.dashboard.server import environment
from mamcr_core.dashboard.server.workspace import Workspace
from mamcr_core.errors import InputError
from mamcr_core.run.execution import cache

MOST_VISITORS = 1000


class Visitors:
    def __init__(self) -> None:
        self._workspaces: dict[str, Workspace] = {}
        self._lock = threading.Lock()

    def workspace(self, browser: str) -> Workspace:
        with self._lock:
            if browser not in self._workspaces:
                self._workspaces[browser] = Workspace(browser)
            self._workspaces[browser].last_seen = time.monotonic()
            return self._workspaces[browser]

    def may_fetch(self, browser: str | None, digest: bytes) -> bool:
        """Tells whether this browser made the download that has this hash."""
        with self._lock:
            return browser in self._workspaces and digest in self._workspaces[browser].downloads

    def check_room(self, more_bytes: int = 0) -> None:
        """Refuses new work on a full server, rather than drop somebody's results for it."""
        with self._lock:
            workspaces = list(self._workspaces.values())
        if sum(workspace.held_bytes for workspace in workspaces) + more_bytes > environment.memory_bytes():
            raise InputError(
                "The server holds as many tables and results as it may. Remove tables that you no longer need on the "
                "Data page, or ask whoever runs it to raise MAMCR_MEMORY_MB."
            )

    def expire(self, idle_seconds: float) -> None:
        """Forgets those who have been away this long, and the surplus of those who hold nothing of their own."""
        with self._lock:
            by_age = sorted(self._workspaces.items(), key=lambda item: item[1].last_seen)
            surplus, now = len(by_age) - MOST_VISITORS, time.monotonic()
            leaving = [
                self._workspaces.pop(browser)
                for position, (browser, workspace) in enumerate(by_age)
                if now - workspace.last_seen >= idle_seconds or (position < surplus and not workspace.held_bytes)
            ]
        for workspace in leaving:
            workspace.forget()

    def expire_caches(self, idle_seconds: float) -> None:
        """Removes the folders that a killed server left behind."""
        with self._lock:
            scopes = [workspace.cache_scope for workspace in self._workspaces.values()]
        cache.expire_visitors(idle_seconds, scopes)


VISITORS = Visitors()
