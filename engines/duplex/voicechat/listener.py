"""The ears: a streaming FastConformer for the language model, and its RNN-T for captions."""

import copy
from typing import Any

import mlx.core as mx
from mlx_audio.stt.models.nemotron_asr import ConformerStreamingState, StreamingLogMelSpectrogram
from mlx_audio.stt.models.nemotron_asr.audio import log_mel_spectrogram
from mlx_audio.stt.models.nemotron_asr.tokenizer import decode

from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.duplex.voicechat.timeline import INPUT_RATE, INPUT_SAMPLES, Heard


class ProjectedAttention:
    """One frame's attention, with each key, value and position projected once.

    mlx-audio keeps the layer's inputs instead, and projects its whole window for every frame.
    """

    def __init__(self, layer: Any, positions: mx.array) -> None:
        self._layer = layer
        self._window = (positions.shape[1] + 1) // 2
        # A frame never looks ahead, so only the distances from the window's length to 0 are used.
        self._positions = self._heads(layer.linear_pos(positions[:, : self._window]))
        self._keys = self._values = self._positions[:, :, :0]

    def stream(self, frame: mx.array, _window: mx.array, _positions: mx.array) -> mx.array:
        layer = self._layer
        self._keys = self._extend(self._keys, layer.linear_k(frame))
        self._values = self._extend(self._values, layer.linear_v(frame))
        query = self._heads(layer.linear_q(frame))
        positions = self._positions[:, :, -self._keys.shape[2] :]
        by_distance = (query + layer.pos_bias_v[:, None]) @ positions.swapaxes(2, 3)
        attended = mx.fast.scaled_dot_product_attention(
            query + layer.pos_bias_u[:, None],
            self._keys,
            self._values,
            scale=layer.scale,
            mask=by_distance * layer.scale,
        )
        return layer.linear_out(attended.reshape(1, 1, -1))

    def _heads(self, frames: mx.array) -> mx.array:
        return frames.reshape(1, frames.shape[1], self._layer.n_head, -1).swapaxes(1, 2)

    def _extend(self, past: mx.array, frame: mx.array) -> mx.array:
        return mx.concatenate([past, self._heads(frame)], axis=2)[:, :, -self._window :]


def _with_projected_attention(encoder: Any) -> Any:
    """A view of `encoder` that shares its weights and has attention state of its own."""
    positions = encoder.pos_enc.pos_emb_for(encoder.args.att_context_size[0][0] + 1)
    view = copy.copy(encoder)
    view.layers = [copy.copy(block) for block in encoder.layers]
    for block in view.layers:
        block.self_attn = ProjectedAttention(block.self_attn, positions)
    return view


class Listener:
    def __init__(self, stt: Any) -> None:
        self._stt = stt
        self._config = stt.config
        # What the model hears during a tool call. A zero vector is not what it was trained on.
        mel = log_mel_spectrogram(mx.zeros(INPUT_RATE), self._config.preprocessor)
        self.silence = stt.perception(mel, mx.array([mel.shape[1]]))[0][:, :1]
        mx.eval(self.silence)
        self.reset()

    def reset(self) -> None:
        encoder = _with_projected_attention(self._stt.perception.encoder)
        self._encoder = ConformerStreamingState(encoder, chunk_frames=1)
        self._mel = StreamingLogMelSpectrogram(
            self._config.preprocessor, lookahead_samples=INPUT_SAMPLES
        )
        self._prediction, self._memory = self._stt.rnnt_decoder(None, None)

    def hear(self, samples: Audio) -> Heard:
        [encoded] = self._encoder.push(self._mel.push(mx.array(samples)), emit_partial=True)
        embedding = self._stt.perception.proj(encoded)
        self._encoder.materialize(embedding)
        pieces = self._transcribe(encoded)
        return Heard(embedding, not pieces, decode(pieces, self._config.rnnt_vocabulary))

    def _transcribe(self, encoded: mx.array) -> list[int]:
        pieces: list[int] = []
        while len(pieces) < self._config.rnnt_max_symbols:
            piece = int(mx.argmax(self._stt.rnnt_joint(encoded, self._prediction)))
            if piece == self._config.rnnt_blank_id:
                break
            pieces.append(piece)
            self._prediction, self._memory = self._stt.rnnt_decoder(
                mx.array([[piece]]), self._memory
            )
        return pieces
