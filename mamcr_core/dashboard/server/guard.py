"""Who may ask the server for what: only under its own names, and a download only from the browser that made it."""

import hashlib
import logging
from collections.abc import Callable
from typing import TYPE_CHECKING

from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import config

from mamcr_core.dashboard.server.identity import COOKIE
from mamcr_core.dashboard.server.responses import whole_response
from mamcr_core.errors import InputError

if TYPE_CHECKING:  # the server starts before the engine is imported
    from mamcr_core.dashboard.server.workspace import Workspace


def known_hosts_only(app: ASGIApp) -> ASGIApp:
    """Refuses any request for a host outside `server.allowedHosts`. Streamlit itself checks only its WebSocket."""
    return TrustedHostMiddleware(app, config.get_option("server.allowedHosts") or ["*"], www_redirect=False)


def fetchable(workspace: "Workspace", content: Callable[[], str | bytes], refusals: list[str]) -> Callable[[], bytes]:
    """Wraps a download's content so that only this browser may fetch it, until its workspace is emptied.

    The message of any refusal joins `refusals`.
    """
    forgotten = workspace.forgotten

    def make() -> bytes:
        try:
            made = "" if forgotten.is_set() else content()
            if forgotten.is_set():
                raise InputError("That file was not made, since its audit has been forgotten.")
        except InputError as error:
            refusals.append(str(error))
            raise
        file = made.encode() if isinstance(made, str) else made
        workspace.downloads.append(hashlib.sha256(file).digest())
        return file

    return make


def log_no_refusals() -> None:
    """Stops Streamlit from logging a traceback for a download that we refused on purpose."""

    def is_unexpected(record: logging.LogRecord) -> bool:
        return not (record.exc_info and record.exc_info[1] and isinstance(record.exc_info[1].__cause__, InputError))

    logging.getLogger("streamlit.runtime.backend_operation_handler").addFilter(is_unexpected)


class OwnDownloadsOnly:
    """Middleware that gives a download only to the browser that made it.

    Streamlit gives it to anyone with its address.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith(_media_path()):
            await self.app(scope, receive, send)
            return
        from mamcr_core.catalogue.app import NO_SUCH_DOWNLOAD
        from mamcr_core.dashboard.server.visitors import VISITORS

        response = await whole_response(self.app, scope, receive)
        if not VISITORS.may_fetch(HTTPConnection(scope).cookies.get(COOKIE), hashlib.sha256(response.body).digest()):
            response = PlainTextResponse(NO_SUCH_DOWNLOAD, 404)
        response.headers["cache-control"] = "no-store"
        await response(scope, receive, send)


def _media_path() -> str:
    return "/".join(["", *filter(None, [config.get_option("server.baseUrlPath").strip("/")]), "media/"])
