"""Second readings of the same sound, where Whisper's first is doubtful. Each costs little, since
the sound is encoded already and the first reading is the draft.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sonia_tui.config.languages import Language, language_data
from sonia_tui.engines.speech.name_calls import holds_name
from sonia_tui.engines.speech.recognisers.expecting import Expected
from sonia_tui.engines.speech.recognisers.whisper.hypothesis import Hypothesis

# All in log-odds.
_LAST_TURN = 1.5
_KNOWN = 2.0
_OUT_OF_REACH = 4.5
# Told of "Sonia", Whisper writes it for "so near" too, but hardly more surely than it did those.
_NAME_GAIN = 1.0
_LOST_TOKENS = 5  # more than a misheard name adds
_LONGEST_LOOP = 20  # tokens


@dataclass(frozen=True)
class Doubts:
    read: Callable[[Language, Sequence[int], str], Hypothesis]  # language, draft and hint
    text: Callable[[Sequence[int]], str]
    expected: Expected

    def in_likeliest_language(self, first: Hypothesis, odds: dict[Language, float]) -> Hypothesis:
        """Of a word or two, Whisper's own guess is nearly always English."""
        usual = self.expected.language
        lead = {
            language: own + _hearing(language)["head_start"] + _LAST_TURN * (language == usual)
            for language, own in odds.items()
        }
        rivals = (each for each in lead if each != first.language)
        readings = [first] + [
            self.read(each, first.tokens, "")
            for each in rivals
            if each == usual or lead[each] > lead[first.language] - _OUT_OF_REACH
        ]
        if len(readings) == 1:
            return first
        known = {each.language: self.text(each.tokens) for each in readings if self._knows(each)}
        if usual in known and all(self.expected.knows(known[usual], each) for each in lead):
            return next(each for each in readings if each.language == usual)  # as "no" is
        return max(
            readings,
            key=lambda each: (
                lead[each.language] + sum(each.scores) + _KNOWN * (each.language in known)
            ),
        )

    def as_request(self, first: Hypothesis, hint: str) -> Hypothesis:
        """The hint mends a request, but only spoils other speech."""
        hinted = self.read(first.language, first.tokens, hint)
        is_better = hinted.score > first.score and not hinted.ran_on
        is_wanted = not self.expected.is_request or self._knows(hinted)
        return hinted if is_better and is_wanted else first

    def with_name(self, first: Hypothesis) -> Hypothesis:
        """Whisper spells a name that it was not told of in any way, or makes other words of it."""
        name = self.expected.name
        if holds_name(self.text(first.tokens), name):
            return replace(first, no_speech=0.0)  # what it invents is never an unhinted name
        if first.is_invented:
            return first
        hint = _hearing(first.language)["name_hint"].format(name=name)
        hinted = self.read(first.language, first.tokens, hint)
        if hinted.ran_on or not holds_name(self.text(hinted.tokens), name):
            return first
        if len(first.tokens) - len(hinted.tokens) >= _LOST_TOKENS:
            return replace(first, lost_words=True)
        is_surer = sum(hinted.scores) - sum(first.scores) > _NAME_GAIN
        return replace(hinted, unhinted=first.tokens) if is_surer else first

    def _knows(self, reading: Hypothesis) -> bool:
        return self.expected.knows(self.text(reading.tokens), reading.language)


def without_loop(reading: Hypothesis) -> Hypothesis:
    """What it wrote until it began to repeat itself."""
    tokens = reading.tokens
    for period in range(1, min(_LONGEST_LOOP, len(tokens) // 2) + 1):
        end = len(tokens)
        while end > period and tokens[end - 1] == tokens[end - 1 - period]:
            end -= 1
        if len(tokens) - end >= max(period, 3):
            return replace(reading, tokens=tokens[:end], scores=reading.scores[:end])
    return reading


def _hearing(language: Language) -> dict[str, Any]:
    return dict(language_data(language, "language")["hearing"])
