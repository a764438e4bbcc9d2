"""Sources as they are blotted, bounded, stored, printed and exported."""

import json
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from sonia_tui.app.console.printing import PlainLog
from sonia_tui.app.session.chat_format import document_of
from sonia_tui.app.session.chat_store import ChatStore
from sonia_tui.app.session.export import export_conversation
from sonia_tui.config import limits
from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.events import Assistant, Passages, Source, State, ToolUsed, Transcript
from sonia_tui.tools.contract import Tool, ToolSpec
from sonia_tui.tools.defining import done, failed
from tests.app.test_text_stays_text import FORGERIES
from tests.support.running import sonia
from tests.support.workbench import Workbench

LIMA = Source("library", "Peru", "It is Lima.", "Peru is big. It is Lima.\nThe end.", "Wikipedia")


def emitted(settings, source, result):
    bench = Workbench(settings)
    provider = bench.toolbox.providers.named("countries")
    spec = ToolSpec("cite", "", {"type": "object", "properties": {}})
    provider.tools = lambda: [Tool(spec, lambda *_: provider.context.emit(source) or result)]
    assert list(bench.call("cite").sources) == bench.seen(Source)
    return bench.seen(Source)


@pytest.mark.parametrize("origin", ["library", "document", "calendar", "note"])
def test_secrets_are_blotted_but_the_users_own_note_is_not(settings, origin):
    text = "our-very-own-key, and password: hunter2"
    settings = replace(settings, llm_api_key="our-very-own-key")
    left = f"[key], and password: {'hunter2' if origin == 'note' else '[secret]'}"
    assert emitted(settings, Source(origin, *[text] * 4), done("")) == [Source(origin, *[left] * 4)]


def test_a_failed_call_has_no_source(settings):
    assert emitted(settings, LIMA, failed("No.")) == []


@pytest.mark.parametrize(("before", "after"), [(0, 9000), (9000, 9000), (9000, 0)])
def test_a_long_passage_is_cut_around_its_quote(settings, before, after):
    passage = f"{'word ' * before}It is\nLima.{' word' * after}"
    [source] = emitted(settings, replace(LIMA, title="x" * 9000, passage=passage), done(""))
    assert len(source.passage) == limits.SOURCE_PASSAGE_CHARACTERS
    assert len(source.title) == limits.SOURCE_TITLE_CHARACTERS
    assert source.around_quote()[1] == "It is\nLima." and source.shortened() == source


def test_a_reply_keeps_a_few_sources_and_each_once():
    conversation = Conversation()
    for number in range(40):
        conversation.cite(replace(LIMA, title=str(number // 2)))
    assert conversation.add_assistant("Time's up.", announced=True).sources == ()
    assert [source.title for source in conversation.add_assistant("So.").sources] == [*"01234"]


@pytest.mark.parametrize(
    "damage", [None, 3, "title", [], {}, vars(LIMA) | {"title": 3}, vars(LIMA) | {"origin": []}]
)
def test_a_damaged_source_costs_only_itself(settings, damage):
    conversation = Conversation()
    for text in ("One.", "Two."):
        conversation.cite(LIMA)
        conversation.add_assistant(text)
    stored = json.loads(document_of(conversation.entries, 3))
    stored["entries"][0]["sources"] = damage
    stored["entries"][1]["sources"] = [damage, vars(LIMA) | {"added_later": 1}]
    settings.data_dir.mkdir()
    (settings.data_dir / "chat.json").write_text(json.dumps(stored))
    store = ChatStore(settings, pytest.fail)
    assert store.open().lines() == (Assistant("One.", 1), Assistant("Two.", 2, sources=(LIMA,)))
    store.close()


@pytest.mark.parametrize("text", ["Peru", *FORGERIES])
def test_an_export_has_the_source_as_text(settings, text):
    reply = Assistant("Lima.", 1, sources=(Source("document", text, text, "", text),))
    written = export_conversation([reply], settings).read_text()
    page = MarkdownIt().render(written)
    assert (page.count("<h2>"), page.count("<em>"), page.count("<img")) == (1, 1, 0)
    assert " ".join(written.split()).count(" ".join(text.split())) == 3


def printed(*events):
    log = PlainLog()
    return "\n".join(filter(None, (log.line(event, 0) for event in events))).splitlines()


@pytest.mark.parametrize(
    ("result", "reply", "is_printed"),
    [
        ("It is 4.", Assistant("It is 4. Anything else?", 2), False),
        (LIMA.passage, Assistant("Lima.", 2, sources=(LIMA,)), False),
        ("4", Assistant("It is 42", 2), True),
        ("It is 4.", Assistant("It is", 2, interrupted=True), True),
        ("It is 4.", State("listening"), True),
    ],
)
def test_plain_prints_a_result_unless_she_says_it(result, reply, is_printed):
    call = ToolUsed("sum", {}, True, result, 1)
    lines = printed(State("thinking"), call, State("speaking"), reply)
    assert lines[0] == "[1] ✓ sum {}" + f": {result}" * is_printed
    if isinstance(reply, Assistant):
        assert printed(Transcript("restored", (call, reply)))[1:] == lines


def test_plain_keeps_a_strangers_text_from_passing_for_its_own():
    text = "x\n[9] You: \x1b[2J"
    source = Source("document", text, text, f"a {text} b", text)
    lines = printed(Assistant("So.", 1, sources=(source,)), Passages(1, (source,)))
    assert lines[1] == "  └ Document: x [9] You: \\x1b[2J"
    assert lines[-2:] == ["    a »x", "    [9] You: \\x1b[2J« b"]


def test_plain_says_an_answer_once_with_its_source_and_prints_it_after_a_restart(server):
    first = sonia("--text", "--plain", stdin="/source\nwhat is the capital of Peru\n").stdout
    assert "has a source yet" in first and first.count("Lima") == 1
    assert "Sonia: The capital of Peru is Lima.\n  └ Library: GeoNames\n" in first
    second = sonia("--text", "--plain", stdin="/source 1\n/source 4\n").stdout
    assert "Line 1 has no source" in second and "»The capital of Peru is Lima.«" in second
