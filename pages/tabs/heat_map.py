"""The matrix as a picture, to zoom into and to open queries from."""

import streamlit as st

from metrics.analysis.definition import Focus
from metrics.analysis.heat_map import Window, heat_map, systems_with_a_matrix
from metrics.analysis.registry import ANALYSES
from metrics.report import findings
from metrics.results import Results

from ..state.page_state import PageState
from ..widgets.display import choose_row, controls, mount, show_figure
from ..widgets.progress import progress_bar
from .query_dialog import opener

_CONTAINER = "heat-map"
_ORDERS = {"as given": "As given", "rank": "By rank, worst first"}


def show_matrix(state: PageState, board: Results) -> None:
    board = board.changed(systems_with_a_matrix(board))
    with (bar := controls()):
        row = choose_row(state, board)
        names = ANALYSES["matrix"].group_options(board, Focus(row.system, row.direction))
        titles = {name: _ORDERS.get(name, f"By {name}") for name in names}
        order = state.choices.select("order", "Order", titles, width=200)
    # A zoom holds for the picture that it was made in.
    zoom = state.key("zoom")
    picture = (row.source.serial, row.direction, order)
    zoomed, window, turn = st.session_state.get(zoom, (None, None, 0))
    with progress_bar("Drawing the matrix") as progress:
        focus = Focus(row.system, row.direction, by=order)
        drawn = heat_map(board, focus, window if zoomed == picture else None, progress)
    # Each zoom gets a new figure, since an old one would come back as it was last dragged.
    events = state.key("heat_map", turn)

    def look_at(window: Window | None) -> None:
        st.session_state[zoom] = picture, window, turn + 1

    def dragged() -> None:
        if box := st.session_state[events].get("zoom"):
            look_at(drawn.zoomed(box["rows"], box["columns"]))

    def clicked() -> None:
        if not (cell := st.session_state[events].get("click")):
            return
        if (query := drawn.query_at(cell["row"])) is None:
            look_at(drawn.around(cell["row"], cell["column"]))
        else:
            opener(state, row.direction, row.system, "", "matrix", ())(query)

    with bar:
        if drawn.is_zoomed:
            st.button("Whole matrix", on_click=look_at, args=(None,), icon=":material/zoom_out:")
        else:
            click = "Click a cell to open its query" if drawn.query_at(0) else "Click a block"
            st.caption(f"{click}, or drag to zoom in.")
    st.html(findings.conclusion(drawn.sentence, drawn.detail))
    with st.container(key=_CONTAINER):
        key = state.key("matrix", *picture, turn)
        show_figure(state, drawn.figure(), "matrix", "The scores as a heat map", 400, key=key)
    data = {"container": _CONTAINER}
    mount("heat_map", key=events, data=data, on_click_change=clicked, on_zoom_change=dragged)
