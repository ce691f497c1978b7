"""Start the dashboard."""

import os
import subprocess

from ..serving.launch import command


def serve(host: str | None, port: int | None, data: str | None, no_browser: bool) -> int:
    if data:
        from ..io.folder import VARIABLE as FOLDER_VARIABLE

        os.environ[FOLDER_VARIABLE] = data
    words = command(host, port, no_browser)
    if os.name == "posix":
        os.execv(words[0], words)  # so that signals reach the server itself
    return subprocess.call(words)
