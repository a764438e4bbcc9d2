"""Opens the voice and the recogniser that the settings ask for, warm. The calls block."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

from sonia_tui.config.catalogue import Model, Role, find_model
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings, usual_language
from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Emit, Loading, Notice
from sonia_tui.engines.models.choosing import choose
from sonia_tui.engines.models.trials import best_by_trial
from sonia_tui.engines.speech.contract import HEARING_RATE, Recogniser, Voice
from sonia_tui.engines.speech.recognisers.transducer import TransducerRecogniser
from sonia_tui.engines.speech.recognisers.warm_up import delay, spoken_phrase, warm_up
from sonia_tui.engines.speech.voices.opening import local_voice_names, open_local_voice


def open_voice(settings: Settings, emit: Emit) -> Voice:
    if settings.tts_url:
        from sonia_tui.engines.speech.remote import RemoteVoice

        remote = RemoteVoice(settings)
        _greet("voice", remote, lambda: list(remote.speak("Ok.", settings.locale, 1.0)), emit)
        return remote
    voice = open_local_voice(settings, emit)
    voice.prepare(usual_language(settings))
    return voice


def list_voices(settings: Settings) -> list[str]:
    """Downloads nothing. A speech server is asked for its own, and may raise SoniaError."""
    if settings.tts_url:
        from sonia_tui.engines.speech.remote import RemoteVoice

        return RemoteVoice(settings).voices()
    return local_voice_names()


def open_recogniser(settings: Settings, emit: Emit, probe: Callable[[], Voice]) -> Recogniser:
    """`probe` gives the voice that says the warm-up phrase. It is called once a model is loaded."""
    if not settings.asr_url:
        load = partial(_warm_recogniser, settings, emit, probe)
        return choose("recognition", settings.asr_model, settings, emit, load)[1]

    from sonia_tui.engines.speech.remote import RemoteRecogniser

    remote, silence = RemoteRecogniser(settings), np.zeros(HEARING_RATE, np.float32)
    _greet("recognition", remote, lambda: remote.begin(None).transcribe(silence), emit)
    return remote


def open_spare_recogniser(settings: Settings, emit: Emit) -> Recogniser:
    """Beside an engine, whose own `model` and `voice` those are. A local voice proves it."""
    settings = replace(settings, model="", voice="", tts_url="", tts_model="")
    return open_recogniser(settings, emit, lambda: open_voice(settings, lambda _: None))


def _greet(role: Role, remote: Voice | Recogniser, ask: Callable[[], object], emit: Emit) -> None:
    """A server that is down is kept, so that it serves as soon as it is up."""
    name = remote.name
    emit(Loading(role, name, "warming"))
    try:
        ask()
    except SoniaError as error:
        emit(Loading(role, name, "skipped", detail=str(error)))
        emit(Notice("error", str(error)))
    else:
        emit(Loading(role, name, "ready"))


def best_recogniser(
    held: Recogniser, settings: Settings, emit: Emit, probe: Callable[[], Voice]
) -> Recogniser:
    """The one that was opened, or a better one that proves quick enough. Call it at a lull."""
    model = find_model("recognition", held.name)
    if settings.asr_model or settings.asr_url or not model:
        return held
    sound = cache(lambda: spoken_phrase(probe))
    load = partial(_warm_recogniser, settings, lambda _: None, probe)
    return best_by_trial((model, held), settings, emit, load, lambda each: delay(each, sound()))


def _warm_recogniser(
    settings: Settings, emit: Emit, probe: Callable[[], Voice], model: Model, folder: Path
) -> Recogniser:
    """The other models load meanwhile, so this time is worth no more than a warning."""
    recogniser = _recogniser(model, folder, settings)
    trusts_voice = not settings.tts_url  # a server's may speak another language, or none
    if (rtf := warm_up(recogniser, probe, trusts_voice)) >= 1:
        emit(Notice("warning", tr("speech.slow_but_kept", model=recogniser.name, rtf=rtf)))
    return recogniser


def _recogniser(model: Model, folder: Path, settings: Settings) -> Recogniser:
    if model.backend == "transducer":
        return TransducerRecogniser([folder / file for file in model.files[:4]], model.id, settings)

    from sonia_tui.engines.speech.recognisers.whisper.recogniser import WhisperRecogniser

    return WhisperRecogniser(folder, model.id, settings)
