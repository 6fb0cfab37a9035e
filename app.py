"""The dashboard: `streamlit run app.py`, or `mamcr`."""

import streamlit as st
from starlette.middleware import Middleware

from mamcr_core.dashboard.page_headers import PageHeaders
from mamcr_core.dashboard.server import lifespan, main, on_script_error

app = st.App(main, lifespan=lifespan, middleware=[Middleware(PageHeaders)], on_script_error=on_script_error)
