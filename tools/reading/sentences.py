"""Matches a whole utterance against one ability's sentences. See en/grammar/common.toml."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice
from typing import Any

from hassil import Intents, RecognizeResult, recognize_all
from hassil.models import MatchEntity

from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.reading.durations import DURATION
from sonia_tui.tools.reading.said import Phrase, Said, grammar_words, read
from sonia_tui.tools.reading.slots import READERS, Reader, is_content
from sonia_tui.tools.reading.tokens import spells

TOOLS, FOLLOW_UPS = "tools", "follow_ups"  # the tables of a grammar that hold sentences
_READINGS_TRIED = 40
_STAND_IN = "xyzzy"
_OPENING_WORDS = 14
_NAME_WORDS = 5
_NAME_CHARACTERS = 60


@dataclass(frozen=True)
class Match:
    name: str
    fixed: Mapping[str, Any]  # the group's `slots`, and `seconds` for a <duration>
    phrases: Mapping[str, Phrase]  # by wildcard

    def call(self, readers: Mapping[str, Reader]) -> ToolCall | None:
        """None if a wildcard's words cannot be its argument."""
        arguments = dict(self.fixed)
        for slot, phrase in self.phrases.items():
            if reader := readers.get(slot) or READERS.get(slot):
                filled = reader(phrase)
            else:
                filled = {slot: phrase.text} if is_content(phrase) else None
            if filled is None:
                return None
            arguments |= filled
        return ToolCall(self.name, arguments)


def calls_in(
    ability: str, words: str, language: Language, table: str = TOOLS, /, **readers: Reader
) -> Iterator[ToolCall]:
    """Every call that the whole of `words` can mean, the one with least in its wildcards first."""
    said = read(words, language) if table in tables_of(ability, language) else None
    found = matches(ability, said, table) if said else ()
    return filter(None, (match.call(readers) for match in found))


def dictation_in(
    ability: str, words: str, language: Language, /, **readers: Reader
) -> tuple[ToolCall, str, str] | None:
    """For a request that opens the user's own text, which is then not read at all.

    Gives the call, the argument that the text is for, and the text. It starts after a colon or
    on a new line, or anywhere if the whole is too long to read or seems to take itself back.
    """
    words = unicodedata.normalize("NFC", words)
    said, opening = read(words, language), list(islice(re.finditer(r"\S+", words), _OPENING_WORDS))
    ends = [word.end() for word in opening]
    marked = [end for end in ends if re.match(r":\s|.[ \t\r]*\n", words[end - 1 :])]
    for end in [*marked[:1], *(() if said else reversed(ends))]:
        for call in calls_in(ability, f"{words[:end]} {_STAND_IN}", language, **readers):
            for name, value in call.arguments.items():
                if value in (_STAND_IN, [_STAND_IN]):
                    return call, name, (said.text if said else words)[end:]
    return None


@lru_cache(maxsize=128)  # a caption is asked about several times
def matches(ability: str, said: Said, table: str = TOOLS) -> tuple[Match, ...]:
    words = " ".join(token.word for token in said.tokens)
    results = recognize_all(words, intents_of(ability, said.language, table)) if words else ()
    tried = sorted(results, key=_wildness)[:_READINGS_TRIED]
    return tuple(filter(None, (_match(each, said) for each in tried)))


@cache
def intents_of(ability: str, language: Language, table: str) -> Intents:
    """The table "setting.tools" is `tools` in the section `setting`, which has its own rules."""
    common, (section, _, kind) = language_data(language, "grammar/common"), table.rpartition(".")
    data = language_data(language, f"grammar/{ability}")
    data = data.get(section, {}) if section else data
    rules = {**common["rules"], **data.get("rules", {}), "duration": DURATION}
    sentences = data.get(kind, {})
    wildcards = re.findall(r"\{(\w+)\}", f"{rules}{sentences}")
    intents = Intents.from_dict(
        {
            "language": language,
            "intents": {name: {"data": groups} for name, groups in sentences.items()},
            "expansion_rules": rules,
            "lists": {name: {"wildcard": True} for name in wildcards},
        }
    )
    # hassil parses and indexes a sentence on first use.
    for intent in intents.intents.values():
        for sentence in (each for group in intent.data for each in group.sentences):
            sentence.get_required_clauses(intents.expansion_rules)
    return intents


@cache
def tables_of(ability: str, language: Language) -> list[str]:
    """Those of its grammar that hold sentences."""
    data = language_data(language, f"grammar/{ability}")
    sections = (name for name, value in data.items() if isinstance(value, dict) and TOOLS in value)
    return [*sorted(data.keys() & {TOOLS, FOLLOW_UPS}), *(f"{name}.{TOOLS}" for name in sections)]


def _match(result: RecognizeResult, said: Said) -> Match | None:
    phrases, outside = {}, set(range(len(said.tokens)))
    for slot in (entity for entity in result.entities_list if entity.is_wildcard):
        if not (span := _span(slot, said)):
            return None
        phrases[slot.name] = Phrase(said, span)
        outside -= set(span)
    fixed = (said.tokens[at] for at in sorted(outside))
    lengths = [token.seconds for token in fixed if token.word == DURATION]
    length = {"seconds": lengths[0]} if lengths else {}
    return Match(result.intent.name, {**length, **result.intent_data.slots}, phrases)


def _wildness(result: RecognizeResult) -> int:
    return sum(len(slot.value.strip()) for slot in result.entities_list if slot.is_wildcard)


def _span(slot: MatchEntity, said: Said) -> range | None:
    """The wildcard's tokens. hassil can end one inside a word, and that is no match."""
    assert slot.text_span
    words = slot.value.split()
    start = len(" ".join(token.word for token in said.tokens)[: slot.text_span[0]].split())
    span = range(start, start + len(words))
    return span if spells(said.tokens[span.start : span.stop], words) else None


def first_call(
    grammar: str, words: str, language: Language, follows: bool = False, /, **readers: Reader
) -> list[ToolCall]:
    """Sentences marked `follows`, such as "cancel it", count only while the topic is this one."""
    for call in calls_in(grammar, words, language, **readers):
        arguments = dict(call.arguments)
        if not arguments.pop("follows", False) or follows:
            return [ToolCall(call.name, arguments)]
    return []


def follow_up_in(
    grammar: str, words: str, language: Language, /, **readers: Reader
) -> list[ToolCall]:
    """By the sentences that count only within a few turns of that ability's use."""
    return list(islice(calls_in(grammar, words, language, FOLLOW_UPS, **readers), 1))


def names_in(words: str, language: Language) -> list[str]:
    """What an answer to "Which one?" may name. Any few words look like one, so check them."""

    def name(phrase: Phrase) -> dict[str, str] | None:
        is_short = len(phrase.words) <= _NAME_WORDS and len(phrase.text) <= _NAME_CHARACTERS
        return {"name": phrase.without("articles").text} if is_short else None

    return [call.arguments["name"] for call in calls_in("names", words, language, name=name)]


def kept(phrase: Phrase) -> dict[str, list[str]] | None:
    """The wildcard after "except": one name or several."""
    joints = "|".join(grammar_words(phrase.language, "joints"))
    parts = filter(None, re.split(rf"(?i)\s*(?:,|\b(?:{joints})\b)\s*", phrase.text))
    names = [names_in(re.sub(r"['’]s$", "", part), phrase.language)[:1] for part in parts]
    return {"keep": [name for [name] in names]} if names and all(names) else None
