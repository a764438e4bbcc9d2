import time
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonia_tui.engines.speaking.clauses import ClauseSplitter
from sonia_tui.engines.speech.language import language_of


def split(deltas):
    splitter = ClauseSplitter()
    return [clause for delta in deltas for clause in splitter.push(delta)] + splitter.flush()


def spoken(text):
    """A string is streamed one character at a time."""
    return [clause.spoken for clause in split(text) if clause.spoken]


PIECES = [
    *[
        "Sure",
        "the",
        "and",
        "word",
        "Dr.",
        "3",
        ".5",
        "1.",
        "è",
        "🎉",
        "https://a.b/c?d",
        "my_file",
    ],
    *[" ", " ", " ", "\n", "\r\n", "```", "**", "](", *".,!?:*_#-[]()`|\\"],
]
replies = st.one_of(st.lists(st.sampled_from(PIECES), max_size=120).map("".join), st.text())


@given(replies, st.data())
def test_any_way_of_cutting_the_stream_gives_the_same_clauses(text, data):
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)))))
    clauses = split(text[start:end] for start, end in pairwise([0, *cuts, len(text)]))
    assert clauses == split([text]) == split(text)
    assert "".join(clause.source for clause in clauses) == text


@given(replies)
def test_what_is_spoken_is_words_without_markup(text):
    for words in spoken(text):
        assert any(map(str.isalnum, words))
        assert not set(words) & set("*`[]\n\x1b🎉")


@given(st.lists(st.sampled_from(["and", "the", "cat", "Rome", "yes,", "end."]), max_size=200))
def test_plain_words_are_all_spoken_in_clauses_of_bounded_length(words):
    clauses = [clause.split() for clause in spoken(" ".join(words))]
    assert [word for clause in clauses for word in clause] == words
    assert all(len(clause) <= (36 if number else 7) for number, clause in enumerate(clauses))


def test_markdown_is_not_pronounced():
    reply = "# Plan\n\nThis is **bold** and _soft_.\n- one `item`\n* [x] two\n> quoted\n"
    reply += "```python\nprint(1, 2). x = 3\n```\nDone ~~now~~.\n---\n| a | b |\n|---|:-:|\n"
    assert spoken(reply) == [
        *["Plan.", "This is bold and soft.", "one item.", "two.", "quoted.", "Done now.", "a, b."]
    ]


def test_code_between_fences_on_one_line_does_not_silence_the_rest():
    assert spoken("```ls -l```\nThat lists them.") == ["That lists them."]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2 * 3 is 6", "2 × 3 is 6"),
        ("Open my_file now", "Open my_file now"),
        ("It is -5 °C", "It is -5 °C"),
        ("C# is #1", "C# is #1"),
        ("See [docs](https://example.com/a?b=1) 🎉", "See docs"),
        ("See [it](https://w.org/a_(b)).", "See it."),
        ("Look ![a cat](cat.png)", "Look a cat"),
        ("It moved (https://example.com/x).", "It moved (https://example.com/x)."),
        ("See <https://example.com/a?b=1>.", "See https://example.com/a."),
        (f"See https://example.com/{'a' * 90}", "See https://example.com"),
        (r"Open `C:\Users\me` or a\_b\*", r"Open C:\Users\me or a_b"),
        ("Fine 👍🏽 thanks ❤️", "Fine thanks"),
    ],
)
def test_meaning_is_kept_and_links_and_emoji_are_not(text, words):
    assert spoken(text) == [words]


def test_a_reply_of_emoji_says_nothing():
    assert [clause.spoken for clause in split("🎉 👨‍👩‍👧🇮🇹!")] == [""]


@pytest.mark.parametrize(
    "text",
    [
        "It costs $3.5 now.",
        "Dr. Rossi is in.",
        "Il dott. Bianchi arriva.",
        "Chiama l'avv. Neri.",
        "Sono 22,1 gradi",
        "About 1,000 at 10:30.",
        "At 9 a.m. sharp.",
        "J. R. Tolkien did.",
        "1. Boil the water.",
    ],
)
def test_numbers_and_short_forms_stay_in_one_piece(text):
    assert spoken(text) == [text]


@pytest.mark.parametrize(
    ("so_far", "first"),
    [
        ("Sure,", "Sure,"),
        ("Ciao a tutti!", "Ciao a tutti!"),
        ("It is 22. ", "It is 22."),
        ("No, I don't. ", "No,"),
        ("I don't. ", "I don't."),
        ("**Yes**, ", "Yes,"),
        ("You can boil eggs for ", "You can boil eggs"),
        ("Most cats sleep soundly ", "Most cats sleep soundly"),
        ("This is one of the tallest ", "This is one of the tallest"),
    ],
)
def test_the_first_clause_is_released_as_soon_as_that_is_safe(so_far, first):
    assert ClauseSplitter().push(so_far)[0].spoken == first


@pytest.mark.parametrize(
    "so_far", ["It is 22,", "It is 3.", "Ask Dr. ", "On March 4, ", "This is one of the "]
)
def test_nothing_is_released_while_the_next_token_could_change_it(so_far):
    assert ClauseSplitter().push(so_far) == []


def test_a_run_of_numbers_is_cut_in_the_end():
    assert len(ClauseSplitter().push("7 " * 20)) == 1


def test_clauses_grow_as_they_buy_time():
    sentence = "If it rains today, take a coat, and come home early."
    assert spoken(f"Well, {sentence} {sentence}") == [
        *["Well,", "If it rains today,", "take a coat,", "and come home early.", sentence]
    ]


@pytest.mark.parametrize(
    "unit", ["a", "a,", "[", "](", "](a", "www.", "<a ", " ", "> ", "*", "1.", "\n"]
)
def test_work_grows_in_step_with_the_text(unit):
    def cost(repeats):
        began = time.thread_time()
        split(unit * repeats)
        return time.thread_time() - began

    assert cost(24_000) < 30 * max(cost(3_000), 0.002)  # 8 if linear, 64 if quadratic


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("What time is it?", "en"),
        ("Set a timer for the pasta al dente", "en"),
        ("Translate ciao into French, please", "en"),
        ("Che ore sono?", "it"),
        ("imposta un timer di 5 minuti", "it"),
        ("PERCHÉ?", "it"),
        ("Spiegami Python", "it"),
        ("Esegui `git show the thing`, per favore", "it"),
    ],
)
def test_typed_text_tells_its_language(text, language):
    assert language_of(text, "en") == language_of(text, "it") == language


@pytest.mark.parametrize("text", ["", "ok", "no", "2 + 2", "timer", "Roma"])
def test_text_that_tells_nothing_keeps_the_language(text):
    assert (language_of(text, "en"), language_of(text, "it")) == ("en", "it")
