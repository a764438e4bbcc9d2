"""The download of a book, against the stand-in for Kiwix."""

import random
import resource
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import pytest

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.knowledge.kiwix import catalogue, download
from sonia_tui.tools.knowledge.kiwix.catalogue import Unavailable
from sonia_tui.tools.knowledge.kiwix.store import default_book
from sonia_tui.tools.knowledge.shelf import shelf_of
from tests.support.kiwix import kiwix as kiwix

CONTENT, NEWER = (random.Random(seed).randbytes(300_000) for seed in (1, 2))


@pytest.fixture
def settings(settings, kiwix, tmp_path):
    cache = tmp_path / "cache"
    return replace(settings, library=Settings().library, kiwix_url=kiwix.url, cache_dir=cache)


def fetch(settings, report=lambda done, size: None):
    download.Download(settings, default_book(settings), report, Cancellation()).run()
    (archive,) = shelf_of(settings).archives
    return archive.read_bytes()


def cut_short(settings, kiwix):
    kiwix.budget = 100_000
    with pytest.raises(Unavailable, match="33%"):
        fetch(settings)
    kiwix.budget = None
    assert shelf_of(settings).archives == ()


def test_the_newest_mini_in_the_users_language_is_fetched_once(settings, kiwix):
    for number in range(12):  # more than a page of the catalogue
        kiwix.publish(b"small", name="wikipedia_it_top", flavour=f"other{number}")
    kiwix.publish(b"English")
    for month, content in {"2026-07": CONTENT, "2026-10": NEWER, "2026-04": CONTENT}.items():
        kiwix.publish(content, name="wikipedia_it_top", month=month)
    reports, italian = [], replace(settings, locale="it")
    assert fetch(italian, lambda *report: reports.append(report)) == NEWER
    assert reports[0][0] < reports[-1][0] == reports[-1][1] == len(NEWER)
    assert fetch(replace(settings, language="it")) == NEWER
    assert len(kiwix.requests) == 3 and kiwix.requests[-1].startswith("/near/")


@pytest.mark.parametrize("ending", ["/", "/catalog/v2", "/catalog/v2/entries"])
def test_the_catalogues_address_may_have_its_path(settings, kiwix, ending):
    kiwix.publish(CONTENT)
    assert fetch(replace(settings, kiwix_url=kiwix.url + ending)) == CONTENT


def test_a_cut_download_goes_on_where_it_stopped(settings, kiwix):
    kiwix.publish(CONTENT)
    cut_short(settings, kiwix)
    assert fetch(settings) == CONTENT and kiwix.sent == len(CONTENT)


def test_the_part_of_an_edition_that_is_gone_is_dropped(settings, kiwix):
    kiwix.publish(CONTENT)
    cut_short(settings, kiwix)
    kiwix.books.clear()
    kiwix.publish(NEWER, month="2026-12")
    assert fetch(settings) == NEWER and kiwix.sent == 100_000 + len(NEWER)
    assert default_book(settings).drafts() == []


@pytest.mark.parametrize("manner", ["gone", "a page", "loops", "corrupts", "skips a byte"])
def test_a_bad_mirror_is_passed_over(settings, kiwix, manner):
    kiwix.publish(CONTENT)
    cut_short(settings, kiwix)
    kiwix.mirrors["near"] = manner
    assert fetch(settings) == CONTENT


@pytest.mark.parametrize("manner", ["ignores ranges", "cuts", "endless"])
def test_an_awkward_mirror_will_do(settings, kiwix, manner):
    kiwix.publish(CONTENT)
    cut_short(settings, kiwix)
    kiwix.mirrors = {"only": manner}
    assert fetch(settings) == CONTENT


def test_with_no_mirror_left_the_load_balancers_redirect_is_followed(settings, kiwix):
    kiwix.publish(CONTENT)
    kiwix.mirrors = {f"m{number}": "gone" for number in range(20)} | {"last": "good"}
    assert fetch(settings) == CONTENT and kiwix.requests[-2].startswith("/zim/")


def test_a_wrong_checksum_leaves_nothing(settings, kiwix):
    kiwix.publish(CONTENT)
    kiwix.mirrors = {"only": "corrupts"}
    with pytest.raises(SoniaError, match="wrong checksum"):
        fetch(settings)
    assert not default_book(settings).is_there and default_book(settings).drafts() == []
    assert kiwix.sent == 2 * len(CONTENT)


@pytest.mark.parametrize(
    ("details", "message"),
    [
        ({"has_checksum": False}, "no size or checksum"),
        ({"stated_size": 5 * 10**8}, "the catalogue says"),
        ({"stated_size": 10**10, "listed_size": 10**10}, "at most 1000 MB"),
        ({"flavour": "maxi"}, "has no wikipedia_en_top_mini"),
    ],
)
def test_what_is_not_as_expected_is_not_begun(settings, kiwix, details, message):
    kiwix.publish(CONTENT, **details)
    with pytest.raises(SoniaError, match=message):
        fetch(settings)
    assert kiwix.sent == 0


@pytest.mark.parametrize(
    "answer",
    [(503, ""), (200, ""), (200, "<html><p>Sign in</p></html>"), (200, "<feed><entry>"),
     (200, '<?xml version="1.0" encoding="nonsense"?><feed/>')],
)  # fmt: skip
def test_an_answer_that_is_no_catalogue_is_worth_another_try(settings, kiwix, answer):
    kiwix.instead = answer
    with pytest.raises(Unavailable, match="kiwix_url"):
        fetch(settings)


def test_no_name_from_the_server_becomes_a_path(settings, kiwix, tmp_path):
    kiwix.publish(CONTENT, stated_file="../../escaped.zim")
    kiwix.publish(b"small", flavour="../../escaped")
    assert catalogue.find(kiwix.url, "wikipedia_en_top").name == "wikipedia_en_top_mini"
    assert fetch(settings) == CONTENT
    assert [*tmp_path.rglob("*escaped*")] == []


def test_room_is_left_on_the_disk(settings, kiwix, monkeypatch):
    kiwix.publish(CONTENT)
    monkeypatch.setattr(
        shutil, "disk_usage", lambda _: SimpleNamespace(free=limits.SPARE_DISK_BYTES)
    )
    with pytest.raises(SoniaError, match="Free some space"):
        fetch(settings)
    assert kiwix.sent == 0


def test_a_disk_that_fills_meanwhile_keeps_what_came(settings, kiwix):
    kiwix.publish(CONTENT)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, usual[1]))
    try:
        with pytest.raises(SoniaError, match="Cannot store the library"):
            fetch(settings)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        signal.signal(signal.SIGXFSZ, handler)
    assert default_book(settings).partial_bytes() == 100_000
    assert fetch(settings) == CONTENT


def test_two_at_once_download_it_once(settings, kiwix, monkeypatch):
    monkeypatch.setattr(download, "LOCK_SECONDS", 0.01)
    kiwix.publish(CONTENT)
    kiwix.block_seconds = 0.01
    with ThreadPoolExecutor() as pool:
        assert [*pool.map(fetch, [settings] * 2)] == [CONTENT] * 2
    assert len(kiwix.requests) == 3
