"""Calls and roles that a model writes into its text. The cases are model-written."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonia_tui.engines.llm.contract import Retract, Text
from sonia_tui.engines.llm.roles import without_roles
from sonia_tui.engines.llm.written import without_written_calls
from sonia_tui.tools.contract import ToolCall

NAMES = ("set_timer", "list_timers", "calculate", "add_note")
ARGS = '{"seconds": 60}'
CALL = f'{{"name": "set_timer", "arguments": {ARGS}}}'
TIMER = ("set_timer", {"seconds": 60}, False)
WRITTEN = [
    CALL,
    f"[{CALL}]",
    f"`{CALL}`",
    f"```json\n{CALL}\n```",
    f"```\n[{CALL}]\n```",
    f"```tool_call\n{CALL}\n```",
    f"```xml\n<tool_call>{CALL}</tool_call>\n```",
    "```python\nset_timer(seconds=60)\n```",
    "```tool_code\nprint(default_api.set_timer(seconds=60))\n```",
    f'{{"type": "function", "name": "set_timer", "parameters": {ARGS}}}',
    f'{{"args": {ARGS}, "name": "functions.set_timer"}}',
    '{"name": "set_timer", "arguments": "{\\"seconds\\": 60}"}',
    f'{{"tool_calls": [{{"id": "a", "type": "function", "function": {CALL}}}]}}',
    f'{{"tool": "set_timer", "tool_input": {ARGS}}}',
    f'{{"action": "set_timer", "action_input": {ARGS}}}',
    '{"tool": "set_timer", "seconds": 60}',
    f'{{"set_timer": {ARGS}}}',
    "{'name': 'set_timer', 'arguments': {'seconds': 60,}}",
    '{name: "set_timer", arguments: {seconds: 60}}',
    f"<tool_call>\n{CALL}\n</tool_call>",
    f"<tool_call>{CALL}}}</tool_call>",
    f"<tool_call>\n```json\n{CALL}\n```\n</tool_call>",
    f"<tool_call>{CALL}",
    f"<function_call>{CALL}</function_call>",
    f"<TOOLCALL>[{CALL}]</TOOLCALL>",
    f"<tool_use><name>set_timer</name><input>{ARGS}</input></tool_use>",
    f"[TOOL_CALLS] [{CALL}]",
    f"[TOOL_CALLS]set_timer[ARGS]{ARGS}",
    f"[TOOL_REQUEST]{CALL}[END_TOOL_REQUEST]",
    f"<function=set_timer>{ARGS}</function>",
    f"<function=set_timer{ARGS}</function>",
    "<tool_call>\n<function=set_timer>\n<parameter=seconds>\n60\n</parameter>\n</function></tool_call>",
    '<invoke name="set_timer"><parameter name="seconds">60</parameter></invoke>',
    "<tool_call>set_timer<arg_key>seconds</arg_key><arg_value>60</arg_value></tool_call>",
    "<set_timer><seconds>60</seconds></set_timer>",
    '<set_timer seconds="60"/>',
    f"<|python_tag|>{CALL}",
    "<|python_tag|>set_timer.call(seconds=60)",
    f"<|tool_call|>[{CALL}]",
    "<|tool_call_start|>[set_timer(seconds=60)]<|tool_call_end|>",
    "<|tool_call>call:set_timer{seconds:60}<tool_call|>",
    "<start_function_call>call:set_timer{seconds:60}<end_function_call>",
    f"<|tool_call_begin|>functions.set_timer:0<|tool_call_argument_begin|>{ARGS}<|tool_call_end|>",
    f"<｜tool▁call▁begin｜>function<｜tool▁sep｜>set_timer\n```json\n{ARGS}\n```<｜tool▁call▁end｜>",
    f"<|channel|>commentary to=functions.set_timer <|constrain|>json<|message|>{ARGS}<|call|>",
    f"functools[{CALL}]",
    "[set_timer(seconds=60)]",
    "set_timer(seconds=60)",
    f"set_timer({ARGS})",
    f"set_timer {ARGS}",
    f"Action: set_timer\nAction Input: {ARGS}",
    f'<tool_call>{CALL}</tool_call><tool_response>{{"ok": true}}</tool_response>',
]
BROKEN = [
    '{"name": "set_timer", "arguments": {"sec',
    '```json\n{"name": "set_timer", "arguments": {"seconds": }}\n```',
    '<tool_call>{"name": "set_timer", "arguments": {"seconds": NaN}}</tool_call>',
    '<tool_call>{"name": "set_timer", "arguments": {"seconds": 60}</tool_call>',
    "<function=set_timer><parameter=seconds>6",
    "[TOOL_CALLS]set_timer[ARGS]{",
    "set_timer(60)",
    "[set_timer(seconds=",
]
DROPPED = [
    "<tool_call>",
    "<tool_ca",
    "<tool_call>do it for me</tool_call>",
    '{"name": "set_ti',
    '{"tool_calls": [{"id',
    "[TOOL_RESULTS] fine [/TOOL_RESULTS]",
    "<tool_response>It is set",
]
ORDINARY = [
    '{"name": "Anna", "age": 3}',
    'Here:\n```json\n[{"name": "Anna", "tags": ["a"]}]\n```\nEnjoy.',
    '{"command": "npx", "args": ["-y"]}',
    '{"name": "f", "parameters": {"type": "object", "properties": {}}}',
    "```python\ndef calculate(x):\n    return calculate(x - 1)\n```",
    "I can calculate (roughly) that, or use set_timer for it.",
    "If a < b and {x} is in [1, 2], see [this](url) or <b>that</b>.",
    "Qwen writes `<tool_call>` first. Usage: man <tool> or help <function>.",
    "Action: take the bus.",
    "It ends with {",
]
ROLES = [
    ("Assistant: Hello.", "Hello."),
    ("**Sonia:** Ciao.", "Ciao."),
    ("assistant\n\nAI: Hello.", "Hello."),
    ("<|im_start|>assistant\nHello.<|im_end|>\n<|im_start|>user\nHi", "Hello."),
    ("Assistente: Roma.\nUtente: grazie\nAssistente: prego", "Roma.\n"),
    ("Paris.\n\n**User:** And Spain?", "Paris.\n\n"),
    ("Paris. Human: And Spain?", "Paris. "),
    ("User: Capital of France?\nAssistant: Paris.", "Paris."),
    *(
        (text, text)
        for text in (
            "The user: a short essay",
            "Note: AI: it is a field.\nUsers: many.",
            "Sonia is my name. Ask the user: why?",
            "```yaml\nuser: root\n```",
            "Assistant",
        )
    ),
]


def cleaned(parts):
    return without_written_calls(without_roles(parts), NAMES)


def read(*parts):
    out = list(cleaned(Text(part) if isinstance(part, str) else part for part in parts))
    calls = [(p.name, p.arguments, p.malformed is not None) for p in out if isinstance(p, ToolCall)]
    return "".join(part.delta for part in out if isinstance(part, Text)), calls


@pytest.mark.parametrize("text", WRITTEN)
def test_a_written_call_is_a_call(text):
    assert read(text) == read(*text) == ("", [TIMER])
    said, calls = read(f"One moment.\n{text}\nThere.")
    assert (said.split(), calls) == (["One", "moment.", "There."], [TIMER])


@pytest.mark.parametrize("text", BROKEN)
def test_an_unreadable_call_is_malformed(text):
    assert read(f"Well. {text}") == ("Well. ", [("set_timer", {}, True)])


@pytest.mark.parametrize("text", DROPPED)
def test_a_nameless_call_or_a_result_is_dropped(text):
    assert read(f"Well. {text}") == ("Well. ", [])


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_unchanged(text):
    assert read(text) == (text, [])


@pytest.mark.parametrize(("text", "kept"), ROLES)
def test_only_the_assistants_turn_is_kept(text, kept):
    assert read(text) == read(*text) == (kept, [])


def test_several_calls_keep_their_order_and_marks_inside_strings():
    note = ("add_note", {"text": "a } </tool_call>"}, False)
    assert read('[add_note(text="a } </tool_call>"), set_timer(seconds=60)]')[1] == [note, TIMER]


def test_a_call_both_written_and_made_comes_once():
    assert read(CALL, ToolCall("set_timer", {"seconds": 60})) == ("", [TIMER])


def test_calls_of_an_invented_turn_are_dropped():
    later = ToolCall("add_note", {"text": "x"})
    assert read(f"{CALL}\nUser: more\nlist_timers()", later) == ("", [TIMER])


def test_a_retraction_forgets_what_was_held():
    parts = [Text(f"Hm {CALL}<tool_call>\nUser: x"), Retract(), Text("AI: Hi")]
    assert list(cleaned(parts)) == [Text("Hm "), Retract(), Text("Hi")]


def test_prose_is_passed_on_before_more_is_asked_for():
    said = []

    def model():
        for count, word in enumerate(words := ["Sure, ", "the ", "cat ", "sat.\n", "So "]):
            assert "".join(said) == "".join(words[:count])
            yield Text(word)

    for part in cleaned(model()):
        said.append(part.delta)


@given(st.data())
def test_the_cuts_make_no_difference(data):
    pieces = st.sampled_from([*WRITTEN, *BROKEN, *DROPPED, *ORDINARY, *dict(ROLES), " ", "\n"])
    text = "".join(data.draw(st.lists(pieces, min_size=1, max_size=4)))
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)), max_size=30)))
    deltas = [text[a:b] for a, b in zip([0, *cuts], [*cuts, len(text)], strict=True)]
    assert read(*deltas) == read(text)


@pytest.mark.parametrize(
    "unit", ["{", "[", '{"a":', "<tool ", "`", "set_timer(", " ", "<tool_call>", "[{", "a.", "{a"]
)
def test_long_input_takes_linear_time(unit):
    began = time.process_time()
    read("x ", unit * (40_000 // len(unit)))
    assert time.process_time() - began < 4
