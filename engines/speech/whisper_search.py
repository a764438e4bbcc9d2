"""Greedy decoding that checks an earlier guess in one pass, rather than writing it again."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from sonia_tui.config.languages import language_data
from sonia_tui.config.strings import LANGUAGES, Language
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.speech.contract import HEARING_RATE
from sonia_tui.engines.speech.whisper_network import Encoded, Floats, WhisperNetwork

TOKENS_PER_SECOND = 9  # faster than anyone speaks
MOST_TOKENS = 220
SWITCH_MARGIN = 1.0  # log-odds by which another language must win: a word or two say little
# A short, unsure result gets a second reading that knows what people say to an assistant.
HINTS: dict[Language, str] = {
    each: language_data(each, "language")["hearing"]["hint"] for each in LANGUAGES
}
UNSURE = -0.3
SHORT_TOKENS = 12
FULL_STOPS = (".", "?", "!", '."', '?"', "%.", "%?")


@dataclass(frozen=True)
class Hypothesis:
    tokens: tuple[int, ...]
    language: Language
    score: float = 0.0  # mean log-probability
    closure: float = 0.0  # the probability that nothing follows the last word but a full stop
    no_speech: float = 0.0
    ran_on: bool = False  # it looped until it was stopped

    @property
    def is_invented(self) -> bool:
        """Given noise, Whisper writes "you" or a sign-off, but doubts that anyone spoke."""
        is_poor = self.score < -1.2 or self.ran_on
        is_scrap = len(self.tokens) <= 6 and self.score < -0.5
        return (self.no_speech > 0.25 and is_poor) or (self.no_speech > 0.5 and is_scrap)


class WhisperSearch:
    def __init__(self, source: Path, network: WhisperNetwork) -> None:
        generation = json.loads((source / "generation_config.json").read_bytes())
        self._network = network
        self._tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
        self._end = self._id("<|endoftext|>")
        self._no_timestamps: int = generation["no_timestamps_token_id"]
        self._no_speech = self._no_timestamps - 1
        self._suppressed = [token for token in generation["suppress_tokens"] if token < self._end]
        self._multilingual: bool = generation.get("is_multilingual", False)
        stops = map(self._tokenizer.token_to_id, FULL_STOPS)
        self._closing = [self._end, *(token for token in stops if token is not None)]

    def text(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(list(tokens))).strip()

    def search(
        self, audio: Audio, guess: Hypothesis, detect: bool, final: bool, run: Any
    ) -> Hypothesis:
        """The result is greedy search's whatever the guess; a good one only makes it quick."""
        sound = self._network.encode(audio / max(float(np.abs(audio).max()), 1e-4), run)
        most = min(MOST_TOKENS, 6 + TOKENS_PER_SECOND * len(audio) // HEARING_RATE)
        guess = guess if self._multilingual else replace(guess, language="en")
        reading = _Reading(self._network, sound, self._prompt(guess.language), guess.tokens, run)
        no_speech = float(np.exp(_log_softmax(reading.first_logits)[self._no_speech]))
        language = guess.language
        if detect and self._multilingual:
            language = self._language(reading.first_logits, language)
        if language != guess.language:
            reading = _Reading(self._network, sound, self._prompt(language), (), run)
        best = replace(self._read(reading, language, most), no_speech=no_speech)
        if not final or best.score > UNSURE or len(best.tokens) > SHORT_TOKENS or best.is_invented:
            return best

        hint = self._tokenizer.encode(HINTS[language], add_special_tokens=False).ids
        prompt = [self._id("<|startofprev|>"), *hint, *self._prompt(language)]
        hinted = self._read(
            _Reading(self._network, sound, prompt, best.tokens, run), language, most
        )
        return hinted if hinted.score > best.score and not hinted.ran_on else best

    def _read(self, reading: "_Reading", language: Language, most: int) -> Hypothesis:
        tokens, scores, closures = reading.tokens, [], []
        while True:
            logits = reading.next_logits()[: self._end + 1]
            logits[self._suppressed if tokens else [*self._suppressed, self._end]] = -np.inf
            token, log_probabilities = int(logits.argmax()), _log_softmax(logits)
            scores.append(log_probabilities[token])
            closures.append(float(np.exp(log_probabilities[self._closing]).sum()))
            if token == self._end or len(tokens) >= most:
                closure = closures[-2] if tokens[-1] in self._closing else closures[-1]
                score = float(np.mean(scores))
                return Hypothesis(
                    tuple(tokens), language, score, closure, ran_on=token != self._end
                )
            tokens.append(token)

    def _prompt(self, language: Language) -> list[int]:
        task = [f"<|{language}|>", "<|transcribe|>"] if self._multilingual else []
        return [*map(self._id, ["<|startoftranscript|>", *task]), self._no_timestamps]

    def _language(self, logits: Floats, expected: Language) -> Language:
        def score(language: Language) -> float:
            return float(logits[self._id(f"<|{language}|>")]) + SWITCH_MARGIN * (
                language == expected
            )

        known = (each for each in LANGUAGES if self._tokenizer.token_to_id(f"<|{each}|>"))
        return max(known, key=score)

    def _id(self, token: str) -> int:
        return int(self._tokenizer.token_to_id(token))


class _Reading:
    """Gives the logits that follow `tokens`, from the last pass for as long as the draft holds."""

    def __init__(
        self, network: WhisperNetwork, sound: Encoded, prompt: list[int], draft: Sequence[int],
        run: Any,
    ) -> None:  # fmt: skip
        self.tokens: list[int] = []
        self._network, self._sound, self._prompt, self._run = network, sound, prompt, run
        self._draft, self._fed = list(draft), [*prompt, *draft]
        self._logits, self._past = network.decode(sound, network.empty_past, 0, self._fed, run)
        self.first_logits = self._logits[0]

    def next_logits(self) -> Floats:
        sequence = self._prompt + self.tokens
        if sequence != self._fed[: len(sequence)]:
            new, kept = [sequence[-1], *self._rest_of_draft()], len(sequence) - 1
            self._logits, self._past = self._network.decode(
                self._sound, self._past, kept, new, self._run
            )
            self._fed = sequence[:-1] + new
        row: Floats = self._logits[len(sequence) - len(self._fed) - 1]
        return row

    def _rest_of_draft(self) -> list[int]:
        """After a correction, picks the draft up again where it has the latest token."""
        count, draft = len(self.tokens), self._draft
        near = range(max(0, count - 4), min(len(draft), count + 3))
        return next((draft[index + 1 :] for index in near if draft[index] == self.tokens[-1]), [])


def _log_softmax(logits: Floats) -> Floats:
    shifted: Floats = logits - logits.max()
    shifted -= np.log(np.exp(shifted).sum())
    return shifted
