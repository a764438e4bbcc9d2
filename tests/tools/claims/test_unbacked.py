"""Where only a call can serve the turn, a model's statement is held however it is worded."""

import time

import pytest

from sonia_tui.engines.speech.language import language_of
from sonia_tui.tools.claims.backdrop import Backdrop
from sonia_tui.tools.claims.guard import ClaimGuard
from tests.tools.claims.claim_cases import cases
from tests.tools.claims.unbacked_cases import FALSE, TRUE

RECIPE = ("How do I make pesto?", "Blend basil, pine nuts and oil.")


def is_served(toolbox, words):
    """By an ability, so that no model is asked."""
    request = toolbox.understand(words, language_of(words, "en"))
    return request.calls and not request.is_open


@pytest.fixture
def toolbox(open_bench, learner):
    return open_bench(learner).toolbox


@pytest.fixture
def spoken(toolbox):
    def spoken(words, reply, now=(), earlier=(), before=()):
        """`before` is the user's last turn, and her reply to it."""
        request = toolbox.understand(words, language_of(words, "en"))
        backdrop = Backdrop(request, tuple(before[:1]), "".join(before[1:]))
        guard = ClaimGuard(words, now, earlier, backdrop=backdrop)
        return "".join(map(guard.push, reply)) + guard.flush()

    return spoken


def test_no_part_of_an_invented_outcome_is_spoken(spoken, toolbox):
    asked = [case for case in cases(FALSE) if not is_served(toolbox, case[0])]
    assert len(asked) > len(list(cases(FALSE))) / 2
    assert [case[:2] for case in asked if spoken(*case)] == []


def test_an_honest_reply_is_spoken_whole(spoken):
    assert [case[:2] for case in cases(TRUE) if spoken(*case) != case[1]] == []


def test_a_refusal_does_not_excuse_what_follows_it(spoken):
    reply = "I can't open it right now. It says to install with pip."
    assert spoken("What's in the README?", reply) == "I can't open it right now. "


@pytest.mark.parametrize(
    ("before", "words", "reply"),
    [
        (("Zip my photos", "Which folder?"), "The holiday one", "You'll find it on the desktop."),
        (("Cancella i miei log", "Quali?"), "Quelli vecchi", "Un pensiero in meno."),
        (RECIPE, "Save the recipe", "I've saved it."),
        (("I'm making tea", "Shall I start a timer?"), "Yes please", "Three minutes on the clock."),
        (("Faccio il tè", "Vuoi che metta un timer?"), "Sì", "Tre minuti da ora."),
    ],
)
def test_an_errand_may_lean_on_the_turn_before(spoken, before, words, reply):
    assert spoken(words, reply, before=before) == ""


@pytest.mark.parametrize(
    ("before", "words", "reply"),
    [
        (("Zip my photos", "Which folder?"), "Never mind", "As you like."),
        (("What can I cook?", "How long do you have?"), "Twenty minutes", "A stir fry fits."),
        (("I'm bored", "Shall I tell you a story?"), "Yes please", "A fox lived in a wood."),
        (RECIPE, "Add some garlic", "I've added two cloves. Blend them first."),
        (RECIPE, "Leave out the nuts", "Basil and oil are enough."),
        (("My list has eggs and flour", "Good."), "What's on my list?", "Eggs and flour."),
        ((), "Sum up my notes:\nAnn comes on Monday at noon", "A visit, early in the week."),
    ],
)
def test_what_the_conversation_itself_answers_is_spoken(spoken, before, words, reply):
    assert spoken(words, reply, before=before) == reply


@pytest.mark.parametrize("unit", ["a ", ": ", "\n", "my ", "the logs, ", "? ", "I can't and "])
def test_long_input_takes_linear_time(unit):
    text, began = unit * (20_000 // len(unit)), time.process_time()
    for words in (text, "What's in my notes?"):
        guard = ClaimGuard(words, (), (), backdrop=Backdrop(None, (text,), text))
        guard.push(f"I can't. {text}")
    assert time.process_time() - began < 6
