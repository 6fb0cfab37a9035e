"""Who is visiting. A random cookie ties uploads and results to a browser, so a copied address gives nothing away."""

import re
import secrets

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "mamcr_browser"
COOKIE_SECONDS = 90 * 24 * 3600


def browser_id() -> str:
    """Where cookies are blocked, it lasts until the page is reloaded."""
    cookie = st.context.cookies.get(COOKIE)
    return str(cookie) if _is_id(cookie) else st.session_state.setdefault("browser_id", _new_id())


class BrowserCookie:
    """Middleware that gives the cookie to a browser which asks for a page without one."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        if "text/html" not in request.headers.get("accept", "") or _is_id(request.cookies.get(COOKIE)):
            return await self.app(scope, receive, send)
        # Lax, since under Strict a link from another site would arrive without the cookie and replace it.
        cookie = f"{COOKIE}={_new_id()}; Max-Age={COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax"
        if "https" in (scope["scheme"], request.headers.get("x-forwarded-proto")):
            cookie += "; Secure"

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("set-cookie", cookie)
            await send(message)

        return await self.app(scope, receive, send_with_cookie)


def _new_id() -> str:
    return secrets.token_hex(32)


def _is_id(cookie: object) -> bool:
    return isinstance(cookie, str) and re.fullmatch("[0-9a-f]{64}", cookie) is not None
