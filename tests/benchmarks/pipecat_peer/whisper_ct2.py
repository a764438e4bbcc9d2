"""Turns Whisper's published safetensors into the CTranslate2 int8 model that Pipecat runs."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer


class _Weights:
    """The tensors under one prefix of the checkpoint."""

    def __init__(self, tensors: dict[str, NDArray[Any]], prefix: str) -> None:
        self._tensors, self._prefix = tensors, prefix

    def under(self, name: str) -> "_Weights":
        return _Weights(self._tensors, f"{self._prefix}.{name}")

    @property
    def weight(self) -> NDArray[np.float32]:
        return self._tensors[f"{self._prefix}.weight"].astype(np.float32)

    @property
    def bias(self) -> NDArray[np.float32]:
        """Zeros for the key projections, which have none."""
        absent = np.zeros(len(self.weight))
        return self._tensors.get(f"{self._prefix}.bias", absent).astype(np.float32)


def convert_whisper(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    generation = json.loads((source / "generation_config.json").read_bytes())
    model = _Weights(load_file(source / "model.safetensors"), "model")
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _set_encoder(spec.encoder, model.under("encoder"))
    _set_decoder(spec.decoder, model.under("decoder"))
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    tokens = [tokenizer.id_to_token(index) for index in range(config["vocab_size"])]
    # Older tokenizers leave out the timestamp tokens, which are never generated here.
    spec.register_vocabulary([f"<|{i}|>" if t is None else t for i, t in enumerate(tokens)])
    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir(exist_ok=True)
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")


def _set_encoder(spec: Any, weights: _Weights) -> None:
    _set_linear(spec.conv1, weights, "conv1")
    _set_linear(spec.conv2, weights, "conv2")
    _set_stack(spec, weights)


def _set_decoder(spec: Any, weights: _Weights) -> None:
    spec.embeddings.weight = spec.projection.weight = weights.under("embed_tokens").weight
    _set_stack(spec, weights)
    for index, layer in enumerate(spec.layer):
        source = weights.under(f"layers.{index}")
        _set_norm(layer.attention.layer_norm, source.under("encoder_attn_layer_norm"))
        query, key_value, out = layer.attention.linear
        _set_linear(query, source.under("encoder_attn"), "q_proj")
        _set_linear(key_value, source.under("encoder_attn"), "k_proj", "v_proj")
        _set_linear(out, source.under("encoder_attn"), "out_proj")


def _set_stack(spec: Any, weights: _Weights) -> None:
    """What the encoder and the decoder have in common."""
    spec.position_encodings.encodings = weights.under("embed_positions").weight
    _set_norm(spec.layer_norm, weights.under("layer_norm"))
    for index, layer in enumerate(spec.layer):
        source = weights.under(f"layers.{index}")
        _set_norm(layer.self_attention.layer_norm, source.under("self_attn_layer_norm"))
        fused, out = layer.self_attention.linear
        _set_linear(fused, source.under("self_attn"), "q_proj", "k_proj", "v_proj")
        _set_linear(out, source.under("self_attn"), "out_proj")
        _set_norm(layer.ffn.layer_norm, source.under("final_layer_norm"))
        _set_linear(layer.ffn.linear_0, source, "fc1")
        _set_linear(layer.ffn.linear_1, source, "fc2")


def _set_linear(spec: Any, weights: _Weights, *names: str) -> None:
    spec.weight = np.concatenate([weights.under(name).weight for name in names])
    spec.bias = np.concatenate([weights.under(name).bias for name in names])


def _set_norm(spec: Any, weights: _Weights) -> None:
    spec.gamma, spec.beta = weights.weight, weights.bias
