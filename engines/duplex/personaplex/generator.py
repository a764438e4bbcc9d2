"""The frame loop: the prompt, the streams' delays, and what the model remembers."""

import secrets
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import mlx.core as mx
import numpy as np

from sonia_tui.config.settings import Settings
from sonia_tui.engines.duplex.personaplex.model import Model
from sonia_tui.engines.duplex.personaplex.streams import (
    AGENT,
    AGENT_DELAYED,
    AGENT_SILENCE,
    NO_MEMORY,
    PAD,
    QUIET_STEP,
    STREAMS,
    TEXT,
    USER,
    USER_DELAYED,
    Tokens,
)
from sonia_tui.engines.duplex.personaplex.voices import Voice

SPACER_STEPS = 6  # half a second of silence on each side of the prompt's text
PREFILL_STEPS = 128
REPETITION_STEPS = 30


@dataclass(frozen=True)
class Spoken:
    """One frame of the assistant, with the delays undone."""

    text: int
    codes: Tokens


class Sampler:
    """Picks tokens on the device. With its own random state, a seed always gives the same ones."""

    def __init__(self, seed: int | None) -> None:
        self._key = mx.random.key(secrets.randbits(63) if seed is None else seed % 2**64)

    def pick(self, logits: mx.array, temperature: float, top_k: int) -> mx.array:
        """A temperature of 0 takes the best, and a `top_k` of 0 considers all."""
        if temperature <= 0:
            return mx.argmax(logits)
        if 0 < top_k < len(logits):
            logits = mx.where(logits < mx.topk(logits, top_k).min(), -mx.inf, logits)
        self._key, key = mx.random.split(self._key)
        return mx.random.categorical((logits - logits.max()) / temperature, key=key)


def penalised(logits: mx.array, recent: Collection[int], penalty: float) -> mx.array:
    """The logits in float32, with those of `recent` ids made less likely."""
    logits = logits.astype(mx.float32)
    if penalty == 1 or not recent:
        return logits
    ids = mx.array(list(recent))
    seen = logits[ids]
    return mx.put_along_axis(logits, ids, mx.where(seen > 0, seen / penalty, seen * penalty), 0)


def prompt_steps(voice: Voice, text: Sequence[int]) -> Tokens:
    """What the model is fed after the voice's embeddings."""
    spacer = [PAD] * SPACER_STEPS
    texts = [PAD, *spacer, *text, *spacer]
    steps = np.tile(np.array(QUIET_STEP, np.int32), (len(texts), 1))
    steps[:, TEXT] = texts
    steps[0] = voice.next_step
    for delayed in (AGENT_DELAYED, USER_DELAYED):
        steps[1, delayed] = voice.delayed_step[delayed]
    return steps


class Generator:
    """After `start`, call `think`, `speak` and `listen` in that order, over and over.

    A step needs the user's previous frame only, so the caller can run it as soon as that frame
    is in. The reference waits for the next one, and gives the same tokens 80 ms later.
    """

    def __init__(self, model: Model, voice: Voice, text: Sequence[int], seed: int | None) -> None:
        self.model = model
        self._voice = voice
        self._prompt = prompt_steps(voice, text)
        self._sampler = Sampler(seed)
        self._cache = model.new_cache()
        # One row a frame, as fed to the model, except that the user's codes are not delayed.
        self._rows: deque[Tokens] = deque(maxlen=model.window)
        self._input: Tokens = self._prompt[-1]
        self._said: Tokens = self._input[: AGENT.stop]
        self._hidden = self._text_logits = mx.zeros(0)

    def memory(self, frames_ago: int = 0) -> Tokens:
        """All that `start` needs to come back to that moment. It is 68 bytes a frame."""
        rows = list(self._rows)[: max(0, len(self._rows) - frames_ago)]
        return np.array(rows, np.int32).reshape(-1, STREAMS)

    def start(self, memory: Tokens = NO_MEMORY) -> Iterator[mx.array]:
        """Forget everything, and read the prompt and `memory` in batches.

        Yields each batch's hidden states, so that the caller can do other things in between.
        """
        self._cache = self.model.new_cache()
        self._rows.clear()
        self._rows.extend(memory)
        steps = np.concatenate([self._prompt, memory])
        first = len(self._prompt)
        steps[first:, USER_DELAYED] = steps[first - 1 : -1, USER_DELAYED].copy()
        self._input = steps[-1]
        inputs = mx.concatenate([mx.array(self._voice.embeddings), self.model.embed(steps[:-1])])
        for begin in range(0, len(inputs), PREFILL_STEPS):
            hidden = self.model.advance(inputs[begin : begin + PREFILL_STEPS], self._cache)
            mx.eval(hidden)
            yield hidden

    def think(self) -> mx.array:
        """Run the temporal transformer for one step. Returns the text logits."""
        self._hidden = self.model.advance(self.model.embed(self._input[None]), self._cache)[0]
        self._text_logits = self.model.text_linear(self._hidden)
        mx.eval(self._text_logits)
        return self._text_logits

    def speak(self, settings: Settings, hushed: bool = False) -> Spoken:
        """Pick this step's text and codes. A hushed model finds that it has said nothing."""
        said = np.array(QUIET_STEP[: AGENT.stop] if hushed else self._pick(settings), np.int32)
        if not self._rows:  # these belong to the prompt's last frame
            said[AGENT_DELAYED] = AGENT_SILENCE[1:]
        self._said = said
        codes = np.concatenate([self._input[AGENT][:1], said[AGENT_DELAYED]])
        return Spoken(int(self._input[TEXT]), codes)

    def listen(self, user_codes: Tokens) -> None:
        """Complete the next step's input with one frame of the user."""
        previous = self._rows[-1] if self._rows else self._prompt[-1]
        row = np.concatenate([self._said, user_codes]).astype(np.int32)
        self._rows.append(row)
        self._input = np.concatenate([row[: USER.start + 1], previous[USER_DELAYED]])

    def _pick(self, settings: Settings) -> mx.array:
        recent = [row.tolist() for row in islice(reversed(self._rows), REPETITION_STEPS)]
        penalty = settings.repetition_penalty

        # Padding and silence are meant to repeat: a penalty on them would make the model babble.
        words = {row[TEXT] for row in recent if row[TEXT] > PAD}
        logits = penalised(self._text_logits, words, penalty)
        text = self._sampler.pick(logits, settings.text_temperature, settings.text_top_k)

        def choose(codebook: int, logits: mx.array) -> mx.array:
            codes = {row[AGENT.start + codebook] for row in recent} - {AGENT_SILENCE[codebook]}
            logits = penalised(logits, codes, penalty)
            return self._sampler.pick(logits, settings.audio_temperature, settings.audio_top_k)

        return mx.concatenate([text[None], self.model.agent_codes(self._hidden, text, choose)])
