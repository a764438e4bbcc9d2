"""Keeps a reply from claiming a deed that no call did. Pure.

Words flow until a sentence names something that can be acted on, or the speaker as a doer. From
there it is held, and judged at its end. How the stream was cut makes no difference.

While the user waits for something that only a call can do or tell, and none has, the rule is turned
around: every sentence is held, and only a question, a refusal or an explanation is let through.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from sonia_tui.config.languages import words_in_any
from sonia_tui.tools.claims.backdrop import Backdrop
from sonia_tui.tools.claims.backing import backs
from sonia_tui.tools.claims.errands import errands_in, is_for_words
from sonia_tui.tools.claims.request import plain_request, request_in
from sonia_tui.tools.claims.sentences import Claim, claims_in
from sonia_tui.tools.claims.vigil import Vigil
from sonia_tui.tools.claims.wording import holds, plain
from sonia_tui.tools.contract import Deed

_SENTENCE_WORDS = 60  # one that never ends is judged in pieces
_WORD_CHARACTERS = 60
_RECENT_WORDS = 7
_LAG_WORDS = 3
_EARLIER_DEEDS = 40
_QUOTES = {'"': '"', "“": "”", "«": "»", "'": "'", "‘": "’"}
_WRAPPING = "*_`()[]"
_ASSENT = "^{filler}(?: {filler}| [,.!]){0,8}$"  # "Sure!" would be half of the claim that follows
_CONFIRMING = "^(?:{filler} (?:[,.!] )?)?{confirming}"
_EDITS = frozenset({"change", "remove"})
_NO_BACKDROP = Backdrop()
_ABBREVIATIONS = frozenset(words_in_any("abbreviations"))


def prepare() -> None:
    """Compiles the patterns, which the first reply would otherwise wait for."""
    for wary in (False, True):
        guard = ClaimGuard("Set it.", [Deed("set_a_timer", "", True)], (), wary)
        guard.push("Well, the timer is set. I've set it and saved it. Ho impostato il timer.")
        guard.flush()
    for words in ("Zip the logs.", "What's in my notes?", "The logs are big."):
        guard = ClaimGuard(words, (), [Deed("list_my_notes", "", False)])
        guard.push("Which, please? Two. ")


class ClaimGuard:
    """For one message. `words` are the user's; `wary`: a call for them has failed."""

    def __init__(
        self, words: str, now: Sequence[Deed], earlier: Sequence[Deed], wary: bool = False,
        backdrop: Backdrop = _NO_BACKDROP,
    ) -> None:  # fmt: skip
        self.caught = False
        self._now, self._earlier = now, earlier[-_EARLIER_DEEDS:]
        request, errands = request_in(words), errands_in(words, self._earlier, backdrop)
        self._vigil = Vigil(errands, words, now, self._earlier, backdrop.told)
        # "Add some garlic" changes the recipe that she has just given, and nothing else.
        is_about_text = bool(backdrop.last_reply) or backdrop.needs_words
        self._edits = frozenset[str]()
        if is_about_text and request.orders and not (errands or request.topics):
            self._edits, request = request.orders | _EDITS, replace(request, orders=frozenset())
        if backdrop.needs_words and not errands:
            request = replace(request, is_general=True)
        if backdrop.understood and not backdrop.understood.asks_for_no_deed:
            wary |= bool(errands) or not (is_about_text or is_for_words(plain_request(words)))
        self._request = request
        self._asked = wary or bool(request.orders) or self._vigil.awaits_a_change
        self._word: list[str] = []
        self._held: list[str] = []
        self._free: list[str] = []
        self._sentence: list[str] = []  # plain words
        self._is_suspect = False
        self._is_first_word = True
        self._closing_quote = ""
        self._in_code = self._has_code = False
        self._in_draft = False

    @property
    def awaits_a_look(self) -> bool:
        """Whether the user asked only how something stands."""
        return self._vigil.is_only_a_look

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
        # "Will do!" and no more is a promise.
        self.caught |= self._vigil.is_unanswered and bool("".join(self._held).strip())
        if not self.caught:
            self._release()
        return self.push("")

    def would_catch(self) -> bool:
        """Whether the message would hold a false claim if it ended here."""
        trial: ClaimGuard = copy(self)
        trial._word, trial._sentence = list(self._word), list(self._sentence)
        trial._held, trial._free = list(self._held), []
        trial._vigil = self._vigil.patient()
        trial.flush()
        return trial.caught

    def _end_word(self, space: str) -> None:
        word, self._word = "".join(self._word), []
        is_flowing = not self._held
        self._held.append(word + space)
        if word:
            self._is_first_word = False
            self._in_code ^= word.count("```") % 2 == 1
            self._has_code |= self._in_code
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
        if self._vigil.is_unanswered:
            return len(self._held)
        if self._is_free_text():
            return 0
        if self._asked or self._vigil.is_on or self._request.checks_a_state or self._is_suspect:
            return len(self._held)
        if self._request.wants_fiction:
            opening = " ".join(self._sentence[:_RECENT_WORDS])
            is_open = len(self._sentence) < 2 and holds("lead", opening)
            is_suspect = is_open or holds(_CONFIRMING, opening) or holds(_ASSENT, opening)
            return len(self._held) if is_suspect else 0
        words = self._sentence[-_RECENT_WORDS:]
        recent = " ".join(words if len(self._sentence) > len(words) else [",", *words])
        self._is_suspect = holds("suspect", recent)
        if self._is_suspect or holds("doer", recent) or holds(_ASSENT, " ".join(self._sentence)):
            return len(self._held)
        return _LAG_WORDS if holds("undecided", recent) else 0

    def _is_free_text(self) -> bool:
        request = self._request
        is_made_up = (request.wants_fiction and request.wants_a_voice) or self._in_draft
        return self._in_code or (is_made_up and not request.orders)

    def _end_sentence(self) -> None:
        sentence, self._sentence, self._is_suspect = " ".join(self._sentence), [], False
        if not sentence and len(self._held) > 1 and not self._in_code:
            return  # a blank line after "Sure!"
        self._in_draft |= self._request.wants_draft and holds("^{salutation}", sentence)
        is_free = self._is_free_text()
        claims = [] if is_free else [*claims_in(sentence, self._request, self._asked)]
        is_false = any(self._is_false(claim, sentence) for claim in claims)
        if is_false or not self._vigil.allows(sentence, bool(claims), is_free):
            self.caught = True
        elif self._vigil.is_unanswered:
            return
        elif is_free or not holds(_ASSENT, sentence):
            self._release()
        self._in_draft |= self._request.wants_draft and sentence.endswith(":")

    def _is_false(self, claim: Claim, sentence: str) -> bool:
        request = self._request
        if claim.sorts & self._edits and not (claim.topics or claim.is_blatant):
            return False
        is_confirmation = claim.is_blatant and not request.wants_a_voice
        if (request.wants_fiction or request.wants_draft) and not is_confirmation:
            is_sending = request.wants_draft and not self._in_draft and "message" in claim.topics
            is_ordered = request.orders and (not claim.sorts or claim.sorts & request.orders)
            if not (is_sending or is_ordered or (request.orders and claim.topics & request.topics)):
                return False
        if self._has_code and claim.is_state and not (claim.is_blatant or self._vigil.is_on):
            return False  # it tells what the code does
        looks_back = request.recalls or self.awaits_a_look or not self._asked
        looks_back = looks_back or holds("earlier", sentence)
        deeds = [*self._now, *(self._earlier if looks_back else ())]
        return not any(backs(deed, claim) for deed in deeds)

    def _release(self, keep: int = 0) -> None:
        count = max(0, len(self._held) - keep)
        self._free += self._held[:count]
        del self._held[:count]


def _ends_sentence(word: str) -> bool:
    bare = word.rstrip("\"'”’»)]*_`").lower()
    return bare.endswith((".", "!", "?", "…")) and bare[:-1] not in _ABBREVIATIONS
