"""What helps a person to begin, to type, and to see from afar."""

import re
import time
from dataclasses import replace

import pytest

from sonia_tui.app.tui.suggestions import suggestions
from sonia_tui.engines.commands import ReloadServers
from sonia_tui.engines.events import (
    Assistant,
    ContextUsed,
    Outside,
    Ready,
    Task,
    ToolUsed,
    Transcript,
    User,
)
from tests.app.tui.scenes import EMPTY, RING, SERVERS, TALKING
from tests.app.tui.stage import NOW, FakeSession, using
from tests.support.outside import PROJECT
from tests.support.workbench import Workbench

# DejaVu Sans Mono, JetBrains Mono and Fira Code all have these, and the box and block characters.
COMMON_GLYPHS = set("–—‘’“”•…‹›←↑→↓≡■□▫▲►▼◊●◆✓")


async def test_an_empty_conversation_suggests_only_what_is_on(settings):
    session = FakeSession(replace(settings, weather=True, cmd_mode="off"), EMPTY)
    async with using(session) as user:
        await user.sees("one tool at a", "the weather in Lisbon", "Set a timer")
        assert "build ends" not in user.screen and "Wikipedia" not in user.screen
        await user.clicks("What can you do?")
        await user.press("enter")
        await user.receives(User("hello", "en", 1))
        assert session.sent == ["What can you do?"] and "Set a timer" not in user.screen


@pytest.mark.parametrize("locale", ["en", "it"])
def test_every_suggestion_but_the_joke_is_understood_with_no_model(settings, locale):
    online = {"weather": True, "wikipedia": True, "searxng_url": "http://example.invalid"}
    settings = replace(settings, locale=locale, **online)
    *served, joke = suggestions(settings, None)
    toolbox = Workbench(settings).toolbox
    assert [words for words in served if not toolbox.providers.understand(words, locale)] == []
    assert suggestions(settings, Ready("x", {}, lacks=("tools",))) == [joke]


async def test_a_slash_completes_and_the_up_arrow_recalls(session):
    async with using(session) as user:
        await user.receives(User("said aloud", "en", 1))
        await user.press("/", "r")
        await user.sees("/retry", "/rewind N", "Run a shell command")
        await user.press("up", "enter", *"ls", "enter", *"/und", "tab", "enter")
        assert session.sent == ["/run ls", "/undo"]
        await user.press(*"draft")
        recalled = []
        for key in ("up", "up", "up", "up", "down", "down", "down"):
            await user.press(key)
            recalled.append(user.app.main.message.value)
        oldest = ["said aloud"] * 2
        assert recalled == ["/undo", "/run ls", *oldest, "/run ls", "/undo", "draft"]


async def test_times_the_context_and_one_confirmation(session):
    noon = time.mktime((2026, 3, 14, 12, 5, 0, 0, 0, -1))
    done = "Done. The timer is set."
    lines = (
        User("nine minutes", "en", 1, noon),
        ToolUsed("set_timer", {"seconds": 540}, True, done, 3),
        Assistant(done, 4),
    )
    async with using(session) as user:
        await user.receives(Transcript("restored", lines), ContextUsed(300, 1200))
        await user.sees("25%")
        assert user.screen.count(done) == 1 and "12:05" not in user.screen
        await user.enters("/times")
        await user.sees("14 Mar 12:05")
        assert session.applied == [{"show_times": True}]


@pytest.mark.parametrize(("size", "rows"), [((80, 24), 3), ((160, 48), 5), ((40, 10), 0)])
async def test_a_countdown_is_large_and_a_ring_is_a_band_that_a_click_ends(settings, size, rows):
    session = FakeSession(settings, TALKING)
    async with using(session, size) as user:
        assert sum("██" in row or "▀▀" in row for row in user.rows) == rows
        assert "RTF" in user.screen if rows else "RTF" not in user.screen
        await user.receives(RING)
        await user.clicks("RINGING: pasta")
        await user.receives(Task("t1", "timer", "pasta", "done", NOW))
        assert "RINGING" not in user.screen and type(session.sent[0]).__name__ == "Stop"


async def test_the_panel_names_the_program_and_dictation_stays_in_sight(session):
    async with using(session) as user:
        await user.receives(Outside("toggle", "sxhkd"))
        await user.sees("Microphone switched by sxhkd")
        await user.receives(Outside("listen", "[b]agent"), Outside("say", "make"))
        await user.sees("● Dictation", "your next words go to [b]agent", "Announced for make")
        await user.receives(Outside("listened", "agent"))
        await user.no_longer_sees("● Dictation")


async def test_the_servers_screen_follows_them_and_can_restart_them(session):
    async with using(session) as user:
        await user.enters("/mcp")
        await user.sees("No MCP file is set")
        await user.receives(SERVERS)
        await user.sees("git_status*", "HTTP 401")
        await user.press("r")
        assert session.sent == [ReloadServers()]


async def test_the_api_key_is_never_shown_in_the_settings(settings):
    session = FakeSession(replace(settings, llm_api_key="sk-old"))
    async with using(session, (80, 60)) as user:
        await user.opens_settings()
        await user.sees("MCP file", "Skills folder")
        await user.clicks("API key")
        await user.press("x")
        assert "sk-old" not in user.screen
        await user.press("enter")
        await user.sees("Saved")
        assert "sk-old" not in user.screen and session.applied == [{"llm_api_key": "sk-oldx"}]


def test_the_screen_uses_no_glyph_that_common_fonts_lack():
    patterns = ("widgets/*.py", "app/tui/*.py", "config/languages/*/strings/*.toml")
    text = "".join(path.read_text() for each in patterns for path in PROJECT.glob(each))
    text = text.replace('replace("⏎"', "")
    assert set(re.findall(r"[^\x00-\u017f\u2500-\u259f]", text)) <= COMMON_GLYPHS
