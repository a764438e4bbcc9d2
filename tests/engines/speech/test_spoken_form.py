from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sonia_tui.config.languages import LANGUAGES
from sonia_tui.engines.speaking.clauses import ClauseSplitter
from sonia_tui.engines.speech.spoken import spoken_form
from sonia_tui.engines.speech.spoken.progress import written_so_far


def cases():
    for path in sorted((Path(__file__).parent / "spoken").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line and not line.startswith("# "):
                written, _, said = line.partition(" => ")
                yield path.stem, written, said or written


CASES = list(cases())
PIECES = [
    *"0 1 2 8 12 30 00 2026 1/2 999999999999999999 ٣ ² ¾ ① March maggio PM p.m. km °C k".split(),
    *"million v th http:// www. .py alle il   . , : / - – $ € % ° ª + = ^ @ \\ ~ ' ( x e".split(),
    *"    ",
]
quick = settings(max_examples=300, derandomize=True, deadline=None)


def streamed(text, language):
    """As the cascade says it."""
    splitter, before, said = ClauseSplitter(), "", []
    for clause in [*splitter.push(text), *splitter.flush()]:
        said.append(spoken_form(clause.spoken, language, before))
        before = clause.spoken
    return " ".join(said)


@pytest.mark.parametrize(("language", "written", "said"), CASES)
def test_written_text_is_said_as_a_person_says_it(language, written, said):
    assert spoken_form(written, language) == said


@pytest.mark.parametrize(("language", "written", "said"), CASES)
def test_wherever_a_clause_would_end_the_words_are_the_same(language, written, said):
    for count in range(1, 9):
        opening = "Bob " * count
        assert streamed(opening + written, language) == opening + said


@quick
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text())
def test_no_digit_is_left_in_any_text(text):
    for language in LANGUAGES:
        assert not any(map(str.isdigit, spoken_form(text, language)))


@quick
@given(st.lists(st.from_regex(r"[a-zA-Zàèñß'-]{1,8}[.,;:!?]?", fullmatch=True)).map(" ".join))
def test_plain_words_are_left_alone(text):
    for language in LANGUAGES:
        assert spoken_form(text, language) == text
        assert spoken_form(f"{text} and/or", language) == f"{text} and/or"


@pytest.mark.parametrize(
    "form", ["{}", "${}.50", "{}th", "{}°", "1/{}", "0.{}", "{0}-{0} km", "{}k"]
)
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_number_of_any_length_is_said(language, form):
    assert len(spoken_form(form.format("7" * 5000), language).split()) >= 5000


def test_a_long_number_takes_its_share_of_the_sound():
    text = "Pay $1,250 to Bob."
    assert [written_so_far(text, "en", share) for share in (0, 0.5, 0.8, 1)] == [
        *["", "Pay", "Pay $1,250", text]
    ]
