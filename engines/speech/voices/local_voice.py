"""A voice made of one speaker for each language, all but the first opened when needed."""

import threading
import time
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import Language, language_name, voice_data
from sonia_tui.config.strings import current_locale, tr
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.events import Emit, Notice
from sonia_tui.engines.speech.spoken import prepare_spoken_form
from sonia_tui.engines.speech.voices.sound import as_clause

PATIENCE_SECONDS = 1.5  # enough to load a speaker from disk, but not to download one
RETRY_SECONDS = 300.0
_REMEMBERED_PHRASES = 32
_REMEMBERED_CHARACTERS = 60


class Speaker(Hashable, Protocol):
    name: str
    language: Language

    def render(self, text: str, language: Language, speed: float) -> Iterator[Audio]:
        """At the speaking rate, with `language`'s phonemes even if that is not its own."""


@dataclass
class _Other:
    """A language's speaker, and how opening it goes."""

    speaker: Speaker | None = None
    opening: threading.Thread | None = None
    retry_at: float = 0.0
    failure: str = ""
    told: set[str] = field(default_factory=set)


class LocalVoice:
    def __init__(
        self, first: Speaker, open_other: Callable[[Language], Speaker], emit: Emit
    ) -> None:
        self.name = first.name
        self.first = first
        self._others: defaultdict[Language, _Other] = defaultdict(_Other)
        self._open_other = open_other
        self._emit = emit
        self._lock = threading.Lock()
        # Short phrases come back all day: "Sure,", "Yes,", a timer's ring.
        self._phrases: OrderedDict[Hashable, list[Audio]] = OrderedDict()

    def speak(self, text: str, language: Language, speed: float) -> Iterator[Audio]:
        speaker = self._speaker(language)
        phrase = speaker, text, language, speed
        if blocks := self._phrases.get(phrase, []):
            yield from blocks
        else:
            try:
                for block in as_clause(speaker.render(text, language, speed), text, speed):
                    blocks.append(block)
                    yield block
            except Exception as error:  # onnxruntime's errors share no other base
                cause = tr("speech.cannot_speak", voice=speaker.name, cause=error)
                raise SoniaError(cause) from error
        if len(text) <= _REMEMBERED_CHARACTERS:
            self._remember(phrase, blocks)

    def _remember(self, phrase: Hashable, blocks: list[Audio]) -> None:
        with self._lock:
            self._phrases[phrase] = blocks
            self._phrases.move_to_end(phrase)
            if len(self._phrases) > _REMEMBERED_PHRASES:
                self._phrases.popitem(last=False)

    def prepare(self, language: Language) -> None:
        """Start opening that language's speaker, unless it is open, opening, or failed lately."""
        prepare_spoken_form(language)
        with self._lock:
            other = self._others[language]
            is_open = language == self.first.language or other.speaker
            is_opening = other.opening and other.opening.is_alive()
            if is_open or is_opening or time.monotonic() < other.retry_at:
                return
            other.opening = threading.Thread(
                target=self._open, args=(language, other), name="other-voice", daemon=True
            )
            other.opening.start()

    def _open(self, language: Language, other: _Other) -> None:
        try:
            other.speaker = self._open_other(language)
        except SoniaError as error:
            other.failure, other.retry_at = str(error), time.monotonic() + RETRY_SECONDS

    def _speaker(self, language: Language) -> Speaker:
        if language == self.first.language:
            return self.first
        self.prepare(language)
        other = self._others[language]
        if other.opening and not other.told:  # only one clause ever waits
            other.opening.join(PATIENCE_SECONDS)
        if other.speaker:
            return other.speaker
        self._tell_once(language, other)
        return self.first

    def _tell_once(self, language: Language, other: _Other) -> None:
        state = "missing" if other.failure else "coming"
        if state in other.told:
            return
        other.told.add(state)
        name = voice_data(current_locale())["called"].get(language, language_name(language))
        fields = {"language": name, "voice": self.name}
        if other.failure:
            self._emit(Notice("warning", tr("speech.voice_missing", cause=other.failure, **fields)))
        else:
            self._emit(Notice("info", tr("speech.voice_coming", **fields)))
