"""A GGUF of Qwen3.5's architecture with random weights, whose cache behaves as the real one's.

Its template has Qwen3.5's layout: the tools come before the system prompt, and only the
assistant's messages since the user's last have a thinking block. `RECURRENT_TEMPLATE` names a
file to use in its place.
"""

import json
import os
import re
from pathlib import Path

import gguf
import numpy as np
from tokenizers import Tokenizer

from sonia_tui.config.catalogue import find_model
from sonia_tui.engines.models.download import download

TEMPLATE = r"""
{%- set asked = namespace(at=0) %}
{%- for m in messages %}{% if m.role == 'user' %}{% set asked.at = loop.index0 %}{% endif %}
{%- endfor %}
{{- '<|im_start|>system\n' }}
{%- for tool in tools or [] %}{{ tool | tojson }}{{ '\n' }}{% endfor %}
{%- if messages[0].role == 'system' %}{{ messages[0].content }}{% endif %}
{{- '<|im_end|>\n' }}
{%- for m in messages %}
  {%- if m.role == 'user' %}{{ '<|im_start|>user\n' + m.content + '<|im_end|>\n' }}
  {%- elif m.role == 'tool' %}
    {{- '<|im_start|>user\n<tool_response>\n' + m.content + '\n</tool_response><|im_end|>\n' }}
  {%- elif m.role == 'assistant' %}
    {{- '<|im_start|>assistant\n' }}
    {%- if loop.index0 > asked.at %}{{ '<think>\n\n</think>\n\n' }}{% endif %}
    {{- m.content or '' }}
    {%- for call in m.tool_calls or [] %}
      {{- '<tool_call>\n{"name": "' + call.function.name + '", "arguments": ' }}
      {{- call.function.arguments | tojson }}{{ '}\n</tool_call>' }}
    {%- endfor %}
    {{- '<|im_end|>\n' }}
  {%- endif %}
{%- endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\n<think>\n\n</think>\n\n' }}{% endif %}
""".strip()
WIDTH, HEAD, KERNEL = 32, 32, 4
EVERY_LAYER = {
    "attn_norm.weight": (WIDTH,),
    "post_attention_norm.weight": (WIDTH,),
    **{f"ffn_{name}.weight": (WIDTH, WIDTH) for name in ("gate", "up", "down")},
}
RECURRENT_LAYER = {
    "attn_qkv.weight": (3 * HEAD, WIDTH),
    "attn_gate.weight": (HEAD, WIDTH),
    "ssm_conv1d.weight": (3 * HEAD, KERNEL),
    "ssm_dt.bias": (1,),
    "ssm_a": (1,),
    "ssm_beta.weight": (1, WIDTH),
    "ssm_alpha.weight": (1, WIDTH),
    "ssm_norm.weight": (HEAD,),
    "ssm_out.weight": (WIDTH, HEAD),
}
ATTENTION_LAYER = {
    "attn_q.weight": (2 * HEAD, WIDTH),
    "attn_k.weight": (HEAD, WIDTH),
    "attn_v.weight": (HEAD, WIDTH),
    "attn_output.weight": (WIDTH, HEAD),
    "attn_q_norm.weight": (HEAD,),
    "attn_k_norm.weight": (HEAD,),
}


def build(target):
    writer = gguf.GGUFWriter(target, "qwen35")
    add_shape(writer)
    tokens = add_vocabulary(writer)
    shapes = {"output_norm.weight": (WIDTH,)}
    for at, layer in enumerate((RECURRENT_LAYER, ATTENTION_LAYER)):
        shapes |= {f"blk.{at}.{name}": shape for name, shape in (EVERY_LAYER | layer).items()}
    chance = np.random.default_rng(0)
    for name, shape in shapes.items():
        values = chance.normal(0, 0.2, shape).astype(np.float32)
        writer.add_tensor(name, -abs(values) if name.endswith("ssm_a") else values)
    # It writes only words: the server refuses a reply that is not UTF-8.
    scale = [[1 if re.fullmatch("Ġ[a-z]{3,}", token) else 0.01] for token in tokens]
    embedding = chance.normal(0, 1, (len(tokens), WIDTH)) * scale
    writer.add_tensor("token_embd.weight", embedding.astype(np.float32))
    other = os.environ.get("RECURRENT_TEMPLATE")
    writer.add_chat_template(Path(other).read_text() if other else TEMPLATE)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return target


def add_shape(writer):
    writer.add_block_count(2)
    writer.add_full_attention_interval(2)
    writer.add_context_length(32_768)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_head_count(1)
    writer.add_head_count_kv(1)
    writer.add_key_length(HEAD)
    writer.add_value_length(HEAD)
    writer.add_layer_norm_rms_eps(1e-6)
    writer.add_rope_dimension_count(8)
    writer.add_rope_dimension_sections([2, 1, 1, 0])
    writer.add_ssm_conv_kernel(KERNEL)
    writer.add_ssm_inner_size(HEAD)
    writer.add_ssm_state_size(HEAD)
    writer.add_ssm_time_step_rank(1)
    writer.add_ssm_group_count(1)


def tokenizer_file():
    granite = find_model("language", "granite-4.0-350m")
    folder = download(granite.repo, granite.files, "language", lambda _: None, granite.id)
    return folder / "tokenizer.json"


def token_bytes(text):
    """As a saved slot would hold it."""
    return np.array(Tokenizer.from_file(str(tokenizer_file())).encode(text).ids, "<i4").tobytes()


def add_vocabulary(writer):
    """Granite's, with Qwen's marks for a turn. Returns its tokens."""
    tokenizer = json.loads(tokenizer_file().read_text())
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    kinds = [gguf.TokenType.NORMAL] * len(tokens)
    for added in tokenizer["added_tokens"]:
        kinds[added["id"]] = gguf.TokenType.USER_DEFINED
    start, end = ids["<|start_of_role|>"], ids["<|end_of_role|>"]
    tokens[start], tokens[end] = "<|im_start|>", "<|im_end|>"
    kinds[start] = kinds[end] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("qwen2")
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_eos_token_id(end)
    writer.add_add_bos_token(False)
    return tokens
