"""Who may speak. Pure: what happened and the time go in; a state, and what to do, come out.

docs/architecture.md shows `TRANSITIONS` as a table.
"""

import math
from dataclasses import dataclass
from enum import Enum, auto

from sonia_tui.engines.events import Activity
from sonia_tui.engines.hearing.phrases import is_backchannel, is_filler, is_stop, spoken_words

FALSE_ALARM_MS = 320  # of silence, after which a paused reply goes on
COMMIT_BY_MS = 800  # of silence, if the reply is not ready sooner
SAME_TURN_PAUSE_S = 1.2
SAME_TURN_HEARD_S = 0.7
LONGEST_ECHO_S = 0.4  # playback pauses at once, so its echo dies, whatever words it is taken for
SURE_CAPTION_S = 0.8  # a caption of half a word is too often three wrong ones
WINDOW_S = 8.0  # in which speech needs no name
# Each reply opens a window, so without a limit she would join a meeting for good.
UNNAMED_CHATS, UNNAMED_CHATS_AMID_TALK = 4, 1
AMID_TALK_S = 30.0
WORDS_THAT_INTERRUPT = 3


class Phase(Enum):
    ASLEEP = auto()  # nobody speaks, and speech needs her name
    LISTENING = auto()  # nobody speaks, and speech is for her
    OVERHEARING = auto()  # somebody speaks, and has not called her
    HEARING = auto()  # the user speaks to her
    DECIDING = auto()  # the user has paused, and the words are in
    THINKING = auto()  # she has the floor, but no sound yet
    SPEAKING = auto()
    STARTLED = auto()  # she holds back at a sound that may be speech
    YIELDED = auto()  # she holds back until the words show what they are
    TALKING_OVER = auto()  # she goes on over talk that is not for her


class Cue(Enum):
    SOUND = auto()
    SPEECH = auto()
    CALL = auto()  # her name, or words that need none
    ASIDE = auto()  # the words so far are not for her
    PAUSE = auto()
    RESUME = auto()
    QUIET = auto()  # the sound or speech is over, as a turn or as nothing
    THINK = auto()
    SPEAK = auto()
    DONE = auto()  # she has nothing to say, or was cut off
    SLEEP = auto()
    WAKE = auto()


_P, _C = Phase, Cue
TRANSITIONS: dict[Phase, dict[Cue, Phase]] = {
    _P.ASLEEP: {
        _C.SPEECH: _P.OVERHEARING, _C.THINK: _P.THINKING, _C.SPEAK: _P.SPEAKING,
        _C.WAKE: _P.LISTENING,
    },
    _P.LISTENING: {
        _C.SPEECH: _P.HEARING, _C.THINK: _P.THINKING, _C.SPEAK: _P.SPEAKING, _C.SLEEP: _P.ASLEEP,
    },
    _P.OVERHEARING: {
        _C.CALL: _P.HEARING, _C.QUIET: _P.ASLEEP, _C.THINK: _P.TALKING_OVER,
        _C.SPEAK: _P.TALKING_OVER,
    },
    _P.HEARING: {
        _C.PAUSE: _P.DECIDING, _C.QUIET: _P.LISTENING, _C.THINK: _P.YIELDED, _C.SPEAK: _P.YIELDED,
    },
    _P.DECIDING: {
        _C.RESUME: _P.HEARING, _C.QUIET: _P.LISTENING, _C.THINK: _P.YIELDED, _C.SPEAK: _P.YIELDED,
    },
    _P.THINKING: {_C.SPEECH: _P.YIELDED, _C.SPEAK: _P.SPEAKING, _C.DONE: _P.LISTENING},
    _P.SPEAKING: {
        _C.SOUND: _P.STARTLED, _C.SPEECH: _P.YIELDED, _C.THINK: _P.THINKING, _C.DONE: _P.LISTENING,
    },
    _P.STARTLED: {
        _C.SPEECH: _P.YIELDED, _C.QUIET: _P.SPEAKING, _C.THINK: _P.THINKING, _C.DONE: _P.LISTENING,
    },
    _P.YIELDED: {_C.ASIDE: _P.TALKING_OVER, _C.QUIET: _P.SPEAKING, _C.DONE: _P.HEARING},
    _P.TALKING_OVER: {_C.CALL: _P.YIELDED, _C.QUIET: _P.SPEAKING, _C.DONE: _P.OVERHEARING},
}  # fmt: skip
_WITH_SPEECH = (_P.OVERHEARING, _P.HEARING, _P.DECIDING, _P.YIELDED, _P.TALKING_OVER)


class Act(Enum):
    NOTHING = auto()
    CUT_QUESTION = auto()  # these words are its answer, or drop it
    SILENCE = auto()  # the reply ends, and nothing is to be answered
    REJOIN = auto()  # the last turn was not over, so its reply is forgotten
    INTERRUPT = auto()
    DROP = auto()  # the utterance is no turn
    DISMISS = auto()  # the same, and what rang or was cut short is not to come back
    HAIL = auto()  # the same, and it was her name alone
    PREPARE = auto()  # start on the reply, in silence
    COMMIT = auto()


@dataclass(frozen=True)
class Hers:
    """What she has under way."""

    wants_floor: bool = False
    has_sounded: bool = False
    is_reply: bool = False  # with its tools and questions; not a ring or a report
    is_asking: bool = False  # an approval waits


@dataclass(frozen=True)
class Words:
    """A caption, or at a pause the transcript."""

    text: str
    is_final: bool
    spoken_s: float
    heard_s: float = 0.0  # of what she is saying
    is_echo: bool = False
    is_served: bool = False  # with no model
    ends_ring: bool = False
    is_named: bool = False  # her name was taken out of them


@dataclass(frozen=True)
class Pause:
    silence_ms: int
    is_likely_over: bool = False
    is_over: bool = False
    is_closed: bool = False  # by a key or the limit
    is_reply_ready: bool = False


class Overlap(Enum):
    """What to make of words that the user says over a reply."""

    RESUME = auto()  # echo, a cough or a backchannel
    SILENCE = auto()  # "stop": the reply ends, and nothing is to be answered
    INTERRUPT = auto()  # the reply ends, and this is the next turn


def judge_overlap(text: str, is_echo: bool, is_wanted: bool) -> Overlap:
    """`is_wanted` marks words that count however few: a command, or the rest of a question."""
    if is_stop(text) and (not is_echo or len(spoken_words(text)) == 1):
        return Overlap.SILENCE
    if is_echo or is_backchannel(text):
        return Overlap.RESUME
    if is_wanted or len(spoken_words(text)) >= WORDS_THAT_INTERRUPT:
        return Overlap.INTERRUPT
    return Overlap.RESUME


class Floor:
    def __init__(self, needs_name: bool = False) -> None:
        self.needs_name = needs_name
        self.phase = Phase.ASLEEP if needs_name else Phase.LISTENING
        self._now = 0.0
        self.hers = Hers()
        self._words = Words("", False, 0.0)
        self._is_for_her = self.was_called = self._has_silenced = False
        self._gap_s = math.inf  # between the last turn and this speech
        self._turn_ended_s = self._overheard_s = self._window_ends_s = -math.inf
        self._unnamed_chats = 0
        self._may_open_window = True

    @property
    def holds_back(self) -> bool:
        """Whether her sound must wait."""
        return self.phase in (Phase.HEARING, Phase.DECIDING, Phase.STARTLED, Phase.YIELDED)

    @property
    def has_speech(self) -> bool:
        return self.phase in _WITH_SPEECH

    @property
    def is_for_her(self) -> bool:
        """Whether the speech under way may be shown, kept and answered."""
        return self.has_speech and self._is_for_her

    @property
    def is_asleep(self) -> bool:
        is_in_exchange = self.hers.is_reply and (self.hers.wants_floor or not self.hers.is_asking)
        return not (self._is_awake or self.is_for_her or is_in_exchange)

    @property
    def activity(self) -> Activity:
        if self.hers.has_sounded:
            return "paused" if self.holds_back else "speaking"
        is_busy = self.hers.wants_floor or (self.hers.is_reply and not self.hers.is_asking)
        return "thinking" if is_busy else "listening"

    def advance(self, now: float, hers: Hers) -> None:
        before, self.hers, self._now = self.hers, hers, now
        has_asked = before.has_sounded and hers.is_asking and not hers.wants_floor
        if has_asked or (before.is_reply and not hers.is_reply and self._may_open_window):
            self._open_window()
        self._may_open_window |= not hers.is_reply
        self._settle()

    def set_mode(self, needs_name: bool) -> None:
        if needs_name and not self.needs_name:
            self.doze()
        self.needs_name = needs_name
        self._settle()

    def doze(self) -> None:
        """She was told to sleep, and her answer to that opens no window."""
        self._window_ends_s, self._may_open_window = -math.inf, not self.hers.is_reply
        self._settle()

    def startled(self, holds: bool) -> None:
        if not self.has_speech:
            self._move(Cue.SOUND if holds else Cue.QUIET)

    def speech_began(self, began_s: float) -> None:
        if self.has_speech:
            return
        self._gap_s, self._words = began_s - self._turn_ended_s, Words("", False, 0.0)
        self.was_called = self._has_silenced = False
        goes_on = self._gap_s < SAME_TURN_PAUSE_S and self._may_open_window and self.hers.is_reply
        self._is_for_her = self._is_awake or (goes_on and not self._is_amid_talk)
        self._move(Cue.SPEECH)

    def called(self, by_name: bool = True) -> None:
        """`by_name` is false for "stop" and the like."""
        if self.has_speech:
            self._is_for_her = True
            self.was_called |= by_name
            self._move(Cue.CALL)

    def overheard(self, is_talk: bool = True) -> None:
        """`is_talk` is false for a cough, or her own echo."""
        if self.has_speech and not self._is_for_her:
            self._overheard_s = self._now if is_talk else self._overheard_s
            if is_talk and self.hers.is_asking and not self.hers.wants_floor:
                self._window_ends_s = -math.inf  # a yes would no longer be the first speech
            self._move(Cue.ASIDE)

    def hailed(self) -> None:
        """The name came alone, so the request is yet to come."""
        self._unnamed_chats = -1  # the request that follows counts as named
        self._open_window()
        self.speech_ended()

    def heard(self, words: Words) -> Act:
        """Over a reply, words that are meant end it. The others wait for `paused`."""
        self._words = words
        self.was_called |= words.is_named and not words.is_echo
        self._settle()
        if self.phase is not Phase.YIELDED or not self._is_for_her:
            return Act.NOTHING
        goes_on = self._gap_s < SAME_TURN_PAUSE_S and words.heard_s < SAME_TURN_HEARD_S
        is_wanted = words.is_final and (goes_on or words.is_served or self.was_called)
        overlap = judge_overlap(words.text, words.is_echo, is_wanted)
        # Over a reply "okay" is a murmur, but over a ring it is an answer.
        if overlap is Overlap.RESUME and words.is_final and words.ends_ring and not words.is_echo:
            overlap = Overlap.INTERRUPT
        is_too_brief = overlap is Overlap.INTERRUPT and words.spoken_s < LONGEST_ECHO_S
        is_unsure = not words.is_final and words.spoken_s < SURE_CAPTION_S
        if overlap is Overlap.RESUME or is_too_brief or is_unsure:
            return Act.NOTHING
        if self.hers.is_asking:
            return Act.CUT_QUESTION
        if overlap is Overlap.SILENCE:
            self._has_silenced = True
            return Act.SILENCE
        goes_on = goes_on and self.hers.is_reply and not self.was_called
        return Act.REJOIN if goes_on else Act.INTERRUPT

    def paused(self, pause: Pause) -> Act:
        words = self._words
        if not (self.is_for_her and words.is_final):
            return Act.NOTHING
        only_silenced = self._has_silenced and is_stop(words.text)
        if self.phase is Phase.YIELDED or words.is_echo or only_silenced or is_filler(words.text):
            if pause.silence_ms < FALSE_ALARM_MS and not pause.is_closed:
                return Act.NOTHING
            if self.was_called and not words.text:
                return Act.HAIL
            return Act.DISMISS if only_silenced else Act.DROP
        # Until the reply can sound, nothing is lost by leaving the turn open.
        has_waited = pause.is_reply_ready or pause.silence_ms >= COMMIT_BY_MS or pause.is_closed
        if pause.is_over and has_waited:
            return Act.COMMIT
        return Act.PREPARE if pause.is_likely_over or pause.is_over else Act.NOTHING

    def turn_taken(self, ended_s: float, is_chat: bool) -> None:
        self._turn_ended_s, self._window_ends_s = ended_s, -math.inf
        if self.was_called or not is_chat:
            self._unnamed_chats = 0
        elif self._gap_s >= SAME_TURN_PAUSE_S or self._is_amid_talk:
            self._unnamed_chats += 1
        most = UNNAMED_CHATS_AMID_TALK if self._is_amid_talk else UNNAMED_CHATS
        self._may_open_window = self._unnamed_chats < most or not self.needs_name
        self.speech_ended()

    def speech_ended(self) -> None:
        self._words = Words("", False, 0.0)
        self._move(Cue.QUIET)

    @property
    def gap_ms(self) -> int:
        """How long the user paused, if this speech goes on with the last turn."""
        return round(min(self._gap_s, SAME_TURN_PAUSE_S) * 1000)

    @property
    def _is_awake(self) -> bool:
        return self._now < self._window_ends_s or not self.needs_name

    @property
    def _is_amid_talk(self) -> bool:
        return self._now - self._overheard_s < AMID_TALK_S

    def _open_window(self) -> None:
        self._window_ends_s = self._now + WINDOW_S

    def _move(self, cue: Cue) -> None:
        self.phase = TRANSITIONS[self.phase].get(cue, self.phase)
        self._settle()

    def _settle(self) -> None:
        """Some cues last as long as their cause, and are offered to each new phase."""
        while cue := next((c for c in self._standing() if c in TRANSITIONS[self.phase]), None):
            self.phase = TRANSITIONS[self.phase][cue]

    def _standing(self) -> list[Cue]:
        hers = self.hers
        # Talk that has not called her must not come to be heard just because she has finished.
        cues = [Cue.CALL] if self._is_for_her else [] if hers.wants_floor else [Cue.ASIDE]
        cues.append(
            (Cue.SPEAK if hers.has_sounded else Cue.THINK) if hers.wants_floor else Cue.DONE
        )
        cues.append(Cue.PAUSE if self._words.is_final else Cue.RESUME)
        return [*cues, Cue.WAKE if self._is_awake else Cue.SLEEP]


class HasFloor:
    """An engine that keeps the floor itself. Any other gets a gate in front of it."""

    floor: Floor
