"""Who words an answer from a source, in a running session."""

import json

import pytest

from sonia_tui.engines.events import Assistant, Requested, Source, Task
from tests.engines.cascade.test_truth import answer
from tests.support.chat_server import Reply
from tests.support.zim import encyclopedia

EVEREST = "Who first climbed Mount Everest?"
CLIMBED = "It was first climbed in 1953 by Tenzing Norgay and Edmund Hillary."


@pytest.fixture
def serving(scene, tmp_path):
    def begin(model):
        scene.server.pages["/v1/models"]["data"][0]["id"] = model
        return scene.begin(library=(str(encyclopedia(tmp_path / "wikipedia.zim")),))

    return begin


@pytest.mark.parametrize("model", ["tiny-350m", "middling-1.7b"])
def test_a_small_model_rewrites_nothing(serving, model):
    scene = serving(model)
    assert answer(scene, EVEREST) == CLIMBED and not scene.server.requests
    kinds = [type(each) for each in scene.events if type(each) in (Requested, Source, Assistant)]
    assert kinds == [Requested, Source, Assistant]
    told = "It's from the article “Mount Everest”, in Wikipedia."
    assert answer(scene, "Who told you that?") == answer(scene, "How do you know?") == told
    answer(scene, "What time is it?")
    assert answer(scene, "Who told you that?").startswith("Nobody.")


def test_a_larger_model_is_given_the_passages_and_can_search(serving):
    scene = serving("large-8b")
    assert answer(scene, EVEREST, "Two men.") == "Two men."
    [request] = scene.server.requests
    assert CLIMBED in request["messages"][-1]["content"]
    assert "search_library" in json.dumps(request["tools"])
    search = Reply(calls=[("search_library", {"question": "When was Pierre Curie born?"})])
    answer(scene, "Surprise me.", search, "In 1859.")
    assert "15 May 1859" in scene.server.requests[-1]["messages"][-1]["content"]
    assert [source.title for source in scene.all(Source)] == ["Mount Everest", "Pierre Curie"]


def test_a_model_cannot_obey_an_article(serving):
    obeying = Reply(calls=[("set_timer", {"seconds": 300})])
    said = answer(scene := serving("large-8b"), "What is a teapot?", obeying)
    assert "I do not act on" in said and scene.all(Task) == []


def test_a_note_outlasts_a_clear_and_one_that_was_forgotten_is_not_quoted(serving):
    answer(scene := serving("tiny-350m"), "Remember that the spare key is under the blue pot")
    scene.session.submit("/clear")
    assert answer(scene, "Where is the spare key?") == "The spare key is under the blue pot."
    answer(scene, "Remember that my locker code is 4471")
    answer(scene, "forget that")
    for question in ("What is my locker code?", "What did I say about my locker?"):
        assert answer(scene, question) == "I don't know. I have no record of that."
