"""One run of the assistant: what every front end starts, talks to and closes.

The engines are imported only on the session's thread, so that the screen comes up first.
"""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import TYPE_CHECKING

from sonia_tui.app.session.alerts import notify_desktop
from sonia_tui.app.session.port import Choices, Listener
from sonia_tui.app.session.publisher import Publisher
from sonia_tui.app.session.tally import Tally
from sonia_tui.app.session.typed import read_line
from sonia_tui.app.session.unrung import Unrung
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.settings import Settings
from sonia_tui.config.settings.loading import change_settings, save_settings
from sonia_tui.config.strings import set_locale, tr
from sonia_tui.config.system import log
from sonia_tui.engines.commands import Cleared, Command, Retry
from sonia_tui.engines.events import Assistant, Event, Metrics, Notice, State, ToolUsed, Transcript
from sonia_tui.tools.blotting.secrets import without_secrets

if TYPE_CHECKING:
    from sonia_tui.app.control.server import ControlServer
    from sonia_tui.app.session.chat_store import ChatStore
    from sonia_tui.app.session.traces import Traces
    from sonia_tui.engines.conversation import Conversation
    from sonia_tui.engines.worker.sound import Sound
    from sonia_tui.engines.worker.worker import Worker

CLOSING_S = 1.4  # what has not ended by then ends with the process


def device_sound() -> Sound:
    from sonia_tui.engines.worker.sound import DeviceSound

    return DeviceSound()


def no_sound() -> Sound:
    from sonia_tui.engines.worker.sound import Sound

    return Sound()


class Session:
    _traces: Traces  # there before the worker runs, which alone can clear

    def __init__(
        self,
        settings: Settings,
        sound: Callable[[], Sound] = device_sound,
        clock: Callable[[], float] | None = None,
        *,
        warnings: Sequence[str] = (),  # shown at the start, once a front end is listening
        is_reachable: bool = False,  # by other programs, through a socket in the data folder
    ) -> None:
        began = time.monotonic()
        clock = clock or (lambda: time.monotonic() - began)
        self.publisher = Publisher(settings, clock, self._prepare)
        self.emit = self.publisher.emit
        self.on_new_settings: list[Callable[[], None]] = []
        self._warnings, self._is_reachable = warnings, is_reachable
        self._control: ControlServer | None = None
        self._sound = sound
        self._store: ChatStore | None = None
        self._start_failure: SoniaError | None = None
        self._worker: Future[Worker] = Future()
        self._retry = threading.Event()
        self._closed = False
        self._tally = Tally()
        self.subscribe(self._tally.count)
        self._unrung = Unrung()
        self.subscribe(self._unrung.see)
        self.subscribe(lambda event, _time: notify_desktop(event, self.settings))

    @property
    def settings(self) -> Settings:
        return self.publisher.settings

    @property
    def worker(self) -> Worker | None:
        return self._worker.result() if self._worker.done() else None

    @property
    def failure(self) -> SoniaError | None:
        """Why nothing is running. It has been shown as a notice."""
        return self.worker.loader.failure if self.worker else self._start_failure

    def subscribe(self, listener: Listener) -> None:
        self.publisher.listeners.append(listener)

    def start(self) -> None:
        threading.Thread(target=self._run, name="engine", daemon=True).start()

    def send(self, command: Command) -> None:
        if not self._start_failure:
            self._worker.add_done_callback(lambda worker: worker.result().send(command))
        elif isinstance(command, Retry):
            self._retry.set()
        else:
            self.emit(Notice("warning", tr("engine.not_running")))

    def submit(self, line: str) -> None:
        try:
            meaning = read_line(line)
        except SoniaError as refusal:
            meaning = Notice("warning", str(refusal))
        if isinstance(meaning, Notice):
            self.emit(meaning)
        elif meaning:
            self.send(meaning)

    def apply(self, changes: Mapping[str, object]) -> None:
        self._adopt(changes)
        save_settings(changes)

    def contents(self, ability: str) -> Mapping[str, Sequence[str]]:
        """What it holds for the user, by heading. Reads the disk."""
        provider = self.worker.toolbox.providers.named(ability) if self.worker else None
        return provider.contents(self.settings.locale) if provider else {}

    def _prepare(self, event: Event) -> Sequence[Event]:
        if isinstance(event, Assistant | ToolUsed) and self._store:
            self._store.flush()  # a turn that was shown as finished survives a crash
        return self._traces.after(event) if isinstance(event, Cleared) else [event]

    def _obey_voice(self, changes: Mapping[str, object]) -> None:
        """A recording that says "louder" must not change the next run, and nor does a nap."""
        is_kept = self.settings.chat_persist and "listen_mode" not in changes
        (self.apply if is_kept else self._adopt)(changes)

    def _adopt(self, changes: Mapping[str, object]) -> None:
        settings = change_settings(self.settings, changes)
        if settings.debug_timeline and not self.settings.debug_timeline:
            self.emit(Notice("warning", tr("session.timeline_warning")))
        self.publisher.settings = settings
        set_locale(settings.locale)
        for follow in self.on_new_settings:
            follow()
        self._worker.add_done_callback(lambda worker: worker.result().reconfigure(settings))

    def choices(self) -> Choices:
        from sonia_tui.engines.audio.devices import list_devices
        from sonia_tui.engines.worker.registry import engine_class, engine_names
        from sonia_tui.tools.agents.known import installed

        microphones, speakers = list_devices()
        if worker := self.worker:  # a new skills folder may have yet to be read
            caught_up = threading.Event()
            worker.inbox.put_job(caught_up.set)
            caught_up.wait(1)
        return Choices(
            engines=engine_names(),
            voices=tuple(engine_class(self.settings.engine).voices(self.settings)),
            microphones=tuple(microphones),
            speakers=tuple(speakers),
            skills=self.worker.toolbox.skills.states() if self.worker else {},
            agents=installed(),
        )

    def wait_for_agent(self, seconds: float = math.inf) -> bool:
        """Until it has ended or waits for the user. False if it still works."""
        toolbox, deadline = self.worker.toolbox if self.worker else None, time.monotonic() + seconds
        while toolbox and toolbox.agents.is_working and not toolbox.approvals.is_waiting:
            if self._closed or time.monotonic() >= deadline:
                return False
            time.sleep(0.01)
        return True

    def wait_until_idle(self, and_announced: bool = False) -> None:
        """Until what was sent has been dealt with or waits for the user, and has been shown."""
        idle = threading.Event()

        def watch(worker: Future[Worker]) -> None:
            (worker.result().when_said if and_announced else worker.result().when_idle)(idle.set)

        self._worker.add_done_callback(watch)
        while not idle.wait(0.1) and not self._start_failure and not self._closed:
            pass
        self.publisher.drain()

    def close(self) -> None:
        """Ends every child process and stores the conversation. The summary is the last event."""
        if self._closed:
            return
        self._closed = True
        self._retry.set()
        if self._control:
            self._control.close()
        metrics = Metrics(0.0, 0.0, 0.0, 0.0)
        if worker := self.worker:
            if meter := worker.loader.meter:
                totals = meter.metrics(0, worker.inbox.dropped_s)
                metrics = replace(totals, rtf=round(meter.overall_rtf, 3))
            worker.close(CLOSING_S)
        if self._store:
            self._store.close()
        self.publisher.drain(0.2)
        if warning := self._unrung.warning(self.settings):
            self.emit(Notice("warning", warning))
        self.publisher.end_with(self._tally.summary(metrics))

    def _run(self) -> None:
        try:
            self._work()
        except (ImportError, OSError) as error:
            text = tr("session.broken_install", cause=error)
            self._fail(SoniaError(log.unexpected("the start", error, text)))
        except Exception as error:  # or the screen would say "Loading" for ever
            text = tr("engine.crashed", cause=f"{type(error).__name__}: {error}")
            self._fail(SoniaError(log.unexpected("the start", error, text)))

    def _work(self) -> None:
        from sonia_tui.app.session.traces import Traces
        from sonia_tui.engines.worker.worker import Worker

        for warning in self._warnings:
            self.emit(Notice("warning", warning))
        if self.settings.debug_timeline:
            self.emit(Notice("warning", tr("session.timeline_warning")))
        conversation = self._open_conversation()
        if conversation is None or self._store is None:
            return
        if conversation.recent:
            self.emit(Transcript("restored", conversation.lines()))
        worker = Worker(self.settings, conversation, self._sound(), self.emit, self._obey_voice)
        self._traces = Traces(self.settings.data_dir, self._store, worker.toolbox.providers)
        self._worker.set_result(worker)
        if self._is_reachable and not self._closed:
            self._open_control_socket(worker)
        if not self._closed:
            worker.run()

    def _open_control_socket(self, worker: Worker) -> None:
        from sonia_tui.app.control.requests import Requests
        from sonia_tui.app.control.server import ControlServer
        from sonia_tui.app.control.status import Status

        self.subscribe((status := Status()).see)
        requests = Requests(worker, self.emit, status, self.publisher.drain)
        self._control = ControlServer(
            self.settings.data_dir, requests.serve, lambda t: without_secrets(t, self.settings)
        )
        try:
            if not self._control.open():
                self.emit(Notice("info", tr("outside.taken")))
        except SoniaError as error:
            self.emit(Notice("warning", str(error)))

    def _open_conversation(self) -> Conversation | None:
        """Waits for a retry while the data folder cannot be had."""
        from sonia_tui.app.session.chat_store import ChatStore

        while not self._closed:
            store = ChatStore(self.settings, self.emit, self._request_in)
            try:
                conversation = store.open()
            except SoniaError as error:
                self._fail(error)
                self._retry.wait()
                self._retry.clear()
                self._start_failure = None
            else:
                self._store = store
                return conversation
        return None

    def _request_in(self, words: str, language: str) -> str:
        return self._worker.result().request_in(words, language)

    def _fail(self, error: SoniaError) -> None:
        self._start_failure = error
        self.emit(Notice("error", str(error), can_retry=True))
        self.emit(State("failed"))
