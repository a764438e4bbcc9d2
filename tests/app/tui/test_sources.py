"""The line under a reply, and the passage that it opens."""

from dataclasses import replace

import pytest
from rich.cells import cell_len

from sonia_tui.engines.events import Assistant, Source, Transcript
from tests.app.tui.scenes import BARD, CITING, PERU
from tests.app.tui.stage import READY, FakeSession, using

FILLER = "\n".join(f"Paragraph {n} says nothing." for n in range(100))
HOSTILE = "[b]x[/b]\x1b]52;c;ZXZpbA==\x07\u202e\r\n\t\u200fالقاهرة 東京 "


def citing(settings, *sources):
    return FakeSession(settings, (*READY, Assistant("So it is.", 1, sources=sources)))


async def test_the_key_opens_the_latest_and_the_arrows_reach_the_others(settings):
    async with using(FakeSession(settings, (*CITING, Assistant("Hello.", 5)))) as user:
        await user.sees("└ Library: Peru · F4 opens it", "└ Unchecked, from the model: smollm2")
        assert user.screen.count("F4") == 1
        await user.press("f4", "right")
        await user.sees("Source 2 of 2", "Wikipedia", "Currency: sol")
        await user.press("left", "left")
        await user.sees("Source 1 of 2", f"▌ {BARD.quote}")
        await user.clicks("Later")
        await user.sees("Source 2 of 2")
        await user.press("escape")
        await user.no_longer_sees("Source 2")


@pytest.mark.parametrize("way", ["click", "typed", "selected"])
async def test_an_earlier_one_opens_directly(settings, way):
    async with using(FakeSession(settings, CITING)) as user:
        if way == "click":
            await user.clicks("Unchecked")
        elif way == "typed":
            await user.enters("/source 2")
        else:
            await user.press("ctrl+g", "up", "up")
            await user.sees("smollm2-360m · F4")
            await user.press("f4")
        await user.sees("Source 1 of 2")


async def test_each_of_a_replys_sources_opens_by_its_own_line(settings):
    async with using(citing(settings, PERU, BARD)) as user:
        await user.clicks("Library: Peru")
        await user.sees("Source 1 of 2", "Wikipedia")


async def test_the_key_can_be_changed(settings):
    async with using(citing(replace(settings, keymap={"source": "ctrl+l"}), PERU)) as user:
        await user.sees("Peru · ^l opens it")
        await user.press("ctrl+l")
        await user.sees("Source 1 of 1")


async def test_with_none_to_open_it_says_so(settings):
    async with using(FakeSession(settings, CITING)) as user:
        await user.enters("/source 3")
        await user.sees("Line 3 has no source")
        await user.receives(Transcript("cleared", ()))
        await user.press("f4")
        await user.sees("No answer in this conversation")
        await user.enters("/source x")
        await user.sees("show this")


@pytest.mark.parametrize("size", [(40, 10), (80, 24)])
async def test_a_long_passage_opens_at_its_quote_and_scrolls(settings, size):
    source = Source("document", "Long", "It is here.", f"{FILLER}\nIt is here.\nThe end.", "/a.md")
    async with using(citing(settings, source), size) as user:
        await user.press("f4")
        await user.sees("▌ It is here.", "Document: Long", "/a.md")
        await user.press("home")
        await user.sees("Paragraph 0 ", "/a.md")
        await user.pilot.resize_terminal(50, 16)
        await user.sees("▌ It is here.")


@pytest.mark.parametrize("size", [(40, 10), (80, 24)])
async def test_a_strangers_text_stays_text_and_in_its_place(settings, size):
    long = HOSTILE * 100
    source = Source("document", long, HOSTILE, long, f"{long}/recipe.md")
    async with using(citing(settings, source), size) as user:
        for keys, shown in ((), "· F4"), (("f4",), "recipe.md"):
            await user.press(*keys)
            await user.sees(shown, "[b]x[/b]\\x1b")
            assert all(row.isprintable() and cell_len(row) == size[0] for row in user.rows)
            assert "\\u200f" not in user.screen
