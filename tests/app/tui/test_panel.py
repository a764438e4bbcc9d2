import threading
from dataclasses import replace
from datetime import datetime

from sonia_tui.app.tui.application import SoniaApp
from sonia_tui.engines.commands import Cancel, Mute, Retry, Stop
from sonia_tui.engines.events import (
    Caption,
    Latency,
    Levels,
    Loading,
    Metrics,
    Notice,
    Ready,
    State,
    Task,
)
from tests.app.tui.scenes import LOADING, STAGES
from tests.app.tui.stage import NOW, READY, FakeSession, User, using


async def test_the_session_starts_once_the_screen_is_laid_out(session):
    heights = []
    app = SoniaApp(session)
    session.start = lambda: heights.append(app.main.conversation.size.height)
    async with app.run_test() as pilot:
        await User(pilot, session).until(lambda: heights)
    assert len(heights) == 1 and heights[0] > 0


async def test_loading_shows_downloads_warm_ups_and_what_was_passed_over(settings):
    async with using(FakeSession(settings, LOADING)) as user:
        await user.sees("Loading", "40% 290/724 MB", "warming up", "F3 tells why")
        await user.receives(Loading("language", "smollm2-360m", "converting"))
        await user.sees("converting")
        await user.receives(*READY)
        await user.sees("Listening")
        assert "needs 4 cores" not in user.screen
        await user.receives(Loading("voice", "paola", "downloading", 10**7, 10**8))
        await user.sees("paola 10%")
        await user.press("f3")
        await user.sees("needs 4 cores", "smollm2-360m", "paola")


async def test_the_panel_shows_each_state_the_caption_and_the_figures(session):
    async with using(session) as user:
        events = (Caption("what time"), Metrics(0.93, 0.3, 74, 80, 2, 5), Latency(612, STAGES))
        sender = threading.Thread(target=session.emit, args=events)
        sender.start()
        await user.sees("what time", "behind 0.3 s", "RTF 0.93×", "last 74 ms for 80 ms audio")
        await user.sees("reply 612 ms ▇", "barge-ins 2", "playback gaps 5", "turn 210", "buffer 32")
        for activity in ("thinking", "speaking", "paused"):
            await user.receives(State(activity))
            await user.sees(activity.capitalize())
        await user.receives(Levels(1, 0), Caption("early " * 50 + "最後の言葉"))
        await user.sees("mic " + "━" * 12, "out " + "─" * 12, "最後の言葉")


async def test_a_duplex_engine_shows_its_refinement_functions_and_what_it_lacks(session):
    async with using(session) as user:
        metrics = Metrics(1.2, 0.6, 90, 80, 0, 0, 0.4, 2, 310, 12, 39)
        await user.receives(
            Ready("voicechat", {"duplex": "11B"}, ("italian", "typed_text")), metrics
        )
        await user.sees("refinement 2", "function 310 ms, 12 steps, 39 tokens/s", "dropped 0.4 s")
        await user.sees("no Italian", "no typed chat", "voicechat")


async def test_without_a_microphone_it_does_not_claim_to_listen(settings):
    opening = (Ready("cascade", {}, hears=False, speaks=False), State("listening"))
    async with using(FakeSession(settings, opening)) as user:
        await user.sees("Ready", "mic off", "out off")
        assert "Listening" not in user.screen


async def test_ticking_figures_cause_no_layout_and_mount_nothing(session, monkeypatch):
    now = [NOW]
    async with using(session, clock=lambda: now[0]) as user:
        await user.receives(Metrics(0.1, 0, 3, 32), Task("t1", "timer", "tea", "running", NOW + 90))
        await user.sees("1:30")
        await user.settle()
        widgets, layouts = list(user.app.screen.query("*")), []
        monkeypatch.setattr(user.app.screen, "_refresh_layout", lambda **how: layouts.append(how))
        for tick in range(1, 6):
            now[0] += 1
            await user.receives(Levels(tick / 9, 0), Metrics(0.1, 0, tick, 32), Caption("a" * tick))
        await user.sees("1:25", "last 5 ms")
        assert layouts == []
        assert list(user.app.screen.query("*")) == widgets


async def test_mute_and_stop_work_by_key_and_by_click(session):
    async with using(session) as user:
        await user.press("ctrl+t", "escape")
        await user.receives(State("listening", muted=True))
        await user.sees("Mic closed")
        await user.clicks("Unmute")
        await user.until(lambda: session.sent == [Mute(True), Stop(), Mute(False)])


async def test_push_to_talk_is_a_toggle(settings):
    session = FakeSession(replace(settings, listen_mode="push-to-talk"))
    async with using(session) as user:
        await user.receives(State("listening", muted=True))
        await user.sees("^t Talk")
        await user.press("ctrl+t")
        await user.receives(State("listening"))
        await user.sees("^t Done")
        await user.press("ctrl+t")
        assert session.sent == [Mute(False), Mute(True)]


async def test_one_key_retries_and_typing_still_works_in_a_tiny_terminal(session):
    async with using(session) as user:
        await user.pilot.resize_terminal(40, 10)
        await user.receives(Notice("error", "The server is down.", can_retry=True), State("failed"))
        await user.sees("Failed", "The server is down.", "^r Retry", "Quit")
        await user.press("ctrl+r")
        await user.enters("hi")
        assert session.sent == [Retry(), "hi"]


async def test_a_task_is_cancelled_alone_by_click_or_key(session):
    tea = Task("t1", "timer", "tea", "running", NOW + 3725)
    async with using(session) as user:
        await user.receives(tea, Task("w2", "watch", "disk", "running", NOW + 5))
        await user.receives(Task("t3", "timer", "eggs", "ringing"))
        await user.sees("1:02:05", "0:05", "ringing")
        await user.clicks("×", beside="disk")
        await user.press("ctrl+x", "right", "right")
        await user.receives(replace(tea, state="done"))
        await user.press("x")
        assert session.sent == [Cancel("w2"), Cancel("t3")]
        assert "tea" not in user.screen


async def test_every_one_of_many_tasks_can_be_reached(session):
    async with using(session) as user:
        await user.receives(*(Task(f"t{n}", "timer", f"job {n}", "running") for n in range(10, 24)))
        await user.clicks("+8")
        await user.sees("job 16")
        await user.press("ctrl+x", *["left"] * 7)
        await user.sees("job 23")


async def test_an_alarm_shows_its_time_and_rings_the_bell(session):
    due = datetime.fromtimestamp(NOW + 7200)
    alarm = Task("al1", "alarm", "gym", "running", due.timestamp())
    async with using(session) as user:
        bells = []
        user.app.bell = lambda: bells.append(True)
        await user.receives(alarm)
        await user.sees("al1 gym", f"{due:%a %H:%M}")
        await user.receives(replace(alarm, state="ringing"))
        await user.sees("ringing", "Dismiss")
        assert bells == [True]


async def test_lists_open_from_the_palette_as_plain_text(session):
    async with using(session) as user:
        await user.press("ctrl+p")
        await user.enters("lists")
        await user.sees("Shopping list", "• [b]milk", "• eggs")


async def test_notes_are_shown_numbered_as_plain_text(session):
    async with using(session) as user:
        await user.enters("/notes")
        await user.sees("1. buy [b]stamps", "2. two")
