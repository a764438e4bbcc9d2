"""The thread that loads an engine, feeds it frames and commands, and replaces it if it dies."""

import gc
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from typing import get_args

import numpy as np

from sonia_tui.config.errors import SoniaError, UsageError
from sonia_tui.config.settings import Settings
from sonia_tui.config.settings.loading import change_settings
from sonia_tui.config.strings import tr
from sonia_tui.config.system import log
from sonia_tui.engines import commands
from sonia_tui.engines.audio.player import Player
from sonia_tui.engines.audio.ports import AUDIBLE
from sonia_tui.engines.classifier.learner import Learner
from sonia_tui.engines.contract import Engine, EngineContext, Frame
from sonia_tui.engines.conversation import Conversation
from sonia_tui.engines.events import Activity, Emit, Event, Feature, Notice, Outside, Ready, State
from sonia_tui.engines.hearing.name.attention import Attention
from sonia_tui.engines.hearing.name.suggestion import StrayTalk
from sonia_tui.engines.worker.host import ChangeSettings, WorkerHost
from sonia_tui.engines.worker.inbox import Inbox, Job
from sonia_tui.engines.worker.metering import Meter
from sonia_tui.engines.worker.outside.visit import Visit
from sonia_tui.engines.worker.outside.visits import Visits
from sonia_tui.engines.worker.registry import engine_class
from sonia_tui.engines.worker.routing import route
from sonia_tui.engines.worker.sound import Sound
from sonia_tui.engines.worker.typed_calls import TypedCalls
from sonia_tui.tools.contract import Announcement, Request, Trait, Turn, new_call_id
from sonia_tui.tools.provider.host import Microphone
from sonia_tui.tools.toolbox import Toolbox

TICK_S = 0.05
MAX_WAITING_COMMANDS = 1000
CRASHES_TOLERATED = 3
CRASH_WINDOW_S = 60
_END_DICTATION = (commands.Stop, commands.Say, commands.Retry, commands.Run, commands.Watch)


class Worker:
    """`run` is the thread. Everything else may be called from any other."""

    def __init__(
        self, settings: Settings, conversation: Conversation, sound: Sound, emit: Emit,
        change: ChangeSettings | None = None,
    ) -> None:  # fmt: skip
        """`change` is for "louder" and the like, and is to end in `reconfigure`."""
        self.inbox = Inbox()
        change = change or self._change_unsaved
        self._learner = Learner(settings, emit)
        self._host = WorkerHost(
            conversation, self._watched, self.inbox.put_job, change, self._learner
        )
        self.toolbox = Toolbox(settings, emit, self._host.announce, self._host)
        self._host.requests.understand = self.toolbox.understand
        self._host.requests.on_uncommitted = self._overrule
        self._host.on_doze = self._doze
        self._host.on_mute = lambda muted: self._obey(commands.Mute(muted))
        self._host.look_at_microphone = self._microphone
        self.engine: Engine | None = None  # once it is ready
        self._attention: Attention | None = None
        self._stray_talk = StrayTalk()
        self._sleeps_half_duplex = False
        self.meter: Meter | None = None
        self.failure: SoniaError | None = None
        self._context = EngineContext(
            settings, conversation, self.toolbox, self._from_engine, self.inbox.put_job,
            None, False, sound.live,
        )  # fmt: skip
        self._visits = self._host.visits = Visits(lambda: self._context, self.inbox.put_job)
        self._typed_calls = TypedCalls(self.inbox.put_job)
        self._sound = sound
        self._emit = emit
        self._built: Engine | None = None  # from before its load, so that quitting can close it
        self._must_load = True
        self._has_loaded = self._tools_started = False
        self._closed = False
        self._muted = settings.listen_mode == "push-to-talk"
        self._state: State | None = None
        self._awaited: list[tuple[Callable[[], bool], Callable[[], None]]] = []
        self._crashes: deque[float] = deque(maxlen=CRASHES_TOLERATED)

    @property
    def expects_more(self) -> bool:
        engine, attention = self.engine, self._attention
        return bool(engine and attention and (engine.expects_more or attention.expects_more))

    def send(self, command: commands.Command) -> None:
        if self.inbox.waiting_jobs >= MAX_WAITING_COMMANDS:
            self._emit(Notice("warning", tr("engine.too_many_commands")))
        else:
            self.inbox.put_job(lambda: self._obey(command))

    def receive(self, visit: Visit) -> None:
        self.inbox.put_job(lambda: self._receive(visit))

    def reconfigure(self, settings: Settings) -> None:
        self.inbox.put_job(lambda: self._adopt(settings))

    def when_idle(self, callback: Callable[[], None]) -> None:
        """Call back once all that was sent has been dealt with, or waits for the user."""
        self.inbox.put_job(lambda: self._awaited.append((self._is_idle, callback)))

    def when_heard(self, callback: Callable[[], None], with_reply: bool = True) -> None:
        """Call back once the engine has caught up with the sound so far."""

        def has_caught_up() -> bool:
            engine = self.engine
            return not (engine and (self.inbox.waiting_frames or engine.is_behind(with_reply)))

        self.inbox.put_job(lambda: self._awaited.append((has_caught_up, callback)))

    def run(self) -> None:
        while not self._closed:
            try:
                if self._must_load:
                    self._load()
                self._step()
            except Exception as error:  # an engine's bug must not take the conversation with it
                if not self._closed:
                    self._recover(error)

    def close(self, seconds: float) -> None:
        """Keep what was heard of a reply, then end everything at once."""
        deadline = time.monotonic() + seconds
        if engine := self.engine:
            stopped = threading.Event()
            self.inbox.put_job(engine.stop)
            self.inbox.put_job(stopped.set)
            stopped.wait(seconds / 5)
        self._closed = True
        self._host.requests.close()
        endings = [self._sound.close, self.toolbox.close, self._learner.close]
        endings += [self._built.close] if self._built else []
        threads = [threading.Thread(target=ending, daemon=True) for ending in endings]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))

    def _load(self) -> None:
        self._unload()
        self._must_load, self.failure = False, None
        self._show("loading")
        if self._has_loaded:
            gc.unfreeze()
            gc.collect()  # the last engine's cycles hold its models
        self._has_loaded = True
        settings, sound = self._context.settings, self._sound
        kind = engine_class(settings.engine)
        if not self._tools_started:
            self.toolbox.start()
            self._tools_started = True
        sound.open(settings, self._emit)
        features, self._host.has_speed = kind.capabilities.features, kind.has_speed
        if not sound.hears and "typed_text" not in features:
            raise UsageError(tr("engine.needs_microphone", name=settings.engine))
        player = Player(kind.capabilities.output_rate)
        player.volume = settings.volume

        def post(job: Job) -> None:
            """A replaced engine's threads may still finish; nothing of theirs runs."""
            self.inbox.put_job(lambda: job() if self._context.post is post else None)

        speaker = player if sound.speaks else None
        self._context = replace(self._context, player=speaker, hears=sound.hears, post=post)
        engine = self._built = kind(self._context)
        models, attention = engine.load(), Attention(engine)
        if self._closed:
            engine.close()
            return
        self._context.conversation._request_in = attention.request_in
        self._attention, self.engine, self.meter = attention, engine, Meter(engine)
        self.inbox.frame_for(kind.capabilities)
        sound.start(kind.capabilities, player, self.inbox.put_audio)
        lacks = tuple(feature for feature in get_args(Feature) if feature not in features)
        self._emit(Ready(settings.engine, models, lacks, sound.hears, sound.speaks))
        # Only now, or it would slow the models' loading
        threading.Thread(target=self.toolbox.warm_up, name="grammars", daemon=True).start()
        self._learner.is_hurried = sound.live and sound.hears
        self._learner.start()

    def _unload(self) -> None:
        built, self._built, self.engine, self._attention = self._built, None, None, None
        self.inbox.frame_for(None)
        self.toolbox.approvals.drop()
        self._host.announcer.take_back()
        self._host.actions.engine_left()
        self._visits.engine_left(tr("outside.reloaded"))
        self._sound.close()
        # Nothing may refer to it while the next one loads.
        self._context = replace(self._context, post=self.inbox.put_job)
        self._context.conversation._request_in = lambda words, language: words
        if self.meter:
            self.meter.let_engine_go()
        if built:
            built.close()
            built.free_memory()

    def _recover(self, error: Exception) -> None:
        was_running, now = self.engine is not None, time.monotonic()
        self._unload()
        if not isinstance(error, SoniaError):
            text = tr("engine.crashed", cause=f"{type(error).__name__}: {error}")
            error = SoniaError(log.unexpected("the engine", error, text))
        self._crashes.append(now)
        looping = (
            len(self._crashes) == CRASHES_TOLERATED and now - self._crashes[0] < CRASH_WINDOW_S
        )
        self._must_load = was_running and self._sound.live and not looping
        if self._must_load:
            self._emit(Notice("error", tr("engine.restarting", cause=error)))
        else:
            self.failure = error.with_traceback(None)  # its frames hold a half-loaded model
            error.__cause__ = error.__context__ = None
            self._emit(Notice("error", str(error), can_retry=True))
            self._show("failed")

    def _step(self) -> None:
        item = self.inbox.take(TICK_S)
        if isinstance(item, Frame):
            self._hear(item)
        elif item:
            item()
        if not self._must_load and not self._visits.dictation:  # she would dictate to herself
            self._hand_over_announcements()
        if (engine := self.engine) and self._attention:
            engine.tick()
            self._attention.tick()
            self._sound.step()
            self._show(engine.activity)
        if self.failure and not self._must_load:
            self._visits.end_all(self.failure)
        self._visits.tick(self.engine, self._has_a_gap, self._is_closed_by_user())
        for awaited in [each for each in self._awaited if each[0]()]:
            self._awaited.remove(awaited)
            awaited[1]()

    def _is_idle(self) -> bool:
        frames = 0 if self._sound.live else self.inbox.waiting_frames
        waiting = frames or self.inbox.waiting_jobs or self._must_load
        waiting = waiting or self._host.requests.is_busy
        waiting = waiting or bool(self._attention and self._attention.working)
        waiting = waiting or (self._typed_calls.running and not self.toolbox.approvals.is_waiting)
        return not waiting and not (self.engine and self.engine.working)

    def _has_a_gap(self) -> bool:
        return self._is_idle() and (
            self._host.announcer.is_empty or self.toolbox.approvals.is_waiting
        )

    def _is_closed_by_user(self) -> bool:
        return self._muted and self._context.settings.listen_mode != "push-to-talk"

    def _hear(self, frame: Frame) -> None:
        if not self._attention or not self.meter:
            return
        half_duplex = (
            self._sleeps_half_duplex or self._context.settings.listen_mode == "half-duplex"
        )
        is_closed = self._muted or (half_duplex and frame.playback > AUDIBLE)
        if self._visits.hear(frame) or (self._sound.live and is_closed):
            frame = replace(frame, samples=np.zeros_like(frame.samples), muted=True)
        started = time.perf_counter()
        self._attention.hear(frame)
        self.meter.record(frame, time.perf_counter() - started, self.inbox.dropped_s)

    def _obey(self, command: commands.Command) -> None:
        if isinstance(command, _END_DICTATION):
            self._visits.stop_dictation()
        is_by_key = self._context.settings.listen_mode == "push-to-talk"
        if isinstance(command, commands.Mute) and is_by_key and self._visits.dictation:
            self._visits.dictation.finish()
        elif isinstance(command, commands.Mute):
            self._muted = command.muted
        elif isinstance(command, commands.Retry) and self.failure:
            self._must_load = True
        else:
            try:
                if isinstance(command, commands.Run | commands.Watch):
                    self._typed_calls.start(command, self._context, self.engine)
                else:
                    route(command, self._context, self.engine)
            except SoniaError as refusal:
                self._emit(Notice("warning", str(refusal)))

    def _receive(self, visit: Visit) -> None:
        if visit.action != "toggle":
            self._visits.receive(visit)
        else:
            self._emit(Outside("toggle", visit.source))
            self._obey(commands.Mute(not self._muted))
            self._show(self._state.activity if self._state else "loading")
            visit.answer("muted" if self._muted else "unmuted")

    def _from_engine(self, event: Event) -> None:
        self._visits.see(event)
        self._host.requests.emit(event)

    def _adopt(self, settings: Settings) -> None:
        before, self._context.settings = self._context.settings, settings
        names = (field.name for field in fields(Settings))
        changed = {name for name in names if getattr(before, name) != getattr(settings, name)}
        self.toolbox.reconfigure(settings)
        if self._context.player:
            self._context.player.volume = settings.volume
        if "listen_mode" in changed:
            if "push-to-talk" in (before.listen_mode, settings.listen_mode):
                self._muted = settings.listen_mode == "push-to-talk"
            self._sleeps_half_duplex &= settings.listen_mode == "name"
        if not (engine := self.engine):
            self._must_load = True
        elif changed & {"engine", *engine.loaded_settings, *self._sound.settings_used}:
            engine.stop()
            self._must_load = True
        else:
            engine.settings_changed()

    def _change_unsaved(self, changes: Mapping[str, object]) -> None:
        self.reconfigure(change_settings(self._context.settings, changes))

    def _doze(self) -> None:
        self._sleeps_half_duplex |= self._context.settings.listen_mode == "half-duplex"
        if self._attention:
            self._attention.doze()

    def _microphone(self) -> Microphone:
        if not (self._sound.live and self._sound.hears):
            return "absent"
        return "closed" if self._muted else "open"

    def _overrule(self, request: Request) -> None:
        """An engine that does not act on the stage must still keep the health rule, and stop
        listening when told to.
        """
        if self.engine and request.health_topic:
            self.engine.stop()
            referral = Announcement(new_call_id(), "report", request.reply, request.language)
            self.toolbox.announce(referral)
        elif (
            self.engine
            and len(request.calls) == 1
            and self.toolbox.providers.has_trait(request.calls[0], Trait.PRIVACY)
        ):
            self.engine.stop()
            call, language = request.calls[0], request.language
            result = self.toolbox.call(call, Turn(request.words, language))
            self._emit(self._context.conversation.add_tool(call, result))
            self.toolbox.announce(Announcement(call.id, "report", result.spoken, language))

    def _watched(self, event: Event) -> None:
        self._emit(event)
        settings = self._context.settings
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
        state = (self._attention.state if self._attention else State)(activity, self._muted)
        if state != self._state:
            self._state = state
            self._emit(state)
