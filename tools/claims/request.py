"""What the user's words ask for, as far as it bears on which replies are claims."""

import re
from dataclasses import dataclass

from sonia_tui.tools.claims.wording import holds, plain, topics_in, wordings

_READ_CHARACTERS = 2000
_QUOTED = re.compile(r"\"[^\"]*\"|“[^“”]*”|«[^«»]*»|(?<!\w)'[^']*'(?!\w)")


@dataclass(frozen=True)
class Request:
    orders: frozenset[str]  # the sorts of deed that it asks for
    topics: frozenset[str]
    recalls: bool  # it asks what was done
    wants_fiction: bool
    wants_a_voice: bool  # a part to play, or a sentence to work on: it may sound like her own
    wants_draft: bool
    wants_explanation: bool
    tells_own_deed: bool  # so the reply may repeat it
    checks_a_state: bool  # as "is the garage shut?" does, so that "it" is the garage
    is_general: bool = False  # so "the oven" is any oven


def request_in(words: str) -> Request:
    text = plain_request(words)
    orders, fiction, draft = set[str](), False, False
    for clause in clauses_in(text):
        sorts = ordered(clause)
        # "Remind me to write a poem" is an order, and "make up a poem" is not.
        has_a_topic = sorts and topics_in(clause.partition(" :")[0])
        is_order = bool(has_a_topic or sorts & {"remind", "send"})
        is_order = is_order and not holds("^(?:{polite} ){0,6}{inventing}", clause)
        if holds("draft", clause) and not (is_order and sorts != {"save"}):
            draft = True
        elif holds("fiction", clause) and not is_order:
            fiction = True
        elif is_order or not holds("handiwork", clause):
            orders |= sorts
        if (fiction or draft) and " :" in clause:
            break  # the rest is the text to work on
    recalls, explains, own = (holds(key, text) for key in ("recall", "explain", "own"))
    topics, checks = topics_in(text), holds("check", text)
    voice = draft or (fiction and not holds("tale", text))
    return Request(frozenset(orders), topics, recalls, fiction, voice, draft, explains, own, checks)


def plain_request(words: str) -> str:
    return plain(_QUOTED.sub(" § ", words[:_READ_CHARACTERS]))


def clauses_in(text: str) -> list[str]:
    joins = "|".join(each["and"].pattern for each in wordings())
    return list(filter(None, map(str.strip, re.split(rf" [,.!?]|{joins}", text))))


def ordered(clause: str) -> set[str]:
    sorts = set()
    for wording in wordings():
        if found := wording["^(?:{polite} ){0,6}(?:(?P<verb>{base})|{wish})"].match(clause):
            at = found.start("verb")
            named = {k for k, its in wording.sorts.items() if at >= 0 and its.match(clause, at)}
            sorts |= named or {"do"}
    return sorts
