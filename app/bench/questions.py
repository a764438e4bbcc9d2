"""What the bench asks: the user's recordings, or questions in the assistant's own voice."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr

from sonia_tui.config.errors import UsageError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.audio.recording import read_recording
from sonia_tui.engines.speech.contract import HEARING_RATE, SPEAKING_RATE
from sonia_tui.engines.speech.opening import open_voice

SUFFIXES = (".wav", ".flac", ".ogg", ".mp3")
OWN_QUESTIONS = (  # for the model, for an ability and for the library, in turn
    "I had a long walk by the river this morning.",
    "What time is it?",
    "What is the capital of Portugal?",
    "My neighbour has bought a new piano.",
    "What's the date today?",
    "Why is the sky blue?",
    "We are painting the kitchen green.",
    "What is twelve times seven?",
    "Which is the longest river in the world?",
    "The bread I baked came out rather flat.",
)


@dataclass(frozen=True)
class Question:
    name: str
    audio: Audio
    text: str | None


def clips_in(paths: Sequence[Path]) -> list[Path]:
    clips: list[Path] = []
    for path in paths:
        inside = sorted(path.iterdir()) if path.is_dir() else None
        found = [path] if inside is None else [p for p in inside if p.suffix.lower() in SUFFIXES]
        if not found:
            raise UsageError(tr("bench.no_clips", path=path))
        clips += found
    return clips


def recorded(clip: Path) -> Question:
    """A text file of the same name, if there is one, says what is spoken."""
    audio = np.concatenate(list(read_recording(clip, HEARING_RATE)))
    label = clip.with_suffix(".txt")
    text = label.read_text(encoding="utf-8-sig", errors="replace") if label.is_file() else None
    return Question(clip.name, audio, text)


def synthesised(settings: Settings) -> list[Question]:
    voice = open_voice(settings, lambda _: None)
    sounds = (np.concatenate(list(voice.speak(text, "en", 1.0))) for text in OWN_QUESTIONS)
    return [
        Question(text, soxr.resample(sound, SPEAKING_RATE, HEARING_RATE), text)
        for text, sound in zip(OWN_QUESTIONS, sounds, strict=True)
    ]
