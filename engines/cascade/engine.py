"""The cascade: decides who has the floor, between the listener and the responder."""

from collections import deque
from collections.abc import Mapping
from typing import get_args

from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import Language, tr_in
from sonia_tui.engines.cascade.barge_in import Overlap, judge_overlap
from sonia_tui.engines.cascade.listener import Hearing, Listener
from sonia_tui.engines.cascade.parts import Parts
from sonia_tui.engines.cascade.phrases import is_filler, is_stop
from sonia_tui.engines.cascade.responder import Responder
from sonia_tui.engines.cascade.stopwatch import Stopwatch
from sonia_tui.engines.cascade.voice_activity import FRAME_SAMPLES
from sonia_tui.engines.contract import Capabilities, Engine, EngineContext, Frame
from sonia_tui.engines.events import Activity, Caption, Feature
from sonia_tui.engines.speech.contract import HEARING_RATE, SPEAKING_RATE, Heard
from sonia_tui.engines.speech.language import language_of
from sonia_tui.engines.speech.opening import list_voices
from sonia_tui.tools.contract import Announcement

FALSE_ALARM_MS = 320  # of silence, after which a paused reply goes on
COMMIT_BY_MS = 800  # of silence, if the reply is not ready sooner
SAME_TURN_PAUSE_S = 1.2
SAME_TURN_HEARD_S = 0.7
LONGEST_ECHO_S = 0.4  # playback pauses at once, so its echo dies, whatever words it is taken for
SURE_CAPTION_S = 0.8  # a caption of half a word is too often three wrong ones


class CascadeEngine(Engine):
    capabilities = Capabilities(
        HEARING_RATE, FRAME_SAMPLES, SPEAKING_RATE, frozenset(get_args(Feature)), 150
    )
    loaded_settings = frozenset(
        name
        for name in Settings.__dataclass_fields__
        if name in ("model", "voice") or name.startswith(("asr_", "turn_", "tts_", "llm_", "pi_"))
    )

    def __init__(self, context: EngineContext) -> None:
        super().__init__(context)
        self._parts = Parts(context)
        self._listener = Listener(context, self._parts, self._hearing_changed)
        self._responder = Responder(context, self._parts)
        self._language = context.settings.locale
        self._caption = ""
        self._typed: deque[str] = deque()
        self._turn_ended_s = -SAME_TURN_PAUSE_S

    @classmethod
    def voices(cls, settings: Settings) -> list[str]:
        return list_voices(settings)

    def load(self) -> Mapping[str, str]:
        self._parts.load()
        self._responder.prefill()
        if self.context.settings.greet:
            language = self._usual_language()
            self._responder.say(tr_in(language, "cascade.greeting"), language, kept=True)
        return self._parts.names

    @property
    def activity(self) -> Activity:
        speaker = self._responder.speaker
        if speaker.current and speaker.has_begun:
            return "paused" if speaker.held else "speaking"
        return "thinking" if self._responder.working else "listening"

    @property
    def working(self) -> bool:
        responder, quiet = self._responder, self._listener.hearing is None
        return (
            self._listener.working
            or responder.working
            or bool(responder.early and not responder.early.is_ready)
            or (
                quiet and responder.has_announcements and not self.context.toolbox.awaiting_approval
            )
        )

    @property
    def expects_more(self) -> bool:
        return self._listener.hearing is not None

    def hear(self, frame: Frame) -> None:
        if frame.muted and self.context.settings.listen_mode == "open" and self._listener.hearing:
            self._let_go(was_a_turn=False)
        self._listener.hear(frame)

    def tick(self) -> None:
        self._take_typed()
        if self._listener.turns.paused:
            self._responder.make_way()
        if (hearing := self._listener.hearing) and hearing.heard:
            self._in_pause(hearing, hearing.heard)
        self._responder.tick(self._listener.now_s, self._listener.may_be_speaking)

    def say(self, text: str) -> None:
        self._typed.append(text)
        self._take_typed()

    def stop(self) -> None:
        responder, conversation = self._responder, self.context.conversation
        was_replying = responder.reply is not None
        responder.discard_early()
        responder.interrupt()
        if was_replying and conversation.entries[-1].message["role"] == "user":
            self.context.emit(conversation.add_assistant("", interrupted=True))

    def retry(self) -> None:
        self._responder.retry()

    def announce(self, announcement: Announcement) -> None:
        self._responder.announce(announcement)

    def preview_voice(self) -> None:
        language = self._usual_language()
        self._responder.say(tr_in(language, "cascade.voice_sample"), language, kept=False)

    def history_changed(self) -> None:
        self._responder.forget_actions()
        self._responder.prefill()

    def close(self) -> None:
        self._responder.close()
        self._parts.close()

    def _usual_language(self) -> Language:
        chosen = self.context.settings.language
        return self._language if chosen == "auto" else chosen

    def _take_typed(self) -> None:
        """A line interrupts a reply, but waits the moment that an instant command takes to act."""
        while self._typed and not self._responder.is_about_to_act:
            text, language = self._typed.popleft(), self._usual_language()
            if self.context.settings.language == "auto":
                language = language_of(text, language)
            self._take_turn(text, language, None, Stopwatch())

    def _hearing_changed(self) -> None:
        hearing = self._listener.hearing
        if not hearing or not hearing.heard:
            self._responder.discard_early()
        if not hearing:
            self._show("")
            return
        hearing.is_echo = self._responder.speaker.echo.is_echo(hearing.words, hearing.began_s)
        self._show("" if hearing.is_echo else hearing.words)
        if self._responder.has_floor:
            self._overlap(hearing)
        is_for_the_model = not (hearing.is_echo or hearing.is_served)
        if is_for_the_model and not self._listener.turns.paused:
            self._responder.prefill(hearing.words)

    def _overlap(self, hearing: Hearing) -> None:
        """The reply is paused. Words that are meant end it; the others wait for `_in_pause`."""
        responder, words = self._responder, hearing.words
        pause_s = hearing.began_s - self._turn_ended_s
        goes_on = pause_s < SAME_TURN_PAUSE_S and responder.speaker.heard_s < SAME_TURN_HEARD_S
        is_final = hearing.heard is not None
        is_wanted = is_final and (goes_on or hearing.is_served)
        overlap = judge_overlap(words, hearing.is_echo, is_wanted)
        if overlap is Overlap.RESUME and is_final and self._ends_the_ring(hearing):
            overlap = Overlap.INTERRUPT
        spoken_s = self._listener.spoken_s
        is_too_brief = overlap is Overlap.INTERRUPT and spoken_s < LONGEST_ECHO_S
        if (
            overlap is Overlap.RESUME
            or is_too_brief
            or (not is_final and spoken_s < SURE_CAPTION_S)
        ):
            return
        self.barge_ins += 1
        if self.context.toolbox.awaiting_approval:  # these words are its answer, or drop it
            responder.speaker.cut()
        elif overlap is Overlap.SILENCE:
            hearing.silenced = True
            self.stop()
        elif goes_on and responder.reply:
            self._listener.turns.cut_off(round(pause_s * 1000))
            responder.interrupt(forget=True)
        else:
            responder.interrupt()

    def _ends_the_ring(self, hearing: Hearing) -> bool:
        """Over a reply "okay" is a murmur, but over a ring it is an answer."""
        is_over_ring = self._responder.speaker.is_ringing and not hearing.is_echo
        return is_over_ring and self.context.toolbox.dismisses(hearing.words)

    def _in_pause(self, hearing: Hearing, heard: Heard) -> None:
        listener, responder = self._listener, self._responder
        silence_ms = listener.turns.silence_ms
        only_silenced = hearing.silenced and is_stop(heard.text)
        if responder.has_floor or hearing.is_echo or only_silenced or is_filler(heard.text):
            if silence_ms >= FALSE_ALARM_MS or hearing.closed:
                if only_silenced:
                    self.context.toolbox.dismiss()
                self._let_go(was_a_turn=False, was_echo=hearing.is_echo)
            return
        is_ready, is_likely = True, listener.turns.is_likely_over and self.context.live
        # A reply that is still there waits for an action, which these words may decide.
        needs_reply = not responder.reply and not self.context.toolbox.dismisses(heard.text)
        if (is_likely or listener.is_over) and needs_reply:
            is_ready = responder.prepare(heard.text, heard.language, hearing.stopwatch).is_ready
        # Until the reply can sound, nothing is lost by leaving the turn open.
        if listener.is_over and (is_ready or silence_ms >= COMMIT_BY_MS or hearing.closed):
            self._turn_ended_s = listener.now_s - silence_ms / 1000
            self._take_turn(heard.text, heard.language, hearing.began_at, hearing.stopwatch)
            self._let_go(was_a_turn=True)

    def _take_turn(
        self, words: str, language: Language, began_at: float | None, stopwatch: Stopwatch
    ) -> None:
        toolbox = self.context.toolbox
        if not toolbox.awaiting_approval and toolbox.dismisses(words):
            self.stop()
        if toolbox.answer(words, began_at):
            self._responder.discard_early()
            self.context.emit(self.context.conversation.add_user(words, language, aside=True))
        else:
            self._language = language
            self._responder.answer(words, language, stopwatch)

    def _let_go(self, was_a_turn: bool, was_echo: bool = False) -> None:
        self._listener.finish(was_a_turn, was_echo)
        self._hearing_changed()

    def _show(self, caption: str) -> None:
        if caption != self._caption:
            self._caption = caption
            self.context.emit(Caption(caption))
