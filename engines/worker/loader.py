"""Loads the engine, and replaces it when its settings change or it dies."""

import gc
import time
from collections import deque
from dataclasses import fields, replace
from typing import get_args

from sonia_tui.config.errors import SoniaError, UsageError
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.config.system import log
from sonia_tui.engines.audio.player import Player
from sonia_tui.engines.background import Job
from sonia_tui.engines.contract import Engine, EngineContext
from sonia_tui.engines.events import Emit, Feature, Notice, Ready
from sonia_tui.engines.hearing.name.attention import Attention
from sonia_tui.engines.worker.inbox import Inbox
from sonia_tui.engines.worker.metering import Meter
from sonia_tui.engines.worker.registry import engine_class
from sonia_tui.engines.worker.sound import Sound

CRASHES_TOLERATED = 3
CRASH_WINDOW_S = 60


class Loader:
    """Used on the worker's thread. Each engine gets a copy of `context`."""

    def __init__(
        self, context: EngineContext, sound: Sound, inbox: Inbox, emit: Emit, engine_left: Job
    ) -> None:
        """`engine_left` is called once nothing reaches an engine, and before it is closed."""
        self.context = context
        self.built: Engine | None = None  # from before its load, so that quitting can close it
        self.engine: Engine | None = None  # once it is ready
        self.attention: Attention | None = None
        self.meter: Meter | None = None
        self.failure: SoniaError | None = None
        self.must_load = True
        self.is_closed = False
        self._sound, self._inbox, self._emit, self._engine_left = sound, inbox, emit, engine_left
        self._has_loaded = self._tools_started = False
        self._crashes: deque[float] = deque(maxlen=CRASHES_TOLERATED)

    def load(self) -> None:
        """After `unload`."""
        self.must_load, self.failure = False, None
        if self._has_loaded:
            gc.unfreeze()
            gc.collect()  # the last engine's cycles hold its models
        self._has_loaded = True
        settings, toolbox, sound = self.context.settings, self.context.toolbox, self._sound
        kind = engine_class(settings.engine)
        if not self._tools_started:
            toolbox.start()
            self._tools_started = True
        sound.open(settings, self._emit)
        features, toolbox.host.has_speed = kind.capabilities.features, kind.has_speed
        if not sound.hears and "typed_text" not in features:
            raise UsageError(tr("engine.needs_microphone", name=settings.engine))
        player = Player(kind.capabilities.output_rate)
        player.volume = settings.volume

        def post(job: Job) -> None:
            """A replaced engine's threads may still finish; nothing of theirs runs."""
            self._inbox.put_job(lambda: job() if self.context.post is post else None)

        speaker = player if sound.speaks else None
        self.context = replace(self.context, player=speaker, hears=sound.hears, post=post)
        engine = self.built = kind(self.context)
        models, attention = engine.load(), Attention(engine)
        if self.is_closed:
            engine.close()
            return
        self.attention, self.engine, self.meter = attention, engine, Meter(engine)
        self._inbox.frame_for(kind.capabilities)
        sound.start(kind.capabilities, player, self._inbox.put_audio)
        lacks = tuple(feature for feature in get_args(Feature) if feature not in features)
        self._emit(Ready(settings.engine, models, lacks, sound.hears, sound.speaks))

    def unload(self) -> None:
        built, self.built, self.engine, self.attention = self.built, None, None, None
        self._inbox.frame_for(None)
        self.context.toolbox.approvals.drop()
        self._engine_left()
        self._sound.close()
        # Nothing may refer to it while the next one loads.
        self.context = replace(self.context, post=self._inbox.put_job)
        if self.meter:
            self.meter.let_engine_go()
        if built:
            built.close()
            built.free_memory()

    def recover(self, error: Exception) -> None:
        """It leaves either `must_load` or a `failure`."""
        was_running = self.engine is not None
        self.unload()
        if not isinstance(error, SoniaError):
            text = tr("engine.crashed", cause=f"{type(error).__name__}: {error}")
            error = SoniaError(log.unexpected("the engine", error, text))
        self._crashes.append(now := time.monotonic())
        is_full = len(self._crashes) == CRASHES_TOLERATED
        is_looping = is_full and now - self._crashes[0] < CRASH_WINDOW_S
        self.must_load = was_running and self._sound.live and not is_looping
        if self.must_load:
            self._emit(Notice("error", tr("engine.restarting", cause=error)))
        else:
            self.failure = error.with_traceback(None)  # its frames hold a half-loaded model
            error.__cause__ = error.__context__ = None
            self._emit(Notice("error", str(error), can_retry=True))

    def adopt(self, settings: Settings) -> None:
        before, self.context.settings = self.context.settings, settings
        names = (field.name for field in fields(Settings))
        changed = {name for name in names if getattr(before, name) != getattr(settings, name)}
        self.context.toolbox.reconfigure(settings)
        if self.context.player:
            self.context.player.volume = settings.volume
        if not (engine := self.engine):
            self.must_load = True
        elif changed & {"engine", *engine.loaded_settings, *self._sound.settings_used}:
            engine.stop()
            self.must_load = True
        else:
            engine.settings_changed()
