import pytest

from sonia_tui.tools.claims.guard import ClaimGuard


@pytest.mark.parametrize(
    ("words", "asleep"),
    [
        ("Could you not listen for a while?", True),
        ("Please don't listen to us for the next hour.", True),
        ("I want you to go to sleep.", True),
        ("I wasn't talking to you.", True),
        ("Non ascoltarci per un'ora.", True),
        ("You can listen again.", False),
        ("I need to go to sleep.", None),
        ("Let's go to sleep.", None),
        ("I want to wake up.", None),
        ("Don't listen to him.", None),
        ("Voglio andare a dormire.", None),
    ],
)
def test_only_what_is_said_of_her_changes_how_she_listens(bench, words, asleep):
    calls = bench.toolbox.understand(words, "en").calls
    changes = [call.arguments["asleep"] for call in calls if call.name == "change_listening"]
    assert changes == ([] if asleep is None else [asleep])


@pytest.mark.parametrize(
    ("words", "muted"),
    [
        ("Mute the microphone.", True),
        ("turn off the mic", True),
        ("Could you switch your mike off for a bit?", True),
        ("Mic off.", True),
        ("Close the microphone, we need to talk.", True),
        ("Mute my mic for ten minutes.", True),
        ("Spegni il microfono.", True),
        ("Puoi disattivare il microfono mentre telefono?", True),
        ("turn the mic back on", False),
        ("Riapri il microfono.", False),
        ("Don't mute the microphone.", None),
        ("Is the mic off?", None),
        ("How do I mute my microphone?", None),
        ("Mute my mic on Zoom.", None),
        ("He turned off the microphone.", None),
        ("Mute Mike.", None),
        ("Non spegnere il microfono.", None),
    ],
)
def test_only_a_request_closes_or_opens_the_microphone(bench, words, muted):
    calls = bench.toolbox.understand(words, "en").calls
    changes = [call.arguments["muted"] for call in calls if call.name == "change_microphone"]
    assert changes == ([] if muted is None else [muted])
    assert not bench.toolbox.understand(words, "en").waiting


@pytest.mark.parametrize(
    "words",
    ["could the mic be muted", "No more microphone, please.", "Preferirei il microfono spento."],
)
def test_other_words_for_closing_it_are_asked_about(bench, words):
    request = bench.toolbox.understand(words, "en")
    assert not request.calls and request.reply.endswith("?")
    assert [call.arguments for call in request.waiting] == [{"muted": True}]


@pytest.mark.parametrize(
    "claim",
    [
        "Okay, I will stop listening.",
        "I have muted the microphone.",
        "I'm no longer listening.",
        "I won't listen any more.",
        "Va bene, non ti ascolto più.",
        "Non sono più in ascolto.",
    ],
)
def test_a_model_may_not_claim_to_have_stopped_listening(claim):
    guard = ClaimGuard("Give us some privacy.", [], [], False)
    assert guard.push(claim) + guard.flush() == ""


def test_a_model_may_explain_when_she_does_not_listen():
    reply = "If you press the mute key, I'm no longer listening."
    guard = ClaimGuard("How does muting work?", [], [], False)
    assert guard.push(reply) + guard.flush() == reply
