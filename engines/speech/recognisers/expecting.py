"""What the conversation leads a recogniser to expect. One that cannot use it is not told."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Protocol, runtime_checkable

from sonia_tui.config.languages import Language, words_in
from sonia_tui.engines.speech.contract import Recogniser, Utterance
from sonia_tui.engines.speech.recognisers.annotations import OnlySpeech
from sonia_tui.tools.words import words_of

_ANSWERS = ("yes", "no", "stops", "dismissals")


@dataclass(frozen=True)
class Expected:
    language: Language  # of the last turn
    is_request: Callable[[str, Language], bool] | None = None  # by the grammar of that language
    name: str = ""  # hers, if it may be said
    draft: str = ""  # what another recogniser heard
    is_overheard: bool = False  # only the name matters, and the work must be light
    is_asked: bool = False  # an approval waits, so no guess may lean towards a yes

    def knows(self, text: str, language: Language) -> bool:
        """Whether people say exactly this to her in that language."""
        if " ".join(words_of(text)) in _answers(language):
            return not self.is_asked
        return bool(self.is_request and self.is_request(text, language))


@runtime_checkable
class _Expecting(Protocol):
    def expect(self, expected: Expected) -> None: ...


def begin(recogniser: Recogniser, language: Language | None, expected: Expected) -> Utterance:
    """How every engine listens, whatever the recogniser."""
    language = None if language == "auto" else language
    utterance = recogniser.begin(language)
    if isinstance(utterance, _Expecting):
        utterance.expect(expected)
    return OnlySpeech(utterance, language)


@cache
def _answers(language: Language) -> frozenset[str]:
    phrases = (phrase for kind in _ANSWERS for phrase in words_in(language, kind))
    return frozenset(" ".join(words_of(phrase)) for phrase in phrases)
