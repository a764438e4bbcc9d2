"""The engine's thread: feeds it frames, commands and announcements, and shows its state."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines import commands
from sonia_tui.engines.background import Job
from sonia_tui.engines.classifier.learner import Learner
from sonia_tui.engines.comprehension.readers import Readers
from sonia_tui.engines.contract import Engine, EngineContext, Frame
from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.events import Activity, Emit, Event, Notice, Outside, Source, State
from sonia_tui.engines.hearing.name.suggestion import StrayTalk
from sonia_tui.engines.worker.dispatch import Dispatcher
from sonia_tui.engines.worker.host import ChangeSettings, WorkerHost
from sonia_tui.engines.worker.inbox import Inbox
from sonia_tui.engines.worker.loader import Loader
from sonia_tui.engines.worker.mute import MuteSwitch
from sonia_tui.engines.worker.outside.visit import Visit
from sonia_tui.engines.worker.outside.visits import Visits
from sonia_tui.engines.worker.pace import Pace
from sonia_tui.engines.worker.request_events import RequestEvents
from sonia_tui.engines.worker.sound import Sound
from sonia_tui.engines.worker.typed import TypedCalls
from sonia_tui.tools.calling.citing import fit_to_keep
from sonia_tui.tools.provider.host import Microphone
from sonia_tui.tools.toolbox import Toolbox

TICK_S = 0.05
MAX_WAITING_COMMANDS = 1000


class Worker:
    """`run` is the thread. Everything else may be called from any other."""

    def __init__(
        self, settings: Settings, conversation: Conversation, sound: Sound, emit: Emit,
        change: ChangeSettings,
    ) -> None:  # fmt: skip
        """`change` is for "louder" and the like, and is to end in `reconfigure`."""
        self.inbox, self.learner = Inbox(), Learner(settings, emit)
        self._readers = Readers(settings, emit)
        self._sound, self._emit, post = sound, emit, self.inbox.put_job
        self._mute, self._typed_calls = MuteSwitch(settings), TypedCalls(post)
        self._visits = Visits(lambda: self.loader.context, post, self._typed_calls)
        self._requests = RequestEvents(lambda: self.loader, self._watched, post)
        self._host = WorkerHost(
            conversation, self._watched, post, self.learner, self._requests, self._visits,
            change=change, doze=self._doze, mute=self._set_muted, microphone=self._microphone,
        )  # fmt: skip
        self._host.comprehension = self._readers
        self.toolbox = Toolbox(settings, emit, self._host.announce, self._host)
        context = EngineContext(
            settings, conversation, self.toolbox, self._from_engine, post, None, False, sound.live
        )
        self.loader: Loader = Loader(
            context, sound, self.inbox, self._watched, self._host.engine_left
        )
        self._commands = Dispatcher(self.loader, self._mute, self._visits, self._typed_calls, emit)
        self._stray_talk, self._pace = StrayTalk(), Pace()
        self._state: State | None = None
        self._awaited: list[tuple[Callable[[], bool], Job]] = []

    @property
    def engine(self) -> Engine | None:
        """Once it is ready."""
        return self.loader.engine

    @property
    def expects_more(self) -> bool:
        engine, attention = self.engine, self.loader.attention
        return bool(engine and attention and (engine.expects_more or attention.expects_more))

    def request_in(self, words: str, language: str) -> str:
        attention = self.loader.attention
        return attention.request_in(words, language) if attention else words

    def send(self, command: commands.Command) -> None:
        if self.inbox.waiting_jobs >= MAX_WAITING_COMMANDS:
            self._emit(Notice("warning", tr("engine.too_many_commands")))
        else:
            self.inbox.put_job(lambda: self._commands.obey(command))

    def receive(self, visit: Visit) -> None:
        self.inbox.put_job(lambda: self._receive(visit))

    def reconfigure(self, settings: Settings) -> None:
        self.inbox.put_job(lambda: self._adopt(settings))

    def when(self, condition: Callable[[], bool], callback: Job) -> None:
        """Call back once that holds. Both run on the engine's thread, after all that was sent."""
        self.inbox.put_job(lambda: self._awaited.append((condition, callback)))

    def when_idle(self, callback: Job) -> None:
        """Call back once all that was sent has been dealt with, or waits for the user."""
        self.when(self._is_idle, callback)

    def when_said(self, callback: Job) -> None:
        """As `when_idle`, once nothing is left to announce either."""
        self.when(self._has_a_gap, callback)

    def run(self) -> None:
        while not self.loader.is_closed:
            try:
                if self.loader.must_load:
                    self._load()
                self._step()
            except Exception as error:  # an engine's bug must not take the conversation with it
                if not self.loader.is_closed:
                    self.loader.recover(error)
                    if not self.loader.must_load:
                        self._show("failed")

    def close(self, seconds: float) -> None:
        """Keep what was heard of a reply, then end everything at once."""
        deadline = time.monotonic() + seconds
        if engine := self.engine:
            stopped = threading.Event()
            self.inbox.put_job(engine.stop)
            self.inbox.put_job(stopped.set)
            stopped.wait(seconds / 5)
        self.loader.is_closed = True
        self._requests.close()
        endings = [self._sound.close, self.toolbox.close, self.learner.close, self._readers.close]
        endings += [self.loader.built.close] if self.loader.built else []
        threads = [threading.Thread(target=ending, daemon=True) for ending in endings]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))

    def _load(self) -> None:
        self.loader.unload()
        self._show("loading")
        self.loader.load()
        if self.engine:  # only now, or they would slow the models' loading
            threading.Thread(target=self.toolbox.warm_up, name="grammars", daemon=True).start()
            self.learner.is_hurried = self._readers.is_hurried = (
                self._sound.live and self._sound.hears
            )
            self.learner.start()

    def _step(self) -> None:
        item = self.inbox.take(TICK_S)
        if isinstance(item, Frame):
            self._hear(item)
        elif item:
            item()
        if not (self.loader.must_load or self._visits.dictation):  # she would dictate to herself
            self._hand_over_announcements()
        if (engine := self.engine) and self.loader.attention:
            engine.tick()
            self.loader.attention.tick()
            self._sound.step()
            self._show(engine.activity)
        if self.loader.failure and not self.loader.must_load:
            self._visits.end_all(self.loader.failure)
        self._visits.tick(self.engine, self._has_a_gap, self._mute.is_closed_by_user)
        for awaited in [each for each in self._awaited if each[0]()]:
            self._awaited.remove(awaited)
            awaited[1]()

    def _is_idle(self) -> bool:
        frames = 0 if self._sound.live else self.inbox.waiting_frames
        waiting = frames or self.inbox.waiting_jobs or self.loader.must_load
        waiting = waiting or self._requests.is_busy
        waiting = waiting or bool(self.loader.attention and self.loader.attention.working)
        waiting = waiting or (self._typed_calls.running and not self.toolbox.approvals.is_waiting)
        return not waiting and not (self.engine and self.engine.working)

    def _has_a_gap(self) -> bool:
        return self._is_idle() and (
            self._host.announcer.is_empty or self.toolbox.approvals.is_waiting
        )

    def _hear(self, frame: Frame) -> None:
        attention, meter = self.loader.attention, self.loader.meter
        if not attention or not meter:
            return
        if self._visits.hear(frame) or (self._sound.live and self._mute.silences(frame)):
            frame = replace(frame, samples=np.zeros_like(frame.samples), muted=True)
        started = time.perf_counter()
        attention.hear(frame)
        meter.record(frame, time.perf_counter() - started, self.inbox.dropped_s)

    def _receive(self, visit: Visit) -> None:
        if visit.action != "toggle":
            self._visits.receive(visit)
        else:
            self._emit(Outside("toggle", visit.source))
            self._set_muted(not self._mute.muted)
            self._show(self._state.activity if self._state else "loading")
            visit.answer("muted" if self._mute.muted else "unmuted")

    def _from_engine(self, event: Event) -> None:
        if isinstance(event, Source):
            event = fit_to_keep(event, self.loader.context.settings)
            self.loader.context.conversation.cite(event)
        self._visits.see(event)
        self._requests.emit(event)

    def _adopt(self, settings: Settings) -> None:
        self._mute.adopt(settings)
        self.loader.adopt(settings)

    def _doze(self) -> None:
        self._mute.doze()
        if self.loader.attention:
            self.loader.attention.doze()

    def _set_muted(self, muted: bool) -> None:
        self._commands.obey(commands.Mute(muted))

    def _microphone(self) -> Microphone:
        if not (self._sound.live and self._sound.hears):
            return "absent"
        return "closed" if self._mute.muted else "open"

    def _watched(self, event: Event) -> None:
        self._emit(event)
        settings = self.loader.context.settings
        if self._sound.live:  # a recording's turns do not run by the clock
            self._pace.notice(event, settings)
        is_open = settings.listen_mode in ("open", "half-duplex")
        if is_open and self._stray_talk.is_too_much(event, settings.name, time.monotonic()):
            self._emit(Notice("info", tr("engine.suggest_name", name=settings.name)))

    def _hand_over_announcements(self) -> None:
        for announcement in self._host.announcer.take(time.monotonic()):
            if self.engine:
                self.engine.announce(announcement)
            else:
                self._emit(Notice("info", announcement.text))
                self.toolbox.announced(announcement)

    def _show(self, activity: Activity) -> None:
        attention = self.loader.attention
        state = (attention.state if attention else State)(activity, self._mute.muted)
        if state != self._state:
            self._state = state
            self._emit(state)
