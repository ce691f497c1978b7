"""Start the dashboard."""

import os
import subprocess
import sys
from pathlib import Path

from ..inputs import FOLDER_VARIABLE

_APP = Path(__file__).resolve().parents[2] / "app.py"
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def command(host: str | None, port: int | None, no_browser: bool) -> list[str]:
    # A new process, as the pages import this package under another name; and -P, so that no file
    # in the user's folder hides a module.
    words = [sys.executable, "-P", "-m", "streamlit", "run", str(_APP)]
    if host:
        words.append(f"--server.address={host}")
    if host and host not in _THIS_MACHINE:
        # Others come by names that are not known here. Naming an address for the browser keeps
        # Streamlit from asking the internet for this machine's.
        shown = "localhost" if host in ("0.0.0.0", "::") else host
        words += ["--server.allowedHosts=*", f"--browser.serverAddress={shown}"]
    if port:
        words.append(f"--server.port={port}")
    if no_browser:
        words.append("--server.headless=true")
    return words


def serve(host: str | None, port: int | None, data: str | None, no_browser: bool) -> int:
    if data:
        os.environ[FOLDER_VARIABLE] = data
    words = command(host, port, no_browser)
    if os.name == "posix":
        os.execv(words[0], words)  # so that signals reach the server itself
    return subprocess.call(words)
