"""A voice made of one speaker for each language, all but the first opened when needed."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from typing import Protocol

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import Language, tr
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.events import Emit, Notice
from sonia_tui.engines.speech.sound import as_clause

PATIENCE_SECONDS = 1.5  # enough to load a speaker from disk, but not to download one
RETRY_SECONDS = 300.0
_REMEMBERED_PHRASES = 32
_REMEMBERED_CHARACTERS = 60


class Speaker(Hashable, Protocol):
    name: str
    language: Language

    def render(self, text: str, language: Language, speed: float) -> Iterator[Audio]:
        """At the speaking rate, with `language`'s phonemes even if that is not its own."""


class LocalVoice:
    def __init__(
        self, first: Speaker, open_other: Callable[[Language], Speaker], emit: Emit
    ) -> None:
        self.name = first.name
        self._first = first
        self._other: Speaker | None = None
        self._open_other = open_other
        self._emit = emit
        self._lock = threading.Lock()
        self._opening: threading.Thread | None = None
        self._retry_at = 0.0
        self._failure = ""
        self._told: set[str] = set()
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
        with self._lock:
            is_open = language == self._first.language or self._other
            is_opening = self._opening and self._opening.is_alive()
            if is_open or is_opening or time.monotonic() < self._retry_at:
                return
            self._opening = threading.Thread(
                target=self._open, args=(language,), name="other-voice", daemon=True
            )
            self._opening.start()

    def _open(self, language: Language) -> None:
        try:
            self._other = self._open_other(language)
        except SoniaError as error:
            self._failure, self._retry_at = str(error), time.monotonic() + RETRY_SECONDS

    def _speaker(self, language: Language) -> Speaker:
        if language == self._first.language:
            return self._first
        self.prepare(language)
        if self._opening and not self._told:  # only one clause ever waits
            self._opening.join(PATIENCE_SECONDS)
        if self._other:
            return self._other
        self._tell_once(language)
        return self._first

    def _tell_once(self, language: Language) -> None:
        state = "missing" if self._failure else "coming"
        if state in self._told:
            return
        self._told.add(state)
        names = {"en": tr("speech.english"), "it": tr("speech.italian")}
        fields = {"language": names[language], "voice": self.name}
        if self._failure:
            self._emit(Notice("warning", tr("speech.voice_missing", cause=self._failure, **fields)))
        else:
            self._emit(Notice("info", tr("speech.voice_coming", **fields)))
