"""Start the dashboard's server, with the token that it wants of whoever reaches it by network."""

import ipaddress
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from .. import home

_TOKEN = "RANKSCOPE_TOKEN"

_OFF = "off"

VARIABLE = "RANKSCOPE_HANDOVER"

_PREFIX = "rankscope-handover-"
_STARTER = "RANKSCOPE_STARTER"  # the id of the process that a server must not outlive
_APP = Path(__file__).resolve().parents[2] / "app.py"
_LOOPBACK = "127.0.0.1"
_THIS_MACHINE = ("localhost", _LOOPBACK, "::1")
_SECONDS_TO_START = 120


def given_token() -> str | None:
    token = os.environ.get(_TOKEN, "").strip()
    return token if token not in ("", _OFF) else None


def token_for(address: str | None) -> str | None:
    """Return the token of a server that listens there. None lets everyone in."""
    if os.environ.get(_TOKEN, "").strip():
        return given_token()
    return None if _is_loopback(address) else _kept_token()


def _is_loopback(address: str | None) -> bool:
    try:
        return ipaddress.ip_address(address or "0.0.0.0").is_loopback
    except ValueError:  # a name
        return address == "localhost"


def _kept_token() -> str:
    """Return the same token after a restart if it can be kept, so that all stay signed in."""
    path = home.folder() / "token"
    with suppress(OSError, ValueError):
        if token := path.read_text("utf-8").strip():
            return token
    token = secrets.token_urlsafe(24)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        path.write_text(f"{token}\n", "utf-8")
    return token


def new_folder() -> Path:
    return Path(tempfile.mkdtemp(prefix=_PREFIX))


def folder_of_this_server() -> Path | None:
    folder = Path(os.environ.get(VARIABLE, ""))
    return folder if folder.name.startswith(_PREFIX) else None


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


class Server:
    """A dashboard for this machine alone, which shows what is handed over in ``folder``."""

    def __init__(self, folder: Path) -> None:
        with socket.socket() as probe:
            probe.bind((_LOOPBACK, 0))
            self._port = probe.getsockname()[1]
        self.address = f"http://{_LOOPBACK}:{self._port}"
        self._log = folder / "server.log"
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                command(_LOOPBACK, self._port, no_browser=True),
                env=os.environ | {VARIABLE: str(folder), _STARTER: str(os.getpid())},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # interrupting a notebook's cell must not end it
            )

    @property
    def is_running(self) -> bool:
        return self.process.poll() is None

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + _SECONDS_TO_START
        while self.is_running and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection((_LOOPBACK, self._port), 1):
                return
            time.sleep(0.05)
        self.end()
        raise RuntimeError(f"The dashboard did not start:\n{self._log.read_text(errors='replace')}")

    def end(self) -> None:
        self.process.kill()
        self.process.wait()


@contextmanager
def tied_to_its_starter() -> Iterator[None]:
    """Within a server: leave no handed-over data behind, even if the starter is killed."""
    if starter := os.environ.get(_STARTER):
        threading.Thread(target=_end_after, args=(int(starter),), daemon=True).start()
    try:
        yield
    finally:
        if not starter:  # which may start another server on the same folder
            _remove_folder()


def _end_after(starter: int) -> None:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(starter)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    _remove_folder()
    os._exit(0)


def _remove_folder() -> None:
    if folder := folder_of_this_server():
        shutil.rmtree(folder, ignore_errors=True)
