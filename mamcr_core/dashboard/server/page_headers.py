"""Middleware that adds headers to the response when a browser asks for a page."""

from functools import cache
from pathlib import Path

import streamlit
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mamcr_core.dashboard.server.identity import new_cookie


class PageHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if cookie := new_cookie(HTTPConnection(scope)):
                    headers.append("set-cookie", cookie)
                for link in _preloads():
                    headers.append("link", link)
            await send(message)

        wants_page = scope["type"] == "http" and "text/html" in HTTPConnection(scope).headers.get("accept", "")
        await self.app(scope, receive, send_with_headers if wants_page else send)


@cache
def _preloads() -> list[str]:
    """The browser would otherwise ask for Plotly's large script only once the first chart has arrived."""
    scripts = Path(streamlit.__file__).parent.glob("static/static/js/PlotlyChart.*.js")
    return [f"<./static/js/{script.name}>; rel=modulepreload" for script in scripts]
