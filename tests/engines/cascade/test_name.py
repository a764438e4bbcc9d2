import time
from dataclasses import replace

import pytest

from sonia_tui.config.settings.loading import load_settings
from sonia_tui.engines.events import (
    Approval,
    ApprovalClosed,
    Assistant,
    Caption,
    Notice,
    State,
    Task,
    ToolUsed,
    User,
)
from sonia_tui.engines.hearing.floor import WINDOW_S
from sonia_tui.engines.hearing.name import spotter
from sonia_tui.tools import toolbox
from tests.engines.cascade.test_barge_in import STORY
from tests.support.chat_server import Reply
from tests.support.tones import Tones
from tests.support.waiting import wait_until
from tests.support.workbench import StillClocks

TALK = "The figures for the quarter are far worse than we had hoped."


@pytest.fixture
def asleep(scene):
    scene.begin(listen_mode="name").wait(0.1)
    return scene


def is_asleep(scene):
    return scene.all(State)[-1].asleep


def test_talk_that_is_not_for_her_leaves_no_trace(scene, settings):
    scene.begin(listen_mode="name", debug_timeline=True)
    for line in (
        TALK,
        "I told Sonia about the quarter.",
        "Sonia told me of the quarter.",
        TALK * 3,
    ):
        scene.say(line)
        scene.wait(1)
    scene.say("Sonia, tell me something.")
    scene.until_replies(1)
    scene.session.close()
    assert scene.said(User) == ["Tell me something."]
    stored = [path.read_text() for path in settings.data_dir.rglob("*") if path.is_file()]
    assert "something" in str(stored)
    assert "quarter" not in str([scene.events, scene.server.requests, stored])


@pytest.mark.parametrize(
    "parts",
    [
        ["Sonia, what time is it?"], ["What time is it, Sonia?"],
        ["Sonia.", 0.3, "What time is it?"],
        ["Sonia.", 4, "What time is it?"], ["What time is it?", 1, "Sonia."],
        [TALK, 0.3, "Sonia, what time is it?"], [f"{TALK} Sonia, what time is it?"],
    ],
)  # fmt: skip
def test_a_call_is_answered_without_her_name_or_the_talk_before_it(asleep, parts):
    for part in parts:
        asleep.say(part) if isinstance(part, str) else asleep.wait(part)
    asleep.until_replies(1)
    assert asleep.said(User) == ["What time is it?"]
    assert not any("Sonia" in text or "figures" in text for text in asleep.said(Caption))


def test_a_call_that_starts_with_her_name_is_captioned_as_it_goes_on(asleep):
    asleep.say("Sonia, tell me about the longest river in the whole of Asia")
    assert asleep.said(Caption)[-1].startswith("Tell me about the longest")
    assert not is_asleep(asleep)


def test_a_name_that_is_misheard_the_second_time_is_left_out_all_the_same(asleep):
    asleep.say("Sonia, tell me about the longest river")
    asleep.tones.words[asleep.tones.words.index("Sonia,")] = "Summer"
    asleep.say("in Asia.")
    asleep.until_replies(1)
    assert asleep.said(User) == ["Tell me about the longest river in Asia."]


def test_a_name_that_the_next_words_turn_into_talk_about_her_is_no_call(asleep):
    asleep.say("Sonia")
    asleep.wait(0.3)
    asleep.say("told me so.")
    asleep.wait(3)
    assert not asleep.all(User) and all(state.asleep for state in asleep.all(State)[1:])


@pytest.mark.parametrize(
    ("parts", "unhinted", "turns"),
    [
        (["Sonia,", 0.8, "and yet so far."], "", []),
        (["Who wants tea?", 0.6, "Sonia,", 0.8, "flip a coin."], "", ["Flip a coin."]),
        (["Sonia.", 4, "I feel tired."], "", ["I feel tired."]),
        (["What time is it?", 0.6, "Sonia."], "", ["What time is it?"]),
        (["Sonia.", 2, "The report is late."], "So near.", []),
        (["Sonia, days are coming."], "Sunnier days are coming.", []),
        (["Sonia, what time is it?"], "Tonya, what time is it?", []),
        (["Sonia, what time is it?"], "Sanya, what time is it?", ["What time is it?"]),
        (["Sonia.", 1.5, "What time is it?"], "Sanya.", ["What time is it?"]),
        ([20, "Sonia.", 4, "I feel tired."], "Sanya.", ["I feel tired."]),
    ],
)
def test_amid_talk_a_call_must_be_plainer(asleep, parts, unhinted, turns):
    transcribe = asleep.tones.transcribe
    asleep.tones.transcribe = lambda audio: replace(transcribe(audio), unhinted=unhinted)
    for part in [TALK, 0.8, *parts, 4]:
        asleep.say(part) if isinstance(part, str) else asleep.wait(part)
    assert [text.lower() for text in asleep.said(User)] == [text.lower() for text in turns]


def test_after_a_reply_she_is_awake_for_a_while(asleep):
    assert is_asleep(asleep)
    asleep.say("Sonia, what time is it?")
    asleep.until_replies(1)
    asleep.wait(3)
    assert not is_asleep(asleep)
    asleep.say("Flip a coin.")
    asleep.until_replies(2)
    asleep.until(lambda: asleep.activity == "listening")
    asleep.wait(WINDOW_S + 0.1)
    assert is_asleep(asleep)
    asleep.say("Roll a die.")
    asleep.wait(3)
    assert asleep.said(User) == ["What time is it?", "Flip a coin."]


@pytest.mark.parametrize(
    ("words", "is_cut", "turns"),
    [("Stop.", True, 1), (TALK, False, 1), ("Sonia, flip a coin.", True, 2)],
)
def test_over_a_reply_only_stop_needs_no_name(asleep, words, is_cut, turns):
    asleep.server.script(STORY)
    asleep.say("Sonia, tell me something.")
    asleep.until_spoken_for(1.5)
    asleep.say(words)
    assert (asleep.activity == "speaking") == (words == TALK)
    asleep.until_replies(turns)
    asleep.wait(2)
    assert (asleep.all(Assistant)[0].interrupted, len(asleep.all(User))) == (is_cut, turns)


@pytest.mark.parametrize("words", ["Stop.", "Stop the timer."])
def test_a_ring_sounds_over_talk_and_is_stopped_without_her_name(scene, monkeypatch, words):
    clocks = StillClocks()
    monkeypatch.setattr(toolbox, "Clocks", lambda: clocks)
    scene.begin(listen_mode="name").say("Sonia, set a timer for 1 minute.")
    scene.until(lambda: scene.all(Assistant) and is_asleep(scene))
    scene.say(TALK)
    clocks.passed = 60
    wait_until(lambda: scene.all(Task)[-1].state == "ringing")
    scene.say(TALK * 2)
    assert scene.said(Assistant)[-1].startswith("Time's up")
    scene.wait(1)
    scene.say(TALK)
    scene.wait(1)
    assert len(scene.all(User)) == 1
    scene.say(words)
    scene.until(lambda: scene.all(Task)[-1].state != "ringing")


@pytest.mark.parametrize(("silence_s", "answer"), [(1, "Yes."), (WINDOW_S + 1, "Jarvis, yes.")])
def test_an_overheard_yes_approves_nothing(scene, tmp_path, silence_s, answer):
    scene.begin(listen_mode="name", name="Jarvis", tool_gate=False)
    scene.server.script(Reply(calls=[("run_command", {"command": f"touch {tmp_path}/made"})]))
    scene.say("Jarvis, tell me something.")
    scene.until(lambda: scene.all(Approval) and scene.all(Assistant))
    scene.wait(silence_s)
    if answer != "Yes.":
        scene.say("Yes.")
        scene.wait(3)
        assert not scene.all(ApprovalClosed)
    time.sleep(2)  # the approval's clock is the real one
    scene.say(answer)
    scene.until(lambda: scene.all(ApprovalClosed))
    assert scene.all(ApprovalClosed)[0].outcome == "approved"


def test_talk_that_runs_on_past_the_question_leaves_a_yes_in_need_of_her_name(scene, tmp_path):
    scene.begin(listen_mode="name", tool_gate=False)
    scene.session.submit(f"/run touch {tmp_path}/made")
    scene.until_spoken_for(1)
    while not scene.all(Assistant):
        scene.say("And in other news")
        scene.wait(0.3)
    scene.say("And in other news")
    scene.wait(2.5)
    time.sleep(2)  # the approval's clock is the real one
    scene.say("Yes.")
    scene.wait(3)
    assert len(scene.all(User)) == 1 and not scene.all(ApprovalClosed)
    scene.say("Sonia, yes.")
    scene.until(lambda: scene.all(ApprovalClosed))
    assert scene.all(ApprovalClosed)[0].outcome == "approved"


@pytest.mark.parametrize(
    ("mode", "sleep", "wake"),
    [
        ("open", "Stop listening.", "Sonia, wake up."),
        ("half-duplex", "Please go to sleep now.", "Wake up, Sonia."),
        ("open", "Vai a dormire.", "Sonia, svegliati."),
    ],
)
def test_she_is_sent_to_sleep_and_woken_by_voice_and_no_setting_is_saved(scene, mode, sleep, wake):
    scene.begin(listen_mode=mode).say(sleep)
    scene.until_replies(1)
    scene.wait(1)
    assert is_asleep(scene) and load_settings({}, None).settings.listen_mode == "open"
    scene.say("Wake up.")
    scene.wait(1)
    scene.say(wake)
    scene.until_replies(2)
    scene.wait(WINDOW_S + 1)
    assert (len(scene.all(User)), scene.session.settings.listen_mode) == (2, mode)
    assert not scene.all(State)[-1].needs_name


def test_the_microphone_is_closed_by_voice_and_no_model_opens_it(scene):
    scene.begin().say("Turn off the mic.")
    scene.until_replies(1)
    scene.say("Open the microphone.")
    scene.wait(2)
    assert scene.all(State)[-1].muted and len(scene.all(User)) == 1
    scene.server.script(Reply(calls=[("change_microphone", {"muted": False})]))
    for count, words in enumerate(["Tell me something.", "Are you listening?"], 2):
        scene.session.submit(words)
        scene.until_replies(count)
    assert scene.all(State)[-1].muted and "is closed" in scene.said(Assistant)[-1]
    scene.session.submit("unmute")
    scene.until_replies(4)
    scene.wait(2)
    scene.say("Is the mic on?")
    scene.until_replies(5)
    assert "is open" in scene.said(Assistant)[-1]
    for count, words in enumerate(["I'd rather you switched the microphone off.", "Yes."], 6):
        scene.wait(2)
        assert not scene.all(State)[-1].muted
        scene.say(words)
        scene.until_replies(count)
    assert scene.all(State)[-1].muted


def test_no_words_hold_open_a_microphone_that_a_key_opens(scene):
    scene.begin(listen_mode="push-to-talk").session.submit("open the microphone")
    scene.until_replies(1)
    assert scene.all(State)[-1].muted and not scene.all(ToolUsed)[-1].ok


def test_sleep_neither_opens_a_closed_microphone_nor_is_for_a_model_to_end(scene):
    scene.begin(listen_mode="push-to-talk").session.submit("stop listening")
    scene.until_replies(1)
    assert scene.session.settings.listen_mode == "push-to-talk"
    scene.session.apply({"listen_mode": "name"})
    scene.server.script(Reply(calls=[("change_listening", {"asleep": False})]))
    scene.session.submit("Tell me something.")
    scene.until_replies(2)
    assert (scene.all(ToolUsed)[-1].ok, scene.session.settings.listen_mode) == (False, "name")


def test_a_speech_server_hears_only_what_is_for_her(scene, monkeypatch):
    local = Tones()
    local.words = scene.tones.words
    monkeypatch.setattr(spotter, "open_spare_recogniser", lambda *_: local)
    scene.begin(listen_mode="name", asr_url=scene.server.url).say(TALK)
    scene.wait(1)
    scene.say("Sonia, what time is it?")
    scene.until_replies(1)
    assert {scene.tones.caption(sound) for sound in scene.tones.transcribed} == {
        "Sonia, what time is it?"
    }


def test_in_a_meeting_the_mode_is_suggested_once(scene):
    scene.begin()
    for count in range(1, 7):
        scene.say("The figures went up in May.")
        scene.until_replies(count)
        scene.wait(2)
    assert sum("--listen-mode name" in text for text in scene.said(Notice)) == 1


class Streaming:
    """As a transducer, it decodes only the sound that is new to an utterance."""

    def __init__(self, tones):
        self.tones, self.decoded = tones, 0

    def caption(self, audio):
        return self.transcribe(audio).text

    def transcribe(self, audio):
        self.decoded = max(self.decoded, len(audio))
        return self.tones.transcribe(audio)

    def make_way(self):
        pass


@pytest.mark.parametrize(
    "question", ["can dogs eat grapes", "can dogs eat grapes that have been in the sun all day"]
)
def test_a_streaming_recogniser_with_no_punctuation_decodes_a_call_once(scene, question):
    streams, tones = [], scene.tones
    tones.guesses_freely = False
    tones.begin = lambda _: streams.append(Streaming(tones)) or streams[-1]
    scene.begin(listen_mode="name").wait(0.1)
    scene.say(f"sonia {question}")
    scene.until_replies(1)
    assert scene.said(User) == [question.capitalize()]
    assert len([stream for stream in streams if stream.decoded]) == 1
