"""Picks the one tool or skill of the user's that some words are for, by its description.

The embedding finds the subject, but puts "make a branch" as near to listing branches as to
creating one. So the verbs are compared too.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from sonia_tui.config.languages import DEFAULT_LANGUAGE, Language, alternatives, language_data
from sonia_tui.tools.contract import Tool, Trait
from sonia_tui.tools.provider.classifier import Classifier
from sonia_tui.tools.provider.registry import Providers
from sonia_tui.tools.reading.said import read
from sonia_tui.tools.reading.wording import Wording
from sonia_tui.tools.words import words_of

_DESCRIPTION_CHARACTERS = 200
# Added to the likeness for a word that no other tool has, and for the same kind of verb.
_FOR_A_WORD, _FOR_THE_VERB = 0.15, 0.12
_AGAINST_THE_VERB = 0.15  # one reads and the other changes, or they are opposites
_OPPOSITES = ({"on", "off"}, {"create", "remove"})
_READS = "read"
_CHANGE_NOTHING = (_READS, "convert")
_SWITCHING = frozenset({"turn", "turns", "switch", "power", "shut", "put"})


@dataclass(frozen=True)
class Choice:
    name: str
    description: str
    likeness: float
    tool: Tool | None  # None for a skill
    lead: float  # over the next best
    named: frozenset[str]  # the words that were said of its name, but for verbs
    is_asked: bool  # the words are a question
    is_ordered: bool  # they start with a verb of its kind
    has_its_verb: bool  # they start as its description does


@dataclass(frozen=True)
class _Card:
    texts: Sequence[str]
    name: frozenset[str]  # stems
    stems: frozenset[str]
    verbs: frozenset[str]


def best_of(
    providers: Providers, classifier: Classifier, words: str, language: Language
) -> Choice | None:
    offered = (tool for tool in providers.added_tools() if tool.offered)
    tools = [tool for tool in offered if Trait.MODELS_OWN not in tool.traits]
    english = in_english(words, language)
    sounds_asked = words.rstrip().endswith("?") and _READS in _verbs(english)
    if is_asked := sounds_asked or is_a_question(words, language):
        tools = [tool for tool in tools if not _writes(tool)]
    entries: list[tuple[str, str, Tool | None]]
    entries = [(tool.spec.name, tool.spec.description, tool) for tool in tools]
    entries += [(name, text, None) for name, text in providers.skills().items()]
    if not entries:
        return None
    cards = [_card_of(tool) if tool else _card(name, text, None) for name, text, tool in entries]
    scores = _scores(cards, classifier, english)
    best, *others = sorted(range(len(cards)), key=lambda at: -scores[at])
    lead = scores[best] - (scores[others[0]] if others else 0)
    named = frozenset(w for w in words_of(english) if _stem(w) in cards[best].name)
    name, description, tool = entries[best]
    is_ordered = bool(_verbs(" ".join(words_of(english)[:1])) & cards[best].verbs - {_READS})
    has_its_verb = is_ordered and _first_stem(english) == _first_stem(description)
    return Choice(
        name, cards[best].texts[1], scores[best], tool, lead, named, is_asked, is_ordered,
        has_its_verb,
    )  # fmt: skip


def _first_stem(text: str) -> list[str]:
    return [_stem(word) for word in words_of(text)[:1]]


def is_a_question(words: str, language: Language) -> bool:
    """A request is none, however politely it is put."""
    said = read(words, language)
    return bool(said and Wording(said).has("question"))


def _writes(tool: Tool) -> bool:
    """Any tool counts as a write until the user says otherwise, so its own words are heeded."""
    if tool.risk != "write" or tool.spec.is_said_to_read:
        return False
    verbs = _card_of(tool).verbs
    return tool.spec.is_said_to_read is False or bool(verbs and verbs.isdisjoint(_CHANGE_NOTHING))


def seems_to_read(tool: Tool) -> bool:
    return tool.risk != "write" or bool(tool.spec.is_said_to_read) or _READS in _card_of(tool).verbs


def likenesses(
    tools: Sequence[Tool], classifier: Classifier | None, words: str, language: Language
) -> list[float]:
    return _scores([_card_of(tool) for tool in tools], classifier, in_english(words, language))


def _scores(cards: Sequence[_Card], classifier: Classifier | None, english: str) -> list[float]:
    texts = [text for card in cards for text in card.texts]
    likeness = iter(classifier.likeness(english, texts) if classifier else ())
    said, verbs = stems_of(english), _verbs(english)
    spread = Counter(stem for card in cards for stem in card.stems)
    return [
        max([next(likeness, 0.0) for _ in card.texts])
        + _FOR_A_WORD * min(sum(1 / spread[stem] for stem in card.stems & said), 1.5)
        + _by_verbs(verbs, card.verbs)
        for card in cards
    ]


def _by_verbs(said: frozenset[str], own: frozenset[str]) -> float:
    if said & own:
        return _FOR_THE_VERB
    is_other_way = (_READS in said) != (_READS in own) or any(p <= said | own for p in _OPPOSITES)
    return -_AGAINST_THE_VERB if said and own and is_other_way else 0.0


def _card_of(tool: Tool) -> _Card:
    titles = filter(None, [tool.spec.title.lower()])
    return _card(tool.spec.name, tool.spec.description, (*tool.examples, *titles))


@lru_cache(maxsize=4096)
def _card(name: str, description: str, examples: tuple[str, ...] | None) -> _Card:
    """`examples` is None for a skill, whose verbs say little of what it is for."""
    title = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).lower()
    first = re.split(r"(?<=[.!?])\s|\n| \(Folder: ", description.strip())[0]
    first = first[:_DESCRIPTION_CHARACTERS]
    texts = [title, f"{title}: {first}", *(examples or ())]
    verbs = _verbs(title) | _verbs(" ".join(first.split()[:3]))
    verbs = frozenset() if examples is None else verbs
    return _Card(texts, stems_of(title), stems_of(f"{title} {first}"), verbs)


def _verbs(text: str) -> frozenset[str]:
    """The kinds of the first verb. "Turn the lamp off" is known by its last word."""
    kinds, words = _verb_kinds(), words_of(text)
    states = {"on", "off"} & {*words[:3], *words[-2:]}
    if states and not _SWITCHING.isdisjoint(words) and _READS not in kinds.get(words[0], ()):
        return frozenset(states)
    for word, following in zip(words, [*words[1:], ""], strict=False):
        forms = (f"{word} {following}", word, word.removesuffix("s"), word.removesuffix("es"))
        if found := next((kinds[form] for form in forms if form in kinds), None):
            return found
    return frozenset()


@cache
def _verb_kinds() -> dict[str, frozenset[str]]:
    table = language_data(DEFAULT_LANGUAGE, "glossary")["verbs"]
    pairs = [(verb, kind) for kind, verbs in table.items() for verb in alternatives(verbs)]
    return {verb: frozenset(k for v, k in pairs if v == verb) for verb, _ in pairs}


def stems_of(text: str) -> frozenset[str]:
    small = _small_words()
    return frozenset(_stem(word) for word in words_of(text) if word not in small) - small


@cache
def _small_words() -> frozenset[str]:
    filler = language_data(DEFAULT_LANGUAGE, "grammar/common")["loose"]["filler"]
    return frozenset({*alternatives(filler), *_verb_kinds()})


def _stem(word: str) -> str:
    return re.sub(r"(?<=...)(?:ing|ed|es|e|s)$", "", word)[:7]


def in_english(words: str, language: Language) -> str:
    """Tools are described in English, and so was the embedding taught."""
    tables = language_data(language, "glossary")
    glossary = tables["english"] | (tables["asked"] if is_a_question(words, language) else {})
    found = [glossary.get(word, glossary.get(word[:-1], word)) for word in words_of(words)]
    if found == words_of(words):
        return words
    return " ".join(filter(None, found))
