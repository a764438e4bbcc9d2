"""Times what VoiceChat's frame loop saves, at the real model's layer widths with random weights.

Run `python tests/benchmarks/voicechat_savings.py`. It gives the least process CPU time of a few
calls on one thread of MLX's CPU backend, so the ratios say nothing certain about Metal.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import time
from functools import partial

import mlx.core as mx
import mlx.nn as nn
from mlx_audio.sts.models.nemotron_voicechat.config import VoiceChatTTSConfig
from mlx_audio.sts.models.nemotron_voicechat.tts import EARTTSModel, MoGHead
from mlx_audio.stt.models.nemotron_asr.attention import (
    RelPositionalEncoding,
    RelPositionMultiHeadAttention,
)

from sonia_tui.engines.duplex.voicechat.listener import ProjectedAttention
from sonia_tui.engines.duplex.voicechat.speech_layers import LeanSpeechModel

# The real sizes, but with two of the backbone's 28 layers.
SPEECH = VoiceChatTTSConfig(
    hidden_size=1152, intermediate_size=4608, num_hidden_layers=2, num_attention_heads=16,
    num_key_value_heads=16, head_dim=72, sliding_window=7500, latent_size=512, codebook_size=1024,
    num_quantizers=31, exponent=3.0, num_iterations=8, guidance_scale=0.2, top_p=0.95,
    noise_scale=0.001, char_vocab_size=256, text_vocab_size=131_072, mog_intermediate_size=4608,
    mog_num_layers=3, mog_num_predictions=1024, mog_low_rank=64, mog_min_log_std=-4.0,
)  # fmt: skip


def cpu_ms(call):
    times = []
    for _ in range(6):
        started = time.process_time()
        mx.eval(call())
        times.append(time.process_time() - started)
    return 1000 * min(times[1:])


def compare(name, stock, ours):
    before, after = cpu_ms(stock), cpu_ms(ours)
    print(f"{name:42} {before:9.2f} ms {after:9.2f} ms")


def speech():
    model = LeanSpeechModel(SPEECH)
    model.embed_subword.subword_id_to_char_ids = {500: (1, 2, 3, 4, 5)}
    mx.eval(model.parameters())
    hidden, codes = mx.random.normal((2, 1, 1152)), mx.random.randint(0, 1025, (1, 1, 31))
    token = mx.array([[500]]), mx.array([[True]]), True
    options = {"guidance_scale": 0.2, "top_p": 0.95}
    compare(
        "mixture head, one pass",
        partial(MoGHead.infer, model.mog_head, hidden, **options),
        partial(model.mog_head.infer, hidden, **options),
    )
    compare(
        "sum of a frame's codes",
        partial(EARTTSModel.depthsum_embedding, model, codes),
        partial(model.depthsum_embedding, codes),
    )
    compare(
        "text conditioning, a token seen before",
        partial(EARTTSModel._conditioning, model, *token),
        partial(model._conditioning, *token),
    )
    caches = model.make_cache()
    compare(
        "8 silent frames, two backbone layers",
        lambda: [model.advance(500, codes, caches) for _ in range(8)],
        lambda: model.advance(500, mx.repeat(codes, 8, axis=1), caches),
    )


def attention():
    layer = RelPositionMultiHeadAttention(8, 1024)
    window, positions = mx.random.normal((1, 71, 1024)), RelPositionalEncoding(1024).pos_emb_for(71)
    arguments, ours = (window[:, -1:], window, positions), ProjectedAttention(layer, positions)
    for _ in range(71):
        mx.eval(ours.stream(*arguments))
    compare(
        "encoder attention, one layer",
        partial(layer.stream, *arguments),
        partial(ours.stream, *arguments),
    )


def function_head():
    """An eighth of the 131,072 rows, to keep the run short."""
    head, hidden = nn.Linear(4480, 16_384, bias=False), mx.random.normal((4480,))
    rows = head.weight[mx.array([12, 20])]
    compare("function head (1/8) against its probe", lambda: head(hidden), lambda: rows @ hidden)


if __name__ == "__main__":
    mx.set_default_device(mx.cpu)
    print(f"{'':42} {'mlx-audio':>12} {'ours':>12}")
    speech()
    attention()
    function_head()
