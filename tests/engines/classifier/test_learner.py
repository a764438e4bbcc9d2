from dataclasses import replace

import pytest

from sonia_tui.engines.classifier import learner as module
from sonia_tui.engines.classifier.learner import Learner


@pytest.fixture
def without_embedding(settings, tmp_path):
    return replace(settings, cache_dir=tmp_path / "cache", embedding_model=str(tmp_path))


def best(learner, words):
    odds = learner.intents(words)
    return max(odds, key=odds.get)


def test_letters_serve_alone_and_are_fitted_once_unless_damaged(without_embedding, monkeypatch):
    notices = []
    learner = Learner(without_embedding, notices.append)
    assert best(learner, "dim the hall lights a bit") == "unavailable.home"
    assert learner.likeness("a", ["b"]) == ()
    [fitted] = (without_embedding.cache_dir / "fitted").iterdir()
    with monkeypatch.context() as patch:
        patch.setattr(module, "Child", None)
        assert best(Learner(without_embedding, lambda _: None), "toss a coin") == "chance.flip_coin"
    whole = fitted.read_bytes()
    fitted.write_bytes(whole[:1000])
    assert best(Learner(without_embedding, lambda _: None), "toss a coin") == "chance.flip_coin"
    assert fitted.read_bytes() == whole
    assert "until a later start finds the embedding model" in notices[0].text


def test_a_cache_that_cannot_be_written_costs_only_time(without_embedding):
    without_embedding.cache_dir.write_text("a file in the way")
    assert best(Learner(without_embedding, lambda _: None), "toss a coin") == "chance.flip_coin"


def test_the_embedding_knows_what_is_alike(learner):
    near, far = learner.likeness("it is dark in here", ["turn on the lamp", "pay the invoice"])
    assert near > far


@pytest.mark.parametrize(
    ("start", "rest"),
    [
        ("I was wondering", "whether owls can swim"),
        ("Could you give me", "a recipe with leeks"),
        ("Ricordami di", "ritirare le scarpe"),
    ],
)
def test_the_beginning_of_a_sentence_is_less_whole_than_all_of_it(learner, start, rest):
    assert learner.wholeness(start) < min(0, learner.wholeness(f"{start} {rest}") - 1)
