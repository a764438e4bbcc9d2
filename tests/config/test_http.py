"""Proxies and certificates. Names under .invalid reach only the proxy that a test starts."""

import os
import socket
import ssl
import threading

import httpx2
import pytest

from sonia_tui.config.system import http
from tests.support.certificate import self_signed
from tests.support.chat_server import ChatServer
from tests.support.running import events_of, sonia

PROXY = "http://proxy.invalid:3128"


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    yield
    http.certificates.cache_clear()
    http._transport.cache_clear()


@pytest.mark.parametrize(
    ("url", "exceptions", "is_direct"),
    [
        ("http://127.0.0.2:1", "", True),
        ("http://LOCALHOST.:1", "", True),
        ("http://llm.localhost:1", "", True),
        ("http://[::ffff:127.0.0.1]:1", "", True),
        ("http://0.0.0.0:1", "", True),
        ("https://a.example.invalid", "fd00::/8, ::1,[::1]", False),
        ("https://a.example.invalid", "fd00::/8,.example.invalid", True),
        ("https://a.example.invalid", "*.example.invalid", True),
        ("http://a.invalid:81", "a.invalid:81", True),
        ("http://[2001:db8::5]:1", "2001:db8::/32", True),
        ("http://192.0.2.7:1", "192.0.2.0/24", True),
        ("http://198.51.100.7:1", "192.0.2.0/24", False),
        ("http://198.51.100.7:1", "a.invalid,*", True),
    ],
)
def test_which_addresses_go_through_a_proxy(monkeypatch, url, exceptions, is_direct):
    monkeypatch.setenv("ALL_PROXY", PROXY)
    monkeypatch.setenv("NO_PROXY", exceptions)
    assert http.proxy_for(httpx2.URL(url)) == (None if is_direct else PROXY)


@pytest.mark.parametrize("proxy", ["socks4://me:secret@proxy.invalid:1", "http://proxy:port"])
def test_a_proxy_that_cannot_be_used_is_named_and_not_passed_by(monkeypatch, proxy):
    monkeypatch.setenv("ALL_PROXY", proxy)
    with pytest.raises(httpx2.ProxyError, match=r"^HTTP_PROXY or ALL_PROXY must be"):
        http.client().get("http://model.invalid")


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_socks_proxy_carries_the_request(monkeypatch, scheme):
    def serve():
        with listener.accept()[0] as line:
            for answer in (b"\5\0", b"\5\0\0\1" + bytes(6), b"HTTP/1.0 204 No Content\r\n\r\n"):
                received.append(line.recv(4096))
                line.sendall(answer)

    received = []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{listener.getsockname()[1]}")
        threading.Thread(target=serve, daemon=True).start()
        assert http.client().get("http://model.invalid/v1").status_code == 204
    assert b"model.invalid" in received[1]


def test_she_starts_and_answers_whatever_the_proxy_variables_say(monkeypatch):
    with ChatServer() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("ALL_PROXY", f"socks4://127.0.0.1:{proxy.port}")
        monkeypatch.setenv("NO_PROXY", "fd00::/8,[::1]:80")
        flags = ("--llm-base-url", "http://model.invalid/v1", "--llm-model", "far")
        result = sonia("--text", "--json", *flags, stdin="Why is the sky blue?\n")
    assert [event["text"] for event in events_of(result, "assistant")] == ["Okay."]


def test_a_certificate_is_trusted_only_if_the_system_or_the_user_has_it(monkeypatch, tmp_path):
    own = self_signed(tmp_path)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(own)
    with ChatServer() as server:
        accept = server._http.get_request
        server._http.get_request = lambda: (context.wrap_socket(accept()[0], server_side=True), "")
        url = f"https://127.0.0.1:{server.port}/v1/models"
        with pytest.raises(httpx2.ConnectError, match="CERTIFICATE_VERIFY_FAILED"):
            http.client().get(url)
        monkeypatch.setenv("SSL_CERT_FILE", str(own))
        http.certificates.cache_clear()
        http._transport.cache_clear()
        assert http.client().get(url).is_success
