"""An utterance as plain words that remember where they came from."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sonia_tui.tools.words import folded

# A number keeps its sign and its inner marks, so "-5" and "1:30" are never read as 5 and 30.
_TOKEN = re.compile(r"(?:(?<![\w-])[-−])?(?:(?<!\w)\.)?[0-9]+(?:[.,:/][0-9]+)*|[^\W0-9_]+")


@dataclass(frozen=True)
class Token:
    word: str
    start: int
    end: int
    seconds: int | None = None  # of a length of time


def tokens_of(text: str) -> list[Token]:
    found = _TOKEN.finditer(folded(text))
    return [Token(word[0].replace("−", "-"), *word.span()) for word in found]


def spells(tokens: Sequence[Token], phrase: Sequence[str]) -> bool:
    return [token.word for token in tokens] == list(phrase)


def respelt(tokens: list[Token], spellings: Mapping[str, str]) -> list[Token]:
    """Replace phrases of up to three words. An empty spelling drops the phrase."""
    result: list[Token] = []
    at = 0
    while at < len(tokens):
        for size in (3, 2, 1):
            phrase = tokens[at : at + size]
            if (spelling := spellings.get(" ".join(token.word for token in phrase))) is not None:
                start, end = phrase[0].start, phrase[-1].end
                result += [Token(word, start, end) for word in spelling.split()]
                break
        else:
            result.append(tokens[at])
        at += len(phrase)
    return result
