import json

import pytest

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.system import storage
from sonia_tui.tools.events import Notice


def items(bench, name="shopping list"):
    return list(bench.lists("en").get(name, ()))


@pytest.mark.parametrize(
    ("words", "added"),
    [
        ("Add milk, eggs and bread to my shopping list.", ["milk", "eggs", "bread"]),
        ("put mac and cheese on the grocery list please", ["mac and cheese"]),
        ("we're out of olive oil, so add it to the shopping list", ["olive oil"]),
        ("add 1,5 kg of flour to the list", ["1,5 kg of flour"]),
        ("aggiungi il latte e l'olio alla lista della spesa", ["latte", "olio"]),
    ],
)
def test_one_list_goes_by_many_names(bench, words, added):
    bench.hear(words)
    assert items(bench) == added


@pytest.mark.parametrize(
    ("words", "shopping", "todo"),
    [
        ("add eggs to my shopping list and call Ben to my todo list", ["eggs"], ["call Ben"]),
        ("put call mum on the to-do list, and tea on the shopping list", ["tea"], ["call mum"]),
        ("add stamps to my shopping list and my todo list", ["stamps"], ["stamps"]),
        ("add go over the guest list to my todo list", [], ["go over the guest list"]),
        (
            "aggiungi uova alla lista della spesa e chiamare Anna alla lista delle cose da fare",
            ["uova"],
            ["chiamare Anna"],
        ),
    ],
)
def test_a_request_for_two_lists_gives_each_its_own(open_bench, learner, words, shopping, todo):
    bench = open_bench(learner)
    bench.hear(words)
    assert (items(bench), items(bench, "to-do list")) == (shopping, todo)
    assert all(each in bench.hear("read my shopping and to-do lists") for each in shopping + todo)


def test_lists_are_kept_apart_and_read_back(bench):
    bench.hear("add call the bank to my to-do list", "add socks and a hat to the packing list")
    assert (
        bench.hear("what's on my packing list") == "Your packing list has 2 items: socks and hat."
    )
    assert bench.hear("leggimi la lista delle cose da fare").endswith("1 voce: call the bank.")
    assert "already has Socks" in bench.hear("add Socks to my packing list")
    assert bench.hear("is a hat on my packing list") == "Yes, your packing list has hat."
    assert bench.hear("what lists do I have").startswith(
        "You have these: to-do list and packing list."
    )
    assert bench.hear("read my shopping list") == "There is nothing on your shopping list."


def test_with_several_lists_and_none_in_mind_it_asks(bench):
    bench.hear("add milk to my shopping list", "add socks to my packing list")
    bench.toolbox.forget()
    assert bench.hear("add a torch to the list").endswith("Which do you want?")
    bench.hear("the packing list")
    assert items(bench, "packing list") == ["socks", "torch"]


def test_removing_says_what_it_found_and_never_guesses(bench):
    bench.hear("add oat milk, goat milk and eggs to my shopping list")
    said = bench.hear("remove milk, egg and jam from my shopping list")
    assert said.startswith("I took eggs off your shopping list. I can't find jam")
    assert items(bench) == ["oat milk", "goat milk"]


def test_every_change_can_be_undone_after_a_restart_too(open_bench):
    first = open_bench()
    first.hear("add a1, b2 and c3 to my shopping list", "take b2 off my shopping list")
    first.hear("clear my shopping list")
    assert items(first) == []
    bench = open_bench()
    assert bench.hear("undo") == "There is no recent change to undo."
    undone = []
    for words in ("undo the last change to my list", "undo", "undo that"):
        bench.hear(words)
        undone.append(items(bench))
    assert undone == [["a1", "c3"], ["a1", "b2", "c3"], []]


def test_a_request_for_something_else_does_not_become_an_item(bench):
    bench.hear("timer for 5 minutes", "add milk to my shopping list")
    assert "7 minutes" in bench.hear("add 2 minutes to the timer")
    assert bench.hear("add jam to my shopping list", "add 5 and 17") == "5 plus 17 is 22."
    assert items(bench) == ["milk", "jam"]


def test_edits_made_while_it_runs_are_kept(bench, settings):
    bench.hear("add milk to my shopping list", "note that it rains")
    edited = {"v": 1, "lists": {"Groceries": ["milk", "jam"]}}
    (settings.data_dir / "lists.json").write_text(json.dumps(edited), encoding="utf-8-sig")
    (settings.data_dir / "notes.json").write_text('{"v": 1, "notes": ["it rains", "typed"]}')
    bench.hear("add eggs to my shopping list", "note that it snows")
    assert items(bench) == ["milk", "jam", "eggs"]
    notes = json.loads((settings.data_dir / "notes.json").read_text())["notes"]
    assert notes == ["it rains", "typed", "it snows"]


def test_an_edit_that_damages_the_file_loses_nothing(bench, settings):
    bench.hear("add milk to my shopping list")
    (settings.data_dir / "lists.json").write_text('{"lists": {"shopping": ["milk", "ja')
    bench.hear("add eggs to my shopping list")
    assert items(bench) == ["milk", "eggs"]
    assert "lists.json.damaged-1" in bench.seen(Notice)[0].text


def test_a_full_disk_or_a_full_list_changes_nothing(bench, monkeypatch):
    def full(path, text):
        raise SoniaError("Cannot save: no space left")

    bench.hear("add milk to my shopping list")
    with monkeypatch.context() as disk:
        disk.setattr(storage, "write_private", full)
        assert bench.hear("clear my shopping list").startswith("Cannot save")
    monkeypatch.setattr(limits, "LIST_ITEMS", 2)
    assert "the limit is" in bench.hear("add jam and eggs to my shopping list")
    assert items(bench) == ["milk"]


@pytest.mark.parametrize(
    "words", ["make a list of the planets", "show me a list of cafés", "fai una lista dei pianeti"]
)
def test_a_list_to_compose_is_left_to_the_model(bench, words):
    assert bench.hear(words) is None


@pytest.mark.parametrize(
    "words",
    [
        "name all that is on my shopping list",
        "who should be on my guest list",
        "see what is on the list",
        "can I have whatever is on my list",
        "tofu is on my shopping list",
    ],
)
def test_a_question_or_a_remark_about_a_list_adds_nothing(bench, words):
    bench.hear(words)
    assert bench.lists("en") == {}
