"""The suites of requests, from a recogniser that writes no punctuation, capitals or digits."""

import pytest

from sonia_tui.engines.speech.language import language_of
from sonia_tui.tools.understanding.talk.patterns import is_a_question
from tests.support.bare_words import bare
from tests.tools.abilities.test_plain_wordings import ENGLISH, FOR_THE_MODEL, ITALIAN
from tests.tools.understanding.test_whole_sentences import LINES

# With no marks, these words are of another request, or nobody says them.
ONLY_WRITTEN = ("$5", "🥶", "100 Mb", "m2")
# With no comma to set a remark off, she asks before she cancels or removes anything.
ASKED = ("should stay", "kidding", "not the pasta one", "remove it")


def spoken(texts):
    return [text for text in texts if not any(mark in text for mark in ONLY_WRITTEN)]


def heard(sonia, text, language):
    return sonia.toolbox.understand(bare(text, language), language)


@pytest.mark.parametrize(("language", "suite"), [("en", ENGLISH), ("it", ITALIAN)])
def test_a_plain_request_is_the_same_call(sonia, language, suite):
    def plain(name, arguments):
        return name, {key: bare(str(value), language) for key, value in arguments.items()}

    found = {
        text: [plain(call.name, call.arguments) for call in heard(sonia, text, language).calls]
        for text in spoken(suite)
    }
    assert {text: calls for text, calls in found.items() if calls != [plain(*suite[text])]} == {}


def test_anything_else_is_no_plain_request(bench):
    assert [t for t in FOR_THE_MODEL if bench.instant(bare(t, language_of(t, "en")))] == []


@pytest.mark.parametrize("line", spoken(line for line in LINES if line and line[0] != "#"))
def test_she_acts_on_all_the_words_or_asks(sonia, rome, line):
    rome.set_to("2027-01-02 10:00")
    language = sonia.language = "it" if line.startswith("it: ") else "en"
    turns, expected = line.removeprefix("it: ").replace("\\n", " ").split(" => ")
    said = sonia.hear(*(bare(turn, language) for turn in turns.split(" | ")))
    if any(words in turns for words in ASKED):
        assert said.endswith("?") and not sonia.request.calls
    else:
        assert bare(expected, language) in bare(said, language)


@pytest.mark.parametrize(
    ("language", "words", "expected"),
    [
        ("en", "wake me at seven thirty a m", "7:30 AM"),
        ("en", "wake me at seven oh five p m", "7:05 PM"),
        ("en", "wake me at twenty fifteen", "8:15 PM"),
        (
            "en",
            "wake me on may twenty first twenty twenty eight at nine a m",
            "21st, 2028",
        ),
        ("en", "what day was july twentieth nineteen sixty nine", "Sunday"),
        ("en", "what day was march third twenty oh five", "Thursday"),
        ("en", "when is easter twenty thirty", "April 21"),
        ("en", "what would seven thirty in seattle be in dublin", "2:30"),
        ("en", "what is twenty twenty seven minus nineteen eighty four", "is 43"),
        ("en", "roll a d twenty", "rolled"),
        ("en", "add bread peanut butter eggs to my shopping list", "bread, peanut butter and eggs"),
        ("en", "add chocolate milk to my shopping list", "added chocolate milk to"),
        ("en", "add rice noodles to my shopping list", "added rice noodles to"),
        ("it", "svegliami alle sette e trenta", "7:30"),
        ("it", "che giorno era il venti luglio millenovecentosessantanove", "domenica"),
        ("it", "sai fare novanta per novanta", "8100"),
        ("it", "aggiungi pane latte e uova alla lista della spesa", "pane, latte e uova"),
    ],
)
def test_numbers_are_words_and_lists_have_no_commas(sonia, language, words, expected):
    sonia.language = language
    assert expected in sonia.hear(words)


@pytest.mark.parametrize(
    "text",
    [
        "Did I start a timer for 10 minutes?", "Is there a 5 minute timer going?",
        "How do I set a timer for 5 minutes?", "Would a 10 minute timer be enough for pasta?",
        "Can timers be set for 5 hours?", "Was milk added to the shopping list?",
        "Remember that time we went to Rome?", "I set a timer for 10 minutes yesterday.",
        "The plan is not to add milk to the shopping list.", "Set a timer for -5 minutes.",
        "My son is always saying wake me at 7.", "I'm sure you never remind me at 5 to eat.",
        "Ho messo un timer di 5 minuti?", "C'è una sveglia alle 7?", "Non cancellare la sveglia.",
    ],
)  # fmt: skip
def test_questions_refusals_and_reports_change_nothing(sonia, text):
    calls = heard(sonia, text, language_of(text, "en")).calls
    assert all(sonia.toolbox.providers.tool(call.name).risk != "write" for call in calls)


@pytest.mark.parametrize(
    "text",
    ["Can dogs eat grapes?", "What is the sun made of?", "Is Pluto a planet?", "Perché piove?"],
)
def test_a_question_needs_no_question_mark(sonia, text):
    language = language_of(text, "en")
    assert is_a_question(bare(text), language)
    assert heard(sonia, text, language).kind == sonia.toolbox.understand(text, language).kind
