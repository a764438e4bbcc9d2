"""Whisper as a live recogniser: each caption is the first draft of the next, and of the transcript."""

import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import Language
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.models.converted import converted
from sonia_tui.engines.models.machine import this_machine
from sonia_tui.engines.models.runtime import unusable
from sonia_tui.engines.speech.contract import HEARING_RATE, Heard
from sonia_tui.engines.speech.whisper_network import WhisperNetwork
from sonia_tui.engines.speech.whisper_search import Hypothesis, WhisperSearch

LONGEST_PIECE = 25 * HEARING_RATE
SHORTEST_PIECE = 12 * HEARING_RATE
MOST_THREADS = 4


class WhisperRecogniser:
    def __init__(self, folder: Path, name: str, settings: Settings) -> None:
        def build(target: Path) -> None:
            from sonia_tui.engines.speech.whisper_conversion import convert_whisper

            convert_whisper(folder, target)

        self.name = name
        self.language = settings.locale  # of the last transcript, and so the likeliest next
        graphs = converted(settings, folder, "whisper-int8-1", build)
        try:
            network = WhisperNetwork(folder, graphs, min(MOST_THREADS, this_machine().cores))
            self.search = WhisperSearch(folder, network)
        except (OSError, KeyError, ValueError) as error:
            raise unusable(folder, error) from error

    def begin(self, language: Language | None) -> "WhisperUtterance":
        return WhisperUtterance(self, language)


class WhisperUtterance:
    def __init__(self, recogniser: WhisperRecogniser, language: Language | None) -> None:
        self._recogniser = recogniser
        self._detect = language is None
        self._turn = threading.Lock()
        self._transcripts_wanted = 0
        self._caption_run: Any = None
        # Speech too long for one window is settled piece by piece.
        self._settled_samples = 0
        self._settled_text = ""
        self._latest = Hypothesis((), language or recogniser.language)

    def caption(self, audio: Audio) -> str:
        from onnxruntime import RunOptions

        run = self._caption_run = RunOptions()
        run.log_severity_level = 4
        if not self._transcripts_wanted:
            try:
                self._update(audio, run)
            except Exception:  # the runtime has no error type of its own for a run that was ended
                if not run.terminate:
                    raise
        return self._text().rstrip(".…- ")

    def transcribe(self, audio: Audio) -> Heard:
        self._transcripts_wanted += 1
        if self._caption_run:
            self._caption_run.terminate = True
        try:
            self._update(audio, None)
        finally:
            self._transcripts_wanted -= 1
        if text := self._text():
            self._recogniser.language = self._latest.language
        return Heard(text, self._latest.language)

    def _update(self, audio: Audio, run: Any) -> None:
        search = self._recogniser.search.search
        with self._turn:
            while len(rest := audio[self._settled_samples :]) > LONGEST_PIECE:
                cut = _quietest(rest)
                self._latest = search(rest[:cut], self._latest, self._detect, run)
                self._settled_text, self._latest = self._text(), replace(self._latest, tokens=())
                self._settled_samples += cut
            if len(rest):
                self._latest = search(rest, self._latest, self._detect, run)

    def _text(self) -> str:
        latest = self._latest
        words = self._recogniser.search.text(latest.tokens)
        is_speech = any(map(str.isalnum, words)) and not _is_invented(latest)
        return f"{self._settled_text} {words if is_speech else ''}".strip()


def _is_invented(hypothesis: Hypothesis) -> bool:
    """Given noise, Whisper writes "you" or a video's sign-off, but it doubts that anyone spoke."""
    doubt, score = hypothesis.no_speech, hypothesis.mean_log_probability
    return doubt > 0.6 or (doubt > 0.3 and score < -1.0)


def _quietest(audio: Audio) -> int:
    step = HEARING_RATE // 5
    windows = audio[SHORTEST_PIECE:LONGEST_PIECE].reshape(-1, step)
    return SHORTEST_PIECE + int(np.square(windows).sum(axis=1).argmin()) * step + step // 2
