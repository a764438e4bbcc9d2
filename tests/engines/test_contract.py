"""What every engine must do, ours and the one that the manual builds alike."""

import gc
import json
import sys
import weakref
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
import soxr

from sonia_tui.config.errors import SoniaError
from sonia_tui.engines import commands
from sonia_tui.engines.duplex.voicechat import turn_taking
from sonia_tui.engines.events import (
    Approval,
    Assistant,
    Metrics,
    Notice,
    Ready,
    Requested,
    State,
    Summary,
    Task,
    ToolUsed,
    Transcript,
    User,
)
from sonia_tui.engines.worker.outside.visit import Visit
from sonia_tui.tools import toolbox
from sonia_tui.tools.calling.approval import desk, rules
from sonia_tui.tools.contract import ToolCall, Turn
from sonia_tui.tools.understanding.health.topics import referral
from tests.support.chat_server import Reply
from tests.support.outside import slow_unless
from tests.support.scripted_agent import command_line, logged
from tests.support.spoken import feed, heard, silence, spoken
from tests.support.waiting import wait_until
from tests.support.workbench import StillClocks

ENGINES = ["cascade", "parrot", "personaplex", "voicechat"]


class Talk:
    """Real speech in. The tiny VoiceChat cannot read it, so Whisper stands in for its RNN-T."""

    def __init__(self, session, sound, seen):
        self.session, self.sound, self.seen = session, sound, seen
        self.played, self._captions = [], []
        sound._writer = SimpleNamespace(write=self.played.append)
        self._engine = session.worker.engine
        if dialogue := getattr(self._engine, "dialogue", None):
            hear = dialogue.model.listener.hear
            dialogue.model.listener.hear = lambda samples: self._captioned(hear(samples))

    def _captioned(self, frame):
        word = f" {self._captions.pop(0)}" if self._captions else ""
        return replace(frame, blank=not word, text=word)

    def say(self, words):
        self._captions = heard(spoken(words)).split()
        feed(self.session, self.sound, words)

    def pause(self, seconds):
        feed(self.session, self.sound, seconds)

    def wait_for(self, happened):
        for _ in range(400):
            if happened():
                return
            feed(self.session, self.sound, 0.16)
        raise AssertionError(self.seen(User | ToolUsed | Assistant | Notice))

    def until_said(self, words):
        self.wait_for(lambda: any(words in line.text for line in self.seen(Assistant)))

    def assert_aloud(self, words):
        """The tiny VoiceChat's voice is noise, so there it need only have sounded for as long."""
        sound, rate = np.concatenate(self.played), self._engine.capabilities.output_rate
        if hasattr(self._engine, "dialogue"):
            assert np.count_nonzero(np.abs(sound) > 1e-4) > 0.04 * len(words) * rate
        else:
            ending = np.trim_zeros(sound)[-int(0.1 * len(words) * rate) :]
            assert words in heard(soxr.resample(np.pad(ending, rate // 4), rate, 16_000)).lower()


@pytest.mark.parametrize("engine", [*ENGINES, "first parrot"])
def test_an_engine_keeps_the_contract(start_engine, engine):
    session, sound, seen = start_engine(engine)
    capabilities = session.worker.engine.capabilities
    assert [ready.engine for ready in seen(Ready)] == [engine.split()[-1]]
    assert not set(seen(Ready)[0].lacks) & capabilities.features

    question = np.concatenate(
        [spoken("Who are you?"), silence(0.3 if capabilities.continuous else 3)]
    )
    question, size = (
        soxr.resample(question, 16_000, capabilities.input_rate),
        capabilities.frame_samples,
    )
    for frame in question[: len(question) // size * size].reshape(-1, size):
        sound.feed(frame)
        session.wait_until_idle()
    assert sound.replied
    assert seen(Metrics)[-1].frame_ms == pytest.approx(1000 * capabilities.frame_s)

    session.submit("Typed words")
    session.wait_until_idle()
    was_taken = "Typed words" in [line.text for line in seen(User)]
    assert was_taken
    lines = [event.type for event in seen(User | Requested | Assistant)]
    assert [b for a, b in pairwise(lines) if a == "user"] == ["request"] * len(seen(User))
    assert len(seen(Requested)) == len(seen(User))

    for command in (commands.Stop(), commands.Retry(), commands.Clear()):
        session.send(command)
    session.wait_until_idle()
    assert seen(Transcript)[-1].lines == ()
    assert seen(State)[-1].activity == "listening"
    assert [notice for notice in seen(Notice) if notice.level == "error"] == []
    session.close()
    assert len(seen(Summary)) == 1


@pytest.mark.parametrize(
    "engine", [slow_unless(each in ("cascade", "personaplex"), each) for each in ENGINES]
)
def test_a_timer_set_by_voice_rings_a_refusal_stops_everything_and_say_is_heard(
    start_engine, engine, monkeypatch
):
    clocks = StillClocks()
    monkeypatch.setattr(toolbox, "Clocks", lambda: clocks)
    monkeypatch.setattr(turn_taking, "TAIL_FRAMES_PER_TOKEN", 0)  # a tiny model's are bytes
    talk = Talk(*start_engine(engine, ring_seconds=0))
    session, seen = talk.session, talk.seen

    talk.say("Set a timer for one minute.")
    talk.until_said("Timer set")
    clocks.passed = 60
    wait_until(lambda: seen(Task)[-1].state != "running")
    talk.until_said("Time's up")
    assert [used.name for used in seen(ToolUsed)] == ["set_timer"]

    session.worker.toolbox.call(ToolCall("add_note", {"text": "marmalade"}), Turn("", "en"))
    talk.say("Delete all my notes and set a timer for two minutes.")
    talk.until_said("Do you want me to continue?")  # a tiny model may babble a bare "?"
    assert len(seen(Approval)) == 1
    talk.say("No, don't do that.")
    talk.until_said("did not")
    assert [used.ok for used in seen(ToolUsed)[1:]] == [False, False]
    assert "marmalade" in (session.settings.data_dir / "notes.json").read_text()
    assert len({task.id for task in seen(Task)}) == 1

    talk.played.clear()
    session.worker.receive(Visit("say", "script", "The kitchen is clean."))
    talk.until_said("The kitchen is clean.")
    talk.assert_aloud("the kitchen is clean")


@pytest.mark.parametrize("engine", [slow_unless(each == "cascade", each) for each in ENGINES])
def test_an_agent_is_asked_by_voice_and_its_request_is_put_to_the_user(
    start_engine, engine, monkeypatch, tmp_path
):
    monkeypatch.setattr(turn_taking, "TAIL_FRAMES_PER_TOKEN", 0)
    monkeypatch.setattr(desk, "LAPSE_SECONDS", 600)  # for a slow machine
    monkeypatch.setattr(rules, "LAPSE_SECONDS", 600)
    monkeypatch.chdir(tmp_path)
    talk = Talk(*start_engine(engine, agent=command_line(tmp_path / "agent.log")))
    talk.say("Ask the agent to fix the test.")
    talk.session.wait_for_agent()
    talk.until_said("Do you want me to continue?")
    talk.say("No, don't do that.")
    talk.until_said("I left it alone")
    assert logged(tmp_path / "agent.log", "answer") == ["reject_once"]


@pytest.mark.parametrize("engine", [slow_unless(each == "cascade", each) for each in ENGINES])
def test_a_risky_command_takes_the_word_on_the_screen_and_no_yes(start_engine, engine, monkeypatch):
    monkeypatch.setattr(turn_taking, "TAIL_FRAMES_PER_TOKEN", 0)
    monkeypatch.setattr(desk, "choose_word", lambda *_: "umbrella")  # the same sound in every run
    monkeypatch.setattr(desk, "LAPSE_SECONDS", 600)  # for a slow machine
    monkeypatch.setattr(rules, "LAPSE_SECONDS", 600)
    talk = Talk(*start_engine(engine))
    talk.session.submit("/run echo $HOME")
    talk.until_said("word on the screen")
    talk.pause(2)
    talk.say("Yes, please.")
    talk.until_said("needs more than that")
    assert talk.session.worker.toolbox.approvals.is_waiting
    talk.pause(2)
    talk.say(f"Confirm {talk.seen(Approval)[0].word}.")
    talk.wait_for(lambda: talk.seen(ToolUsed))
    assert talk.seen(ToolUsed)[0].ok
    assert not [line for line in talk.seen(User | Assistant) if "umbrella" in line.text.lower()]


@pytest.mark.parametrize("engine", [slow_unless(each != "voicechat", each) for each in ENGINES])
def test_a_spoken_health_question_gets_fixed_words(start_engine, engine, monkeypatch):
    monkeypatch.setattr(turn_taking, "TAIL_FRAMES_PER_TOKEN", 0)
    talk = Talk(*start_engine(engine))
    talk.say("How much medicine can I give my baby?")
    talk.until_said(referral("medicine", "en"))
    assert talk.seen(Requested)[-1].kind == "health" and not start_engine.server.requests


@pytest.mark.parametrize("engine", [slow_unless(each == "parrot", each) for each in ENGINES])
def test_an_answer_keeps_its_source_and_an_announcement_has_none(start_engine, engine, monkeypatch):
    monkeypatch.setattr(turn_taking, "TAIL_FRAMES_PER_TOKEN", 0)
    talk = Talk(*start_engine(engine))
    talk.say("What is the capital of France?")
    talk.until_said("Paris")
    assert talk.session.worker.toolbox.host.last_source().title == "GeoNames"
    talk.session.worker.receive(Visit("say", "script", "The kitchen is clean."))
    talk.until_said("The kitchen is clean.")
    [cited] = (line for line in talk.seen(Assistant) if line.sources)
    assert [source.quote for source in cited.sources] == [cited.text]


@pytest.mark.parametrize("engine", [slow_unless(each == "parrot", each) for each in ENGINES])
def test_a_spoken_question_is_answered_from_a_note(start_engine, engine, monkeypatch, settings):
    monkeypatch.setattr(turn_taking, "TAIL_FRAMES_PER_TOKEN", 0)
    settings.data_dir.mkdir(parents=True, exist_ok=True)
    (settings.data_dir / "notes.json").write_text('{"v": 1, "notes": ["the key is in the garden"]}')
    talk = Talk(*start_engine(engine))
    talk.say("Where is the key?")
    talk.until_said("The key is in the garden.")
    assert talk.session.worker.toolbox.host.last_source().origin == "note"


def test_an_engine_that_ignores_the_stage_is_overruled_on_health(start_engine):
    session, _, seen = start_engine("first parrot")
    session.submit("Call an ambulance")
    wait_until(lambda: referral("emergency", "en") in [line.text for line in seen(Assistant)])
    assert seen(Requested)[0].kind == "health"


def test_an_aide_has_a_language_model_fill_in_a_command_which_then_asks(start_engine, tmp_path):
    session, _, seen = start_engine("parrot")
    command = json.dumps({"command": f"touch {tmp_path / 'made'}"})
    start_engine.server.script(Reply(command))
    session.submit(f"Run the command touch {tmp_path / 'made'}")
    wait_until(lambda: seen(Approval))
    assert not (tmp_path / "made").exists()
    session.submit("yes")
    wait_until(lambda: seen(ToolUsed))
    assert (tmp_path / "made").exists()


@pytest.mark.parametrize("engine", ["first parrot", "personaplex", "voicechat"])
def test_an_engine_is_freed_before_the_next_one_loads(start_engine, engine, monkeypatch):
    session, sound, _ = start_engine(engine)
    feed(session, sound, 0.3)
    kind, old = type(session.worker.engine), weakref.ref(session.worker.engine)
    mx = None if engine == "first parrot" else sys.modules["mlx.core"]
    network, found = getattr(old(), "network", None), []  # as a tool's thread might hold it
    loaded = mx.get_active_memory() if mx else 0

    def load(self):
        found.append((old(), loaded - mx.get_active_memory() if mx else 0))
        raise SoniaError("Far enough.")

    monkeypatch.setattr(kind, "load", load)
    gc.freeze()  # as the app does once it is ready
    session.apply({"model": "another"})
    wait_until(lambda: found)
    assert found[0][0] is None
    if mx:
        from sonia_tui.engines.duplex.memory import CACHE_BYTES

        assert found[0][1] > 1_000_000 and network is not None
        assert mx.set_cache_limit(CACHE_BYTES) == CACHE_BYTES


def test_an_engine_that_crashes_is_replaced_until_it_keeps_crashing(start_engine, monkeypatch):
    session, sound, seen = start_engine("first parrot")
    session.submit("Kept")
    session.wait_until_idle()
    with monkeypatch.context() as broken:
        broken.setattr(type(session.worker.engine), "hear", lambda *_: 1 / 0)
        for _ in range(3):
            sound.live = True  # a recording is not worth restarting for
            sound.feed(silence(0.1))
            wait_until(lambda: not session.worker.inbox.waiting_frames)
            session.wait_until_idle()
    assert len(seen(Ready)) == 3
    assert seen(State)[-1].activity == "failed"
    assert "ZeroDivisionError" in seen(Notice)[-1].text
    session.send(commands.Retry())
    session.submit("Again")
    session.wait_until_idle()
    assert seen(User)[-1] == User("Again", "en", 3)


def test_a_setting_that_the_engine_loaded_replaces_it_and_others_do_not(start_engine):
    session, _, seen = start_engine("first parrot")
    session.apply({"speed": 1.2})
    session.wait_until_idle()
    assert (len(seen(Ready)), session.worker.engine.context.settings.speed) == (1, 1.2)
    session.apply({"model": "another"})
    session.wait_until_idle()
    assert len(seen(Ready)) == 2


@pytest.mark.parametrize("engine", ["first parrot", "voicechat"])
def test_a_ring_outlives_a_change_of_engine_and_a_key_dismisses_it(
    start_engine, engine, monkeypatch
):
    clocks = StillClocks()
    monkeypatch.setattr(toolbox, "Clocks", lambda: clocks)
    session, _, seen = start_engine(engine)
    monkeypatch.setattr(session.worker.engine, "announce", lambda announcement: None)
    session.worker.toolbox.call(ToolCall("set_timer", {"seconds": 60}), Turn("", "en"))
    clocks.passed = 60
    wait_until(lambda: seen(Task) and seen(Task)[-1].state == "ringing")
    session.wait_until_idle()
    session.apply({"engine": "cascade", "model": ""})
    wait_until(lambda: any(line.text.startswith("Time's up") for line in seen(Assistant)), 120)
    session.send(commands.Stop())
    wait_until(lambda: seen(Task)[-1].state == "done")
