"""Everything the assistant says, in order: replies, questions and announcements."""

import time

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr, tr_in
from sonia_tui.engines.background import LatestOnly
from sonia_tui.engines.cascade.parts import Parts
from sonia_tui.engines.cascade.prompting import next_prompts
from sonia_tui.engines.cascade.reply import Reply
from sonia_tui.engines.contract import EngineContext
from sonia_tui.engines.conversation import Entry
from sonia_tui.engines.events import ContextUsed, Notice
from sonia_tui.engines.llm.client import ChatModel
from sonia_tui.engines.llm.filling import Filler
from sonia_tui.engines.speaking.speaker import Speaker
from sonia_tui.engines.speaking.speech import Speech
from sonia_tui.engines.speaking.stopwatch import Stopwatch
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import Announcement, ToolResult, Turn, new_call_id

EARLIER_TURNS = 3
MAX_ANNOUNCEMENTS = 200
_RING_WAITS_S = 3  # for a reply to end
_BETWEEN_CHIMES_S = 8


class Responder:
    def __init__(self, context: EngineContext, parts: Parts) -> None:
        self.speaker = Speaker(context)
        self.reply: Reply | None = None
        self.early: Reply | None = None  # started before its turn was certain
        self._context, self._parts = context, parts
        self._early_words = ""
        self._early_entries: tuple[Entry, ...] = ()
        self._prefilled: tuple[Entry, ...] | None = None
        self._words_read = ""  # the last that the model was given of the user's
        self._outrun: list[Reply] = []  # cancelled while their action goes on
        self._announcements: list[Announcement] = []
        self._ring_waits_since: float | None = None
        self._next_chime_s = 0.0
        self._prefills = LatestOnly("prefill", context.post, lambda _: None)
        self._measures = LatestOnly("fullness", context.post, lambda _: None)
        self._measured: tuple[Entry, ...] | None = None

    @property
    def has_floor(self) -> bool:
        """Whether the user's speech would come over the assistant's, or just ahead of it."""
        return self.speaker.current is not None or bool(self.reply and not self.reply.in_tool)

    @property
    def working(self) -> bool:
        if self.speaker.current:
            return not self.speaker.held
        return bool(self.reply and not self._context.toolbox.approvals.is_waiting)

    @property
    def is_about_to_act(self) -> bool:
        owes_action = self.reply is not None and self.reply.owes_action and not self.reply.done
        return owes_action and not self._context.toolbox.approvals.is_waiting

    @property
    def has_announcements(self) -> bool:
        return bool(self._announcements)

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

            self._prefills.submit(read, lambda _: None)

    def make_way(self) -> None:
        """A prefill that starts now would take the cores from the transcript and the reply."""
        self._prefills.forget_waiting()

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

    def retry(self) -> None:
        entries = [entry for entry in self._context.conversation.recent if not entry.aside]
        if self.reply or not entries or entries[-1].message["role"] == "assistant":
            self._context.emit(Notice("info", tr("cascade.nothing_to_retry")))
            return
        question = next((e for e in reversed(entries) if e.message["role"] == "user"), entries[-1])
        words, language = question.message["content"], question.language or "en"
        self.reply = self._start(words, language, Stopwatch(), tuple(entries))
        self.reply.turn.saw_tool_output = question is not entries[-1]
        self.reply.commit()

    def interrupt(self, forget: bool = False) -> None:
        self.speaker.cut(forget)
        if self.reply:
            # If the user only went on talking, its calls were for half a question.
            self.reply.forgotten = forget and not self.reply.in_tool
            self.reply.cancel()
            self._outrun.append(self.reply)
            self.reply = None

    def forget_actions(self) -> None:
        self.discard_early()
        for reply in self._outrun:
            reply.forgotten = True

    def say(self, text: str, language: Language, kept: bool) -> None:
        speech = Speech(self._context, self._parts.voice, language).end(text)
        speech.kept = kept
        self.speaker.say(speech)

    def announce(self, announcement: Announcement) -> None:
        if announcement.kind != "report" or len(self._announcements) < MAX_ANNOUNCEMENTS:
            self._announcements.append(announcement)
        else:
            self._context.emit(Notice("info", announcement.text))
            self._context.toolbox.announced(announcement)

    def tick(self, now_s: float, user_speaking: bool) -> None:
        if (newest := self.early or self.reply) and newest._speech and self._context.live:
            newest._speech.hurry_first_clause(now_s)
        self.speaker.hold(user_speaking)
        self.speaker.tick(now_s)
        if self.reply and self.reply.done:
            self.reply = None
            self.prefill()  # if old exchanges must go, the rest is read again before anyone waits
        self._outrun = [reply for reply in self._outrun if not reply.done]
        self._announcements = [each for each in self._announcements if not each.withdrawn.cancelled]
        if not any(announcement.kind == "ring" for announcement in self._announcements):
            self._ring_waits_since = None
        if self._announcements and not user_speaking:
            # With no microphone, its clock stands still.
            self._announce_next(now_s if self._context.hears else time.monotonic())

    def close(self) -> None:
        for reply in filter(None, (self.reply, self.early)):
            reply.cancel()

    def _announce_next(self, now_s: float) -> None:
        first = max(self._announcements, key=lambda announcement: announcement.urgency)
        # No other words may come between a question and its answer.
        asking = self._context.toolbox.approvals.is_waiting
        if not self.has_floor and (first.kind == "question" or not asking):
            self.speaker.say(self._voiced(first))
        elif rings := [each for each in self._announcements if each.kind == "ring"]:
            if self._ring_waits_since is None:
                self._ring_waits_since = now_s
            if now_s - self._ring_waits_since >= _RING_WAITS_S:
                self._hurry(rings, asking, now_s)

    def _hurry(self, rings: list[Announcement], asking: bool, now_s: float) -> None:
        current = self.speaker.current
        if asking and not current and now_s >= self._next_chime_s:
            self.speaker.chime()
            self._next_chime_s = now_s + _BETWEEN_CHIMES_S
        elif not asking and not self.speaker.is_ringing:
            self.speaker.cut_in([self._voiced(ring) for ring in rings])

    def _voiced(self, announcement: Announcement) -> Speech:
        self._announcements.remove(announcement)
        asks = announcement.kind == "question"
        stopwatch = self.reply.take_stopwatch() if self.reply and asks else None
        speech = Speech(self._context, self._parts.voice, announcement.language, stopwatch)
        speech.announcement = announcement
        # Inside a reply, the model would take a ring for its own answer.
        speech.aside = announcement.is_repeat or self.reply is not None
        return speech.end(announcement.text)

    def _start(
        self, words: str, language: Language, stopwatch: Stopwatch, entries: tuple[Entry, ...]
    ) -> Reply:
        asked = [e.message["content"] for e in entries[-50:] if e.message["role"] == "user"]
        turn = Turn(words, language, tuple(asked[-EARLIER_TURNS - 1 : -1]))
        turn.model_has_tools = bool(self._parts.model and self._parts.model.calls_tools)
        turn.model_fills = self._context.settings.llm_tools and isinstance(
            self._parts.model, Filler
        )
        reply = Reply(self._context, self._parts, self.speaker, turn, stopwatch, self._tell_late)
        self._words_read = words
        self.make_way()
        reply.start(entries)
        return reply

    def _tell_late(self, result: ToolResult, turn: Turn) -> None:
        """Actions ended, or were given up, after the conversation had moved on."""
        text = result.spoken or tr_in(turn.language, "cascade.action_ended")
        self._context.toolbox.announce(Announcement(new_call_id(), "report", text, turn.language))
