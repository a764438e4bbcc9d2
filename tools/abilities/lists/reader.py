"""Requests about lists, in any wording."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from sonia_tui.config.languages import Language
from sonia_tui.tools.abilities.lists.items import items_in
from sonia_tui.tools.abilities.lists.naming import key_of, list_named, title_of
from sonia_tui.tools.abilities.lists.requests import are_bare_items
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.provider.reader import Reader, Reading, is_dictation, reading
from sonia_tui.tools.reading.ellipsis import ellipsis_in
from sonia_tui.tools.reading.said import Phrase
from sonia_tui.tools.reading.wording import Wording

_PLAIN_ITEM_WORDS = 2
_USUAL = ("shopping", "todo")
_FOR_BOTH = ("read_list", "add_to_list", "remove_from_list")


class Kept(Protocol):
    just_added: Sequence[str]

    def contents(self, language: Language) -> Mapping[str, Sequence[str]]: ...


class ListReader(Reader):
    def __init__(self, context: ProviderContext, ability: Kept) -> None:
        super().__init__(context)
        self._ability = ability

    def read(self, intent: str, words: Wording) -> Reading:
        where, name = _list_in(words)
        if intent in ("clear_list", "remove_from_list") and words.has("exception"):
            return Reading(reading("clear_list").calls, unread="asking.all_but")
        if intent in _FOR_BOTH and (both := words.wholes("both_lists")):
            first, second = (self._read(intent, words, both[0].span, each) for each in _USUAL)
            if not first.missing:
                return replace(first, calls=[*first.calls, *second.calls]).using(both)
        return self._read(intent, words, where, name).using(_phrase_at(words, where))

    def _read(self, intent: str, words: Wording, where: Sequence[int], name: str | None) -> Reading:
        if words.has("any_list_at_all") and words.has("question") and not name:
            return Reading(())
        if intent == "name_lists":
            return reading("read_list", all=True)
        if intent == "read_list" and words.has("lacking") and not words.has("question"):
            intent = "add_to_list"
        if intent == "read_list":
            asked = next(filter(None, (_items(words, p) for p in words.phrases("item"))), [])
            return reading(intent, list=name, item=asked[0] if len(asked) == 1 else None)
        if intent == "clear_list":
            return replace(reading(intent, list=name), is_doubtful=bool(words.runs(skip=where)))
        if intent == "create_list":
            first = next(filter(None, (_items(words, p) for p in words.phrases("first_items"))), [])
            return reading("add_to_list", "" if name else "list", items=first, list=name)
        pattern = "added" if intent == "add_to_list" else "removed"
        phrases = (p for p in words.phrases(pattern) if not set(p.span) & set(where))
        if items := next(filter(None, (_items(words, each) for each in phrases)), None):
            is_about_lists = where or name or self._is_the_topic() or len(items) > 1
            return replace(reading(intent, items=items, list=name), is_doubtful=not is_about_lists)
        # With no verb to go by, the item is a guess.
        asking = reading(intent, "items" if pattern == "added" else "unwanted", list=name)
        if words.has("pointing"):
            return asking.using(words.wholes("pointing"))
        cuts = (where[0], where[-1] + 1) if where else (0, 0)
        sides = (range(cuts[0]), range(cuts[1], len(words.words)))
        cores = [core for side in sides if (core := words.core(Phrase(words.said, side)))]
        if cores and (items := _items(words, max(cores, key=lambda core: len(core.span)))):
            is_doubtful = sum(len(core.span) for core in cores) > _PLAIN_ITEM_WORDS
            is_doubtful = is_doubtful or not (where or name or self._is_the_topic())
            return Reading(reading(intent, items=items, list=name).calls, is_doubtful=is_doubtful)
        return asking

    def asked_about(self, intent: str) -> str:
        return "read_list"

    def amend(self, call: ToolCall, words: Wording, before: Wording) -> Reading | None:
        if call.name not in ("add_to_list", "remove_from_list") or not is_dictation(words):
            return None
        where, name = _list_in(words)
        if call.arguments.get("items") == []:  # a new list, which lacks its name
            name = name or _name(words.core(words.whole))
            found = reading(call.name, items=[], list=name).using(_phrase_at(words, where))
            return found if name else None
        if where and not words.runs(skip=where):
            has_items = "items" in call.arguments and name
            found = reading(call.name, **{**call.arguments, "list": name})
            return found.using(_phrase_at(words, where)) if has_items else None
        verb = next(iter(words.wholes("answering_verb")), None)
        rest = words.between(len(verb.span) if verb else 0, len(words.words))
        items = None if where or not rest.span else _items(words, rest)
        if "items" in call.arguments and not are_bare_items(words, call):  # it would replace them
            return None
        found = reading(call.name, **{**call.arguments, "items": items}).using([words.whole])
        return found if items else None

    def stored_names(self, language: Language) -> Sequence[str]:
        return [each for items in self._ability.contents(language).values() for each in items]

    def going_on(self, words: Wording, earlier: ToolCall, is_latest: bool) -> Reading | None:
        parts = ellipsis_in(words, ["remove"], [])
        if not parts or not parts.verb or (words.numbers() and not words.has("pronoun")):
            return None
        if parts.name:
            items = [parts.name.text] if self.is_stored(parts.name.text, words.language) else []
        elif is_latest and parts.place:
            items = [parts.place.text]
        else:
            is_just_added = is_latest and parts.is_pointing and earlier.name == "add_to_list"
            items = list(self._ability.just_added) if is_just_added else []
        return reading("remove_from_list", items=items).using(parts.used) if items else None

    def redo(self, done: ToolCall, amended: ToolCall) -> Sequence[ToolCall]:
        if done.name != "add_to_list" or not done.arguments["items"]:
            return ()
        ability = self._ability
        wrong = ToolCall("remove_from_list", {**done.arguments, "items": list(ability.just_added)})
        return [wrong, amended] if ability.just_added else [amended]

    def described(self, call: ToolCall, language: Language) -> str:
        name = call.arguments.get("list")
        title = {"list": title_of(key_of(name), language)} if name else {}
        return super().described(call.having(**title), language)

    def _is_the_topic(self) -> bool:
        return self.context.topic.is_about(self._ability)


def _list_in(words: Wording) -> tuple[Sequence[int], str | None]:
    """The places of the words that name a list, and its name."""
    for usual in _USUAL:
        for whole in words.wholes(usual):
            return whole.span, usual
    for whole, value in words.finds("list"):
        if name := _name(value if value.span and words.runs(value) else None):
            return whole.span, name
    where = next((whole.span for whole in words.wholes("any_list")), ())
    return where, next((name for name in _USUAL if words.has(f"{name}_hint")), None)


def _phrase_at(words: Wording, places: Sequence[int]) -> list[Phrase]:
    return [words.between(places[0], places[-1] + 1)] if places else []


def _name(phrase: Phrase | None) -> str | None:
    return ((phrase and list_named(phrase)) or {}).get("list")


def _items(words: Wording, phrase: Phrase) -> list[str]:
    found = items_in(phrase) if words.runs(phrase) else None
    return found["items"] if found else []
