"""The word that a risky action needs. It is shown and never spoken, so no television knows it."""

import re
import secrets
from enum import Enum, auto

from sonia_tui.config.languages import Language, words_in, words_in_any
from sonia_tui.tools.calling.approval.answers import DOUBTFUL, Answer, read_answer
from sonia_tui.tools.words import folded, words_of

_WORDS = frozenset(words_in_any("approval_words"))
_ANY_WORD = re.compile(rf"\b(?:{'|'.join(_WORDS)})\b", re.IGNORECASE)
_CONFIRM = re.compile(rf"\b(?:{'|'.join(words_in_any('confirm'))})\b")
_LONGEST_TRY_WORDS = 4
_BLOT = "•••"


class Try(Enum):
    RIGHT = auto()
    WRONG = auto()  # another word, or the word misheard or hedged
    REFUSAL = auto()  # "don't confirm penguin"
    NONE = auto()


def choose_word(language: Language, spoken: str, last: str = "") -> str:
    """One that is not in `spoken`. Nothing if so many are that it could be guessed."""
    every, said = words_in(language, "approval_words"), "".join(words_of(spoken))
    free = [word for word in every if word not in said and word != last]
    return secrets.choice(free) if 2 * len(free) > len(every) else ""


def read_try(utterance: str, word: str) -> Try:
    """Nothing but a yes or a courtesy may come with the word, so reciting the list is one miss."""
    words = words_of(utterance)
    rest, confirms = _CONFIRM.subn("", " ".join(words))
    # A recogniser may run the two together: "confirm volcano" comes as "confirmal kano".
    is_slurred = any(each.startswith(words_in_any("confirm")) for each in words[:1])
    others = " ".join(each for each in rest.split() if each != word)
    answer, is_brief = read_answer(others), len(words) <= _LONGEST_TRY_WORDS
    if word not in words:
        is_attempt = (confirms or is_slurred) and is_brief and answer is Answer.OTHER
        is_guess = is_attempt or names_a_word(utterance)
        return Try.WRONG if is_guess else Try.NONE
    if answer is Answer.NO:
        return Try.REFUSAL
    if answer is not Answer.OTHER:
        return Try.WRONG if DOUBTFUL.search(utterance) else Try.RIGHT
    return Try.WRONG if confirms or is_brief else Try.NONE


def names_a_word(utterance: str) -> bool:
    """Whether it is "confirm" and one of the words, or such a word alone."""
    rest = _CONFIRM.sub("", " ".join(words_of(utterance)))
    return rest.strip() in _WORDS


def holds_word(text: str, word: str) -> bool:
    return bool(word) and word in folded(text)


def without_words(answer: str) -> str:
    """An answer as the conversation keeps it."""
    return _ANY_WORD.sub(_BLOT, answer)
