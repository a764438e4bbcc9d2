"""The two layouts of a checkpoint, each read into mlx-audio's config and tensor names."""

import re
from pathlib import Path
from typing import Any

import mlx.core as mx
from mlx_audio.codec.models.nemotron_voicechat import NemotronVoiceChatCodec
from mlx_audio.sts.models.nemotron_voicechat.config import ModelConfig
from mlx_audio.sts.models.nemotron_voicechat.model import sanitize_weights

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.engines.duplex.weights import (
    Weights,
    cast_dense,
    read_config,
    read_weights,
    unreadable,
)

# The bundle's tensor names: the first pattern that matches gives the name in mlx-audio.
RENAMED = (
    (r"(encoder\.pre_encode\.conv\.\d+)\.conv\.", r"stt_model.perception.\1."),
    (r"(encoder|preprocessor)\.", r"stt_model.perception.\1."),
    (r"modality_proj\.", "stt_model.perception.proj."),
    (r"(decoder|joint)\.", r"stt_model.rnnt_\1."),
    (r"backbone\.embeddings\.", "stt_model.embed_tokens."),
    (r"backbone\.", "stt_model.llm."),
    (r"(lm_head|function_head)\.", r"stt_model.\1."),
)
SPEECH = "tts_model.tts_model."


def read_single(folder: Path) -> tuple[Any, Weights]:
    """mlx-audio's layout: one config, and weights that its converter has prepared."""
    config = single_config(folder)
    weights: Weights = {}
    for path in sorted(folder.glob("*.safetensors")):
        weights |= read_weights(path)
    return config, weights


def single_config(folder: Path) -> Any:
    config = read_config(folder / "config.json")
    try:
        if not config.get("mlx_audio", {}).get("prepared_weights"):
            raise SoniaError(tr("voicechat.not_converted", path=folder))
        return ModelConfig.from_dict(config).config
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise unreadable(folder / "config.json", error) from error


def read_bundle(folder: Path) -> tuple[Any, Weights]:
    """`encoder/`, `llm/` and `tts/`, each with a config and weights of its own."""
    encoder, llm, tts = (
        _renamed(read_weights(folder / part / "model.safetensors"))
        for part in ("encoder", "llm", "tts")
    )
    config = ModelConfig.from_dict(_bundle_config(folder, encoder | tts)).config
    # The RNN-T and the voice are in NeMo's layout. The rest is already in MLX's.
    ears = {name: encoder.pop(name) for name in list(encoder) if ".perception." in name}
    nemo = sanitize_weights(_in_float32(encoder | tts), NemotronVoiceChatCodec(config.codec))
    for name, tensor in llm.items():
        if name.endswith("conv1d.weight") and tensor.shape[-1] != 1:
            llm[name] = tensor.swapaxes(1, 2)
    return config, _constants(config) | _in_float32(ears) | llm | nemo


def _renamed(weights: Weights) -> Weights:
    def rename(name: str) -> str:
        for pattern, replacement in RENAMED:
            if match := re.match(pattern, name):
                return match.expand(replacement) + name[match.end() :]
        return name

    return {rename(name): tensor for name, tensor in weights.items()}


def _in_float32(weights: Weights) -> Weights:
    """Half precision is only how they are stored: cast once, not in every frame."""
    return cast_dense(cast_dense(weights, mx.float16, mx.float32), mx.bfloat16, mx.float32)


def _constants(config: Any) -> Weights:
    """Tensors that follow from the config, and that a bundle may leave out."""
    vocabulary = config.llm.vocab_size
    return {
        "tts_model.control_codes": config.codec.codebook_size + mx.arange(3),
        f"{SPEECH}embed_subword.subword_flag_emb.pad_tensor": mx.array(vocabulary),
        f"{SPEECH}embed_subword.bos_eos_emb.pad_tensor": mx.array(vocabulary - 1),
    }


def _bundle_config(folder: Path, weights: Weights) -> dict[str, Any]:
    """The three configs as one. The sizes that they omit are read off the tensors."""
    encoder, llm, tts = (
        read_config(folder / part / "config.json") for part in ("encoder", "llm", "tts")
    )

    def rows(layer: str) -> int:  # quantising changes only the number of columns
        return int(weights[f"{layer}.weight"].shape[0])

    def count(pattern: str) -> int:
        return sum(bool(re.search(pattern, name)) for name in weights)

    pieces = rows("stt_model.rnnt_joint.joint_net.2") - 1
    predictor = weights["stt_model.rnnt_decoder.prediction.dec_rnn.lstm.weight_hh_l0"].shape[1]
    components, _, rank = weights[f"{SPEECH}mog_head.low_mat"].shape
    codes = {key: tts[key] for key in ("latent_size", "codebook_size", "num_quantizers")}
    backbone = {
        key: tts[key]
        for key in ("hidden_size", "num_hidden_layers", "num_attention_heads", "head_dim")
    }
    backbone["num_key_value_heads"] = tts["num_attention_heads"]
    backbone["intermediate_size"] = rows(f"{SPEECH}backbone.layers.0.mlp.up_proj")
    mixture = {
        "intermediate_size": rows(f"{SPEECH}mog_head.mlp_stack.0.mlp.up_proj"),
        "num_layers": count(r"mog_head\.mlp_stack\.\d+\.pre_norm\.weight"),
        "num_predictions": components,
        "low_rank": rank,
    }
    codec = {
        "base_hidden_size": rows("tts_model.audio_codec.encoder.layers.0"),
        "num_blocks": count(r"audio_codec\.decoder\..*dwconv\.weight") // 3,  # in three groups
    }
    speech = {
        "codec_config": codes | codec,
        "tts_config": codes | {"backbone_config": backbone, "mog_head_config": mixture},
        "inference_guidance_scale": tts["guidance_scale"],
        "inference_top_p_or_k": tts["top_p"],
        "inference_noise_scale": tts["noise_scale"],
    }
    joint = {"joint_hidden": rows("stt_model.rnnt_joint.enc"), "pred_hidden": predictor}
    return {
        "mlx_audio": {"llm_config": llm},
        "model": {
            "stt": {"perception": {"encoder": encoder["encoder"]}},
            "speech_generation": speech,
            "inference_speaker_name": tts["speaker"],
        },
        "_rnnt_merge_info": {
            "decoder_config": {"vocab_size": pieces, "prednet": {"pred_hidden": predictor}},
            "joint_config": {"num_classes": pieces, "jointnet": joint},
        },
    }
