import pytest

from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.duplex.checkpoints import Checkpoints


@pytest.fixture
def conversation():
    return Conversation()


@pytest.fixture
def notices():
    return []


@pytest.fixture
def checkpoints(conversation, notices):
    return Checkpoints(conversation, notices.append, budget_bytes=30)


@pytest.fixture
def say(conversation, checkpoints):
    def say(*texts, size=10):
        for text in texts:
            conversation.add_assistant(text)
            checkpoints.save(f"after {text}", size)

    return say


def test_a_rewind_recalls_the_state_of_that_line(conversation, checkpoints, say, notices):
    say("a", "b", "c")
    conversation.rewind(2)
    assert (checkpoints.recall(), notices) == ("after b", [])


def test_a_clear_starts_afresh_and_its_undo_comes_back(conversation, checkpoints, say, notices):
    say("a", "b")
    conversation.clear()
    assert checkpoints.recall() is None
    conversation.undo()
    assert (checkpoints.recall(), notices) == ("after b", [])


def test_the_oldest_states_give_way_and_a_rewind_to_one_says_so(
    conversation, checkpoints, say, notices
):
    say("a", "b", "c", "d")
    assert checkpoints.size == 30
    conversation.rewind(1)
    assert checkpoints.recall() is None
    assert "Checkpoint 1 cannot be restored" in notices[0].text


def test_a_state_over_the_budget_evicts_nothing(conversation, checkpoints, say, notices):
    say("a")
    say("b", size=31)
    assert checkpoints.recall() == "after a"
    assert "Checkpoint 2 cannot" in notices[0].text and "from checkpoint 1" in notices[0].text


def test_a_state_that_never_heard_the_lines_put_back_is_not_passed_off(
    conversation, checkpoints, say, notices
):
    say("a", "b")
    conversation.rewind(1)
    say("c")
    conversation.undo()
    assert checkpoints.recall() == "after b"
    assert "Checkpoint 3 cannot be restored" in notices[0].text


def test_a_restart_is_reported_only_when_there_are_lines(conversation, checkpoints, notices):
    checkpoints.report_restart()
    assert not notices
    conversation.add_user("hello", "en")
    checkpoints.report_restart()
    assert "does not remember them" in notices[0].text
