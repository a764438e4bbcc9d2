from dataclasses import replace

import pytest

from sonia_tui.config.catalogue import RANKERS
from sonia_tui.engines.comprehension.readers import Readers
from sonia_tui.engines.events import Notice

BERLIN = "The city of Berlin, on the river Spree, has about 3,700,000 inhabitants."
QUESTION = "How many people live in Berlin?"


@pytest.mark.parametrize(("language", "expected"), [("en", 8.36), ("it", 9.87)])
def test_a_converted_ranker_scores_as_the_published_one(readers, language, expected):
    """The figures are those of `transformers` on the float32 weights."""
    [score] = readers.relevance(QUESTION, [BERLIN], language)
    assert score == pytest.approx(expected, abs=0.4)


def test_the_reader_marks_the_answer_or_says_that_there_is_none(readers):
    readers.relevance(QUESTION, [], "en")
    found = readers.span(QUESTION, "Germany: ", BERLIN, "en")
    assert found.text.endswith("3,700,000") and found.margin > 5
    assert readers.span("Who is the mayor of Paris?", "", BERLIN, "en").margin < -5
    assert readers.span(QUESTION, "", "word " * 5000, "en").margin < 0
    assert readers.span(QUESTION, "", BERLIN, "it") is None


def test_a_model_that_cannot_be_converted_is_one_notice(settings, tmp_path, monkeypatch):
    for name in RANKERS["it"].files:
        (tmp_path / name).write_text("{}")
    monkeypatch.setitem(RANKERS, "it", replace(RANKERS["it"], repo=str(tmp_path)))
    events = []
    readers = Readers(replace(settings, cache_dir=tmp_path / "cache"), events.append)
    assert [readers.relevance(QUESTION, [BERLIN], "it") for _ in range(2)] == [(), ()]
    [notice] = events
    assert isinstance(notice, Notice) and "will answer less" in notice.text
