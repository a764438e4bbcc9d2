"""Finds a book in Kiwix's OPDS v2 catalogue, and reads the metalink (RFC 5854) of its edition."""

import re
import time
from dataclasses import dataclass
from xml.etree import ElementTree

import httpx2

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.safe_text import quoted
from sonia_tui.config.strings import tr
from sonia_tui.config.system import http
from sonia_tui.tools.knowledge.kiwix.store import PLAIN_NAME

PATIENCE_SECONDS = 20.0
# A server's redirect can hold anything.
NETWORK_FAULTS = (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError, OverflowError)
_ACQUISITION = "{*}link[@rel='http://opds-spec.org/acquisition/open-access']"
_MIRRORS = 8


class Unavailable(SoniaError):
    """The network or a server failed, so a later try may work."""


@dataclass(frozen=True)
class Listing:
    name: str  # with its flavour
    date: str
    rough_size: int  # 0 if it is not given
    metalink: httpx2.URL


@dataclass(frozen=True)
class Edition:
    size: int
    sha256: str
    mirrors: tuple[str, ...]  # the nearest first


def client() -> httpx2.Client:
    headers = {"User-Agent": http.agent(), "Accept-Encoding": "identity"}
    return http.client(headers=headers, timeout=PATIENCE_SECONDS, follow_redirects=True)


def cause_of(error: Exception) -> str:
    return quoted(str(error)) or type(error).__name__


def find(catalogue: str, wanted: str) -> Listing:
    """The newest edition. A name with no flavour gets the smallest, which has no pictures."""
    stem = wanted.rpartition("_")[0]
    found = [each for each in _listings(catalogue, stem) if each.name == wanted] if stem else []
    if not (found := found or _listings(catalogue, wanted)):
        raise SoniaError(tr("shelf.not_listed", name=wanted))
    smallest = min(found, key=lambda each: each.rough_size or float("inf"))
    return max((each for each in found if each.name == smallest.name), key=lambda each: each.date)


def edition_of(listing: Listing) -> Edition:
    file = _document(listing.metalink, "metalink")[0].find("{*}file")
    if file is None:
        raise _unreadable(listing.metalink)
    size = _number(file.findtext("{*}size"))
    sha256 = file.findtext("{*}hash[@type='sha-256']", "").strip().lower()
    if not size or not re.fullmatch(r"[0-9a-f]{64}", sha256):  # a new file has none for a while
        raise Unavailable(tr("shelf.no_checksum", name=listing.name))
    if listing.rough_size and size > 2 * listing.rough_size + 10**6:
        sizes = {"size": size / 1e6, "expected": listing.rough_size / 1e6}
        raise SoniaError(tr("shelf.too_large", name=listing.name, **sizes))
    links = sorted(file.findall("{*}url"), key=lambda url: _number(url.get("priority")) or 10**6)
    mirrors = [str(url) for link in links if (url := http.web_address(link.text or ""))]
    redirector = str(listing.metalink).removesuffix(".meta4")
    return Edition(size, sha256, tuple(dict.fromkeys([*mirrors[:_MIRRORS], redirector])))


def _listings(catalogue: str, name: str) -> list[Listing]:
    root = re.sub(r"(/catalog(/v2(/entries|/root\.xml)?)?)?/*$", "", catalogue, count=1)
    if not (url := http.web_address(f"{root}/catalog/v2/entries")):
        raise SoniaError(tr("shelf.bad_catalogue"))
    feed, url = _document(url.copy_merge_params({"name": name, "count": 100}), "feed")
    listings = []
    for entry in feed.findall("{*}entry"):
        own, flavour = (entry.findtext(f"{{*}}{tag}", "").lower() for tag in ("name", "flavour"))
        whole = "_".join(filter(None, (own, flavour.strip("_"))))  # it becomes a file's name
        link = entry.find(_ACQUISITION)
        if own == name and PLAIN_NAME.fullmatch(whole) and link is not None:
            try:
                metalink = url.join(link.get("href", "").removesuffix(".meta4") + ".meta4")
            except (httpx2.InvalidURL, ValueError):
                continue
            date = entry.findtext("{*}updated", "")
            listings.append(Listing(whole, date, _number(link.get("length")), metalink))
    return listings


def _document(url: httpx2.URL, kind: str) -> tuple[ElementTree.Element, httpx2.URL]:
    """And where the redirects led."""
    deadline, body = time.monotonic() + 3 * PATIENCE_SECONDS, bytearray()
    try:
        with client().stream("GET", url) as response:
            if not response.is_success:
                raise Unavailable(tr("shelf.refused", host=url.host, status=response.status_code))
            for block in response.iter_bytes():
                body += block
                if len(body) > limits.CATALOGUE_BYTES or time.monotonic() > deadline:
                    raise _unreadable(url)
    except NETWORK_FAULTS as error:
        raise Unavailable(tr("shelf.unreachable", host=url.host, cause=cause_of(error))) from error
    try:
        document = ElementTree.fromstring(body)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise _unreadable(url) from error
    if document.tag.rpartition("}")[2] != kind:
        raise _unreadable(url)
    return document, response.url


def _unreadable(url: httpx2.URL) -> Unavailable:
    """As a network's sign-in page answers."""
    return Unavailable(tr("shelf.not_kiwix", host=url.host))


def _number(text: str | None) -> int:
    return int(text) if text and re.fullmatch(r"\s*\d{1,15}\s*", text) else 0
