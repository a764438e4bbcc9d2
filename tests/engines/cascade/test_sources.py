"""Which reply a source goes with, in a running session."""

import threading

import pytest

from sonia_tui.engines.events import Assistant, Passages, Source, Task, Transcript, User
from sonia_tui.tools import toolbox
from sonia_tui.tools.abilities.countries import gazetteer
from sonia_tui.tools.contract import Announcement, Tool, ToolSpec
from sonia_tui.tools.defining import done
from tests.engines.cascade.test_health import serving
from tests.engines.cascade.test_restricted import BARD, HAMLET, scored
from tests.engines.cascade.test_truth import answer
from tests.support.chat_server import Reply
from tests.support.waiting import wait_until
from tests.support.workbench import StillClocks

PERU = "What is the capital of Peru?"
LIMA = Source("library", "GeoNames", "The capital of Peru is Lima.")


def last_source(scene):
    return scene.session.worker.toolbox.host.last_source()


def cited(scene):
    return [reply.sources for reply in scene.all(Assistant)]


def test_a_reply_has_its_own_sources_and_no_later_one_does(scene):
    answer(scene.begin(), PERU)
    assert last_source(scene) == LIMA
    answer(scene, "What time is it?")
    assert cited(scene) == [(LIMA,), ()] and last_source(scene) is None
    answer(scene, "What is the capital of Peru and what is the currency of Japan?")
    assert [source.title for source in cited(scene)[-1]] == ["GeoNames", "Unicode CLDR"]
    assert last_source(scene).title == "Unicode CLDR"


def test_a_models_unchecked_answer_keeps_its_source(scene):
    answer(serving(scene, "tiny-350m"), HAMLET, scored(BARD, 0.95), scored(BARD, 0.95))
    assert cited(scene) == [(Source("model", "tiny-350m", BARD),)]


def test_it_survives_a_rewind_an_undo_and_a_restart(scene):
    answer(scene.begin(), PERU)
    answer(scene, "What time is it?")
    reply = scene.all(Assistant)[0]
    for count, line in enumerate([f"/rewind {reply.checkpoint}", "/clear", "/undo"], 1):
        scene.session.submit(line)
        scene.until(lambda count=count: len(scene.all(Transcript)) == count)
        assert last_source(scene) == (None if line == "/clear" else LIMA)
    scene.session.close()
    scene.events.clear()
    scene.begin().session.submit("/source")
    scene.until(lambda: scene.all(Passages))
    assert scene.all(Transcript)[0].lines[-1] == reply and last_source(scene) == LIMA
    assert scene.all(Passages) == [Passages(reply.checkpoint, (LIMA,))]


def test_a_ring_and_a_report_are_no_replies_even_after_a_restart(scene, monkeypatch):
    clocks = StillClocks()
    monkeypatch.setattr(toolbox, "Clocks", lambda: clocks)
    answer(scene.begin(ring_seconds=0), "set an egg timer for 1 minute")
    answer(scene, PERU)
    clocks.passed += 60
    wait_until(lambda: scene.all(Task)[-1].state != "running")
    scene.until_replies(3)
    scene.session.worker.toolbox.announce(Announcement("w1", "report", "It is built.", "en"))
    scene.until_replies(4)
    assert cited(scene) == [(), (LIMA,), (), ()] and last_source(scene) == LIMA
    scene.session.close()
    scene.events.clear()
    assert last_source(scene.begin()) == LIMA


def test_a_call_that_outlasts_its_turn_lends_no_source_to_the_next(scene, monkeypatch):
    began, may_end = threading.Event(), threading.Event()

    def slow_capital(*_):
        began.set()
        assert may_end.wait(60)
        return ["Lima"]

    monkeypatch.setattr(scene.begin().session.worker.toolbox.caller, "foretell", lambda *_: "")
    monkeypatch.setattr(gazetteer, "capital", slow_capital)
    scene.session.submit(PERU)
    scene.until(began.is_set)
    scene.server.script("A long story that takes quite some time to tell.")
    scene.session.submit("/stop")
    scene.session.submit("Tell me a story.")
    scene.until(lambda: len(scene.all(User)) == 2)
    may_end.set()
    scene.until(lambda: LIMA.quote in scene.said(Assistant) and len(scene.all(Assistant)) == 3)
    assert cited(scene) == [(), (), ()] and not scene.all(Source)


def test_a_reply_cut_before_its_first_word_leaves_no_source_behind(scene, monkeypatch):
    may_speak, speak = threading.Event(), scene.tones.speak
    scene.begin()
    monkeypatch.setattr(scene.tones, "speak", lambda *a: may_speak.wait(60) and speak(*a))
    scene.session.submit(PERU)
    scene.until(lambda: any(event.type == "tool" for event in scene.events))
    scene.session.submit("/stop")
    scene.until(lambda: scene.activity == "listening")
    may_speak.set()
    answer(scene, "What time is it?")
    assert scene.all(Source) == [LIMA] and cited(scene) == [()]


def test_a_reply_cut_midway_keeps_it(scene):
    scene.begin().session.submit(PERU)
    scene.until_spoken_for(0.8)
    scene.session.submit("/stop")
    scene.until_replies(1)
    assert scene.all(Assistant)[0].interrupted and cited(scene) == [(LIMA,)]


@pytest.fixture
def look_up(scene, monkeypatch):
    """Gives a model a tool that runs this function."""

    def give(run):
        provider = scene.session.worker.toolbox.providers.named("countries")
        spec = ToolSpec("look_up", "Looks it up.", {"type": "object", "properties": {}})
        tool = Tool(spec, lambda *_: run(provider.context), risk="read")
        own = provider.tools()
        monkeypatch.setattr(provider, "tools", lambda: [*own, tool])

    return give


def test_in_a_call_the_last_source_is_from_before_this_turn(scene, look_up):
    answer(scene.begin(), PERU)
    look_up(lambda context: done(context.host.last_source().title))
    scene.server.script(Reply("Well now.", calls=[("look_up", {})]), "A gazetteer.")
    scene.session.submit("Use your tool, my friend.")
    scene.until_replies(3)
    assert scene.server.requests[-1]["messages"][-1]["content"] == "GeoNames"


def test_an_approvals_question_does_not_take_the_source(scene, look_up, tmp_path):
    scene.begin()
    look_up(lambda context: context.emit(LIMA) or done("Lima"))
    touch = ("run_command", {"command": f"touch {tmp_path / 'made'}", "reason": "asked"})
    answer(scene, "make it", Reply(calls=[("look_up", {}), touch]), "It is Lima.")
    answer(scene, "yes")
    assert cited(scene) == [(), (LIMA,)]
