"""The frame loop: what the model hears, when it speaks, and when it turns to a tool."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from sonia_tui.config import limits
from sonia_tui.config.strings import tr
from sonia_tui.engines.contract import EngineContext, Frame
from sonia_tui.engines.conversation import new_turn
from sonia_tui.engines.duplex.voicechat.backlog import Backlog
from sonia_tui.engines.duplex.voicechat.captions import Captions
from sonia_tui.engines.duplex.voicechat.exchange import Exchange
from sonia_tui.engines.duplex.voicechat.function_channel import (
    CHUNK,
    SETTLED_FRAMES,
    FunctionChannel,
)
from sonia_tui.engines.duplex.voicechat.lines import Lines
from sonia_tui.engines.duplex.voicechat.mouth import Mouth
from sonia_tui.engines.duplex.voicechat.overload import Overload
from sonia_tui.engines.duplex.voicechat.prompt import offered_tools, whole_prompt
from sonia_tui.engines.duplex.voicechat.referee import Referee
from sonia_tui.engines.duplex.voicechat.reply import Reply
from sonia_tui.engines.duplex.voicechat.scripts import Scripts
from sonia_tui.engines.duplex.voicechat.timeline import BOS, EOS, FRAME_MS, PAD, PAUSE_FRAMES, Heard
from sonia_tui.engines.duplex.voicechat.turn_taking import FORCED_REPLY_FRAMES, TurnTaking
from sonia_tui.engines.duplex.voicechat.typed import TypedTurns
from sonia_tui.engines.events import Activity, Caption, Notice, Partial
from sonia_tui.engines.serving.truth import what_happened
from sonia_tui.tools.calling.account import closing_words
from sonia_tui.tools.contract import ToolCall, ToolResult, Turn
from sonia_tui.tools.understanding.health.topics import referral

if TYPE_CHECKING:
    from sonia_tui.engines.duplex.voicechat.model import Model

TOOL_SLICE_SECONDS = 0.05
MAX_REPLY_TOKENS = limits.REPLY_CHARACTERS // 10


class Dialogue:
    def __init__(
        self, context: EngineContext, model: "Model", clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.barge_ins = 0
        self.laps_ms: dict[str, float] = {}
        self.overload = Overload()
        self.channel = FunctionChannel(model, clock)
        self.mouth = Mouth(context, model)
        self._scripts = Scripts(context, self.mouth)
        self.announcements = self._scripts.announcements
        self._context = context
        self.model = model
        self._clock = clock
        self._lines = Lines(context, model.language)
        self.referee = Referee(context, self._scripts.tell)
        self.typed = TypedTurns(context, self.referee, self._lines, self.stop)
        self._frames_wait = False
        self._prime()
        self._begin_afresh(context.settings.greet)

    def _prime(self) -> None:
        self.prompt = whole_prompt(self._context)
        self.model.language.prime(self.model.encode(self.prompt))
        self._primed = self.model.language.save()
        self.referee.router.models_tools = frozenset(s.name for s in offered_tools(self._context))

    def _begin_afresh(self, greet: bool) -> None:
        self.turns = TurnTaking(self._context.settings.rnnt_turn_taking, greet)
        self.channel.forget_wish()
        self._captions = Captions()
        self._backlog = Backlog()
        self._backlog_before_utterance = 0
        self._reply: Reply | None = None
        self._answers_caption = False
        self._exchange: Exchange | None = None
        self._turn: Turn | None = None
        self._rounds = 0
        self._scripts.outcome = ""
        self._results: list[ToolResult] = []  # of the model's own calls in this turn

    @property
    def activity(self) -> Activity:
        if self._reply:
            return "speaking"
        serves = self._scripts.outcome or self.referee.router.is_busy
        busy = self._exchange or self._backlog or serves
        is_asking = self._context.toolbox.approvals.is_waiting
        return "thinking" if busy and not is_asking else "listening"

    @property
    def working(self) -> bool:
        calls = bool(self._exchange) and self.activity == "thinking" and not self._call_waits
        is_weighing = self.referee.is_weighing or bool(self.typed)
        return calls or is_weighing or self.referee.router.working

    @property
    def _call_waits(self) -> bool:
        """Words that were captioned late may yet make it a request that we serve."""
        is_writing = bool(self._exchange and self._exchange.phase == "writing")
        return is_writing and self.referee.holds_the_model(self._captions)

    @property
    def expects_more(self) -> bool:
        unanswered = self.turns.user_waits or bool(self._captions.text)
        in_time = self.turns.blank_frames <= FORCED_REPLY_FRAMES
        return self.activity != "listening" or bool(self.announcements) or (unanswered and in_time)

    def hear(self, frame: Frame) -> None:
        self._notify(self.overload.before(frame))
        started = self._clock()
        heard = self.model.listener.hear(frame.samples)
        self._listen(heard, frame)
        listened = self._clock()
        token = self._decide(heard)
        decided = self._clock()
        self._voice(token)
        ended = self._clock()
        self.laps_ms = {
            "perception": 1000 * (listened - started),
            "language": 1000 * (decided - listened),
            "speech": 1000 * (ended - decided),
        }
        self._settle_words()
        if self._context.live:
            self._notify(self.overload.after(1000 * (ended - started)))
        # Once frames are being dropped, waiting for an empty queue could stall a call for good.
        self._frames_wait = bool(frame.waiting) and not frame.skipped

    def tick(self) -> None:
        """Spend the time before the next frame on a tool call, if one needs the model."""
        self.mouth.report_played()
        until = self._clock() + TOOL_SLICE_SECONDS
        while self._exchange and self._exchange.phase != "running":
            if self._reply or self._frames_wait or self._call_waits or self._clock() >= until:
                return
            self._exchange.step()
            if self._exchange.phase == "done":
                self._end_exchange(self._exchange.results)

    def stop(self) -> None:
        self.referee.router.stop()
        if self._turn:
            self._turn.cancellation.cancel()
        if self._reply:
            self._break_off(self._reply)
        if self._exchange and self._exchange.phase == "writing":
            self._lines.take_back()
            self._exchange = None
        if not self._exchange:
            self._end_turn()
        self.turns.user_waits, self._scripts.outcome = False, ""
        self._context.conversation.drop_citations()
        self.channel.forget_wish()

    def history_changed(self) -> None:
        if memory := self._lines.recall():
            self.model.language.restore(memory)
        elif whole_prompt(self._context) == self.prompt:
            self.model.language.restore(self._primed)
        else:
            self._prime()
        self.model.listener.reset()
        self.model.speech.reset()
        self.referee.forget()
        self.typed.forget()
        self._begin_afresh(greet=False)
        self._context.emit(Caption(""))

    def _notify(self, notice: Notice | None) -> None:
        if notice:
            self._context.emit(notice)

    # The user's side

    def _listen(self, heard: Heard, frame: Frame) -> None:
        self.turns.hear(heard)
        shown = self._captions.text
        self._captions.hear(heard, bool(frame.skipped), self._clock())
        if self._captions.text != shown:
            self._context.emit(Caption(self._captions.text))
        self.referee.follow(self._captions)
        is_busy = self.referee.router.is_busy or self._context.toolbox.approvals.is_waiting
        is_told = is_busy or bool(self._scripts.outcome)
        self.turns.is_held = is_told or self.referee.holds_the_model(self._captions)
        if self._exchange or self._backlog:
            self._backlog.add(heard)
        if not heard.blank:
            self.channel.forget_wish()
        if frame.muted and self.turns.user_waits:
            self.turns.expect_reply()

    def _settle_words(self) -> None:
        """Captions lag, so the words that a reply answers become a line only at their pause."""
        blanks, captions, reply = self.turns.blank_frames, self._captions, self._reply
        if reply and self._answers_caption and self.referee.is_request(captions):
            self._answers_caption = False
            self._break_off(reply)
            self.turns.user_waits = True  # in case more words make it chat again
        if blanks >= PAUSE_FRAMES and self.referee.verdict(captions):
            self._end_utterance()
        answered = self._answers_caption and blanks >= PAUSE_FRAMES
        idle = not (self._reply or self._exchange or self._backlog)
        if answered or (idle and blanks >= FORCED_REPLY_FRAMES) or captions.too_long:
            self._add_user_line()

    def _end_utterance(self) -> None:
        """Words that an approval, a ring or a request uses up were not meant for the model."""
        captions, referee, toolbox = self._captions, self.referee, self._context.toolbox
        verdict, is_request = referee.verdict(captions), referee.is_request(captions)
        if referee.router.answer(captions.utterance, captions.began):
            # If it still waits, they were an echo or no clear answer.
            captions.end_utterance(keep=not toolbox.approvals.is_waiting)
            if text := self._take_from_the_model():
                self._lines.add(self._context.conversation.add_user(text, "en", aside=True))
        elif verdict and is_request:
            self._answers_caption = False
            self.stop()
            if earlier := self._take_from_the_model().removesuffix(verdict.words).strip():
                self._lines.add(referee.take_chat(earlier))
            self._lines.add(referee.take_request(verdict))
        else:
            referee.utterance_ended(captions)
            captions.end_utterance(keep=True)
        self._backlog_before_utterance = len(self._backlog)

    def _take_from_the_model(self) -> str:
        self._backlog.forget_from(self._backlog_before_utterance if self._exchange else 0)
        self.turns.user_waits = self._answers_caption = False
        self._context.emit(Caption(""))
        return self._captions.take()

    def _add_user_line(self) -> None:
        if self.referee.holds_the_model(self._captions) and not self._captions.too_long:
            return
        if self._captions.utterance:
            self._end_utterance()
        self._answers_caption = False
        if text := self._captions.take():
            self._context.emit(Caption(""))
            self._lines.add(self.referee.take_chat(text))

    # The assistant's side

    def _decide(self, heard: Heard) -> int | None:
        """This frame's token for the voice. None while the model's clock stands still."""
        reply, language = self._reply, self.model.language
        if self._exchange:  # fixed words can still be said, though the model will not hear them
            if reply:
                return self.turns.choose(reply.next_scripted())
            return BOS if self._exchange.phase == "running" and self._begin_script() else None
        if self._backlog:
            self._catch_up()
            return None
        hidden = language.step(heard.embedding)
        language.text = language.function = PAD
        proposed = reply.next_scripted() if reply and reply.scripted else language.best_text(hidden)
        if self._wants_call(hidden, proposed):
            self._begin_exchange()
            return PAD
        waited = self.turns.blank_frames if self.turns.user_waits else None
        token = self.turns.choose(proposed)
        if token == BOS:
            has_failed = not all(result.ok for result in self._results)
            claims = self.referee.watch_claims(self._captions, has_failed)
            self._reply = Reply(waited_frames=waited, claims=claims)
            self._answers_caption = bool(self._captions.text)
        elif not reply and self._begin_script():
            token = BOS
        if token == BOS:
            self._lines.hold()
        language.text = token
        return token

    def _begin_script(self) -> bool:
        """Start on the next fixed words, if there are any and the user has left a gap."""
        waits = self.turns.user_waits and not (self._exchange or self._scripts.outcome)
        gap = FORCED_REPLY_FRAMES if waits else PAUSE_FRAMES
        if self.turns.blank_frames < gap or self._captions.utterance:
            return False
        if not (reply := self._scripts.take()):
            return False
        self._reply = reply
        self._answers_caption = bool(self._captions.text) and not self._exchange
        self.turns.begin()
        return True

    def _voice(self, token: int | None) -> None:
        reply = self._reply
        if not reply or token is None:
            if token is not None:
                self.model.speech.rest()
            self.mouth.keep_silent()
            return
        barged_in = token == EOS and self.turns.interrupted and not reply.finished
        self.mouth.say(reply, token, self.overload.refinement_steps)
        withdrawn = reply.announcement and reply.announcement.withdrawn.cancelled
        if self._context.live:
            self.referee.echo.follow(self.mouth.text_of(reply.tokens), self._clock())
        if reply.verdict == "false":
            topic = reply.claims.health_topic if reply.claims else ""
            is_a_look = bool(reply.claims and reply.claims.awaits_a_look)
            truth = what_happened(self._results, self._turn or new_turn("", "en"), is_a_look)
            self._scripts.tell(referral(topic, "en") if topic else truth)
            self._break_off(reply)
        elif token == EOS:
            self.barge_ins += barged_in
            self._end_reply(reply, barged_in)
        elif withdrawn or self._scripts.must_end(reply) or len(reply.tokens) >= MAX_REPLY_TOKENS:
            self._break_off(reply)

    def _break_off(self, reply: Reply) -> None:
        self.turns.end()
        if not self._exchange:
            self.model.language.text = EOS
        self.model.speech.speak(EOS, self.overload.refinement_steps)
        self._end_reply(reply, cut=not reply.finished or reply.verdict != "sound")

    def _end_reply(self, reply: Reply, cut: bool) -> None:
        text = self.mouth.cut(reply) if cut else self.mouth.finish(reply)
        if self._answers_caption:
            self._add_user_line()
        self._reply, self._answers_caption = None, False
        if not self._exchange:
            self._lines.release()
            self._end_turn()
        if text or (cut and reply.tokens):
            said = reply.announcement
            aside = bool(said and (said.kind != "ring" or said.is_repeat))
            add = self._context.conversation.add_assistant
            self._lines.add(add(text, cut, aside, announced=said is not None))
        else:
            self._context.emit(Partial(""))

    # Tools

    def _wants_call(self, hidden: Any, proposed: int) -> bool:
        turns = self.turns
        allowed = self.referee.router.models_tools and self._rounds < limits.TOOL_ROUNDS
        if not allowed or turns.speaking or not turns.user_waits:
            self.channel.forget_wish()
            return False
        paused = turns.blank_frames >= SETTLED_FRAMES
        settled = paused or turns.would_begin(proposed) or not turns.forcing
        return self.channel.wants_call(hidden, settled and not turns.is_held)

    def _begin_exchange(self) -> None:
        self._lines.hold()
        self._exchange = Exchange(
            self._context, self.channel, self._request, self._take_result, self.referee.gate
        )
        self._backlog, self._backlog_before_utterance = Backlog(), 0
        self.turns.user_waits = False

    def _request(self) -> Turn:
        """A call that follows a result, with no new words, belongs to the same request."""
        if self._captions.text or not self._turn:
            self._add_user_line()
            self._turn, self._rounds = self._lines.request(), 0
        self._rounds += 1
        return self._turn

    def _take_result(self, exchange: Exchange, call: ToolCall, result: ToolResult) -> None:
        if exchange is not self._exchange:  # it was rewound
            return
        reply = self._reply
        if reply and reply.announcement and reply.announcement.kind == "question":
            self._break_off(reply)
        self._context.emit(self._context.conversation.add_tool(call, result))
        self._results.append(result)
        exchange.accept(result)

    def _end_exchange(self, results: list[ToolResult]) -> None:
        self._exchange = None
        self._lines.release()
        self._lines.save()
        if self._backlog.dropped:
            seconds = self._backlog.dropped * FRAME_MS / 1000
            self._notify(Notice("warning", tr("voicechat.backlog_full", seconds=seconds)))
        turn = self._turn
        if turn and turn.cancellation.cancelled:
            self._end_turn()
            self._scripts.outcome = closing_words(results, turn) if turn.halted else ""
        elif any(result.final for result in results):
            self._scripts.outcome = closing_words(results, turn)
        else:
            self.turns.expect_reply()

    def _end_turn(self) -> None:
        self._turn, self._rounds, self._results = None, 0, []

    def _catch_up(self) -> None:
        """Let the model hear what it missed, a chunk for each frame."""
        sounds = self._backlog.take(CHUNK)
        self.model.language.prefill(sounds, [PAD] * len(sounds))
        self.model.speech.rest(len(sounds))
        self.turns.expect_reply()
