"""Cuts the user's words into the items of a list."""

import re
from collections.abc import Sequence

from sonia_tui.config import limits
from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools.abilities.lists.naming import grammar_list
from sonia_tui.tools.reading import slots
from sonia_tui.tools.reading.durations import DURATION
from sonia_tui.tools.reading.said import Phrase, grammar_words
from sonia_tui.tools.words import folded, is_unpunctuated, words_of

AT_ONCE = 200
_BULLET = re.compile(r"^\s*(?:[-*•–—·☐]|\d{1,3}[.)](?=\s))?\s*(?:\[[ xX]?\]\s*)?")
_GLUE = "\0"


def items_in(phrase: Phrase) -> slots.Filled:
    language = phrase.language
    if not slots.is_content(phrase) or set(phrase.words) <= {*grammar_list(language, "no_items")}:
        return None
    if {phrase.words[0], phrase.words[-1]} & {*grammar_list(language, "asking")}:
        return None
    items = items_of(phrase.with_marks, language)
    return {"items": items} if items else None


def items_of(text: str, language: Language) -> list[str]:
    """Empty if any part of it is not plainly an item. On several lines, each line is one."""
    lines = [line for each in text.lstrip(":,").splitlines() if (line := _BULLET.sub("", each))]
    if len(lines) > 1:
        items = [item for line in lines if (item := slots.trimmed(line))]
    else:
        items = _in_a_sentence(slots.trimmed(text).rstrip("?!"), language)
    return items if all(len(item) <= limits.ITEM_CHARACTERS for item in items) else []


def item(phrase: Phrase) -> slots.Filled:
    items = (items_in(phrase) or {}).get("items", ())
    return {"item": items[0]} if len(items) == 1 else None


def groceries(phrase: Phrase) -> slots.Filled:
    """With no list named, "add 5 minutes to the timer" must not become an item."""
    never = {*grammar_words(phrase.language, "never_in_labels"), DURATION}
    never -= {*grammar_list(phrase.language, "inside_items")}
    has_number = any(word[0].isdigit() for word in phrase.words[-1:])
    is_other = {*phrase.words} & {*never, *grammar_words(phrase.language, "other_things")}
    return None if is_other or has_number else items_in(phrase)


def cut_after_a_list(text: str, language: Language) -> tuple[str, str] | None:
    """As in "eggs to my shopping list" and "stamps to my to-do list"."""
    found = re.search(_pattern(language, "another_list"), folded(text))
    return (text[: found.start("joint")], text[found.end() :].strip()) if found else None


def is_a_task(item: str, language: Language) -> bool:
    return bool(re.match(_pattern(language, "task"), folded(item)))


def _in_a_sentence(text: str, language: Language) -> list[str]:
    if cut_after_a_list(text, language):
        return []
    if not is_a_task(text, language):
        text, unwanted = _cut_at(_pattern(language, "unwanted"), text)
        if re.search(_pattern(language, "unclear"), folded(f"{text} {unwanted}")):
            return []
    for pair in [*map(re.escape, grammar_list(language, "pairs")), _pattern(language, "amount")]:
        text = re.sub(pair, lambda found: found[0].replace(" ", _GLUE), text, flags=re.I)
    joints = "|".join(sorted(grammar_list(language, "joints"), key=len, reverse=True))
    parts = re.split(rf"(?i)(\s*(?:(?:,(?!\d)|;|(?<!\S)(?:{joints})(?!\S))\s*)+)", text)
    articles = "|".join(grammar_list(language, "before_items"))
    whole = _with_tasks_whole(parts, language)
    bare = (re.sub(rf"(?i)^(?:(?:{articles})(?: |['’] ?))+", "", part) for part in whole)
    items = [each.replace(_GLUE, " ").strip() for each in bare if each.strip(f"{_GLUE} \t\n")]
    if is_unpunctuated(text):
        items = [staple for each in items for staple in _staples_in(each, language) or [each]]
    pointing = grammar_list(language, "pointing")
    return [] if any(set(words_of(each)[:1]) & {*pointing} for each in items) else items


def _staples_in(run: str, language: Language) -> list[str]:
    """As in "eggs milk olive oil". Empty unless every word is known: "egg noodles" is one item."""
    names = "|".join(_pattern(language, "staples").split("\n"))
    found = [run[slice(*each.span())] for each in re.finditer(rf"\b(?:{names})\b", folded(run))]
    return found if " ".join(found) == run else []


def _cut_at(pattern: str, text: str) -> tuple[str, str]:
    found = re.search(pattern, folded(text))
    return (text[: found.start()], text[found.end() :]) if found else (text, "")


def _with_tasks_whole(parts: Sequence[str], language: Language) -> list[str]:
    """There is one task in "call mum and dad", and two in "call mum and walk the dog"."""
    whole = [parts[0]]
    for joint, part in zip(parts[1::2], parts[2::2], strict=True):
        if is_a_task(whole[-1], language) and not is_a_task(part, language) and "," not in joint:
            whole[-1] += joint + part
        else:
            whole.append(part)
    return whole


def _pattern(language: Language, name: str) -> str:
    return str(language_data(language, "grammar/lists")["in_items"][name])
