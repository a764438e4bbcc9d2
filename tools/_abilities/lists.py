"""Named lists. A mishearing loses nothing: every change can be undone, after a restart too."""

import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import dropwhile
from typing import Any

from sonia_tui.config import limits
from sonia_tui.config.languages import LANGUAGES, Language, alternatives, language_data
from sonia_tui.config.strings import tr_in
from sonia_tui.tools._house import Ability, first_call, names_in
from sonia_tui.tools.abilities.lists.stored import erase_undo, usable
from sonia_tui.tools.builtin.defining import (
    acting,
    both_ends,
    done,
    failed,
    listed,
    named,
    reading,
    tool,
)
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult
from sonia_tui.tools.instant.durations import DURATION
from sonia_tui.tools.provider import ProviderContext, Store
from sonia_tui.tools.reading import slots
from sonia_tui.tools.reading.said import Phrase, grammar_words
from sonia_tui.tools.schedule.picking import sound_of
from sonia_tui.tools.words import words_of

SPOKEN_ITEMS = 20
UNDOS_KEPT = 20
LONGEST_WORDS = 80
_NAME_WORDS = 4


@dataclass(frozen=True)
class _Change:
    name: str
    added: Sequence[str] = ()
    removed: Sequence[tuple[int, str]] = ()  # each with the place it had


@dataclass(frozen=True)
class _Stored:
    lists: Mapping[str, Sequence[str]] = field(default_factory=dict)
    changes: Sequence[_Change] = ()


class Lists(Ability):
    name = "lists"
    _kind = "list"

    def __init__(self, context: ProviderContext) -> None:
        super().__init__(context)
        self._store = Store(context.settings, context.emit, "lists", _parse, sift=usable)
        self._lock = threading.Lock()
        self._known: tuple[str, ...] = ()
        self.just_added: Sequence[str] = ()  # by the last call, less what was there already
        self._last = ""  # the list that "the list" means

    def start(self) -> None:
        self._store.read()

    def tools(self) -> list[Tool]:
        item = {"type": "string", "pattern": r"\S", "maxLength": limits.ITEM_CHARACTERS}
        items, name = {"type": "array", "items": item, "maxItems": 200}, {**item, "maxLength": 60}
        add, remove = acting(self._add, writes=True), acting(self._remove, writes=True)
        return [
            tool(
                "add_to_list",
                "Add to a list, such as shopping.",
                add,
                ["items"],
                items=items,
                list=name,
            ),
            tool(
                "remove_from_list", "Remove from a list.", remove, ["items"], items=items, list=name
            ),
            reading(
                tool(
                    "read_list",
                    "Read a list, or name them all.",
                    acting(self._read),
                    list=name,
                    item=item,
                    all={"type": "boolean"},
                )
            ),
            tool("clear_list", "Empty a list.", acting(self._clear, writes=True), list=name),
            tool(
                "restore_list", "Undo the last change to a list.", acting(self._undo, writes=True)
            ),
        ]

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        if len(words.split()) > LONGEST_WORDS:
            return []
        if question := self.house.topic.question_of(self):
            for name in names_in(words, language):
                if _key(name) in {*self._known, *_usual_names(language)}:
                    return [ToolCall(question.name, {**question.arguments, "list": name})]
        readers = {"items": items_in, "list": list_named, "item": _item, "groceries": _few_words}
        calls = first_call(self.name, words, language, self.house.topic.is_about(self), **readers)
        if calls and calls[0].name == "add_to_list":
            return [ToolCall("add_to_list", {"items": [], **calls[0].arguments})]
        return calls

    def forget(self) -> None:
        self._last = ""

    def erase_undo(self) -> None:
        with self._lock:
            erase_undo(self._store.path)

    def shown(self, language: Language) -> Mapping[str, Sequence[str]]:
        return {_title(name, language): items for name, items in self._stored.lists.items()}

    @property
    def _stored(self) -> _Stored:
        stored = self._store.read() or _Stored()
        self._known = tuple(stored.lists)  # for `understand`, which must not touch the disk
        return stored

    def _add(self, arguments: Arguments, language: Language) -> ToolResult:
        with self._lock:
            name = self._meant(arguments, language) or ("" if self._stored.lists else "shopping")
            if not name:
                return self._which(ToolCall("add_to_list", arguments), language)
            items, new, title = list(self._stored.lists.get(name, ())), [], _title(name, language)
            given = [" ".join(item.split()) for item in arguments["items"]]
            have = {_sameness(item) for item in items}
            for item in given:
                new += [] if _sameness(item) in have else [item]
                have.add(_sameness(item))
            if len(items + new) > limits.LIST_ITEMS or len({*self._known, name}) > limits.LISTS:
                most = {"items": limits.LIST_ITEMS, "lists": limits.LISTS}
                return failed(tr_in(language, "lists.too_many", **most), final=True)
            if new or name not in self._known:
                self._keep(name, items + new, _Change(name, added=new))
            self._last, self.just_added = name, new
        words = (
            [tr_in(language, "lists.added", items=listed(new, language), list=title)] if new else []
        )
        if already := [item for item in given if item not in new]:
            words.append(
                tr_in(language, "lists.already", items=listed(already, language), list=title)
            )
        if new and not self._store.persists:
            words.append(tr_in(language, "toolbox.until_you_quit"))
        return done(" ".join(words) or tr_in(language, "lists.ready", list=title))

    def _remove(self, arguments: Arguments, language: Language) -> ToolResult:
        with self._lock:
            lists, wanted = self._stored.lists, arguments["items"]
            name = self._meant(arguments, language)
            if "list" not in arguments:
                holding = [n for n in lists if any(_found(w, lists[n], language) for w in wanted)]
                name = holding[0] if len(holding) == 1 else name
            if name not in lists or not wanted:
                return self._no_such(name, ToolCall("remove_from_list", arguments), language)
            items, title, self._last = lists[name], _title(name, language), name
            # "Mac and cheese" is one item, though it was heard as two.
            whole = [
                at
                for at, item in enumerate(items)
                if _sameness(item) == _sameness(listed(wanted, language))
            ]
            found = (
                {" ".join(wanted): whole}
                if whole
                else {w: _found(w, items, language) for w in wanted}
            )
            places = sorted({ats[0] for ats in found.values() if len(ats) == 1})
            if removed := [(at, items[at]) for at in places]:
                kept = [item for at, item in enumerate(items) if at not in places]
                self._keep(name, kept, _Change(name, removed=removed))
        said = {
            "removed": [item for _, item in removed],
            "missing": [item for item, ats in found.items() if not ats],
            "several": [items[at] for ats in found.values() if len(ats) > 1 for at in ats[:5]],
        }
        words = " ".join(
            tr_in(language, f"lists.{key}", items=listed(parts, language), list=title)
            for key, parts in said.items()
            if parts
        )
        return done(words) if removed else failed(words)

    def _read(self, arguments: Arguments, language: Language) -> ToolResult:
        lists, name = self._stored.lists, self._meant(arguments, language)
        if arguments.get("all") or not name:
            asked = {key: value for key, value in arguments.items() if key != "all"}
            return self._which(ToolCall("read_list", asked), language, is_answer=True)
        items, title, self._last = lists.get(name, ()), _title(name, language), name
        if wanted := arguments.get("item"):
            found = [items[at] for at in _found(wanted, items, language)][:SPOKEN_ITEMS]
            key = "lists.has" if found else "lists.missing"
            return done(tr_in(language, key, items=listed(found or [wanted], language), list=title))
        if not items:
            return done(tr_in(language, "lists.empty", list=title))
        key = "one" if len(items) == 1 else "items" if len(items) <= SPOKEN_ITEMS else "latest"
        said = listed(items[-SPOKEN_ITEMS:], language)
        spoken = tr_in(language, f"lists.{key}", list=title, count=len(items), items=said)
        return ToolResult(True, both_ends(f"{title}: {', '.join(items)}", language), spoken)

    def _clear(self, arguments: Arguments, language: Language) -> ToolResult:
        with self._lock:
            lists, name = self._stored.lists, self._meant(arguments, language)
            if name not in lists:
                return self._no_such(name, ToolCall("clear_list", arguments), language)
            self._keep(name, None, _Change(name, removed=list(enumerate(lists[name]))))
            self._last = name
        return done(tr_in(language, "lists.cleared", list=_title(name, language)))

    def _undo(self, arguments: Arguments, language: Language) -> ToolResult:
        with self._lock:
            if not (changes := self._stored.changes):
                return failed(tr_in(language, "lists.nothing_to_undo"))
            last = changes[-1]
            items = [i for i in self._stored.lists.get(last.name, ()) if i not in last.added]
            for place, item in last.removed:
                items[place:place] = [] if item in items else [item]
            self._keep(last.name, items or None, None)
            self._last = last.name
        parts = [*last.added, *(item for _, item in last.removed)][:SPOKEN_ITEMS]
        key = "removed" if last.added else "restored" if last.removed else "empty"
        names = listed(parts, language) if parts else ""
        return done(tr_in(language, f"lists.{key}", items=names, list=_title(last.name, language)))

    def _meant(self, arguments: Arguments, language: Language) -> str:
        """The list's stored name, or "" if that has to be asked."""
        lists = self._stored.lists
        if name := _key(arguments.get("list", "")):
            alike = (each for each in lists if sound_of(each, language) == sound_of(name, language))
            return name if name in lists else next(alike, name)
        return self._last or (next(iter(lists)) if len(lists) == 1 else "")

    def _no_such(self, name: str, call: ToolCall, language: Language) -> ToolResult:
        if name:
            return failed(tr_in(language, "lists.empty", list=_title(name, language)))
        return self._which(call, language)

    def _which(self, call: ToolCall, language: Language, is_answer: bool = False) -> ToolResult:
        titles = [_title(name, language) for name in self._stored.lists][:SPOKEN_ITEMS]
        words = tr_in(language, "lists.none")
        if titles:
            self.house.topic.turn_to(self, call)
            words = tr_in(language, "lists.which", lists=listed(titles, language))
        return done(words) if is_answer else failed(words)

    def _keep(self, name: str, items: Sequence[str] | None, change: _Change | None) -> None:
        """With no items the list goes, and with no change the last one is forgotten."""
        stored = self._stored
        lists = {**stored.lists, name: items}
        changes = [*stored.changes, change][-UNDOS_KEPT:] if change else stored.changes[:-1]
        kept = {each: held for each, held in lists.items() if held is not None}
        self._store.write({"lists": kept, "undo": [asdict(each) for each in changes]})


def _parse(document: Any) -> _Stored:
    lists: dict[str, list[str]] = {}
    for name, items in document["lists"].items():
        lists.setdefault(_key(name) or name, []).extend(items)
    return _Stored(lists, [_Change(**each) for each in document["undo"]])


def _usual_names(language: Language) -> dict[str, str]:
    return dict(language_data(language, "grammar/lists")["names"])


def _key(name: str) -> str:
    """One name in any wording or language: "Grocery list" and "spesa" are "shopping"."""
    small = {word for each in LANGUAGES for word in _grammar_list(each, "around_names")}
    kept = list(dropwhile(lambda word: word in small, name.lower().split()))
    if kept and kept[-1] in small:
        kept.pop()
    plain = " ".join(words_of(" ".join(kept)))
    for language in LANGUAGES:
        for key, names in _usual_names(language).items():
            if plain in alternatives(names):
                return key
    return " ".join(kept)


def _title(name: str, language: Language) -> str:
    if name in ("shopping", "todo"):
        return tr_in(language, f"lists.title_{name}")
    return tr_in(language, "lists.title", name=name)


def _grammar_list(language: Language, kind: str) -> tuple[str, ...]:
    return alternatives(language_data(language, "grammar/lists")["words"][kind])


def _sameness(item: str) -> str:
    return " ".join(words_of(item)) or item


def _found(wanted: str, items: Sequence[str], language: Language) -> list[int]:
    places = range(len(items))
    exactly = [at for at in places if _sameness(items[at]) == _sameness(wanted)][:1]
    sound = sound_of(wanted, language)
    by_words = exactly or named(wanted, places, lambda at: items[at])
    return by_words or [at for at in places if sound and sound_of(items[at], language) == sound]


def list_named(phrase: Phrase) -> slots.Filled:
    phrase = phrase.without("articles")
    if _key(phrase.text) in _usual_names(phrase.language):
        return {"list": phrase.text}
    is_unfit = (
        len(phrase.words) > _NAME_WORDS
        or len(phrase.text) > 60
        or {*phrase.words} & {*_grammar_list(phrase.language, "never_in_names")}
    )
    return None if is_unfit or not slots.is_content(phrase) else {"list": phrase.text}


def _item(phrase: Phrase) -> slots.Filled:
    items = (items_in(phrase) or {}).get("items", ())
    return {"item": items[0]} if len(items) == 1 else None


def _few_words(phrase: Phrase) -> slots.Filled:
    """With no list named, "add 5 minutes to the timer" must not become an item."""
    never = {*grammar_words(phrase.language, "never_in_labels"), DURATION} - {"and"}
    has_number = any(word[0].isdigit() for word in phrase.words[1:])
    is_other = {*phrase.words} & {*never, *grammar_words(phrase.language, "other_things")}
    return None if is_other or has_number else items_in(phrase)


def items_in(phrase: Phrase) -> slots.Filled:
    language = phrase.language
    if not slots.is_content(phrase) or set(phrase.words) <= {*_grammar_list(language, "no_items")}:
        return None
    if {phrase.words[0], phrase.words[-1]} & {*_grammar_list(language, "asking")}:
        return None
    text = slots.trimmed(phrase.with_marks).rstrip("?!")
    for pair in _grammar_list(language, "pairs"):
        text = re.sub(re.escape(pair), lambda found: found[0].replace(" ", "\0"), text, flags=re.I)
    joints = "|".join(_grammar_list(language, "joints"))
    articles = "|".join(_grammar_list(language, "before_items"))
    parts = re.split(rf"(?i)\s*(?:,(?!\d)|;|(?<!\S)(?:{joints})(?!\S))\s*", text)
    bare = (re.sub(rf"(?i)^(?:(?:{articles})(?: |['’] ?))+", "", part) for part in parts)
    items = [item.replace("\0", " ").strip() for item in bare if item.strip("\0 \t\n")]
    fits = items and all(len(item) <= limits.ITEM_CHARACTERS for item in items)
    return {"items": items} if fits else None
