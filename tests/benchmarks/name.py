"""Measures the name mode, for docs/hearing.md. `cpu` needs an otherwise idle machine.

python -m tests.benchmarks.name [missed | false_wakes | near_misses | cpu]
"""

import json
import random
import sys
import tempfile
import threading
import time
from itertools import cycle

import numpy as np
import psutil
import soxr

from sonia_tui.config.settings import Settings
from sonia_tui.engines.hearing.floor import WINDOW_S
from sonia_tui.engines.speech.opening import open_voice
from tests.benchmarks import clips
from tests.benchmarks.clips import RATE, SPEECH
from tests.benchmarks.hearing import turns_in, with_noise
from tests.benchmarks.targets import cpu_percent
from tests.support.running import Running
from tests.support.sound_server import SoundServer
from tests.support.spoken import read, silence

NAMES = ("Alexa", "computer", "Jarvis")
VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")
# Model-written. A third of the sentences have a near miss, or speak of her.
PEOPLE = ["The manager", "My brother", "Our neighbour", "Nobody", "The new team", "Her father"]
DEEDS = ["asked about", "forgot", "paid for", "wants to discuss", "never liked", "has finished"]
THINGS = [
    "the budget",
    "that old kitchen",
    "the timer on the oven",
    "next week's trip",
    "the report",
]
TIMES = ["yesterday", "before lunch", "again", "at five o'clock", "after the meeting", "last year"]
QUESTIONS = [
    "What time is it over there?", "Can you set a timer for the rice?", "Shall we stop here?",
    "Who is taking the notes?", "Yes, that sounds right.", "Okay.", "How much was it?",
]  # fmt: skip
NEAR = [
    "The sonar picked up {thing} {time}.", "Sonar is how they found {thing}.", "Is it a sonar?",
    "So near, and yet so far.", "We were so near {time}.", "So near the end, what can you do?",
    "Sony made {thing}.", "Sophia, tell me about {thing}.", "Tonya, what time is it?",
    "Sooner or later we need {thing}.", "On your way, look at {thing}.", "She has insomnia.",
    "Commuter trains were late {time}.", "I was a commuter.", "Commuter, is that what you are?",
    "They compute a total for {thing}.", "A puter mug stood by {thing}.", "It was sunnier {time}.",
    "I told {name} about {thing} {time}.", "{name} asked about {thing}.", "Have you seen {name}?",
    "{name} is looking at {thing}.", "This is for {name}.", "{name} and I left {time}.",
    "Did you ask {name}?", "{name}'s idea was {thing}.", "We spoke with {name} {time}.",
]  # fmt: skip


def in_name_mode(sounds, name, gap_s):
    return turns_in(sounds, "--listen-mode", "name", "--name", name, gap_s=gap_s)


def trimmed(clip):
    sound = read(clip)
    voiced = np.flatnonzero(~clips.quiet_steps(sound)) * clips.STEP
    sound = sound[max(0, voiced[0] - 1600) : voiced[-1] + 2400]
    return 0.4 * sound / np.abs(sound).max()


def missed():
    """Two in three have the name first, with up to a second between. No window is left open."""
    requests, gaps = cycle(map(trimmed, clips.INSTANT[:5])), cycle((0, 0.2, 0.5, 1.0))
    joined = {name: [] for name in NAMES}
    for name, sounds in joined.items():
        for number, clip in enumerate(sorted(SPEECH.glob(f"names/{name.lower()}-*"))):
            parts = [trimmed(clip), silence(next(gaps)), next(requests)]
            sounds.append(np.pad(np.concatenate(parts[:: 1 if number % 3 else -1]), RATE))
    for decibels in (None, 10):
        lost, kept_name = {}, 0
        for name, sounds in joined.items():
            sounds = [with_noise(s, decibels, n) if decibels else s for n, s in enumerate(sounds)]
            turns = in_name_mode(sounds, name, WINDOW_S + 2)
            lost[name] = [number for number, each in enumerate(turns) if not each]
            kept_name += sum(name.lower() in t["text"].lower() for each in turns for t in each)
        count = sum(map(len, joined.values()))
        yield {"noise_db": decibels, "of": count, "missed": lost, "name_left_in": kept_name}


def false_wakes():
    kinds = ("en", "it", "turns", "echo", "noise", "names")
    every = [clip for kind in kinds for clip in sorted(SPEECH.glob(f"{kind}/*.flac"))]
    for name in ("Sonia", *NAMES):
        sounds = [read(clip) for clip in every if not clip.name.startswith(name.lower())]
        woke = [turn["text"] for turns in in_name_mode(sounds, name, 1) for turn in turns]
        yield {"name": name, "minutes": sum(map(len, sounds)) // (60 * RATE), "woke": woke}


def talk(minutes, name):
    """Three voices at several pitches, with pauses of 0.1 to 1 s."""
    chance, parts = random.Random(0), []
    voices = [open_voice(Settings(tts_model=voice), lambda _: None) for voice in VOICES]
    while sum(map(len, parts)) < minutes * 60 * RATE:
        person, deed, thing, when = map(chance.choice, (PEOPLE, DEEDS, THINGS, TIMES))
        plain, near = f"{person} {deed} {thing} {when}.", chance.choice(NEAR)
        text = chance.choices([plain, chance.choice(QUESTIONS), near], [3, 1, 2])[0]
        called = "the computer" if name == "computer" else name
        text = text.format(thing=thing, time=when, name=called)
        [voice] = chance.choices(voices, [3, 3, 1])
        sound = np.concatenate(list(voice.speak(text, "en", chance.uniform(0.9, 1.2))))
        parts += [soxr.resample(sound, 22_050 * chance.uniform(0.9, 1.1), RATE)]
        parts += [silence(chance.uniform(0.1, 1))]
    return np.concatenate(parts)


def near_misses(minutes=60):
    """A wake opens a window, so turns within 20 s of the last are the same wake."""
    for name in ("Sonia", "computer"):
        [turns] = in_name_mode([talk(minutes, name)], name, 1)
        times = [-20, *(turn["t"] for turn in turns)]
        woke = [t["text"] for t, last in zip(turns, times, strict=False) if t["t"] - last > 20]
        yield {"name": name, "minutes": minutes, "woke": woke, "turns": len(turns)}


def cpu(seconds=60):
    """Of one core, all processes, through virtual sound devices."""
    hiss = np.random.default_rng(0).normal(0, 0.002, (seconds + 8) * RATE)
    meeting = np.concatenate([read(clip) for clip in sorted(SPEECH.glob("turns/*"))])[: len(hiss)]
    rooms = {"hiss": hiss, "meeting": meeting, "synthetic": talk((seconds + 8) / 60, "Sonia")}
    for mode, room in [("open", "hiss"), *(("name", each) for each in rooms)]:
        with (
            SoundServer() as sound,
            tempfile.TemporaryDirectory() as folder,
            Running("--data-dir", folder, "--listen-mode", mode, **sound.environment) as live,
        ):
            live.expect("ready")
            playing = threading.Thread(target=sound.say, args=(rooms[room], RATE))
            playing.start()
            time.sleep(8)
            percent = cpu_percent(psutil.Process(live.process.pid), seconds)
            playing.join()
        yield {"mode": mode, "room": room, "percent": percent, "turns": len(live.all("user"))}


if __name__ == "__main__":
    measures = {each.__name__: each for each in (missed, false_wakes, near_misses, cpu)}
    for name in sys.argv[1:] or measures:
        for figures in measures[name]():
            print(json.dumps({name: figures}), flush=True)
