"""Measures how well she hears, for docs/hearing.md. Everything goes through `--input`.

python -m tests.benchmarks.hearing [wer | long | short_italian] [FOLDER]

FOLDER has `en/` and `it/`, each with clips and a .txt file beside every one.
"""

import json
import os
import re
import sys
import tempfile
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import soundfile
import soxr
from num2words import num2words

from sonia_tui.app.bench.questions import clips_in, recorded
from sonia_tui.app.bench.report import word_error_rate
from sonia_tui.config.catalogue import find_model
from sonia_tui.engines.hearing.phrases import spoken_words
from sonia_tui.engines.models.download import download
from sonia_tui.engines.speech.recognisers.whisper.search import _Reading
from sonia_tui.engines.speech.voices import kokoro
from tests.benchmarks import clips
from tests.benchmarks.clips import RATE, SPEECH
from tests.support.chat_server import ChatServer
from tests.support.running import events_of, sonia
from tests.support.spoken import read, recogniser, silence, spoken

SHORT = {
    "it": ["Sì.", "Annulla.", "Che ore sono?", "Basta.", "Grazie.", "Ripeti.", "Quanto manca?",
           "Che giorno è?", "Più forte.", "Come va?", "Va bene.", "Buonasera."],
    "en": ["Yes.", "Cancel.", "What time is it?", "Stop.", "Thanks.", "Again.", "How long?",
           "I see.", "Louder.", "Pizza.", "All right.", "Good evening."],
}  # fmt: skip
KOKORO = {"it": ("if_sara", "im_nicola"), "en": ("af_bella", "bm_george")}


def turns_in(sounds, *flags, gap_s=3):
    """The `user` events of each sound, when all are one recording with silence between them."""
    sounds = [np.concatenate([sound, silence(gap_s)]) for sound in sounds]
    with tempfile.TemporaryDirectory() as folder, ChatServer() as server:
        soundfile.write(path := Path(folder) / "all.wav", np.concatenate(sounds), RATE, "FLOAT")
        flags = ("--json", "--input", path, "--data-dir", folder, "--cmd-mode", "off", *flags)
        result = sonia(*flags, LLM_BASE_URL=server.url)
    assert result.returncode == 0, result.stderr or events_of(result, "notice")
    ends, turns = np.cumsum([len(sound) / RATE for sound in sounds[:-1]]), [[] for _ in sounds]
    for turn in events_of(result, "user"):
        turns[np.searchsorted(ends, turn["t"])].append(turn)
    return turns


def heard_in(sounds, *flags):
    return [" ".join(turn["text"] for turn in turns) for turns in turns_in(sounds, *flags)]


def with_full_window(sound, language):
    """Plain greedy search on the whole clip, with all 30 s computed and the language given."""
    search = recogniser().search
    encoded = search.network.encode(sound / np.abs(sound).max(), None, in_full=True)
    reading = _Reading(search.network, encoded, search._prompt(language), (), None)
    return search.text(search._read(reading, language, 6 + 9 * len(sound) // RATE).tokens)


def with_noise(sound, decibels, number):
    """That far below the speech, and from one of the noises in turn."""
    noise = read(SPEECH / "noise" / ("dishes.flac", "rain.flac", "music-jazz.flac")[number % 3])
    noise = np.resize(np.roll(noise, 7919 * number), len(sound))
    steps = sound[: len(sound) // clips.STEP * clips.STEP].reshape(-1, clips.STEP)
    level = np.sqrt(np.square(steps[~clips.quiet_steps(sound)]).mean())
    return sound + noise * level / noise.std() / 10 ** (decibels / 20)


def in_a_room(sound, _):
    response = read(SPEECH / "echo" / "rir-seminar-room.flac")
    size = len(sound) + len(response)
    wet = np.fft.irfft(np.fft.rfft(sound, size) * np.fft.rfft(response, size), size)
    return (wet * np.abs(sound).max() / np.abs(wet).max()).astype("f4")


COPIES = {
    "clean": lambda sound, _: sound,
    "noise": lambda sound, number: with_noise(sound, 10, number),
    "room": in_a_room,
    "speed": lambda sound, number: soxr.resample(sound, RATE, RATE * (1.15, 0.87)[number % 2]),
    "gain": lambda sound, number: np.clip(sound * (0.05, 4)[number % 2], -1, 1),
}


def labelled(folder, language):
    if not folder:
        return [(text, read(clip)) for clip, text in clips.transcribed(language).items()]
    return [(clip.text, clip.audio) for clip in map(recorded, clips_in([folder / language]))]


def as_words(text, language):
    spelt = re.sub(r"\d+", lambda n: num2words(n[0], lang=language), text.replace("%", " percent"))
    return spelt.replace("’", "").replace("'", "")


def errors(said, heard, language):
    pairs = zip(said, heard, strict=True)
    return word_error_rate([[as_words(text, language) for text in pair] for pair in pairs])


def wer(folder):
    for language, kinds in ("en", COPIES), ("it", ["clean"]):
        said, clean = zip(*labelled(folder, language), strict=True)
        for kind in kinds:
            sounds = [COPIES[kind](sound, number) for number, sound in enumerate(clean)]
            heard = {
                "full_window": [with_full_window(sound, language) for sound in sounds],
                "live_base_alone": heard_in(sounds, "--asr-second-model", "none"),
                "live": heard_in(sounds),
            }
            rates = {way: errors(said, texts, language) for way, texts in heard.items()}
            yield {"language": language, "copy": kind, "clips": len(said), **rates}


def recall(said, heard):
    said, heard = (spoken_words(as_words(text, "en")) for text in (said, heard))
    blocks = SequenceMatcher(a=said, b=heard, autojunk=False).get_matching_blocks()
    return round(sum(block.size for block in blocks) / len(said), 3)


def long(folder):
    """The clips joined into five minutes or more, with too little between them to end a turn."""
    said, human = zip(*labelled(folder, "en"), strict=True)
    for voices, sounds in ("human", human), ("synthetic", [spoken(text) for text in said]):
        voiced = [np.flatnonzero(~clips.quiet_steps(sound)) * clips.STEP for sound in sounds]
        tight = [s[max(0, v[0] - 800) : v[-1] + 1600] for s, v in zip(sounds, voiced, strict=True)]
        tight = [0.5 * sound / np.abs(sound).max() for sound in tight]
        times = 1 + 300 * RATE // sum(map(len, tight))
        [turns] = turns_in([whole := np.concatenate(tight * times)])
        yield {
            "voices": voices,
            "seconds": len(whole) // RATE,
            "turns": len(turns),
            "short": recall(" ".join(said), " ".join(heard_in(tight))),
            "long": recall(" ".join(said * times), " ".join(turn["text"] for turn in turns)),
        }


def by_kokoro(texts, voices):
    model = find_model("voice", "kokoro")
    folder = download(model.repo, model.files[:2], "voice", lambda _: None)
    network = kokoro.Kokoro(folder / model.files[0], folder / "tokenizer.json")
    for voice in voices:
        speaker = kokoro.KokoroSpeaker(network, Path(os.environ["KOKORO_VOICES"]) / f"{voice}.bin")
        for text in texts:
            sound = np.concatenate(list(speaker.render(text, speaker.language, 1.0)))
            yield soxr.resample(sound, 22_050, RATE)


def short_italian(_):
    """Each line follows a turn in the other language, which is the harder case."""
    before = {"it": "Tell me about the rivers of France.", "en": "Parlami dei fiumi della Francia."}
    for language, other in ("it", "en"), ("en", "it"):
        [lead] = by_kokoro([before[language]], KOKORO[other][:1])
        sounds = [each for s in by_kokoro(SHORT[language], KOKORO[language]) for each in (lead, s)]
        turns = turns_in(sounds, "--asr-second-model", "none")[1::2]
        wrong = [
            each and each[0]["text"]
            for each in turns
            if not each or each[0]["language"] != language
        ]
        yield {"language": language, "lines": len(turns), "wrong": wrong}


if __name__ == "__main__":
    measures = {each.__name__: each for each in (wer, long, short_italian)}
    for name in sys.argv[1:2] or measures:
        for figures in measures[name](Path(sys.argv[2]) if sys.argv[2:] else None):
            print(json.dumps({name: figures}, ensure_ascii=False), flush=True)
