"""What counts as a yes, and a question that never contains one."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum, auto

from sonia_tui.config.languages import LANGUAGES, Language, words_in, words_in_any
from sonia_tui.config.safe_text import exact
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.words import folded, words_of

YES, AGREEING, NO, COURTESY = map(words_in_any, ("yes", "agreeing", "no", "courtesy"))
LONGEST_ANSWER_WORDS = 12
SPOKEN_ACTION_CHARACTERS = 300


class Answer(Enum):
    YES = auto()
    NO = auto()
    UNCLEAR = auto()
    OTHER = auto()  # not an answer: the user has moved on


_KNOWN = re.compile(
    rf"\b(?:{'|'.join(sorted((*YES, *AGREEING, *NO, *COURTESY), key=len, reverse=True))})\b"
)
DOUBTFUL = re.compile(r"\?|\[…\]|(?:\.\.\.|[…—–,-])\s*$")  # "[…]" is sound that was lost
# Also as one word of say_yes or sayYes, and with marks that a voice skips, as in y*e*s.
_CAMEL = "(?<=[a-z])(?=[A-Z])"
_ANY_YES = "|".join(r"(?:[^\w\s]|_)*".join(yes).replace(" ", r"\s*") for yes in YES)
_YES_INSIDE = re.compile(rf"(?:(?<![A-Za-z])|{_CAMEL})(?i:{_ANY_YES})(?:(?![A-Za-z])|{_CAMEL})")


def read_answer(utterance: str, languages: Sequence[Language] = LANGUAGES) -> Answer:
    """Every word must belong to the answer: "yes, but wait" is none.

    A refusal counts in any language, and a yes only in one of `languages`.
    """
    words = words_of(utterance)
    text = " ".join(words)
    if len(words) > LONGEST_ANSWER_WORDS or _KNOWN.sub("", text).strip():
        return Answer.OTHER
    phrases = set(_KNOWN.findall(text))
    if phrases.intersection(NO):
        return Answer.NO
    agrees = any(phrases.intersection(words_in(language, "yes")) for language in languages)
    if agrees and not DOUBTFUL.search(utterance):
        return Answer.YES
    return Answer.UNCLEAR


def holds_a_yes(text: str) -> bool:
    return bool(_YES_INSIDE.search(_unaccented(text)))


def question(action: str, language: Language) -> str:
    """The spoken request for approval. The panel shows the action exactly."""
    shown = exact(" ".join(unicodedata.normalize("NFC", action).split()))
    said = shown[:SPOKEN_ACTION_CHARACTERS]
    stand_in = tr_in(language, "approval.hidden_word")
    while yes := _YES_INSIDE.search(_unaccented(said)):
        said = f"{said[: yes.start()].rstrip()} {stand_in} {said[yes.end() :].lstrip()}".strip()
    if len(shown) > SPOKEN_ACTION_CHARACTERS:
        said = tr_in(language, "approval.and_more", action=said)
    return tr_in(language, "approval.question", action=said)


def _unaccented(text: str) -> str:
    pairs = zip(text, folded(text), strict=True)
    return "".join(plain.upper()[0] if char.isupper() else plain for char, plain in pairs)
