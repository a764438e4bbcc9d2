"""What a question asks for, as far as its words tell."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from sonia_tui.config.languages import Language
from sonia_tui.tools.knowledge.passages import Passage
from sonia_tui.tools.knowledge.terms import (
    find_title,
    grammar,
    is_generic,
    stem,
    stems_of,
    terms_of,
)
from sonia_tui.tools.provider.sources import Query
from sonia_tui.tools.reading.wording import is_said, patterns_of
from sonia_tui.tools.words import folded, words_of

_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Question:
    text: str  # with no "do you know" before it
    language: Language

    @classmethod
    def of(cls, words: str, language: Language) -> "Question":
        found = _first("lead_in", words, language)
        skipped = len(found[0].split()) if found else 0
        starts = [word.start() for word in _WORD.finditer(words)][skipped:]
        text = words[starts[0] :] if starts else words
        return cls(" ".join(text.split()).rstrip("?.! "), language)

    def says(self, pattern: str) -> bool:
        return is_said("knowledge", pattern, self.text, self.language)

    @cached_property
    def terms(self) -> Sequence[str]:
        line = self.topic or " ".join(words_of(self.text))
        for phrase, word in grammar(self.language)["phrases"].items():
            line = re.sub(rf"\b(?:{phrase})\b", word, line)
        return terms_of(line, self.language)

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(stem(term, self.language) for term in self.terms)

    @cached_property
    def names(self) -> frozenset[str]:
        """The terms that were written with a capital, as a recogniser writes a name."""
        capitals = (word for word in _WORD.findall(self.text)[1:] if word.istitle())
        return frozenset(map(folded, capitals)).intersection(self.terms)

    @cached_property
    def subject(self) -> str:
        """Of "who is ..." or "tell me about ...", which an article's opening answers."""
        return self._value("defining")

    @property
    def bare_subject(self) -> str:
        found = _first("subject_opening", self.subject, self.language)
        return self.subject[found.end() :] if found else self.subject

    @cached_property
    def topic(self) -> str:
        """Of "what did I tell you about ...", which any note on it answers."""
        return self._value("recalling")

    @cached_property
    def wants(self) -> Sequence[str]:
        """The kinds of value that an answer must hold, such as "date"."""
        kinds = grammar(self.language)["values"]
        return [kind for kind in kinds if self.says(f"wants_{kind}") and not self.topic]

    @cached_property
    def value_words(self) -> frozenset[str]:
        """Such as "cost", for which a price in the answer stands."""
        cues = (_first(f"wants_{kind}", self.text, self.language) for kind in self.wants)
        every = [each.split() for cue in cues if cue for each in cue.re.findall(cue.string)]
        return frozenset(word for cue in every for word in (cue[0], cue[-1]))

    @cached_property
    def categories(self) -> frozenset[str]:
        """As "flowers" in "which flowers", for which the answer has an instance."""
        words = frozenset(self._value("category").split())
        return frozenset() if words & self.value_words else words

    @cached_property
    def verbs(self) -> frozenset[str]:
        """As far as their place shows them."""
        return self._words("verb")

    @cached_property
    def essentials(self) -> frozenset[str]:
        return self._words("essential")

    def query(self, is_personal: bool = False) -> Query:
        return Query(self.text, self.language, self.terms, is_personal or bool(self.topic))

    def written(self, title: str) -> str:
        """As the reader learnt questions: with capitals, and with a title set off from the rest."""
        text, name = self.text, re.sub(r" \(.*", "", title)
        if words := find_title(title, text).split():
            is_a_phrase = len(terms_of(name, self.language)) < len(words)
            shown = f'"{name}"' if is_a_phrase else name
            spelling = r"(?i)\b" + "(?:the )?" * name.startswith("The ") + r"\W+".join(words)
            text = re.sub(rf"{spelling}\b", lambda _: shown, text, count=1)
        return f"{text[:1].upper()}{text[1:]}?"

    def has_value(self, text: str) -> bool:
        """Whether it holds every kind of value that is wanted, beside the question's own words."""
        own = set(words_of(self.text)).intersection(self.terms) - self.value_words
        rest = _WORD.sub(lambda word: "" if folded(word[0]) in own else word[0], text)
        values = grammar(self.language)["values"]
        return all(re.search(values[kind], rest) for kind in self.wants)

    def threshold(self, name: str) -> float:
        return float(grammar(self.language)["thresholds"][name])

    def is_worldly(self, titles: Iterable[str]) -> bool:
        """Whether any "my", "it" or "today" that it has is part of a title, as in "Let It Be"."""
        line = f" {' '.join(words_of(self.text))} "
        names = [find_title(title, self.text) for title in titles]
        for name in sorted(names, key=len, reverse=True):
            line = line.replace(f" {name} ", " x ") if " " in name else line
        rest = Question(line, self.language)
        return not (rest.says("personal") or rest.says("fleeting") or rest.leans)

    @property
    def leans(self) -> bool:
        """Whether it names nothing, so that only an earlier answer can tell what it is about."""
        if self.says("personal") or self.topic:
            return False
        if not self.says("impersonal") and (found := _first("pronoun", self.text, self.language)):
            before = terms_of(found.string[: found.start()], self.language)
            named = {*before} - self._words("asked_for")
            return all(is_generic(term, self.language) for term in named)
        return not self.subject and all(is_generic(term, self.language) for term in self.terms)

    @property
    def names_nothing(self) -> bool:
        """Unlike "when do they collect the bins", which a note may answer."""
        is_empty = all(is_generic(term, self.language) for term in self.terms)
        return self.leans and (is_empty or self.says("unnamed"))

    def asks_for(self, row: Passage) -> bool:
        """Whether it has the word for that row."""
        label = stems_of(f"{row.plain_label} {row.for_a_model(self.language)[0]}", self.language)
        return bool(row.label and self.stems & label - stems_of(row.context, self.language))

    def _words(self, pattern: str) -> frozenset[str]:
        line = " ".join(words_of(self.text))
        patterns = patterns_of("knowledge", self.language, pattern)
        return frozenset(found["it"] for each in patterns for found in each.finditer(line))

    def _value(self, pattern: str) -> str:
        found = _first(pattern, self.text, self.language)
        return found["it"] if found else ""


def _first(pattern: str, text: str, language: Language) -> re.Match[str] | None:
    line = " ".join(words_of(text))
    found = (each.search(line) for each in patterns_of("knowledge", language, pattern))
    return next(filter(None, found), None)
