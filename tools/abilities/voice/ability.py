"""Saying it again, and how loud and how fast Sonia speaks."""

from dataclasses import replace

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.abilities.voice.reader import VoiceReader
from sonia_tui.tools.contract import Action, Arguments, Tool, ToolResult, Trait, Turn
from sonia_tui.tools.defining import acting, done, failed, marked, tool
from sonia_tui.tools.provider import Tier, ToolProvider

_VOLUMES = (0.1, 0.2, 0.3, 0.5, 0.7, 1.0, 1.4, 2.0)
_SPEEDS = (0.5, 0.6, 0.7, 0.85, 1.0, 1.15, 1.3, 1.5, 1.75, 2.0)
# Each change's setting, its steps, and the way to go.
_CHANGES = {
    "louder": ("volume", _VOLUMES, 1),
    "quieter": ("volume", _VOLUMES, -1),
    "normal_volume": ("volume", _VOLUMES, 0),
    "faster": ("speed", _SPEEDS, 1),
    "slower": ("speed", _SPEEDS, -1),
    "normal_speed": ("speed", _SPEEDS, 0),
}


class Voice(ToolProvider):
    tier = Tier.EVERYDAY
    request_kind = "voice"
    returns_own_words = True
    reader_class = VoiceReader

    def tools(self) -> list[Tool]:
        repeat = tool("repeat_reply", "Say your last words again.", self._prepare_repeat)
        change = tool(
            "change_voice", "Change how you speak.", acting(self._change, writes=True), ["change"],
            change={"enum": [*_CHANGES, "volume"]},
            percent={"type": "integer", "minimum": 10, "maximum": 200},
        )  # fmt: skip
        return [replace(repeat, risk="read", traits=Trait.ASIDE), marked(change, Trait.SETTING)]

    def _prepare_repeat(self, arguments: Arguments, turn: Turn) -> Action:
        words = self.context.host.last_words()
        if not words:
            return Action(lambda: failed(tr_in(turn.language, "voice.nothing_said")))
        # The model gets no second copy, which might be of text from the internet.
        return Action(lambda: ToolResult(True, tr_in(turn.language, "voice.repeated"), words, True))

    def _change(self, arguments: Arguments, language: Language) -> ToolResult:
        if arguments["change"] == "volume":
            return self._set("volume", arguments.get("percent", 100) / 100, language)
        setting, steps, way = _CHANGES[arguments["change"]]
        if setting == "speed" and not self.context.host.has_speed:
            return failed(tr_in(language, "voice.no_speed"))
        now = getattr(self.context.settings, setting)
        further = [step for step in steps if (step - now) * way > 0.01]
        if way and not further:
            return failed(tr_in(language, "voice.no_further", percent=round(now * 100)))
        value = min(further, key=lambda step: abs(step - now)) if way else 1.0
        return self._set(setting, value, language)

    def _set(self, setting: str, value: float, language: Language) -> ToolResult:
        words = tr_in(language, f"voice.{setting}", percent=round(value * 100))
        was = getattr(self.context.settings, setting)
        try:
            self.context.host.change_settings({setting: value})
        except SoniaError as error:
            unsaved = tr_in(language, "voice.not_kept")
            return replace(failed(unsaved), text=f"{unsaved} {error}")
        return done(words, lambda language: self._set(setting, was, language).spoken)
