"""The recordings that the benchmarks speak, and the ones that they make from them."""

import json
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from sonia_tui.config.settings import Settings
from sonia_tui.engines._sense.learner import Learner
from tests.support.outside import SHARED
from tests.support.spoken import spoken
from tests.support.workbench import Workbench

SPEECH = SHARED / "speech"
RATE = 16_000
STEP = RATE // 100
INSTANT = [
    SPEECH / "en" / f"stp-{name}.flac"
    for name in (
        "set-a-timer-for-5-minutes", "timer-status", "cancel-timer", "what-time-is-it",
        "set-a-timer-for-3-hours-and-10-minutes", "whats-the-date",
    )
]  # fmt: skip


def transcribed(language):
    """Each clip's transcript, by its path."""
    rows = map(json.loads, (SPEECH / "manifest.jsonl").read_text().splitlines())
    return {
        SPEECH / row["file"]: row["text"] for row in rows if row["kind"] == language and row["text"]
    }


def for_the_model(count):
    """Spread evenly over the English clips whose words are chat."""
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data_dir=Path(folder))
        toolbox = Workbench(settings, Learner(settings, lambda _: None)).toolbox
        kinds = {
            clip: toolbox.understand(text, "en").kind for clip, text in transcribed("en").items()
        }
    clips = [clip for clip, kind in kinds.items() if kind == "chat"]
    return [clips[index * len(clips) // count] for index in range(count)]


def quiet_steps(sound):
    """Which 10 ms steps hold no speech, by the rule with which room.py finds a clip's end."""
    levels = np.sqrt((sound[: len(sound) // STEP * STEP].reshape(-1, STEP) ** 2).mean(axis=1))
    return levels <= 0.1 * levels.max()


def longest_inner_pause(sound):
    """As (first step, length), with at least half a second of speech on each side."""
    voiced = np.flatnonzero(~quiet_steps(sound))
    gaps = np.diff(voiced) - 1
    gaps[:50] = gaps[-50:] = 0
    return int(voiced[gaps.argmax()]) + 1, int(gaps.max())


def with_lengthened_pauses(folder, count):
    """Clips whose longest pause in mid-sentence is drawn out, to lengths from 300 to 900 ms."""
    sounds = {
        clip: soundfile.read(clip, dtype="float32")[0] for clip in sorted(SPEECH.glob("en/*"))
    }
    pauses = {clip: longest_inner_pause(sound) for clip, sound in sounds.items()}
    usable = sorted((c for c in sounds if pauses[c][1] <= 60), key=lambda c: -pauses[c][1])[:count]
    made = []
    for clip, steps in zip(usable, np.linspace(90, 30, count).astype(int), strict=True):
        sound, (start, length) = sounds[clip], pauses[clip]
        middle, missing = (start + length // 2) * STEP, max(0, steps - length) * STEP
        # The room's own tone, since digital silence would be an easier cue than life gives.
        stretches = sound[: len(sound) // 1600 * 1600].reshape(-1, 1600)
        tone = np.resize(stretches[np.abs(stretches).max(axis=1).argmin()], missing)
        made.append(folder / f"{steps * 10}ms-{clip.name}")
        soundfile.write(made[-1], np.concatenate([sound[:middle], tone, sound[middle:]]), RATE)
    return made


def trimmed(clip, folder, seconds=None, silence_s=0):
    """From the clip's first sound, with the silence after it for which room.py is to wait."""
    sound, rate = soundfile.read(clip, dtype="float32")
    voiced = np.flatnonzero(~quiet_steps(sound))
    end = (voiced[0] + round(seconds * 100) if seconds else voiced[-1] + 20) * STEP
    sound = sound[max(0, voiced[0] - 10) * STEP : end]
    soundfile.write(folder / clip.name, np.pad(sound, (0, silence_s * rate)), rate)
    return folder / clip.name


def backchannels(folder):
    """A person's cough, and the sounds of agreement in the assistant's voice, pitched down."""
    made = [trimmed(SPEECH / "noise" / "cough.flac", folder, seconds=1)]
    for words in ("Mm-hmm.", "Uh-huh.", "Yeah.", "Okay."):
        made.append(folder / f"{words}wav")
        soundfile.write(made[-1], np.pad(spoken(words), 1600), 13_000)
    return made
