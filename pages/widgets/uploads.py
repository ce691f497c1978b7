"""A drop zone that hands its files over once, and a picker for the shared folder."""

from collections.abc import Callable, Iterator

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from metrics.inputs import folders
from metrics.io.files import File
from metrics.io.folder import MOST_LISTED, Folder
from metrics.notes import Note

from ..state import site
from ..state.batch import Batch
from ..state.page_state import PageState
from ..state.streamlit_internals import release_upload
from .display import controls, mount
from .progress import reading_bar


def hand_over(batch: Batch, on_drop: Callable[[Batch], None]) -> None:
    """A workspace knows its own page."""
    if batch.spec:
        PageState.of(batch.spec.kind).add(batch)
        site.send_to(batch.spec.kind)
    else:
        on_drop(batch)


def drop_zone(label: str, name: str, on_drop: Callable[[Batch], None]) -> None:
    # An uploader copies its files on every rerun, so each drop gets a new, empty one.
    round_key = f"{name}.drops"
    upload, picked, opened = (
        f"{name}.{w}.{st.session_state.get(round_key, 0)}" for w in ("upload", "pick", "open")
    )
    held = [
        uploaded
        for uploaded in st.session_state.get(upload) or []
        if isinstance(uploaded, UploadedFile)
    ]

    def release() -> None:
        st.session_state[round_key] = st.session_state.get(round_key, 0) + 1
        st.session_state.pop(opened, None)
        for file in held:
            release_upload(file.file_id)

    # Not in a callback: a click may stop this run, and the next one must then take the files.
    if held or opened in st.session_state:
        with st.spinner("Reading"), reading_bar(f"{name}.stop_reading", release):
            batch = (
                Batch.uploaded(_files(held)) if held else _from_shared(*st.session_state[opened])
            )
        if not (batch.inputs or batch.refusals):
            batch.refusals.append(Note("That folder has no data files in it."))
        hand_over(batch, on_drop)
        release()
        st.rerun()
    with st.container(key=f"drop-zone-{name}"):
        st.file_uploader(label, accept_multiple_files=True, key=upload)
        mount("folder_button", key=f"{name}.folder")
    if folder := Folder.shared():
        names = folder.names()
        with controls():
            chosen = st.multiselect(
                "Or pick from the shared folder",
                [*folder.folders(names), *names],
                key=picked,
                accept_new_options=len(names) == MOST_LISTED,
                placeholder="Choose files or folders",
            )
            st.button(
                "Open files",
                key=f"{name}.open_files",
                on_click=lambda: st.session_state.update(
                    {opened: (folder, st.session_state[picked])}
                ),
                disabled=not chosen,
            )


def _files(held: list[UploadedFile]) -> Iterator[File]:
    for name in dict.fromkeys(folders.worth_reading(file.name for file in held)):
        yield from (File(name, file.getvalue()) for file in held if file.name == name)


def _from_shared(folder: Folder, picked: list[str]) -> Batch:
    names = (name for choice in picked for name in folders.worth_reading(folder.under(choice)))
    return Batch.from_folder(dict.fromkeys(names))
