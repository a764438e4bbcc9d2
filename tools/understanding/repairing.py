"""Where speakers correct themselves: in one sentence, or in the turn after it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sonia_tui.config.languages import Language, language_data
from sonia_tui.tools.calling.undo import UNDO
from sonia_tui.tools.contract import Request, ToolCall
from sonia_tui.tools.provider.reader import Reading
from sonia_tui.tools.provider.registry import Providers
from sonia_tui.tools.reading.said import after_opening, grammar_words
from sonia_tui.tools.understanding.cutting import cuts, says
from sonia_tui.tools.understanding.following import Follower, corrected
from sonia_tui.tools.understanding.guessing import ACTS, Guesser, exact
from sonia_tui.tools.words import folded, words_of

_LONGEST_REPAIR_WORDS = 8
_TIMES = ("when", "seconds")
_BARE_NO = re.compile(r"(?i)\s+no\s+")


class Repairer:
    def __init__(self, providers: Providers, guesser: Guesser, follower: Follower) -> None:
        self._providers, self._guesser, self._follower = providers, guesser, follower

    def within(self, words: str, language: Language) -> Request | None:
        """As in "a timer for ten, no, fifteen minutes"."""
        for head, tail in list(cuts(words, language, "correction"))[:1]:
            first = exact(self._providers, head, language) or self._guesser.guess(head, language)
            # With no mark before it, "bread no seeds" may well be one item.
            has_items = any("items" in call.arguments for call in (*first.calls, *first.waiting))
            if has_items and _BARE_NO.fullmatch(words[len(head) : words.rindex(tail)]):
                return None
            if meant := self._amended(first, tail, language) or self._resaid(first, tail, words):
                return self._request(first, words, meant)
        return None

    def of_last_turn(self, words: str, language: Language) -> Request | None:
        """As in "sorry, level 4" or "not Dan, Stan". What that turn changed is undone first."""
        last, has_changed = self._follower.last_served()
        if not last or len(words.split()) > _LONGEST_REPAIR_WORDS:
            return None
        for text in _said_again(last.words.rstrip(".?!"), words, language):
            found = self._with_calls(text, last.language)
            if found and self._is_another_version(found, last):
                calls = self._in_its_place(last, found) if has_changed else found.calls
                request = self._request(last, words, Reading(calls)) if calls else None
                return request and replace(request, kind=last.kind)
        return None

    def _in_its_place(self, last: Request, found: Request) -> Sequence[ToolCall]:
        """A new time may be refused, so what was set is moved, and not undone first."""
        was, call = last.calls[0], found.calls[0]
        changed = {key for key, value in call.arguments.items() if was.arguments.get(key) != value}
        if not call.name.startswith("set_") or changed.isdisjoint(_TIMES):
            return [ToolCall(UNDO, {}), *found.calls]
        reader = self._providers.reader_of(call)
        return reader.redo(was, call) if reader and len(found.calls) == len(changed) == 1 else ()

    def _is_another_version(self, found: Request, last: Request) -> bool:
        if [call.name for call in found.calls] != [call.name for call in last.calls]:
            return False
        call, was = found.calls[0], last.calls[0]
        reader, label = self._providers.reader_of(call), call.arguments.get("label")
        names_another = label != was.arguments.get("label") and not call.name.startswith("set_")
        if names_another and not (reader and label and reader.is_stored(label, found.language)):
            return False
        return [c.arguments for c in found.calls] != [c.arguments for c in last.calls]

    def _amended(self, first: Request, tail: str, language: Language) -> Reading | None:
        calls = first.calls or (first.waiting if first.missing or first.sureness >= ACTS else ())
        value = corrected(tail, language) or tail
        found = len(calls) == 1 and self._follower.amended(calls[0], value, language, first)
        return replace(found, left_over=[*first.left_over, *found.left_over]) if found else None

    def _resaid(self, first: Request, tail: str, words: str) -> Reading | None:
        if not first.calls:
            return None
        for text in _from_the_same_word(first.words, tail):
            if (found := self._with_calls(text, first.language)) and found.kind == first.kind:
                return Reading(found.calls)
        acts_on_both = self._guesser.guess(words, first.language).calls
        return Reading(first.calls, left_over=[tail]) if acts_on_both else None

    def _with_calls(self, words: str, language: Language) -> Request | None:
        found = exact(self._providers, words, language) or self._follower.going_on(words, language)
        return found if found and found.calls else None

    def _request(self, first: Request, words: str, meant: Reading) -> Request:
        blank = Request(first.kind, first.language, words, first.sureness)
        return self._guesser.request_for(blank, meant)


def _said_again(earlier: str, words: str, language: Language) -> Iterator[str]:
    """The earlier sentence, with the correction that `words` make."""
    tail = (after_opening(words, language, "regrets") or words).rstrip(".!")
    for form in language_data(language, "grammar/common")["cuts"]["swaps"]:
        if found := re.fullmatch(form, folded(tail)):
            old, new = (tail[slice(*found.span(name))] for name in ("old", "new"))
            parts = re.split(rf"(?i)(?<!\w){re.escape(old)}(?!\w)", earlier)
            yield from [new.join(parts)] if len(parts) == 2 else ()
    value = corrected(words, language) if after_opening(words, language, "firm") else None
    if value and not says(value, language, "another_deed"):
        # Any remark may start with "the", so that needs "I meant".
        is_a_remark = words_of(value)[0] in grammar_words(language, "articles")
        if not is_a_remark or after_opening(words, language, "meant"):
            yield from _from_the_same_word(earlier, value)


def _from_the_same_word(head: str, tail: str) -> Iterator[str]:
    """The sentence as it was meant, if the speaker went back to a word and went on from there."""
    said, again = head.split(), words_of(tail)[:1]
    for at in reversed(range(len(said))):
        if again and words_of(said[at]) == again:
            yield " ".join([*said[:at], tail])
