"""Turns microphone frames into an utterance: its captions, its transcript and its end."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr, tr_in
from sonia_tui.engines.audio.ports import AUDIBLE, Audio, rms
from sonia_tui.engines.background import LatestOnly
from sonia_tui.engines.cascade.hearing import Hearing
from sonia_tui.engines.cascade.lead_in import LeadIn
from sonia_tui.engines.cascade.parts import Parts
from sonia_tui.engines.cascade.wording_verdict import is_foreign_scrap, verdict_on
from sonia_tui.engines.contract import EngineContext, Frame
from sonia_tui.engines.events import Notice
from sonia_tui.engines.hearing.captioner import Captioner
from sonia_tui.engines.hearing.echo_guard import LevelGuard
from sonia_tui.engines.hearing.expectations import expected_by, last_language, without_name
from sonia_tui.engines.hearing.fading import Fading
from sonia_tui.engines.hearing.floor import Floor
from sonia_tui.engines.hearing.holding import before_over
from sonia_tui.engines.hearing.name.spotter import IsEcho, Spotter, Summons
from sonia_tui.engines.hearing.phrases import is_stop, spoken_words
from sonia_tui.engines.hearing.second_hearing import surer
from sonia_tui.engines.hearing.startle import Startle
from sonia_tui.engines.hearing.turn_taking import (
    FRAME_MS,
    LEAST_PAUSE_MS,
    ONSET_MS,
    WEIGH_SOUND_MS,
    Evidence,
    Step,
    TurnTaker,
    Verdict,
    judge_sound,
    judge_words,
)
from sonia_tui.engines.hearing.voice_activity import VoiceActivity
from sonia_tui.engines.llm.judges import turn_is_over
from sonia_tui.engines.speaking.announcer import report
from sonia_tui.engines.speaking.stopwatch import Stopwatch
from sonia_tui.engines.speech.contract import Heard, Recogniser
from sonia_tui.engines.speech.language import language_of
from sonia_tui.engines.speech.recognisers.expecting import begin
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import Request
from sonia_tui.tools.reading.saying import spoken_duration

FRAME_S = FRAME_MS / 1000
PRE_ROLL_FRAMES = 20
FIRST_CAPTION_FRAMES = 8
CAPTION_FRAMES = 12
CAPTIONS_GIVE_WAY_AT = 5  # frames waiting
_HURRIED_FRAMES = 320  # in longer speech, a transcript at each dip in level would fill the cores
_TOO_LATE_MS = 600  # for Smart Turn to end a likely turn any sooner
_LISTENS_AGAIN_MS = 224  # by when a soft ending is over


class Listener:
    def __init__(
        self, context: EngineContext, parts: Parts, changed: Callable[[], None],
        floor: Floor, is_echo: IsEcho,
    ) -> None:  # fmt: skip
        """`changed` is called when an utterance begins or goes on, and when its words change."""
        self.now_s = 0.0
        self.hearing: Hearing | None = None
        self.turns = TurnTaker()
        self._context, self._parts, self._changed = context, parts, changed
        self._floor = floor
        self.spotter = Spotter(context, floor, self._local, self._summoned, self._passed, is_echo)
        self._voice = VoiceActivity()
        self._echo = LevelGuard(cancelled=context.settings.aec)
        self._startle, self._fading = Startle(), Fading()
        self._lead_in = LeadIn(PRE_ROLL_FRAMES + ONSET_MS // FRAME_MS)
        self._captions = Captioner(context.post, CAPTION_FRAMES)
        self._transcripts = LatestOnly("transcript", context.post, self._failed)
        self._sounds = LatestOnly("smart turn", context.post, self._failed)
        self._judge = LatestOnly("turn judge", context.post, self._failed)

    @property
    def working(self) -> bool:
        threads = (self._captions, self._transcripts, self._sounds, self._judge)
        return self.spotter.working or any(each.busy for each in threads)

    @property
    def is_over(self) -> bool:
        if not self.hearing or not self.hearing.heard:
            return False
        held_open = self._context.live and self._context.settings.listen_mode == "push-to-talk"
        has_waited = self.turns.silence_ms >= LEAST_PAUSE_MS[self._context.settings.patience]
        return self.hearing.closed or (self.turns.is_over and has_waited and not held_open)

    @property
    def spoken_s(self) -> float:
        began_s = self.hearing.began_s if self.hearing else self.now_s
        return self.now_s - began_s - self.turns.silence_ms / 1000

    def hear(self, frame: Frame) -> None:
        self.now_s += (1 + frame.skipped) * FRAME_S
        hearing = self.hearing
        if hearing and hearing.closed:
            self._lead_in.push(frame.samples, 0.0)
            return
        if hearing:
            hearing.frames.append(frame.samples)
            hearing.has_gap |= frame.skipped > 0
        probability, level = self._voice.probability(frame.samples), rms(frame.samples)
        if is_echo := self._echo.explains(level, frame.playback, self.turns.speaking):
            probability = 0.0
        self._lead_in.push(frame.samples, probability if frame.playback < AUDIBLE else 0.0)
        if not hearing:
            self._startle.frame(level, frame.playback >= AUDIBLE and not is_echo)
            self._floor.startled(self._startle.holds)
        is_hurried = hearing and hearing.guesses_freely and len(hearing.frames) < _HURRIED_FRAMES
        self._fading.frame(level, hearing is not None)
        if is_hurried and self._fading.has_died_away:
            probability = 0.0
        for step in self.turns.frame(probability):
            self._take(step, frame)
        if hearing:
            self._keep_up(hearing, frame)
        elif not self.hearing and (self._floor.needs_name or self._floor.has_speech):
            is_voiced = self.turns.speaking and not self.turns.silence_ms
            self.spotter.hear(frame.samples, is_voiced, self.now_s)

    def finish(self, was_a_turn: bool, was_echo: bool = False) -> None:
        if hearing := self.hearing:
            hearing.pause.cancel()
            if was_a_turn and hearing.heard:
                self._parts.second_hearing.turn_taken(hearing.heard)
            was_used = was_a_turn or was_echo or hearing.is_named or is_stop(hearing.words)
            if was_used:  # what came since may be the next one's
                since_s = self.now_s - hearing.transcribed_s
                self._lead_in.keep_last(0 if was_echo else round(since_s / FRAME_S))
        self.hearing = None
        self.spotter.forget()
        self._floor.speech_ended()
        self.turns.reset(was_a_turn)
        self._echo.settle(was_echo)

    def close_utterance(self, waiting: int = 0) -> None:
        """It ends here, whatever it sounds like."""
        if (hearing := self.hearing) and not hearing.closed:
            hearing.closed = True
            if not self.turns.paused:
                self._transcribe(hearing, waiting)
            self._listen_again_if_due(hearing)

    def use_free_core(self) -> None:
        """Smart Turn would slow the transcript or the model's first words, but not the voice."""
        if self.hearing and (weigh := self.hearing.after_transcript):
            self.hearing.after_transcript = None
            if self.turns.silence_ms < _TOO_LATE_MS or not self.turns.evidence.is_likely:
                weigh()

    def _take(self, step: Step, frame: Frame) -> None:
        if not (hearing := self.hearing):
            if step is Step.BEGIN:
                self._speech_began(frame)
        elif step is Step.RESUME:
            hearing.pause.cancel()
            if hearing.second_recognition:
                hearing.second_recognition.make_way()
            hearing.listen_again = None
            hearing.heard, hearing.pause, hearing.after_transcript = None, Cancellation(), None
            self._changed()
        elif step is Step.TRANSCRIBE:
            self._transcribe(hearing, frame.waiting)
        elif step is Step.WEIGH_SOUND:
            self._weigh_sound(hearing)
        elif step is Step.ASK_JUDGE:
            self._ask_judge(hearing)

    def _local(self) -> Recogniser | None:
        return None if self._context.settings.asr_url else self._parts.recogniser

    def _speech_began(self, frame: Frame) -> None:
        if not self._parts.recogniser:
            self.turns.reset(was_a_turn=False)
            return
        self._startle.was_speech()
        began_s = self.now_s - ONSET_MS / 1000
        self._floor.speech_began(began_s)
        if self._floor.is_for_her:
            self.spotter.forget()
            frames = self._lead_in.frames()
            earlier_s = max(0, len(frames) - self._lead_in.usual) * FRAME_S
            self._begin(frames, began_s - earlier_s, frame.waiting)
            self._changed()

    def _summoned(self, summons: Summons) -> None:
        self.turns.evidence = Evidence()
        hearing = self._begin(summons.frames, summons.began_s - ONSET_MS / 1000, 0, summons.words)
        if summons.stream and self._local():
            hearing.recognition = summons.stream
        hearing.was_called, hearing.called_for, hearing.words = True, summons.words, summons.words
        self._changed()
        if self.turns.paused:
            self._transcribe(hearing, 0)
        if self.turns.silence_ms >= WEIGH_SOUND_MS:
            self._weigh_sound(hearing)

    def _passed(self) -> None:
        """Overheard talk has ended, and none of it may lead in to what is said next."""
        self._lead_in.keep_last(self.turns.silence_ms // FRAME_MS)
        self.turns.reset(was_a_turn=False)
        self._echo.settle(was_echo=False)

    def _begin(self, frames: list[Audio], began_s: float, waiting: int, draft: str = "") -> Hearing:
        recogniser, language = self._parts.recogniser, self._context.settings.language
        assert recogniser
        expected = replace(expected_by(self._context), draft=draft)
        # A recording waits for each reply, so nothing in it begins before a question is over.
        lag = self.now_s - began_s + waiting * FRAME_S if self._context.live else 0.0
        self.hearing = Hearing(
            frames,
            len(frames) + FIRST_CAPTION_FRAMES,
            begin(recogniser, language, expected),
            recogniser.guesses_freely,
            began_s=began_s,
            began_at=time.monotonic() - lag,
        )
        return self.hearing

    def _keep_up(self, hearing: Hearing, frame: Frame) -> None:
        mode = self._context.settings.listen_mode
        if too_long := len(hearing.frames) * FRAME_S >= limits.UTTERANCE_SECONDS:
            self._tell_of_limit()
        if too_long or (frame.muted and mode == "push-to-talk"):
            self.close_utterance(frame.waiting)
        self._listen_again_if_due(hearing)
        has_time = not (self.working or hearing.closed) and frame.waiting < CAPTIONS_GIVE_WAY_AT
        if has_time and not self.turns.paused:
            self._caption(hearing)

    def _tell_of_limit(self) -> None:
        language, seconds = last_language(self._context), limits.UTTERANCE_SECONDS
        self._context.emit(Notice("warning", tr("cascade.utterance_too_long", seconds=seconds)))
        text = tr_in(language, "cascade.spoke_too_long", length=spoken_duration(seconds, language))
        self._context.toolbox.announce(report(text, language))

    def _caption(self, hearing: Hearing) -> None:
        def caption(audio: Audio) -> Request:
            words = hearing.recognition.caption(audio)
            return self._understood(hearing, words, language_of(words, "en"))

        def done(request: Request) -> None:
            if request.words and hearing is self.hearing and not hearing.heard:
                hearing.words, hearing.request = request.words, request
                self._changed()

        self._captions.offer(hearing, caption, done)

    def _transcribe(self, hearing: Hearing, waiting: int) -> None:
        ago = self.turns.silence_ms / 1000 + waiting * FRAME_S
        hearing.stopwatch = Stopwatch(time.monotonic() - ago)
        hearing.stopwatch.mark("end_of_turn")
        hearing.caption_due = len(hearing.frames) + CAPTION_FRAMES
        self._submit(hearing, hearing.recognition.transcribe, None)

    def _submit(
        self, hearing: Hearing, recognise: Callable[[Audio], Heard], first: Heard | None
    ) -> None:
        def transcribe() -> tuple[Heard, Request, Verdict]:
            heard = recognise(audio)
            if first and spoken_words(heard.text) in ([], spoken_words(first.text)):
                heard = first  # or the silence after it would pass for a full stop
            request = self._understood(hearing, heard.text, heard.language)
            is_asked = self._context.settings.patience == "over"
            if is_asked and before_over(heard.text, heard.language) is not None:
                return heard, request, Verdict.PLAIN
            return heard, request, verdict_on(heard, request, toolbox, has_smart_turn, usual)

        def done(result: tuple[Heard, Request, Verdict]) -> None:
            heard, request, verdict = result
            if hearing is not self.hearing:
                return
            hearing.words, hearing.request = request.words or hearing.words, request
            if not pause.cancelled:
                hearing.listen_again = (
                    None if first else self._second_listening(hearing, heard, is_early)
                )
                if hearing.listen_again:
                    self._listen_again_if_due(hearing)
                else:
                    self._accept(hearing, heard, request.words, verdict)
            self._changed()

        audio, pause, hearing.transcribed_s = hearing.sound(), hearing.pause, self.now_s
        is_early = self.turns.paused and self.turns.silence_ms < _LISTENS_AGAIN_MS
        has_smart_turn = self._parts.smart_turn is not None
        toolbox, usual = self._context.toolbox, last_language(self._context)
        hearing.recognition.make_way()
        self._transcripts.submit(transcribe, done)

    def _second_listening(
        self, hearing: Hearing, first: Heard, is_early: bool
    ) -> Callable[[], None] | None:
        def by_the_larger(audio: Audio) -> Heard:
            if not hearing.second_recognition and (larger := second.wait()):
                expected = replace(expected_by(self._context), draft=first.text)
                language = self._context.settings.language  # the first may have mistaken it
                hearing.second_recognition = begin(larger, language, expected)
            recognition = hearing.second_recognition
            return surer(first, recognition.transcribe(audio)) if recognition else first

        recogniser, second = self._parts.recogniser, self._parts.second_hearing
        if hearing.is_command or not recogniser:
            return None
        is_scrap = is_foreign_scrap(first, last_language(self._context))
        if not is_scrap and second.is_for(recogniser.name, first):
            return partial(self._submit, hearing, by_the_larger, first)
        # Words that seem unfinished are waited on anyway, and may have lost a soft ending.
        is_open = judge_words(first.text, first.closure, first.language) is not Verdict.FINISHED
        if is_early and is_open and first.closure is not None:
            return partial(self._submit, hearing, hearing.recognition.transcribe, first)
        return None

    def _listen_again_if_due(self, hearing: Hearing) -> None:
        if hearing.listen_again and (hearing.closed or self.turns.silence_ms >= _LISTENS_AGAIN_MS):
            again, hearing.listen_again = hearing.listen_again, None
            again()

    def _accept(self, hearing: Hearing, heard: Heard, words: str, verdict: Verdict) -> None:
        hearing.stopwatch.mark("recognition")
        evidence = self.turns.evidence
        evidence.words = verdict
        if verdict is Verdict.PLAIN and evidence.sound is Verdict.PENDING:
            evidence.sound, hearing.after_transcript = Verdict.UNSURE, None
        hearing.heard, hearing.words = replace(heard, text=hearing.marked(words)), words
        hearing.is_named = words != heard.text

    def _understood(self, hearing: Hearing, words: str, language: Language) -> Request:
        words = without_name(self._context, words, language, hearing.was_called, hearing.called_for)
        return replace(self._context.toolbox.glance(words, language), words=words)

    def _weigh_sound(self, hearing: Hearing) -> None:
        def done(probability: float) -> None:
            evidence.sound = judge_sound(probability)

        audio, evidence = hearing.sound(), self.turns.evidence
        if not (smart_turn := self._parts.smart_turn) or evidence.sound is Verdict.UNSURE:
            evidence.sound = Verdict.UNSURE
            return
        weigh = partial(self._sounds.submit, lambda: smart_turn.finished(audio), done)
        if hearing.is_command or (self._context.settings.asr_url and not hearing.heard):
            weigh()
        else:
            hearing.after_transcript = weigh

    def _ask_judge(self, hearing: Hearing) -> None:
        def done(finished: bool | None) -> None:
            evidence.judge = Verdict.of(finished)

        words, pause, evidence = hearing.words, hearing.pause, self.turns.evidence
        # No model may read an approval's word.
        if (model := self._parts.model) and not self._context.toolbox.approvals.is_waiting:
            self._judge.submit(lambda: turn_is_over(model, words, pause), done)
        else:
            done(None)

    def _failed(self, error: SoniaError) -> None:
        self._context.emit(Notice("error", str(error)))
        self.finish(was_a_turn=False)
        self._changed()
