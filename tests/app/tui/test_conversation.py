from dataclasses import replace

from textual import events

from sonia_tui.config import limits
from sonia_tui.engines.commands import Clear, Rewind, Undo
from sonia_tui.engines.events import (
    Assistant,
    Caption,
    Loading,
    Notice,
    Partial,
    Ready,
    Task,
    Timeline,
    ToolUsed,
    Transcript,
    User,
)
from sonia_tui.widgets import conversation
from tests.app.tui.scenes import LINES
from tests.app.tui.stage import READY, FakeSession, using


def resuming(settings, lines=LINES):
    return FakeSession(settings, (Transcript("restored", tuple(lines)), *READY))


def numbered(count):
    return [User(f"line {n}.", "en", n) for n in range(1, count + 1)]


async def test_typed_lines_go_to_the_session_but_interface_commands_do_not(session):
    async with using(session) as user:
        for line in ("hi", "  ", "/rewind 3", "/HELP"):
            await user.enters(line)
        await user.sees("Anywhere", "/export [FILE]")
        assert session.sent == ["hi", "/rewind 3"]
        await user.press("escape")
        await user.enters("/quit")
    assert user.app.return_value == 0


async def test_a_paste_keeps_all_its_lines_and_one_past_the_limit_is_refused(session):
    async with using(session) as user:
        user.app.post_message(events.Paste("one\r\ntwo\x1b[2J"))
        user.app.post_message(events.Paste("x" * limits.TYPED_MESSAGE_CHARACTERS))
        await user.sees("Nothing was pasted")
        await user.press("enter")
        assert session.sent == [r"one two\x1b[2J"]


async def test_a_streaming_reply_gives_way_to_what_was_heard(session):
    async with using(session) as user:
        await user.receives(Partial("It is **ve"))
        await user.receives(Partial("It is **very** far away"))
        await user.sees("It is very far away …")
        await user.receives(Assistant("It is", 2, interrupted=True))
        await user.sees("It is — interrupted")
        assert "far away" not in user.screen


async def test_a_tool_call_unfolds_by_key_and_folds_by_click(settings):
    async with using(resuming(settings)) as user:
        assert '"seconds": 540' not in user.screen
        await user.press("ctrl+g", "up", "enter")
        await user.sees('"seconds": 540')
        await user.clicks("set_timer")
        await user.no_longer_sees('"seconds": 540')


async def test_rewind_clear_and_undo_by_key_and_by_mouse(settings):
    session = resuming(settings)
    async with using(session, (100, 40)) as user:
        await user.press("ctrl+g", "up", "up", "r")
        await user.receives(Transcript("rewound", LINES[:5]))
        await user.sees("^z undoes it")
        assert "Nine minutes" not in user.screen
        await user.hovers("Why does the cheese")
        await user.clicks("←", beside="Why does the cheese")
        await user.clicks("Clear")
        await user.press("ctrl+z", "f8", "r", "enter")
        assert session.sent == [Rewind(5), Rewind(3), Clear(), Undo(), Clear(), "r"]


async def test_search_walks_through_matches_and_a_copy_holds_no_key(settings):
    tool = ToolUsed("run_command", {}, True, "x\n" * 60 + "the Needle sk-secret", 900)
    lines = [User("a needle first", "en", 800), *numbered(200), tool, *numbered(50)]
    async with using(resuming(replace(settings, llm_api_key="sk-secret"), lines)) as user:
        await user.press("ctrl+f", *"needle")
        await user.sees("the Needle", "2/2")
        await user.press("up")
        await user.sees("a needle first", "1/2")
        await user.press("down", "enter", "c")
        assert user.app.clipboard.endswith("the Needle [key]")
        await user.press("escape", "ctrl+f", "(")
        await user.sees("no match")
        await user.press("escape")
        await user.sees("line 50.", "Type a message")


async def test_export_writes_a_file_and_reports_a_refusal(settings):
    async with using(resuming(settings)) as user:
        await user.press("ctrl+s")
        await user.sees("Exported to")
        (path,) = (settings.data_dir / "exports").iterdir()
        assert "cacio e pepe" in path.read_text()
        user.app.post_message(events.Paste(f"/export {path}"))
        await user.press("enter")
        await user.sees("another")


async def test_only_the_lines_in_sight_of_a_long_conversation_are_drawn(settings, monkeypatch):
    drawn, item_rows = [], conversation.item_rows
    monkeypatch.setattr(conversation, "item_rows", lambda *a: drawn.append(a) or item_rows(*a))
    async with using(resuming(settings, numbered(10_000))) as user:
        await user.sees("line 10000.")
        await user.press("pageup", "pageup")
        await user.sees("Newer")
        reading = user.rows[8]
        await user.receives(Assistant("Something new", 10_001))
        assert user.rows[8] == reading
        await user.press("tab", "home")
        await user.sees("line 1.")
        await user.press("escape")
        await user.sees("Something new")
        await user.pilot.click(offset=(78, 12))  # the scrollbar
        await user.sees("Newer")
        assert "line 9" not in user.screen
    assert len(drawn) < 100


async def test_timeline_steps_are_stamped_and_the_oldest_leave(session):
    async with using(session) as user:
        await user.receives(*[Timeline("phrase", "old")] * 600, User("Hello", "en", 1))
        await user.receives(Timeline("pronunciation_ended"), at=12.3456)
        await user.sees("Hello", "12.346 s pronunciation ended")
        assert len(user.app.main.conversation._items) == conversation.MAX_ASIDES + 1


async def test_a_notice_from_before_the_conversation_opened_stays(session):
    async with using(session) as user:
        await user.receives(Notice("warning", "Set aside."), Transcript("restored", LINES))
        await user.sees("Set aside.", "Nine minutes")


async def test_markup_and_escapes_stay_text_everywhere(session):
    hostile = "[/INST][b +\x1b]52;c;eA==\x07\u202e[/"
    async with using(session, (200, 50)) as user:
        await user.receives(
            Loading(hostile, hostile, "skipped", detail=hostile),
            Ready("cascade", {"voice": hostile}),
            Caption(hostile),
            Task("t1", "timer", hostile, "running"),
            User(hostile, "en", 1),
            ToolUsed(hostile, {hostile: hostile}, False, hostile, 2),
            Assistant(hostile + " [click](https://example.com/x) &#x202e;", 3),
            Notice("error", hostile),
        )
        await user.press("ctrl+g", "up", "enter")
        await user.sees("click (https://example.com/x)")
        assert user.screen.count(r"[/INST][b +\x1b]52;c;eA==\x07\u202e[/") >= 6
        strips = user.app.screen._compositor.render_strips()
        assert not any(piece.style and piece.style.link for row in strips for piece in row)
        assert not set(user.screen) & set("\x1b\x07\u202e")
        await user.press("ctrl+p")
        await user.receives(Notice("warning", "toast " + hostile))
        await user.sees("toast [/INST][b +", "Cancel: t1 [/INST]")
        assert not set(user.screen) & set("\x1b\x07\u202e")
