"""A transducer in NeMo's export format that hears tones as words, one pitch for each.

Like Nemotron it takes a language, and misses whatever is said in its first window.
"""

import json
import re

import numpy as np
import onnx
from onnx import numpy_helper

from sonia_tui.config.strings import tr_in
from sonia_tui.engines.speech.contract import HEARING_RATE, SPEAKING_RATE

ENGLISH = re.findall(r"\w+", tr_in("en", "speech.warm_up_phrase").lower())
RUSSIAN = ["что"]  # the first pitch, where it is left to guess and guesses wrong
ITALIAN = ["ciao", "grazie"]  # the first two pitches, when it is told to expect Italian
WORDS = ENGLISH + ITALIAN + RUSSIAN
BLANK = len(WORDS)
MELS = 128
BANDS = [12 + 12 * number for number in range(len(ENGLISH))]

ENCODER = f"""encoder (
    float[N,{MELS},T] audio_signal, int64[N] length, float[N,1,{BLANK + 1},4] cache_last_channel,
    float[N,1,1,1] cache_last_time, int64[N] cache_last_channel_len, int64[N] prompt_index
) => (
    float[N,{BLANK + 1},4] outputs, int64[N] encoded_lengths,
    float[N,1,{BLANK + 1},4] channel_next,
    float[N,1,1,1] time_next, int64[N] len_next
) {{
    pooled = MatMul(audio_signal, pooling)
    levels = MatMul(bands, pooled)
    seen = Min(cache_last_channel_len, one)
    awake = Cast<to=1>(seen)
    floor = Mul(awake, waking)
    raised = Add(levels, deaf)
    scores = Add(raised, floor)
    pitch = Hardmax<axis=1>(scores)
    lexicon = Gather(lexicons, prompt_index)
    now = MatMul(lexicon, pitch)
    earlier = Squeeze(cache_last_channel, one)
    outputs = Where(is_late, earlier, now)
    encoded_lengths = Identity(length)
    channel_next = Unsqueeze(now, one)
    time_next = Identity(cache_last_time)
    len_next = Add(cache_last_channel_len, one)
}}"""
DECODER = f"""decoder (
    int32[N,1] targets, int32[N] target_length, float[1,N,1] state_h, float[1,N,1] state_c
) => (float[N,{BLANK + 1},1] outputs, int32[N] lengths, float[1,N,1] next_h, float[1,N,1] next_c) {{
    embedded = Gather(no_repeats, targets)
    outputs = Transpose<perm=[0,2,1]>(embedded)
    lengths = Identity(target_length)
    next_h = Identity(state_h)
    next_c = Identity(state_c)
}}"""
JOINER = f"""joiner (float[N,{BLANK + 1},1] encoded, float[N,{BLANK + 1},1] decoded)
=> (float[N,1,1,{BLANK + 1}] outputs) {{
    joint = Add(encoded, decoded)
    outputs = Reshape(joint, shape)
}}"""
METADATA = {
    "vocab_size": BLANK,
    "window_size": 41,
    "chunk_shift": 32,
    "subsampling_factor": 8,
    "normalize_type": "NA",
    "pred_rnn_layers": 1,
    "pred_hidden": 1,
    "prompt_dictionary": json.dumps({"auto": 0, "en-US": 1, "it-IT": 2}),
    **{f"cache_last_{kind}_dim{n}": 1 for kind in ("channel", "time") for n in (1, 2, 3)},
    "cache_last_channel_dim2": BLANK + 1,
    "cache_last_channel_dim3": 4,
}


def build(folder, metadata=METADATA, is_late=False, guesses_wrong=False):
    """A late one writes each word a window after it was said."""
    folder.mkdir(exist_ok=True)
    pitches = len(BANDS)
    english = np.eye(BLANK + 1)[:, [*range(pitches), BLANK]]
    italian = np.eye(BLANK + 1)[:, [pitches, pitches + 1, *[BLANK] * (pitches - 1)]]
    russian = np.eye(BLANK + 1)[:, [BLANK - 1, *[BLANK] * pitches]]
    silence = np.eye(pitches + 1)[:, -1:]
    encoder_weights = {
        "pooling": np.vstack([np.zeros((9, 4)), np.repeat(np.eye(4), 8, axis=0) / 8]),
        "bands": np.vstack([np.eye(MELS)[BANDS], np.zeros(MELS)]),
        "deaf": 98.0 * silence,
        "waking": -100.0 * silence,  # which leaves a threshold of -2 for a band's log power
        "lexicons": np.stack([russian if guesses_wrong else english, english, italian]),
        "is_late": np.array([is_late]),
        "one": np.array([1]),
    }
    no_repeats = -2.0 * np.eye(BLANK + 1)
    no_repeats[:, BLANK] = 0.5
    _save(folder / "encoder.int8.onnx", ENCODER, encoder_weights, metadata)
    _save(folder / "decoder.int8.onnx", DECODER, {"no_repeats": no_repeats}, {})
    _save(folder / "joiner.int8.onnx", JOINER, {"shape": np.array([-1, 1, 1, BLANK + 1])}, {})
    symbols = [*(f"▁{word}" for word in WORDS), "<blk>"]
    lines = (f"{symbol} {number}\n" for number, symbol in enumerate(symbols))
    (folder / "tokens.txt").write_text("".join(lines), encoding="utf-8")
    return folder


def _save(path, graph, weights, metadata):
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 17]> {graph}')
    for name, value in weights.items():
        typed = value.astype({"f": np.float32, "i": np.int64, "b": bool}[value.dtype.kind])
        model.graph.initializer.append(numpy_helper.from_array(typed, name))
    onnx.helper.set_model_props(model, {key: str(value) for key, value in metadata.items()})
    onnx.save(model, path)


def tones(text, rate=HEARING_RATE):
    """A fifth of a second for each word that it knows."""
    times = np.arange(rate // 5) / rate
    known = [word for word in re.findall(r"\w+", text.lower()) if word in ENGLISH]
    waves = [np.sin(2 * np.pi * _hertz(BANDS[ENGLISH.index(word)]) * times) for word in known]
    return (0.5 * np.concatenate([np.zeros(0), *waves])).astype(np.float32)


def _hertz(band):
    """The middle of a band on Slaney's scale, from 0 to 8 kHz."""
    step = np.log(6.4) / 27
    mel = (band + 1) * (15 + np.log(8) / step) / (MELS + 1)
    return mel * 200 / 3 if mel < 15 else 1000 * np.exp((mel - 15) * step)


class ToneVoice:
    name = "tones"

    def speak(self, text, language, speed):
        yield tones(text, SPEAKING_RATE)
