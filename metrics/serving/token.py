"""The token that a dashboard wants from whoever can reach it over a network."""

import ipaddress
import os
import secrets
from contextlib import suppress

from .. import home

VARIABLE = "RANKSCOPE_TOKEN"

_OFF = "off"


def given_token() -> str | None:
    token = os.environ.get(VARIABLE, "").strip()
    return token if token not in ("", _OFF) else None


def token_for(address: str | None) -> str | None:
    """For a server that listens there. None lets everyone in."""
    if os.environ.get(VARIABLE, "").strip():
        return given_token()
    return None if _is_loopback(address) else _kept_token()


def _is_loopback(address: str | None) -> bool:
    try:
        return ipaddress.ip_address(address or "0.0.0.0").is_loopback
    except ValueError:  # a name
        return address == "localhost"


def _kept_token() -> str:
    """The same after a restart, so that nobody must sign in again, unless it cannot be kept."""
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
