"""The cascade: tells the floor what the listener and the responder do, and does as it says."""

from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from typing import get_args

from sonia_tui.config.languages import Language
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr_in
from sonia_tui.engines.cascade.hearing import Hearing
from sonia_tui.engines.cascade.listener import Listener
from sonia_tui.engines.cascade.parts import Parts
from sonia_tui.engines.cascade.responder import Responder
from sonia_tui.engines.contract import Capabilities, Engine, EngineContext, Frame
from sonia_tui.engines.events import Activity, Caption, Feature
from sonia_tui.engines.hearing.expectations import last_language, typed_language, without_name
from sonia_tui.engines.hearing.floor import Act, Floor, HasFloor, Hers, Pause, Words
from sonia_tui.engines.hearing.holding import HeldTurn, before_holding, before_over
from sonia_tui.engines.hearing.voice_activity import FRAME_SAMPLES
from sonia_tui.engines.speaking.speech import Keep
from sonia_tui.engines.speaking.stopwatch import Stopwatch
from sonia_tui.engines.speech.contract import HEARING_RATE, SPEAKING_RATE, Heard, Recogniser
from sonia_tui.engines.speech.opening import list_voices
from sonia_tui.tools.calling.approval.word import names_a_word
from sonia_tui.tools.contract import Announcement


class CascadeEngine(Engine, HasFloor):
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
        self.parts = Parts(context)
        self.floor = Floor(self._needs_name)
        self.responder = Responder(context, self.parts)
        is_echo = self.responder.speaker.echo.is_echo
        self.listener = Listener(context, self.parts, self._hearing_changed, self.floor, is_echo)
        self._caption = ""
        self._held = HeldTurn()
        self._typed: deque[str] = deque()

    @classmethod
    def voices(cls, settings: Settings) -> list[str]:
        return list_voices(settings)

    def load(self) -> Mapping[str, str]:
        self.parts.load()
        self.responder.prefill()
        if self._needs_name and self.parts.recogniser and self.context.settings.asr_url:
            self.listener.spotter.prepare()
        if self.context.settings.greet:
            language, name = last_language(self.context), self.context.settings.name
            self.responder.say(tr_in(language, "cascade.greeting", name=name), language)
        return self.parts.names

    @property
    def activity(self) -> Activity:
        return self.floor.activity

    @property
    def working(self) -> bool:
        responder = self.responder
        is_preparing = bool(responder.early and not responder.early.is_ready)
        must_wait = self.floor.holds_back or self.context.toolbox.approvals.is_waiting
        has_news = not must_wait and bool(responder.announcements)
        return self.listener.working or responder.working or is_preparing or has_news

    @property
    def expects_more(self) -> bool:
        return self.floor.has_speech

    def hear(self, frame: Frame) -> None:
        is_open = self.context.settings.listen_mode in ("open", "name")
        if frame.muted and is_open:
            self._drop_held()
        if frame.muted and is_open and self.floor.has_speech:
            self._let_go(was_a_turn=False)
        self.listener.hear(frame)

    def tick(self) -> None:
        self._take_typed()
        self._tell_floor()
        if self.listener.hearing and self.listener.turns.paused:
            self.responder.make_way()
        if (hearing := self.listener.hearing) and hearing.heard:
            self._in_pause(hearing, hearing.heard)
        elif not hearing and self.listener.now_s >= self._held.ends_s:
            self.end_turn()
        self.responder.tick(self.listener.now_s, self.floor.holds_back)
        self._tell_floor()

    def say(self, text: str) -> None:
        self._typed.append(text)
        self._take_typed()

    def end_turn(self) -> None:
        if self.listener.hearing:
            self.listener.close_utterance()
            self._held.ends_s = self.listener.now_s  # in case that turns out to be a cough
            return
        words, language = self._held.words, self._held.language
        self._drop_held()
        if words:
            self._take_turn(words, language, None, Stopwatch())

    def stop(self) -> None:
        self._drop_held()
        responder, conversation = self.responder, self.context.conversation
        was_replying = responder.reply is not None
        responder.discard_early()
        responder.interrupt()
        self._tell_floor()
        if was_replying and conversation.recent[-1].message["role"] == "user":
            self.context.emit(conversation.add_assistant("", interrupted=True))

    def retry(self) -> None:
        self.responder.retry()

    def announce(self, announcement: Announcement) -> None:
        self.responder.announce(announcement)

    def preview_voice(self) -> None:
        language = last_language(self.context)
        self.responder.say(tr_in(language, "cascade.voice_sample"), language, Keep.NOTHING)

    def history_changed(self) -> None:
        self.responder.forget_actions()
        self.responder.prefill()

    def settings_changed(self) -> None:
        self.responder.settings_changed()

    def close(self) -> None:
        self.responder.close()
        self.parts.close()

    def lend_recogniser(self) -> Recogniser | None:
        return self.parts.recogniser

    @property
    def _needs_name(self) -> bool:
        return self.context.hears and self.context.settings.listen_mode == "name"

    def _tell_floor(self) -> None:
        responder, speaker = self.responder, self.responder.speaker
        hers = Hers(
            wants_floor=responder.has_floor,
            has_sounded=speaker.current is not None and speaker.has_begun,
            is_reply=responder.reply is not None,
            is_asking=self.context.toolbox.approvals.is_waiting,
        )
        self.floor.advance(self.listener.now_s, hers)
        self.floor.set_mode(self._needs_name)

    def _take_typed(self) -> None:
        """A line interrupts a reply, but waits the moment that an instant command takes to act."""
        while self._typed and not self.responder.is_about_to_act:
            text = self._typed.popleft()
            self._drop_held()
            language = typed_language(self.context, text)
            text = without_name(self.context, text, language, was_called=False) or text
            self._take_turn(text, language, None, Stopwatch())

    def _hearing_changed(self) -> None:
        hearing, responder = self.listener.hearing, self.responder
        if not hearing or not hearing.heard:
            responder.discard_early()
        if not hearing:
            self._show(self._held.words)
            return
        # "Confirm penguin" is brief, and much like her own "say confirm", but is never hers.
        is_try = self.context.toolbox.approvals.is_waiting and names_a_word(hearing.words)
        is_like_hers = responder.speaker.echo.is_echo(hearing.words, hearing.began_s)
        hearing.is_echo = is_like_hers and not is_try
        self._show(self._held.joined("" if hearing.is_echo else hearing.words))
        words = Words(
            hearing.words, hearing.heard is not None, self.listener.spoken_s,
            responder.speaker.heard_s, hearing.is_echo, hearing.is_served or is_try,
            responder.speaker.is_ringing and self.context.toolbox.dismisses(hearing.words),
            hearing.is_named,
        )  # fmt: skip
        self._tell_floor()
        self._give_way(self.floor.heard(words))
        is_taken = hearing.is_echo or hearing.is_served or self._may_answer(hearing.words)
        if not (is_taken or self.listener.turns.paused):
            if hearing.request and hearing.words and not self._held.words:
                responder.read_ahead(hearing.request)
            else:
                responder.prefill(self._held.joined(hearing.words))

    def _may_answer(self, words: str) -> bool:
        """The model gets no early look at what may answer an approval, even one that is over."""
        return self.context.toolbox.approvals.is_waiting or names_a_word(words)

    def _give_way(self, act: Act) -> None:
        if act is Act.NOTHING:
            return
        self.barge_ins += 1
        if act is Act.CUT_QUESTION:
            self.responder.speaker.cut()
        elif act is Act.SILENCE:
            self.stop()
        else:
            if act is Act.REJOIN:
                self.listener.turns.habit.was_cut_off(self.floor.gap_ms)
            self.responder.interrupt(forget=act is Act.REJOIN)
        self._tell_floor()

    def _in_pause(self, hearing: Hearing, heard: Heard) -> None:
        listener, responder, toolbox = self.listener, self.responder, self.context.toolbox
        if not responder.early:  # until a reply is begun, the wait is no model's
            hearing.stopwatch.mark("end_of_turn")
        is_likely = listener.turns.is_likely_over and self.context.live
        pause = Pause(listener.turns.silence_ms, is_likely, listener.is_over, hearing.closed)
        is_held = not hearing.closed and self._keeps_open(heard)
        if (act := self.floor.paused(replace(pause, is_reply_ready=is_held))) is Act.PREPARE:
            # These words may decide an action that waits, and then they are not for the model.
            is_awaited = is_held or bool(responder.reply) or self._may_answer(heard.text)
            is_ready = is_awaited or toolbox.dismisses(heard.text)
            if not is_ready:
                words = self._whole_turn(heard)
                is_ready = not words or (
                    responder.prepare(words, heard.language, hearing.stopwatch).is_ready
                )
            if is_ready:
                act = self.floor.paused(replace(pause, is_reply_ready=True))
        if act is not Act.COMMIT and not (responder.early and responder.early.owes_first_clause):
            listener.use_free_core()
        if act is Act.COMMIT and is_held:
            self._held.keep(heard.text, heard.language, listener.now_s, self._needs_over)
            self.floor.hailed()  # the rest needs no name
            self._let_go(was_a_turn=False)
        elif act is Act.COMMIT:
            words = self._whole_turn(heard)
            self._held.forget()
            if words:
                self._take_turn(words, heard.language, hearing.began_at, hearing.stopwatch)
            self._tell_floor()
            is_chat = not (hearing.is_served or toolbox.approvals.is_waiting)
            self.floor.turn_taken(listener.now_s - pause.silence_ms / 1000, is_chat)
            self._let_go(was_a_turn=True)
        elif act in (Act.DROP, Act.DISMISS, Act.HAIL):
            if act is Act.DISMISS:
                toolbox.dismiss()
            elif act is Act.HAIL:
                self.floor.hailed()
            self._let_go(was_a_turn=False, was_echo=hearing.is_echo)

    @property
    def _needs_over(self) -> bool:
        return self.context.settings.patience == "over"

    def _keeps_open(self, heard: Heard) -> bool:
        """An answer to an approval or to a ring is never kept waiting."""
        if self._may_answer(heard.text) or self.context.toolbox.dismisses(heard.text):
            return False
        if self._needs_over:
            return before_over(heard.text, heard.language) is None
        return before_holding(heard.text, heard.language) is not None

    def _whole_turn(self, heard: Heard) -> str:
        before = before_over(heard.text, heard.language) if self._needs_over else None
        return self._held.joined(heard.text if before is None else before)

    def _drop_held(self) -> None:
        self._held.forget()
        if not self.listener.hearing:
            self._show("")

    def _take_turn(
        self, words: str, language: Language, began_at: float | None, stopwatch: Stopwatch
    ) -> None:
        toolbox = self.context.toolbox
        was_asking = toolbox.approvals.is_waiting
        if not was_asking and toolbox.dismisses(words):
            self.stop()
        if toolbox.answer(words, began_at, language):
            self.responder.discard_early()
            self.context.emit(self.context.conversation.add_user(words, language, aside=True))
        else:
            if was_asking:
                self.responder.await_a_report()
            self.responder.answer(words, language, stopwatch)

    def _let_go(self, was_a_turn: bool, was_echo: bool = False) -> None:
        self.listener.finish(was_a_turn, was_echo)
        self._hearing_changed()

    def _show(self, caption: str) -> None:
        if caption != self._caption:
            self._caption = caption
            self.context.emit(Caption(caption))
