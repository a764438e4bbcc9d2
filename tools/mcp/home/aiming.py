"""The devices that a clause of an order is aimed at."""

from collections.abc import Sequence, Set
from dataclasses import replace

from sonia_tui.config.languages import Language
from sonia_tui.tools.mcp.home.changes import is_able, verb_of
from sonia_tui.tools.mcp.home.clauses import Clause, terms_in
from sonia_tui.tools.mcp.home.devices import Device
from sonia_tui.tools.mcp.home.marking import Mark
from sonia_tui.tools.mcp.home.targets import Found, find
from sonia_tui.tools.mcp.home.terms import TEMPERATURE, Term, profile_of

_EVERYTHING = ("light", "fan", "media_player")  # and not the freezer's socket
_IN_AN_ANSWER = {"name", "article", "filler", "all", "pause", "referring", "at", "to"}


def targets_of(clause: Clause, house: Sequence[Device], earlier: Found) -> Found:
    """`earlier` is what a pronoun stands for. Raises Unreadable."""
    able, verb = [each for each in house if is_able(each, clause)], verb_of(clause)
    terms, is_all = clause.terms, "all" in clause.parts
    if not (terms or clause.text):
        is_all = is_all or is_locking_up(clause.parts)
        if earlier.devices and (not is_all or "referring" in clause.parts):
            return earlier if set(earlier.devices) <= set(able) else Found(())
        terms = (TEMPERATURE,) if is_heating(clause.parts) else ()
    if not (terms or is_all):
        return Found(())
    if is_all and verb in ("on", "off") and all(term.is_place for term in terms):
        able = [each for each in able if each.domain in _EVERYTHING]
    elif not terms and verb != "lock":
        return Found(able, is_sure=False)
    is_all = is_all or (verb == "lock" and any(term.is_plural for term in terms))
    own, shared = find(terms, able, house, is_all), _with_what_is_shared(clause)
    if not shared:
        return own
    if (found := find(shared, able, house, is_all)).devices:
        return found
    # In "the ceiling and desk lights", a Ceiling Fan is only a guess.
    is_named = all(holds_a_name(terms, each) for each in own.devices)
    return replace(own, is_sure=own.is_sure and is_named)


def chosen(
    among: Sequence[Device], answer: Sequence[Mark], house: Sequence[Device], language: Language
) -> Found:
    """By the answer to "which one?"."""
    parts, terms = {mark.part for mark in answer}, terms_in(answer, language)
    if not parts <= _IN_AN_ANSWER:
        return Found(())
    if not terms:
        return Found(among if "all" in parts else ())
    found = find(terms, among, house, "all" in parts)
    return Found(found.devices, found.is_sure or len(found.devices) == 1)


def is_locking_up(parts: Set[str]) -> bool:
    return "lock" in parts and bool(parts & {"up", "all", "indoors"})


def is_heating(parts: Set[str]) -> bool:
    """As in "make it warmer", which names no device."""
    is_ordered = parts & {"set", "want"} and parts & {"referring", "indoors"}
    return bool(is_ordered and parts & {"warmer", "cooler", "degrees"})


def holds_a_name(terms: Sequence[Term], device: Device) -> bool:
    said = {term.meaning for term in terms}
    names = (name for name in profile_of(device).names if not all(t.is_place for t in name))
    return any({term.meaning for term in name} <= said for name in names)


def _with_what_is_shared(clause: Clause) -> tuple[Term, ...]:
    """The kind in "the hall and bed lights", and the place in "the lamp and fan in the hall"."""
    if not any(term.sort == "kinds" for term in clause.terms):
        shared = [term for term in clause.beside if term.sort == "kinds"]
    elif all(term.sort == "kinds" for term in clause.terms):
        shared = [term for term in clause.beside if term.is_place]
    else:
        shared = []
    return (*clause.terms, *shared) if shared else ()
