"""Greedy decoding that checks an earlier guess in one pass, rather than writing it again."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from sonia_tui.config.languages import LANGUAGES, Language, language_data
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.speech.contract import HEARING_RATE
from sonia_tui.engines.speech.recognisers.expecting import Expected
from sonia_tui.engines.speech.recognisers.whisper.doubts import Doubts, without_loop
from sonia_tui.engines.speech.recognisers.whisper.hypothesis import Basis, Hypothesis
from sonia_tui.engines.speech.recognisers.whisper.network import Encoded, Floats, WhisperNetwork

TOKENS_PER_SECOND = 9  # faster than anyone speaks
MOST_TOKENS = 220
SWITCH_MARGIN = 1.0  # log-odds by which another language must win: a word or two say little
# A short, unsure result gets a second reading that knows what people say to an assistant.
HINTS: dict[Language, str] = {
    each: language_data(each, "language")["hearing"]["hint"] for each in LANGUAGES
}
UNSURE = -0.3
SHORT_TOKENS = 12
_FEW_TOKENS = 8
FULL_STOPS = (".", "?", "!", '."', '?"', "%.", "%?")


class WhisperSearch:
    def __init__(self, source: Path, network: WhisperNetwork) -> None:
        generation = json.loads((source / "generation_config.json").read_bytes())
        self.network = network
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

    def tokens(self, text: str) -> tuple[int, ...]:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def search(
        self, audio: Audio, guess: Hypothesis, detect: bool, final: bool, run: Any,
        expected: Expected | None = None,
    ) -> Hypothesis:  # fmt: skip
        """Greedy search, which a good guess makes quick.

        If the guess was made on the beginning of this sound, a final search encodes only the rest.
        """

        def reading(language: Language, draft: Sequence[int], hint: str = "") -> _Reading:
            before = [self._id("<|startofprev|>"), *self.tokens(hint)] if hint else []
            return _Reading(self.network, sound, before + self._prompt(language), draft, run)

        def read(language: Language, draft: Sequence[int], hint: str = "") -> Hypothesis:
            found = self._read(reading(language, draft, hint), language, most)
            return replace(found, no_speech=no_speech, basis=basis)

        peak, basis = max(float(np.abs(audio).max()), 1e-4), guess.basis
        basis = basis if basis and basis.begins(audio, peak) else None
        # Captions that are built each on the last cost three points of word error.
        earlier = basis.sound if basis and final else None
        sound = self.network.encode(audio / peak, run, False, earlier)
        basis = basis if earlier else Basis(audio, peak, sound)
        most = min(MOST_TOKENS, 6 + TOKENS_PER_SECOND * len(audio) // HEARING_RATE)
        guess = guess if self._multilingual else replace(guess, language="en")
        expected = expected or Expected(guess.language)
        first = reading(guess.language, guess.tokens)
        no_speech = float(np.exp(_log_softmax(first.first_logits)[self._no_speech]))
        odds = self._odds(first.first_logits) if detect and self._multilingual else {}
        language = max(
            odds,
            key=lambda each: odds[each] + SWITCH_MARGIN * (each == expected.language),
            default=guess.language,
        )
        first = first if language == guess.language else reading(language, ())
        best = replace(self._read(first, language, most), no_speech=no_speech, basis=basis)
        if not final:
            return best

        if best.ran_on and not (best.is_invented or expected.is_overheard):
            sound = self.network.encode(audio / peak, run, True)
            best = read(language, ())
        best = without_loop(best) if best.ran_on else best
        doubts = Doubts(read, self.text, expected)
        if odds and len(best.tokens) <= _FEW_TOKENS:
            best = doubts.in_likeliest_language(best, odds)
        is_doubtful = best.score <= UNSURE and len(best.tokens) <= SHORT_TOKENS
        if is_doubtful and not (best.is_invented or expected.is_overheard):
            best = doubts.as_request(best, HINTS[best.language])
        return doubts.with_name(best) if expected.name else best

    def _read(self, reading: "_Reading", language: Language, most: int) -> Hypothesis:
        tokens, scores, closures = reading.tokens, [], []
        while True:
            logits = reading.next_logits()[: self._end + 1]
            logits[self._suppressed if tokens else [*self._suppressed, self._end]] = -np.inf
            token, log_probabilities = int(logits.argmax()), _log_softmax(logits)
            scores.append(float(log_probabilities[token]))
            closures.append(float(np.exp(log_probabilities[self._closing]).sum()))
            if token == self._end or len(tokens) >= most:
                closure = closures[self._end_of_words(tokens)]
                score, ran_on = float(np.mean(scores)), token != self._end
                return Hypothesis(tuple(tokens), language, score, closure, 0, ran_on, tuple(scores))
            tokens.append(token)

    def _end_of_words(self, tokens: Sequence[int]) -> int:
        """Before any marks: after "..." Whisper is sure to stop, and the speaker sure to go on."""
        ends = range(len(tokens), 0, -1)
        return next((end for end in ends if any(map(str.isalnum, self.text([tokens[end - 1]])))), 0)

    def _prompt(self, language: Language) -> list[int]:
        task = [f"<|{language}|>", "<|transcribe|>"] if self._multilingual else []
        return [*map(self._id, ["<|startoftranscript|>", *task]), self._no_timestamps]

    def _odds(self, logits: Floats) -> dict[Language, float]:
        tokens = {each: self._tokenizer.token_to_id(f"<|{each}|>") for each in LANGUAGES}
        return {each: float(logits[token]) for each, token in tokens.items() if token}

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
