"""The language model with no server set: a child process, restarted if it dies."""

import hashlib
import secrets
import shutil
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from sonia_tui.config.catalogue import Model
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Emit, Notice
from sonia_tui.engines.llm import serve
from sonia_tui.engines.llm.checkpoint import parameters_in
from sonia_tui.engines.llm.client import ChatModel
from sonia_tui.engines.llm.endpoint import Endpoint
from sonia_tui.engines.llm.saved_start import SavedStart
from sonia_tui.engines.llm.tuning import CONVERSATION_SLOT, ENVIRONMENT, server_parameters
from sonia_tui.engines.models.children import Child
from sonia_tui.engines.models.choosing import choose
from sonia_tui.engines.models.converted import converted
from sonia_tui.engines.models.speed import suits_onnxruntime
from sonia_tui.tools.cancellation import Cancellation

# A server that dies again sooner than this waits for the next request, so it cannot loop.
_RESTART_GAP_SECONDS = 30.0


class _Closed(Exception):
    """Not a SoniaError, which would pass the model over and fetch the next."""


def open_embedded(settings: Settings, emit: Emit, closing: Cancellation) -> "EmbeddedModel":
    def load(model: Model, folder: Path) -> EmbeddedModel:
        try:
            its_settings = replace(settings, llm_model=model.id)
            weights = _weights(model, folder, settings)
            return EmbeddedModel(weights, folder, its_settings, emit, closing)
        except SoniaError:
            if closing.cancelled:
                raise _Closed from None
            raise

    try:
        _, model = choose("language", settings.llm_model or settings.model, settings, emit, load)
    except _Closed:
        raise SoniaError(tr("llm.closed")) from None
    model.announce_limits()
    return model


def _weights(model: Model, folder: Path, settings: Settings) -> Path:
    """A GGUF file, or the folder of a graph for onnxruntime."""

    def build(target: Path) -> None:
        from sonia_tui.engines.llm.small.conversion import convert

        convert(folder, target)

    if model.backend == "gguf":
        return folder / model.files[0]
    if not suits_onnxruntime(parameters_in(folder)):
        return as_gguf(folder, settings)
    return converted(settings, folder, "model-int8", build)


def as_gguf(folder: Path, settings: Settings) -> Path:
    def build(target: Path) -> None:
        from sonia_tui.engines.llm.to_gguf import convert

        convert(folder, target)

    return converted(settings, folder, "model-q8_0.gguf", build, revision="with a 4-bit head")


def _folder_for_the_start(weights: Path, settings: Settings) -> Path | None:
    """Where llama.cpp may save the start of the prompt. Another model's is deleted."""
    folder = settings.cache_dir / "start" / hashlib.sha256(bytes(weights)).hexdigest()[:16]
    with suppress(OSError):
        for other in {*folder.parent.glob("*")} - {folder}:
            shutil.rmtree(other)
        if not weights.is_dir():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            return folder
    return None


class EmbeddedModel(ChatModel):
    def __init__(
        self, weights: Path, source: Path, settings: Settings, emit: Emit, closing: Cancellation
    ) -> None:
        saved = _folder_for_the_start(weights, settings)
        self._launch = partial(_Server, weights, source, saved, settings, closing, self._on_death)
        self._lock = threading.Lock()
        self._slots: dict[str, int] = {}
        self._last_death = -_RESTART_GAP_SECONDS
        self._warn = emit  # it may die before the rest is set up
        self.server = self._launch()
        try:
            super().__init__(self.server.endpoint(closing), settings, emit, closing)
            if saved:
                self._saved_start = SavedStart(saved / "stamp.txt", CONVERSATION_SLOT)
            self.meet(closing)
            self.drafts = weights.is_dir()
        except BaseException:
            self.server.stop()
            raise

    def close(self) -> None:
        super().close()
        with self._lock:
            self.server.stop()

    def reach(self, cancellation: Cancellation) -> Endpoint:
        return self._revived().endpoint(cancellation)

    def slot_for(self, judge: str, cancellation: Cancellation) -> int:
        if not judge:
            return CONVERSATION_SLOT
        return self._slots.setdefault(judge, min(len(self._slots), CONVERSATION_SLOT - 1))

    def _revived(self) -> "_Server":
        with self._lock:
            if self.server.is_gone and not self.server.was_stopped:
                self.server = self._launch()
            return self.server

    def _on_death(self, cause: str) -> None:
        self._warn(Notice("warning", tr("llm.server_died", cause=cause)))
        earlier, self._last_death = self._last_death, time.monotonic()
        if self._last_death - earlier > _RESTART_GAP_SECONDS:
            with suppress(SoniaError):  # the next request tries again, and says why not
                self._revived()


class _Server:
    """One run of the child, on a port and with a key of its own."""

    def __init__(
        self,
        weights: Path,
        source: Path,
        saved: Path | None,
        settings: Settings,
        closing: Cancellation,
        on_death: Callable[[str], None],
    ) -> None:
        self.is_gone = self.was_stopped = False
        self.weights = weights
        self._key = secrets.token_urlsafe(32)
        self._endpoint: Endpoint | None = None
        self._settled = threading.Event()
        try:
            parameters = server_parameters(weights, source, settings, self._key, saved)
            # Linux shares the cores out by session first, and would ignore its niceness.
            command = [sys.executable, "-P", serve.__file__]
            self.child = Child(command, settings, ENVIRONMENT, own_session=False)
        except OSError as error:
            raise SoniaError(tr("llm.cannot_start", path=weights, cause=error.strerror)) from error
        self.child.send(parameters)
        threading.Thread(
            target=self._watch, args=(closing, on_death), name="llm-server", daemon=True
        ).start()

    def endpoint(self, cancellation: Cancellation) -> Endpoint:
        """Waits until it listens. Raises SoniaError if it never will, or when cancelled."""
        while not self._settled.wait(0.05):
            if cancellation.cancelled:
                raise SoniaError(tr("llm.closed"))
        if self._endpoint is None:
            cause = self.child.last_words()
            raise SoniaError(tr("llm.cannot_start", path=self.weights, cause=cause))
        return self._endpoint

    def stop(self) -> None:
        self.was_stopped = True
        self.child.end()

    def _watch(self, closing: Cancellation, on_death: Callable[[str], None]) -> None:
        with closing.calling(self.stop):
            for address in self.child.lines():
                self._endpoint = Endpoint(address, self._key)
                self._settled.set()
        self.is_gone = True
        self._settled.set()
        if self._endpoint and not self.was_stopped:
            on_death(self.child.last_words())
