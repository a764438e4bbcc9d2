"""The cascade's four models: loaded side by side, and tried again while one cannot be had."""

import threading
from collections.abc import Mapping
from concurrent.futures import Future

from sonia_tui.config.catalogue import Role, is_off
from sonia_tui.config.errors import SoniaError, UsageError
from sonia_tui.config.strings import tr
from sonia_tui.engines.background import in_background
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.events import Emit, Event, Loading, Notice
from sonia_tui.engines.hearing.second_hearing import SecondHearing
from sonia_tui.engines.hearing.smart_turn import SmartTurn
from sonia_tui.engines.llm.contract import LanguageModel
from sonia_tui.engines.llm.opening import open_language_model
from sonia_tui.engines.models.choosing import choose
from sonia_tui.engines.speech.contract import Recogniser, Voice
from sonia_tui.engines.speech.opening import best_recogniser, open_recogniser, open_voice
from sonia_tui.engines.speech.voices.opening import best_voice
from sonia_tui.tools.cancellation import Cancellation

RETRY_EVERY_S = 30


class Parts:
    """Any of them may be None: typing and the instant commands need none."""

    def __init__(self, context: EngineContext) -> None:
        self.recogniser: Recogniser | None = None
        self.smart_turn: SmartTurn | None = None
        self.model: LanguageModel | None = None
        self.voice: Voice | None = None
        self.failures: dict[Role, SoniaError] = {}
        self._context = context
        self.second_hearing = SecondHearing(context, lambda: self._open_voice(context.emit))
        self._closing = Cancellation()
        self._voice_loading = threading.Lock()
        self._model_loading = threading.Lock()

    @property
    def names(self) -> Mapping[str, str]:
        parts = {
            "recognition": self.recogniser,
            "turn": self.smart_turn,
            "language": self.model,
            "voice": self.voice,
        }
        return {role: part.name for role, part in parts.items() if part}

    def load(self) -> None:
        context = self._context
        roles: list[Role] = ["language"]
        roles += ["voice"] if context.player else []
        roles += ["recognition", "turn"] if context.hears else []
        loads = {role: self._start_loading(role) for role in roles}
        for role, load in loads.items():
            try:
                load.result()
            except SoniaError as error:
                self._do_without(role, error)
        self._try_better_ones()
        if self.failures:
            in_background("model retry", context.post, self._keep_trying)

    def require_model(self) -> LanguageModel:
        """Blocks to try it again if it failed before."""
        return self._open_model(self._context.emit)

    def close(self) -> None:
        self._closing.cancel()
        if self.model:
            self.model.close()

    def _try_better_ones(self) -> None:
        """Only now, when nothing else loads, does a model's time say anything of it."""
        settings, emit = self._context.settings, self._context.emit
        if not (voice := self.voice):
            return
        if self.recogniser:
            self.recogniser = best_recogniser(self.recogniser, settings, emit, lambda: voice)
        self.voice = best_voice(voice, settings, emit)

    def _start_loading(self, role: Role) -> Future[None]:
        def run() -> None:
            try:
                self._open(role, self._context.emit)
                loaded.set_result(None)
            except Exception as error:
                loaded.set_exception(error)

        loaded: Future[None] = Future()
        threading.Thread(target=run, name=f"load {role}", daemon=True).start()
        return loaded

    def _open(self, role: Role, emit: Emit) -> None:
        settings = self._context.settings
        if role == "language":
            self._open_model(emit)
        elif role == "voice":
            self._open_voice(emit)
        elif role == "recognition":
            self.recogniser = open_recogniser(settings, emit, lambda: self._open_voice(emit))
        elif not is_off(settings.turn_model):
            _, self.smart_turn = choose("turn", settings.turn_model, settings, emit, SmartTurn)

    def _open_model(self, emit: Emit) -> LanguageModel:
        with self._model_loading:
            if not self.model:
                self.model = open_language_model(self._context.settings, emit, self._closing)
            return self.model

    def _open_voice(self, emit: Emit) -> Voice:
        with self._voice_loading:
            if not self.voice:
                self.voice = open_voice(self._context.settings, emit)
            return self.voice

    def _do_without(self, role: Role, error: SoniaError) -> None:
        context = self._context
        if role == "turn" and not context.settings.turn_model:
            context.emit(Notice("info", tr("cascade.no_smart_turn")))
        elif isinstance(error, UsageError) or not context.live:
            raise error
        else:
            self.failures[role] = error
            context.emit(Notice("error", tr("cascade.doing_without", cause=error)))

    def _keep_trying(self) -> None:
        def news(event: Event) -> None:
            if not (isinstance(event, Loading) and event.stage == "skipped"):
                self._context.emit(event)

        while self.failures and not self._closing.wait(RETRY_EVERY_S):
            for role in list(self.failures):
                try:
                    self._open(role, news)
                except SoniaError:
                    continue
                del self.failures[role]
                self._context.emit(Notice("info", tr("cascade.recovered", model=self.names[role])))
