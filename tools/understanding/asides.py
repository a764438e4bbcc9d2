"""Remarks that stand beside a request: "it's cold in here, give the dough another half hour"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.reading.names import is_part_of
from sonia_tui.tools.reading.said import read
from sonia_tui.tools.reading.when import DAY_FIELDS
from sonia_tui.tools.reading.wording import Wording
from sonia_tui.tools.words import folded, words_of

_MOST_CLAUSES = 4
_FORMS = ("interjection", "statement", "contrast", "refusal")


@dataclass(frozen=True)
class Split:
    """A sentence, as the clauses that may be its request and those around them."""

    language: Language
    before: Sequence[str]
    request: str
    after: Sequence[str]

    @property
    def has_only_asides(self) -> bool:
        return all(
            any(self._is(form, each) for form in _FORMS) and not self._has("quoting", each)
            for each in (*self.before, *self.after)
        )

    def resolved(self, call: ToolCall, stored: Sequence[str]) -> ToolCall | None:
        """In "the pasta is boiling over, add two minutes" the remark says which timer."""
        if call.name.startswith(("set_", "add_")) or not self._is_vague(call):
            return call
        named = self._mentioned(stored)
        if len(named) != 1:
            return None if named else call
        which = {"items": named} if "items" in call.arguments else {"label": named[0]}
        return replace(call, arguments={**call.arguments, **which})

    def unread(self, calls: Sequence[ToolCall], stored: Sequence[str], today: date) -> list[str]:
        """The asides that may bear on what these calls should be."""
        is_sweeping = any(map(_is_sweeping, calls))
        may_spare_one = is_sweeping and bool(self.after or self._mentioned(stored))
        return [
            aside
            for aside in (*self.before, *self.after)
            if not self._is("interjection", aside)
            and (may_spare_one or self._has_values(aside, today) or self._turns(aside, calls))
        ]

    def _mentioned(self, stored: Sequence[str]) -> list[str]:
        """For each stored name that the remarks mention, the words that do."""
        remarks = (each for each in (*self.before, *self.after) if self._is("statement", each))
        words = [word for remark in remarks for word in self._content(remark)]
        hits = ([w for w in words if is_part_of(w, name, self.language)] for name in stored)
        return [" ".join(found) for found in hits if found]

    def _turns(self, aside: str, calls: Sequence[ToolCall]) -> bool:
        if self._is("contrast", aside):  # it only confirms a request that names something else
            names = (name for call in calls for name in _named_in(call))
            is_named = any(words_of(name) == self._content(aside) for name in names)
            is_vague = any(map(self._is_vague, calls)) or self._has("list", aside)
            return is_vague or is_named or aside in self.before
        if self._is("refusal", aside):
            return aside in self.after or not re.match(self._patterns["only"], folded(self.request))
        is_sweeping = any(map(_is_sweeping, calls))
        return self._has("condition", aside) or (is_sweeping and not self._is("own_news", aside))

    def _is_vague(self, call: ToolCall) -> bool:
        pointers = language_data(self.language, "grammar/common")["pointers"]
        said = set(words_of(self.request)) - pointers.keys()
        return all(said.isdisjoint(words_of(name)) for name in _named_in(call))

    def _has_values(self, aside: str, today: date) -> bool:
        """A day, a time or an amount, where the request has none of its own."""
        return not self._values(aside, today) <= self._values(self.request, today)

    def _values(self, text: str, today: date) -> set[str]:
        if not (said := read(text, self.language)):
            return {text}
        words = Wording(said)
        given = {field for piece in words.times(today) for field in piece.when.given}
        pronouns = [whole.span.stop for whole in words.wholes("pronoun")]
        numbers = [phrase for _, phrase in words.numbers() if phrase.span.stop not in pronouns]
        kinds = {
            "day": given & DAY_FIELDS,
            "part": "part" in given,
            "amount": numbers or words.lengths or "clock" in given,
        }
        return {kind for kind, is_there in kinds.items() if is_there}

    def _content(self, aside: str) -> list[str]:
        said = read(aside, self.language)
        return [word for run in Wording(said).runs() for word in run.words] if said else []

    @property
    def _patterns(self) -> dict[str, str]:
        data = language_data(self.language, "grammar/common")
        return {**data["asides"], "condition": data["cuts"]["condition"]}

    def _is(self, form: str, aside: str) -> bool:
        return bool(re.fullmatch(self._patterns[form], " ".join(words_of(aside))))

    def _has(self, pattern: str, aside: str) -> bool:
        return bool(re.search(self._patterns[pattern], " ".join(words_of(aside))))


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


def _is_sweeping(call: ToolCall) -> bool:
    return bool(call.arguments.get("all")) or call.name.startswith("clear_")


def _named_in(call: ToolCall) -> list[str]:
    given = call.arguments
    return [*given.get("items", ()), *(given[key] for key in ("label", "to") if key in given)]
