"""PersonaPlex as an engine. The model takes its own turns, unless the user made a request."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from sonia_tui.config.prompts import role_prompt
from sonia_tui.config.settings import Settings
from sonia_tui.engines.aide import Aide, UserTurn
from sonia_tui.engines.audio.ports import AUDIBLE, Audio, rms
from sonia_tui.engines.contract import Capabilities, EngineContext, Frame
from sonia_tui.engines.duplex.checkpoints import Checkpoints
from sonia_tui.engines.duplex.engine import DuplexEngine, Needs, set_buffering
from sonia_tui.engines.duplex.personaplex import choices
from sonia_tui.engines.duplex.personaplex.holdback import Holdback, Output
from sonia_tui.engines.duplex.personaplex.replies import Replies, Reply
from sonia_tui.engines.duplex.personaplex.streams import (
    FRAME_MS,
    FRAME_SAMPLES,
    NO_MEMORY,
    SAMPLE_RATE,
    Tokens,
)
from sonia_tui.engines.duplex.requirements import require_mlx
from sonia_tui.engines.events import Activity, Emit, Latency, Loading, Partial
from sonia_tui.engines.speech.contract import Recogniser
from sonia_tui.tools.contract import Announcement

if TYPE_CHECKING:
    from sonia_tui.engines.duplex.personaplex.speaker import Speaker

CHECKPOINT_BYTES = 64_000_000
HUSH_FRAMES = 15


class PersonaPlexEngine(DuplexEngine):
    capabilities = Capabilities(
        input_rate=SAMPLE_RATE,
        frame_samples=FRAME_SAMPLES,
        output_rate=SAMPLE_RATE,
        features=frozenset({"tools", "rewind"}),
        max_queued_frames=8,
        continuous=True,
    )
    loaded_settings = frozenset(
        {"model", "voice", "system_prompt", "system_prompt_text", "seed"}
        | {"asr_model", "asr_url", "tts_model", "tts_url"}
    )
    speaker: "Speaker"
    _replies: Replies
    _holdback: Holdback
    aide: Aide

    def __init__(self, context: EngineContext) -> None:
        super().__init__(context)
        self.laps_ms: Mapping[str, float] = {}
        self._checkpoints = Checkpoints[Tokens](
            context.conversation, context.emit, CHECKPOINT_BYTES
        )
        self._restoring: Iterator[None] | None = None
        self._hushed_frames = self._frames_since_user = 0
        self._answer_due = False
        self._saved_id = context.conversation.next_id

    @classmethod
    def voices(cls, settings: Settings) -> list[str]:
        return choices.voice_names(settings)

    @classmethod
    def check_machine(cls, settings: Settings, emit: Emit) -> None:
        require_mlx("PersonaPlex", choices.memory_gb(settings.model or choices.DEFAULT_MODEL))

    @classmethod
    def needs(cls, settings: Settings, emit: Emit) -> Needs:
        from sonia_tui.engines.duplex.personaplex.bundle import files_of

        model = settings.model or choices.DEFAULT_MODEL
        choices.chosen_voice(settings)
        return Needs(model, files_of(model, emit))

    def load(self) -> Mapping[str, str]:
        settings, emit = self.context.settings, self.context.emit
        model = settings.model or choices.DEFAULT_MODEL
        self.check_machine(settings, emit)
        voice = choices.chosen_voice(settings)

        from sonia_tui.engines.duplex.personaplex.bundle import find_bundle
        from sonia_tui.engines.duplex.personaplex.speaker import Speaker

        bundle = find_bundle(model, emit)
        # First, since its speed is judged while the machine is still free.
        self.aide = Aide(self, self._turn_taken)
        emit(Loading(choices.ROLE, model, "warming"))
        self.prepare()
        self.speaker = Speaker(bundle, voice, role_prompt(settings), settings)
        self.network = self.speaker.generator.model
        emit(Loading(choices.ROLE, model, "ready"))
        self.laps_ms = self.speaker.laps_ms
        self._begin_afresh()
        self.settings_changed()
        self._checkpoints.report_restart()
        return {choices.ROLE: model, **self.aide.models, "voice": voice}

    def hear(self, frame: Frame) -> None:
        if self._restoring:
            return
        aide, holdback = self.aide, self._holdback
        user_spoke = aide.hear(frame)
        self._frames_since_user = 0 if user_spoke else self._frames_since_user + 1
        hushed = self._hushed_frames > 0 or aide.silences_the_model
        self._hushed_frames = max(0, self._hushed_frames - 1)
        token, sound = self.speaker.step(frame.samples, self.context.settings, hushed)
        holdback.add(Output(token, sound, rms(sound), user_spoke, aide.is_user_talking))
        if hushed:  # the first frame still holds the end of the reply
            holdback.silence()
        self._release()

    @property
    def activity(self) -> Activity:
        if self._restoring:
            return "thinking"
        return "speaking" if self._replies.under_way else self.aide.activity

    @property
    def working(self) -> bool:
        return bool(self._restoring) or self.aide.working

    @property
    def expects_more(self) -> bool:
        if self.aide.expects_more:
            return True
        if 0 < self.context.settings.max_steps <= self._frames_since_user:
            return False
        is_awaited = self._replies.awaited and not self.aide.silences_the_model
        return self._replies.under_way or is_awaited or bool(self._holdback)

    def tick(self) -> None:
        if self._restoring:
            try:
                next(self._restoring)
            except StopIteration:
                self._restoring = None
            return
        if self._holdback:
            self._release()
        self.aide.tick()
        self._save(0)

    def say(self, text: str) -> None:
        self.aide.say(text)

    def stop(self) -> None:
        self.aide.stop()
        if self._replies.under_way or self._holdback:
            self._silence()

    def retry(self) -> None:
        self.aide.let_the_model_speak()

    def announce(self, announcement: Announcement) -> None:
        self.aide.announce(announcement)

    def history_changed(self) -> None:
        memory = self._checkpoints.recall()
        self.aide.history_changed()
        self._begin_afresh()
        if self.context.player:
            self.context.player.clear()
        self._restoring = self.speaker.restart(
            NO_MEMORY if memory is None else memory, self.context.settings
        )

    def settings_changed(self) -> None:
        set_buffering(self.context, FRAME_SAMPLES)

    def close(self) -> None:
        if hasattr(self, "aide"):  # it may still be loading
            self.aide.close()

    def lend_recogniser(self) -> Recogniser | None:
        return self.aide.recogniser

    def _begin_afresh(self) -> None:
        decode = self.speaker.tokenizer.decode
        self._replies, self._holdback = Replies(decode), Holdback(decode, self.aide.watch_claims)
        self._hushed_frames, self._answer_due = 0, False
        self._saved_id = self.context.conversation.next_id

    def _release(self) -> None:
        verdict = self._holdback.judge(self.aide.is_deciding, self._replies.under_way)
        if verdict == "false":
            self._silence()
            self.aide.correct_claim(self._holdback.health_topic, self._holdback.was_a_look)
        elif verdict == "sound":
            while output := self._holdback.take():
                self._pass_on(output)
        elif self.context.player and not self.aide.has_floor:
            self.context.player.finish()  # the wait is no gap

    def _pass_on(self, output: Output) -> None:
        replies = self._replies
        if output.user_spoke:
            replies.user_spoke()
            self._answer_due = not replies.under_way
        if output.level >= AUDIBLE:
            self.aide.model_sounds(replies.text)
            if self._answer_due and replies.under_way:
                self._report_latency()
        shown, position = replies.text, self._play(output.sound, output.level)
        if reply := replies.push(output.token, output.level, position, output.user_is_talking):
            self.barge_ins += reply.interrupted
            self._reply_ended(reply)
        elif replies.text != shown:
            self.context.emit(Partial(replies.text))

    def _silence(self) -> None:
        player = self.context.player
        if reply := self._replies.cut(player.position if player else 0):
            self._reply_ended(reply)
        if player:
            player.clear()
        self._holdback.silence()
        self._hushed_frames = HUSH_FRAMES

    def _play(self, sound: Audio, level: float) -> int:
        if not (player := self.context.player):
            return 0
        # The stream never ends, so a backlog would delay every later reply. Silence pays it off.
        late = player.queued > (self.context.settings.prebuffer_frames + 1) * FRAME_SAMPLES
        is_spare = self.context.live and late and level < AUDIBLE and not self._replies.under_way
        if self.aide.activity != "speaking":
            if not is_spare:
                return player.play(sound)
            player.finish()  # or a buffer that is refilling after a gap would never start
        return player.position + player.queued

    def _report_latency(self) -> None:
        self._answer_due = False
        laps = {
            "end_of_turn": self._frames_since_user * FRAME_MS,
            "synthesis": sum(self.laps_ms.values()),
        }
        if player := self.context.player:
            laps["buffer"] = (player.queued / player.rate + player.latency_s) * 1000
        self.context.emit(Latency(sum(laps.values()), laps))

    def _turn_taken(self, turn: UserTurn) -> None:
        # The model may have begun its answer by now, and the user's line must not remember that.
        self._save(round(turn.ago_s * 1000 / FRAME_MS))
        if not turn.is_served:
            self._hushed_frames = 0

    def _save(self, frames_ago: int, memory: Tokens | None = None) -> None:
        """For the last line, if it is new."""
        conversation = self.context.conversation
        if conversation.recent and self._saved_id != conversation.next_id:
            memory = self.speaker.generator.memory(frames_ago) if memory is None else memory
            self._checkpoints.save(memory, memory.nbytes)
            self._saved_id = conversation.next_id

    def _reply_ended(self, reply: Reply) -> None:
        if not reply.text:
            self.context.emit(Partial(""))
            return
        memory = self.speaker.generator.memory(reply.frames_ago + len(self._holdback))

        def add() -> None:
            conversation = self.context.conversation
            self.context.emit(conversation.add_assistant(reply.text, reply.interrupted))
            self._save(0, memory)

        self.aide.after_turns(add)
