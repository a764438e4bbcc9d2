"""Words as they are compared: no case, accents or punctuation."""

import re
import unicodedata
from functools import lru_cache

FILE_NAME = re.compile(r"(?<!\S)[\w/~-]{1,200}\.(?!(?:com|org|net|it|co)\b)[a-z]{2,4}\b")


def folded(text: str) -> str:
    """Lower case without accents, character for character, so positions still hold."""
    return text.lower() if text.isascii() else "".join(map(_plain, text))


@lru_cache(maxsize=4096)
def _plain(char: str) -> str:
    parts = unicodedata.normalize("NFKD", char)
    plain = parts[0] if all(map(unicodedata.combining, parts[1:])) else char  # "½" is not "1"
    return plain.lower()[0]


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", folded(unicodedata.normalize("NFC", text)))


def is_unpunctuated(text: str) -> bool:
    """As some recognisers write everything, so that a missing mark says nothing."""
    return not re.search(r"[,.?!;:…]", text)
