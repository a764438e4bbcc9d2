"""Which words are the agent's, and what is said of its own. The sentences are model-written."""

import pytest

from sonia_tui.tools.agents.modes import change_to_asking
from sonia_tui.tools.agents.saying import short_end

ASKED = {
    "Ask the agent to fix the failing test.": "fix the failing test.",
    "could you please tell my coding agent to rename Foo.bar": "rename Foo.bar",
    "Have the agent set a timer in main.py and add milk to the list": (
        "set a timer in main.py and add milk to the list"
    ),
    "ask the agent what time it is and what is the capital of Peru": (
        "what time it is and what is the capital of Peru"
    ),
    "Agent, kill the old server": "kill the old server",
    "tell the agent to stop using tabs": "stop using tabs",
    "ask the agent to ./run.sh": "./run.sh",
    "Chiedi all'agente di correggere il test che fallisce": "correggere il test che fallisce",
    "Di' all’agente che il file è sbagliato": "il file è sbagliato",
    "puoi chiedere al mio agente perché la build fallisce?": "perché la build fallisce?",
    "Chiedi alla gente di correggere il test": "correggere il test",
    "Chiedi all'agente che cosa fa calc.py": "che cosa fa calc.py",
}
OTHERS = {
    "stop_agent": ["Cancel the agent, please", "tell the agent to stop", "Ferma l'agente!"],
    "check_agent": [
        "What's the agent doing?", "is the agent done yet", "A che punto è l'agente?",
        "Cosa sta facendo l'agente?",
    ],
    "talk_to_agent": [
        "I want to talk to the agent", "Back to Sonia.", "Fammi parlare con l'agente",
        "passami l'agente", "torna a Sonia",
    ],
}  # fmt: skip
NOT_ITS = [
    "remind me to ask the agent about the flat at five", "what is a secret agent",
    "what is it doing", "tell it to me again", "use python instead", "agent orange was a herbicide",
    "don't ask the agent anything", "get the agent's number", "l'agente immobiliare ha chiamato",
]  # fmt: skip


def test_the_words_are_handed_over_as_they_were_said(desk):
    for words, handed in ASKED.items():
        request = desk.bench.toolbox.understand(words, "en")
        assert [call.arguments for call in request.calls] == [{"words": handed}], words
        assert (request.kind, request.rest, request.reply) == ("agent", "", "")


def test_the_other_requests(desk):
    for name, sentences in OTHERS.items():
        for words in sentences:
            assert [c.name for c in desk.bench.toolbox.understand(words, "en").calls] == [name]
    assert [w for w in NOT_ITS if desk.bench.toolbox.understand(w, "en").kind == "agent"] == []


def test_talk_to_the_agent_sends_it_all_but_everyday_requests(open_desk, learner):
    desk = open_desk(sense=learner)
    desk.hear("Talk to the agent")
    turns = {
        "why is the build slow?": "agent", "set a timer for ten minutes": "timer",
        "add a test for the list parser": "agent", "undo that": "agent", "what time is it": "clock",
        "remove the timer class from utils.py": "agent", "kill the child process first": "agent",
        "add milk to my shopping list": "list", "I have chest pain and cannot breathe": "health",
        "back to Sonia": "agent", "tell me a joke": "chat",
    }  # fmt: skip
    kinds = {words: (desk.hear(words), desk.bench.request.kind)[1] for words in turns}
    assert kinds == turns


def test_its_question_is_said_and_the_next_words_answer_it(desk):
    desk.hear("ask the agent to say I found two. Shall I fix both?")
    desk.ended()
    assert desk.reports() == ["The agent says: I found two. Shall I fix both?"]
    desk.hear("yes")
    assert desk.got("words", 2)[1] == "yes"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("One. Two. Three.\n\n```py\nx = 1\n```", "Two. Three."),
        ("Which file? One. Two. Three.", "Which file? Two. Three."),
        ("I changed `add()` in **calc.py**.", "I changed add in calc.py."),
        ("Run `make -j4 all` now.", "Run the code on the screen now."),
        ("Done:\ndef add(a, b):\n    return a + b", "Done."),
        ("Here.\n\n    indented(code)\n\n| a | b |\n|---|---|\n| 1 | 2 |", "Here."),
        ("```\nnever closed", ""),
    ],
)
def test_a_short_end_is_said_and_never_code(text, said):
    assert short_end(text, "en") == said


@pytest.mark.parametrize(
    ("modes", "chosen"),
    [
        ({"plan": "Plan", "default": "Require approval", "auto-edit": "Approve edits"}, "default"),
        ({"default": "Does not ask", "safe": "Prompts for permission"}, "safe"),
        ({"bypassPermissions": "Bypass", "dontAsk": "Don't ask", "default": "Default"}, "default"),
        ({"build": "Build", "plan": "Plan"}, None),
    ],
)
def test_the_mode_that_asks_is_found(modes, chosen):
    listed = [{"id": id, "value": id, "name": name} for id, name in modes.items()]
    by_mode = change_to_asking({"modes": {"availableModes": listed}})
    option = {"category": "mode", "id": "m", "options": listed}
    by_option = change_to_asking({"configOptions": [option]})
    assert by_mode == (chosen and ("session/set_mode", {"modeId": chosen}))
    assert by_option == (
        chosen and ("session/set_config_option", {"configId": "m", "value": chosen})
    )


def test_it_is_asked_beside_an_everyday_request(desk):
    request = desk.bench.toolbox.understand(
        "Set a timer for 5 minutes and ask the agent to go", "en"
    )
    assert [call.name for call in request.calls] == ["set_timer", "ask_agent"]
