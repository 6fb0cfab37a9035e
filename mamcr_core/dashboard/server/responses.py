"""Middleware that adds to the page: the browser's cookie, a hint to load Plotly early, and our script."""

from functools import cache
from pathlib import Path

import streamlit
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mamcr_core.dashboard.server.identity import new_cookie
from mamcr_core.outlets.templates import asset

_ASKING_FOR_LESS = (b"accept-encoding", b"range", b"if-none-match", b"if-modified-since")


class PageExtras:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or "text/html" not in HTTPConnection(scope).headers.get("accept", ""):
            await self.app(scope, receive, send)
            return
        response = await whole_response(self.app, scope, receive)
        is_page = response.headers.get("content-type", "").startswith("text/html")
        if is_page and "content-disposition" not in response.headers:
            response.body = bytes(response.body).replace(b"</head>", _additions() + b"</head>", 1)
            response.headers["content-length"] = str(len(response.body))
            if cookie := new_cookie(HTTPConnection(scope)):
                response.headers.append("set-cookie", cookie)
        await response(scope, receive, send)


async def whole_response(app: ASGIApp, scope: Scope, receive: Receive) -> Response:
    """Collects the app's answer to a request, neither compressed nor in part."""
    messages: list[Message] = []

    async def keep(message: Message) -> None:
        messages.append(message)

    headers = [header for header in scope["headers"] if header[0] not in _ASKING_FOR_LESS]
    await app({**scope, "headers": headers}, receive, keep)
    response = Response(b"".join(message.get("body", b"") for message in messages[1:]), messages[0]["status"])
    response.raw_headers = list(messages[0]["headers"])
    return response


@cache
def _additions() -> bytes:
    """Gives the tags that the page's head gains. Without the hint, Plotly would load only once a chart has arrived."""
    scripts = Path(streamlit.__file__).parent.glob("static/static/js/PlotlyChart.*.js")
    preloads = "".join(f'<link rel="modulepreload" href="./static/js/{script.name}">' for script in scripts)
    script = Path(__file__).with_name("page.js").read_text("utf-8") + asset("save_chart.js")
    return f"{preloads}<script>{script}</script>".encode()
