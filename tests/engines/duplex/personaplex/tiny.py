"""Builds a PersonaPlex with tiny random weights, in either published layout. Needs MLX."""

import io
import json
import pickle
import re
import sys
import tarfile
import types
import zipfile
from collections import OrderedDict
from unittest import mock

import mlx.core as mx
import numpy as np
import sentencepiece

DIM = 64
HIDDEN = 176
TEXT_CARD = 320
VOICES = ("NATM0", "VARF2")
WORDS = "the quick brown fox jumps over a lazy dog while we talk of tea, rain and trains today."


def build_bundle(folder, layout="split", bits=8):
    """`layout` is "split" or "nvidia". The model never falls silent, so set `max_steps`."""
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    weights, codec = language_model(random), mimi(random)
    voices = {name: voice(random) for name in VOICES}
    (folder / "tokenizer_spm_32k_3.model").write_bytes(tokenizer())
    if layout == "split":
        _write_split(folder, weights, codec, voices, bits)
    else:
        _write_nvidia(folder, weights, codec, voices)
    return folder


def language_model(random):
    """Under NVIDIA's names, with all 16 depformer steps."""
    shapes = {
        "text_emb.weight": (TEXT_CARD + 1, DIM),
        "text_linear.weight": (TEXT_CARD, DIM),
        "depformer_text_emb.weight": (TEXT_CARD + 1, DIM),
    }
    gatings = ["transformer.layers.0.gating"]
    for step in range(16):
        shapes[f"emb.{step}.weight"] = (2049, DIM)
        shapes[f"depformer_in.{step}.weight"] = (DIM, DIM)
        shapes[f"linears.{step}.weight"] = (2048, DIM)
        gatings.append(f"depformer.layers.0.gating.{step}")
    shapes |= {f"depformer_emb.{step}.weight": (2049, DIM) for step in range(15)}
    for gating in gatings:
        shapes[f"{gating}.linear_in.weight"] = (2 * HIDDEN, DIM)
        shapes[f"{gating}.linear_out.weight"] = (DIM, HIDDEN)
    norms = ["out_norm"]
    for layer, steps in (("transformer.layers.0", 1), ("depformer.layers.0", 16)):
        shapes[f"{layer}.self_attn.in_proj_weight"] = (steps * 3 * DIM, DIM)
        shapes[f"{layer}.self_attn.out_proj.weight"] = (steps * DIM, DIM)
        norms += [f"{layer}.norm1", f"{layer}.norm2"]
    weights = {name: _normal(random, shape, 0.2) for name, shape in shapes.items()}
    return weights | {f"{norm}.alpha": 1 + _normal(random, (1, 1, DIM), 0.1) for norm in norms}


def mimi(random, filters=2, code_dim=8, codebooks=32):
    """Under Kyutai's names, in PyTorch's axis order."""
    shapes = {
        "downsample.conv.conv.conv.weight": (DIM, DIM, 4),
        "upsample.convtr.convtr.convtr.weight": (DIM, 1, 4),
    }

    def conv(name, outputs, inputs, size, kind="conv"):
        axes = (outputs, inputs) if kind == "conv" else (inputs, outputs)
        shapes[f"{name}.{kind}.{kind}.weight"] = (*axes, size)
        shapes[f"{name}.{kind}.{kind}.bias"] = (outputs,)

    conv("encoder.model.0", filters, 1, 7)
    conv("encoder.model.14", DIM, 16 * filters, 3)
    conv("decoder.model.0", 16 * filters, DIM, 7)
    conv("decoder.model.14", 1, filters, 3)
    for level, ratio in enumerate((4, 5, 6, 8)):
        width = filters * 2**level
        conv(f"encoder.model.{3 + 3 * level}", 2 * width, width, 2 * ratio)
        conv(f"decoder.model.{11 - 3 * level}", width, 2 * width, 2 * ratio, "convtr")
        for block in (f"encoder.model.{1 + 3 * level}", f"decoder.model.{12 - 3 * level}"):
            conv(f"{block}.block.1", width // 2, width, 3)
            conv(f"{block}.block.3", width, width // 2, 1)
    for side in ("encoder", "decoder"):
        layer = f"{side}_transformer.transformer.layers.0"
        shapes[f"{layer}.self_attn.in_proj_weight"] = (3 * DIM, DIM)
        for name in ("self_attn.out_proj", "linear1", "linear2"):
            shapes[f"{layer}.{name}.weight"] = (DIM, DIM)
        for n in (1, 2):
            for name in (f"norm{n}.weight", f"norm{n}.bias", f"layer_scale_{n}.scale"):
                shapes[f"{layer}.{name}"] = (DIM,)
    weights = {}
    for part, count in (("quantizer.rvq_first", 1), ("quantizer.rvq_rest", codebooks - 1)):
        shapes[f"{part}.input_proj.weight"] = (code_dim, DIM, 1)
        shapes[f"{part}.output_proj.weight"] = (DIM, code_dim, 1)
        for n in range(count):
            book = f"{part}.vq.layers.{n}._codebook"
            weights[f"{book}._initialized"] = mx.ones(1)
            weights[f"{book}.cluster_usage"] = mx.ones(2048)
            weights[f"{book}.embedding_sum"] = _normal(random, (2048, code_dim), 0.05)
    for name, shape in shapes.items():
        scale = np.prod(shape[1:]) ** -0.5 if len(shape) > 1 else 0.01
        weights[name] = _normal(random, shape, scale)
    return weights


def voice(random, steps=5):
    return {
        "embeddings": random.normal(size=(steps, 1, 1, DIM)).astype(np.float32),
        "cache": np.concatenate([np.full((1, 1, 4), 3), random.integers(0, 2048, (1, 16, 4))], 1),
    }


def tokenizer():
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([WORDS]),
        model_writer=model,
        model_type="bpe",
        vocab_size=TEXT_CARD,
        byte_fallback=True,
        pad_id=3,
        num_threads=1,
        minloglevel=2,
    )
    return model.getvalue()


def torch_saved(tensors):
    """The bytes that `torch.save` writes for a dict of tensors, with floats as bfloat16."""
    torch, utils = types.ModuleType("torch"), types.ModuleType("torch._utils")
    for module, name in (
        (torch, "BFloat16Storage"), (torch, "LongStorage"), (utils, "_rebuild_tensor_v2")
    ):  # fmt: skip
        setattr(module, name, type(name, (), {"__module__": module.__name__}))
    saved, index = io.BytesIO(), io.BytesIO()
    archive = zipfile.ZipFile(saved, "w")

    class Pickler(pickle.Pickler):
        def reducer_override(self, value):
            if not isinstance(value, np.ndarray):
                return NotImplemented
            strides = tuple(stride // value.itemsize for stride in value.strides)
            view = (0, value.shape, strides, False, OrderedDict())
            return utils._rebuild_tensor_v2, (value.data, *view)

        def persistent_id(self, value):
            if not isinstance(value, memoryview):
                return None
            values, kind = np.asarray(value), torch.LongStorage
            if values.dtype == np.float32:
                values, kind = (values.view(np.uint32) >> 16).astype("<u2"), torch.BFloat16Storage
            key = str(len(archive.namelist()))
            archive.writestr(f"voice/data/{key}", values.tobytes())
            return "storage", kind, key, "cuda:0", values.size

    with archive, mock.patch.dict(sys.modules, {"torch": torch, "torch._utils": utils}):
        Pickler(index, protocol=2).dump(tensors)
        archive.writestr("voice/data.pkl", index.getvalue())
    return saved.getvalue()


def _normal(random, shape, scale):
    return mx.array(random.normal(0, scale, shape).astype(np.float32))


def _write_nvidia(folder, weights, codec, voices):
    config = {"dim": DIM, "num_heads": 2, "num_layers": 1, "text_card": TEXT_CARD}
    config |= {"depformer_dim": DIM, "depformer_num_heads": 2, "depformer_num_layers": 1}
    (folder / "config.json").write_text(json.dumps(config))
    halves = {name: tensor.astype(mx.bfloat16) for name, tensor in weights.items()}
    mx.save_safetensors(str(folder / "model.safetensors"), halves)
    mx.save_safetensors(str(folder / "tokenizer-e351c8d8-checkpoint125.safetensors"), codec)
    with tarfile.open(folder / "voices.tgz", "w:gz") as archive:
        for name, tensors in voices.items():
            content = torch_saved(tensors)
            member = tarfile.TarInfo(f"voices/{name}.pt")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


def _write_split(folder, weights, codec, voices, bits):
    sizes = {"dim": DIM, "num_heads": 2, "num_layers": 1, "text_card": TEXT_CARD}
    config = {"temporal": sizes, "depformer": sizes, "quantization": {"bits": bits}}
    (folder / "config.json").write_text(json.dumps(config))
    files = {"temporal": {}, "depformer": {}, "embeddings": {}}
    for name, tensor in weights.items():
        file = "embeddings"
        if name.startswith(("transformer.", "out_norm.")):
            file = "temporal"
        elif name.startswith(("depformer.", "depformer_in.")):
            file = "depformer"
        name, tensor = re.sub(r"^(transformer|depformer)\.", "", name), tensor.astype(mx.float16)
        if file != "embeddings" and tensor.ndim == 2 and tensor.shape[1] % 64 == 0:
            parts = zip(("weight", "scales", "biases"), mx.quantize(tensor, 64, bits), strict=True)
            files[file] |= {name.removesuffix("weight") + kind: part for kind, part in parts}
        else:
            files[file][name] = tensor
    (folder / "voices").mkdir()
    for name, tensors in voices.items():
        files[f"voices/{name}"] = {
            "embeddings": mx.array(tensors["embeddings"]).astype(mx.float16),
            "cache": mx.array(tensors["cache"].astype(np.float32)),
        }
    for name, tensors in (files | {"mimi": codec}).items():
        mx.save_safetensors(str(folder / f"{name}.safetensors"), tensors)
