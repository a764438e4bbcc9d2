"""Whisper, live: each caption is the first draft of the next, and of the transcript."""

import threading
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from sonia_tui.config.languages import Language
from sonia_tui.config.settings import Settings
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.models.converted import converted
from sonia_tui.engines.models.machine import this_machine
from sonia_tui.engines.models.runtime import unusable
from sonia_tui.engines.speech.contract import HEARING_RATE, Heard
from sonia_tui.engines.speech.name_calls import holds_name
from sonia_tui.engines.speech.recognisers import pieces
from sonia_tui.engines.speech.recognisers.expecting import Expected
from sonia_tui.engines.speech.recognisers.whisper.hypothesis import Hypothesis
from sonia_tui.engines.speech.recognisers.whisper.network import WhisperNetwork
from sonia_tui.engines.speech.recognisers.whisper.search import MOST_TOKENS, WhisperSearch

MOST_THREADS = 4
_TELLS_LANGUAGE = 4 * HEARING_RATE
_SHORTEST_HALVED_S = 3
_LONGEST_NAME_S = 1.2
# Tokens for each second of sound. People say four or five.
_FEWEST, _FEWEST_IN_PIECES = 2.0, 3.5


class WhisperRecogniser:
    guesses_freely = True

    def __init__(self, folder: Path, name: str, settings: Settings) -> None:
        def build(target: Path) -> None:
            from sonia_tui.engines.speech.recognisers.whisper.conversion import convert_whisper

            convert_whisper(folder, target)

        self.name = name
        self.language = settings.locale  # of the last transcript, and so the likeliest next
        graphs = converted(settings, folder, "whisper-int8-1", build, revision="with a past")
        try:
            network = WhisperNetwork(folder, graphs, min(MOST_THREADS, this_machine().cores))
            self.search = WhisperSearch(folder, network)
        except (OSError, KeyError, ValueError) as error:
            raise unusable(folder, error) from error

    def begin(self, language: Language | None) -> "WhisperUtterance":
        return WhisperUtterance(self, language)


class WhisperUtterance:
    def __init__(self, recogniser: WhisperRecogniser, language: Language | None) -> None:
        self._recogniser, self._search = recogniser, recogniser.search
        self._detect = language is None
        self._expected = Expected(language or recogniser.language)
        self._one_at_a_time = threading.Lock()
        self._run = _new_run()
        # Speech too long for one window is settled piece by piece.
        self._settled_samples = 0
        self._settled: list[str] = []
        self._settled_scores: list[float] = []
        self._latest = Hypothesis((), self._expected.language)

    def expect(self, expected: Expected) -> None:
        self._expected = expected
        draft = self._search.tokens(f" {expected.draft}") if expected.draft else ()
        language = expected.language if self._detect else self._latest.language
        self._latest = Hypothesis(draft[:MOST_TOKENS], language)

    def caption(self, audio: Audio) -> str:
        self._update(audio, final=False)
        # Half a word can set it looping. With no caption, the last one stays.
        return "" if self._latest.ran_on else self._text().rstrip(".…- ")

    def transcribe(self, audio: Audio) -> Heard:
        self._update(audio, final=True)
        text, latest = self._text(), self._latest
        if text and not self._expected.is_overheard:
            self._recogniser.language = latest.language
        doubt = -fmean([*self._settled_scores, latest.score])
        return Heard(
            text, latest.language, latest.closure, doubt, self._search.text(latest.unhinted)
        )

    def make_way(self) -> None:
        running, self._run = self._run, _new_run()
        running.terminate = True

    def _update(self, audio: Audio, final: bool) -> None:
        run = self._run
        try:
            with self._one_at_a_time:
                rest = audio[self._settled_samples :]
                while cut := pieces.first_piece(rest, bool(self._settled)):
                    self._settle(rest[:cut])
                    rest = rest[cut:]
                if len(rest):
                    self._latest = self._whole(rest, run) if final else self._read(rest, False, run)
        except Exception:  # the runtime has no error type of its own for a run that was ended
            if not run.terminate:
                raise

    def _settle(self, piece: Audio) -> None:
        """Nothing ends this run: on a slow machine every pause would, and none would finish."""
        heard, draft = self._whole(piece, None), self._latest.tokens
        self._settled.append(self._words(heard))
        self._settled_scores.append(heard.score)
        self._settled_samples += len(piece)
        self._latest = Hypothesis(draft[len(heard.tokens) :], heard.language)
        self._expected = replace(self._expected, language=heard.language)

    def _whole(self, audio: Audio, run: Any) -> Hypothesis:
        """Too few words for the sound mean that Whisper skipped some. It is then given halves."""
        heard, seconds = self._read(audio, True, run), pieces.sounding_s(audio)
        count = 0 if heard.is_invented else len(heard.tokens)
        name = self._expected.name
        is_named = bool(name) and holds_name(self._words(heard), name)
        # Overheard music and murmur are sparse all day, and not worth three readings.
        is_long = seconds > _SHORTEST_HALVED_S and not self._expected.is_overheard
        is_checked = is_long or (is_named and seconds > _LONGEST_NAME_S)
        fewest = _FEWEST_IN_PIECES if self._settled or not run else _FEWEST
        if not (heard.lost_words or (is_checked and count < fewest * seconds)):
            return heard
        cut = pieces.inner_pause(audio)
        halves = [self._read(half, True, run) for half in (audio[:cut], audio[cut:])]
        tokens = tuple(token for half in halves if not half.is_invented for token in half.tokens)
        is_fuller = len(tokens) > (1 if heard.lost_words else 1.3) * count
        is_sound = not any(half.ran_on for half in halves)
        unhinted = halves[0].unhinted + halves[1].unhinted
        joined = replace(halves[-1], tokens=tokens, no_speech=0, unhinted=unhinted)
        return joined if is_fuller and is_sound else heard

    def _read(self, audio: Audio, final: bool, run: Any) -> Hypothesis:
        detect = self._detect and (not self._settled or len(audio) > _TELLS_LANGUAGE)
        return self._search.search(audio, self._latest, detect, final, run, self._expected)

    def _text(self) -> str:
        return " ".join(filter(None, [*self._settled, self._words(self._latest)]))

    def _words(self, heard: Hypothesis) -> str:
        words = self._search.text(heard.tokens)
        return words if any(map(str.isalnum, words)) and not heard.is_invented else ""


def _new_run() -> Any:
    from onnxruntime import RunOptions

    run = RunOptions()
    run.log_severity_level = 4
    return run
