"""A loaded PersonaPlex: a frame of the user's sound in, a frame of the assistant's out."""

import time
from collections.abc import Iterator

import mlx.core as mx
import numpy as np
from sentencepiece import SentencePieceProcessor

from sonia_tui.config.errors import UsageError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.duplex.personaplex.bundle import TOKENIZER, Bundle
from sonia_tui.engines.duplex.personaplex.codec import Codec
from sonia_tui.engines.duplex.personaplex.generator import Generator
from sonia_tui.engines.duplex.personaplex.model import load_model, read_layout
from sonia_tui.engines.duplex.personaplex.streams import FRAME_SAMPLES, NO_MEMORY, Tokens
from sonia_tui.engines.duplex.personaplex.voices import read_voice
from sonia_tui.engines.duplex.weights import unreadable

PROMPT_TAG = "<system>"
WARM_UP_FRAMES = 2


class Speaker:
    def __init__(self, bundle: Bundle, voice_name: str, prompt: str, settings: Settings) -> None:
        folder, sizes = bundle.folder, bundle.sizes
        self.tokenizer = _read_tokenizer(bundle)
        text = self.tokenizer.encode(_tagged(prompt))
        if len(text) > (limit := sizes.context // 2):
            raise UsageError(tr("personaplex.long_prompt", tokens=len(text), limit=limit))
        voice = read_voice(folder, voice_name, sizes)
        self._codec = Codec(folder / bundle.layout.mimi)
        model = load_model(read_layout(folder, bundle.layout), sizes, folder)
        self.generator = Generator(model, voice, text, settings.seed)
        self.laps_ms: dict[str, float] = {}
        self._lap = 0.0
        self._warm_up(settings)

    def restart(self, memory: Tokens, settings: Settings) -> Iterator[None]:
        """Remember the prompt and `memory`, and nothing else. Each item is a slice of the work."""
        self._codec.reset()
        for _ in self.generator.start(memory):
            yield
        self.generator.think()
        self.generator.speak(settings)  # its frame was heard before, or is the prompt's silence

    def step(self, samples: Audio, settings: Settings, hushed: bool = False) -> tuple[int, Audio]:
        """The assistant's text token and sound for this frame."""
        self._lap = time.perf_counter()
        self.generator.listen(self._codec.encode(samples))
        self._timed("encode")
        self.generator.think()
        self._timed("temporal")
        spoken = self.generator.speak(settings, hushed)
        self._timed("depformer")
        sound = self._codec.decode(spoken.codes)
        self._timed("decode")
        return spoken.text, sound

    def _timed(self, lap: str) -> None:
        began, self._lap = self._lap, time.perf_counter()
        self.laps_ms[lap] = (self._lap - began) * 1000

    def _warm_up(self, settings: Settings) -> None:
        """Kernels compile at their first use, which must not be the user's first word."""
        for _ in range(WARM_UP_FRAMES):
            self._codec.decode(self._codec.encode(np.zeros(FRAME_SAMPLES, np.float32)))
        list(self.restart(NO_MEMORY, settings))
        mx.clear_cache()


def _tagged(prompt: str) -> str:
    text = " ".join(prompt.split()).removeprefix(PROMPT_TAG).removesuffix(PROMPT_TAG).strip()
    return f"{PROMPT_TAG} {text} {PROMPT_TAG}"


def _read_tokenizer(bundle: Bundle) -> SentencePieceProcessor:
    path = bundle.folder / TOKENIZER
    try:
        tokenizer = SentencePieceProcessor(model_file=str(path))
    except (OSError, RuntimeError) as error:
        raise unreadable(path, error) from error
    if (pieces := tokenizer.get_piece_size()) != (needed := bundle.sizes.text_card):
        raise unreadable(path, tr("personaplex.wrong_tokenizer", pieces=pieces, needed=needed))
    return tokenizer
