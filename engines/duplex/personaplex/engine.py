"""PersonaPlex as an engine. The model takes its own turns; this writes them down."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.prompts import system_prompt
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.audio.ports import AUDIBLE, Audio, rms
from sonia_tui.engines.contract import Capabilities, Engine, EngineContext, Frame
from sonia_tui.engines.duplex.checkpoints import Checkpoints
from sonia_tui.engines.duplex.personaplex import choices
from sonia_tui.engines.duplex.personaplex.captions import Captions, TakeWords
from sonia_tui.engines.duplex.personaplex.replies import Replies, Reply
from sonia_tui.engines.duplex.personaplex.streams import (
    FRAME_MS,
    FRAME_SAMPLES,
    NO_MEMORY,
    PAD,
    SAMPLE_RATE,
    Tokens,
)
from sonia_tui.engines.duplex.requirements import require_mlx
from sonia_tui.engines.events import Activity, Latency, Loading, Notice, Partial
from sonia_tui.engines.speech.contract import Recogniser
from sonia_tui.engines.speech.opening import open_recogniser, open_voice

if TYPE_CHECKING:
    from sonia_tui.engines.duplex.personaplex.speaker import Speaker

CHECKPOINT_BYTES = 64_000_000
GAP_BUFFER_FRAMES = 8
HUSH_FRAMES = 15


class PersonaPlexEngine(Engine):
    capabilities = Capabilities(
        input_rate=SAMPLE_RATE,
        frame_samples=FRAME_SAMPLES,
        output_rate=SAMPLE_RATE,
        features=frozenset({"rewind"}),
        max_queued_frames=8,
        continuous=True,
    )
    loaded_settings = frozenset(
        {"model", "voice", "system_prompt", "system_prompt_text", "seed", "asr_model", "asr_url"}
    )
    _speaker: "Speaker"
    _replies: Replies
    _captions: Captions

    def __init__(self, context: EngineContext) -> None:
        super().__init__(context)
        self.stage_ms: Mapping[str, float] = {}
        self._checkpoints = Checkpoints[Tokens](
            context.conversation, context.emit, CHECKPOINT_BYTES
        )
        self._restoring: Iterator[None] | None = None
        self._hushed_frames = 0
        self._answer_due = False

    @classmethod
    def voices(cls, settings: Settings) -> list[str]:
        return choices.voice_names(settings)

    def load(self) -> Mapping[str, str]:
        settings, emit = self.context.settings, self.context.emit
        model = settings.model or choices.DEFAULT_MODEL
        require_mlx("PersonaPlex", choices.memory_gb(model))
        voice = choices.chosen_voice(settings)

        from sonia_tui.engines.duplex.personaplex.bundle import find_bundle
        from sonia_tui.engines.duplex.personaplex.speaker import Speaker

        bundle = find_bundle(model, emit)
        emit(Loading(choices.ROLE, model, "warming"))
        self._speaker = Speaker(bundle, voice, system_prompt(settings), settings)
        emit(Loading(choices.ROLE, model, "ready"))
        self.stage_ms = self._speaker.stage_ms
        self._replies = Replies(self._speaker.tokenizer.decode)
        recogniser = self._open_recogniser()
        self._captions = Captions(self.context, recogniser, self._utterance_ended)
        self.settings_changed()
        self._checkpoints.report_restart()
        models = {choices.ROLE: model, "voice": voice}
        return models | ({"recognition": recogniser.name} if recogniser else {})

    def hear(self, frame: Frame) -> None:
        if self._restoring:
            return
        if self._captions.hear(frame):
            self._replies.user_spoke()
            self._answer_due = not self._replies.under_way
        hushed = self._hushed_frames > 0
        token, sound = self._speaker.step(frame.samples, self.context.settings, hushed)
        if hushed:  # the first frame still holds the end of the reply
            self._hushed_frames -= 1
            token, sound = PAD, sound * 0
        level = rms(sound)
        if self._answer_due and self._replies.under_way and level >= AUDIBLE:
            self._report_latency()
        shown = self._replies.text
        position = self._play(sound, level)
        if reply := self._replies.push(token, level, position, self._captions.talking):
            self.barge_ins += reply.interrupted
            self._reply_ended(reply)
        elif self._replies.text != shown:
            self.context.emit(Partial(self._replies.text))

    @property
    def activity(self) -> Activity:
        if self._restoring:
            return "thinking"
        return "speaking" if self._replies.under_way else "listening"

    @property
    def working(self) -> bool:
        return bool(self._restoring) or self._captions.transcribing

    @property
    def expects_more(self) -> bool:
        if self._captions.talking:
            return True
        if 0 < self.context.settings.max_steps <= self._replies.frames_since_user:
            return False
        return self._replies.under_way or self._replies.awaited

    def tick(self) -> None:
        if self._restoring:
            try:
                next(self._restoring)
            except StopIteration:
                self._restoring = None

    def stop(self) -> None:
        if not self._replies.under_way:
            return
        player = self.context.player
        if reply := self._replies.cut(player.position if player else 0):
            self._reply_ended(reply)
        if player:
            player.clear()
        self._hushed_frames = HUSH_FRAMES

    def history_changed(self) -> None:
        memory = self._checkpoints.recall()
        self._captions.forget()
        self._replies = Replies(self._speaker.tokenizer.decode)
        self._hushed_frames, self._answer_due = 0, False
        if self.context.player:
            self.context.player.clear()
        self._restoring = self._speaker.restart(
            NO_MEMORY if memory is None else memory, self.context.settings
        )

    def settings_changed(self) -> None:
        if self.context.player and self.context.live:
            first = self.context.settings.prebuffer_frames
            after_gap = max(first, GAP_BUFFER_FRAMES)
            self.context.player.set_prebuffer(first * FRAME_SAMPLES, after_gap * FRAME_SAMPLES)

    def _open_recogniser(self) -> Recogniser | None:
        settings, emit = replace(self.context.settings, model="", voice=""), self.context.emit
        try:
            return open_recogniser(settings, emit, partial(open_voice, settings, emit))
        except SoniaError as error:
            emit(Notice("warning", tr("personaplex.no_captions", cause=error)))
            return None

    def _play(self, sound: Audio, level: float) -> int:
        if not (player := self.context.player):
            return 0
        # The stream never ends, so a backlog would delay every later reply. Silence pays it off.
        late = player.queued > (self.context.settings.prebuffer_frames + 1) * FRAME_SAMPLES
        if self.context.live and late and level < AUDIBLE and not self._replies.under_way:
            player.finish()  # or a buffer that is refilling after a gap would never start
            return player.position + player.queued
        return player.play(sound)

    def _report_latency(self) -> None:
        self._answer_due = False
        stages = {
            "end_of_turn": self._replies.frames_since_user * FRAME_MS,
            "synthesis": sum(self.stage_ms.values()),
        }
        if player := self.context.player:
            stages["buffer"] = (player.queued / player.rate + player.latency_s) * 1000
        self.context.emit(Latency(sum(stages.values()), stages))

    def _utterance_ended(self) -> TakeWords:
        # The model may have begun its answer by now, and the user's line must not remember that.
        memory = self._speaker.generator.memory(self._replies.frames_since_user)

        def add(words: str) -> None:
            self.context.emit(self.context.conversation.add_user(words, "en"))
            self._checkpoints.save(memory, memory.nbytes)

        return add

    def _reply_ended(self, reply: Reply) -> None:
        if not reply.text:
            self.context.emit(Partial(""))
            return
        memory = self._speaker.generator.memory(reply.frames_ago)

        def add() -> None:
            conversation = self.context.conversation
            self.context.emit(conversation.add_assistant(reply.text, reply.interrupted))
            self._checkpoints.save(memory, memory.nbytes)

        self._captions.after_transcripts(add)
