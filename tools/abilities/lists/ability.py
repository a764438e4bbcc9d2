"""Named lists. A mishearing loses nothing: every change can be undone, after a restart too."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

from sonia_tui.config import limits
from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr, tr_in
from sonia_tui.tools.abilities.lists.items import AT_ONCE
from sonia_tui.tools.abilities.lists.naming import (
    key_of,
    places_of,
    sameness,
    title_of,
    usual_names,
)
from sonia_tui.tools.abilities.lists.reader import ListReader
from sonia_tui.tools.abilities.lists.requests import going_on, request_in
from sonia_tui.tools.abilities.lists.stored import erase_undo, undo_holds_more, usable
from sonia_tui.tools.calling.undo import asks_to_undo
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult, Trait
from sonia_tui.tools.defining import (
    FLAG,
    Prepare,
    Run,
    acting,
    both_ends,
    done,
    failed,
    listed,
    marked,
    read_tool,
    tool,
)
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.provider.reader import Reader
from sonia_tui.tools.reading.names import is_same_name, sound_of
from sonia_tui.tools.reading.sentences import names_in

SPOKEN_ITEMS = 20
UNDOS_KEPT = 20


@dataclass(frozen=True)
class _Change:
    name: str
    added: Sequence[str] = ()
    removed: Sequence[tuple[int, str]] = ()  # each with the place it had


@dataclass(frozen=True)
class _Stored:
    lists: Mapping[str, Sequence[str]] = field(default_factory=dict)
    changes: Sequence[_Change] = ()


class Lists(ToolProvider):
    tier = Tier.EVERYDAY
    request_kind = "list"
    returns_own_words = True

    def __init__(self, context: ProviderContext) -> None:
        super().__init__(context)
        self._store = context.store("lists", _parse, sift=usable)
        self._lock = threading.Lock()
        self._held: Mapping[str, Sequence[str]] = {}  # for `understand`, which must not read a file
        self.just_added: Sequence[str] = ()  # by the last call, less what was there already
        self._last = ""  # the list that "the list" means
        self._made: list[_Change] = []  # by the call that holds the lock

    def start(self) -> None:
        self._held = self._stored.lists

    def open_reader(self) -> Reader:
        return ListReader(self.context, self)

    def tools(self) -> list[Tool]:
        item = {"type": "string", "pattern": r"\S", "maxLength": limits.ITEM_CHARACTERS}
        items = {"type": "array", "items": item, "maxItems": AT_ONCE}
        name, change = {**item, "maxLength": 60}, self._changing
        read = read_tool(
            "read_list",
            "Read a list, or name them all.",
            self._read,
            list=name,
            item=item,
            all=FLAG,
        )
        add = tool(
            "add_to_list", "Add to a list, such as shopping.", change(self._add), ["items"],
            items=items, list=name,
        )  # fmt: skip
        restore = tool("restore_list", "Undo the last change to a list.", change(self._restore))
        swap = tool(
            "change_list_item", "Put new items in an item's place.", change(self._swap),
            ["item", "new"], item=item, new=items, list=name,
        )  # fmt: skip
        move = tool(
            "change_items_list", "Move items to another list.", change(self._move),
            ["items", "to"], items=items, list=name, to=name,
        )  # fmt: skip
        return [
            replace(add, referents={"item": "items"}),
            tool(
                "remove_from_list", "Remove from a list.", change(self._remove), ["items"],
                items=items, list=name,
            ),
            read,
            tool(
                "clear_list", "Empty a list, but for any items to keep.", change(self._clear),
                list=name, keep=items,
            ),
            marked(restore, Trait.GOES_BACK),
            replace(swap, offered=False),
            replace(move, offered=False),
        ]  # fmt: skip

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        follows = self.context.topic.is_about(self)
        if question := self.context.topic.question_of(self):
            for name in names_in(words, language):
                if key_of(name) in {*self._held, *usual_names(language)}:
                    return [question.having(list=name)]
        if follows and not self.context.history and asks_to_undo(words, language):
            return [ToolCall("restore_list", {})]  # of a change before the last start
        return request_in(words, language, self._held, follows)

    def follow_up(self, words: str, language: Language, earlier: ToolCall) -> Sequence[ToolCall]:
        return going_on(words, language, self._held, earlier)

    def forget(self) -> None:
        self._last = ""

    def traces(self) -> Mapping[str, Callable[[], None]]:
        has_any = undo_holds_more(self._store.path)
        return {tr("traces.kind_undo"): self._erase_undo} if has_any else {}

    def _erase_undo(self) -> None:
        with self._lock:
            erase_undo(self._store.path)

    def contents(self, language: Language) -> Mapping[str, Sequence[str]]:
        return {title_of(name, language): items for name, items in self._stored.lists.items()}

    @property
    def _stored(self) -> _Stored:
        stored = self._store.read() or _Stored()
        self._held = stored.lists
        return stored

    def _changing(self, run: Run) -> Prepare:
        def change(arguments: Arguments, language: Language) -> ToolResult:
            with self._lock:
                self._made = []
                result = run(arguments, language)
                return replace(result, undo=partial(self._undo, self._made) if self._made else None)

        return acting(change, writes=True)

    def _add(self, arguments: Arguments, language: Language) -> ToolResult:
        name = self._meant(arguments, language) or ("" if self._stored.lists else "shopping")
        if not name:
            return self._which(ToolCall("add_to_list", arguments), language)
        items, title = list(self._stored.lists.get(name, ())), title_of(name, language)
        given = [" ".join(item.split()) for item in arguments["items"]]
        new = _not_among(items, given)
        if len(items + new) > limits.LIST_ITEMS or len({*self._held, name}) > limits.LISTS:
            most = {"items": limits.LIST_ITEMS, "lists": limits.LISTS}
            return failed(tr_in(language, "lists.too_many", **most), final=True)
        if new or name not in self._held:
            self._keep(name, items + new, _Change(name, added=new))
        self._last, self.just_added = name, new
        words = [_counted("added", new, title, language)] if new else []
        if already := [item for item in given if item not in new][:SPOKEN_ITEMS]:
            words.append(_about("lists.already", already, title, language))
        if new and not self._store.persists:
            words.append(tr_in(language, "toolbox.until_you_quit"))
        return done(" ".join(words) or tr_in(language, "lists.ready", list=title))

    def _remove(self, arguments: Arguments, language: Language) -> ToolResult:
        call, wanted = ToolCall("remove_from_list", arguments), arguments["items"]
        name = self._holding(wanted, arguments, language)
        if name not in self._stored.lists or not wanted:
            return self._no_such(name, call, language)
        items, title, self._last = self._stored.lists[name], title_of(name, language), name
        if places_of(together := listed(wanted, language), items, language)[1]:
            wanted = [together]  # "mac and cheese" is one item, though it was heard as two
        found = {each: places_of(each, items, language) for each in wanted}
        places = {ats[0] for ats, is_sure in found.values() if is_sure and len(ats) == 1}
        alike = {w: items[ats[0]] for w, (ats, sure) in found.items() if not sure and len(ats) == 1}
        words = []
        if places:
            words.append(_counted("removed", self._take_off(name, places), title, language))
        several = [ats for ats, _ in found.values() if len(ats) > 1]
        said = {
            "lists.missing": [each for each, (ats, _) in found.items() if not ats],
            "lists.several": [items[at] for ats in several for at in ats[:5]],
        }
        words += [_about(key, parts, title, language) for key, parts in said.items() if parts]
        if alike:
            again = {"items": list(alike.values()), "list": name}
            words.append(self._proposed(replace(call, arguments=again), alike, language))
        return done(" ".join(words)) if places else failed(" ".join(words))

    def _swap(self, arguments: Arguments, language: Language) -> ToolResult:
        call, old = ToolCall("change_list_item", arguments), arguments["item"]
        if (name := self._holding([old], arguments, language)) not in self._stored.lists:
            return self._no_such(name, call, language)
        items, title = self._stored.lists[name], title_of(name, language)
        if isinstance(places := self._only([old], name, language, call, "item"), ToolResult):
            return places
        [at] = places
        new = _not_among([*items[:at], *items[at + 1 :]], arguments["new"])
        swapped = [*items[:at], *new, *items[at + 1 :]]
        self._keep(name, swapped, _Change(name, new, [(at, items[at])]))
        self._last, self.just_added = name, new
        fields = {"old": items[at], "new": listed(arguments["new"], language), "list": title}
        return done(tr_in(language, "lists.swapped", **fields))

    def _move(self, arguments: Arguments, language: Language) -> ToolResult:
        call, wanted = ToolCall("change_items_list", arguments), arguments["items"]
        if (name := self._holding(wanted, arguments, language)) not in self._stored.lists:
            return self._no_such(name, call, language)
        if isinstance(places := self._only(wanted, name, language, call, "items"), ToolResult):
            return places
        moved = [self._stored.lists[name][at] for at in sorted(places)]
        added = self._add({"items": moved, "list": arguments["to"]}, language)
        if not added.ok or self._last == name:
            return added
        taken, title = self._take_off(name, places), title_of(name, language)
        return done(f"{_counted('removed', taken, title, language)} {added.spoken}")

    def _read(self, arguments: Arguments, language: Language) -> ToolResult:
        lists, name = self._stored.lists, self._meant(arguments, language)
        if arguments.get("all") or not name:
            asked = {key: value for key, value in arguments.items() if key != "all"}
            return self._which(ToolCall("read_list", asked), language, is_answer=True)
        items, title, self._last = lists.get(name, ()), title_of(name, language), name
        if wanted := arguments.get("item"):
            found = [items[at] for at in places_of(wanted, items, language)[0]][:SPOKEN_ITEMS]
            key = "lists.has" if found else "lists.missing"
            return done(_about(key, found or [wanted], title, language))
        if not items:
            return done(tr_in(language, "lists.empty", list=title))
        key = "one" if len(items) == 1 else "items" if len(items) <= SPOKEN_ITEMS else "latest"
        said = listed(items[-SPOKEN_ITEMS:], language)
        spoken = tr_in(language, f"lists.{key}", list=title, count=len(items), items=said)
        return ToolResult(True, both_ends(f"{title}: {', '.join(items)}", language), spoken)

    def _clear(self, arguments: Arguments, language: Language) -> ToolResult:
        call, lists = ToolCall("clear_list", arguments), self._stored.lists
        if (name := self._meant(arguments, language)) not in lists:
            return self._no_such(name, call, language)
        items, title, said = lists[name], title_of(name, language), arguments.get("list", name)
        if not is_same_name(key_of(said), name, language):
            return failed(self._proposed(call.having(list=name), {said: title}, language))
        self._last = name
        if not (keep := arguments.get("keep")):
            self._keep(name, None, _Change(name, removed=list(enumerate(items))))
            return done(tr_in(language, "lists.cleared", list=title))
        kept = {each: places_of(each, items, language)[0] for each in keep}
        unknown = next((each for each, ats in kept.items() if not ats), "")
        places = set(range(len(items))).difference(*kept.values())
        if unknown or not places:
            key = "asking.none_to_keep" if unknown else "asking.no_other"
            return failed(tr_in(language, key, name=unknown))
        return done(_counted("removed", self._take_off(name, places), title, language))

    def _restore(self, arguments: Arguments, language: Language) -> ToolResult:
        if not (changes := self._stored.changes):
            return failed(tr_in(language, "lists.nothing_to_undo"))
        return done(self._take_back(changes[-1], language))

    def _undo(self, made: Sequence[_Change], language: Language) -> str:
        with self._lock:
            still_made = (each for each in reversed(made) if each in self._stored.changes)
            return " ".join(self._take_back(change, language) for change in still_made)

    def _take_back(self, change: _Change, language: Language) -> str:
        stored, title = self._stored, title_of(change.name, language)
        items = [item for item in stored.lists.get(change.name, ()) if item not in change.added]
        for place, item in change.removed:
            items[place:place] = [] if item in items else [item]
        changes = list(stored.changes)
        del changes[max(at for at, each in enumerate(changes) if each == change)]
        self._write(change.name, items or None, changes)
        self._last = change.name
        said = {"removed": change.added, "restored": [item for _, item in change.removed]}
        words = (_counted(key, parts, title, language) for key, parts in said.items() if parts)
        return " ".join(words) or tr_in(language, "lists.empty", list=title)

    def _meant(self, arguments: Arguments, language: Language) -> str:
        """The list's stored name, or "" if that has to be asked."""
        lists = self._stored.lists
        if name := key_of(arguments.get("list", "")):
            alike = (each for each in lists if sound_of(each, language) == sound_of(name, language))
            return name if name in lists else next(alike, name)
        return self._last or (next(iter(lists)) if len(lists) == 1 else "")

    def _holding(self, wanted: Sequence[str], arguments: Arguments, language: Language) -> str:
        """As `_meant`, but with no list named, the only one that has any of these."""
        holding = [
            name
            for name, items in self._stored.lists.items()
            if "list" not in arguments and any(places_of(w, items, language)[0] for w in wanted)
        ]
        return holding[0] if len(holding) == 1 else self._meant(arguments, language)

    def _only(
        self, wanted: Sequence[str], name: str, language: Language, call: ToolCall, argument: str
    ) -> set[int] | ToolResult:
        """The place of each, if each is plainly one item."""
        items, title = self._stored.lists[name], title_of(name, language)
        found = {each: places_of(each, items, language) for each in wanted}
        for each, (ats, _) in found.items():
            if len(ats) != 1:
                key = "lists.several" if ats else "lists.missing"
                return failed(_about(key, [items[at] for at in ats[:5]] or [each], title, language))
        if alike := {each: items[ats[0]] for each, (ats, is_sure) in found.items() if not is_sure}:
            names_held = [items[ats[0]] for ats, _ in found.values()]
            value = names_held if argument == "items" else names_held[0]
            again = call.having(**{argument: value}, list=name)
            return failed(self._proposed(again, alike, language))
        return {ats[0] for ats, _ in found.values()}

    def _proposed(self, call: ToolCall, alike: Mapping[str, str], language: Language) -> str:
        """`alike` gives the stored name that each one that was said resembles."""
        self.context.topic.propose(self, call)
        said, names = (listed(list(each), language) for each in (alike, alike.values()))
        return tr_in(language, "asking.resembles", said=said, name=names)

    def _no_such(self, name: str, call: ToolCall, language: Language) -> ToolResult:
        if name:
            return failed(tr_in(language, "lists.empty", list=title_of(name, language)))
        return self._which(call, language)

    def _which(self, call: ToolCall, language: Language, is_answer: bool = False) -> ToolResult:
        titles = [title_of(name, language) for name in self._stored.lists][:SPOKEN_ITEMS]
        words = tr_in(language, "lists.none")
        if titles:
            self.context.topic.turn_to(self, call)
            words = tr_in(language, "lists.which", lists=listed(titles, language))
        return done(words) if is_answer else failed(words)

    def _take_off(self, name: str, places: set[int]) -> list[str]:
        items = self._stored.lists[name]
        removed = [(at, items[at]) for at in sorted(places)]
        kept = [item for at, item in enumerate(items) if at not in places]
        self._keep(name, kept, _Change(name, removed=removed))
        return [item for _, item in removed]

    def _keep(self, name: str, items: Sequence[str] | None, change: _Change) -> None:
        self._write(name, items, [*self._stored.changes, change][-UNDOS_KEPT:])
        self._made.append(self._stored.changes[-1])

    def _write(self, name: str, items: Sequence[str] | None, changes: Sequence[_Change]) -> None:
        """With no items, the list goes."""
        lists = {**self._stored.lists, name: items}
        kept = {each: held for each, held in lists.items() if held is not None}
        self._held = self._store.write({"lists": kept, "undo": list(map(asdict, changes))}).lists


def _not_among(items: Sequence[str], given: Sequence[str]) -> list[str]:
    have, new = {sameness(item) for item in items}, []
    for item in given:
        new += [] if sameness(item) in have else [item]
        have.add(sameness(item))
    return new


def _about(key: str, items: Sequence[str], title: str, language: Language) -> str:
    return tr_in(language, key, items=listed(items, language), list=title)


def _counted(key: str, items: Sequence[str], title: str, language: Language) -> str:
    """With their number, wherever the names alone would leave it in doubt."""
    names = listed(items[:SPOKEN_ITEMS], language) + "…" * (len(items) > SPOKEN_ITEMS)
    joint = listed(["", ""], language)
    if len(items) == 1 and joint not in names and "," not in names:
        return tr_in(language, f"lists.{key}", items=names, list=title)
    amount = "lists.count_one" if len(items) == 1 else "lists.count"
    count = tr_in(language, amount, count=len(items))
    return f"{tr_in(language, f'lists.{key}', items=count, list=title).rstrip('.')}: {names}."


def _parse(document: Any) -> _Stored:
    lists: dict[str, list[str]] = {}
    for name, items in document["lists"].items():
        lists.setdefault(key_of(name) or name, []).extend(items)
    return _Stored(lists, [_Change(**each) for each in document["undo"]])
