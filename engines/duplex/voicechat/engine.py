"""The VoiceChat engine. It imports without MLX, so that `load` can say what is missing."""

import math
from collections.abc import Mapping

from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.contract import Capabilities, Frame
from sonia_tui.engines.duplex.engine import DuplexEngine, Needs, set_buffering
from sonia_tui.engines.duplex.requirements import require_mlx, warn_of_memory
from sonia_tui.engines.duplex.voicechat import files, timeline
from sonia_tui.engines.duplex.voicechat.dialogue import Dialogue
from sonia_tui.engines.duplex.voicechat.overload import MAX_QUEUED_FRAMES
from sonia_tui.engines.duplex.voicechat.prompt import report_left_out, whole_prompt
from sonia_tui.engines.events import Activity, Emit, Loading, Notice
from sonia_tui.tools.contract import Announcement

VOICE = "Aria"


class VoiceChatEngine(DuplexEngine):
    capabilities = Capabilities(
        input_rate=timeline.INPUT_RATE,
        frame_samples=timeline.INPUT_SAMPLES,
        output_rate=timeline.OUTPUT_RATE,
        features=frozenset({"tools", "rewind"}),
        max_queued_frames=MAX_QUEUED_FRAMES,
        continuous=True,
    )
    loaded_settings = frozenset({"model", "live_speech_context_seconds"})

    dialogue: Dialogue
    laps_ms: Mapping[str, float]  # the last frame's time in perception, language and speech
    _frames_since_sound = 0

    @classmethod
    def voices(cls, settings: Settings) -> list[str]:
        return [VOICE]

    @classmethod
    def check_machine(cls, settings: Settings, emit: Emit) -> None:
        least_gb = files.memory_gb(settings.model or files.DEFAULT_MODEL)
        require_mlx("VoiceChat", least_gb)
        warn_of_memory("VoiceChat", round(least_gb) + files.SPARE_GB, emit)

    @classmethod
    def needs(cls, settings: Settings, emit: Emit) -> Needs:
        source = settings.model or files.DEFAULT_MODEL
        return Needs(source, files.large_files(source, emit))

    def load(self) -> Mapping[str, str]:
        context, settings = self.context, self.context.settings
        source = settings.model or files.DEFAULT_MODEL
        self.check_machine(settings, context.emit)
        folder = files.fetch_checkpoint(source, context.emit)
        context.emit(Loading(files.ROLE, source, "warming"))

        from sonia_tui.engines.duplex.voicechat.model import Model, load_network

        seconds = settings.live_speech_context_seconds if context.live else 0
        frames = math.ceil(seconds * 1000 / timeline.FRAME_MS)
        self.prepare()
        self.network, tokenizer = load_network(folder, context.emit)
        model = Model(self.network, tokenizer, frames)
        model.warm_up(settings.seed)
        context.toolbox.servers.wait()  # their tools go into its prompt
        self.dialogue = Dialogue(context, model)
        report_left_out(context)
        context.emit(Loading(files.ROLE, source, "ready"))
        return {files.ROLE: source}

    def hear(self, frame: Frame) -> None:
        self._frames_since_sound = 0 if frame.samples.any() else self._frames_since_sound + 1
        self.dialogue.hear(frame)
        self.barge_ins, self.laps_ms = self.dialogue.barge_ins, self.dialogue.laps_ms

    @property
    def activity(self) -> Activity:
        return self.dialogue.activity

    @property
    def working(self) -> bool:
        return self.dialogue.working

    @property
    def expects_more(self) -> bool:
        captions_may_lag = self._frames_since_sound < timeline.PAUSE_FRAMES
        return captions_may_lag or self.dialogue.expects_more

    def tick(self) -> None:
        self.dialogue.tick()

    def say(self, text: str) -> None:
        self.dialogue.typed.add(text)

    def stop(self) -> None:
        self.dialogue.stop()

    def retry(self) -> None:
        if self.activity == "listening":
            self.dialogue.turns.expect_reply()

    def announce(self, announcement: Announcement) -> None:
        self.dialogue.announcements.add(announcement)

    def history_changed(self) -> None:
        self.dialogue.history_changed()

    def settings_changed(self) -> None:
        self.dialogue.turns.forcing = self.context.settings.rnnt_turn_taking
        set_buffering(self.context, timeline.OUTPUT_SAMPLES)
        if whole_prompt(self.context) != self.dialogue.prompt:
            self.context.emit(Notice("info", tr("voicechat.prompt_waits")))

    def close(self) -> None:
        if hasattr(self, "dialogue"):  # it may still be loading
            self.dialogue.referee.router.close()

    def extra_metrics(self) -> Mapping[str, float]:
        steps = self.dialogue.overload.refinement_steps
        return {"refinement_steps": steps, **self.dialogue.channel.metrics()}
