"""Everything the assistant says, in order: replies, questions and announcements."""

import time

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr
from sonia_tui.engines.audio.chime import play_chime
from sonia_tui.engines.background import LatestOnly, in_background
from sonia_tui.engines.cascade.answering import answer
from sonia_tui.engines.cascade.drafting import first_sentence, is_worth_drafting, rehearse
from sonia_tui.engines.cascade.parts import Parts
from sonia_tui.engines.cascade.prompting import next_prompts
from sonia_tui.engines.cascade.reply import Reply, Work
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.conversation import Entry, last_user_line, new_turn
from sonia_tui.engines.events import ContextUsed, Notice
from sonia_tui.engines.llm.client import ChatModel
from sonia_tui.engines.llm.filling import Filler
from sonia_tui.engines.llm.judges import prefill_judges
from sonia_tui.engines.speaking.announcement_policy import PAUSING, Act, AnnouncementPolicy, Moment
from sonia_tui.engines.speaking.speaker import Speaker
from sonia_tui.engines.speaking.speech import Keep, Speech
from sonia_tui.engines.speaking.stopwatch import Stopwatch
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import Announcement, Request

MAX_ANNOUNCEMENTS = 200
_REPORT_WAIT_S = 0.5


class Responder:
    def __init__(self, context: EngineContext, parts: Parts) -> None:
        self.speaker = Speaker(context)
        self.announcements = AnnouncementPolicy(PAUSING)
        self.reply: Reply | None = None
        self.early: Reply | None = None  # started before its turn was certain
        self._context, self._parts = context, parts
        self._report_due_by = 0.0
        self._early_words = ""
        self._early_entries: tuple[Entry, ...] = ()
        self._prefilled: tuple[Entry, ...] | None = None
        self._words_read = ""  # the last that the model was given of the user's
        self._outrun: list[Reply] = []  # cancelled while their action goes on
        self._prefills = LatestOnly("prefill", context.post, lambda _: None)
        self._drafting = Cancellation()
        self._measures = LatestOnly("fullness", context.post, lambda _: None)
        self._measured: tuple[Entry, ...] | None = None

    @property
    def has_floor(self) -> bool:
        """Whether the user's speech would come over the assistant's, or just ahead of it."""
        is_replying = self.reply is not None and self.reply.work is not Work.CALLING
        return is_replying or self.speaker.current is not None

    @property
    def working(self) -> bool:
        if self._awaits_a_report:
            return True
        if self.speaker.current:
            return not self.speaker.held
        return bool(self.reply and not self._context.toolbox.approvals.is_waiting)

    @property
    def is_about_to_act(self) -> bool:
        owes_action = self.reply is not None and self.reply.owes_action
        return owes_action and not self._context.toolbox.approvals.is_waiting

    def prefill(self, caption: str = "") -> None:
        model, entries = self._parts.model, self._context.conversation.recent
        if isinstance(model, ChatModel) and entries is not self._measured and not self.reply:
            self._measured = entries
            self._measures.submit(
                lambda: ContextUsed(
                    *model.fullness(next_prompts(self._context, model, entries)[0])
                ),
                self._context.emit,
            )
        is_new = entries is not self._prefilled
        has_news = is_new or caption not in self._words_read
        if model and model.may_speculate and has_news and not self.reply:
            self._prefilled, self._words_read = entries, "" if is_new else caption
            prompts, words = next_prompts(self._context, model, entries), self._words_read

            def read() -> None:
                for prompt in prompts:
                    model.prefill(prompt, Cancellation(), words)
                if isinstance(model, ChatModel):
                    prefill_judges(self._context.settings, model, self._context.hears)

            self._prefills.submit(read, lambda _: None)

    def settings_changed(self) -> None:
        """The start of the prompt may have changed with them."""
        self._prefilled = None
        self.prefill()

    def read_ahead(self, caption: Request) -> None:
        """Drafts the reply to it where the server can verify a draft, and else only reads it."""
        model, voice, settings = self._parts.model, self._parts.voice, self._context.settings
        entries, cancellation = self._context.conversation.recent, self._drafting
        is_free = self._context.live and entries is self._prefilled and not self.reply
        is_wanted = is_free and is_worth_drafting(caption)
        if not (isinstance(model, ChatModel) and model.drafts and is_wanted):
            self.prefill(caption.words)
        elif caption.words not in self._words_read:
            self._words_read = caption.words

            def draft() -> None:
                sentence = first_sentence(model, settings, entries, caption, cancellation)
                if voice and not cancellation.cancelled:
                    rehearse(voice, sentence, caption, settings.speed)

            self._prefills.submit(draft, lambda _: None)

    def make_way(self) -> None:
        """Reading ahead would now take the cores from the transcript and the reply."""
        self._prefills.forget_waiting()
        self._drafting.cancel()
        self._drafting = Cancellation()

    def prepare(self, words: str, language: Language, stopwatch: Stopwatch) -> Reply:
        """Start on a turn that may yet go on, unless that was done already."""
        entries = self._context.conversation.recent
        if self.early and self._early_words == words and self._early_entries is entries:
            return self.early
        self.discard_early()
        question = Entry(self._context.conversation.next_id, {"role": "user", "content": words})
        self.early = self._start(words, language, stopwatch, (*entries, question))
        self._early_words, self._early_entries = words, entries
        return self.early

    def discard_early(self) -> None:
        if self.early:
            self.early.cancel()
            self.early = None

    def answer(self, words: str, language: Language, stopwatch: Stopwatch) -> None:
        self.interrupt()
        reply = self.prepare(words, language, stopwatch)
        self.reply, self.early = reply, None

        def keep_turn() -> None:
            if reply.request:
                self._context.toolbox.commit(reply.request, reply.turn)
            self._context.emit(self._context.conversation.add_user(words, reply.turn.language))

        reply.commit(keep_turn)

    def await_a_report(self) -> None:
        """The next turn has ended an approval. That it was not done is said before the reply."""
        self._report_due_by = time.monotonic() + _REPORT_WAIT_S

    def retry(self) -> None:
        entries = [entry for entry in self._context.conversation.recent if not entry.aside]
        if self.reply or not entries or entries[-1].message["role"] == "assistant":
            self._context.emit(Notice("info", tr("cascade.nothing_to_retry")))
            return
        question = entries[last_user_line(entries)]
        words, language = question.message["content"], question.language or "en"
        self.reply = self._start(words, language, Stopwatch(), tuple(entries))
        self.reply.turn.saw_tool_output = question is not entries[-1]
        self.reply.commit()

    def interrupt(self, forget: bool = False) -> None:
        self.speaker.cut(forget)
        if self.reply:
            # If the user only went on talking, its calls were for half a question.
            self.reply.is_forgotten = forget and self.reply.work is not Work.CALLING
            self.reply.cancel()
            self._outrun.append(self.reply)
            self.reply = None

    def forget_actions(self) -> None:
        self.discard_early()
        for reply in self._outrun:
            reply.is_forgotten = True

    def say(self, text: str, language: Language, keep: Keep = Keep.LINE) -> None:
        self.speaker.say(Speech(self._context, self._parts.voice, language, keep=keep).end(text))

    def announce(self, announcement: Announcement) -> None:
        if announcement.kind != "report" or len(self.announcements) < MAX_ANNOUNCEMENTS:
            self.announcements.add(announcement)
        else:
            self._context.emit(Notice("info", announcement.text))
            self._context.toolbox.announced(announcement)

    def tick(self, now_s: float, user_speaking: bool) -> None:
        if (newest := self.early or self.reply) and newest.speech and self._context.live:
            newest.speech.hurry_first_clause(now_s)
        self.speaker.hold(user_speaking or self._awaits_a_report)
        self.speaker.tick(now_s)
        if self.reply and self.reply.work is Work.DONE:
            self.reply = None
            self.prefill()  # if old exchanges must go, the rest is read again before anyone waits
        self._outrun = [reply for reply in self._outrun if reply.work is not Work.DONE]
        # With no microphone, its clock stands still.
        self._announce_next(now_s if self._context.hears else time.monotonic(), user_speaking)

    def close(self) -> None:
        for reply in filter(None, (self.reply, self.early)):
            reply.cancel()

    @property
    def _awaits_a_report(self) -> bool:
        return time.monotonic() < self._report_due_by

    def _announce_next(self, now_s: float, user_speaking: bool) -> None:
        moment = Moment.THINKING if self.has_floor else Moment.GAP
        if user_speaking:
            moment = Moment.USER
        elif self._awaits_a_report:
            moment = Moment.GAP
        elif self.speaker.current:
            moment = Moment.FIXED if self.speaker.is_ringing else Moment.REPLY
        is_asking = self._context.toolbox.approvals.is_waiting
        act, said = self.announcements.decide(moment, is_asking, now_s)
        if act is Act.CHIME:
            play_chime(self._context.player)
        elif said:  # at a gap, that cuts nothing short
            self._report_due_by = 0.0
            self.speaker.cut_in([self._voiced(announcement) for announcement in said])

    def _voiced(self, announcement: Announcement) -> Speech:
        reply, voice = self.reply, self._parts.voice
        stopwatch = reply.take_stopwatch() if reply and announcement.kind == "question" else None
        return Speech.announcing(self._context, voice, announcement, stopwatch, reply is not None)

    def _start(
        self, words: str, language: Language, stopwatch: Stopwatch, entries: tuple[Entry, ...]
    ) -> Reply:
        context, model = self._context, self._parts.model
        turn = new_turn(words, language, entries[: last_user_line(entries)])
        turn.model_has_tools = bool(model and model.calls_tools)
        turn.model_fills = context.settings.llm_tools and isinstance(model, Filler)
        reply = Reply(context, self._parts, self.speaker, turn, stopwatch)
        self._words_read = words
        self.make_way()
        in_background("reply", context.post, lambda: answer(reply, entries))
        return reply
