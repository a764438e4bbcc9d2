"""What some words ask of the house. It has no effects, and in doubt it changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sonia_tui.config.languages import Language
from sonia_tui.tools.mcp.home.aiming import (
    chosen,
    holds_a_name,
    is_heating,
    is_locking_up,
    targets_of,
)
from sonia_tui.tools.mcp.home.changes import Change, change_of, verb_of
from sonia_tui.tools.mcp.home.clauses import (
    ACTIONS,
    LEVELS,
    VERBS,
    Clause,
    Unreadable,
    clauses_of,
    pieces,
    says,
    terms_in,
)
from sonia_tui.tools.mcp.home.devices import Device
from sonia_tui.tools.mcp.home.inquiry import Inquiry, inquiry_in
from sonia_tui.tools.mcp.home.marking import Mark, marks_of
from sonia_tui.tools.mcp.home.targets import Found, find
from sonia_tui.tools.mcp.home.terms import Term, profile_of, terms_of
from sonia_tui.tools.reading.said import read

_HINDRANCES = {"negation": "declined", "exception": "no_exceptions", "later": "not_now"}
_HINDRANCES |= {"time": "not_now"}
_ASKING = {"asking", "copula", "status", "which", "is_on", "is_off", "is_open", "is_closed"}
_ASKING |= {"is_locked", "is_unlocked"}
_RESULTS = {"is_on": "on", "is_off": "off", "is_open": "open", "is_closed": "close"}
_RESULTS |= {"is_locked": "lock", "is_unlocked": "unlock"}


@dataclass(frozen=True)
class Order:
    changes: Sequence[Change]


@dataclass(frozen=True)
class Doubt:
    key: str  # of the string that says so
    words: str = ""  # the user's, that it is about
    choices: Sequence[Device] = ()
    offer: Sequence[Change] = ()  # what the other words ask for

    @property
    def is_a_refusal(self) -> bool:
        return self.key in _HINDRANCES.values()


Meaning = Order | Inquiry | Doubt


class HomeReader:
    def __init__(self, devices: Sequence[Device], earlier: Sequence[Device] = ()) -> None:
        """`earlier` are those that "it" and "them" stand for."""
        self._devices = devices
        self._earlier = [each for each in devices if each in earlier]
        self._numbered = {s for each in devices for s in profile_of(each).stems if s.isdecimal()}

    def meaning(self, words: str, language: Language, answer: str = "") -> Meaning | None:
        """None if the words are not for the house. `answer` is the user's to "which one?"."""
        marks = self.marks(words, language)
        if not marks or any(mark.part == "elsewhere" for mark in marks):
            return None
        marks, remarks = _without_remarks(marks, language)
        if asked := self._inquiry_amid_talk(marks, language):
            return asked
        is_hindered = hindrance_in(marks) and marks[0].part not in _ASKING
        is_hindered = is_hindered and any(mark.part in VERBS for mark in marks)
        if _is_a_question(marks, words, language) and not is_hindered:
            return self._inquiry(marks, language)
        marks = [replace(mark, part=_RESULTS.get(mark.part, mark.part)) for mark in marks]
        told = [m for m in remarks if m.part == "name" and self._is_of_devices([m], language)]
        if not any(self._is_for_the_house(each, language) for each in (marks, [*marks, *told])):
            return None
        if key := hindrance_in(marks):
            return Doubt(key)
        try:
            clauses = clauses_of(marks, language, self._numbered)
            clauses = [self._beside(each, remarks, language) for each in clauses]
            is_of_one = says("referring_to_one", marks, language)
            # After a remark, "it" is what the remark is about.
            earlier = Found(() if remarks else self._earlier, not (is_of_one and self._earlier[1:]))
            return self._order(clauses, earlier, self.marks(answer, language), language)
        except Unreadable as error:
            return Doubt(error.key)

    def marks(self, words: str, language: Language) -> list[Mark]:
        said = read(words, language)
        return marks_of(said, self._devices) if said else []

    def _inquiry(self, marks: Sequence[Mark], language: Language) -> Inquiry | None:
        earlier = self._earlier if says("referring", marks, language) else ()
        return None if hindrance_in(marks) else inquiry_in(marks, language, self._devices, earlier)

    def _inquiry_amid_talk(self, marks: Sequence[Mark], language: Language) -> Inquiry | None:
        """As in "I can't remember, did I lock it?". To answer does no harm."""
        own = [each for each in pieces(marks, "pause") if self._is_of_devices(each, language)]
        if len(own) != 1 or {"asking", "copula"}.isdisjoint(mark.part for mark in own[0]):
            return None
        return self._inquiry(own[0], language) if _is_a_question(own[0], "", language) else None

    def _is_of_devices(self, marks: Sequence[Mark], language: Language) -> bool:
        has_a_verb = any(mark.part in VERBS for mark in marks)
        return has_a_verb or any(map(self._is_known, terms_in(marks, language)))

    def _is_for_the_house(self, marks: Sequence[Mark], language: Language) -> bool:
        """Something is to be done, and to a thing that a house has."""
        parts, terms = {mark.part for mark in marks}, terms_in(marks, language)
        if not parts & {*ACTIONS, "number", *LEVELS}:
            return False
        is_known = [self._is_known(term) for term in terms]
        if not terms:
            is_referred_to = self._earlier and says("referring", marks, language)
            is_of_the_house = {"all", "off"} <= parts or is_locking_up(parts) or is_heating(parts)
            return bool(is_referred_to and "stop" not in parts) or is_of_the_house
        leading = ("filler", "negation", "pause", "joint")
        first = next((mark.part for mark in marks if mark.part not in leading), "")
        has_a_kind = any(term.sort == "kinds" for term in terms)
        has_a_device = any(holds_a_name(terms, each) for each in self._devices)
        is_ordered = first in VERBS or (hindrance_in(marks) and parts & VERBS - {"on", "up"})
        if all(is_known) and not (has_a_kind or has_a_device):  # "open the office"
            return any(all(map(profile_of(each).has, terms)) for each in self._devices)
        return bool(all(is_known) or (is_ordered and (has_a_kind or has_a_device)))

    def _is_known(self, term: Term) -> bool:
        return bool(term.sort) or any(profile_of(each).has(term) for each in self._devices)

    def _beside(self, clause: Clause, remarks: Sequence[Mark], language: Language) -> Clause:
        """A remark such as "it's dark in the hall" says which light, or else what "it" is."""
        told = [term for term in terms_in(remarks, language) if self._is_known(term)]
        is_a_device = any(t.sort == "kinds" for t in told) or any(
            holds_a_name(told, each) for each in self._devices
        )
        if not clause.terms and is_a_device:
            return replace(clause, terms=tuple(told))
        places = [term for term in told if term.is_place] or terms_in(remarks, language)[-1:]
        is_vague = clause.terms and all(
            term.sort in ("kinds", "quantities") for term in clause.terms
        )
        if is_vague and places and says("located", remarks, language):
            return replace(clause, terms=(*clause.terms, *places))
        return clause

    def _order(
        self, clauses: Sequence[Clause], earlier: Found, answer: Sequence[Mark], language: Language
    ) -> Order | Doubt:
        changes, is_sure = dict[Device, Change](), True
        unread = [term for each in clauses for term in each.terms if not self._is_known(term)]
        for clause in clauses:
            clause = replace(clause, terms=tuple(t for t in clause.terms if t not in unread))
            if not (verb_of(clause) or clause.amount):
                raise Unreadable
            found = targets_of(clause, self._devices, earlier)
            if answer and not found.is_sure:
                found = chosen(found.devices, answer, self._devices, language)
            if not found.devices or (unread and not found.is_sure):
                return self._lacking(clause, unread)
            if not found.is_sure and len(found.devices) > 1:
                return Doubt("which", choices=found.devices)
            is_sure &= found.is_sure
            for device in found.devices:
                if device in changes and changes[device].deed not in ("on", "open"):
                    raise Unreadable
                changes[device] = change_of(device, clause)
        if unread:
            said = (word for each in clauses for word in each.text.split())
            words = [word for word in said if set(_word_terms(word, language)) & set(unread)]
            return Doubt("unread", " ".join(dict.fromkeys(words)), offer=[*changes.values()])
        if not changes:
            raise Unreadable
        return (
            Order([*changes.values()]) if is_sure else Doubt("whether", offer=[*changes.values()])
        )

    def _lacking(self, clause: Clause, unread: Sequence[Term]) -> Doubt:
        if not clause.text:
            return Doubt("unclear")
        unable = find(clause.terms, self._devices, self._devices) if clause.terms else Found(())
        if unable.is_sure and len(unable.devices) == 1 and not unread:
            return Doubt("unable", choices=unable.devices)
        return Doubt("not_found", clause.text)


def hindrance_in(marks: Sequence[Mark]) -> str:
    """The key of the refusal for a negation, an exception, a condition or a time."""
    parts = {mark.part for mark in marks}
    return next((key for part, key in _HINDRANCES.items() if part in parts), "")


def _without_remarks(marks: list[Mark], language: Language) -> tuple[list[Mark], list[Mark]]:
    """The request, and what was said beside it that cannot change its sense."""
    request, remarks = list[Mark](), list[Mark]()
    for piece in pieces(marks, "pause"):
        parts = {mark.part for mark in piece}
        is_inert = not (hindrance_in(piece) or parts & {"number", "which"})
        if (
            is_inert
            and says("remarking", piece, language)
            and not says("ordering", piece, language)
        ):
            remarks += piece
        else:
            request += [*piece, Mark("pause")]
    if not any(mark.part in VERBS for mark in request):
        return marks, []
    return [mark for mark in request if mark.part not in ("aside", "feeling")], remarks


def _is_a_question(marks: Sequence[Mark], words: str, language: Language) -> bool:
    """Or a statement, which gets the same answer. Recognisers may write no question mark."""
    parts = {mark.part for mark in marks}
    asking = parts & _ASKING - (_RESULTS.keys() if parts & {"want", "set"} else set())
    asking -= {"copula"} if "want" in parts else set()  # "make sure that it is locked"
    is_bare = words.rstrip().endswith("?") and not says("commanding", marks, language)
    is_unasked = not parts & {*VERBS, "number", *LEVELS}
    return bool(asking or is_bare or is_unasked)


def _word_terms(word: str, language: Language) -> list[Term]:
    said = read(word, language)
    return terms_of([token.word for token in said.plain], [language]) if said else []
