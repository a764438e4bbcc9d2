import pytest

from sonia_tui.tools._claims import ClaimGuard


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


@pytest.mark.parametrize("claim", ["Okay, I will stop listening.", "I have muted the microphone."])
def test_a_model_may_not_claim_to_have_stopped_listening(claim):
    guard = ClaimGuard("Give us some privacy.", [], [], False)
    assert guard.push(claim) + guard.flush() == ""
