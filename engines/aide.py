"""Every ability, for an engine whose model only talks. docs/writing-an-engine.md uses it."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr, tr_in
from sonia_tui.engines.audio.chime import play_chime
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.contract import Engine, Frame
from sonia_tui.engines.events import Activity, Notice
from sonia_tui.engines.hearing.captions import Captions, TakeWords
from sonia_tui.engines.hearing.phrases import is_backchannel, is_stop
from sonia_tui.engines.serving.claim_watch import ClaimWatch
from sonia_tui.engines.serving.router import LANGUAGE, RequestRouter, Weighed
from sonia_tui.engines.speaking.announcement_policy import (
    SECOND_VOICE,
    Act,
    AnnouncementPolicy,
    Moment,
)
from sonia_tui.engines.speaking.speaker import Speaker
from sonia_tui.engines.speaking.speech import Speech
from sonia_tui.engines.speech.contract import SPEAKING_RATE, Recogniser, Voice
from sonia_tui.engines.speech.opening import open_recogniser, open_voice
from sonia_tui.engines.speech.voices.sound import at_rate
from sonia_tui.tools.calling.approval.word import names_a_word
from sonia_tui.tools.contract import Announcement
from sonia_tui.tools.understanding.health.topics import referral

_LONGEST_DECISION_S = 5  # a recogniser that hangs must not silence the engine


@dataclass(frozen=True)
class UserTurn:
    """Words that have just become the user's line."""

    words: str
    is_served: bool  # so the engine must not answer them
    ago_s: float = 0.0  # since the last of them was spoken


class _AtRate:
    def __init__(self, voice: Voice, rate: int) -> None:
        self.name, self._voice, self._rate = voice.name, voice, rate

    def speak(self, text: str, language: Language, speed: float) -> Iterator[Audio]:
        return at_rate(self._voice.speak(text, language, speed), SPEAKING_RATE, self._rate)


class Aide:
    """Writes down the user's English, serves the requests in it, and says fixed words.

    Make it in `Engine.load`, which it blocks, and pass on each call of the same name.
    It calls the engine's `stop` when it needs the speaker.
    """

    def __init__(self, engine: Engine, on_turn: Callable[[UserTurn], None]) -> None:
        self._engine, self._context, self._on_turn = engine, engine.context, on_turn
        voice, self.recogniser = self._open_models()
        opened = {"recognition": self.recogniser, "voice": voice}
        self.models: Mapping[str, str] = {role: m.name for role, m in opened.items() if m}
        player = self._context.player
        self._voice = _AtRate(voice, player.rate) if voice and player else None
        self._speaker = Speaker(self._context)
        self._announcements = AnnouncementPolicy(SECOND_VOICE)
        self._router = RequestRouter(self._context, self._speak)
        rate = engine.capabilities.input_rate
        self._captions = Captions(
            self._context, self.recogniser, rate, self._captioned, self._paused,
            self._utterance_ended,
        )  # fmt: skip
        self._jobs: deque[Callable[[], None]] = deque()  # turns, and what must follow them
        self._weighing: object = None  # the turn's words, while they are being understood
        self._guesses = 0  # at pauses, that are still being understood
        self._decided_blocks = 0
        self._is_left_to_engine = True
        self._has_cut = False  # the utterance under way has cut fixed words short
        self._chat: Weighed | None = None
        self._is_chat_a_line = True

    @property
    def has_floor(self) -> bool:
        """While true, the engine must play nothing."""
        is_acting = self._router.is_busy or self._context.toolbox.approvals.is_waiting
        return is_acting or self._speaker.current is not None

    @property
    def is_deciding(self) -> bool:
        """The latest speech may be a request, so an answer to it must not be played yet."""
        captions = self._captions
        is_open = captions.talking or captions.transcribing or self._weighing is not None
        is_late = captions.now_s - captions.voiced_s > _LONGEST_DECISION_S
        is_new = captions.voiced_blocks > self._decided_blocks
        return bool(self.recogniser) and is_open and is_new and not is_late

    @property
    def activity(self) -> Activity:
        if self._speaker.current:
            return "speaking"
        return "thinking" if self._router.working else "listening"

    @property
    def working(self) -> bool:
        is_reading = self._captions.transcribing or self._weighing is not None or self._guesses
        return bool(is_reading) or self.activity != "listening"

    @property
    def expects_more(self) -> bool:
        has_news = self._announcements and not self._context.toolbox.approvals.is_waiting
        return self._captions.talking or bool(has_news)

    def hear(self, frame: Frame) -> bool:
        """Returns whether the frame holds the user's voice."""
        return self._captions.hear(frame)

    def say(self, text: str) -> None:
        self._in_order(partial(self._begin_turn, text, None, self._captions.now_s))

    def announce(self, announcement: Announcement) -> None:
        self._announcements.add(announcement, self._now_s)

    def tick(self) -> None:
        if not (self._captions.talking or self.is_deciding):
            self._announce_next()
        self._speaker.tick(self._captions.now_s)

    def stop(self) -> None:
        self._router.stop()
        self._speaker.cut()

    def history_changed(self) -> None:
        self._captions.forget()
        self._router.forget()
        self._jobs.clear()
        self._weighing = self._chat = None
        self._is_left_to_engine, self._has_cut = True, False

    def close(self) -> None:
        self._router.close()

    # For a model that speaks unasked

    @property
    def silences_the_model(self) -> bool:
        """Once a request was served, the model stays silent until it is spoken to."""
        may_speak = self._is_left_to_engine or self.is_deciding or self._captions.is_failing
        return self.has_floor or not may_speak

    @property
    def is_user_talking(self) -> bool:
        return self._captions.talking

    def after_turns(self, action: Callable[[], None]) -> None:
        """Run `action` once the utterances that have ended have their lines."""
        self._captions.after_transcripts(partial(self._in_order, action))

    def model_sounds(self, reply: str) -> None:
        """So that its echo is not taken for a request."""
        if self._context.live:
            self._speaker.echo.follow(reply, self._captions.now_s)

    def let_the_model_speak(self) -> None:
        """Though it has not been spoken to, as for `Engine.retry`."""
        self._is_left_to_engine = True

    def watch_claims(self) -> ClaimWatch:
        request = self._chat.request if self._chat else None
        return ClaimWatch(self._context, request, self._is_chat_a_line, has_failed=False)

    def correct_claim(self, health_topic: str, is_a_look: bool) -> None:
        self._is_left_to_engine = False
        not_done = tr_in(LANGUAGE, "cascade.not_checked" if is_a_look else "cascade.not_done")
        self._speak(referral(health_topic, LANGUAGE) if health_topic else not_done, LANGUAGE)

    # Outcomes, questions and rings, in the cascade's voice

    def _speak(self, text: str, language: Language) -> None:
        self._speaker.say(Speech(self._context, self._voice, language).end(text))

    def _announce_next(self) -> None:
        context, is_asking = self._context, self._context.toolbox.approvals.is_waiting
        moment = Moment.REPLY if self._engine.activity == "speaking" else Moment.GAP
        moment = Moment.FIXED if self._speaker.current else moment
        act, said = self._announcements.decide(moment, is_asking, self._now_s)
        if act is Act.CHIME:
            play_chime(context.player)
        elif act is Act.TAKE_OVER:
            self._engine.stop()
        for announcement in said:
            self._speaker.say(Speech.announcing(context, self._voice, announcement))

    # The user's words

    @property
    def _now_s(self) -> float:
        return self._captions.now_s if self._context.hears else time.monotonic()

    def _is_echo(self, words: str, began_s: float) -> bool:
        is_try = self._context.toolbox.approvals.is_waiting and names_a_word(words)
        return self._speaker.echo.is_echo(words, began_s) and not is_try

    def _captioned(self, words: str) -> None:
        """Words cut fixed ones short, unless they may be the answer to a question."""
        is_meant = not (is_backchannel(words) or self._is_echo(words, self._captions.began_s))
        if is_meant and not self._context.toolbox.approvals.is_waiting and self._speaker.current:
            self._engine.barge_ins += 1
            self._has_cut = True
            self._speaker.cut()

    def _paused(self, words: str) -> None:
        """The model's answer need not wait for the end of a turn that is plainly chat."""
        voiced_blocks = self._captions.voiced_blocks

        def weighed(found: Weighed) -> None:
            self._guesses -= 1
            if not (found.is_request or self.has_floor or self._context.toolbox.dismisses(words)):
                self._decided_blocks = max(self._decided_blocks, voiced_blocks)
                self._is_left_to_engine, self._chat, self._is_chat_a_line = True, found, False

        if not words or self._is_echo(words, self._captions.began_s):
            self._decided_blocks = voiced_blocks
        elif self.has_floor or self._has_cut:
            self._captioned(words)
        else:
            self._guesses += 1
            self._router.weigh(words, weighed)

    def _utterance_ended(self) -> TakeWords:
        captions = self._captions
        began_at, began_s, ended_s = captions.began_at, captions.began_s, captions.voiced_s

        def take(words: str) -> None:
            captions.echo.settle(was_echo := self._is_echo(words, began_s))
            if not was_echo:
                self._in_order(partial(self._begin_turn, words, began_at, ended_s))

        return take

    def _in_order(self, job: Callable[[], None]) -> None:
        self._jobs.append(job)
        self._run_jobs()

    def _run_jobs(self) -> None:
        while self._jobs and self._weighing is None:
            self._jobs.popleft()()

    def _begin_turn(self, words: str, began_at: float | None, ended_s: float) -> None:
        toolbox = self._context.toolbox
        had_floor, self._has_cut = self.has_floor or self._has_cut, False
        is_to_stop = toolbox.dismisses(words) or (had_floor and is_stop(words))
        if is_to_stop and not toolbox.approvals.is_waiting:
            self._engine.stop()
            toolbox.dismiss()
        elif not self._router.answer(words, began_at):
            self._weighing = mark = object()
            self._router.weigh(words, partial(self._weighed, mark, began_at is None, ended_s))
            return
        self._context.emit(self._context.conversation.add_user(words, LANGUAGE, aside=True))
        self._taken(words, True, ended_s)

    def _weighed(self, mark: object, is_typed: bool, ended_s: float, found: Weighed) -> None:
        if mark is not self._weighing:
            return
        self._weighing = None
        if is_typed and "typed_text" not in self._engine.capabilities.features:
            found = self._router.for_a_deaf_model(found)
        if found.is_request or not (self.has_floor and is_backchannel(found.words)):
            later, self._jobs = self._jobs, deque()  # a reply that is cut was said before this
            if found.is_request or self.has_floor:
                self._engine.stop()
            self._jobs = later
            self._context.emit(self._router.take(found))
            self._chat, self._is_chat_a_line = None if found.is_request else found, True
            self._taken(found.words, found.is_request, ended_s)
        self._run_jobs()

    def _taken(self, words: str, is_served: bool, ended_s: float) -> None:
        self._is_left_to_engine = not is_served
        self._on_turn(UserTurn(words, is_served, self._captions.now_s - ended_s))

    def _open_models(self) -> tuple[Voice | None, Recogniser | None]:
        context = self._context
        settings = replace(context.settings, model="", voice="")  # those are the engine's own
        opened = cache(partial(open_voice, settings, context.emit))
        voice = recogniser = None
        try:
            voice = opened() if context.player else None
        except SoniaError as error:
            context.emit(Notice("warning", tr("aide.no_voice", cause=error)))
        try:
            recogniser = open_recogniser(settings, context.emit, opened) if context.hears else None
        except SoniaError as error:
            context.emit(Notice("warning", tr("aide.no_captions", cause=error)))
        return voice, recogniser
