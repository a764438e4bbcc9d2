"""Keeps a reply from claiming a deed that no call did. Pure.

Words flow until a sentence names something that can be acted on, or the speaker as a doer. From
there it is held, and judged at its end. How the stream was cut makes no difference.
"""

from collections.abc import Sequence
from copy import copy

from sonia_tui.config.languages import words_in_any
from sonia_tui.tools._claiming.backing import backs
from sonia_tui.tools._claiming.request import request_in
from sonia_tui.tools._claiming.sentences import Claim, claims_in
from sonia_tui.tools._claiming.wording import holds, plain
from sonia_tui.tools.contract import Deed

__all__ = ["ClaimGuard", "Deed", "prepare"]

_SENTENCE_WORDS = 60  # one that never ends is judged in pieces
_WORD_CHARACTERS = 60
_RECENT_WORDS = 7
_LAG_WORDS = 3
_EARLIER_DEEDS = 40
_QUOTES = {'"': '"', "“": "”", "«": "»", "'": "'", "‘": "’"}
_WRAPPING = "*_`()[]"
_ASSENT = "^{filler}(?: {filler}| [,.!]){0,8}$"  # "Sure!" would be half of the claim that follows
_ABBREVIATIONS = frozenset(words_in_any("abbreviations"))


def prepare() -> None:
    """Compiles the patterns, which the first reply would otherwise wait for."""
    for wary in (False, True):
        guard = ClaimGuard("Set it.", [Deed("set_timer", "", True)], (), wary)
        guard.push("Well, the timer is set. I've set it and saved it. Ho impostato il timer.")
        guard.flush()


class ClaimGuard:
    """For one message. `words` are the user's; `wary`: they asked for a deed, or a call failed."""

    def __init__(
        self, words: str, now: Sequence[Deed], earlier: Sequence[Deed], wary: bool = False
    ) -> None:
        self.caught = False
        self._request = request_in(words)
        self._now, self._earlier = now, earlier[-_EARLIER_DEEDS:]
        self._asked = wary or bool(self._request.orders)
        self._word: list[str] = []
        self._held: list[str] = []
        self._free: list[str] = []
        self._sentence: list[str] = []  # plain words
        self._is_suspect = False
        self._is_first_word = True
        self._closing_quote = ""
        self._in_code = False
        self._in_draft = False

    def push(self, delta: str) -> str:
        """The text that may now be spoken."""
        for char in delta:
            if self.caught:
                break
            if char.isspace():
                self._end_word(char)
                continue
            self._word.append(char)
            if char == "," and self._is_first_word and not self._word[-2:][0].isdigit():
                self._end_word("")  # the voice starts on it without waiting for a space
        free, self._free = "".join(self._free), []
        return free

    def flush(self) -> str:
        if not self.caught:
            self._end_word("")
        if not self.caught:
            self._end_sentence()
        if not self.caught:
            self._release()
        return self.push("")

    def would_catch(self) -> bool:
        """Whether the message would hold a false claim if it ended here."""
        trial = copy(self)
        trial._word, trial._sentence = list(self._word), list(self._sentence)
        trial._held, trial._free = list(self._held), []
        trial.flush()
        return trial.caught

    def _end_word(self, space: str) -> None:
        word, self._word = "".join(self._word), []
        is_flowing = not self._held
        self._held.append(word + space)
        if word:
            self._is_first_word = False
            self._in_code ^= word.count("```") % 2 == 1
            if not self._in_code:
                self._sentence += self._unquoted(word).split()
        if space == "\n":
            self._closing_quote = ""  # one that was left open must not excuse all the rest
        if space == "\n" or _ends_sentence(word) or len(self._sentence) >= _SENTENCE_WORDS:
            self._end_sentence()
        elif word:
            self._release(keep=self._words_to_hold())
        elif is_flowing:
            self._release()

    def _unquoted(self, word: str) -> str:
        bare = word.strip(_WRAPPING)
        opens = not self._closing_quote and bare[:1] in _QUOTES
        if opens:
            self._closing_quote, bare = _QUOTES[bare[0]], bare[1:]
        if not self._closing_quote:
            return plain(word[-_WORD_CHARACTERS:])
        inside = bare.rstrip(f",.;:!?{_WRAPPING}")
        if not inside.endswith(self._closing_quote):
            return "§" if opens else ""
        self._closing_quote = ""
        return f"{'§' if opens else ''} {plain(bare[len(inside) :])}"

    def _words_to_hold(self) -> int:
        if self._is_free_text():
            return 0
        if self._asked or self._request.checks_a_state or self._is_suspect:
            return len(self._held)
        words = self._sentence[-_RECENT_WORDS:]
        recent = " ".join(words if len(self._sentence) > len(words) else [",", *words])
        self._is_suspect = holds("suspect", recent)
        if self._is_suspect or holds("doer", recent) or holds(_ASSENT, " ".join(self._sentence)):
            return len(self._held)
        return _LAG_WORDS if holds("undecided", recent) else 0

    def _is_free_text(self) -> bool:
        request = self._request
        is_made_up = request.wants_fiction or self._in_draft
        return self._in_code or (is_made_up and not request.orders)

    def _end_sentence(self) -> None:
        sentence, self._sentence, self._is_suspect = " ".join(self._sentence), [], False
        if not sentence and len(self._held) > 1 and not self._in_code:
            return  # a blank line after "Sure!"
        self._in_draft |= self._request.wants_draft and holds("^{salutation}", sentence)
        claims = () if self._is_free_text() else claims_in(sentence, self._request, self._asked)
        if any(self._is_false(claim, sentence) for claim in claims):
            self.caught = True
        elif self._is_free_text() or not holds(_ASSENT, sentence):
            self._release()
        self._in_draft |= self._request.wants_draft and sentence.endswith(":")

    def _is_false(self, claim: Claim, sentence: str) -> bool:
        request = self._request
        if request.wants_fiction or request.wants_draft:
            is_sending = request.wants_draft and not self._in_draft and "message" in claim.topics
            is_ordered = request.orders and (not claim.sorts or claim.sorts & request.orders)
            if not (is_sending or is_ordered or (request.orders and claim.topics & request.topics)):
                return False
        looks_back = request.recalls or not self._asked or holds("earlier", sentence)
        deeds = [*self._now, *(self._earlier if looks_back else ())]
        return not any(backs(deed, claim) for deed in deeds)

    def _release(self, keep: int = 0) -> None:
        count = max(0, len(self._held) - keep)
        self._free += self._held[:count]
        del self._held[:count]


def _ends_sentence(word: str) -> bool:
    bare = word.rstrip("\"'”’»)]*_`").lower()
    return bare.endswith((".", "!", "?", "…")) and bare[:-1] not in _ABBREVIATIONS
