from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonia_tui.app.tui import controls
from sonia_tui.engines.commands import Decide
from sonia_tui.engines.events import ApprovalClosed
from sonia_tui.widgets.approval import folded
from tests.app.tui.scenes import APPROVAL, TALKING
from tests.app.tui.stage import FakeSession, using


@pytest.fixture(autouse=True)
def a_patient_user(monkeypatch):
    """The pauses are either none or endless, so that a busy machine changes nothing."""
    monkeypatch.setattr(controls, "READING_S", 0)
    monkeypatch.setattr(controls, "TYPING_PAUSE_S", 1e6)


def asking(command):
    return replace(APPROVAL, arguments={"command": command})


async def test_a_key_or_a_click_approves_or_refuses_the_action_shown(session):
    async with using(session) as user:
        await user.press("ctrl+y", "ctrl+n")
        await user.receives(APPROVAL)
        await user.sees("run_command", "mv notes.txt archive/", "0:58")
        await user.press("ctrl+y", "ctrl+n")
        await user.clicks("Approve")
        await user.clicks("Refuse")
        await user.until(lambda: session.sent == [Decide(True, "a1"), Decide(False, "a1")] * 2)
        await user.receives(replace(APPROVAL, id="a2"), ApprovalClosed("a1", "dropped"))
        assert "run_command" in user.screen
        await user.receives(ApprovalClosed("a2", "lapsed"))
        await user.no_longer_sees("run_command")


async def test_a_key_struck_while_typing_does_not_approve(session, monkeypatch):
    async with using(session) as user:
        await user.receives(APPROVAL)
        await user.press("y", "ctrl+u", "ctrl+y")  # the shell habit: cut the line, paste it back
        await user.sees("Not approved")
        monkeypatch.setattr(controls, "TYPING_PAUSE_S", 0)
        await user.press("y", "ctrl+y")
        assert session.sent == []
        await user.press("backspace", "ctrl+y")
        assert session.sent == [Decide(True, "a1")]


async def test_a_key_cannot_approve_what_has_only_just_appeared(session, monkeypatch):
    monkeypatch.setattr(controls, "READING_S", 1e6)
    async with using(session) as user:
        await user.receives(APPROVAL)
        await user.press("ctrl+y")
        assert session.sent == []


async def test_an_action_behind_a_dialog_is_announced_and_cannot_be_approved(session):
    async with using(session) as user:
        await user.press("f1")
        await user.receives(APPROVAL)
        await user.sees("waits for your approval")
        await user.press("ctrl+y", "escape")
        await user.sees("mv notes.txt")
        assert session.sent == []


@pytest.mark.parametrize("size", [(40, 10), (80, 24)])
@pytest.mark.parametrize("phrase", ["confirm strawberry", "conferma montagna"])
async def test_the_word_is_on_every_page(settings, size, phrase):
    session = FakeSession(settings, TALKING)
    async with using(session, size) as user:
        await user.receives(replace(asking("§" * 500), word=phrase.split()[1]))
        await user.sees("Read on", phrase)
        while not session.sent:
            assert phrase in user.screen and "Refuse" in user.screen
            await user.press("ctrl+y")
            await user.settle()


@given(st.text("a 漢😀'", min_size=60), st.integers(20, 60))
def test_folding_an_argument_loses_no_character(value, width):
    _, *rows = folded("tool", (("x", value),), width)
    assert "".join(row.plain[3:] for row in rows) == value
    assert all(row.cell_length <= width for row in rows)


def test_a_line_break_does_not_look_like_the_letters_that_spell_it():
    *_, row = folded("run_command", (("command", "a\nb\\nc"),), 40)
    assert row.plain.endswith(r"a\nb\nc")
    marked = [span for span in row.spans if "reverse" in span.style]
    assert [row.plain[span.start :] for span in marked] == [r"\nb\nc"]


async def test_controls_and_markup_in_the_arguments_are_spelt_out(session):
    async with using(session) as user:
        await user.receives(asking("ls\r\x1b[2K\u202etxt\n[/b] [b +\u200b"))
        await user.sees(r"ls\r\x1b[2K\u202etxt\n[/b] [b +\u200b")


@pytest.mark.parametrize("size", [(40, 10), (40, 22), (80, 24)])
async def test_a_long_command_is_shown_whole_before_a_key_approves_it(settings, size):
    session = FakeSession(settings, TALKING)
    async with using(session, size) as user:
        await user.receives(asking("§" * 300 + " " * 300 + "; touch ¤"))
        await user.sees("Read on")
        pages = []
        while not session.sent:
            pages.append(user.screen)
            await user.press("ctrl+y")
            await user.settle()
            assert len(pages) < 20
        assert "¤" not in pages[0] and "¤" in pages[-1]
        assert sum(page.count("§") for page in pages) >= 300
