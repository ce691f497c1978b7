"""The dashboard's entry: ``streamlit run app.py``."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware

from metrics import memory
from metrics.serving.launch import tied_to_its_starter
from pages.state import door, hosting, streamlit_internals, warm_up
from pages.state.visitor import BrowserCookie


def main() -> None:
    warm_up.wait()
    from pages.state import handover, idle, site

    site.set_up()
    warm_up.fetch_scripts()
    page = st.navigation([site.page(name) for name in site.PAGES], position="top")
    if idle.rests():
        return
    holder = handover.receive()
    at_root = not page.url_path
    if holder and at_root != (holder == "start"):
        site.send_to(holder)
    if target := site.sent_to():
        st.switch_page(target)
    page.run()


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    hosting.allow_named_hosts()
    door.announce()
    memory.set_usual_budget()
    hosting.limit_uploads()
    warm_up.start()
    with tied_to_its_starter():
        yield


streamlit_internals.stop_address_lookups()
guards = hosting.HostGuard, door.Door, BrowserCookie
# As an App, so that a link to a page also works on a server that has only just started.
app = st.App(main, middleware=[Middleware(guard) for guard in guards], lifespan=lifespan)
