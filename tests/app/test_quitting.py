"""Quitting with something set to ring."""

import signal

import pytest

from sonia_tui.engines.events import Task
from tests.app.tui.pseudo_terminal import terminal
from tests.app.tui.stage import NOW, FakeSession, using
from tests.support.running import events_of, sonia

TEA = Task("t1", "timer", "tea", "running", NOW + 60)


def test_each_printing_front_end_says_it(server):
    turns = "set a tea timer for 50 minutes\nset an egg timer for 9 minutes\n/cancel t2\n"
    result = sonia("--text", "--json", stdin=turns)
    notice, summary = events_of(result)[-2:]
    assert "will not ring: timer “tea”" in notice["text"] and "egg" not in notice["text"]
    assert (summary["type"], result.returncode, result.stderr) == ("summary", 0, "")
    assert "will not ring" in sonia("--text", "--plain").stdout
    result = sonia("--text", "--transcript")
    assert result.stdout == "" and "will not ring" in result.stderr
    assert "not saved" in sonia("--text", "--no-persist", stdin="wake me at 7\n").stdout


@pytest.mark.parametrize(
    ("opening", "keys", "status"),
    [
        ([], ["ctrl+q"], 0), ([], ["ctrl+c"], 130), ([], [*"/quit", "enter"], 0),
        ([], ["ctrl+p", *"quit", "enter"], 0), (["f1"], ["ctrl+q"], 0),
    ],
)  # fmt: skip
async def test_every_way_asks_first(settings, opening, keys, status):
    async with using(FakeSession(settings)) as user:
        await user.receives(TEA)
        await user.press(*opening, *keys)
        await user.sees("anyway?")
        assert user.app.return_code is None
        await user.press(*keys)
        await user.until(lambda: user.app.return_value == status)


async def test_what_was_set_since_is_asked_about_and_a_watch_is_not(settings):
    async with using(FakeSession(settings)) as user:
        await user.receives(TEA)
        await user.press("ctrl+q")
        await user.receives(Task("r1", "reminder", "pills", "running", NOW + 9))
        await user.press("ctrl+q")
        await user.sees("“pills”")
    async with using(FakeSession(settings)) as user:
        await user.receives(Task("w1", "watch", "ls", "running", NOW + 9))
        await user.press("ctrl+q")
        await user.until(lambda: user.app.return_value == 0)


def test_a_signal_never_asks_and_the_warning_stays_in_the_terminal(server):
    with terminal("sonia_tui.app", "--text") as term:
        term.shows("Ready")
        term.type(b"set a tea timer for 50 minutes\r")
        term.shows("t1")
        term.process.send_signal(signal.SIGINT)
        assert term.status() == 130
        assert "will not ring" in term.output.rpartition("\x1b[?1049l")[2]
