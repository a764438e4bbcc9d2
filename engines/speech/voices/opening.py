"""Opens the local voice that the settings ask for."""

import re
import time
from functools import partial
from pathlib import Path

import numpy as np

from sonia_tui.config.catalogue import KOKORO_VOICES, PIPER_VOICES, Model, find_model
from sonia_tui.config.errors import SoniaError, UsageError
from sonia_tui.config.settings import Settings, usual_language
from sonia_tui.config.strings import tr, tr_in
from sonia_tui.engines.events import Emit, Loading
from sonia_tui.engines.models import cache
from sonia_tui.engines.models.choosing import choose, open_model
from sonia_tui.engines.models.custom import PIPER_NAME
from sonia_tui.engines.models.download import download
from sonia_tui.engines.models.trials import best_by_trial
from sonia_tui.engines.speech.contract import Voice
from sonia_tui.engines.speech.voices import kokoro
from sonia_tui.engines.speech.voices.local_voice import LocalVoice, Speaker
from sonia_tui.engines.speech.voices.piper_speaker import PiperSpeaker

_SUGGESTED_PIPER_VOICES = (
    "en_GB-cori-high", "en_US-bryce-medium", "en_US-john-medium", "en_US-kristin-medium",
    "en_US-norman-medium", "it_IT-riccardo-x_low",
)  # fmt: skip


def local_voice_names() -> list[str]:
    """Any other name in Piper's repository works too, and is listed once it is downloaded."""
    folders = cache.folders_of(PIPER_VOICES["en"].repo)
    held = (path.stem for folder in folders for path in folder.glob("*/*/*/*/*.onnx"))
    defaults = (model.id for model in PIPER_VOICES.values())
    return [*sorted({*defaults, *_SUGGESTED_PIPER_VOICES, *held}), *kokoro.VOICES]


def wanted_voice_model(settings: Settings) -> str:
    """A voice implies its model."""
    voice, model = settings.voice, settings.tts_model
    if not voice:
        return model
    if voice.lower() in kokoro.VOICES:
        return model if model and not _is_piper(model) else "kokoro"
    if _is_piper(voice):
        return voice
    names = local_voice_names()
    close = [name for name in names if voice.lower() in re.split("[-_]", name.lower())]
    raise UsageError(tr("speech.unknown_voice", voice=voice, example=(close or names)[0]))


def _is_piper(name: str) -> bool:
    return bool(PIPER_NAME.fullmatch(name)) or name.endswith(".onnx")


def open_local_voice(settings: Settings, emit: Emit) -> LocalVoice:
    load = partial(_warm_voice, settings, emit)
    return choose("voice", wanted_voice_model(settings), settings, emit, load)[1]


def best_voice(held: Voice, settings: Settings, emit: Emit) -> Voice:
    """The one that was opened, or a better one that proves quick enough. Call it at a lull."""
    model = find_model("voice", held.name)
    if wanted_voice_model(settings) or not (model and isinstance(held, LocalVoice)):
        return held
    load = partial(_warm_voice, settings, emit)
    best = best_by_trial((model, held), settings, emit, load, _delay)
    if best is not held:
        best.prepare(usual_language(settings))
    return best


def _warm_voice(settings: Settings, emit: Emit, model: Model, folder: Path) -> LocalVoice:
    if model.backend == "kokoro":
        return _open_kokoro(model, folder, settings, emit)
    first = _warm_piper(settings, model, folder)
    return LocalVoice(first, lambda other: open_piper(PIPER_VOICES[other], settings, emit), emit)


def _warm_piper(settings: Settings, model: Model, folder: Path) -> Speaker:
    speaker = PiperSpeaker(folder / model.files[0], settings)
    _say(speaker, "Ah, OK!")  # a loud vowel, from which it sets its level
    return speaker


def open_piper(model: Model, settings: Settings, emit: Emit) -> Speaker:
    try:
        return open_model(model, emit, partial(_warm_piper, settings))
    except SoniaError as error:
        emit(Loading("voice", model.id, "skipped", detail=str(error)))
        raise


def _open_kokoro(model: Model, folder: Path, settings: Settings, emit: Emit) -> LocalVoice:
    def styles(voice: str) -> Path:
        file = f"voices/{voice}.bin"
        return download(model.repo, [file], "voice", emit, model.id) / file

    chosen = styles(settings.voice.lower() or KOKORO_VOICES["en"])
    network = kokoro.Kokoro(folder / model.files[0], folder / "tokenizer.json")
    first = kokoro.KokoroSpeaker(network, chosen)
    _say(first, "Ok.")
    return LocalVoice(
        first, lambda language: kokoro.KokoroSpeaker(network, styles(KOKORO_VOICES[language])), emit
    )


def _say(speaker: Speaker, text: str) -> None:
    try:
        np.concatenate([*speaker.render(text, speaker.language, 1.0)])
    except Exception as error:  # an ONNX file that is no voice fails only here
        raise SoniaError(tr("speech.cannot_speak", voice=speaker.name, cause=error)) from error


def _delay(voice: LocalVoice) -> float:
    """Until the first sound of a clause. The voice itself would remember the phrase."""
    speaker = voice.first
    phrase, began = tr_in(speaker.language, "speech.warm_up_phrase"), time.perf_counter()
    next(speaker.render(phrase, speaker.language, 1.0), None)
    return time.perf_counter() - began
