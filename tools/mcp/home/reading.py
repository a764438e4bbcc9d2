"""What some words ask of the house. It has no effects, and in doubt it changes nothing."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace

from sonia_tui.config.languages import Language
from sonia_tui.tools.mcp.home.changes import Change, change_of, is_able, verb_of
from sonia_tui.tools.mcp.home.clauses import (
    ACTIONS,
    LEVELS,
    VERBS,
    Clause,
    Unreadable,
    clauses_of,
    pieces,
    says,
)
from sonia_tui.tools.mcp.home.devices import Device
from sonia_tui.tools.mcp.home.inquiry import Inquiry, inquiry_in
from sonia_tui.tools.mcp.home.marking import Mark, marks_of
from sonia_tui.tools.mcp.home.targets import Found, find
from sonia_tui.tools.mcp.home.terms import TEMPERATURE, Term, profile_of, terms_of
from sonia_tui.tools.reading.said import read

_HINDRANCES = {"negation": "declined", "exception": "no_exceptions", "later": "not_now"}
_HINDRANCES |= {"time": "not_now"}
_ASKING = {"asking", "copula", "status", "which", "is_on", "is_off", "is_open", "is_closed"}
_ASKING |= {"is_locked", "is_unlocked"}
_RESULTS = {"is_on": "on", "is_off": "off", "is_open": "open", "is_closed": "close"}
_RESULTS |= {"is_locked": "lock", "is_unlocked": "unlock"}
_EVERYTHING = ("light", "fan", "media_player")  # and not the freezer's socket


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
        if _is_a_question(marks, words, language) and not is_hindered:
            return self._inquiry(marks, language)
        marks = [replace(mark, part=_RESULTS.get(mark.part, mark.part)) for mark in marks]
        if not self._is_for_the_house([*marks, *_devices_in(remarks, language)], language):
            return None
        if key := hindrance_in(marks):
            return Doubt(key)
        try:
            clauses = clauses_of(marks, language, self._numbered)
            clauses = [self._beside(each, remarks, language) for each in clauses]
            return self._order(clauses, self.marks(answer, language), language)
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
        about_devices = [
            piece for piece in pieces(marks, "pause")
            if any(map(self._is_known, _terms(piece, language))) or any(m.part in VERBS for m in piece)
        ]  # fmt: skip
        if len(about_devices) != 1 or not {"asking", "copula"} & {m.part for m in about_devices[0]}:
            return None
        is_asked = _is_a_question(about_devices[0], "", language)
        return self._inquiry(about_devices[0], language) if is_asked else None

    def _is_for_the_house(self, marks: Sequence[Mark], language: Language) -> bool:
        """Something is to be done, and to a thing that a house has."""
        parts, terms = {mark.part for mark in marks}, _terms(marks, language)
        if not parts & {*ACTIONS, "number", *LEVELS}:
            return False
        is_known = [self._is_known(term) for term in terms]
        if not terms:
            is_referred_to = self._earlier and says("referring", marks, language)
            is_of_the_house = {"all", "off"} <= parts or _is_locking_up(parts) or _is_heating(parts)
            return bool(is_referred_to and "stop" not in parts) or is_of_the_house
        leading = ("filler", "negation", "pause", "joint")
        first = next((mark.part for mark in marks if mark.part not in leading), "")
        has_a_kind = any(term.sort == "kinds" for term in terms)
        has_a_device = any(_is_a_name(terms, each) for each in self._devices)
        is_ordered = first in VERBS or (hindrance_in(marks) and parts & VERBS - {"on", "up"})
        if all(is_known) and not (has_a_kind or has_a_device):  # "open the office"
            return any(all(map(profile_of(each).has, terms)) for each in self._devices)
        return bool(all(is_known) or (is_ordered and (has_a_kind or has_a_device)))

    def _is_known(self, term: Term) -> bool:
        return bool(term.sort) or any(profile_of(each).has(term) for each in self._devices)

    def _beside(self, clause: Clause, remarks: Sequence[Mark], language: Language) -> Clause:
        """A remark such as "it's dark in the hall" says which light, or else what "it" is."""
        told = [term for term in _terms(remarks, language) if self._is_known(term)]
        if not clause.terms and any(term.sort == "kinds" for term in told):
            return replace(clause, terms=tuple(told))
        places = [term for term in told if term.is_place] or _terms(remarks, language)[-1:]
        is_vague = clause.terms and all(
            term.sort in ("kinds", "quantities") for term in clause.terms
        )
        if is_vague and places and says("located", remarks, language):
            return replace(clause, terms=(*clause.terms, *places))
        return clause

    def _order(
        self, clauses: Sequence[Clause], answer: Sequence[Mark], language: Language
    ) -> Order | Doubt:
        changes: dict[Device, Change] = {}
        unread = [term for each in clauses for term in each.terms if not self._is_known(term)]
        for clause in clauses:
            clause = replace(clause, terms=tuple(t for t in clause.terms if t not in unread))
            if not (verb_of(clause) or clause.amount):
                raise Unreadable
            found = self._targets(clause)
            if answer and not found.is_sure:
                found = self._chosen(found.devices, answer, language)
            if not found.devices or (unread and not found.is_sure):
                return self._lacking(clause, unread)
            if not found.is_sure:
                return Doubt("which", choices=found.devices)
            for device in found.devices:
                if device in changes and changes[device].deed not in ("on", "open"):
                    raise Unreadable
                changes[device] = change_of(device, clause)
        if unread:
            said = (word for each in clauses for word in each.text.split())
            words = [word for word in said if set(_word_terms(word, language)) & set(unread)]
            return Doubt("unread", " ".join(dict.fromkeys(words)), offer=[*changes.values()])
        return Order([*changes.values()]) if changes else Doubt("unclear")

    def _targets(self, clause: Clause) -> Found:
        able, is_all = (
            [each for each in self._devices if is_able(each, clause)],
            "all" in clause.parts,
        )
        is_all = is_all or (_is_locking_up(clause.parts) and not clause.text)
        if not (clause.text or clause.terms or self._earlier) and _is_heating(clause.parts):
            clause = replace(clause, terms=(TEMPERATURE,))
        is_referred_to = not is_all or (self._earlier and "referring" in clause.parts)
        if not (clause.terms or clause.text) and is_referred_to:
            return Found(self._earlier if set(self._earlier) <= set(able) else ())
        if not (clause.terms or is_all):
            return Found(())
        if (
            is_all
            and all(term.is_place for term in clause.terms)
            and verb_of(clause) in ("on", "off")
        ):
            able = [each for each in able if each.domain in _EVERYTHING]
        elif is_all and not clause.terms and verb_of(clause) != "lock":
            return Found(able, is_sure=False)
        is_all = is_all or (verb_of(clause) == "lock" and any(t.is_plural for t in clause.terms))
        tries = [*filter(None, [_borrowing(clause)]), clause.terms]
        found = (find(terms, able, self._devices, is_all) for terms in tries)
        return next((each for each in found if each.devices), Found(()))

    def _chosen(self, among: Sequence[Device], answer: Sequence[Mark], language: Language) -> Found:
        parts, terms = {mark.part for mark in answer}, _terms(answer, language)
        if not parts <= {"name", "article", "filler", "all", "pause", "referring", "at", "to"}:
            return Found(())
        if not terms:
            return Found(among if "all" in parts else ())
        found = find(terms, among, self._devices, "all" in parts)
        return Found(found.devices, found.is_sure or len(found.devices) == 1)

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


def _is_locking_up(parts: Set[str]) -> bool:
    return "lock" in parts and bool(parts & {"up", "all", "indoors"})


def _is_heating(parts: Set[str]) -> bool:
    """As in "make it warmer", which names no device."""
    is_ordered = parts & {"set", "want"} and parts & {"referring", "indoors"}
    return bool(is_ordered and parts & {"warmer", "cooler", "degrees"})


def _devices_in(remarks: Sequence[Mark], language: Language) -> list[Mark]:
    return [mark for mark in remarks if any(t.sort == "kinds" for t in _terms([mark], language))]


def _borrowing(clause: Clause) -> tuple[Term, ...]:
    """The kind in "the hall and bed lights", and the place in "the lamp and fan in the hall"."""
    if not any(term.sort == "kinds" for term in clause.terms):
        shared = [term for term in clause.beside if term.sort == "kinds"]
    elif all(term.sort == "kinds" for term in clause.terms):
        shared = [term for term in clause.beside if term.is_place]
    else:
        shared = []
    return (*clause.terms, *shared) if shared else ()


def _terms(marks: Sequence[Mark], language: Language) -> list[Term]:
    return [t for mark in marks if mark.part == "name" for t in terms_of(mark.words, [language])]


def _word_terms(word: str, language: Language) -> list[Term]:
    said = read(word, language)
    return terms_of([token.word for token in said.plain], [language]) if said else []


def _is_a_name(terms: Sequence[Term], device: Device) -> bool:
    said = {term.meaning for term in terms}
    names = (name for name in profile_of(device).names if not all(t.is_place for t in name))
    return any({term.meaning for term in name} <= said for name in names)
