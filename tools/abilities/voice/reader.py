"""Requests about her voice, in any wording."""

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import ToolCall
from sonia_tui.tools.provider.reader import Reader, Reading, is_bare, reading
from sonia_tui.tools.reading.wording import Wording

_WAYS = {"volume": ("louder", "quieter"), "speed": ("faster", "slower")}
_LEVELS = 10  # "volume 4" is out of this many


class VoiceReader(Reader):
    has_names = False
    is_harmless = True

    def read(self, intent: str, words: Wording) -> Reading:
        if intent == "repeat_reply":
            return reading(intent)
        if words.has("microphone"):  # its level is not her volume
            return reading("check_listening")
        setting = "volume" if intent in ("set_volume", *_WAYS["volume"]) else "speed"
        if found := _change(setting, words):
            return found
        if words.has("another_voice"):
            return Reading(reading("change_voice").calls, unread="voice.another")
        if intent in _WAYS[setting]:
            return reading("change_voice", change=intent)
        return reading("change_voice", setting, change=setting)

    def amend(self, call: ToolCall, words: Wording, before: Wording) -> Reading | None:
        setting = call.arguments.get("change", "")
        if setting not in _WAYS or not is_bare(words, most=2):
            return None
        if words.numbers() and setting == "volume":
            return _level(words.numbers()[0][0]).using([words.numbers()[0][1]])
        return _change(setting, words)

    def described(self, call: ToolCall, language: Language) -> str:
        if call.arguments.get("change") in (*_WAYS["volume"], *_WAYS["speed"]):
            return tr_in(language, f"voice.asking.{call.arguments['change']}")
        return super().described(call, language)


def _change(setting: str, words: Wording) -> Reading | None:
    """Opposites are close in an embedding, so the words themselves say which way."""
    if setting == "volume" and (number := words.number("level")) is not None:
        return _level(number).using(phrase for n, phrase in words.numbers() if n == number)
    if setting == "volume" and (words.has("most") or words.has("least")):
        end, percent = ("most", 200) if words.has("most") else ("least", 10)
        found = reading("change_voice", change="volume", percent=percent)
        return found.using(words.wholes(end))
    if words.has("normal"):
        return reading("change_voice", change=f"normal_{setting}")
    up, down = _WAYS[setting]
    for pattern, change in (
        (f"not_{down}", up), (f"not_{up}", down), (f"go_{up}", up), (f"go_{down}", down),
    ):  # fmt: skip
        if words.has(pattern):
            found = reading("change_voice", change=change)
            return found.using(words.wholes(pattern))
    return None


def _level(number: float) -> Reading:
    percent = number * 100 / _LEVELS if number <= _LEVELS else number
    return reading("change_voice", change="volume", percent=min(max(round(percent), 10), 200))
