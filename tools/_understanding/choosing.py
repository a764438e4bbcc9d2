"""Picks the one tool or skill of the user's that some words are for, by its description."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools._house import House
from sonia_tui.tools._understanding.sense import Sense
from sonia_tui.tools.contract import Tool
from sonia_tui.tools.words import words_of

_DESCRIPTION_CHARACTERS = 200
_FOR_ITS_NAME = 0.25  # added to the likeness when every word of the name was said
_STEM = 5


@dataclass(frozen=True)
class Choice:
    name: str
    description: str
    likeness: float
    tool: Tool | None  # None for a skill
    lead: float = 0.0  # over the next best


def best_of(house: House, sense: Sense, words: str, language: Language) -> Choice | None:
    candidates = list(_candidates(house))
    if not candidates:
        return None
    english = _in_english(words, language)
    texts = [(at, text) for at, (_, _, tool) in enumerate(candidates)
             for text in _texts(*candidates[at][:2], tool.examples if tool else ())]  # fmt: skip
    scores = [0.0] * len(candidates)
    for (at, _), score in zip(texts, sense.likeness(english, [t for _, t in texts]), strict=False):
        scores[at] = max(scores[at], score)
    said = {word[:_STEM].removesuffix("s") for word in words_of(english)}
    names = [{w[:_STEM].removesuffix("s") for w in words_of(_spaced(n))} for n, _, _ in candidates]
    shared = set.intersection(*names) if len(names) > 1 else set()
    for at, name in enumerate(names):
        own = name - shared or name
        scores[at] += _FOR_ITS_NAME * len(own & said) / max(len(own), 1)
    best, *others = sorted(range(len(candidates)), key=lambda at: -scores[at])
    name, description, tool = candidates[best]
    lead = scores[best] - (scores[others[0]] if others else 0)
    return Choice(name, f"{_spaced(name)}. {description}", scores[best], tool, lead)


def _candidates(house: House) -> Iterator[tuple[str, str, Tool | None]]:
    for tool in house.providers.theirs():
        if tool.offered:
            yield tool.spec.name, tool.spec.description, tool
    for name, description in house.skills.descriptions().items():
        yield name, description, None


def _texts(name: str, description: str, examples: Sequence[str]) -> list[str]:
    first = re.split(r"(?<=[.!?])\s|\n| \(Folder: ", description.strip())[0]
    return [_spaced(name), f"{_spaced(name)}: {first[:_DESCRIPTION_CHARACTERS]}", *examples]


def _spaced(name: str) -> str:
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).lower()


def _in_english(words: str, language: Language) -> str:
    """Tools are described in English, and so was the embedding taught."""
    glossary = language_data(language, "glossary")["english"]
    if not glossary:
        return words
    found = (glossary.get(word, glossary.get(word[:-1], word)) for word in words_of(words))
    return " ".join(filter(None, found))
