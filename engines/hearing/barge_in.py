"""What to make of words that the user says over a reply."""

from enum import Enum, auto

from sonia_tui.engines.hearing.phrases import is_backchannel, is_stop, spoken_words

WORDS_THAT_INTERRUPT = 3


class Overlap(Enum):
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
