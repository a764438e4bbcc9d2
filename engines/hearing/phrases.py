"""What a few words say about a conversation's flow."""

import re

from sonia_tui.config.languages import (
    DEFAULT_LANGUAGE,
    Language,
    language_data,
    words_in,
    words_in_any,
)
from sonia_tui.engines.speech.language import language_of

_FILLERS = re.compile(r"h?m+h?m*|u+[hm]+|h+u+[hm]+|a+h+a?|o+h+|e+h+m*|er+m?|ha(ha)*|ahem|ugh")
_ACKNOWLEDGEMENTS = frozenset(words_in_any("acknowledgements"))
_STOPS = frozenset(words_in_any("stops"))
_COURTESIES = frozenset(words_in_any("around_stops"))


def spoken_words(text: str) -> list[str]:
    """Accents and contractions stay, since "è" can end a sentence and "e" cannot."""
    return re.findall(r"[^\W_]+(?:'[^\W_]+)*", text.lower().replace("’", "'"))


def is_filler(text: str) -> bool:
    """No words at all, or only sounds such as "hmm"."""
    return all(_FILLERS.fullmatch(word) for word in spoken_words(text))


def is_backchannel(text: str) -> bool:
    words = [word for word in spoken_words(text) if not _FILLERS.fullmatch(word)]
    return len(words) <= 3 and set(words) <= _ACKNOWLEDGEMENTS


def is_stop(text: str) -> bool:
    words = [w for w in spoken_words(text) if w not in _COURTESIES and not _FILLERS.fullmatch(w)]
    return " ".join(words) in _STOPS or (bool(words) and set(words) <= _STOPS)


def reads_finished(text: str, language: Language = "") -> bool | None:
    """None when the text gives no sign either way, as from a recogniser with no punctuation."""
    words, ending = spoken_words(text), text.rstrip("\"'”» ")
    language = language or language_of(text, DEFAULT_LANGUAGE)
    if ending.endswith(("...", "…", ",", "-", "—", ":", ";")):
        return False
    if words and words[-1] in words_in(language, "dangling") and not ending.endswith("?"):
        return None if _may_end_so(words, language) else False
    return True if ending.endswith((".", "?", "!")) else None


def _may_end_so(words: list[str], language: Language) -> bool:
    """As "what is the sun made of" does, with or without its question mark."""
    either = language_data(language, "language")["hearing"]["whole_though_dangling"]
    return bool(re.search(either.strip().replace("\n", "|"), " ".join(words)))
