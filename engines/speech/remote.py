"""A recogniser and a voice that run on speech servers."""

import io
import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import httpx2
import numpy as np
import soundfile

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import Language
from sonia_tui.config.settings import Settings, usual_language
from sonia_tui.config.system.http import proxy_for
from sonia_tui.engines.audio.downmix import Downmix
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.audio.wav import open_bytes
from sonia_tui.engines.speech.contract import HEARING_RATE, SPEAKING_RATE, Heard
from sonia_tui.engines.speech.language import language_of
from sonia_tui.engines.speech.recognisers.expecting import Expected
from sonia_tui.engines.speech.recognisers.live import LiveTranscript
from sonia_tui.engines.speech.recognisers.pieces import LONGEST_PIECE, first_piece
from sonia_tui.engines.speech.server import RefusedError, SpeechServer
from sonia_tui.engines.speech.spoken import prepare_spoken_form
from sonia_tui.engines.speech.voices.sound import as_clause, at_rate, resampled

# A streaming model keeps its last word until it has heard this much more.
_TAIL = np.zeros(HEARING_RATE * 640 // 1000, np.float32)
_VOICE_OF_OPENAI = "alloy"  # it wants one named, and lists none


class RemoteRecogniser(SpeechServer):
    """Has one live transcript open at most."""

    guesses_freely = False

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.asr_url, "asr", settings.asr_model, settings.speech_api_key)
        self._usual_language = settings.locale
        self._has_live_route: bool | None = None
        self._live: LiveTranscript | None = None

    def begin(self, language: Language | None) -> "_Utterance":
        return _Utterance(self, language, self._usual_language)

    def open_live(self, language: Language | None) -> LiveTranscript | None:
        self.abandon_live()
        if self._has_live_route is None:
            url = self.client.base_url
            try:
                is_direct = url.scheme == "http" and not proxy_for(url)
                self._has_live_route = is_direct and self.streams()
            except (SoniaError, httpx2.ProxyError):  # the upload says why
                self._has_live_route = False
        if not self._has_live_route or (self._live and self._live.is_refused):
            return None
        self._live = LiveTranscript(self.client, self.model(), language)
        return self._live

    def abandon_live(self) -> None:
        if self._live:
            self._live.abandon()


class _Utterance:
    def __init__(
        self, server: RemoteRecogniser, language: Language | None, usual: Language
    ) -> None:
        self._server = server
        self._language = language
        self._usual = usual
        self._text = ""
        self._settled_samples = self._transcribed_samples = 0
        self._settled: list[str] = []
        self._live: LiveTranscript | None = None
        self._lock = threading.Lock()

    def expect(self, expected: Expected) -> None:
        self._usual = expected.language

    def make_way(self) -> None:
        """A server cannot be hurried."""

    def caption(self, audio: Audio) -> str:
        """With no live route, the words up to the last pause: a request would hold up the next."""
        with self._lock:
            if not self._live and len(audio) > self._transcribed_samples:
                self._live = self._server.open_live(self._language)
            if live := self._live:
                live.send(audio[self._settled_samples + live.sent :])
                return max(self._text, self._joined(live.text), key=len)
        return self._text

    def transcribe(self, audio: Audio) -> Heard:
        with self._lock:
            self._transcribed_samples = len(audio)
            words = self._finish_live(audio)
            self._text = self._joined(self._upload(audio) if words is None else words)
        return Heard(self._text, self._language or language_of(self._text, self._usual))

    def _joined(self, last: str) -> str:
        return " ".join(" ".join([*self._settled, last]).split())

    def _finish_live(self, audio: Audio) -> str | None:
        live, self._live = self._live, None
        if not live:
            return None
        live.send(np.concatenate([audio[self._settled_samples + live.sent :], _TAIL]))
        words = live.finish()
        if words is not None and len(audio) - self._settled_samples > LONGEST_PIECE:
            self._settled.append(words)
            self._settled_samples, words = len(audio), ""
        return words

    def _upload(self, audio: Audio) -> str:
        """Long speech goes in pieces, or all of it would be sent again at every pause."""
        self._server.abandon_live()
        while cut := first_piece(rest := audio[self._settled_samples :]):
            self._settled.append(self._ask(rest[:cut]))
            self._settled_samples += cut
        return self._ask(rest)

    def _ask(self, audio: Audio) -> str:
        wav = io.BytesIO()
        soundfile.write(
            wav, np.concatenate([audio, _TAIL]), HEARING_RATE, format="WAV", subtype="PCM_16"
        )
        form = {"model": self._server.model()}
        if self._language:
            form["language"] = self._language
        upload = {"file": ("speech.wav", wav.getvalue(), "audio/wav")}
        path = "audio/transcriptions"
        return str(self._server.field("POST", path, "text", str, data=form, files=upload))


class RemoteVoice(SpeechServer):
    """Raw PCM does not say its rate, so the first clause is asked for as WAV, which does."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.tts_url, "tts", settings.tts_model, settings.speech_api_key)
        self._voice = settings.voice
        self._rate = 0
        self._channels = 1
        self._streams = True
        prepare_spoken_form(usual_language(settings))

    def voices(self) -> list[str]:
        query = {"model": self.model()}
        listed = self.field("GET", "audio/voices", "voices", list, params=query)
        return [name for name in listed if isinstance(name, str)]

    def speak(self, text: str, language: Language, speed: float) -> Iterator[Audio]:
        request: dict[str, Any] = {"model": self.model(), "input": text, "speed": speed}
        if self._voice:
            request["voice"] = self._voice
        if self._rate and self._streams:
            try:
                yield from as_clause(at_rate(self._streamed(request), self._rate), text, speed)
                return
            except RefusedError as refusal:
                # audio.cpp streams only from a model that was set up for it.
                if not any(word in refusal.reason.lower() for word in ("stream", "pcm")):
                    raise
                self._streams = False
        try:
            sound = self._whole(request)
        except RefusedError as refusal:
            if self._voice or not re.search("voice|speaker|reference", refusal.reason, re.I):
                raise
            voice = self._any_voice()
            sound, self._voice = self._whole(request | {"voice": voice}), voice
        yield from as_clause([sound], text, speed)

    def _any_voice(self) -> str:
        """For a model that has no default."""
        with suppress(SoniaError, IndexError):
            return self.voices()[0]
        return _VOICE_OF_OPENAI

    def _whole(self, request: dict[str, Any]) -> Audio:
        request = {**request, "response_format": "wav"}
        wav = b"".join(self.blocks("POST", "audio/speech", json=request))
        try:
            with open_bytes(wav) as file:
                frames = file.read(file.frames, "float32", always_2d=True)
                self._rate, self._channels = file.samplerate, file.channels
        except soundfile.SoundFileError as error:
            raise self.malformed() from error
        return resampled(Downmix(self._channels, self._rate)(frames), self._rate, SPEAKING_RATE)

    def _streamed(self, request: dict[str, Any]) -> Iterator[Audio]:
        request = {**request, "response_format": "pcm", "stream_format": "audio"}
        pending, downmix = b"", Downmix(self._channels, self._rate)
        for block in self.blocks("POST", "audio/speech", json=request):
            pending += block
            whole = len(pending) - len(pending) % (2 * self._channels)
            frames = np.frombuffer(pending[:whole], "<i2").reshape(-1, self._channels)
            pending = pending[whole:]
            yield downmix(np.divide(frames, 32768, dtype=np.float32))
