"""Text to IPA, by the espeak-ng that comes with Piper."""

import re
import threading
from functools import cache
from typing import TYPE_CHECKING

from sonia_tui.config.strings import Language, tr_in

if TYPE_CHECKING:
    from piper.phonemize_espeak import EspeakPhonemizer

ACCENTS: dict[Language, str] = {"en": "en-us", "it": "it"}

_PRICE = re.compile(r"([$€£]) ?(\d+(?:[.,]\d+)*(?: (?:thousand|[mb]illion|trillion))?)")
_NOT_TEXT = re.compile(r"[\x00-\x1f\ud800-\udfff\[\]]")  # espeak takes some as commands
_espeak_lock = threading.Lock()  # its voice is global


def phonemes(text: str, language: Language, accent: str) -> str:
    """One character a phoneme. Words that end in no mark get the tune of an open sentence."""
    text = _PRICE.sub(lambda price: _price(price[1], price[2], language), _NOT_TEXT.sub(" ", text))
    text = text.replace("×", tr_in(language, "speech.times"))
    with _espeak_lock:
        sentences = _espeak().phonemize(accent, text)
    spelt = " ".join("".join(sentence).strip() for sentence in sentences).strip()
    return f"{spelt}," if spelt and spelt[-1] not in ".,;:!?" else spelt


def _price(sign: str, amount: str, language: Language) -> str:
    """espeak says "dollar five"."""
    one, several = {
        "$": tr_in(language, "speech.dollars"),
        "€": tr_in(language, "speech.euros"),
        "£": tr_in(language, "speech.pounds"),
    }[sign].split("|")
    return one if amount == "1" else f"{amount} {several}"


@cache
def _espeak() -> "EspeakPhonemizer":
    from piper.phonemize_espeak import EspeakPhonemizer

    return EspeakPhonemizer()
