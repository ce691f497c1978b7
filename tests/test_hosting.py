"""Servers on the loopback address, asked for under other names by their Host header."""

import json
import re
import runpy
import shutil
import socket
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from unittest.mock import Mock

import pytest
from streamlit import net_util
from streamlit.web.server.server_util import is_url_from_allowed_origins

from metrics.serving.launch import command
from tests.browser.driver import DASHBOARD, serving

NAME = "rankscope.example.org"


def page(address, host):
    with closing(HTTPConnection(address.removeprefix("http://"))) as connection:
        connection.request("GET", "/", headers={"Host": host})
        response = connection.getresponse()
        return response.status, response.read().decode()


def connects(address, host):
    """True if a page under that name gets its WebSocket."""
    lines = ["GET /_stcore/stream HTTP/1.1", f"Host: {host}", f"Origin: http://{host}"]
    lines += ["Upgrade: websocket", "Connection: Upgrade", "Sec-WebSocket-Version: 13"]
    lines += ["Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==", "", ""]
    with socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2]))) as stream:
        stream.sendall("\r\n".join(lines).encode())
        return b" 101 " in stream.recv(64)


def test_a_plain_start_refuses_a_foreign_name_and_says_what_to_set(pytestconfig):
    with serving(DASHBOARD, pytestconfig.rootpath) as address:
        status, text = page(address, f"{NAME}:8501")
        assert (status, connects(address, NAME)) == (403, False)
        assert f"RANKSCOPE_HOSTS={NAME}<" in text
        assert "<b>" not in page(address, "<b>")[1]
        assert (page(address, "localhost")[0], connects(address, "localhost")) == (200, True)


def test_an_empty_list_of_names_admits_only_this_machine(pytestconfig, save, tmp_path):
    shutil.copytree(pytestconfig.rootpath / "pages", "pages")
    shutil.copy(pytestconfig.rootpath / "app.py", ".")  # without the settings that lie beside it
    (tmp_path / "metrics").symlink_to(pytestconfig.rootpath / "metrics")
    settings = 'server.address = "127.0.0.1"\nbrowser.gatherUsageStats = false'
    save(".streamlit/config.toml", settings)
    with serving(DASHBOARD, tmp_path) as address:
        assert (page(address, NAME)[0], connects(address, NAME)) == (403, False)
        assert connects(address, "localhost")


def test_a_name_in_the_secrets_is_answered_to(pytestconfig, save, tmp_path):
    """As on Streamlit Community Cloud, which starts app.py with secrets and with no flags."""
    save(".streamlit/secrets.toml", 'RANKSCOPE_HOSTS = "demo.streamlit.app"')
    words = [str(pytestconfig.rootpath / w) if w == "app.py" else w for w in DASHBOARD]
    with serving(words, tmp_path) as address:
        assert page(address, "demo.streamlit.app")[0] == 200
        assert connects(address, "demo.streamlit.app")
        assert not connects(address, "other.streamlit.app")


@pytest.mark.parametrize("names", ["", NAME])
def test_the_images_command_and_health_check(pytestconfig, monkeypatch, tmp_path, names):
    recipe = (pytestconfig.rootpath / "Dockerfile").read_text()
    check, start = (json.loads(found) for found in re.findall(r"CMD (\[.*\])", recipe))
    assert re.search(r"^USER (?!root)", recipe, re.M)
    assert re.search(r"RANKSCOPE_HOME=(\S+)\nVOLUME \1\n", recipe)
    monkeypatch.setenv("RANKSCOPE_HOSTS", names)
    # The settings that its command leads to, but listening on the loopback address.
    words = command(start[start.index("--host") + 1], None, "--no-browser" in start)
    words = [word.replace("address=0.0.0.0", "address=127.0.0.1") for word in words]
    with serving([*words, "--server.port"], tmp_path) as address:
        assert connects(address, NAME)
        assert connects(address, "other.example.org") == (not names)
        code = check[-1].replace(f"http://127.0.0.1:{start[start.index('--port') + 1]}", address)
        assert address in code
        subprocess.run([sys.executable, "-c", code], check=True)


def test_a_page_from_another_site_causes_no_look_up(pytestconfig, monkeypatch):
    look_up = Mock(return_value=None)
    for name in ("get_external_ip", "get_internal_ip"):
        monkeypatch.setattr(net_util, name, look_up)
    assert not is_url_from_allowed_origins("http://other.example.org")
    assert look_up.call_count == 2  # as Streamlit has it
    runpy.run_path(str(pytestconfig.rootpath / "app.py"))
    assert not is_url_from_allowed_origins("http://other.example.org")
    assert look_up.call_count == 2
