"""A checkpoint, loaded strictly and checked, as the streams that a conversation runs on."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import mlx.core as mx
import mlx.nn as nn
import numpy as np
from mlx_audio.sts.models.nemotron_voicechat.model import Model as Network
from tokenizers import Tokenizer

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.engines.duplex.voicechat.files import is_bundle, tokenizer_file, vocabulary_file
from sonia_tui.engines.duplex.voicechat.language import LanguageStream
from sonia_tui.engines.duplex.voicechat.layouts import read_bundle, read_single
from sonia_tui.engines.duplex.voicechat.listener import Listener
from sonia_tui.engines.duplex.voicechat.overload import FULL_STEPS
from sonia_tui.engines.duplex.voicechat.rows import dense_rows
from sonia_tui.engines.duplex.voicechat.speech import SpeechStream
from sonia_tui.engines.duplex.voicechat.speech_layers import LeanSpeechModel
from sonia_tui.engines.duplex.voicechat.timeline import (
    BOS,
    CALL_END,
    CALL_START,
    CONTROL_TOKENS,
    EOS,
    INPUT_SAMPLES,
    PAD,
    RESULT_END,
)
from sonia_tui.engines.duplex.weights import load_strictly, read_json, unreadable
from sonia_tui.engines.events import Emit

MAX_SILENCE_RMS = 1e-5
SPELLINGS = {BOS: "<s>", EOS: "</s>"} | {
    token: f"<SPECIAL_{token}>" for token in (PAD, CALL_START, CALL_END, RESULT_END)
}


class Model:
    def __init__(self, network: Any, tokenizer: Tokenizer, context_frames: int) -> None:
        self.listener = Listener(network.stt_model)
        self.language = LanguageStream(network.stt_model)
        self.speech = SpeechStream(network.tts_model, context_frames)
        self._tokenizer = tokenizer

    def encode(self, text: str) -> list[int]:
        """Text that spells a control token does not become one."""
        tokens = self._tokenizer.encode(text, add_special_tokens=False).ids
        return [token for token in tokens if token not in CONTROL_TOKENS]

    def decode(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(list(tokens), skip_special_tokens=False))

    def warm_up(self, seed: int | None) -> None:
        """Run each kind of step once, so that no kernel is compiled during the conversation."""
        heard = self.listener.hear(np.zeros(INPUT_SAMPLES, np.float32))
        self.language.prime([])
        hidden = self.language.step(heard.embedding)
        self.language.best_text(hidden)
        self.language.may_call(hidden)
        self.speech.rest(2)
        self.speech.speak(BOS, FULL_STEPS)
        self.speech.speak(EOS, FULL_STEPS)
        self.listener.reset()
        self.speech.reset()
        if seed is not None:
            mx.random.seed(seed)


def load_network(folder: Path, emit: Emit) -> tuple[Any, Tokenizer]:
    try:
        config, weights = read_bundle(folder) if is_bundle(folder) else read_single(folder)
        network = Network(config)
        network.tts_model.tts_model = LeanSpeechModel(config.tts)
    except KeyError as error:
        raise SoniaError(tr("voicechat.incomplete", path=folder, missing=error.args[0])) from error
    except (TypeError, ValueError, AttributeError) as error:
        raise unreadable(folder, error) from error
    if "stt_model.function_head.weight" not in weights:
        raise SoniaError(tr("voicechat.incomplete", path=folder, missing="function_head"))
    if not config.rnnt_vocabulary:
        config.rnnt_vocabulary = _read_pieces(vocabulary_file(folder, emit), config.rnnt_blank_id)
    tokenizer = _read_tokenizer(tokenizer_file(folder, config.pretrained_llm, emit))
    load_strictly(network, weights, folder)
    try:
        _set_tokenizer(network.tts_model, tokenizer)
    except ValueError as error:
        raise unreadable(folder, error) from error
    _unpack_text_projection(network.tts_model.tts_model.embed_subword)
    _check_silence(network.tts_model, folder)
    return network, tokenizer


def _read_pieces(path: Path, count: int) -> list[str]:
    pieces = read_json(path)
    if not isinstance(pieces, list) or len(pieces) != count:
        raise unreadable(path, tr("voicechat.wrong_vocabulary", count=count))
    return pieces


def _read_tokenizer(path: Path) -> Tokenizer:
    try:
        tokenizer = Tokenizer.from_file(str(path))
    except Exception as error:  # the library raises nothing narrower
        raise unreadable(path, error) from error
    for token, spelling in SPELLINGS.items():
        if tokenizer.token_to_id(spelling) != token:
            raise unreadable(path, tr("voicechat.wrong_token", spelling=spelling, token=token))
    return tokenizer


def _set_tokenizer(tts: Any, tokenizer: Tokenizer) -> None:
    """mlx-audio guesses the flag tables anew, but the voice was trained with the stored ones."""
    encoder = tts.tts_model.embed_subword
    stored = encoder.subword_flag_emb.is_continuation, encoder.bos_eos_emb.special_flags
    tts.set_tokenizer(tokenizer)
    encoder.subword_flag_emb.is_continuation, encoder.bos_eos_emb.special_flags = stored


def _unpack_text_projection(encoder: Any) -> None:
    """mlx-audio takes its output's type from this weight, which is uint32 while packed."""
    packed = encoder.proj_embedding
    if "scales" in packed:
        width = packed.weight.shape[0]
        encoder.proj_embedding = nn.Linear(width, width, bias=False)
        encoder.proj_embedding.weight = dense_rows(packed, mx.arange(width))


def _check_silence(tts: Any, folder: Path) -> None:
    """A codec with a transposed or miscast tensor still loads, but then it hisses."""
    sound = tts.audio_codec.decode(tts.codec_silence_tokens[None, :, None])
    level = float(mx.sqrt(mx.mean(mx.square(sound))))
    if not level < MAX_SILENCE_RMS:  # NaN fails too
        raise SoniaError(tr("voicechat.noisy_silence", path=folder, level=level))
