"""One row for each in the table of dialects. The servers' wordings are theirs, shortened."""

import json

import pytest

from sonia_tui.config.errors import SoniaError
from sonia_tui.engines.llm.contract import Retract, Token
from sonia_tui.engines.llm.dialects import DIALECTS
from sonia_tui.engines.llm.roles import without_roles
from sonia_tui.engines.llm.written import without_written_calls
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import ToolCall, ToolResult
from tests.engines.llm.talking import TIMER, Talk, spoken
from tests.engines.llm.test_stream import parse, words
from tests.support.chat_server import DONE, Reply, chunk, event

HARMONY = "<|channel|>analysis<|message|>plan<|end|><|start|>assistant<|channel|>"
SAYS_HI = {
    "Qwen, DeepSeek": "<THINK>plan `x</Think>\n\nHi",
    "Gemini, EXAONE": "<thought>plan</thought>Hi",
    "Bedrock": "<reasoning>plan</reasoning>Hi",
    "Seed, LongCat, MiniMax": "<seed:think>plan</seed:think>Hi",
    "Magistral": "[THINK]plan[/THINK]Hi",
    "Kimi": "◁think▷plan◁/think▷Hi",
    "Gemma 4": "<|channel>thought\nplan<channel|>Hi",
    "MedGemma": "<unused94>thought\nplan<unused95>Hi",
    "Harmony": f"{HARMONY}final<|message|>Hi<|end|>",
    "Command A": "<|START_THINKING|>plan<|END_THINKING|><|START_RESPONSE|>Hi<|END_RESPONSE|>",
    "OpenThinker": "<|begin_of_thought|>plan<|end_of_thought|><|begin_of_solution|>Hi",
    "Apriel": "[BEGIN FINAL RESPONSE]\nHi[END FINAL RESPONSE]",
    "Hunyuan, Granite 3, GLM": "<think>an <answer> is due</think><answer>Hi</answer>",
    "ChatML's end": "<|im_end|>Hi<|im_end|>\n<|im_start|>user\nMore",
    "Llama's end": "Hi<|eot_id|>",
    "Gemma's end": "Hi<turn|>",
    "Mistral's end": "Hi</s>[INST] More",
    "DeepSeek's end": "Hi<｜end▁of▁sentence｜>",
    "Harmony's end": "<|channel|>final<|message|>Hi<|return|>",
    "Command's end": "Hi<|END_OF_TURN_TOKEN|>",
}
CALL = '{"name": "set_timer", "arguments": {"seconds": 60}}'
SETS_A_TIMER = {
    "Hermes, Mistral, DeepSeek calls": f"<think>plan</think>[TOOL_CALLS][{CALL}]</s>",
    "Llama calls": f"<|python_tag|>{CALL}<|eom_id|>",
    "Command calls": f"<|START_ACTION|>[{CALL}]<|END_ACTION|>",
    "XML calls": '<invoke name="set_timer"><parameter name="seconds">60</parameter></invoke>',
}


def first_call(body):
    return next(m for m in body["messages"] if "tool_calls" in m)


# The error's body, and whether a request is one that the server takes.
OBJECTIONS = {
    "no tools": ({"error": "gemma:latest does not support tools"}, lambda b: "tools" not in b),
    "no template arguments": (
        {"message": {"detail": [{"loc": ["body", "chat_template_kwargs"], "msg": "Extra inputs"}]}},
        lambda b: "chat_template_kwargs" not in b,
    ),
    "must think": (
        {"error": {"message": "Reasoning is mandatory for this endpoint and cannot be disabled."}},
        lambda b: b["reasoning_effort"] == "low" and b["max_tokens"] > 1000,
    ),
    "no reasoning effort": (
        [{"error": {"message": "Unknown name reasoning_effort: Cannot find field."}}],
        lambda b: "reasoning_effort" not in b,
    ),
    "no temperature": (
        {"error": {"message": "invalid temperature: only 1 is allowed for this model"}},
        lambda b: "temperature" not in b,
    ),
    "max_completion_tokens": (
        {"error": {"message": "'max_tokens' is not supported. Use 'max_completion_tokens'."}},
        lambda b: "max_tokens" not in b and b["max_completion_tokens"] == 400,
    ),
    "no system role": (
        {"object": "error", "message": "System role not supported"},
        lambda b: b["messages"][0]["role"] == "user" and "Sonia" in b["messages"][0]["content"],
    ),
    "no streaming": (
        {"error": {"message": "Your organization must be verified to stream this model."}},
        lambda b: "stream" not in b,
    ),
    "thought signatures": (
        [{"error": {"message": "Function call is missing a thought_signature."}}],
        lambda b: "skip_thought" in json.dumps(first_call(b)["tool_calls"][0].get("extra_content")),
    ),
    "thinking sent back": (
        {"error": {"message": "Missing `reasoning_content` field in the assistant message"}},
        lambda b: first_call(b).get("reasoning_content"),
    ),
    "no default model": (
        {"error": "Repository Not Found for url: /api/models/default_model/revision/main"},
        lambda b: b["model"] == "makers/first-7B",
    ),
}
NO_PROBABILITIES = {"error": {"message": "Unsupported parameter: logprobs"}}
PASSING = {
    "rate limit": Reply("slow down", status=429, retry_after="0"),
    "overloaded": Reply(raw=[event({"error": {"message": "upstream is down", "code": 502}})]),
    "hung up": Reply(status=0),
}
MLX_LM = {"data": [{"id": "makers/first-7B"}, {"id": "makers/second-7B"}]}


@pytest.fixture
def talk(open_model, server):
    return Talk(open_model(llm_base_url=server.url), tools=[TIMER])


def heard(text, at):
    return list(without_written_calls(without_roles(words(text[:at], text[at:])), ["set_timer"]))


def test_every_dialect_has_a_row():
    assert [*SAYS_HI, *SETS_A_TIMER, *OBJECTIONS, "no probabilities", *PASSING] == list(DIALECTS)


def test_a_server_that_gives_no_probabilities_is_sure_of_nothing(talk, server):
    refusal = Reply(status=400, error=NO_PROBABILITIES)
    server.default = lambda body: refusal if "logprobs" in body else "Fine."
    talk.conversation.add_user("Well?", "en")
    assert list(talk.model.tokens(talk.prompt, Cancellation())) == [Token("Fine.", 0)]


@pytest.mark.parametrize(
    "text",
    [*SAYS_HI.values(), "analysisThe user greets me.assistantfinalHi"],
    ids=[*SAYS_HI, "bare"],
)
def test_only_the_answer_is_heard_wherever_the_deltas_split(text):
    for at in range(len(text)):
        assert Retract() not in (parts := heard(text, at))
        assert spoken(parts) == "Hi"


@pytest.mark.parametrize(
    "text",
    [
        *SETS_A_TIMER.values(),
        f'{HARMONY}commentary to=functions.set_timer<|message|>{{"seconds": 60}}<|call|>',
    ],
)
def test_a_call_in_the_text_is_made_and_not_heard(text):
    for at in range(len(text)):
        [call] = heard(text, at)
        assert (call.name, call.arguments) == ("set_timer", {"seconds": 60})


@pytest.mark.parametrize(
    "text",
    [
        "It opens with `<think>` and goes on.",
        "It ends with `</think>`, or ``<|im_end|>``.",
        "So:\n```\n<think>\nplan\n</think>\n```\nThat is all.",
        'It writes "<think>" first.',
        "The <think> tag opens its plan.",
        "analysis is the word.",
    ],
)
def test_talk_about_a_mark_is_kept(text):
    for at in range(len(text)):
        assert spoken(heard(text, at)) == text


def test_a_lone_backtick_does_not_let_later_thinking_out():
    assert spoken(words("A ` mark.\n<think>plan</think>Hi")) == "A ` mark.\nHi"


@pytest.mark.parametrize(
    "content",
    [
        [{"type": "text", "text": "H"}, {"type": "text", "text": "i"}],
        [{"type": "thinking", "thinking": [{"type": "text", "text": "plan"}]}, "Hi"],
        [{"text": "plan", "thought": True}, {"type": "image_url"}, {"text": "Hi"}],
        {"type": "output_text", "text": "Hi"},
    ],
)
def test_content_may_come_in_parts(content):
    assert spoken(parse(chunk(content=content), DONE)) == "Hi"


def test_an_answer_that_was_not_streamed_may_have_many_lines():
    whole = {"choices": [{"message": {"function_call": json.loads(CALL)}}]}
    [call] = parse(json.dumps(whole, indent=2).encode())
    assert call.arguments == {"seconds": 60}


@pytest.mark.parametrize(("error", "takes"), OBJECTIONS.values(), ids=OBJECTIONS)
def test_an_objection_is_met_and_remembered(open_model, server, error, takes):
    server.pages = {"/v1/models": MLX_LM}
    server.default = lambda body: "Fine." if takes(body) else Reply(status=400, error=error)
    talk = Talk(open_model(llm_base_url=server.url), tools=[TIMER])
    talk.conversation.add_user("A minute.", "en")
    talk.conversation.add_tool(ToolCall("set_timer", {"seconds": 60}), ToolResult(True, "set"))
    assert talk.retry() == talk.ask("And?") == "Fine."
    assert len(server.requests) == 3


@pytest.mark.parametrize("error", [error for error, _ in OBJECTIONS.values()], ids=OBJECTIONS)
def test_an_objection_that_cannot_be_met_ends_in_the_servers_words(talk, server, error):
    server.default = Reply(status=400, error=error)
    with pytest.raises(SoniaError, match=r"HTTP 400: [A-Za-z']"):
        talk.ask("Hello?")
    assert len(server.requests) <= 4


@pytest.mark.parametrize("fault", PASSING.values(), ids=PASSING)
def test_a_passing_fault_is_waited_out_but_not_for_ever(talk, server, fault):
    server.script(fault)
    assert talk.ask("One?") == "Okay."
    server.default = fault
    with pytest.raises(SoniaError):
        talk.ask("Two?")
    assert len(server.requests) in (4, 5)


BUSY = {"error": {"code": 503, "message": "overloaded"}}


@pytest.mark.parametrize(
    "raw",
    [[json.dumps(BUSY, indent=2).encode()], [event(BUSY) + b'data: {"choi']],
    ids=["a document", "half a line"],
)
def test_what_a_refused_request_left_is_not_read_with_the_next(talk, server, raw):
    server.script(Reply(raw=raw))
    assert talk.ask("Hello?") == "Okay."


@pytest.mark.parametrize("retry_after", ["", "3600", "Wed, 30 Dec 2099 07:28:00 GMT"])
def test_a_long_or_unknown_wait_is_left_to_the_user(talk, server, retry_after):
    server.script(Reply("out of credit", status=429, retry_after=retry_after))
    with pytest.raises(SoniaError, match="out of credit"):
        talk.ask("Hello?")


@pytest.mark.parametrize("status", [400, 401, 402, 403, 404, 422, 429, 500])
@pytest.mark.parametrize(
    "error",
    [
        "the region is closed",
        "<html><head><title>Oops</title></head><body><p>the region is closed</p></body></html>",
        {"detail": "the region is closed"},
        [{"error": {"code": 400, "message": "the region is closed"}}],
        {
            "error": {
                "message": "Provider error",
                "metadata": {"raw": '{"error": "the region is closed"}'},
            }
        },
    ],
)
def test_what_the_server_said_reaches_the_user(talk, server, status, error):
    server.script(Reply(status=status, error=error))
    with pytest.raises(
        SoniaError, match=rf"HTTP {status}: (Provider error: )?the region is closed"
    ):
        talk.ask("Hello?")


def test_signed_calls_go_back_together_with_what_they_came_with(talk, server):
    signature = {"google": {"thought_signature": "c2lnbg=="}}
    function = {"name": "set_timer", "arguments": "{}"}
    pieces = [
        chunk(reasoning_details=[{"type": "reasoning.text", "index": 0, "text": "pl"}]),
        chunk(reasoning_details=[{"type": "reasoning.text", "index": 0, "text": "an"}]),
        chunk(tool_calls=[{"id": "a", "function": function, "extra_content": signature}]),
        chunk(tool_calls=[{"id": "b", "function": function}]),
    ]
    server.script(Reply(raw=[*pieces, DONE]))
    for call in list(talk.begin("Two timers.")):
        talk.conversation.add_tool(call, ToolResult(True, "set"))
    assert talk.retry() == "Okay."
    asking = first_call(server.requests[-1])
    assert [call.get("extra_content") for call in asking["tool_calls"]] == [signature, None]
    assert asking["reasoning_details"] == [{"type": "reasoning.text", "index": 0, "text": "plan"}]
    assert "c2lnbg" not in str(talk.conversation.entries)


def test_a_filtered_reply_runs_no_call():
    call = chunk(tool_calls=[{"function": json.loads(CALL)}])
    with pytest.raises(SoniaError, match="content filter"):
        parse(call, chunk("content_filter"), DONE)


def ollama_with(server, **models):
    tags = [{"name": name, **details} for name, details in models.items()]
    server.pages = {
        "/v1/models": {"data": [{"id": name, "owned_by": "library"} for name in models]},
        "/api/tags": {"models": tags},
        "/api/ps": {"models": []},
    }


def test_the_model_chosen_for_the_user_is_one_that_chats_on_this_machine(open_model, server):
    far, sorter = {"remote_host": "https://ollama.invalid"}, {"details": {"family": "nomic-bert"}}
    ollama_with(server, **{"big:120b-cloud": {}, "alias": far, "minilm": sorter, "near:8b": {}})
    Talk(open_model(llm_base_url=server.url)).ask("Hello?")
    assert [request["model"] for request in server.requests] == ["near:8b"]


def test_a_cloud_model_is_used_only_by_name_and_never_early(open_model, server, events):
    ollama_with(server, **{"big:cloud": {}})
    with pytest.raises(SoniaError, match="only cloud models"):
        Talk(open_model(llm_base_url=server.url)).ask("Hello?")
    assert not server.requests
    named = open_model(llm_base_url=server.url, llm_model="big:cloud")
    assert not named.may_speculate and "off this machine" in events[-1].text


def test_mlx_lm_keeps_the_model_that_it_was_started_with(open_model, server):
    server.pages = {"/v1/models": MLX_LM}
    Talk(open_model(llm_base_url=server.url)).ask("Hello?")
    assert server.requests[0]["model"] == "default_model"


def test_tools_can_be_kept_from_the_model(open_model, server, events):
    Talk(open_model(llm_base_url=server.url, llm_tools=False), tools=[TIMER]).ask("Hello?")
    assert "tools" not in server.requests[0]
