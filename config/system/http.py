"""How every HTTP request finds its way: which proxy, which certificates, what an error says."""

import html
import ipaddress
import json
import os
import re
import ssl
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpx2

from sonia_tui.config.strings import tr

_PROXY_SCHEMES = ("http", "https", "socks5", "socks5h")
_MARKUP = re.compile(r"<(script|style|title)\b.{0,9999}?</\1>|<[^<>]{1,999}>", re.I | re.S)
_PAGE_CHARACTERS = 20_000
_DEEPEST = 8


def client(**options: Any) -> httpx2.Client:
    return httpx2.Client(transport=_Routes(), trust_env=False, **options)


def agent(contact: str = "") -> str:
    """Our User-Agent. The project has no address of its own, so any contact is the user's."""
    about = "; ".join(filter(None, ["a local voice assistant", contact]))
    return f"sonia-tui/0.1 ({about})"


def web_address(text: str) -> httpx2.URL | None:
    with suppress(httpx2.InvalidURL):
        url = httpx2.URL(text.strip())
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16:
            return url
    return None


def is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.lower().rstrip(".").rpartition(".")[2] == "localhost"
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def proxy_for(url: httpx2.URL) -> str | None:
    """Raises httpx2.ProxyError. httpx2's own reading fails on any entry that it does not know."""
    if is_this_machine(url.host):
        return None
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or _is_excepted(url, proxies.get("no", "")):
        return None
    scheme, _, rest = proxy.strip().rpartition("://")
    scheme = {"": "http", "socks": "socks5"}.get(scheme.lower(), scheme.lower())
    if scheme not in _PROXY_SCHEMES or not web_address(f"http://{rest}"):
        raise httpx2.ProxyError(tr("web.bad_proxy", variable=f"{url.scheme.upper()}_PROXY"))
    return f"{scheme}://{rest}"


@cache
def certificates() -> ssl.SSLContext:
    """The system's, and SSL_CERT_FILE's or else Mozilla's, since a container may have none."""
    import certifi
    import truststore

    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    with suppress(OSError):  # a variable that names no file
        context.load_verify_locations(os.environ.get("SSL_CERT_FILE") or certifi.where())
    return context


def retry_after(headers: httpx2.Headers) -> float | None:
    """The seconds that a server asked us to wait."""
    asked = headers.get("Retry-After", "").strip()
    if re.fullmatch(r"\d{1,9}(\.\d+)?", asked):
        return float(asked)
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(asked).timestamp() - time.time())
    return None


def error_text(body: object, depth: int = 0) -> str:
    """A server's own words, out of the JSON or the web page that they came in."""
    if depth > _DEEPEST or body is None:
        return ""
    if isinstance(body, str):
        if body.lstrip().startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                return error_text(json.loads(body), depth + 1)
        is_page = re.match(r"\s*<(!doctype|html|head|body)", body, re.I)
        return html.unescape(_MARKUP.sub(" ", body[:_PAGE_CHARACTERS])) if is_page else body
    if isinstance(body, list):
        return "; ".join(error_text(each, depth + 1) for each in body[:20])
    if not isinstance(body, dict):
        return str(body)
    said = next(filter(None, map(body.get, ("message", "error", "errors", "detail", "msg"))), None)
    if isinstance(body.get("error"), dict):
        said = body["error"]
    parts = [error_text(said, depth + 1) if said else json.dumps(body, ensure_ascii=False)]
    if isinstance(field := body.get("loc"), list):  # pydantic names the field apart
        parts.insert(0, ".".join(map(str, field)))
    if isinstance(relayed := body.get("metadata"), dict):  # OpenRouter, of the provider behind it
        parts.append(error_text(relayed.get("raw"), depth + 1))
    return ": ".join(filter(None, parts))


def _is_excepted(url: httpx2.URL, exceptions: str) -> bool:
    for entry in map(str.strip, exceptions.split(",")):
        if entry == "*" or (entry.startswith("*.") and url.host.endswith(entry[1:].lower())):
            return True
        with suppress(ValueError):
            network = ipaddress.ip_network(re.sub(r"[\[\]]", "", entry), strict=False)
            if ipaddress.ip_address(url.host) in network:
                return True
    return bool(proxy_bypass(url.netloc.decode()))


class _Routes(httpx2.BaseTransport):
    """Decides for each request, since a redirect may lead to another host."""

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        proxy = proxy_for(request.url)
        is_secure = request.url.scheme == "https" or (proxy or "").startswith("https")
        return _transport(proxy, is_secure).handle_request(request)


@cache
def _transport(proxy: str | None, is_secure: bool) -> httpx2.HTTPTransport:
    return httpx2.HTTPTransport(
        proxy=proxy,
        verify=certificates() if is_secure else False,  # plain HTTP need not wait for them to load
        # llama.cpp may close a connection just as it is used again, and a restart leaves it stale.
        limits=httpx2.Limits(max_keepalive_connections=0),
    )
