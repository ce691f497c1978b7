"""Every use of Streamlit that is not its public interface.

The requirements allow only the version that these were tested with. To allow another, run the
browser tests on it, which use each of them.
"""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st
from streamlit import config, net_util
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

T = TypeVar("T")

_LATE_SCRIPTS = ("PlotlyChart", "DataFrame", "ButtonGroup", "Multiselect", "NumberInput")
_SECONDS_TO_WAIT = 3


def set_server_option(name: str, value: object) -> None:
    """``st.set_option`` refuses the server's options."""
    config.set_option(f"server.{name}", value)


def load_secrets() -> None:
    """They become environment variables, which would otherwise wait for the first session."""
    st.secrets.load_if_toml_exists()


def stop_address_lookups() -> None:
    """Streamlit asks the internet for this machine's address, to see if a page is its own.

    It has no setting against that, and a page from that address is same-origin anyway.
    """
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]


def late_scripts() -> list[str]:
    """Return the addresses of the scripts that the tabs need, in the order of need."""
    root = Path(st.__file__).with_name("static")
    paths = (path for name in _LATE_SCRIPTS for path in root.glob(f"static/js/{name}.*.js"))
    return [f"./{path.relative_to(root).as_posix()}" for path in paths]


def session_id() -> str:
    context = get_script_run_ctx()
    return context.session_id if context else ""


def came_by_history() -> bool:
    """True if the browser's Back or Forward started this run."""
    context = get_script_run_ctx()
    return bool(context and context.is_history_navigation)


def has_waiting_click() -> bool:
    """A click inside a fragment, such as the tabs, waits until the run before it has ended."""
    context = get_script_run_ctx()
    requests = context and context.script_requests
    return bool(
        requests and requests._state.name == "RERUN" and not requests._rerun_data.is_auto_rerun
    )


def release_upload(file_id: str) -> None:
    """Streamlit would hold its bytes until the session ends."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)  # type: ignore[attr-defined]


def end_expired_sessions(clear: Callable[[str], None]) -> dict[str, bool]:
    """End those whose tab was closed minutes ago. Return whether the tab of each other is open.

    Streamlit would keep such a session until another closes, and its loop still refers to the last
    one that it served. So ``clear`` is given the id of each, to drop what it holds.
    """

    def work(runtime: Any) -> dict[str, bool]:
        for key, info in runtime._session_mgr._session_storage._cache.expire():
            info.session.shutdown()
            clear(key)
            info.session.session_state.clear()
        keys = [info.session.id for info in runtime._session_mgr.list_sessions()]
        return {key: runtime.is_active_session(key) for key in keys}

    return _on_the_server(work)


def rerun_or_close(key: str, before_rerun: Callable[[], None]) -> None:
    """Run a session's page again, if its tab is open. Only that drops what its buttons refer to."""

    def work(runtime: Any) -> None:
        if info := runtime._session_mgr.get_active_session_info(key):
            before_rerun()
            info.session.request_rerun(info.session._client_state)
        else:
            runtime.close_session(key)

    _on_the_server(work)


def _on_the_server(work: Callable[[Any], T]) -> T:
    """Sessions may be touched from the server's event loop alone."""
    runtime = Runtime.instance()

    async def done() -> T:
        return work(runtime)

    loop = runtime._get_async_objs().eventloop
    return asyncio.run_coroutine_threadsafe(done(), loop).result(_SECONDS_TO_WAIT)
