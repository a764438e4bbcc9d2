"""The default Wikipedia's download in the background."""

import os
import random
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing
from dataclasses import replace

import pytest

from sonia_tui.app.session import default_library
from sonia_tui.app.session.default_library import DefaultLibrary
from sonia_tui.app.session.session import Session, no_sound
from sonia_tui.config.settings import Settings
from sonia_tui.engines.events import Loading, Notice, Ready
from sonia_tui.tools.knowledge.kiwix.store import default_book
from tests.support.kiwix import kiwix as kiwix
from tests.support.outside import PROJECT
from tests.support.running import Running, events_of, sonia
from tests.support.waiting import wait_until

CONTENT = random.Random(1).randbytes(2_000_000)


@pytest.fixture
def settings(settings, kiwix, tmp_path):
    """Its cache has the models of the usual one, and no library."""
    (cache := tmp_path / "cache").mkdir()
    for kept in Settings().cache_dir.iterdir():
        if kept.name != "library":
            (cache / kept.name).symlink_to(kept)
    kiwix.publish(CONTENT)
    return replace(settings, library=Settings().library, kiwix_url=kiwix.url, cache_dir=cache)


class Wired:
    """As the command line wires it, in a session that loads no engine."""

    def __init__(self, settings):
        self.session, self.events = Session(settings, no_sound), []
        self.library = DefaultLibrary(lambda: self.session.settings, self.events.append)
        self.session.on_new_settings.append(self.library.follow_settings)

    def __enter__(self):
        self.library.see(Ready("cascade", {}), 0)
        return self

    def __exit__(self, *_):
        self.session.apply({"library": "none"})
        wait_until(is_at_rest)
        self.session.close()

    def notices(self):
        return [(event.level, event.text) for event in self.events if isinstance(event, Notice)]


def is_at_rest():
    return all(thread.name != "library" for thread in threading.enumerate())


def test_it_starts_after_ready_survives_a_quit_and_then_needs_no_network(settings, kiwix, server):
    flags, book = ("--text", "--cache-dir", settings.cache_dir), default_book(settings)
    kiwix.block_seconds = 0.2
    with Running(*flags, SONIA_LIBRARY="") as app:
        progress = app.expect("loading", role="library", stage="downloading")
        assert app.events.index(app.expect("ready")) < app.events.index(progress)
        app.type("what is 2 plus 2")
        app.expect("assistant")
        began = time.monotonic()
    assert time.monotonic() - began < 2  # the limit for any ending, on a busy machine too
    held, kiwix.block_seconds = book.partial_bytes(), 0
    assert 0 < held < len(CONTENT) and not book.is_there
    with Running(*flags, SONIA_LIBRARY="") as app:
        app.expect("loading", role="library", stage="ready")
        assert app.all("loading", role="library")[0]["done_bytes"] > held
    assert book.path.read_bytes() == CONTENT
    kiwix.requests.clear()
    later = sonia(*flags, "--json", stdin="what is 2 plus 2\n", SONIA_LIBRARY="")
    assert kiwix.requests == [] and events_of(later, "assistant")
    assert "ikipedia" not in later.stdout


def test_a_change_of_the_settings_stops_and_starts_it(settings, kiwix):
    kiwix.publish(b"italiano", name="wikipedia_it_top")
    kiwix.block_seconds = 0.05
    with Wired(settings) as wired:
        wait_until(lambda: wired.events)
        wired.session.apply({"volume": 0.5})
        wired.session.apply({"library": "none"})
        wait_until(is_at_rest)
        assert wired.events[-1] == Loading("library", "wikipedia_en_top_mini", "stopped")
        assert len(kiwix.requests) == 3 and wired.notices() == []
        wired.session.apply({"library": "wikipedia,/notes", "language": "it"})
        wait_until(lambda: wired.events[-1] == Loading("library", "wikipedia_it_top_mini", "ready"))
    assert not default_book(settings).is_there


def test_nothing_is_asked_before_ready(settings, kiwix):
    with closing(Wired(settings).session) as session:
        session.apply({"library": "wikipedia"})
        assert is_at_rest() and kiwix.requests == []


def test_offline_is_one_calm_line(settings):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with Wired(replace(settings, kiwix_url=f"http://127.0.0.1:{deaf.getsockname()[1]}")) as it:
            wait_until(lambda: it.events)
    assert [event.level for event in it.events] == ["info"]


def test_it_tries_again_in_silence(settings, kiwix, monkeypatch):
    monkeypatch.setattr(default_library, "FIRST_RETRY_SECONDS", 0.01)
    kiwix.instead = (503, "")
    with Wired(settings) as wired:
        wait_until(lambda: len(kiwix.requests) > 2)
        assert len(wired.events) == 1
        kiwix.instead = None
        wait_until(is_at_rest)
    assert default_book(settings).is_there and "is downloaded" in wired.notices()[1][1]


def test_a_lasting_fault_is_one_warning_and_no_more_tries(settings, kiwix):
    kiwix.mirrors = {"only": "corrupts"}
    with Wired(settings) as wired:
        wait_until(is_at_rest)
    ((level, text),) = wired.notices()
    assert level == "warning" and "checksum" in text and wired.events[-1].stage == "stopped"


def test_only_the_command_line_starts_it():
    folders = ("app", "config", "engines", "tools", "widgets")
    files = [file for folder in folders for file in (PROJECT / folder).rglob("*.py")]

    def users_of(name):
        return {file.name for file in files if name in file.read_text()}

    assert users_of("DefaultLibrary(") == {"main.py"}
    assert users_of("kiwix.download import") == {"default_library.py", "library.py"}


def test_a_benchmark_hands_no_library_to_the_app():
    code = "import os, tests.benchmarks; print(os.environ['SONIA_LIBRARY'])"
    variables = os.environ | {"SONIA_LIBRARY": ""}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=PROJECT, env=variables)
    assert printed == b"none\n"
