"""The dashboard's entry: ``streamlit run app.py``."""

import streamlit as st
from starlette.middleware import Middleware

from pages.state import site
from pages.state.upload_guard import UploadGuard


def main() -> None:
    site.set_up()
    page = st.navigation([site.page(name) for name in site.PAGES], position="top")
    if target := site.sent_to():
        st.switch_page(target)
    page.run()


# As an App, so that a link to a page also works on a server that has only just started.
app = st.App(main, middleware=[Middleware(UploadGuard)], lifespan=site.lifespan)
