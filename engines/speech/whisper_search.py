"""Greedy decoding that checks an earlier guess in one pass, rather than writing it again."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from sonia_tui.config.strings import LANGUAGES, Language
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.speech.contract import HEARING_RATE
from sonia_tui.engines.speech.whisper_network import Floats, WhisperNetwork

TOKENS_PER_SECOND = 9  # faster than anyone speaks
MOST_TOKENS = 220
SWITCH_MARGIN = 1.5  # log-odds by which another language must win: a word or two say little


@dataclass(frozen=True)
class Hypothesis:
    tokens: tuple[int, ...]
    language: Language
    no_speech: float = 0.0
    mean_log_probability: float = 0.0


class WhisperSearch:
    def __init__(self, source: Path, network: WhisperNetwork) -> None:
        generation = json.loads((source / "generation_config.json").read_bytes())
        self._network = network
        self._tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
        self._end: int = self._tokenizer.token_to_id("<|endoftext|>")
        self._no_timestamps: int = generation["no_timestamps_token_id"]
        self._no_speech = self._no_timestamps - 1
        self._suppressed = [token for token in generation["suppress_tokens"] if token < self._end]
        self._multilingual: bool = generation.get("is_multilingual", False)

    def text(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(list(tokens))).strip()

    def search(self, audio: Audio, guess: Hypothesis, detect: bool, run: Any) -> Hypothesis:
        """The result is greedy search's whatever the guess; a good one only makes it quick."""
        sound = self._network.encode(audio / max(float(np.abs(audio).max()), 1e-4), run)
        language, draft = guess.language if self._multilingual else "en", list(guess.tokens)
        prompt, empty = self._prompt(language), self._network.empty_past
        logits, past = self._network.decode(sound, empty, 0, prompt + draft, run)
        no_speech = float(np.exp(_log_softmax(logits[0])[self._no_speech]))
        if (
            detect
            and self._multilingual
            and (heard := self._language(logits[0], language)) != language
        ):
            language, prompt, draft = heard, self._prompt(heard), []
            logits, past = self._network.decode(sound, empty, 0, prompt, run)

        most = min(MOST_TOKENS, 6 + TOKENS_PER_SECOND * len(audio) // HEARING_RATE)
        tokens: list[int] = []
        scores: list[float] = []
        proposed, logits = draft, logits[len(prompt) - 1 :]
        while True:
            for row, expected in zip(logits, [*proposed, None], strict=True):
                token, score = self._best(row, first=not tokens)
                scores.append(score)
                if token == self._end or len(tokens) >= most:
                    return Hypothesis(tuple(tokens), language, no_speech, float(np.mean(scores)))
                tokens.append(token)
                if token != expected:
                    break
            proposed = _what_followed(draft, tokens)
            kept = len(prompt) + len(tokens) - 1
            logits, past = self._network.decode(sound, past, kept, [tokens[-1], *proposed], run)

    def _prompt(self, language: Language) -> list[int]:
        task = [f"<|{language}|>", "<|transcribe|>"] if self._multilingual else []
        names = ["<|startoftranscript|>", *task]
        return [*map(self._tokenizer.token_to_id, names), self._no_timestamps]

    def _language(self, logits: Floats, expected: Language) -> Language:
        def score(language: Language) -> float:
            logit = logits[self._tokenizer.token_to_id(f"<|{language}|>")]
            return float(logit) + SWITCH_MARGIN * (language == expected)

        return max(LANGUAGES, key=score)

    def _best(self, logits: Floats, first: bool) -> tuple[int, float]:
        words = logits[: self._end + (not first)]
        words[self._suppressed] = -np.inf
        token = int(words.argmax())
        return token, float(_log_softmax(words)[token])


def _log_softmax(logits: Floats) -> Floats:
    shifted: Floats = logits - logits.max()
    shifted -= np.log(np.exp(shifted).sum())
    return shifted


def _what_followed(draft: list[int], tokens: list[int]) -> list[int]:
    """After a correction, picks the draft up again where it has the latest token."""
    near = range(max(0, len(tokens) - 4), min(len(draft), len(tokens) + 3))
    return next((draft[index + 1 :] for index in near if draft[index] == tokens[-1]), [])
