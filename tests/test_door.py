"""A server that wants a token. Each listens on the loopback address, and is told to want one."""

import os
import re
import shutil
import stat
import subprocess
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from metrics.serving.launch import token_for
from tests.browser.actions import click, downloaded, drop, settle
from tests.browser.driver import DASHBOARD, open_browser, serving
from tests.test_hosting import connects

TOKEN = "s3s&me ü"
NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("RANKSCOPE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.mark.parametrize("address", ["127.0.0.1", "localhost", "::1"])
def test_a_local_start_wants_no_token_and_keeps_none(address, home):
    assert token_for(address) is None
    assert not home.exists()


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "192.0.2.7", "team.example.org", "", None])
def test_beyond_this_machine_a_token_is_made_and_kept_privately(address, home, monkeypatch):
    token = token_for(address)
    assert (len(token), token_for(address)) == (32, token)
    assert stat.S_IMODE((home / "token").stat().st_mode) == 0o600
    (home / "token").write_text("")
    assert token_for(address) not in ("", None, token)
    monkeypatch.setenv("RANKSCOPE_TOKEN", "off")
    assert token_for(address) is None


def ask(address, path, method="GET", body=None, **headers):
    with closing(HTTPConnection(address.removeprefix("http://"))) as connection:
        connection.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
        response = connection.getresponse()
        return response.status, response.headers, response.read().decode()


def test_only_the_health_check_passes_without_the_token(pytestconfig, monkeypatch):
    monkeypatch.setenv("RANKSCOPE_TOKEN", TOKEN)
    with serving(DASHBOARD, pytestconfig.rootpath) as address:
        assert ask(address, "/_stcore/health")[0] in (200, 503)
        for method, path in (
            *(("GET", path) for path in ("/", "/runs?id=1", "/?token=wrong", "/?token=")),
            *(("GET", path) for path in ("/media/a.png", "/media/health", "/favicon.png")),
            *(("GET", f"/_stcore/{name}") for name in ("metrics", "host-config", "health/x")),
            ("PUT", "/_stcore/upload_file/session/health"),
        ):
            status, _, text = ask(address, path, method)
            assert (status, 'name="token"' in text) == (403, True), path
        assert not connects(address, "localhost")

        status, headers, _ = ask(address, f"/runs?file=a&{urlencode({'token': TOKEN})}&file=b")
        assert (status, headers["location"]) == (303, "./runs?file=a&file=b")
        cookie, _, flags = headers["set-cookie"].partition(";")
        assert "httponly" in flags
        assert ask(address, "/runs", Cookie=cookie)[0] == 200
        assert ask(address, "/runs", Cookie=cookie[:-8] + "AAAAAAAA")[0] == 403


def test_a_token_that_was_made_is_printed_and_opens_the_door(pytestconfig, home, tmp_path):
    """The server listens on the loopback address, and its door is told of another."""
    code = f"""import sys
from metrics.serving.launch import token_for
from pages.state import door
from streamlit.web.cli import main
door.token_for = lambda address: token_for("0.0.0.0")
sys.stdout = open({str(tmp_path / "printed")!r}, "w")
main()"""
    with serving([DASHBOARD[0], "-c", code, *DASHBOARD[3:]], pytestconfig.rootpath) as address:
        assert ask(address, "/")[0] == 403
        token = (home / "token").read_text().strip()
        assert f"?token={token}" in (tmp_path / "printed").read_text()
        assert ask(address, f"/?token={token}")[0] == 303


def nginx_command(folder, recipe, upstream):
    """The manual's recipe, with a port and a certificate of its own. It takes the port last."""
    key, certificate = folder / "rankscope.key", folder / "rankscope.pem"
    words = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout {key} -out"
    subprocess.run([*words.split(), certificate], check=True, capture_output=True)
    recipe = recipe.replace("/etc/ssl", str(folder)).replace("http://127.0.0.1:8501", upstream)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {folder / kind}; " for kind in kinds)
    (folder / "recipe").write_text(
        f"daemon off; master_process off; pid {folder}/pid; error_log stderr; events {{}}\n"
        f"http {{ access_log off; {temporary}\n{recipe} }}"
    )
    script = f'sed "s/listen 443/listen 127.0.0.1:$0/" recipe > conf && exec {NGINX} -c "$PWD/conf"'
    return ["sh", "-c", script]


@pytest.mark.browser
@pytest.mark.skipif(not (NGINX or os.environ.get("CI")), reason="nginx is not installed")
def test_behind_the_manuals_nginx_a_link_to_300_files_leads_through_the_form(
    pytestconfig, monkeypatch, tmp_path
):
    root, shared = pytestconfig.rootpath, tmp_path / "shared"
    (shared / "an experiment with a long name").mkdir(parents=True)
    names = [f"an experiment with a long name/bm25_seed{n}.run" for n in range(299)]
    for name, text in [*((name, "q Q0 a 1 1 x\n") for name in names), ("qrels.txt", "q 0 a 1\n")]:
        (shared / name).write_text(text)
    monkeypatch.setenv("RANKSCOPE_DATA", str(shared))
    monkeypatch.setenv("RANKSCOPE_TOKEN", TOKEN)
    (recipe,) = re.findall(r"```nginx\n(.*?)```", (root / "docs/hosting.md").read_text(), re.S)
    with (
        serving(DASHBOARD, root) as upstream,
        serving(nginx_command(tmp_path, recipe, upstream), tmp_path) as proxy,
        open_browser() as browser,
    ):
        page, stranger = (browser.new_page(ignore_https_errors=True) for _ in range(2))
        page.set_default_timeout(120_000)
        address = proxy.replace("http:", "https:")
        page.goto(f"{address}/runs?{urlencode({'file': [*names, 'qrels.txt']}, doseq=True)}")
        for token in ("wrong", TOKEN):
            page.get_by_label("Token").fill(token)
            page.get_by_role("button", name="Sign in").click()
        page.get_by_text("299 files").wait_for()
        assert (page.url.count("file="), "token" in page.url) == (300, False)
        (cookie,) = (one for one in page.context.cookies() if "door" in one["name"])
        assert cookie["secure"]

        page.reload()
        page.get_by_text("299 files").wait_for()
        settle(page)
        click(page, "Remove all")
        drop(page, {"qrels.txt": b"q 0 a 1\n", "mine.run": b"q Q0 a 1 1 x\n"})
        page.get_by_text("nDCG@10 is 1.0000").wait_for()
        settle(page)
        with page.expect_download() as download:
            assert b"mine" in downloaded(page, "CSV")
        for url in (download.value.url, page.url):
            assert stranger.goto(url).status == 403
        expect(stranger.get_by_label("Token")).to_be_visible()
