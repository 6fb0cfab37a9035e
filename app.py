"""The dashboard: `streamlit run app.py`, or `mamcr`."""

import streamlit as st
from starlette.middleware import Middleware

from mamcr_core.dashboard.server.app import lifespan, main, on_script_error
from mamcr_core.dashboard.server.page_headers import PageHeaders

app = st.App(main, lifespan=lifespan, middleware=[Middleware(PageHeaders)], on_script_error=on_script_error)
