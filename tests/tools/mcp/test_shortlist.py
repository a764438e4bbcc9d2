import json
import re

import pytest

from sonia_tui.engines.speech.language import language_of
from sonia_tui.tools.contract import Request, ToolCall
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
    def offered(words, earlier="", talk=None):
        request = Request("chat", language_of(words, "en"), words, talk=talk)
        return set(re.findall(r"^- (\w+)\(", rig.toolbox.menu.note(request, earlier), re.M))

    rig.start(rig.stand_in(env={"TOOLS": json.dumps(TOOLS)}))
    rig.toolbox.host.classifier = learner
    return offered


def test_five_of_a_hundred_are_noted_and_the_right_one_is_among_them(rig, offered):
    start = rig.toolbox.menu.start()
    assert len(rig.servers()[0].tools) == 100 and not NAMES & {spec.name for spec in start.specs}
    found = {words: offered(words) for words in REQUESTS}
    assert max(map(len, found.values())) == 5 and rig.toolbox.menu.start() == start
    assert [words for words, tool in REQUESTS.items() if tool not in found[words]] == []


def test_they_stay_through_a_follow_up_and_small_talk_has_none(offered):
    assert "list_invoices" in offered("and again please", earlier="list my invoices")
    assert offered("thanks, that is lovely", talk="remark") == set()


@pytest.mark.parametrize(
    ("given", "arguments", "is_malformed"),
    [({"name": "a"}, {"name": "a"}, False), ('{"name": "a"}', {"name": "a"}, False),
     (None, {}, False), ("name=a", {}, True), ([1], {}, True)],
)  # fmt: skip
def test_the_relay_gives_the_call_that_was_meant(rig, given, arguments, is_malformed):
    rig.build(rig.stand_in())
    call = rig.toolbox.menu.meant_by(ToolCall("use_tool", {"name": "save", "arguments": given}))
    assert (call.name, call.arguments, bool(call.malformed)) == ("save", arguments, is_malformed)


def test_with_no_embedding_the_words_still_choose(rig, offered):
    rig.toolbox.host.classifier = None
    assert "delete_recipe" in offered("delete the soup recipe")
