import pytest

from sonia_tui.config.languages import LANGUAGES
from sonia_tui.tools.abilities.countries.gazetteer import codes_by_name
from sonia_tui.tools.contract import ToolCall, Turn
from sonia_tui.tools.events import Source


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What's the capital of Australia?", "The capital of Australia is Canberra."),
        ("capital of the netherlands", "The capital of the Netherlands is Amsterdam."),
        ("what is the capital of Papua New Guinea", "Port Moresby"),
        ("what is the capital of South Africa", "three capitals"),
        ("what money do they use in Switzerland", "the Swiss franc"),
        ("which language do they speak in Brazil", "is Portuguese"),
        ("how many people live in Japan", "about 130 million"),
        ("Qual è la capitale della Germania?", "Berlino"),
    ],
)
def test_it_is_answered_from_the_data_with_a_source(bench, question, answer):
    said = bench.hear(question)
    [source] = bench.seen(Source)
    assert answer in said and (source.origin, source.quote) == ("library", said)
    assert bench.request.kind == "fact"


@pytest.mark.parametrize(
    "question",
    [
        "what was the capital of Brazil in 1900", "what is the former capital of Turkey",
        "what is the population of the capital of France", "what is the capital of New Mexico",
        "how many rivers are there in Spain", "what is the capital of France and Spain",
    ],
)  # fmt: skip
def test_another_question_about_a_country_is_not_taken_for_one_of_these(bench, question):
    assert bench.hear(question) is None and not bench.seen(Source)


def test_what_the_data_lacks_is_not_known(bench):
    assert bench.hear("what is the capital of Antarctica") == "I don't know that."
    assert not bench.seen(Source)


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_country_can_be_asked_about(bench, language):
    for code in set(codes_by_name(language).values()):
        for fact in ("capital", "population", "currency", "language"):
            call = ToolCall("look_up_country", {"country": code, "fact": fact}, is_instant=True)
            result = bench.toolbox.call(call, Turn("", language))
            assert result.ok and result.spoken.endswith(".")
