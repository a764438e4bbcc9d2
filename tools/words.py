"""Words as they are compared: no case, accents or punctuation."""

import re
import unicodedata


def folded(text: str) -> str:
    """Lower case without accents, character for character, so positions still hold."""
    return "".join(unicodedata.normalize("NFKD", char)[0].lower()[0] for char in text)


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", folded(unicodedata.normalize("NFC", text)))
