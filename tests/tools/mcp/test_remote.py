import pytest

from sonia_tui.config.system import http
from sonia_tui.tools.mcp import session
from tests.support.certificate import self_signed
from tests.support.chat_server import ChatServer
from tests.support.waiting import wait_until
from tests.support.web_servers import TOKEN, everything, free_port, guarded


@pytest.mark.parametrize("transport", ["streamableHttp", "sse"])
def test_a_server_with_only_a_url_works_and_is_found_again_after_a_restart(rig, transport):
    def echo():
        return rig.call("echo", message="hello")

    port = free_port()
    with everything(rig.folder, transport, port) as url:
        reads = ["echo", "get-resource-reference"]
        rig.start({"url": url, "readOnlyTools": reads}, mcp_timeout_seconds=2)
        assert (echo().text, rig.notices()) == ("Echo: hello", [])
        assert "plaintext resource" in rig.call("get-resource-reference").text
        assert "is 5" in rig.call("get-sum", "add 2 and 3", a=2, b=3).spoken
        assert len(rig.questions) == 1
    assert not echo().ok
    assert "demo was lost" in wait_until(rig.notices)[0]
    with everything(rig.folder, transport, port):
        wait_until(lambda: echo().ok)


def test_headers_are_sent_a_refusal_names_them_and_a_huge_reply_is_cut_off(rig, monkeypatch):
    monkeypatch.setenv("TOKEN", TOKEN)
    monkeypatch.setattr(session, "MESSAGE_BYTES", 100_000)
    with guarded(rig.folder, free_port()) as url:
        rig.build({})
        good = {"Authorization": "Bearer ${TOKEN}"}
        rig.write(
            good={"type": "http", "url": url, "headers": good, "readOnlyTools": ["repeat"]},
            bad={"url": f"{url}?key=not-the-token", "headers": {"Authorization": "Bearer nope"}},
        )
        rig.toolbox.start()
        assert rig.call("repeat", word="ab", times=2).text == "abab"
        [refused] = wait_until(rig.notices)
        assert "bad did not start" in refused and "HTTP 401" in refused
        assert not rig.call("repeat", word="ab", times=100_000).ok
        assert rig.call("repeat", word="ab").ok
    assert TOKEN not in repr(rig.events) and "not-the-token" not in repr(rig.events)


def test_an_address_with_no_server_or_another_kind_of_server_is_named(rig):
    with ChatServer() as other:
        rig.build({})
        rig.write(gone={"url": f"http://127.0.0.1:{free_port()}/mcp"}, other={"url": other.url})
        rig.toolbox.start()
    gone, other = (server.detail for server in rig.servers())
    assert "cannot be reached" in gone and "does not answer as an MCP server" in other


def test_a_server_is_trusted_only_with_the_users_certificate_file(rig, monkeypatch):
    certificate, headers = self_signed(rig.folder), {"Authorization": f"Bearer {TOKEN}"}
    with guarded(rig.folder, free_port(), certificate) as url:
        server = {"type": "http", "url": url, "headers": headers, "readOnlyTools": ["repeat"]}
        rig.start(server)
        assert [each.state for each in rig.servers()] == ["failed"]
        rig.toolbox.close()
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        http.certificates.cache_clear()
        rig.start(server)
        assert rig.call("repeat", word="ab", times=2).text == "abab"
    http.certificates.cache_clear()
