"""A streaming RNN-T in NeMo's export format, such as Nemotron, on sherpa-onnx."""

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import Language
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.models.converted import converted
from sonia_tui.engines.models.machine import this_machine
from sonia_tui.engines.models.runtime import unusable
from sonia_tui.engines.speech.contract import HEARING_RATE, Heard
from sonia_tui.engines.speech.language import is_foreign, language_of
from sonia_tui.engines.speech.recognisers.expecting import Expected

# Without silence before it Nemotron drops the first word, and it decodes only whole windows.
_LEAD_IN = np.zeros(HEARING_RATE // 2, np.float32)
_LEAST_FLUSH_FRAMES = 80  # of 10 ms, as sherpa-onnx pads: a word may be written a window late
_METADATA_BYTES = 1_000_000  # an ONNX file ends with its metadata
_LOCALE_TAG = re.compile(r"<[a-z]{2,3}-[A-Z]{2}>")
_NO_SPINNING = "SessionConfig.session.intra_op.allow_spinning=0\n"


class TransducerRecogniser:
    guesses_freely = False  # each transcript puts silence into the stream

    def __init__(self, files: Sequence[Path], name: str, settings: Settings) -> None:
        """`files` are the encoder, decoder, joiner and tokens."""
        import sherpa_onnx

        encoder, decoder, joiner, tokens = files
        window_frames = _checked_window(encoder, tokens)
        options = converted(
            settings, encoder, "session.conf", lambda to: to.write_text(_NO_SPINNING)
        )
        try:
            self._sherpa = sherpa_onnx.OnlineRecognizer.from_transducer(
                *map(str, (tokens, encoder, decoder, joiner)),
                num_threads=this_machine().speech_threads,
                decoding_method="greedy_search",  # any other ends the process
                provider=f"cpu:{options}",
            )
        except RuntimeError as error:
            raise unusable(encoder.parent, error) from error
        flush_frames = max(window_frames + 2, _LEAST_FLUSH_FRAMES)
        self._flush = np.zeros(flush_frames * HEARING_RATE // 100, np.float32)
        self._usual_language = settings.locale
        self.name = name

    def begin(self, language: Language | None) -> "_Utterance":
        return _Utterance(self._sherpa, self._flush, language, self._usual_language)


@dataclass(eq=False)
class _Utterance:
    """Captions and transcripts share one stream, so each sample is decoded once."""

    _sherpa: Any
    _flush: Audio
    _language: Language | None
    _usual: Language
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _stream: Any = None
    _fed: int = 0
    _flushed: int = 0
    _text: str = ""

    def expect(self, expected: Expected) -> None:
        self._usual = expected.language

    def make_way(self) -> None:
        """A caption's work is the transcript's too."""

    def caption(self, audio: Audio) -> str:
        with self._lock:
            self._catch_up(audio)
            return self._text

    def transcribe(self, audio: Audio) -> Heard:
        with self._lock:
            self._finish(audio)
            if not self._language and is_foreign(self._text):
                # Left to itself the model chooses among 40 locales, and cannot be given fewer.
                self._language, self._stream, self._fed, self._flushed = self._usual, None, 0, 0
                self._finish(audio)
            return Heard(self._text, self._language or language_of(self._text, self._usual))

    def _finish(self, audio: Audio) -> None:
        self._catch_up(audio)
        if self._flushed < self._fed:
            # To the model the pause is just longer, so the stream can go on afterwards.
            self._decode(self._flush)
            self._flushed = self._fed

    def _catch_up(self, audio: Audio) -> None:
        if self._stream is None:
            self._stream = self._sherpa.create_stream()
            self._stream.set_option("language", self._language or "auto")
            self._decode(_LEAD_IN)
        if len(audio) > self._fed:
            self._decode(audio[self._fed :])
            self._fed = len(audio)

    def _decode(self, samples: Audio) -> None:
        try:
            self._stream.accept_waveform(HEARING_RATE, samples)
            while self._sherpa.is_ready(self._stream):
                self._sherpa.decode_stream(self._stream)
        except RuntimeError as error:
            raise SoniaError(tr("speech.cannot_recognise", cause=error)) from error
        self._text = " ".join(_LOCALE_TAG.sub(" ", self._sherpa.get_result(self._stream)).split())


def _checked_window(encoder: Path, tokens: Path) -> int:
    """The encoder's window in 10 ms frames. sherpa-onnx ends the process on what this refuses."""
    try:
        with encoder.open("rb") as file:
            file.seek(max(0, encoder.stat().st_size - _METADATA_BYTES))
            found = dict(re.findall(rb"(window_size|vocab_size)\x12.(\d+)", file.read(), re.DOTALL))
        symbols = [line.split() for line in tokens.read_bytes().splitlines() if line.strip()]
    except OSError as error:
        raise unusable(encoder.parent, error) from error
    if len(found) < 2:
        raise SoniaError(tr("speech.not_streaming", path=encoder))
    blank = found[b"vocab_size"]
    if len(symbols) != int(blank) + 1 or symbols[-1] != [b"<blk>", blank]:
        raise SoniaError(tr("speech.wrong_tokens", path=tokens))
    return int(found[b"window_size"])
