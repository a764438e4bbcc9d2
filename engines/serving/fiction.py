"""Lets through a model's joke, story or poem, unless it is a refusal or was told before. Pure."""

from collections.abc import Iterable, Iterator, Sequence

from sonia_tui.config.languages import Language
from sonia_tui.engines.serving.sentences import sentences
from sonia_tui.tools.understanding.talk.patterns import says
from sonia_tui.tools.words import words_of

_SHORTEST_REPEAT = 5  # words


def new_fiction(pieces: Iterable[str], language: Language, said: Sequence[str]) -> Iterator[str]:
    told, has_begun = " ".join(words_of(" ".join(said))), False
    for sentence in sentences(pieces):
        if not has_begun:
            words = words_of(sentence.rpartition(":")[2])
            is_told = len(words) >= _SHORTEST_REPEAT and " ".join(words) in told
            if is_told or says("declining", sentence, language):
                return
            has_begun = bool(words) and not says("agreeing", sentence, language)
        if has_begun:
            yield sentence
