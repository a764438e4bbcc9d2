"""Each turn is kept as it ends, so a crash or a quit loses none."""

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sonia_tui.config import limits
from sonia_tui.config.languages import Language, language_data, starting_with
from sonia_tui.config.strings import tr_in
from sonia_tui.config.system import clipboard
from sonia_tui.tools.contract import Action, Arguments, Tool, ToolCall, ToolResult, Trait, Turn
from sonia_tui.tools.defining import FLAG, acting, done, failed, tool
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.words import folded

_JUST_WRITTEN = 0  # the notes' index for the one that was last added or changed


@dataclass
class _Page:
    is_for_clipboard: bool
    is_the_users: bool  # else another program began it, and only its words belong
    text: str = ""


class Scribe(ToolProvider):
    tier = Tier.EVERYDAY
    priority = 3
    request_kind = "note"
    returns_own_words = True

    def __init__(self, context: ProviderContext) -> None:
        super().__init__(context)
        self._page: _Page | None = None
        self._lock = threading.Lock()
        text = {"type": "string"}
        every = (
            tool("start_writing", "", acting(self._start, True), text=text, clipboard=FLAG),
            tool("write_down", "", acting(self._write_down, True), text=text),
            tool("stop_writing", "", acting(self._stop, True), text=text),
        )
        traits = Trait.USERS_OWN | Trait.UNSPLIT | Trait.UNINTERRUPTED
        self._tools = [replace(each, offered=False, traits=traits) for each in every]

    def tools(self) -> Sequence[Tool]:
        return self._tools

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        if found := _search("start", words, language):
            is_for_clipboard = bool(_search("clipboard", found[0], language))
            arguments = {"clipboard": is_for_clipboard, "text": words[found.end() :].strip()}
            return [ToolCall("start_writing", arguments)]
        found = _search("stop", words, language)
        return [ToolCall("stop_writing", {})] if found and not found.start() else []

    def takes_every_turn(self, words: str, language: Language) -> Sequence[ToolCall]:
        if not (page := self._page) or page.is_the_users != self.context.host.is_the_users_turn():
            return []
        endings = (_search("stop", words, each) for each in starting_with(language))
        if found := next(filter(None, endings), None):
            return [ToolCall("stop_writing", {"text": words[: found.start()].rstrip(" ,")})]
        return [ToolCall("write_down", {"text": words.strip()})]

    def forget(self) -> None:
        self._page = None

    def _start(self, arguments: Arguments, language: Language) -> ToolResult:
        is_off = self.context.settings.cmd_mode == "off"
        if (is_for_clipboard := arguments["clipboard"]) and is_off:
            return failed(tr_in(language, "shell.off"), final=True)
        if is_for_clipboard and not clipboard.has_clipboard():
            return failed(tr_in(language, "scribe.no_clipboard"), final=True)
        self._page = _Page(is_for_clipboard, self.context.host.is_the_users_turn())
        words = tr_in(language, "scribe.to_clipboard" if is_for_clipboard else "scribe.to_note")
        return self._add(arguments["text"], language) or done(words)

    def _write_down(self, arguments: Arguments, language: Language) -> ToolResult:
        return self._add(arguments["text"], language) or done(tr_in(language, "scribe.written"))

    def _stop(self, arguments: Arguments, language: Language) -> ToolResult:
        if not (page := self._page):
            return done(tr_in(language, "scribe.not_begun"))
        try:
            if (mishap := self._add(arguments.get("text", ""), language)) and not mishap.ok:
                return mishap
        finally:
            self._page = None
        key = "scribe.in_note" if self.context.settings.chat_persist else "scribe.in_unsaved_note"
        key = "scribe.on_clipboard" if page.is_for_clipboard else key
        words = tr_in(language, key if page.text else "scribe.nothing")
        return ToolResult(True, page.text or words, words)

    def _add(self, text: str, language: Language) -> ToolResult | None:
        """None if it went where it was meant to."""
        with self._lock:
            if not (page := self._page) or not text:
                return None
            whole = f"{page.text} {text}".lstrip()
            if not page.is_for_clipboard:
                return self._add_to_note(page, text, whole, language)
            try:
                clipboard.copy(whole)
            except clipboard.NoClipboard:
                page.is_for_clipboard, page.text = False, ""
                mishap = self._add_to_note(page, whole, whole, language)
                return mishap or done(tr_in(language, "scribe.lost_clipboard"))
            page.text = whole
            return None

    def _add_to_note(
        self, page: _Page, text: str, whole: str, language: Language
    ) -> ToolResult | None:
        """A note that is full, or was removed meanwhile, is followed by a new one."""
        has_room = page.text and len(whole) <= limits.TYPED_MESSAGE_CHARACTERS
        longer = {"index": _JUST_WRITTEN, "new_text": whole}
        if has_room and self._notes("change_note", longer, language).ok:
            page.text = whole
            return None
        if not (added := self._notes("add_note", {"text": text}, language)).ok:
            return added
        page.text = text
        return None

    def _notes(self, name: str, arguments: Arguments, language: Language) -> ToolResult:
        theirs = self.context.providers.tool(name)
        assert theirs  # the notes are essential
        action = theirs.prepare(arguments, Turn("", language))
        return action.run() if isinstance(action, Action) else action


def _search(pattern: str, words: str, language: Language) -> re.Match[str] | None:
    return re.search(language_data(language, "grammar/scribe")["written"][pattern], folded(words))
