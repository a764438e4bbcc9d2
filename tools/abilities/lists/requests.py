"""Reads the plain wordings of requests about lists."""

from collections.abc import Mapping, Sequence

from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools.abilities.lists.items import (
    cut_after_a_list,
    groceries,
    is_a_task,
    item,
    items_in,
    items_of,
)
from sonia_tui.tools.abilities.lists.naming import list_named, places_of
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.reading import slots
from sonia_tui.tools.reading.said import Phrase, after_opening, read
from sonia_tui.tools.reading.sentences import dictation_in, first_call, follow_up_in
from sonia_tui.tools.reading.wording import Wording

Held = Mapping[str, Sequence[str]]  # each list's items

_LONGEST_WORDS = 80
_BARE_ITEM_WORDS = 4


def request_in(words: str, language: Language, held: Held, follows: bool) -> list[ToolCall]:
    if "\n" in words and (found := dictation_in("lists", words, language, **_wildcards(held))):
        call, argument, text = found
        if argument == "items" and (items := items_of(text, language)):
            return [ToolCall(call.name, {**call.arguments, "items": items})]
    if len(words.split()) > _LONGEST_WORDS:
        return []
    calls = first_call("lists", words, language, follows, **_wildcards(held))
    if calls and calls[0].name == "add_to_list":
        return [ToolCall("add_to_list", {"items": [], **calls[0].arguments})]
    return calls or _for_two_lists(words, language, held)


def _for_two_lists(words: str, language: Language, held: Held) -> list[ToolCall]:
    """The verb of the first request serves the second, if that has none."""

    def plain(text: str) -> list[ToolCall]:
        calls = first_call("lists", text, language, False, **_wildcards(held))
        return [call for call in calls if {"items", "list"} <= call.arguments.keys()]

    head, tail = cut_after_a_list(words, language) or ("", "")
    first = plain(head) if tail and not plain(tail) else []
    form = first and language_data(language, "grammar/lists")["again"].get(first[0].name)
    second = plain(form.format(tail)) if form else []
    return [*first, *second] if second and second[0].name == first[0].name else []


def going_on(words: str, language: Language, held: Held, earlier: ToolCall) -> list[ToolCall]:
    if len(words.split()) > _LONGEST_WORDS:
        return []
    if calls := follow_up_in("lists", words, language, **_wildcards(held)):
        given = dict(calls[0].arguments)
        was_adding = earlier.name == "add_to_list" and "items" in earlier.arguments
        is_misplaced = given.pop("after_removal", False) and was_adding
        if calls[0].name == "change_items_list":
            given["items"] = earlier.arguments.get("items")
            is_misplaced = earlier.name != "add_to_list" or not given["items"]
        return [] if is_misplaced else [ToolCall(calls[0].name, given)]
    # "And cereal" does what was last done.
    rest = after_opening(words, language, "more") or (words if "\n" in words.strip() else "")
    said = read(rest, language)
    if not said or not said.tokens or "items" not in earlier.arguments or "to" in earlier.arguments:
        return []
    wording = Wording(said, "lists")
    if "?" in words or not are_bare_items(wording, earlier):
        return []
    return [ToolCall(earlier.name, groceries(wording.whole) or {})]


def are_bare_items(words: Wording, earlier: ToolCall) -> bool:
    """Whether words with no verb and no list are items like those, rather than talk."""
    items = (groceries(words.whole) or {}).get("items", ())
    if not items or not words.runs() or any(map(words.has, ("question", "addressing", "reaction"))):
        return False
    is_for_tasks = any(is_a_task(each, words.language) for each in earlier.arguments["items"])
    is_an_order = words.has("starting") or is_a_task(words.text, words.language)
    is_long = any(len(each.split()) > _BARE_ITEM_WORDS for each in items)
    return is_for_tasks or not (is_an_order or is_long)


def _wildcards(held: Held) -> dict[str, slots.Reader]:
    def old(phrase: Phrase) -> slots.Filled:
        """An item that is on a list."""
        name = (item(phrase) or {}).get("item")
        fits = name and any(places_of(name, each, phrase.language)[0] for each in held.values())
        return {"item": name} if fits else None

    def listed_items(phrase: Phrase) -> slots.Filled:
        names = (items_in(phrase) or {}).get("items", ())
        on_any = [each for items in held.values() for each in items]
        fits = names and all(places_of(name, on_any, phrase.language)[0] for name in names)
        return {"items": names} if fits else None

    def named(argument: str, reader: slots.Reader) -> slots.Reader:
        return lambda phrase: (found := reader(phrase)) and {argument: next(iter(found.values()))}

    return {
        "items": items_in, "list": list_named, "item": item, "groceries": groceries, "old": old,
        "held": listed_items, "new": named("new", groceries), "kept": named("keep", items_in),
        "to": named("to", list_named),
    }  # fmt: skip
