"""Rewrites a SmolLM2 or Granite 4.0 checkpoint as an 8-bit GGUF file, with NumPy alone."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from sonia_tui.engines.llm.checkpoint import (
    StoredTensor,
    architecture_of,
    chat_template,
    described,
    weights_of,
)

_Q8 = gguf.GGMLQuantizationType.Q8_0
_Q4 = gguf.GGMLQuantizationType.Q4_0
_PRE_TOKENIZERS = {"llama": "smollm", "granite": "dbrx"}


def convert(folder: Path, target: Path) -> None:
    config, tokenizer = described(folder, "config"), described(folder, "tokenizer")
    architecture = architecture_of(folder)
    writer = gguf.GGUFWriter(target, architecture)
    _add_shape(writer, config)
    if architecture == "granite":
        _add_scales(writer, config)
    _add_vocabulary(writer, config, tokenizer, _PRE_TOKENIZERS[architecture])
    writer.add_chat_template(chat_template(folder))
    try:
        tensors = _renamed(folder, config)
        if architecture == "granite":
            tensors.setdefault("output", tensors["token_embd"])
        _write(writer, config, tensors, _Q4 if architecture == "granite" else _Q8)
    finally:
        writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: Mapping[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(
        config.get("shared_intermediate_size", config["intermediate_size"])
    )
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(float(config["rope_theta"]))


def _add_scales(writer: gguf.GGUFWriter, config: Mapping[str, Any]) -> None:
    writer.add_attention_scale(float(config["attention_multiplier"]))
    writer.add_embedding_scale(float(config["embedding_multiplier"]))
    writer.add_residual_scale(float(config["residual_multiplier"]))
    writer.add_logit_scale(float(config["logits_scaling"]))


def _add_vocabulary(
    writer: gguf.GGUFWriter, config: Mapping[str, Any], tokenizer: Mapping[str, Any], pre: str
) -> None:
    ids, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    kinds = gguf.TokenType
    # A control token is left out of the text, and a parser must see <tool_call>.
    added = {
        token["id"]: kinds.CONTROL if token["special"] else kinds.USER_DEFINED
        for token in tokenizer["added_tokens"]
    }
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre)
    writer.add_token_list(sorted(ids, key=ids.get))
    writer.add_token_types([added.get(n, kinds.NORMAL) for n in range(len(ids))])
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _renamed(folder: Path, config: Mapping[str, Any]) -> dict[str, StoredTensor]:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    return {names[name]: tensor for name, tensor in weights_of(folder).items()}


def _write(
    writer: gguf.GGUFWriter, config: Mapping[str, Any], tensors: Mapping[str, StoredTensor],
    head: gguf.GGMLQuantizationType,
) -> None:  # fmt: skip
    """The table of tensors goes first, so that only one need be in memory at a time."""
    kinds = {name: head if name == "output" else _Q8 for name in tensors}
    for name, tensor in tensors.items():
        kind = kinds[name] if len(tensor.shape) > 1 else gguf.GGMLQuantizationType.F32
        size = int(np.prod(gguf.quant_shape_to_byte_shape(tensor.shape, kind)))
        writer.add_tensor_info(f"{name}.weight", tensor.shape, np.dtype(np.float32), size, kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, tensor in tensors.items():
        if len(tensor.shape) == 1:
            writer.write_tensor_data(tensor.read())
        elif re.search(r"attn_[qk]$", name):
            # llama.cpp rotates neighbouring rows together, and transformers the two halves.
            halves = tensor.read().reshape(-1, 2, head_size // 2, tensor.shape[1])
            values = halves.swapaxes(1, 2).reshape(tensor.shape)
            writer.write_tensor_data(gguf.quantize(values, _Q8))
        else:
            writer.write_tensor_data(_quantised(tensor, kinds[name]))


def _quantised(tensor: StoredTensor, kind: gguf.GGMLQuantizationType) -> NDArray[np.uint8]:
    return np.concatenate([gguf.quantize(piece.read(), kind) for piece in tensor.pieces()])
