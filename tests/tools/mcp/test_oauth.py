"""Signing in, against the SDK's own authorization server."""

import json
import stat
import subprocess
import sys
import time
from queue import SimpleQueue

import httpx2
import pytest
from mcp.shared.auth import OAuthClientInformationFull

from sonia_tui.app.cli.subcommands import mcp_login
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings.paths import config_dir
from sonia_tui.config.system import log
from sonia_tui.tools.blotting.files import own_secrets
from sonia_tui.tools.mcp.config import contents_of
from sonia_tui.tools.mcp.oauth import login
from sonia_tui.tools.mcp.oauth.account import Account
from sonia_tui.tools.mcp.oauth.options import OAuthOptions
from sonia_tui.tools.shell.policy.classify import Risk, classify
from sonia_tui.tools.shell.walls import walls_around
from tests.support.oauth_server import OAuthServer, consent
from tests.support.running import SONIA, sonia
from tests.support.waiting import wait_until
from tests.support.web_servers import free_port, guarded


@pytest.fixture
def hosted(rig):
    with OAuthServer() as server:
        rig.build(entry(server))
        yield server
        rig.toolbox.close()


def entry(server, **fields):
    return {"url": server.url, "readOnlyTools": ["whoami"], **fields}


def account(rig):
    [server] = contents_of(rig.settings.mcp_config, "").servers
    return Account(server.name, server.url, server.oauth, rig.settings.mcp_config)


def browse(page):
    assert "close this tab" in httpx2.get(consent(page), trust_env=False).text


def sign_in(rig, browser=browse):
    told = []
    login.sign_in(account(rig), browser, told.append, SimpleQueue())
    return told


def becomes(rig, state):
    wait_until(lambda: rig.states() == {"demo": state})


def token_file():
    [file] = config_dir().glob("mcp-tokens/*/*")
    return file


@pytest.mark.parametrize("sse", [False, True])
def test_the_app_asks_once_picks_up_the_sign_in_refreshes_it_and_notices_its_end(rig, sse):
    with OAuthServer(sse) as server:
        rig.start(entry(server))
        [notice] = wait_until(rig.notices)
        assert notice.endswith(f"sonia-tui mcp login demo --mcp-config {rig.settings.mcp_config}")
        assert rig.states() == {"demo": "signed_out"}
        assert not server.clients and not (config_dir() / "mcp-tokens").exists()

        sign_in(rig)
        becomes(rig, "ready")
        assert rig.call("whoami").text == "Ada, known by [secret]"
        server.access.clear()
        assert (rig.call("whoami").text, server.refreshes) == ("Ada, known by [secret]", 1)

        server.access.clear()
        server.refresh.clear()
        assert "sign in first" in rig.call("whoami").text
        becomes(rig, "signed_out")
        assert "sign in first" in rig.call("whoami").text
        sign_in(rig)
        becomes(rig, "ready")
        assert rig.call("whoami").ok
        rig.toolbox.close()
    asked = [text for text in rig.notices() if "mcp login" in text]
    assert len(asked) == 2 and "revoked" in asked[1]
    logged = log.log_path().read_text() if log.log_path().exists() else ""
    assert not any(token in repr(rig.events) + logged for token in server.issued)


def test_a_token_that_expired_while_the_app_was_closed_is_refreshed(rig, hosted):
    hosted.lifetime = 1
    sign_in(rig)
    hosted.lifetime, ends = 3600, hosted.access[hosted.issued[0]].expires_at
    wait_until(lambda: time.time() > ends + 1)
    rig.toolbox.start()
    assert (rig.call("whoami").ok, hosted.refreshes, rig.notices()) == (True, 1, [])


def test_tokens_are_private_kept_from_commands_and_sent_only_to_their_url(rig, hosted):
    sign_in(rig)
    file = token_file()
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (file, *file.parents[:2])]
    assert modes == [0o600, 0o700, 0o700]
    assert classify(f"cat {file}", rig.folder) is Risk.SENSITIVE
    assert any(map(file.is_relative_to, walls_around([rig.folder], own_secrets(), []).hidden))
    rig.start({"url": f"{hosted.url}?team=other"})
    assert rig.states() == {"demo": "signed_out"}


def test_the_commands_sign_in_by_browser_or_by_pasting_and_sign_out(rig, hosted, monkeypatch):
    flags = "--mcp-config", str(rig.settings.mcp_config)
    assert "! demo: not signed in" in sonia("mcp", "list", *flags).stdout
    browser = rig.folder / "browser"
    opener = "urllib.request.build_opener(urllib.request.ProxyHandler({}))"
    browser.write_text(
        f"#!{sys.executable}\nimport sys, urllib.request\n{opener}.open(sys.argv[1])"
    )
    browser.chmod(0o700)
    assert "Signed in to demo" in sonia("mcp", "login", "demo", *flags, BROWSER=str(browser)).stdout
    assert "revoked and deleted" in sonia("mcp", "logout", "demo", *flags).stdout
    assert not hosted.refresh and not [*config_dir().glob("mcp-tokens/*/")]

    for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SSH_CONNECTION", "from afar")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*SONIA, "mcp", "login", "demo", *flags], **pipes) as command:
        answer = consent(next(line for line in command.stdout if line.startswith("http")).strip())
        stale = answer.replace("state=", "state=old")
        said = command.communicate(f"yes\n{stale}\n {answer.removeprefix('http://')} \n", 60)[0]
    assert command.returncode == 0 and "Paste all of it" in said and "another sign-in" in said
    assert "✓ demo: ready, tools: 1. Signed in." in sonia("mcp", "check", *flags).stdout


def test_a_refusal_and_a_silence_are_explained_and_store_no_token(rig, hosted, monkeypatch):
    hosted.refuses = True
    with pytest.raises(SoniaError, match="refused in the browser"):
        sign_in(rig)
    monkeypatch.setattr(login, "PATIENCE_MINUTES", 0.001)
    with pytest.raises(SoniaError, match="No answer came from the browser"):
        sign_in(rig, lambda page: None)
    assert login.sign_out(account(rig)) == "absent"


def test_a_damaged_token_file_is_named_and_a_sign_in_replaces_it(rig, hosted):
    sign_in(rig)
    token_file().write_bytes(b"not a database" * 100)
    rig.toolbox.start()
    [notice] = wait_until(rig.notices)
    assert "is damaged" in notice and "mcp login demo" in notice
    assert "was damaged" in sign_in(rig)[0]
    becomes(rig, "ready")
    token_file().write_bytes(token_file().read_bytes()[:5000])
    assert login.sign_out(account(rig)) == "deleted"
    assert "sign in first" in rig.call("whoami").text


def test_a_server_that_wants_more_rights_names_them(rig, hosted):
    sign_in(rig)
    hosted.access[hosted.issued[0]].scopes.clear()
    rig.toolbox.start()
    assert "wants more rights (notes)" in wait_until(rig.notices)[0]


def test_a_server_that_only_takes_a_token_is_not_mistaken_for_one_with_a_sign_in(rig):
    with guarded(rig.folder, free_port()) as url:
        rig.start({"url": url})
        assert "If it takes a token instead" in wait_until(rig.notices)[0]
        with pytest.raises(SoniaError, match='put a token in its "headers"'):
            sign_in(rig)


def test_a_client_that_was_registered_ahead_signs_in_and_refreshes(rig, monkeypatch):
    monkeypatch.setenv("DEMO_SECRET", "between-ourselves")
    port = free_port()
    with OAuthServer(registers=False) as server:
        rig.build(entry(server))
        with pytest.raises(SoniaError, match="Register an app there"):
            sign_in(rig)
        server.clients["mine"] = OAuthClientInformationFull(
            client_id="mine", client_secret="between-ourselves", scope="notes",
            redirect_uris=[f"http://localhost:{port}/callback"],
            token_endpoint_auth_method="client_secret_post",
        )  # fmt: skip
        oauth = {"clientId": "mine", "clientSecret": "${DEMO_SECRET}", "callbackPort": port}
        rig.build(entry(server, oauth=oauth))
        sign_in(rig)
        server.access.clear()
        rig.toolbox.start()
        assert rig.call("whoami").ok and server.refreshes == 1
        assert b"between-ourselves" not in token_file().read_bytes()
        assert login.sign_out(account(rig)) == "revoked"
        rig.toolbox.close()


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"oauth": {"clientId": "a"}}, OAuthOptions("a", redirect="http://127.0.0.1:33418/")),
        (
            {"oauth": {"clientId": "a", "callbackPort": 81, "scopes": "b c"}},
            OAuthOptions("a", "", ("b", "c"), "http://localhost:81/callback"),
        ),
        (
            {"auth": {"CLIENT_ID": "a", "CLIENT_SECRET": "s", "scopes": ["b"]}},
            OAuthOptions("a", "s", ("b",), "http://127.0.0.1:33418/"),
        ),
        ({"oauth": True, "auth": "oauth"}, OAuthOptions()),
        ({"headers": {"authorization": "Bearer x"}, "oauth": {"clientId": "a"}}, None),
        ({"url": "https://me:word@example.com/mcp"}, None),
        ({"oauth": {"callbackPort": 99999}}, '"callbackPort": 8080'),
        ({"oauth": {"redirectUri": "https://example.com/back"}}, '"redirectUri": "http://local'),
        ({"oauth": {"clientId": ["a"]}}, '"clientId": "..."'),
        ({"oauth": {"scopes": ['a"b']}}, '"scopes": ['),
    ],
)
def test_each_client_s_keys_are_read(tmp_path, fields, expected):
    file = tmp_path / "mcp.json"
    file.write_text(json.dumps({"servers": {"a": {"url": "https://example.com/mcp", **fields}}}))
    contents = contents_of(file, "")
    if isinstance(expected, str):
        assert expected in contents.wrong["a"]
    else:
        assert contents.servers[0].oauth == expected


@pytest.mark.parametrize(
    ("name", "words"),
    [("slip", "Choose from: off"), ("program", "is a program"), ("keyed", "Authorization header")],
)
def test_a_server_with_no_sign_in_is_explained(rig, name, words):
    url = f"http://127.0.0.1:{free_port()}/mcp"
    rig.write(
        program={"command": "x"},
        keyed={"url": url, "headers": {"Authorization": "Bearer x"}},
        off={"url": url, "disabled": True},
    )
    with pytest.raises(SoniaError, match=words):
        mcp_login.login(rig.settings, name)
    with pytest.raises(SoniaError, match="not available"):
        mcp_login.login(rig.settings, "off")
