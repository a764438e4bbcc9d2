"""A larger recogniser, for turns of which the first is unsure. It is loaded when first wanted."""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import replace

from sonia_tui.config.catalogue import find_model, is_off
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import Language, language_data
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.background import in_background
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.events import Emit, Notice
from sonia_tui.engines.models.cache import cached
from sonia_tui.engines.models.machine import this_machine
from sonia_tui.engines.models.records import record_of
from sonia_tui.engines.speech.contract import Heard, Recogniser, Voice
from sonia_tui.engines.speech.opening import open_recogniser
from sonia_tui.engines.speech.recognisers.warm_up import warm_up

_FIRST, _LARGER = "whisper-base", "whisper-small"
_MEMORY = 6  # gigabytes, mostly to convert it
# Above these doubts it listens again. The first is for when it was asked for, or is always needed.
_DOUBTFUL, _HARD_TO_HEAR = 0.2, 0.45
_MUCH_LESS_SURE = 0.5
_FEWEST_WORDS = 2
_TURNS, _HARD_TURNS = 6, 3
_SLOWEST = 0.4  # of the time that the words last
_SLOWEST_DELAY_S = 0.9  # about the same, as a trial counts it on two cores


def needs_larger(language: Language) -> bool:
    return bool(language_data(language, "language")["hearing"]["needs_larger"])


def second_model(settings: Settings, first: str) -> str:
    """Its name, or nothing. Whoever named the first model is not sent a gigabyte more."""
    if settings.asr_second_model or settings.asr_url:
        return "" if is_off(settings.asr_second_model) else settings.asr_second_model
    is_usual = first == _FIRST and not settings.asr_model
    return _LARGER if is_usual and this_machine().memory >= _MEMORY else ""


def open_second(
    settings: Settings, name: str, emit: Emit, probe: Callable[[], Voice]
) -> Recogniser:
    return open_recogniser(replace(settings, asr_model=name, asr_url=""), emit, probe)


def surer(first: Heard, second: Heard) -> Heard:
    """The larger model is nearly always better, but now and then it stops after a word."""
    return first if second.doubt > first.doubt + _MUCH_LESS_SURE else second


def _is_hopeless(settings: Settings) -> bool:
    """By the first recogniser's trial, which spares a slow machine the download."""
    first, larger = (find_model("recognition", name) for name in (_FIRST, _LARGER))
    assert first and larger
    record = record_of(first, settings)
    return not record.was_busy and record.trial * larger.cost > _SLOWEST_DELAY_S


class SecondHearing:
    def __init__(self, context: EngineContext, probe: Callable[[], Voice]) -> None:
        self._context, self._probe = context, probe
        self._recogniser: Recogniser | None = None
        self._began = False
        self._hard_turns: deque[bool] = deque(maxlen=_TURNS)
        self._tried = threading.Event()

    def turn_taken(self, heard: Heard) -> None:
        self._hard_turns.append(heard.doubt > _HARD_TO_HEAR)

    def is_for(self, first: str, heard: Heard) -> bool:
        """Starts loading it. A recording waits for that, but no person does."""
        settings = self._context.settings
        is_wanted = bool(settings.asr_second_model) or needs_larger(heard.language)
        is_doubtful = heard.doubt > (_DOUBTFUL if is_wanted else _HARD_TO_HEAR)
        name = second_model(settings, first)
        if not (name and is_doubtful and len(heard.text.split()) >= _FEWEST_WORDS):
            return False
        if not (is_wanted or self._began or self._is_worth_loading(name)):
            return False
        if not self._began:
            self._began = True
            in_background("second recogniser", self._context.post, lambda: self._open(name))
        return self._recogniser is not None or not (self._context.live or self._tried.is_set())

    def wait(self) -> Recogniser | None:
        self._tried.wait()
        return self._recogniser

    def _is_worth_loading(self, name: str) -> bool:
        """One mumbled turn is not worth the download and the memory, but a difficult room is."""
        model = None if self._context.live else find_model("recognition", name)
        return sum(self._hard_turns) >= _HARD_TURNS or bool(
            model and cached(model.repo, model.files)
        )

    def _open(self, name: str) -> None:
        context, settings = self._context, self._context.settings
        try:
            must_be_quick = context.live and not settings.asr_second_model
            if must_be_quick and _is_hopeless(settings):
                raise SoniaError(tr("speech.second_too_slow", model=name))
            recogniser = open_second(settings, name, context.emit, self._probe)
            tries = (warm_up(recogniser, self._probe) for _ in range(3))  # the cores may be busy
            if must_be_quick and not any(rtf <= _SLOWEST for rtf in tries):
                raise SoniaError(tr("speech.second_too_slow", model=name))
            self._recogniser = recogniser
        except SoniaError as error:
            context.emit(Notice("warning", tr("speech.no_second", cause=error)))
        finally:
            self._tried.set()
