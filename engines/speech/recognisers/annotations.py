"""Takes out of a transcript what nobody said. Recognisers learnt from subtitles, and for noise
they write what a subtitler would: a sound in brackets, music notes or a credit.
"""

import re
from dataclasses import replace

from sonia_tui.config.languages import Language, words_in_any
from sonia_tui.engines.audio.ports import Audio
from sonia_tui.engines.speech.contract import Heard, Utterance
from sonia_tui.engines.speech.language import language_of
from sonia_tui.tools.words import words_of


def _any_of(kind: str) -> str:
    return f"(?i:{'|'.join(sorted(map(re.escape, words_in_any(kind)), key=len, reverse=True))})"


_SOUNDS = frozenset(words_in_any("sounds"))
_NOTES = "♩♪♫♬🎵🎶"
# Nobody can say these marks. A caption may end before the closing one.
_NEVER_SPEECH = re.compile(r"\[[^][]{0,200}(?:\]|$)|【[^【】]{0,200}】|<[|/]?\w{1,40}\|?>|>>+")
# These may also hold an aside, an area code or a stressed word.
_PERHAPS_SPEECH = re.compile(
    rf"[(（][^()（）]{{0,200}}(?:[)）]|$)|(?<![\w*])\*{{1,3}}[^*]{{1,80}}\*{{1,3}}(?![\w*])"
    rf"|[{_NOTES}]\s*{_any_of('sounds')}\s*[{_NOTES}]"
)
_SITE = r"[\w-]{1,40}(?:\.[\w-]{1,40}){0,3}\.(?i:org|com|net|it|uk|tv)\b"
_NAME = rf"(?>{_SITE}|[A-ZÀ-Ý][\w'’-]{{0,40}}|{_any_of('credit_words')}\b|{_any_of('credit_by')}\b)"
_CREDIT = re.compile(
    rf"(?:^|(?<=[.!?…] ))(?:- )?(?:"
    rf"{_any_of('credits')}(?: {_any_of('credit_words')}){{0,4}} {_any_of('credit_by')}"
    rf"(?:[ ,:&]{{1,3}}{_NAME}){{0,10}} ?(?:[.!…]+(?= |$)|$)"
    # A server that guesses the language may credit this site in any.
    rf"|(?i:subt[ií]t|sous-tit|sottotit|untertit|ondertit|legenda|napisy)[^.!?]{{1,60}}(?i:amara\.org)"
    rf"(?:[ -](?i:community|gemeenschap))?[.!]*"
    rf"|{_any_of('sign_offs')}(?:[.!…]+(?= |$)|$))"
)


def only_speech(transcript: str) -> str:
    """Empty if nothing was said."""
    text = " ".join(_NEVER_SPEECH.sub(" ", transcript).split())
    kept, position, opens_sentence = [], 0, True
    for found in _PERHAPS_SPEECH.finditer(text):
        if before := text[position : found.start()].strip(f" -{_NOTES}"):
            opens_sentence = before[-1] in ".!?…"
        is_speech = _is_speech(found[0], opens_sentence)
        kept += [text[position : found.start()], found[0] if is_speech else " "]
        position, opens_sentence = found.end(), opens_sentence and not is_speech
    text = re.sub(f"[{_NOTES}\ufe0f]", " ", "".join([*kept, text[position:]]))
    text = " ".join(_CREDIT.sub(" ", " ".join(text.split())).split())
    if text.split() != transcript.split():
        text = re.sub(r"(?<=[.!?…]) [.,]+| (?=[.,!?](?: |$))", "", text)
        text = re.sub(r"^(?:[.,:;!?-]+ )+", "", text)
    return text if any(map(str.isalnum, text)) else ""


def _is_speech(marked: str, opens_sentence: bool) -> bool:
    words = words_of(marked)
    if words and all(map(str.isdigit, words)):
        return True
    return not opens_sentence and _SOUNDS.isdisjoint(words)


class OnlySpeech:
    """An utterance of any recogniser, with no annotations in its words."""

    def __init__(self, utterance: Utterance, language: Language | None) -> None:
        self._utterance, self._language = utterance, language

    def caption(self, audio: Audio) -> str:
        return only_speech(self._utterance.caption(audio))

    def transcribe(self, audio: Audio) -> Heard:
        heard = self._utterance.transcribe(audio)
        if (text := only_speech(heard.text)) == heard.text.strip():
            return heard
        language = self._language or language_of(text, heard.language)
        return replace(heard, text=text, language=language)

    def make_way(self) -> None:
        self._utterance.make_way()
