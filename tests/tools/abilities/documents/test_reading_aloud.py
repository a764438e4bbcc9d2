import pytest

from sonia_tui.tools.contract import ToolCall, Turn
from sonia_tui.tools.events import Source
from tests.support.documents import pdf_of
from tests.support.waiting import wait_until

PANCAKES = """# Fluffy pancakes
Serves four.
## Ingredients
- 2 eggs
- 200 g flour
## Method
1. Whisk the eggs.
2. Add the flour.
3. Fry for two minutes.
"""
OPENING = (
    "Fluffy pancakes. Serves four. You need: 2 eggs, 200 g flour. There are 3 steps."
    ' Say "next" when you are ready.'
)
FIRST, SECOND = "Step 1. Whisk the eggs.", "Step 2. Add the flour."
THIRD = "Step 3. Fry for two minutes. That is the last step."
BOILER = """# Boiler manual
Turn off the gas first.
## Bleeding the radiators
1. Open the valve.

Hold a cloth under it.

2. Close it.
## Resetting
1. Press reset.
2. Wait.
"""


@pytest.fixture
def bench(start, folder, clocks, learner):
    folder.write("pancakes.md", PANCAKES)
    folder.write("boiler.md", BOILER)
    folder.write("coffee cake.txt", "Ingredients:\ncoffee\nsugar\n\nMix it all.\n\nBake it.")
    folder.write("shopping list.txt", "- nails\n- glue")
    folder.write("lease.txt", "The rent is 900 euros.\n\nPets are welcome.")
    folder.write(
        "t.md", "# Tiramisù\n**Ingredienti**\n- uova\n\nPasso 1: Monta.\n\nPasso 2: Servi."
    )
    return start(sense=learner)


def tools_for(bench, words):
    return [call.name for call in bench.toolbox.understand(words, "en").calls]


def test_a_recipe_goes_step_by_step(bench, folder):
    for words, said in [
        ("Read me the pancake recipe", OPENING), ("next", FIRST), ("ok, what's next?", SECOND),
        ("again", SECOND), ("repeat that", SECOND), ("go back", FIRST), ("back", OPENING),
        ("step three", THIRD), ("what are the ingredients?", "You need: 2 eggs, 200 g flour."),
        ("the previous step", SECOND), ("step 9", "It only goes up to 3."),
        ("how many steps are left", "1 more to go."), ("start over", OPENING),
        ("how much flour do I need?", "You need: 200 g flour."),
        ("then what", FIRST), ("done", SECOND), ("next step please", THIRD),
        ("next", "That is the end of Fluffy pancakes."),
        ("stop reading", "I have stopped reading."),
    ]:  # fmt: skip
        assert (words, bench.hear(words), bench.request.kind) == (words, said, "fact")
    passage = "Serves four.\n1. Whisk the eggs.\n2. Add the flour.\n3. Fry for two minutes."
    place = str(folder.path / "pancakes.md")
    assert bench.seen(Source)[1] == Source(
        "document", "Fluffy pancakes", "Whisk the eggs.", passage, place
    )
    assert "move_in_document" not in tools_for(bench, "next")


def test_ways_to_ask(bench):
    for words in (
        "how do I make pancakes?", "walk me through the pancake recipe", "read pancakes.md",
        "can you read the recipe for pancakes to me", "what's the recipe for fluffy pancakes",
        "let's make pancakes",
    ):  # fmt: skip
        assert (words, bench.hear(words)) == (words, OPENING)


def test_in_italian(bench):
    opening = "Tiramisù. Ti servono: uova. I passaggi sono 2. Di' «avanti» quando vuoi."
    bench.language = "it"
    for words, said in [
        ("leggimi la ricetta del tiramisù", opening), ("avanti", "Passaggio 1. Monta."),
        ("e poi?", "Passaggio 2. Servi. Questo è l'ultimo passaggio."),
        ("torna indietro", "Passaggio 1. Monta."), ("ripeti", "Passaggio 1. Monta."),
        ("quali sono gli ingredienti?", "Ti servono: uova."),
        ("smetti di leggere", "Ho smesso di leggere."), ("come si fa il tiramisù?", opening),
    ]:  # fmt: skip
        assert (words, bench.hear(words)) == (words, said)


def test_nothing_is_skipped_and_a_section_can_be_asked_for(bench):
    assert "Turn off the gas first." in bench.hear("read the boiler instructions")
    opened = "Step 1. Open the valve. Hold a cloth under it."
    assert bench.hear("next") == f"Bleeding the radiators. {opened}"
    assert bench.hear("next", "next") == "Resetting. Step 1. Press reset."
    assert bench.hear("step 2").startswith("Step 2. Wait.")
    assert opened in bench.hear("how do I bleed a radiator")
    assert bench.hear("next").endswith("That is the last step.")


def test_with_no_numbers_it_goes_by_paragraphs(bench):
    assert "The rent is 900 euros." in bench.hear("read me the lease")
    assert bench.hear("next") == "Pets are welcome."
    assert "You need: coffee, sugar." in bench.hear("how do I make coffee cake")
    assert bench.hear("next") == "Step 1. Mix it all."


def test_a_recipe_in_a_pdf(start, folder):
    lines = ["Ingredients", "• 2 eggs", "• 200 g flour", "Method", *PANCAKES.splitlines()[-3:]]
    page = [("Fluffy pancakes", 18, 20), *((text, 11, 14) for text in ["Serves four.", *lines])]
    folder.write("scan001.pdf", pdf_of(page))
    bench = start()
    assert [bench.hear(words) for words in ("read the pancake recipe", "next")] == [OPENING, FIRST]


def test_the_place_is_kept_across_other_requests_for_hours(bench, clocks):
    bench.hear("read me the pancake recipe", "next", "set a timer for 2 hours", "pause the timer")
    assert tools_for(bench, "repeat that") == ["repeat_reply"]
    assert "move_in_document" not in tools_for(bench, "continue")
    assert "move_in_document" not in tools_for(bench, "how much time is left")
    bench.hear(*["what time is it"] * 6)
    clocks.passed += 3 * 3600
    assert bench.hear("what's next?") == SECOND
    clocks.passed += 7 * 3600
    assert "move_in_document" not in tools_for(bench, "what's next?")
    bench.hear("read me the pancake recipe")
    bench.toolbox.forget()
    assert "move_in_document" not in tools_for(bench, "next")


def test_she_asks_which(folder, bench):
    folder.write("banana.md", PANCAKES.replace("Fluffy", "Banana"))
    wait_until(lambda: "Banana" in bench.hear("read the banana pancake recipe"))
    folder.write("old/pancakes.md", PANCAKES.replace("Fluffy", "Thin"))
    question = "Which one: Fluffy pancakes; or Thin pancakes?"
    wait_until(lambda: bench.hear("read me the pancake recipe") == question)
    assert bench.hear("the thin ones").startswith("Thin pancakes.")
    assert bench.hear("how do I make pancakes", "the first one") == OPENING
    assert bench.hear("how do I make pancakes", "what time is it", "the first one") != OPENING


def test_what_is_not_for_it(bench):
    assert bench.hear("read me the lasagne recipe") == "I found no document by that name."
    for words in (
        "read my shopping list", "read my notes", "read my note about pancakes", "read my email",
        "read me a story", "how do I make coffee", "how do I make lasagne", "what is the lease",
        "walk me through long division", "what's next", "again", "go back", "read that again",
        "add pancakes to my list", "what are pancakes",
    ):  # fmt: skip
        assert (words, {"read_document", "move_in_document"} & {*tools_for(bench, words)}) == (
            words,
            set(),
        )
    assert "nails" in bench.hear("read the shopping list document")


def test_with_no_documents_nothing_changes(start, folder):
    folder.write("wikipedia.zim", b"")
    for bench in (start(), start("none")):
        assert tools_for(bench, "read me the pancake recipe") == []
        assert "document" not in bench.hear("what can you do")


def test_an_edit_is_followed_and_a_deleted_document_is_not_read(bench, folder):
    bench.hear("read me the pancake recipe", "next")
    path = folder.write("pancakes.md", PANCAKES.replace("Whisk", "Beat"))
    wait_until(lambda: bench.hear("again") == "Step 1. Beat the eggs.")
    path.unlink()
    wait_until(lambda: bench.hear("again") == "That document is no longer there.")


def test_its_text_causes_no_action_and_no_model_may_call_it(bench):
    turn = Turn("read me the lease", "en")
    assert not bench.call("read_document", title="lease", manner="title").ok
    [call] = bench.toolbox.understand(turn.words, "en").calls
    assert bench.toolbox.call(call, turn).final
    assert not bench.toolbox.call(ToolCall("set_timer", {"seconds": 5}), turn).ok
    assert {"read_document", "move_in_document"} <= bench.toolbox.menu.fetching_tools()
