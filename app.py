"""The dashboard: `streamlit run app.py`, or `mamcr`."""

import streamlit as st
from starlette.middleware import Middleware

from mamcr_core.dashboard.identity import BrowserCookie
from mamcr_core.dashboard.server import lifespan, main, on_script_error

app = st.App(main, lifespan=lifespan, middleware=[Middleware(BrowserCookie)], on_script_error=on_script_error)
