"""When a turn begins and ends. Pure: its clock is the count of frames that it is given."""

from dataclasses import dataclass
from enum import Enum, auto

from sonia_tui.config.languages import Language
from sonia_tui.engines.hearing.pause_habit import LONG_PAUSE_MS, PauseHabit
from sonia_tui.engines.hearing.phrases import reads_finished

FRAME_MS = 32
SPEECH_STARTS = 0.5
SPEECH_ENDS = 0.35
ONSET_MS = 96
RESUMPTION_MS = 64
TRANSCRIBE_MS = 64  # recognition starts early, and is thrown away if the speaker goes on
WEIGH_SOUND_MS = 160  # so that the verdict is in when the short pause ends
HESITATION_MS = 1250
LONGEST_PAUSE_MS = 2500
LEAST_PAUSE_MS = {"normal": 0, "patient": 1250, "very-patient": 2500, "over": 0}  # by `patience`
CLOSED = 0.9


class Step(Enum):
    BEGIN = auto()
    TRANSCRIBE = auto()
    WEIGH_SOUND = auto()
    ASK_JUDGE = auto()
    RESUME = auto()


class Verdict(Enum):
    PENDING = auto()
    FINISHED = auto()
    UNFINISHED = auto()
    LIKELY = auto()  # finished, but not surely enough to hurry
    DOUBTFUL = auto()
    UNSURE = auto()  # no opinion, as when there is nothing to ask
    CERTAIN = auto()  # of words: finished, unless the sound plainly says otherwise
    PLAIN = auto()  # of words: finished, however they sound

    @classmethod
    def of(cls, finished: bool | None) -> "Verdict":
        return {True: cls.FINISHED, False: cls.UNFINISHED, None: cls.UNSURE}[finished]


@dataclass
class Evidence:
    """What is known about the current pause."""

    words: Verdict = Verdict.PENDING
    sound: Verdict = Verdict.PENDING
    judge: Verdict = Verdict.PENDING

    @property
    def is_clear(self) -> bool:
        if self.words is Verdict.PLAIN:
            return True
        if self.words is Verdict.CERTAIN:
            return self.sound not in (Verdict.PENDING, Verdict.UNFINISHED)
        both = (self.words, self.sound)
        return Verdict.FINISHED in both and set(both) <= {Verdict.FINISHED, Verdict.UNSURE}

    @property
    def is_likely(self) -> bool:
        if self.words is Verdict.LIKELY:
            return self.sound is not Verdict.UNFINISHED
        if self.words is Verdict.FINISHED:
            return self.sound in (Verdict.LIKELY, Verdict.PENDING)
        return self.words is Verdict.CERTAIN or (
            self.words is Verdict.UNSURE and self.sound is Verdict.LIKELY
        )


def judge_sound(probability: float) -> Verdict:
    """`probability` is Smart Turn's. The surer it is, the sooner the turn ends."""
    grades = ((0.9, Verdict.FINISHED), (0.5, Verdict.LIKELY), (0.1, Verdict.DOUBTFUL))
    return next((verdict for least, verdict in grades if probability >= least), Verdict.UNFINISHED)


def judge_words(text: str, closure: float | None, language: Language = "") -> Verdict:
    """`closure` is the recogniser's own probability that the sentence ends there."""
    finished = reads_finished(text, language)
    if closure is None or finished is False:
        return Verdict.of(finished)
    return Verdict.FINISHED if closure >= CLOSED else Verdict.DOUBTFUL


class TurnTaker:
    def __init__(self) -> None:
        self.speaking = False  # from the turn's first sound until `reset`
        self.silence_ms = 0
        self.evidence = Evidence()
        self.habit = PauseHabit()
        self._voiced_ms = self._spoken_ms = 0
        self._asked_judge = False

    @property
    def paused(self) -> bool:
        return self.silence_ms >= TRANSCRIBE_MS

    @property
    def is_likely_over(self) -> bool:
        """Likely enough to start on a reply."""
        closed = (Verdict.PLAIN, Verdict.CERTAIN, Verdict.FINISHED, Verdict.LIKELY)
        return self.evidence.words in closed or self.silence_ms >= LONG_PAUSE_MS / 2

    @property
    def is_over(self) -> bool:
        evidence = self.evidence
        if not self.paused or self._voiced_ms or evidence.words is Verdict.PENDING:
            return False
        if evidence.words is Verdict.PLAIN or (evidence.is_clear and not self.habit.is_hesitant):
            return self.silence_ms >= self.habit.short_pause_ms
        if evidence.is_clear or evidence.is_likely:
            return self.silence_ms >= self.habit.middle_pause_ms
        if self.silence_ms >= LONGEST_PAUSE_MS or evidence.judge is Verdict.FINISHED:
            return True
        if evidence.judge is not Verdict.UNSURE or evidence.words is Verdict.UNFINISHED:
            return False
        return evidence.sound is not Verdict.UNFINISHED or self.silence_ms >= HESITATION_MS

    def frame(self, probability: float) -> list[Step]:
        in_speech = self.speaking and not self.paused
        voiced = probability >= (SPEECH_ENDS if in_speech else SPEECH_STARTS)
        self._voiced_ms = self._voiced_ms + FRAME_MS if voiced else 0
        if not self.speaking:
            self.speaking = self._voiced_ms >= ONSET_MS
            return [Step.BEGIN] if self.speaking else []
        if voiced and in_speech:
            self.silence_ms, self._spoken_ms = 0, self._spoken_ms + FRAME_MS
            return []
        if self._voiced_ms >= RESUMPTION_MS:
            self.habit.went_on(self.silence_ms, self.evidence.is_clear)
            self._forget_pause()
            return [Step.RESUME]
        return self._wait()

    def reset(self, was_a_turn: bool) -> None:
        self.habit.speech_ended(self._spoken_ms, was_a_turn)
        self.speaking, self._voiced_ms, self._spoken_ms = False, 0, 0
        self._forget_pause()

    def _wait(self) -> list[Step]:
        before, self.silence_ms = self.silence_ms, self.silence_ms + FRAME_MS
        marks = {Step.TRANSCRIBE: TRANSCRIBE_MS, Step.WEIGH_SOUND: WEIGH_SOUND_MS}
        steps = [step for step, mark in marks.items() if before < mark <= self.silence_ms]
        undecided = self.evidence.words is not Verdict.PENDING and not self.evidence.is_clear
        if self.silence_ms >= LONG_PAUSE_MS and undecided and not self._asked_judge:
            self._asked_judge = True
            steps.append(Step.ASK_JUDGE)
        return steps

    def _forget_pause(self) -> None:
        self.silence_ms, self.evidence, self._asked_judge = 0, Evidence(), False
