"""The desk's tools. Only the user's words call them, so none needs approval."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path

from sonia_tui.config.languages import LANGUAGES, Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.blotting.files import real
from sonia_tui.tools.contract import (
    Action,
    Arguments,
    Request,
    Tool,
    ToolCall,
    ToolResult,
    Trait,
    Turn,
    new_call_id,
)
from sonia_tui.tools.defining import FLAG, failed, tool
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.reading.said import LONGEST_CHARACTERS
from sonia_tui.tools.shell.desk.follow_ups import more_of_git, with_its_file
from sonia_tui.tools.shell.desk.meanings import nearest_tool
from sonia_tui.tools.shell.desk.parts import calls_for_parts, wanted_by_parts
from sonia_tui.tools.shell.desk.requests import (
    Wanted,
    asks_for_coding,
    asks_to_change_git,
    call_of,
    wanted,
)
from sonia_tui.tools.shell.desk.said import Said
from sonia_tui.tools.shell.elsewhere import model_is_elsewhere
from sonia_tui.tools.shell.policy.repository import root_of
from sonia_tui.tools.shell.provider import Shell

_JUST_NOW_SECONDS = 300
_TEXT, _NUMBER = {"type": "string"}, {"type": "integer"}
_ARGUMENTS: Arguments = {
    "path": _TEXT, "paths": {"type": "array", "items": _TEXT}, "question": _TEXT, "about": _TEXT,
    "part": _TEXT, "kind": _TEXT, "job": _TEXT, "count": _NUMBER, "all": FLAG, "is_unnamed": FLAG,
    "lines": {"type": "array", "items": _NUMBER}, "is_counted": FLAG, "skipped": _NUMBER,
    "asked": _TEXT,
}  # fmt: skip
# The module, class and method of each. They are imported late, since they would delay Ready.
_WORK = {
    "show_branch": ("git", "Git", "branch"),
    "show_changes": ("git", "Git", "changes"),
    "show_commits": ("git", "Git", "commits"),
    "show_upstream": ("git", "Git", "upstream"),
    "show_references": ("git", "Git", "references"),
    "show_place": ("files", "Folder", "place"),
    "show_folder": ("files", "Folder", "listing"),
    "locate_file": ("files", "Folder", "locate"),
    "quote_file": ("files", "Folder", "quote"),
    "outline_file": ("files", "Folder", "outline"),
    "ask_file": ("files", "Folder", "answer"),
    "quote_error": ("outputs", "Outputs", "error"),
    "quote_output": ("outputs", "Outputs", "output"),
    "quote_clipboard": ("outputs", "Outputs", "clipboard"),
}
_QUOTING = ("quote_file", "outline_file", "ask_file", "quote_clipboard")
_UNSERVED = ("chat", "unavailable", "command")
_BRIEFING = ("ask_file", "quote_error")


class Desk(ToolProvider):
    tier = Tier.ESSENTIAL
    priority = -1  # its patterns are loose, so every other grammar comes first
    request_kind = "command"
    _last: ToolCall | None = None

    @property
    def is_on(self) -> bool:
        return self.context.settings.cmd_mode != "off"

    def tools(self) -> Sequence[Tool]:
        return self._tools

    def kind(self, call: ToolCall) -> str:
        return "fact" if call.name in _QUOTING else self.request_kind

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        found = self._wanted(words, language)
        calls = self._calls(found.call, Said(words, language)) if found else []
        return calls if found and (found.is_certain or calls[1:]) else []

    def suspect(self, words: str, language: Language) -> Request | None:
        """Asked to mend code, a small model would agree, or run something beside the point."""
        said = Said(words, language)
        if self.is_on and asks_to_change_git(said) and not self.has_a_rival(said.value("git_verb")):
            kind, reply = "command", tr_in(language, "desk.no_changing")
        elif asks_for_coding(said, self._has_just_failed) and not self.context.providers.skills():
            kind, reply = "fact", tr_in(language, "desk.no_coding")
        else:
            return None
        return Request(kind, language, words, 0.9, reply=reply, is_open=True)

    def second_look(self, request: Request) -> Request | None:
        """Words that would be declined, or left to a model, may mean one of its questions."""
        is_unserved = request.kind in _UNSERVED and not (request.calls or request.waiting)
        if not (self.is_on and is_unserved) or request.is_exact:
            return None
        said = Said(request.words, request.language)
        if not (call := self._by_meaning(said)):
            return None
        calls = tuple(
            replace(x, id=new_call_id(), is_instant=True) for x in self._calls(call, said)
        )
        return Request(self.kind(call), request.language, request.words, 0.9, calls)

    def last_resort(self, words: str, language: Language) -> Sequence[ToolCall]:
        found = self._wanted(words, language) if self.is_on else None
        return [found.call] if found else []

    def stand_in(self, subject: str, words: str) -> ToolCall | None:
        found = (self.last_resort(words, each) for each in LANGUAGES if subject == "command")
        return next((calls[0] for calls in found if calls), None)

    def _wanted(self, words: str, language: Language) -> Wanted | None:
        if len(words) > LONGEST_CHARACTERS:
            return None
        said = Said(words, language)
        if self._last and self.context.topic.is_about(self):
            if call := more_of_git(said, self._last):
                return Wanted(call, True)
            said = with_its_file(said, self._last)
        found = wanted(said, self._has_just_failed) or wanted_by_parts(said)
        return found if found and self._serves(found.call) else None

    def _calls(self, whole: ToolCall, said: Said) -> list[ToolCall]:
        return list(filter(self._serves, calls_for_parts(said, whole)))

    def _serves(self, call: ToolCall) -> bool:
        return _WORK[call.name][0] != "git" or not self._git_is_a_servers()

    def _by_meaning(self, said: Said) -> ToolCall | None:
        classifier = self.context.host.classifier
        if not classifier or len(said.words) > LONGEST_CHARACTERS:
            return None
        if not (name := nearest_tool(said, classifier, self._has_just_failed)):
            return None
        if _WORK[name][0] == "git" and (self._git_is_a_servers() or not root_of(Path.cwd())):
            return None
        found = self._wanted(said.words, said.language)
        return found.call if found else call_of(name, said)

    def _git_is_a_servers(self) -> bool:
        """She must not read one repository, while the user's server changes another."""
        if not self.has_a_rival():
            return False
        theirs = (each for each in self.context.providers.added_tools() if "git" in each.spec.name)
        folders = [real(Path(str(value))) for each in theirs for value in each.known.values()]
        root = root_of(Path.cwd()) if self.is_on else None
        return not root or any(root_of(each) not in (root, None) for each in folders)

    @property
    def _has_just_failed(self) -> bool:
        last = next(reversed(self.context.providers.find(Shell).ended), None)
        is_recent = last and self.context.clock.steady() - last.at < _JUST_NOW_SECONDS
        return bool(last and is_recent and last.finished.status)

    @cached_property
    def _tools(self) -> list[Tool]:
        def one(name: str) -> Tool:
            traits = Trait.USERS_OWN | Trait.ONLY_LOOKS
            traits |= Trait.BRIEFS if name in _BRIEFING else Trait.NONE
            # As in "look in the README and tell me who wrote it".
            traits |= Trait.UNSPLIT if name == "ask_file" else Trait.NONE
            plain = tool(name, "", partial(self._prepare, name), (), **_ARGUMENTS)
            return replace(plain, risk="fetch", offered=False, traits=traits)

        return list(map(one, _WORK))

    def _prepare(self, name: str, arguments: Arguments, turn: Turn) -> Action | ToolResult:
        context, (module, kind, method) = self.context, _WORK[name]
        if not self.is_on:
            return failed(tr_in(turn.language, "desk.off"), final=True)

        def run() -> ToolResult:
            self._last = ToolCall(name, arguments)
            worker = getattr(import_module(f"{__package__}.{module}"), kind)(context, turn.language)
            result: ToolResult = getattr(worker, method)(arguments)
            return result

        # As with the shell: what enters the conversation reaches the model.
        is_unnamed = arguments.get("is_unnamed") or not context.host.is_the_users_turn()
        shows_content = name in _QUOTING or "path" in arguments
        if shows_content and is_unnamed and model_is_elsewhere(context.settings):
            action = tr_in(turn.language, "desk.reading")
            asked = tr_in(turn.language, "shell.confirm_sending", action=action)
            return Action(run, confirm=asked)
        return Action(run)
