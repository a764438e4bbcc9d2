"""Opens the voice and the recogniser that the settings ask for, warm. Both calls block."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from sonia_tui.config.catalogue import Model, Role, models_for
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings, usual_language
from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Emit, Loading, Notice
from sonia_tui.engines.models.choosing import choose
from sonia_tui.engines.speech.contract import HEARING_RATE, Recogniser, Voice
from sonia_tui.engines.speech.recognisers.transducer import TransducerRecogniser
from sonia_tui.engines.speech.recognisers.warm_up import warm_up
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
        return _open_local_recogniser(settings, emit, probe)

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


def _open_local_recogniser(
    settings: Settings, emit: Emit, probe: Callable[[], Voice]
) -> Recogniser:
    """A slow recogniser gives way to a quicker one, but is better than none."""
    quickest_slow: tuple[float, Recogniser] | None = None

    def load(model: Model, folder: Path) -> Recogniser:
        nonlocal quickest_slow
        recogniser = _recogniser(model, folder, settings)
        rtf = warm_up(recogniser, probe)
        if rtf < 1:
            return recogniser
        if settings.asr_model or model == models_for("recognition")[-1]:
            return _kept_though_slow(rtf, recogniser, emit)
        if not quickest_slow or rtf < quickest_slow[0]:
            quickest_slow = rtf, recogniser
        raise SoniaError(tr("speech.too_slow", model=model.id, rtf=rtf))

    try:
        return choose("recognition", settings.asr_model, settings, emit, load)[1]
    except SoniaError:
        if not quickest_slow:
            raise
    emit(Loading("recognition", quickest_slow[1].name, "ready"))
    return _kept_though_slow(*quickest_slow, emit)


def _kept_though_slow(rtf: float, recogniser: Recogniser, emit: Emit) -> Recogniser:
    emit(Notice("warning", tr("speech.slow_but_kept", model=recogniser.name, rtf=rtf)))
    return recogniser


def _recogniser(model: Model, folder: Path, settings: Settings) -> Recogniser:
    if model.backend == "transducer":
        return TransducerRecogniser([folder / file for file in model.files[:4]], model.id, settings)

    from sonia_tui.engines.speech.recognisers.whisper.recogniser import WhisperRecogniser

    return WhisperRecogniser(folder, model.id, settings)
