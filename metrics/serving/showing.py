"""Show a scoreboard in a dashboard that lasts as long as the program."""

import atexit
import os
import shutil
import sys
import threading
import warnings
import webbrowser
from functools import cache
from urllib.parse import urlencode

import pandas as pd

from ..results import Results
from .handover import hand_over
from .launch import Server, given_token, new_folder


class _Dashboard:
    def __init__(self, owner: int) -> None:
        self._owner = owner
        self._folder = new_folder()
        self._lock = threading.Lock()
        self._server: Server | None = None
        atexit.register(self._end)

    def address_of(self, board: Results) -> str:
        with self._lock:
            key = hand_over(self._folder, board.sources, board.settings, board.inputs)
            if not (self._server and self._server.is_running):
                self._server = Server(self._folder)
            self._server.wait_until_ready()
            query = {"board": key} | ({"token": token} if (token := given_token()) else {})
            return f"{self._server.address}/?{urlencode(query)}"

    def _end(self) -> None:
        if os.getpid() == self._owner:  # and not a forked worker
            if self._server:
                self._server.end()
            shutil.rmtree(self._folder, ignore_errors=True)


_dashboard_of = cache(_Dashboard)


def show(board: Results, browser: bool = True) -> str:
    """Return the address of the board, once the dashboard answers there."""
    address = _dashboard_of(os.getpid()).address_of(board)
    can_change = any(source.arguments.changeable for source in board.sources.values())
    if can_change and not _means(board.changed()).equals(_means(board)):
        warnings.warn(
            "An array has changed since this scoreboard was made, and the dashboard shows its "
            "present values. To keep earlier ones, give the source a copy.",
            stacklevel=3,
        )
    if browser and _has_screen():
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    return address


def _means(board: Results) -> pd.DataFrame:
    return pd.DataFrame(row.result.means for row in board.rows)


def _has_screen() -> bool:
    """Without one, Python would start a text browser in the program's own terminal."""
    return sys.platform != "linux" or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
    )
