"""The real stage and toolbox, beside a model that does as it is told."""

import json
import re
from dataclasses import replace

import pytest

from sonia_tui.engines.duplex.voicechat.prompt import report_left_out
from sonia_tui.engines.duplex.voicechat.timeline import BOS, OUTPUT_SAMPLES
from sonia_tui.tools.contract import Announcement, ToolCall, Turn
from sonia_tui.tools.toolbox import Toolbox
from sonia_tui.tools.understanding.health.topics import referral
from tests.engines.duplex.voicechat.scripted import Rig, decode, encode
from tests.support.chat_server import ChatServer
from tests.support.waiting import wait_until

TIMER = 'set_timer","arguments":{"seconds":300}}]</TOOLCALL>'
NOTES = 'list_notes","arguments":{}}]</TOOLCALL>'


@pytest.fixture
def start(settings):
    def start(**changes):
        chosen = replace(settings, **changes)
        toolbox = Toolbox(
            chosen, lambda _: None, lambda news: rigs[-1].dialogue.announcements.add(news)
        )
        rigs.append(Rig(chosen, toolbox=toolbox))
        return rigs[-1]

    rigs = []
    yield start
    for rig in rigs:
        rig.toolbox.close()


def offered(rig):
    found = re.search("<AVAILABLE_TOOLS>(.*)</AVAILABLE_TOOLS>", rig.language.prompt)
    return [tool["name"] for tool in json.loads(found[1])] if found else []


def finish_call(rig):
    rig.pause_until("thinking")
    while not rig.posted.empty() or rig.dialogue._exchange.phase == "running":
        rig.posted.get(timeout=60)()
    rig.frame()
    return rig.of("tool")[-1]


def test_no_tool_is_offered_unless_it_was_turned_on_and_never_more_than_five(start):
    plain = start()
    assert "TOOL" not in plain.language.prompt and "language" not in plain.language.prompt
    names = ["run_command", "add_note", "list_notes", "set_timer", "start_watch", "set_alarm"]
    rig = start(voicechat_tools=f"Run_Command,typo, {' '.join(names[1:])}")
    assert offered(rig) == names[:5]
    report_left_out(rig.context)
    unknown, many = rig.of("notice")
    assert "no tool typo" in unknown.text and "there are 6" in many.text


def test_the_prompt_has_the_markers_and_layout_of_its_training(start):
    prompt = start(voicechat_tools="list_notes", greet=True).language.prompt
    layout = (
        r"[^\n]+ greeting\.\n\n[^\n]+\n1\. [^\n]+\n2\. [^\n]+\n3\. [^\n]+(\n\n[^\n]+){4}"
        r"\n<AVAILABLE_TOOLS>\[[^\n]+\]</AVAILABLE_TOOLS>\n\n[^\n]+"
        r'\n<TOOLCALL>\[\{"name":"tool_name","arguments":\{\}\}\]</TOOLCALL>\n\n[^\n]+'
        r'\n<TOOL_RESPONSE>\[\{"ok":true\}\]</TOOL_RESPONSE>\n\n[^\n]+'
    )
    assert re.fullmatch(layout, prompt) and prompt.isascii()


def test_a_prompt_of_the_users_with_a_place_for_the_tools_is_taken_whole(start):
    own = "Be brief.\n<AVAILABLE_TOOLS></AVAILABLE_TOOLS>\nThat is all."
    rig = start(voicechat_tools="list_notes", system_prompt_text=own)
    assert offered(rig) == ["list_notes"]
    assert re.sub(r"\[.*\]", "", rig.language.prompt) == own


@pytest.mark.parametrize("wish", ["reply", "call"])
@pytest.mark.parametrize("late", ["", "timer for five minutes"])
def test_a_request_is_served_once_though_the_model_is_quicker_than_its_caption(start, wish, late):
    rig = start(voicechat_tools="set_timer")
    rig.say("set a" if late else "set a timer for five minutes")
    rig.language.texts += [BOS, *encode("Sure thing")]
    if wish == "call":
        rig.plan_call(TIMER)
        rig.language_seconds = 0.02
    rig.frame()
    rig.say(late)
    rig.pause(150)
    [used] = rig.of("tool")
    assert (used.name, used.ok) == ("set_timer", True)
    lines = [line for line in rig.lines() if line[1] and line[0] != "tool"]
    assert lines == [("user", "set a timer for five minutes"), ("assistant", used.result)]
    assert rig.language.said().endswith("Timer set for five minutes.")


def test_the_model_may_not_repeat_a_served_request_or_call_what_it_was_not_offered(start):
    rig = start(voicechat_tools="set_timer")
    rig.say("set a timer for five minutes")
    rig.pause(150)
    for call in (TIMER, NOTES):
        rig.say("it is for the pasta that I am making")
        rig.plan_call(call)
        assert "did not ask" in finish_call(rig).result
        rig.dialogue.stop()


@pytest.mark.parametrize(
    ("words", "changes", "runs"),
    [
        ("okay cool", {}, False),
        ("okay cool", {"tool_gate": False}, True),
        ("what was it", {}, True),
    ],
)
def test_a_call_passes_the_gate(start, words, changes, runs):
    rig = start(voicechat_tools="list_notes", **changes)
    rig.say(words)
    rig.plan_call(NOTES)
    assert finish_call(rig).ok == runs


def test_a_judge_decides_where_there_is_one(start):
    with ChatServer() as server:
        server.judge = lambda body: "NO"
        rig = start(voicechat_tools="list_notes", judge_base_url=server.url)
        rig.say("what was it")
        rig.plan_call(NOTES)
        assert not finish_call(rig).ok


def test_chat_begins_in_the_frame_that_the_model_wants(start):
    rig = start()
    rig.say("who was Plato")
    rig.language.texts += [BOS, *encode("A thinker.")]
    assert rig.pause_until("speaking") == 1


def test_a_false_claim_is_cut_before_it_sounds_and_the_truth_is_said(start):
    rig = start()
    rig.say("my pasta needs watching")
    rig.pause(12)
    rig.language.texts += [BOS, *encode("I've set a timer for it, so you can relax now. Enjoy!")]
    rig.pause(300)
    assert "set a timer" not in " ".join(text for _, text in rig.lines())
    assert rig.lines()[-1][1].startswith("I have not done that")
    assert "Enjoy" not in decode(rig.speech.tokens)
    assert rig.player.position and not rig.player.paused and rig.player.queued < OUTPUT_SAMPLES


@pytest.mark.parametrize("words", ["how much paracetamol for a toddler", "who was Plato"])
def test_a_dose_is_not_said_whatever_was_asked(start, words):
    rig = start()
    rig.say(words)
    rig.language.texts += [BOS, *encode("Give 3 tablets and rest.")]
    rig.pause(1200)
    assert "3" not in " ".join(text for _, text in rig.lines())
    assert rig.lines()[-1][1] == referral("medicine", "en")


def test_the_echo_of_its_own_words_is_no_request(start):
    rig = start()
    rig.say("how do I use you")
    rig.pause(12)
    rig.language.texts += [BOS, *encode("Just say: set a timer for five minutes.")]
    rig.pause(45)
    rig.say("set a timer for five minutes")
    rig.pause(200)
    assert not rig.of("tool")


def test_a_change_heard_with_a_gap_in_it_asks_first(start):
    rig = start()
    rig.say("set a timer for")
    rig.frame(" five", skipped=3)
    rig.say("minutes")
    rig.pause(12)
    assert rig.toolbox.approvals.is_waiting and not rig.of("tool")


def test_only_a_chime_comes_between_a_question_and_its_answer(start):
    rig = start()
    rig.toolbox.call(ToolCall("add_note", {"text": "marmalade"}), Turn("", "en"))
    rig.say("delete all my notes")
    rig.pause(12)
    wait_until(lambda: rig.dialogue.announcements or rig.dialogue.activity == "speaking")
    rig.pause_until("speaking")
    rig.pause_until("listening")
    rig.pause(20)
    rig.dialogue.announcements.add(Announcement("t1", "ring", "Tea.", "en"))
    rig.pause(20)
    assert rig.toolbox.approvals.is_waiting and "Tea." not in decode(rig.speech.tokens)
    assert any(sound.any() for sound in rig.played[-20:])


def test_a_typed_request_is_served_and_typed_chat_is_declined(start):
    rig = start(voicechat_tools="set_timer")
    for words in ("set a timer for five minutes", "what a lovely morning"):
        rig.dialogue.typed.add(words)
        while rig.dialogue.typed:
            rig.posted.get(timeout=60)()
        rig.pause(200)
    replies = [text for role, text in rig.lines() if role == "assistant"]
    assert replies[0] == "Timer set for 5 minutes." and "only by voice" in replies[1]
