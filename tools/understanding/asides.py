"""Remarks that stand beside a request: "it's cold in here, give the dough another half hour"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.reading.said import read
from sonia_tui.tools.understanding.wording import Wording
from sonia_tui.tools.words import folded, words_of

_MOST_CLAUSES = 4


@dataclass(frozen=True)
class Split:
    """A sentence, as the clauses that may be its request and those around them."""

    language: Language
    before: Sequence[str]
    request: str
    after: Sequence[str]

    def unread(self, calls: Sequence[ToolCall], today: date) -> list[str]:
        """The asides that may bear on what these calls should be."""
        names = [str(each) for call in calls for each in _named_in(call)]
        is_vague = not names or any(self._is_a_pointer(name) for name in names)
        is_sweeping = any(c.arguments.get("all") or c.name.startswith("clear_") for c in calls)

        def is_harmless(aside: str, is_before: bool) -> bool:
            if self._is("interjection", aside):
                return True
            if is_sweeping or self._has_values(aside, today):
                return False
            if self._is("contrast", aside):  # it only matters where the request names nothing
                is_named = any(
                    set(words_of(name)) == _content(aside, self.language) for name in names
                )
                return not (is_vague or is_before or is_named or self._has("list", aside))
            if self._is("refusal", aside):
                return is_before and bool(re.match(self._patterns["only"], folded(self.request)))
            return not self._has("condition", aside)

        return [
            *(each for each in self.before if not is_harmless(each, True)),
            *(each for each in self.after if not is_harmless(each, False)),
        ]

    def points_at_an_aside(self, calls: Sequence[ToolCall]) -> bool:
        """In "the oven is free, cancel it" only the remark could say which."""
        names = [str(each) for call in calls for each in _named_in(call)]
        said, call = read(self.request, self.language), calls[0]
        points = all(map(self._is_a_pointer, names)) or (said and Wording(said).has("pointer"))
        gives_a_value = call.name.startswith("set_") or call.arguments.keys() & {"seconds", "when"}
        is_vague = bool(points and not gives_a_value)
        return is_vague and any(self._is("statement", each) for each in self.before)

    @property
    def has_only_asides(self) -> bool:
        forms = ("interjection", "statement", "contrast", "refusal")
        asides = (*self.before, *self.after)
        return all(
            any(self._is(form, each) for form in forms) and not self._has("quoting", each)
            for each in asides
        )

    @property
    def _patterns(self) -> dict[str, str]:
        data = language_data(self.language, "grammar/common")
        return {**data["asides"], "condition": data["cuts"]["condition"]}

    def _is(self, form: str, aside: str) -> bool:
        return bool(re.fullmatch(self._patterns[form], " ".join(words_of(aside))))

    def _has(self, pattern: str, aside: str) -> bool:
        return bool(re.search(self._patterns[pattern], " ".join(words_of(aside))))

    def _is_a_pointer(self, name: str) -> bool:
        return (
            " ".join(words_of(name)) in language_data(self.language, "grammar/common")["pointers"]
        )

    def _has_values(self, aside: str, today: date) -> bool:
        """A time or an amount that the request does not have."""
        if not (said := read(aside, self.language)):
            return True
        words, own = Wording(said), set(words_of(self.request))
        values = [said.text[each.start : each.end] for each in words.times(today)]
        values += [phrase.text for _, phrase in words.numbers()]
        values += [said.text[each.start : each.end] for each in said.tokens if each.seconds]
        pronoun = self._patterns["pronoun"]
        return any(not own.issuperset(words_of(v)) and folded(v) != pronoun for v in values)


def splits(words: str, language: Language) -> Iterator[Split]:
    """Each way in which the other clauses have the form of an aside, the longest request first."""
    mark = language_data(language, "grammar/common")["asides"]["between"]
    marks = [each.span() for each in re.finditer(mark, folded(words))]
    starts, ends = [0, *(end for _, end in marks)], [*(start for start, _ in marks), len(words)]
    clauses, count = [words[a:b] for a, b in zip(starts, ends, strict=True)], len(starts)
    for size in range(count - 1 if count <= _MOST_CLAUSES else 0, 0, -1):
        for first in range(count - size + 1):
            request = words[starts[first] : ends[first + size - 1]]
            split = Split(language, clauses[:first], request, clauses[first + size :])
            if split.has_only_asides:
                yield split


def _named_in(call: ToolCall) -> list[object]:
    given = call.arguments
    return [*given.get("items", ()), *(given[key] for key in ("label", "to") if key in given)]


def _content(aside: str, language: Language) -> set[str]:
    said = read(aside, language)
    return {word for run in Wording(said).runs() for word in run.words} if said else set()
