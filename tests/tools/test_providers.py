"""A third party's ability: the manual's, as it is and as it was released, really installed."""

import re
import shutil
import sys
from dataclasses import replace

import pytest

from sonia_tui.config import languages, strings
from sonia_tui.config.settings import Settings
from sonia_tui.engines.classifier.fitting import examples
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.events import Notice
from sonia_tui.tools.provider.reader import Reading
from sonia_tui.tools.reading import sentences, wording
from tests.support.manual import installed, installed_from
from tests.support.outside import PROJECT
from tests.support.running import events_of, sonia


class Certain:
    """A classifier that gives any words one intent."""

    def __init__(self, intent):
        self.intent = intent

    def intents(self, words):
        return {self.intent: 1.0}

    def neighbours(self, words):
        return {}

    def likeness(self, words, texts):
        return [0.9] * len(texts)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return installed_from("extending.md", tmp_path_factory.mktemp("tally"))


@pytest.fixture
def plug_in(monkeypatch):
    """Puts an installed folder on the path, as at a new start."""

    def forget():
        sys.modules.pop("tally", None)
        for module in (languages, strings, sentences, wording):
            for value in vars(module).values():
                getattr(value, "cache_clear", bool)()

    def add(site):
        monkeypatch.syspath_prepend(site)
        forget()
        return __import__("tally")

    yield add
    forget()


@pytest.fixture
def tally(site, plug_in):
    return plug_in(site)


@pytest.fixture
def edited(site, tmp_path):
    return shutil.copytree(site, tmp_path / "site")


def test_the_manuals_dialogue_is_true_with_the_real_classifier(site, tmp_path, monkeypatch):
    page = (PROJECT / "docs/extending.md").read_text().partition("| You say")[2].split("\n\n")[0]
    rows = re.findall(r"^\| (.+?) \| (.+?) \|", page, re.MULTILINE)
    assert ("One more for the tally, please.", "That makes 2.") in rows
    (cache := tmp_path / "cache").mkdir()  # its own fit must not replace that of the other tests
    for shared in Settings().cache_dir.iterdir():
        if shared.name != "fitted":
            (cache / shared.name).symlink_to(shared)
    monkeypatch.setenv("SONIA_CACHE_DIR", str(cache))
    monkeypatch.setenv("PYTHONPATH", str(site))
    turns = [said for said, _ in rows] + ["Don't add to the tally.", "Count one."]
    result = sonia("--text", "--json", stdin="\n".join([*turns, ""]))
    replies = [event["text"] for event in events_of(result, "assistant")]
    assert replies[: len(rows)] == [reply for _, reply in rows]
    assert replies[-1] == "That makes 8."


def test_the_released_manuals_ability_still_works(plug_in, open_bench, tmp_path_factory):
    files = [(p.stem, p.read_text()) for p in (PROJECT / "tests/released/data/tally").iterdir()]
    plug_in(installed(files, tmp_path_factory.mktemp("released")))
    assert open_bench().hear("Count one.") == "That makes 1."
    bench = open_bench()
    assert bench.call("add_to_tally").spoken == "That makes 2."
    assert bench.toolbox.menu.specs()[-1].name == "add_to_tally"
    assert "keep a tally" in bench.hear("what can you do")


def test_words_that_its_reader_leaves_over_are_asked_about_in_its_own_words(tally, open_bench):
    bench = open_bench(Certain("tally.add_to_tally"))
    question = bench.hear("add two to the tally tomorrow")
    assert question == "I could not read “tomorrow”. Do you want me to add to the tally?"
    assert bench.hear("yes") == "That makes 2."
    assert bench.hear("undo") == "That makes 0."


def test_with_no_reader_an_intent_is_a_call_or_a_tool_for_a_model(tally, open_bench, monkeypatch):
    monkeypatch.delattr(tally.Tally, "reader_class")
    bench = open_bench(Certain("tally.add_to_tally"))
    assert bench.hear("increase my tally") is None
    assert bench.request.tool.spec.name == "add_to_tally"
    monkeypatch.setattr(tally, "SPEC", replace(tally.SPEC, parameters={"type": "object"}))
    assert bench.hear("increase my tally") == "That makes 1."


def test_its_reader_and_no_model_fills_a_tool_that_was_chosen_by_description(tally, open_bench):
    bench = open_bench(Certain("chat.facts"))
    assert bench.hear("add three to the tally") == "Do you want me to add to the tally?"
    assert bench.hear("yes") == "That makes 3."


def test_a_follow_up_reaches_it(edited, plug_in, open_bench):
    with (edited / "tally/en/grammar.toml").open("a") as grammar:
        grammar.write('[[follow_ups.add_to_tally]]\nsentences = ["[and] again"]\n')
    plug_in(edited)
    bench = open_bench()
    assert bench.hear("and again") is None
    assert bench.hear("count one", "and again") == "That makes 2."


def test_it_needs_no_other_language_and_its_files_may_have_a_bom(edited, plug_in, open_bench):
    (edited / "tally/it/strings.toml").unlink()
    for path in edited.glob("tally/*/*.toml"):
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    plug_in(edited)
    bench = open_bench()
    assert (bench.hear("conta uno"), bench.seen(Notice)) == ("That makes 1.", [])


def test_its_reader_survives_a_language_that_it_lacks(edited, plug_in, open_bench):
    shutil.rmtree(edited / "tally/it")
    plug_in(edited)
    bench = open_bench(Certain("tally.add_to_tally"))
    bench.hear("aggiungi qualcosa al conteggio per favore")
    assert (bench.hear("one more for the tally"), bench.seen(Notice)) == ("That makes 1.", [])


@pytest.mark.parametrize("answer", [None, Reading([ToolCall("add_to_tally", {})], unread="a.b")])
def test_a_reading_that_cannot_be_used_is_its_own_fault(tally, open_bench, monkeypatch, answer):
    monkeypatch.setattr(tally.TallyReader, "read", lambda *_: answer)
    bench = open_bench(Certain("tally.add_to_tally"))
    assert bench.hear("one more for the tally") is None
    assert "tally" in bench.seen(Notice)[0].text


@pytest.mark.parametrize("name", ["timers", "chat", "my.tally"])
def test_the_name_of_its_entry_point_takes_nobodys_words(edited, plug_in, open_bench, name):
    [points] = edited.glob("*.dist-info/entry_points.txt")
    points.write_text(points.read_text().replace("tally =", f"{name} ="))
    plug_in(edited)
    bench = open_bench()
    assert bench.hear("count one") == "That makes 1."
    assert bench.hear("timer for 5 minutes") == "Timer set for 5 minutes."


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("en/grammar.toml", "[loose"),
        ("it/grammar.toml", "[loose]\nadd_to_tally = '(open'"),
        ("en/strings.toml", "count = "),
        ("en/strings.toml", "doing.add_to_tally = 'add {amount}'"),
        ("it/examples.toml", "add_to_tally = 3"),
    ],
)
def test_a_broken_file_costs_only_its_own_ability(edited, plug_in, open_bench, file, content):
    (edited / "tally" / file).write_text(content)
    plug_in(edited)
    bench = open_bench(Certain("tally.add_to_tally"))
    assert bench.hear("one more for the tally") is None
    assert bench.hear("timer for 5 minutes") == "Timer set for 5 minutes."
    [warning] = bench.seen(Notice)
    assert "tally" in warning.text and "timers.set_timer" in examples()


@pytest.mark.parametrize(
    "method",
    [
        *(f"Tally.{each}" for each in ("__init__", "start", "tools", "understand")),
        "TallyReader.read",
    ],
)
def test_one_that_raises_costs_only_its_own_tools(tally, open_bench, monkeypatch, method):
    monkeypatch.setattr(f"tally.{method}", lambda *_: 1 / 0)
    bench = open_bench(Certain("tally.add_to_tally"))
    assert bench.hear("one more for the tally") is None
    assert bench.hear("timer for 5 minutes") == "Timer set for 5 minutes."
    [warning] = bench.seen(Notice)
    assert "tally" in warning.text and "ZeroDivisionError" in warning.text


def test_a_users_tool_keeps_a_name_that_an_ability_also_has(tally, open_bench, monkeypatch):
    monkeypatch.setattr(tally, "SPEC", replace(tally.SPEC, name="calculate"))
    bench = open_bench(Certain("sums.calculate"))
    assert bench.call("calculate").spoken == "That makes 1."
    assert bench.hear("what is 2 plus 2") is None


def test_every_example_in_the_manual_is_understood_in_its_language(bench):
    page = (PROJECT / "docs/abilities.md").read_text().partition("\nCase, ")[0]
    rows = re.findall(r"^\| \w+ \| (.*) \| (.*) \|$", page, re.MULTILINE)
    assert len(rows) > 10
    for language, column in (("en", 0), ("it", 1)):
        for example in (e for row in rows for e in re.split(r"(?<=[.?]) ", row[column])):
            assert (bench.toolbox.providers.understand(example, "en") or (0, 0))[1] == language, (
                example
            )
