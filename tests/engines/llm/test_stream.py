import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.engines.llm.contract import Retract, Text
from sonia_tui.engines.llm.faults import Refusal
from sonia_tui.engines.llm.manners import Proof
from sonia_tui.engines.llm.stream import StreamParser
from sonia_tui.tools.contract import ToolCall
from tests.engines.llm.talking import spoken
from tests.support.chat_server import DONE, chunk, event


def parse(*pieces, wary=False):
    return list(StreamParser(wary).read(pieces))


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


HI = chunk(content="Hi ") + chunk("stop", content="è")


@pytest.mark.parametrize(
    "body",
    [
        HI.replace(b'"delta":', b'\ndata: "delta":\ndata:'),
        HI.replace(b"\n", b"\r"),
        b"\xef\xbb\xbf" + HI,
        HI.replace(b"data: ", b"id: 1\nevent: message\nretry: 5\nother: x\n: note\ndata:"),
        b"event: ping\ndata: still here\n\ndata:\n\n" + HI,
        (HI + DONE).replace(b"\n\n", b"\n"),
        HI.rstrip(),
        HI.replace(b"data: ", b""),
    ],
    ids=["data lines", "CR", "BOM", "fields", "ping", "no gaps", "no end", "JSON lines"],
)
def test_every_framing_is_read_even_a_byte_at_a_time(body):
    assert spoken(parse(body)) == spoken(parse(*(bytes([byte]) for byte in body))) == "Hi è"


@pytest.mark.parametrize("error", [b'error: {"message": "no"}\n\n', b'{"error": "no"}\n'])
def test_an_error_that_is_no_event_runs_no_call(error):
    with pytest.raises(Refusal):
        parse(fragment("t", "{}"), error, DONE)


@pytest.mark.parametrize(
    "deltas",
    [
        "Hi|Hi there",
        "No|No.",
        "4|42|42.",
        "The|The|The sky|The sky is|The sky is blue|The sky is blue.|The sky is blue.",
        "Ha|Ha ha|Ha ha, good one",
        "今天|今天天气|今天天气很好。",
    ],
)
def test_deltas_that_each_repeat_the_text_so_far_are_not_doubled(deltas):
    assert spoken(words(*deltas.split("|"))) == deltas.split("|")[-1]


@pytest.mark.parametrize(
    "deltas",
    [
        "ha|ha|haha",
        "ha|haha|hahaha|hahahaha!",
        "ha|ha!",
        "1|10",
        "1|10|100|1000",
        "1|1|11| is odd",
        "very |very |very good",
        "no, |no, no, |no, no, no",
        "Bye|Bye",
        "-|--|---|----",
        "I| said|I said| it",
        "la |" * 100,
    ],
)
def test_deltas_that_happen_to_repeat_lose_nothing(deltas):
    assert spoken(words(*deltas.split("|"))) == deltas.replace("|", "")


def test_a_cumulative_reply_is_passed_on_as_it_comes():
    sent = itertools.accumulate(["One", " two", " three", " four", " five", " six"])
    body = (chunk(content=text) for text in sent)
    assert list(itertools.islice(StreamParser().read(body), 4))[-1] == Text(" four")
    assert len(list(body)) == 2


def test_long_cumulative_thinking_and_arguments_are_whole_and_within_the_limit():
    text = " ".join(map(str, range(300)))
    written = json.dumps({"text": text})
    pieces = [
        chunk(reasoning=text[:end], reasoning_details=[{"text": text[:end]}])
        for end in range(3, len(text) + 3, 3)
    ]
    pieces += [fragment("t", written[:end], index=0) for end in range(3, len(written) + 3, 3)]
    parser = StreamParser()
    [call] = parser.read([*pieces, DONE])
    assert call.arguments == {"text": text}
    assert parser.proof == Proof({call.id: None}, [{"text": text}], text)


def test_arguments_that_happen_to_repeat_lose_nothing():
    assert calls(fragment("t", '{"a":'), fragment(None, '{"a":1}}')) == [("t", {"a": {"a": 1}})]


@pytest.mark.parametrize("second", [" there", "Hi there"])
def test_a_last_event_with_the_whole_message_adds_nothing(second):
    whole = {"delta": {}, "message": {"content": "Hi there"}, "finish_reason": "stop"}
    pieces = chunk(content="Hi"), chunk(content=second), event({"choices": [whole]})
    assert spoken(parse(*pieces)) == "Hi there"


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
