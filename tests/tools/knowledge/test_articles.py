"""Answers from real ZIM files, with the real models."""

import pytest

from sonia_tui.tools.events import Notice, Source, Task
from sonia_tui.tools.understanding.health.topics import is_referral
from tests.support.outside import shared
from tests.support.zim import Page, article, write_zim

CURIE = "Marie Curie was a Polish and French physicist and chemist."
CLIMBED = "It was first climbed in 1953 by Tenzing Norgay and Edmund Hillary."


@pytest.mark.parametrize(
    ("question", "answer", "title"),
    [
        ("Who was Marie Curie?", CURIE, "Marie Curie"),
        ("hey sonia, do you know who first climbed mount everest", CLIMBED, "Mount Everest"),
        ("When did Marie Curie die?", "4 July 1934.", "Marie Curie"),
        ("where was pierre curie born", "Paris, France.", "Pierre Curie"),
        ("Who was Marie Curie married to?", "Pierre Curie.", "Marie Curie"),
        ("How tall is Mount Everest?", "Its height is 8,849 metres.", "Mount Everest"),
        ("who produced let it be", "George Martin.", "Let It Be"),
        ("When did Let It Be come out?", "6 March 1970.", "Let It Be"),
        ("What is Sagarmatha?", "Mount Everest is the highest mountain on Earth.", "Mount Everest"),
        ("Tell me about the planet Mercury", "Mercury is the planet nearest to the Sun.", None),
        ("Who is the president of France?", "Emmanuel Macron. That was as of June 2024.", "France"),
    ],
)
def test_she_says_the_sources_words_and_names_it(sonia, question, answer, title):
    assert sonia.hear(question) == answer and sonia.request.kind == "fact"
    [source] = sonia.seen(Source)
    assert (source.origin, source.place) == ("library", "Wikipedia")
    assert source.title == (title or "Mercury (planet)") and source.quote in source.passage


@pytest.mark.parametrize(
    "question",
    [
        "Who was Irene Curie?", "How many children did Marie Curie have?",
        "What did Pierre Curie die of?", "When was Mount Kilimanjaro first climbed?",
        "Who designed the cover of Let It Be?", "when did he die", "where was she born",
        "Who climbed Mount Everest yesterday?", "When did I climb Mount Everest?",
        "What is the traffic like in France?", "I love Marie Curie", "Tell me a joke about France",
    ],
)  # fmt: skip
def test_what_it_does_not_say_has_no_answer(sonia, question):
    sonia.hear(question)
    assert sonia.seen(Source) == [] and not sonia.request.calls


def test_a_pronoun_goes_on_from_the_last_answer(sonia):
    assert sonia.hear("Who was Marie Curie?", "When did she die?") == "4 July 1934."
    assert sonia.hear("thanks", "where was she born") == "Warsaw, Poland."
    assert sonia.hear("who was her husband", "and where was he born?") == "Paris, France."
    assert sonia.hear("What is Mount Everest?", "who first climbed it") == CLIMBED


@pytest.mark.parametrize("between", ["Who is Ada Lovelace?", "My aunt was a chemist too"])
def test_after_another_subject_the_pronoun_is_not_the_last_answers(sonia, between):
    assert sonia.hear("Who was Marie Curie?", between, "When did she die?") is None


def test_a_caption_or_a_remark_on_the_page_is_no_answer(open_sonia, tmp_path):
    pages = [
        article("Coyote Saloon", "Outside the Coyote Saloon in New York.", "It opened in 1993."),
        article("List of old kings", "This is a list of the oldest kings, over 80 years of age."),
        article("Blue Road", '"Blue Road" is a song by the Beatles.'),
    ]
    write_zim(tmp_path / "odd.zim", pages)
    sonia = open_sonia(tmp_path / "odd.zim")
    sonia.hear("where is the coyote saloon", "how old is the oldest king")
    sonia.hear("what is the song blue road about")
    assert sonia.seen(Source) == [] and "1993" in sonia.hear("When did the Coyote Saloon open?")


def test_he_is_never_a_thing(sonia):
    assert sonia.hear("What is Let It Be?", "When was he born?") is None


def test_tell_me_more_goes_on_to_the_end_and_repeats_nothing(sonia):
    told = [sonia.hear("Who was Marie Curie?"), sonia.hear("when did she die")]
    while (more := sonia.hear("tell me more")) != "That is all I have on it.":
        told.append(more)
    assert told[2].startswith("She discovered the elements") and told[-1].endswith("university.")
    assert " ".join(told).count("physicist") == 1
    sonia.toolbox.forget()
    assert sonia.hear("tell me more") is None


def test_the_health_rule_comes_first(sonia):
    assert is_referral(sonia.hear("How much paracetamol does an adult take?"))
    sonia.toolbox.forget()
    said = [sonia.call("search_library", question="paracetamol first made in what year").spoken]
    said += [sonia.call("search_library", question="how many mg of paracetamol").spoken]
    said += [sonia.hear("tell me more") for _ in range(2)]
    assert "1877" in said[0] and "500" not in str(said)


def test_an_articles_words_stay_words(sonia):
    said = sonia.hear("What is a teapot?")
    assert "set a timer" in said and "\x1b" not in said and sonia.seen(Task) == []


def test_with_no_models_only_an_opening_is_said(open_bench, learner, wikipedia):
    sonia = open_bench(learner, library=(str(wikipedia),))
    assert sonia.hear("Who was Marie Curie?") == CURIE
    assert sonia.hear("Who first climbed Mount Everest?") is None


def test_each_language_has_its_own_file(open_sonia, wikipedia, tmp_path):
    text = "Giulio Cesare è stato un generale romano. Morì nel 44 a.C. a Roma, ucciso da Bruto."
    italian = write_zim(tmp_path / "it.zim", [article("Giulio Cesare", text)], language="ita")
    sonia = open_sonia(wikipedia, italian)
    assert sonia.hear("Chi era Giulio Cesare?") == "Giulio Cesare è stato un generale romano."
    assert sonia.hear("Quando è morto?") == "Morì nel 44 a.C. a Roma, ucciso da Bruto."
    assert sonia.hear("Chi era Marie Curie?") is None


def test_a_dictionary_gives_the_first_sense(open_sonia, tmp_path):
    entry = """<h2>English</h2><h3>Etymology</h3><p>It is from Greek.</p><h3>Adjective</h3>
    <p>ephemeral (comparative more ephemeral)</p><ol><li>Lasting for a short time.</li></ol>"""
    path = write_zim(tmp_path / "d.zim", [Page("ephemeral", entry)], name="Words", indexed=False)
    assert open_sonia(path).hear("What does ephemeral mean?") == "Lasting for a short time."


@pytest.mark.parametrize("harm", ["cut", "empty", "no zim", "scrambled", "missing"])
def test_a_bad_file_is_named_once_and_costs_only_itself(open_sonia, wikipedia, tmp_path, harm):
    whole, bad = wikipedia.read_bytes(), tmp_path / "bad.zim"
    scrambled = whole[:2100] + bytes(400) + whole[2500:]
    contents = {
        "cut": whole[:-5000],
        "empty": b"",
        "no zim": b"<html>" * 99,
        "scrambled": scrambled,
    }
    if harm in contents:
        bad.write_bytes(contents[harm])
    sonia = open_sonia(bad, wikipedia)
    assert [sonia.hear("Who was Marie Curie?") for _ in range(2)] == [CURIE] * 2
    [warning] = sonia.seen(Notice)
    assert warning.level == "warning" and str(bad) in warning.text


def test_a_file_counts_as_soon_as_it_is_there(open_sonia, wikipedia, tmp_path):
    (folder := tmp_path / "shelf").mkdir()
    sonia = open_sonia(folder)
    assert sonia.hear("Who was Marie Curie?") is None
    (folder / "new.zim").write_bytes(wikipedia.read_bytes())
    assert sonia.hear("Who was Marie Curie?") == CURIE


def test_a_file_of_kiwixs_own(open_sonia):
    sonia = open_sonia(shared("knowledge/zim"))
    assert sonia.hear("Who was Ray Charles?", "where did he die").startswith("Beverly Hills")
    assert sonia.seen(Source)[-1].quote.startswith("Died: June 10, 2004")
    assert "73" in sonia.hear("how old was ray charles when he died")
    assert sonia.hear("how much money did the movie ray make") is None  # it has only the budget
    assert sonia.hear("Who produced Shake a Tail Feather?") is None  # it names only the writers
