"""What a list is called, and which of its items some words mean."""

import re
from collections.abc import Sequence
from itertools import dropwhile

from sonia_tui.config.languages import LANGUAGES, Language, alternatives, language_data
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.reading import slots
from sonia_tui.tools.reading.names import is_part_of, is_same_name, sound_of
from sonia_tui.tools.reading.numbers import numbers_in
from sonia_tui.tools.reading.said import Phrase
from sonia_tui.tools.words import folded, words_of

_NAME_WORDS = 4


def usual_names(language: Language) -> dict[str, str]:
    return dict(language_data(language, "grammar/lists")["names"])


def grammar_list(language: Language, kind: str) -> tuple[str, ...]:
    return alternatives(language_data(language, "grammar/lists")["words"][kind])


def key_of(name: str) -> str:
    """One name in any wording or language: "Grocery list" and "spesa" are "shopping"."""
    small = {word for each in LANGUAGES for word in grammar_list(each, "around_names")}
    kept = list(dropwhile(lambda word: word in small, name.lower().split()))
    if kept and kept[-1] in small:
        kept.pop()
    plain = " ".join(words_of(" ".join(kept)))
    for language in LANGUAGES:
        for key, names in usual_names(language).items():
            if plain in alternatives(names):
                return key
    return " ".join(kept)


def title_of(name: str, language: Language) -> str:
    if name in ("shopping", "todo"):
        return tr_in(language, f"lists.title_{name}")
    return tr_in(language, "lists.title", name=name)


def list_named(phrase: Phrase) -> slots.Filled:
    phrase = phrase.without("articles")
    if key_of(phrase.text) in usual_names(phrase.language):
        return {"list": phrase.text}
    is_unfit = (
        len(phrase.words) > _NAME_WORDS
        or len(phrase.text) > 60
        or {*phrase.words} & {*grammar_list(phrase.language, "never_in_names")}
    )
    return None if is_unfit or not slots.is_content(phrase) else {"list": phrase.text}


def sameness(item: str) -> str:
    return " ".join(words_of(item)) or item


def places_of(wanted: str, items: Sequence[str], language: Language) -> tuple[list[int], bool]:
    """Of the items that fit, and whether they are what was said rather than something like it."""
    places = range(len(items))
    if exactly := [at for at in places if sameness(items[at]) == sameness(wanted)]:
        return exactly[:1], True
    if same := [at for at in places if _is_that(wanted, items[at], language)]:
        return same, True
    if (place := _place_named(wanted, language)) and abs(place) <= len(items):
        return [places[place - (place > 0)]], True
    sound = sound_of(wanted, language)
    partly = [at for at in places if is_part_of(wanted, items[at], language)]
    alike = (at for at in places if sound and sound_of(items[at], language) == sound)
    return partly or list(alike), False


def _is_that(wanted: str, item: str, language: Language) -> bool:
    """An amount or a verb makes no other thing: "2 kg of flour" is flour, "call Al" is Al."""
    verb = re.match(language_data(language, "grammar/lists")["in_items"]["task"], folded(item))
    if verb and is_same_name(wanted, item[verb.end() :], language):
        return True
    words = words_of(item)
    number = numbers_in(language).whole(words)
    of = "|".join(grammar_list(language, "after_amounts"))
    rest = re.sub(rf"^.*?\b(?:{of}) ", "", " ".join(words[number[1] :])) if number else item
    return is_same_name(wanted, item, language) or is_same_name(wanted, rest, language)


def _place_named(wanted: str, language: Language) -> int | None:
    """As in "the last one"."""
    words = [word for word in words_of(wanted) if word not in grammar_list(language, "no_items")]
    place: int | None = language_data(language, "grammar/common")["places"].get(" ".join(words))
    return place
