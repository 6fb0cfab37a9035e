"""Who is visiting. A random cookie ties uploads and results to a browser, so a copied address gives nothing away."""

import re
import secrets

import streamlit as st
from starlette.requests import HTTPConnection

COOKIE = "mamcr_browser"
COOKIE_SECONDS = 90 * 24 * 3600


def browser_id() -> str:
    """Gives the id of this browser. Where cookies are blocked, it lasts until the page is reloaded."""
    cookie = st.context.cookies.get(COOKIE)
    return str(cookie) if _is_id(cookie) else st.session_state.setdefault("browser_id", _new_id())


def new_cookie(request: HTTPConnection) -> str | None:
    """Gives the Set-Cookie header for a browser that has no id yet."""
    if _is_id(request.cookies.get(COOKIE)):
        return None
    secure = "; Secure" if "https" in (request.scope["scheme"], request.headers.get("x-forwarded-proto")) else ""
    # Lax, since under Strict a link from another site would arrive without the cookie and replace it.
    return f"{COOKIE}={_new_id()}; Max-Age={COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax{secure}"


def _new_id() -> str:
    return secrets.token_hex(32)


def _is_id(cookie: object) -> bool:
    return isinstance(cookie, str) and re.fullmatch("[0-9a-f]{64}", cookie) is not None
