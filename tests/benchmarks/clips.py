"""The recordings that the benchmarks speak, and the ones that they make from them.

They are those of ../shared, unless the variable CLIPS names a folder of English recordings.
"""

import json
import os
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import soundfile

from sonia_tui.app.bench.questions import clips_in, recorded
from sonia_tui.config.settings import Settings
from sonia_tui.engines.classifier.learner import Learner
from tests.support.outside import SHARED
from tests.support.spoken import heard, spoken
from tests.support.workbench import Workbench

SPEECH = SHARED / "speech"
OWN = Path(os.environ["CLIPS"]) if os.environ.get("CLIPS") else None
RATE = 16_000
STEP = RATE // 100
INSTANT = [
    SPEECH / "en" / f"stp-{name}.flac"
    for name in (
        "set-a-timer-for-5-minutes", "timer-status", "cancel-timer", "whats-the-date",
        "set-a-timer-for-3-hours-and-10-minutes",
    )
]  # fmt: skip


def transcribed(language):
    """Each clip's transcript, by its path."""
    rows = map(json.loads, (SPEECH / "manifest.jsonl").read_text().splitlines())
    return {
        SPEECH / row["file"]: row["text"] for row in rows if row["kind"] == language and row["text"]
    }


def sound_of(clip):
    return recorded(clip).audio


def every():
    return clips_in([OWN or SPEECH / "en"])


@cache
def english():
    """Each clip's words: from a .txt file beside it, or else as the recogniser hears them."""
    if not OWN:
        return transcribed("en")
    return {clip: (found := recorded(clip)).text or heard(found.audio) for clip in every()}


@cache
def requests():
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data_dir=Path(folder))
        toolbox = Workbench(settings, Learner(settings, lambda _: None)).toolbox
        return {clip: toolbox.understand(text, "en") for clip, text in english().items()}


def spread(clips, count, what):
    if not clips:
        raise SystemExit(f"No clip in {OWN} is {what}. Add some.")
    return [clips[index * len(clips) // count] for index in range(count)]


def for_the_model(count):
    chat = [clip for clip, request in requests().items() if request.kind == "chat"]
    return spread([clip for clip in chat if ends_on_speech(sound_of(clip))], count, "chat")


def question():
    return for_the_model(1)[0] if OWN else SPEECH / "en" / "cv-215456.flac"


def everyday(count):
    served = [clip for clip, request in requests().items() if request.calls] if OWN else INSTANT
    return spread(served, count, "an everyday request, such as a timer")


def with_natural_pauses():
    return [] if OWN else sorted(SPEECH.glob("turns/fdb-pause-*"))


def interruptions():
    if OWN:
        return for_the_model(4)
    return [SPEECH / "en" / f"cv-{number}.flac" for number in (146280, 215456, 178693, 499413)]


def room_response(folder):
    """A seminar room's, or else noise that dies away by 60 dB in half a second."""
    if not OWN:
        return SPEECH / "echo" / "rir-seminar-room.flac"
    decay = np.random.default_rng(0).normal(0, 0.05, RATE // 2) * np.logspace(0, -3, RATE // 2)
    soundfile.write(folder / "response.wav", np.concatenate([[0.9], decay]), RATE)
    return folder / "response.wav"


def quiet_steps(sound):
    """Which 10 ms steps hold no speech, by the rule with which room.py finds a clip's end."""
    levels = np.sqrt((sound[: len(sound) // STEP * STEP].reshape(-1, STEP) ** 2).mean(axis=1))
    return levels <= 0.1 * levels.max()


def ends_on_speech(sound):
    """A reply is timed from the last loud step, which in many a recording is a mouse's click."""
    voiced = np.flatnonzero(~quiet_steps(sound))
    return np.count_nonzero(voiced > voiced[-1] - 40) >= 15


def longest_inner_pause(sound):
    """As (first step, length), with at least half a second of speech on each side."""
    voiced = np.flatnonzero(~quiet_steps(sound))
    gaps = np.diff(voiced) - 1
    gaps[:50] = gaps[-50:] = 0
    return int(voiced[gaps.argmax()]) + 1, int(gaps.max())


def with_lengthened_pauses(folder, count):
    """Clips whose longest pause in mid-sentence is drawn out, to lengths from 300 to 900 ms."""
    sounds = {clip: sound for clip in every() if ends_on_speech(sound := sound_of(clip))}
    pauses = {clip: longest_inner_pause(sound) for clip, sound in sounds.items()}
    usable = sorted((c for c in sounds if pauses[c][1] <= 60), key=lambda c: -pauses[c][1])[:count]
    made = []
    for clip, steps in zip(usable, np.linspace(90, 30, len(usable)).astype(int), strict=True):
        sound, (start, length) = sounds[clip], pauses[clip]
        middle, missing = (start + length // 2) * STEP, max(0, steps - length) * STEP
        # The room's own tone, since digital silence would be an easier cue than life gives.
        stretches = sound[: len(sound) // 1600 * 1600].reshape(-1, 1600)
        tone = np.resize(stretches[np.abs(stretches).max(axis=1).argmin()], missing)
        made.append(folder / f"{steps * 10}ms-{clip.stem}.flac")
        soundfile.write(made[-1], np.concatenate([sound[:middle], tone, sound[middle:]]), RATE)
    return made


def trimmed(clip, folder, seconds=None, silence_s=0):
    """From the clip's first sound, with the silence after it for which room.py is to wait."""
    sound, made = sound_of(clip), folder / f"{clip.stem}.flac"
    voiced = np.flatnonzero(~quiet_steps(sound))
    end = (voiced[0] + round(seconds * 100) if seconds else voiced[-1] + 20) * STEP
    sound = sound[max(0, voiced[0] - 10) * STEP : end]
    soundfile.write(made, np.pad(sound, (0, silence_s * RATE)), RATE)
    return made


def backchannels(folder):
    """A person's cough, and the sounds of agreement in the assistant's voice, pitched down."""
    made = [] if OWN else [trimmed(SPEECH / "noise" / "cough.flac", folder, seconds=1)]
    for words in ("Mm-hmm.", "Uh-huh.", "Yeah.", "Okay."):
        made.append(folder / f"{words}wav")
        soundfile.write(made[-1], np.pad(spoken(words), 1600), 13_000)
    return made
