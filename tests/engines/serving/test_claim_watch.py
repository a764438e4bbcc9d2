import re
from types import SimpleNamespace

from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.serving import claim_watch
from sonia_tui.tools.contract import Request
from tests.tools.claims.claim_cases import FALSE, TRUE, cases


def verdicts(monkeypatch, words, reply, now, earlier):
    monkeypatch.setattr(claim_watch, "deeds_in", lambda *_: (now, earlier))
    context = SimpleNamespace(conversation=Conversation(), toolbox=None)
    watch = claim_watch.ClaimWatch(context, Request("chat", "en", words), True, has_failed=False)
    ends = [token.end() for token in re.finditer(r"\w+|[^\w\s]", reply)]
    return [watch.judge(reply[:end]) for end in ends] + [watch.judge(reply, is_over=True)]


def test_a_false_claim_is_caught_and_any_other_reply_at_most_waits(monkeypatch):
    for table, is_false in ((FALSE, True), (TRUE, False)):
        for case in cases(table):
            assert ("false" in verdicts(monkeypatch, *case)) == is_false, case
