"""A drop zone that hands its files over once, and keeps nothing."""

from collections.abc import Callable
from contextlib import suppress

import streamlit as st

from metrics.reading.files import File

from .desk import Batch


def drop_zone(label: str, name: str, on_drop: Callable[[Batch], None]) -> None:
    # An uploader copies its files on every rerun, so each drop gets a new, empty one.
    round_key = f"{name}.drops"
    key = f"{name}.upload.{st.session_state.get(round_key, 0)}"

    def take() -> None:
        uploads = st.session_state[key] or []
        if uploads:
            st.session_state[round_key] = st.session_state.get(round_key, 0) + 1
            on_drop(Batch.read(File(upload.name, upload.getvalue()) for upload in uploads))
        for upload in uploads:
            release(upload.file_id)

    st.file_uploader(label, accept_multiple_files=True, key=key, on_change=take)


def release(file_id: str) -> None:
    """Drop Streamlit's hold on an upload. No public call does; if this one goes, memory lingers."""
    with suppress(ImportError, AttributeError, TypeError):
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        if context := get_script_run_ctx():
            context.uploaded_file_mgr.remove_file(context.session_id, file_id)  # type: ignore[attr-defined]
