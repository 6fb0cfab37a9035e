"""The dashboard: `streamlit run app.py`, or `mamcr`."""

import streamlit as st
from starlette.middleware import Middleware

from mamcr_core.dashboard.server.app import lifespan, main, on_script_error
from mamcr_core.dashboard.server.guard import OwnDownloadsOnly, known_hosts_only
from mamcr_core.dashboard.server.responses import PageExtras

middleware = [Middleware(known_hosts_only), Middleware(PageExtras), Middleware(OwnDownloadsOnly)]
app = st.App(main, lifespan=lifespan, middleware=middleware, on_script_error=on_script_error)
