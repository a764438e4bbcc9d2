import json

import pytest

from sonia_tui.engines.speech.language import language_of
from tests.support.hundred_tools import TOOLS

NAMES = {tool["name"] for tool in TOOLS}
REQUESTS = {
    "file a bug about the login screen": "create_issue",
    "which containers do I have": "list_containers",
    "get rid of the jazz playlist": "delete_playlist",
    "bill Acme with a new invoice": "create_invoice",
    "what's on my calendar": "list_events",
    "show me the details of the VM called build": "get_virtual_machine",
    "change the wiki page on holidays": "update_page",
    "cancella il contatto di Marco": "delete_contact",
}


@pytest.fixture
def offered(rig, learner):
    def offered(words):
        return {
            spec.name for spec in rig.toolbox.menu.specs(words, language_of(words, "en"))
        } & NAMES

    rig.start(rig.stand_in(env={"TOOLS": json.dumps(TOOLS)}))
    rig.toolbox.host.classifier = learner
    return offered


def test_five_of_a_hundred_are_offered_and_the_right_one_is_among_them(rig, offered):
    assert len(rig.servers()[0].tools) == 100 and len(offered("")) == 5
    found = {words: offered(words) for words in REQUESTS}
    assert {len(names) for names in found.values()} == {5}
    assert [words for words, tool in REQUESTS.items() if tool not in found[words]] == []


def test_they_stay_through_a_follow_up(offered):
    first = offered("list my invoices")
    assert offered("thanks, that is lovely") == offered("") == first


def test_with_no_embedding_the_words_still_choose(rig, offered):
    rig.toolbox.host.classifier = None
    assert "delete_recipe" in offered("delete the soup recipe")
