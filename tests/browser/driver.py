"""A dashboard on a free local port, and a Chromium to look at it."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress

from playwright.sync_api import sync_playwright

DASHBOARD = [
    sys.executable,
    "-m",
    "streamlit",
    "run",
    "app.py",
    "--server.headless=true",
    "--server.port",
]

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
_LIGHT = ["--disable-gpu", "--disable-gpu-rasterization"]  # an emulated one takes a whole core


def find_chromium():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def open_browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=_QUIET + _LIGHT)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def serving(command, folder, port=None):
    """Run ``command`` with a port number added, and give the address once it answers."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = port or probe.getsockname()[1]
    with tempfile.TemporaryFile("w+") as log:
        server = subprocess.Popen([*command, str(port)], cwd=folder, stdout=log, stderr=log)
        try:
            for _ in range(600):
                with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
                    break
                if server.poll() is not None:
                    break
                time.sleep(0.1)
            if server.poll() is None:
                yield f"http://127.0.0.1:{port}"
        finally:
            died = server.poll() is not None
            server.kill()
            server.wait()
            log.seek(0)
            output = log.read()
    if died or "Traceback" in output:
        raise RuntimeError(f"The server failed:\n{output}")
