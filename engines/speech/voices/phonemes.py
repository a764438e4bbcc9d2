"""Text to IPA, by the espeak-ng that comes with Piper."""

import re
import threading
from functools import cache
from typing import TYPE_CHECKING

from sonia_tui.config.languages import LANGUAGES, Language, language_data, voice_data
from sonia_tui.config.strings import tr_in

if TYPE_CHECKING:
    from piper.phonemize_espeak import EspeakPhonemizer

ACCENTS: dict[Language, str] = {each: voice_data(each)["espeak"] for each in LANGUAGES}

_PRICE = re.compile(r"([$€£]) ?(\d+(?:[.,]\d+)*(?: (?:thousand|[mb]illion|trillion))?)")
_CENTS = re.compile(r"(.+)[.,](\d\d)")
# espeak ends a sentence at these full stops.
_TITLE_STOP = re.compile(r"\b(Dr|Mrs?|Ms|Prof|St|vs|[A-HJ-Z])\.(?= )")
_NOT_TEXT = re.compile(r"[\x00-\x1f\ud800-\udfff\[\]]")  # espeak takes some as commands
_espeak_lock = threading.Lock()  # its voice is global


def phonemes(text: str, language: Language, accent: str) -> str:
    """One character a phoneme. Words that end in no mark get the tune of an open sentence."""
    text = _written_out(_NOT_TEXT.sub(" ", text), language)
    with _espeak_lock:
        sentences = _espeak().phonemize(accent, text)
    spelt = " ".join("".join(sentence).strip() for sentence in sentences).strip()
    return f"{spelt}," if spelt and spelt[-1] not in ".,;:!?" else spelt


def _written_out(text: str, language: Language) -> str:
    if long_forms := voice_data(language)["short_forms"]:
        short = rf"(?ia)\b(?:{'|'.join(map(re.escape, long_forms))})"
        text = re.sub(short, lambda found: long_forms[found[0].lower()], text)
    for words, respelt in language_data(language, "spoken")["espeak"].items():
        text = re.sub(rf"\b{re.escape(words)}(?![\w'’-])", respelt, text)
    text = _PRICE.sub(lambda price: _price(price[1], price[2], language), text)
    return _TITLE_STOP.sub(r"\1", text).replace("×", tr_in(language, "speech.times"))


def _price(sign: str, amount: str, language: Language) -> str:
    """espeak says "dollar five"."""
    one, several = {
        "$": tr_in(language, "speech.dollars"),
        "€": tr_in(language, "speech.euros"),
        "£": tr_in(language, "speech.pounds"),
    }[sign].split("|")
    whole, cents = split.groups() if (split := _CENTS.fullmatch(amount)) else (amount, "")
    units = one if whole == "1" else f"{whole} {several}"
    return f"{units} {cents.lstrip('0')}".rstrip()


@cache
def _espeak() -> "EspeakPhonemizer":
    from piper.phonemize_espeak import EspeakPhonemizer

    return EspeakPhonemizer()
