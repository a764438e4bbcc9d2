# ruff: noqa: E402
import re

import numpy as np
import pytest
import soxr

from tests.benchmarks.clips import trimmed
from tests.engines.duplex.mlx_extra import need_mlx
from tests.support.outside import shared

need_mlx()

import mlx.core as mx

from sonia_tui.app.bench.report import word_error_rate
from sonia_tui.engines.audio.recording import read_recording
from sonia_tui.engines.duplex.personaplex.codec import Codec
from sonia_tui.engines.duplex.personaplex.streams import FRAME_SAMPLES, SAMPLE_RATE
from sonia_tui.engines.models.download import download
from sonia_tui.engines.speech.contract import HEARING_RATE
from sonia_tui.engines.speech.opening import open_recogniser, open_voice

CLIP, WORDS = "speech/en/cv-146280.flac", "and that's another thing"
TO_KYUTAI = (
    (r"^(\w+_transformer)\.", r"\1.transformer."),
    (r"\.o_proj\.", ".out_proj."),
    (r"\.mlp\.fc", ".linear"),
    (r"input_layernorm", "norm1"),
    (r"post_attention_layernorm", "norm2"),
    (r"self_attn_layer_scale", "layer_scale_1"),
    (r"mlp_layer_scale", "layer_scale_2"),
    (r"semantic_residual_vector_quantizer", "rvq_first"),
    (r"acoustic_residual_vector_quantizer", "rvq_rest"),
    (r"(layers\.\d+)\.codebook", r"vq.\1._codebook"),
    (r"embed_sum", "embedding_sum"),
    (r"^decoder\.layers\.(2|5|8|11)\.conv", r"decoder.model.\1.convtr.convtr"),
    (r"^(encoder|decoder)\.layers\.(.*)\.conv", r"\1.model.\2.conv.conv"),
    (r"^downsample\.conv", "downsample.conv.conv.conv"),
    (r"^upsample\.conv", "upsample.convtr.convtr.convtr"),
)


def as_in_personaplex(weights):
    """`kyutai/mimi` has the same weights, under the names and rotary order of transformers."""

    def interleaved(rows):
        return rows.reshape(8, 2, 32, -1).swapaxes(1, 2).reshape(rows.shape)

    for query in [name for name in weights if ".q_proj." in name]:
        q, k, v = (weights.pop(query.replace("q_proj", f"{part}_proj")) for part in "qkv")
        joined = mx.concatenate([interleaved(q), interleaved(k), v])
        weights[query.replace("q_proj.", "in_proj_")] = joined
    for pattern, replacement in TO_KYUTAI:
        weights = {re.sub(pattern, replacement, name): value for name, value in weights.items()}
    return weights


def round_trip(codec, sound):
    frames = np.pad(sound, (0, -len(sound) % FRAME_SAMPLES)).reshape(-1, FRAME_SAMPLES)
    return np.concatenate([codec.decode(codec.encode(frame)) for frame in frames])


@pytest.mark.slow
def test_a_human_clip_through_real_mimi_is_still_understood(settings, tmp_path):
    speech = np.concatenate(list(read_recording(trimmed(shared(CLIP), tmp_path), SAMPLE_RATE)))
    folder = download("kyutai/mimi", ["model.safetensors"], "duplex", print)
    path = tmp_path / "mimi.safetensors"
    mx.save_safetensors(str(path), as_in_personaplex(mx.load(str(folder / "model.safetensors"))))

    returned = round_trip(Codec(path), speech)
    path.unlink()

    recogniser = open_recogniser(settings, print, lambda: open_voice(settings, print))
    heard = recogniser.begin("en").transcribe(soxr.resample(returned, SAMPLE_RATE, HEARING_RATE))
    # At 8 codebooks Mimi is lossy: the reference implementation costs Whisper a word here too.
    assert word_error_rate([(WORDS, heard.text)]) <= 0.25


def test_a_reset_codec_keeps_nothing_and_its_caches_are_bounded(bundles):
    codec = Codec(bundles["split"] / "mimi.safetensors")
    noise = np.random.default_rng(0).uniform(-1, 1, 130 * FRAME_SAMPLES).astype(np.float32)
    first = round_trip(codec, noise)
    caches = codec._mimi.encoder_cache + codec._mimi.decoder_cache
    assert {(cache.offset, cache.keys.shape[2]) for cache in caches} == {(260, 251)}

    codec.reset()
    again = round_trip(codec, noise[: 2 * FRAME_SAMPLES])
    np.testing.assert_array_equal(again, first[: len(again)])
