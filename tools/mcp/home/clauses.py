"""Cuts marked words into clauses, each with what is to be done and the words for its devices."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from sonia_tui.config.languages import Language
from sonia_tui.tools.mcp.home.marking import Mark
from sonia_tui.tools.mcp.home.terms import Term, grammar, terms_of

DIRECTIONS = {"up": 1, "down": -1, "brighter": 1, "dimmer": -1, "warmer": 1, "cooler": -1}
ACTIONS = {"on", "off", "start", "kill", "open", "close", "lock", "unlock", "stop", *DIRECTIONS}
VERBS = {*ACTIONS, "set", "want"}
_UNITS = ("percent", "degrees", "fahrenheit", "celsius")
LEVELS = {"full": 100, "three_quarters": 75, "half": 50, "quarter": 25, "least": 1}
_LAST_HOUR = 24


class Unreadable(Exception):
    """`key` names the string that says why nothing was done."""

    def __init__(self, key: str = "unclear") -> None:
        self.key = key


@dataclass(frozen=True)
class Amount:
    number: float
    unit: str = ""
    link: str = ""  # "to", "by" or "at", if one led up to it
    is_word: bool = False  # as "halfway" is


@dataclass(frozen=True)
class Clause:
    parts: frozenset[str]  # all that its words play
    terms: tuple[Term, ...]
    text: str  # the user's words for the devices
    amount: Amount | None = None
    beside: tuple[Term, ...] = ()  # of its neighbours, which may hold for it too

    @property
    def actions(self) -> frozenset[str]:
        return self.parts & ACTIONS


def says(form: str, marks: Sequence[Mark], language: Language) -> bool:
    """Whether the words start with that pattern of the grammar's [forms]."""
    words = " ".join(word for mark in marks for word in mark.words)
    return bool(re.match(rf"(?:{grammar(language)['forms'][form]})\b", words))


def terms_in(marks: Sequence[Mark], language: Language) -> list[Term]:
    return [t for mark in marks if mark.part == "name" for t in terms_of(mark.words, [language])]


def pieces(marks: Sequence[Mark], *at: str) -> list[list[Mark]]:
    return [[*run] for is_cut, run in groupby(marks, lambda mark: mark.part in at) if not is_cut]


def clauses_of(marks: Sequence[Mark], language: Language, numbered: set[str]) -> list[Clause]:
    """`numbered`: the numbers that are part of some device's name. Raises Unreadable."""
    own = (_clause(each, language, numbered) for each in _joined(marks, language))
    found = [each for each in own if each.terms or each.amount or each.parts & {*VERBS, "all"}]
    for at in range(1, len(found)):
        found[at] = _going_on(found[at], found[at - 1])
    for at in reversed(range(len(found) - 1)):
        found[at] = _leading_up(found[at], found[at + 1])
    return found


def _joined(marks: Sequence[Mark], language: Language) -> list[list[Mark]]:
    """A pause before "in the kitchen", "off" or "to 50" starts nothing new."""
    found: list[list[Mark]] = []
    for stretch in pieces(marks, "joint", "sequel"):
        own: list[list[Mark]] = []
        for piece in pieces(stretch, "pause"):
            if own and any(_is_partial(each, language) for each in (own[-1], piece)):
                own[-1] += piece
            else:
                own.append(piece)
        found += own
    return found


def _is_partial(marks: Sequence[Mark], language: Language) -> bool:
    parts = {mark.part for mark in marks}
    return "name" not in parts or (not parts & VERBS and says("placing", marks, language))


def _clause(marks: Sequence[Mark], language: Language, numbered: set[str]) -> Clause:
    marks, amounts = list(marks), []
    parts = {mark.part for mark in marks}
    for at, mark in enumerate(marks):
        before = marks[at - 1].part if at else ""
        after = [each.part for each in marks[at + 1 : at + 3]]
        others = {each.part for each in marks if each is not mark}
        if mark.part == "number":
            amount = _amount(mark, before, after, parts, numbered)
            amounts += [amount] if amount else []
            marks[at] = mark if amount else replace(mark, part="name")
        elif mark.part in LEVELS:
            amounts.append(Amount(LEVELS[mark.part], "percent", "to", is_word=True))
        elif mark.part in ("on", "up") and before == "name" and after[:1] == ["number"]:
            is_a_link = "name" not in after and says("linking", [mark], language)  # "put it on 21"
            marks[at] = replace(mark, part="to") if is_a_link else mark
        elif mark.part == "on" and after[:1] == ["article"] and before == "name":
            is_a_place = others & {*ACTIONS, "number", "asking", "copula"}  # "on the porch"
            marks[at] = replace(mark, part="filler") if is_a_place else mark
        elif mark.part == "lock" and others & {
            "lock",
            "unlock",
            "open",
            "close",
            "asking",
            "copula",
        }:
            is_a_noun = before in ("name", "article") and mark.words[1:] == ()
            marks[at] = replace(mark, part="name") if is_a_noun else mark
    if len(amounts) > 1:
        raise Unreadable
    terms = terms_in(marks, language)
    text = " ".join(mark.text for mark in marks if mark.part == "name" and mark.text)
    return Clause(
        frozenset(each.part for each in marks), tuple(terms), text, next(iter(amounts), None)
    )


def _amount(
    mark: Mark, before: str, after: Sequence[str], parts: set[str], numbered: set[str]
) -> Amount | None:
    """None for the number in "lamp 2"."""
    units = [part for part in after if part in _UNITS]
    unit, link = units[-1] if units else "", before if before in ("to", "by", "at") else ""
    if not unit and link == "at" and (mark.number <= _LAST_HOUR or not mark.text.isalnum()):
        raise Unreadable("not_now")
    is_switched = parts & ACTIONS - DIRECTIONS.keys()
    if not (unit or link) and (is_switched or f"{mark.number:g}" in numbered):
        return None
    return Amount(mark.number + 0.5 * ("and_a_half" in after), unit, link)


def _going_on(clause: Clause, before: Clause) -> Clause:
    """As in "turn off the lamp and the fan", and "turn on the lamp and dim it"."""
    if not clause.terms and "all" not in clause.parts:
        if not before.parts & VERBS and not before.amount:
            raise Unreadable  # "la luce e al 50" lacks only an accent to be a statement
        return replace(clause, terms=before.terms, text=before.text, beside=before.beside)
    if clause.parts & VERBS:
        return clause
    parts = clause.parts | before.parts - {"all"}
    return replace(clause, parts=parts, amount=clause.amount or before.amount, beside=before.terms)


def _leading_up(clause: Clause, after: Clause) -> Clause:
    """As in "turn the lamp and the fan off", and "set the hall and kitchen lights to 50"."""
    is_complete = clause.amount or clause.actions - DIRECTIONS.keys() - {"open", "close"}
    is_one_verb = bool(after.beside) or not (clause.actions or clause.amount)
    if not is_one_verb:
        return clause
    clause = replace(clause, beside=(*clause.beside, *after.terms, *after.beside))
    if is_complete:
        return clause
    return replace(clause, parts=clause.parts | after.parts - {"all"}, amount=after.amount)
