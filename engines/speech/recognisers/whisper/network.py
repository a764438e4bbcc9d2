"""Runs Whisper's two graphs, doing as little of its 30-second window's work as will serve."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.models.runtime import onnx_session
from sonia_tui.engines.speech.recognisers.whisper.features import HOP, log_mel

POSITIONS = 1500  # of 20 ms
MARGIN = 24  # positions of silence after the sound that are computed one by one
SILENCE_STRIDE = 100
_REDONE = 40  # positions at the end of an earlier sound, which lacked what came next
_EDGE = 2  # positions that feel where the convolutions' input ends

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Encoded:
    keys_and_values: Mapping[str, Floats]
    emphasis: Floats
    own: Sequence[Floats] = ()  # the encoder's keys and values
    samples: int = 0


class WhisperNetwork:
    """Every call takes onnxruntime's RunOptions, through which another thread can end it."""

    def __init__(self, source: Path, graphs: Path, threads: int) -> None:
        config = json.loads((source / "config.json").read_bytes())
        self._bands: int = config["num_mel_bins"]
        self._encoder = onnx_session(graphs / "encoder.onnx", threads)
        self._decoder = onnx_session(graphs / "decoder.onnx", threads)
        self._embeddings = np.load(graphs / "embed_tokens.npy", mmap_mode="r")
        self._places = np.load(graphs / "embed_positions.npy").astype(np.float32)
        heads = config["decoder_attention_heads"]
        nothing = np.zeros((1, heads, 0, config["d_model"] // heads), np.float32)
        self.empty_past = [nothing] * 2 * config["decoder_layers"]
        self._nothing_heard = [nothing] * 2 * config["encoder_layers"]

    def encode(
        self, audio: Audio, run: Any, in_full: bool = False, earlier: Encoded | None = None
    ) -> Encoded:
        """Whisper loops and invents unless it sees silence to the end of its window.

        So one position stands for each 100 of that silence, and attention weighs it 100 times.
        `in_full` computes every position, which takes some six times as long. With the `earlier`
        encoding of this sound's beginning, only the end is computed.
        """
        sounding = POSITIONS if in_full else min(POSITIONS, len(audio) // (2 * HOP) + MARGIN)
        silent = np.arange(POSITIONS - 1, sounding, -SILENCE_STRIDE)[::-1]
        positions = np.concatenate([np.arange(sounding), silent])
        emphasis = np.where(positions < sounding, 0, np.log(SILENCE_STRIDE)).astype(np.float32)
        kept = max(0, earlier.samples // (2 * HOP) - _REDONE) if earlier else 0
        past = earlier.own if earlier else self._nothing_heard
        new, first = positions[kept:], max(0, kept - _EDGE)
        inputs = {
            "mel": log_mel(audio, 2 * sounding, self._bands)[..., 2 * first :],
            "rows": np.minimum(new, sounding - _EDGE) - first,
            "positions": new,
            "emphasis": np.tile(emphasis, (1, 1, len(new), 1)),
            **{f"past_{n}": layer[:, :, :kept] for n, layer in enumerate(past)},
        }
        outputs = self._encoder.run(None, inputs, run)
        sound = {f"sound_{n}": output for n, output in enumerate(outputs[len(past) :])}
        for name, before in earlier.keys_and_values.items() if earlier else ():
            sound[name] = np.concatenate([before[:, :, :kept], sound[name]], axis=2)
        return Encoded(sound, emphasis, outputs[: len(past)], len(audio))

    def decode(
        self, sound: Encoded, past: Sequence[Floats], kept: int, tokens: Sequence[int], run: Any
    ) -> tuple[Floats, list[Floats]]:
        """The logits after each of `tokens`, which follow the first `kept` of the past."""
        embedded = self._embeddings[list(tokens)] + self._places[kept : kept + len(tokens)]
        inputs = {
            "tokens": embedded[None],
            "emphasis": np.tile(sound.emphasis, (1, 1, len(tokens), 1)),
            **{f"past_{n}": layer[:, :, :kept] for n, layer in enumerate(past)},
            **sound.keys_and_values,
        }
        *present, logits = self._decoder.run(None, inputs, run)
        return logits[0], present
