"""Tiny checkpoints in both real layouts.

The weights are random, but shaped so that the model behaves: sound gives captions and digital
silence gives blanks, the silence codes decode to silence, and every reply is `REPLY`.
"""

import json
import re
from itertools import pairwise

import numpy as np

from tests.engines.duplex.mlx_extra import need_mlx

REPLY = "Hi!"
PIECES = ["<unk>", *(f"▁{letter}" for letter in "abcdefghijklmno")]
SPECIALS = ["<unk>", "<s>", "</s>", *(f"<SPECIAL_{number}>" for number in range(3, 32))]
LLM = {
    "model_type": "nemotron_h", "vocab_size": 288, "hidden_size": 64, "intermediate_size": 128,
    "hybrid_override_pattern": "M*-M", "num_hidden_layers": 4, "num_attention_heads": 4,
    "num_key_value_heads": 2, "mamba_num_heads": 4, "mamba_head_dim": 16, "ssm_state_size": 32,
    "conv_kernel": 4, "n_groups": 2, "max_position_embeddings": 4096, "layer_norm_epsilon": 1e-5,
    "use_conv_bias": True, "attention_bias": False, "mamba_proj_bias": False, "mlp_bias": False,
    "use_bias": False,
}  # fmt: skip
ENCODER = {"n_layers": 2, "d_model": 64, "n_heads": 2, "subsampling_conv_channels": 8}
CODES = {"latent_size": 16, "codebook_size": 32, "num_quantizers": 31}
BACKBONE = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2, "head_dim": 32}
MIXTURE = {"intermediate_size": 64, "num_layers": 1, "num_predictions": 8, "low_rank": 4}


def build_tiny(folder, layout="bundle", quantised=True):
    """Write a checkpoint in the layout "bundle" or "mlx-audio", and return its folder."""
    need_mlx()
    folder.mkdir(parents=True, exist_ok=True)
    write = {"bundle": _write_bundle, "mlx-audio": _write_single}[layout]
    write(folder, _weights(), quantised)
    return folder


def sound(loud_frames, silent_frames):
    """16 kHz audio that a tiny model takes for speech, then silence."""
    noise = np.random.default_rng(0).normal(0, 0.1, loud_frames * 1280)
    return np.concatenate([noise, np.zeros(silent_frames * 1280)]).astype(np.float32)


def tokenizer():
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers

    pieces = SPECIALS + sorted(pre_tokenizers.ByteLevel.alphabet())
    made = Tokenizer(models.BPE({piece: index for index, piece in enumerate(pieces)}, []))
    made.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    made.decoder = decoders.ByteLevel()
    made.add_special_tokens(SPECIALS)
    return made


def config(tokenizer_folder=""):
    backbone = BACKBONE | {"intermediate_size": 128, "num_key_value_heads": 2}
    speech = {
        "codec_config": CODES | {"base_hidden_size": 8, "num_blocks": 1},
        "tts_config": CODES | {"backbone_config": backbone, "mog_head_config": MIXTURE},
    }
    stt = {"pretrained_llm": str(tokenizer_folder), "perception": {"encoder": ENCODER}}
    joint = {"joint_hidden": 64, "pred_hidden": 64}
    return {
        "model_type": "nemotron_voicechat",
        "mlx_audio": {"prepared_weights": True, "char_vocab_size": 256, "llm_config": LLM},
        "model": {"stt": {"model": stt}, "speech_generation": {"model": speech}},
        "_rnnt_merge_info": {
            "decoder_config": {"vocab_size": 16, "prednet": {"pred_hidden": 64}},
            "joint_config": {"num_classes": 16, "vocabulary": PIECES, "jointnet": joint},
        },
    }


def _weights():
    import mlx.core as mx
    from mlx.utils import tree_flatten
    from mlx_audio.sts.models.nemotron_voicechat import Model, ModelConfig

    mx.random.seed(5)
    model = Model(ModelConfig.from_dict(config()))
    _shape_captions(mx, model.stt_model)
    _shape_replies(mx, model.stt_model)
    _shape_voice(mx, model.tts_model)
    model.tts_model.set_tokenizer(tokenizer())
    # Exact in half precision, which is how a bundle stores them.
    return {
        name: tensor.astype(mx.float16).astype(mx.float32) if tensor.dtype == mx.float32 else tensor
        for name, tensor in tree_flatten(model.parameters())
    }


def _shape_captions(mx, stt):
    """A word piece wins only where the encoder's output is far from what it is for silence."""
    from mlx_audio.stt.models.nemotron_asr.audio import log_mel_spectrogram

    for block in stt.perception.encoder.layers:
        block.self_attn.pos_bias_u, block.self_attn.pos_bias_v = mx.random.normal((2, 2, 32))
        block.self_attn.linear_out.weight *= 0.1
        block.conv.pointwise_conv2.weight *= 0.1
    stt.perception.encoder.pre_encode.out.weight *= 30
    mel = log_mel_spectrogram(mx.zeros(32_000), stt.config.preprocessor)
    encoded = stt.perception(mel)[2][0]
    silence, joint = encoded[-4], stt.rnnt_joint
    start = (encoded[0] - silence) / mx.linalg.norm(encoded[0] - silence)
    joint.enc.weight -= mx.outer(joint.enc.weight @ start, start)  # the first frame is blank too
    joint.enc.bias = -joint.enc.weight @ silence
    joint.pred.weight *= 0.3
    joint.pred.bias *= 0
    scores = joint.joint_net[2]
    scores.weight = mx.random.uniform(shape=(17, 64)) / 6
    scores.weight[0] = scores.weight[16] = 0
    scores.bias = mx.zeros(17).at[16].add(0.22)


def _shape_replies(mx, stt):
    """Each token of the reply has a channel of its own, which calls up the next token."""
    chain = [1, *tokenizer().encode(REPLY).ids, 12, 12]
    for channel, (token, following) in enumerate(pairwise(chain)):
        stt.embed_tokens.weight[token, channel] = 8
        stt.lm_head.weight[following, channel] = 1 if token == 12 else 8
    stt.function_head.weight[12, len(chain) - 2] = 4


def _shape_voice(mx, tts):
    """The first latent is loudness, carried straight to the codec's log magnitudes."""
    speech, codec = tts.tts_model, tts.audio_codec
    for module, name in ((speech, "bos_emb"), (speech, "null_emb"), (speech.mog_head, "low_mat")):
        module[name] = mx.random.normal(module[name].shape)
    tts.audio_prompt_latents["Aria"] = mx.random.normal((1, 37, 64))
    speech.rvq_embs = 0.2 * mx.random.normal(speech.rvq_embs.shape)
    speech.rvq_embs[:, 7] = 9  # out of reach, so that speech never picks the silence code
    tts.codec_silence_tokens = mx.full((31,), 7, dtype=mx.int64)
    tts.control_codes = mx.array([32, 33, 34])
    for index in range(31):
        means = 0.2 * mx.random.normal((32, 16))
        means[:, 0] = mx.full((32,), -0.05).at[7].add(-1)
        codec.prvq.mus_list[index] = means
    for stage in codec.decoder.layers[:-1:2]:
        stage.weight[:, :, 0] = stage.weight[0] = 0
        stage.weight[0, :, 0] = 1
    codec.decoder.layers[-1].weight[:9, 0, 0] = 1


def _quantised(weights, bits_of):
    import mlx.core as mx

    packed = {}
    for name, tensor in weights.items():
        is_matrix = name.endswith(".weight") and tensor.ndim == 2 and tensor.shape[1] % 64 == 0
        if is_matrix and (bits := bits_of(name)):
            stem = name.removesuffix("weight")
            parts = mx.quantize(tensor, group_size=64, bits=bits)
            packed |= zip((name, f"{stem}scales", f"{stem}biases"), parts, strict=True)
        else:
            packed[name] = tensor
    return packed


def _write_single(folder, weights, quantised):
    import mlx.core as mx
    from mlx_audio.sts.models.nemotron_voicechat.convert import QUANTIZED_PREFIXES

    language_model = folder / "language-model"
    language_model.mkdir()
    tokenizer().save(str(language_model / "tokenizer.json"))
    (language_model / "tokenizer_config.json").write_text(
        '{"tokenizer_class": "PreTrainedTokenizerFast"}'
    )
    settings = config(language_model)
    if quantised:
        weights = _quantised(weights, lambda name: 8 * name.startswith(QUANTIZED_PREFIXES))
        settings["quantization"] = {"group_size": 64, "bits": 8, "mode": "affine"}
    (folder / "config.json").write_text(json.dumps(settings))
    mx.save_safetensors(str(folder / "model.safetensors"), weights)


def _write_bundle(folder, weights, quantised):
    import mlx.core as mx

    if quantised:
        weights = _quantised(weights, lambda name: 8 if re.search("_head|rnnt|ption", name) else 5)
    tts = CODES | BACKBONE | {"speaker": "Aria", "prompt_frames": 37, "num_iter": 8}
    configs = {
        "encoder": {"encoder": ENCODER | {"att_context_size": [70, 0]}},
        "llm": LLM,
        "tts": tts | {"guidance_scale": 0.2, "top_p": 0.95, "noise_scale": 0.001},
    }
    parts = {part: {} for part in configs}
    for name, tensor in weights.items():
        for part, stored_name, stored in _as_stored(name, tensor):
            is_half = part != "llm" and stored.dtype == mx.float32
            parts[part][stored_name] = stored.astype(mx.float16) if is_half else stored
    for part, tensors in parts.items():
        (folder / part).mkdir()
        (folder / part / "config.json").write_text(json.dumps(configs[part]))
        mx.save_safetensors(str(folder / part / "model.safetensors"), tensors)
    tokenizer().save(str(folder / "llm" / "tokenizer.json"))
    (folder / "rnnt_tokenizer").mkdir()
    (folder / "rnnt_tokenizer" / "vocab.json").write_text(json.dumps(PIECES))


def _as_stored(name, tensor):
    """The part, name and layout under which a bundle keeps one of mlx-audio's tensors."""
    if name.endswith(("control_codes", "pad_tensor")):
        return
    if name.startswith("tts_model."):
        if ".audio_codec." in name and tensor.ndim == 3:
            upsamples = re.search(r"decoder\.layers\.[024]\.weight", name)
            tensor = tensor.transpose(2, 0, 1) if upsamples else tensor.transpose(0, 2, 1)
        yield "tts", name.replace(".variance_list", "._variance_list"), tensor
        return
    name = name.removeprefix("stt_model.")
    if lstm := re.fullmatch(r"rnnt_(.*\.lstm)\.(\d)\.(\w+)", name):
        stem, layer, kind = lstm.groups()
        stored = {"Wx": ["weight_ih"], "Wh": ["weight_hh"], "bias": ["bias_ih", "bias_hh"]}[kind]
        for each in stored:
            yield "encoder", f"{stem}.{each}_l{layer}", tensor / len(stored)
    elif name.startswith(("rnnt_", "perception.")):
        name = re.sub(r"^perception\.proj", "modality_proj", name)
        name = re.sub(r"(pre_encode\.conv\.[025])", r"\1.conv", name)
        yield "encoder", re.sub(r"^(rnnt_|perception\.)", "", name), tensor
    else:
        name = re.sub("^embed_tokens", "backbone.embeddings", name)
        yield "llm", re.sub(r"^llm\.", "backbone.", name), tensor
