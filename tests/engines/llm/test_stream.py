import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.engines.llm.contract import Retract, Text
from sonia_tui.engines.llm.faults import Refusal
from sonia_tui.engines.llm.stream import StreamParser
from sonia_tui.tools.contract import ToolCall
from tests.engines.llm.talking import spoken
from tests.support.chat_server import DONE, chunk, event


def parse(*pieces, wary=False):
    parser = StreamParser(wary)
    return [part for piece in pieces for part in parser.push(piece)] + list(parser.finish())


def words(*deltas, wary=False):
    return parse(*(chunk(content=delta) for delta in deltas), DONE, wary=wary)


def fragment(name=None, arguments=None, **fields):
    return chunk(tool_calls=[{**fields, "function": {"name": name, "arguments": arguments}}])


def calls(*pieces):
    return [(call.name, call.arguments) for call in parse(*pieces, DONE)]


def cut_up(whole, cuts):
    edges = [0, *sorted(cut % (len(whole) + 1) for cut in cuts), len(whole)]
    return [whole[start:end] for start, end in itertools.pairwise(edges)]


@pytest.mark.parametrize(
    "written",
    ["<think>plan</think>Hi", "<think>\n\n</think>\n\nHi", "[THINK]plan[/THINK] Hi", "Hi<think>p"],
)
def test_thinking_is_never_text_wherever_the_deltas_split(written):
    for offset in range(len(written)):
        parts = words(written[:offset], written[offset:])
        assert Retract() not in parts
        assert spoken(parts) == "Hi"


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
def test_a_reasoning_field_is_never_text(field):
    assert parse(chunk(**{field: "plan"}), chunk(content="Hi"), DONE) == [Text("Hi")]


def test_a_closing_tag_alone_takes_back_what_came_before():
    assert words("plan...", "</thi", "nk>Hi") == [Text("plan..."), Retract(), Text("Hi")]


def test_a_wary_parser_holds_text_until_it_knows():
    assert words("plan...", "</think>Hi", wary=True) == [Text("Hi")]
    assert words("Just ", "words", wary=True) == [Text("Just words")]


def test_what_only_looks_like_a_tag_is_kept():
    assert spoken(words("2 <", " 3, <thin", "g> [T", "] <th")) == "2 < 3, <thing> [T] <th"


def test_arguments_as_an_object_or_a_string_give_the_same_call():
    assert calls(fragment("t", {"s": 1})) == calls(fragment("t", '{"s": 1}')) == [("t", {"s": 1})]


@pytest.mark.parametrize(
    "marks",
    [
        ({"index": 0, "id": "a"}, {"index": 0, "id": "b"}),
        ({"id": "a"}, {"id": "b"}),
        ({"index": 0, "id": "a"}, {"index": 1, "id": "a"}),
        ({"index": 0, "id": ""}, {"index": 0, "id": ""}),
    ],
)
def test_two_calls_stay_two_whatever_their_index_and_id(marks):
    pieces = (fragment("t", {"s": number}, **mark) for number, mark in enumerate(marks))
    assert calls(*pieces) == [("t", {"s": 0}), ("t", {"s": 1})]


@pytest.mark.parametrize("later_name", ["", None, "t"])
def test_the_first_name_survives_and_no_id_is_empty(later_name):
    first, later = fragment("t", '{"s"', index=0, id=""), fragment(later_name, ": 1}", index=0)
    [call] = parse(first, later, DONE)
    assert (call.name, call.arguments, len(call.id)) == ("t", {"s": 1}, 9)


@pytest.mark.parametrize("written", ['{"seconds": 42', "[1]", '{"seconds": NaN}', "[" * 5000])
def test_broken_arguments_are_marked_and_not_guessed(written):
    [call] = parse(fragment("t", written), DONE)
    assert (call.arguments, call.malformed) == ({}, written)


@pytest.mark.parametrize("written", ["", None, "null"])
def test_no_arguments_means_an_empty_object_unless_the_reply_was_cut(written):
    [call] = parse(fragment("t", written), DONE)
    assert (call.arguments, call.malformed) == ({}, None)
    assert parse(fragment("t", written), chunk("length"))[0].malformed


@pytest.mark.parametrize("reason", ["tool_calls", "tool_call", "stop", None])
def test_a_complete_call_runs_under_any_finish_reason(reason):
    assert calls(fragment("t", "{}"), chunk(reason)) == [("t", {})]


@pytest.mark.parametrize(
    ("pieces", "complaint"),
    [
        ([], "empty reply"),
        ([chunk("stop", content=" \n"), DONE], "empty reply"),
        ([chunk("length", reasoning_content="plan"), DONE], "used up its tokens"),
        ([fragment("t", "{}")], "broke off"),
        ([b"<!doctype html>\n"], "not a chat stream"),
        ([b'data: {"choices": [{"delta"\n\n'], "not a chat stream"),
        ([b"data: " + b"x" * 2_000_000], "not a chat stream"),
        ([chunk(reasoning="x" * limits.REPLY_CHARACTERS), chunk(content="x")], "seem to end"),
    ],
)
def test_a_wrong_stream_is_a_clear_fault(pieces, complaint):
    with pytest.raises(SoniaError, match=complaint):
        parse(*pieces)


@pytest.mark.parametrize(
    "body",
    [
        event({"error": {"message": "it broke", "code": 500}}),
        event({"object": "error", "message": "it broke"}),
        b'error: {"message": "it broke"}\n\n',
        b'event: error\r\ndata: {"error": "it broke"}\r\n\r\n',
        b'{"error": "it broke"}',
    ],
)
def test_an_error_inside_the_stream_is_seen(body):
    with pytest.raises(Refusal) as raised:
        parse(body)
    assert raised.value.said == "it broke"


def test_keep_alives_usage_and_an_unstreamed_answer_are_understood():
    usage = event({"choices": [], "usage": {}})
    assert parse(b": ping\n\n", chunk("stop", content="Hi"), usage) == [Text("Hi")]
    whole = {"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}]}
    assert parse(json.dumps(whole).encode()) == [Text("Hi")]


prose = st.text(st.sampled_from("ab <>/[]tè🎉\n\u2028"))
cuts = st.lists(st.integers(0, 10_000), max_size=12)
arguments = st.dictionaries(prose, st.integers() | prose, max_size=3)


@given(prose, prose, st.lists(arguments, max_size=3), cuts, st.sampled_from([b"\n", b"\r\n"]))
def test_no_way_of_splitting_changes_the_reply(thought, answer, wanted, cuts, line_end):
    pieces = [chunk(content=d) for d in cut_up(f"<think>{thought}</think>So{answer}", cuts)]
    for index, each in enumerate(wanted):
        pieces.append(fragment("t", "", index=index, id=f"call{index}"))
        pieces += [fragment(None, text, index=index) for text in cut_up(json.dumps(each), cuts)]
    parts = parse(*cut_up(b"".join([*pieces, DONE]).replace(b"\n", line_end), cuts))
    assert spoken(parts) == f"So{answer}"
    assert [part.arguments for part in parts if isinstance(part, ToolCall)] == wanted


field_names = st.sampled_from(
    ["content", "reasoning", "tool_calls", "function", "name", "arguments", "index", "id"]
)
junk = st.recursive(
    st.none() | st.integers() | prose,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(field_names, inner, max_size=3),
)
junk_events = st.one_of(
    st.binary(),
    junk.map(event),
    junk.map(lambda value: event({"choices": value})),
    junk.map(lambda value: event({"choices": [{"delta": value}]})),
    junk.map(lambda value: chunk(tool_calls=[value])),
)


@given(st.lists(junk_events, max_size=4))
def test_junk_gives_well_typed_parts_or_a_clear_fault(pieces):
    try:
        parts = parse(*pieces, DONE)
    except SoniaError:
        return
    assert all(
        isinstance(part.delta if isinstance(part, Text) else part.name, str) for part in parts
    )
