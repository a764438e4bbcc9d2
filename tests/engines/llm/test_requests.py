from dataclasses import replace

import pytest

from sonia_tui.config.errors import SoniaError
from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.llm.contract import Prompt
from sonia_tui.engines.llm.messages import CUT_OFF, NO_WORDS, chat_messages
from sonia_tui.engines.llm.requests import RequestWriter
from sonia_tui.engines.llm.survey import Survey
from sonia_tui.tools.contract import ToolCall, ToolResult
from sonia_tui.tools.toolbox import Toolbox
from tests.engines.llm.talking import TIMER
from tests.support.chat_server import template_fault, tokens_in


@pytest.fixture
def chat():
    return Conversation()


@pytest.fixture
def writer(settings):
    return RequestWriter(settings, Survey("fake", 2048))


def use_tool(chat, result="set"):
    chat.add_tool(ToolCall("set_timer", {"seconds": 60}), ToolResult(True, result))


def sent(chat, with_tools=True):
    messages = chat_messages("Be brief.", chat.entries, with_tools)
    assert template_fault(messages) is None
    return [(message["role"], message["content"]) for message in messages[1:]]


def test_questions_are_joined_in_the_request_only(chat):
    chat.add_user("One?", "en")
    chat.add_assistant("", interrupted=True)
    chat.add_user("Two?", "en")
    assert sent(chat) == [("user", "One?\nTwo?")]
    assert [line.text for line in chat.lines()] == ["One?", "", "Two?"]


def test_an_assistant_message_closes_a_cut_tool_exchange(chat):
    chat.add_user("Timer.", "en")
    use_tool(chat)
    chat.add_assistant("", interrupted=True)
    chat.add_user("Yes.", "en")
    assert sent(chat)[-3:] == [("tool", "set"), ("assistant", CUT_OFF), ("user", "Yes.")]


def test_a_greeting_and_a_ring_keep_the_roles_alternating(chat):
    assert sent(chat) == [("user", NO_WORDS)]
    chat.add_assistant("Hello.")
    chat.add_assistant("Your timer is done.")
    chat.add_user("Which?", "en")
    assert sent(chat)[1:] == [("assistant", "Hello.\nYour timer is done."), ("user", "Which?")]


def test_a_model_without_tools_sees_only_the_spoken_answer(chat):
    chat.add_user("Timer.", "en")
    use_tool(chat)
    assert sent(chat, with_tools=False) == [("user", "Timer.\n(Tool result: set)")]
    chat.add_assistant("Timer set.")
    chat.add_user("Thanks.", "en")
    assert sent(chat, False) == [
        ("user", "Timer."),
        ("assistant", "Timer set."),
        ("user", "Thanks."),
    ]


def test_requests_grow_by_appending_between_rare_trims_of_whole_exchanges(chat, writer):
    previous, trims = [], 0
    for turn in range(200):
        chat.add_user(f"Question {turn}: what is the weather like today?", "en")
        if turn % 5 == 0:
            use_tool(chat)
        body = writer.reply(Prompt("Be brief.", chat.entries, [TIMER]))
        messages = body["messages"]
        assert template_fault(messages) is None
        assert messages[1]["content"].startswith("Question")
        assert tokens_in(body) + body["max_tokens"] <= 2048
        trims += messages[: len(previous)] != previous
        previous = messages
        chat.add_assistant("It is mild, with a little rain later.", interrupted=turn % 7 == 0)
    assert 0 < trims <= 12


def test_a_trim_falls_on_the_prefill_and_not_on_the_reply(chat, writer):
    for _ in range(150):
        ahead = writer.prefill(Prompt("Be brief.", chat.entries))["messages"]
        chat.add_user("What is the weather like today?", "en")
        assert writer.reply(Prompt("Be brief.", chat.entries))["messages"][:-1] == ahead[:-1]
        chat.add_assistant("It is mild, with a little rain later.")
    assert len(ahead) < 150


def test_a_rewind_to_before_the_window_brings_the_past_back(chat, writer):
    for turn in range(300):
        chat.add_user(f"Question {turn}?", "en")
        chat.add_assistant("An answer.")
    writer.reply(Prompt("", chat.entries))
    chat.rewind(5)
    assert len(writer.reply(Prompt("", chat.entries))["messages"]) == 5


def test_a_huge_tool_result_keeps_its_ends(chat, writer):
    chat.add_user("Read it.", "en")
    use_tool(chat, "first " + "filler " * 30_000 + "last")
    body = writer.reply(Prompt("", chat.entries))
    result = body["messages"][-1]["content"]
    assert result.startswith("first") and result.endswith("last")
    assert tokens_in(body) < 1024


def test_a_question_too_long_for_the_context_is_refused_and_then_left_behind(
    chat, writer, settings
):
    chat.add_user("word " * 5000, "en")
    with pytest.raises(SoniaError, match="does not fit"):
        writer.reply(Prompt("", chat.entries))
    larger = RequestWriter(replace(settings, llm_context_window=9000), writer.survey)
    assert larger.reply(Prompt("", chat.entries))
    chat.add_user("Hi.", "en")
    assert writer.reply(Prompt("", chat.entries))["messages"] == [
        {"role": "user", "content": "Hi."}
    ]


@pytest.mark.parametrize(("context", "all_fit"), [(2560, False), (4096, False), (8192, True)])
def test_spare_tools_give_way_in_a_small_context_from_the_first_turn(settings, context, all_fit):
    start, conversation = Toolbox(settings, print, print).menu.start(), Conversation()
    writer, sent = RequestWriter(settings, Survey("any", context)), []
    for words in ("My cat is called Miso.", "What is my cat called?"):
        conversation.add_user(words, "en")
        prompt = Prompt(start.words, conversation.entries, start.specs, start.spare)
        sent.append(writer.reply(prompt))
        conversation.add_assistant("fine " * (900 if context > 2560 else 1))
    offered = {tool["function"]["name"] for tool in sent[0]["tools"]}
    assert (len(offered) == len(start.specs)) == all_fit and sent[0]["tools"] == sent[1]["tools"]
    assert {spec.name for spec in start.specs} - offered <= start.spare
    assert "Miso" in sent[1]["messages"][1]["content"] and not writer.is_cut(prompt)
