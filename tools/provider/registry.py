"""Every tool provider, ours like anyone else's, found by its entry point."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from importlib.metadata import entry_points
from operator import methodcaller
from typing import TypeVar

from sonia_tui.config.languages import Language, starting_with
from sonia_tui.config.strings import tr
from sonia_tui.config.system import log
from sonia_tui.tools.contract import Tool, ToolCall, new_call_id
from sonia_tui.tools.events import Notice
from sonia_tui.tools.provider import _THEIRS, GROUP, ProviderContext, ToolProvider

Result = TypeVar("Result")


class Providers:
    """A third party's provider that raises is left out, with a warning. One of ours is a bug."""

    def __init__(self) -> None:
        self._all: list[ToolProvider] = []

    def __iter__(self) -> Iterator[ToolProvider]:
        return iter(self._all)

    def open(self, context: ProviderContext) -> None:
        self._emit = context.emit
        for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
            try:
                provider = entry.load().open(context)
                if not isinstance(provider, ToolProvider):
                    raise TypeError(f"{entry.value} is no ToolProvider")
                self._all.append(provider)
            except Exception as error:
                self._fault(entry.module, error)
        self._all.sort(key=lambda provider: provider._rank)

    def each(self, use: Callable[[ToolProvider], Result]) -> list[Result]:
        return [result for provider in self._all for result in self._guarded(provider, use)]

    def tools(self) -> dict[str, tuple[ToolProvider, Tool]]:
        found: dict[str, tuple[ToolProvider, Tool]] = {}
        for pairs in self.each(lambda p: [(tool.spec.name, (p, tool)) for tool in p.tools()]):
            for name, pair in pairs:
                found.setdefault(name, pair)
        return dict(sorted(found.items(), key=lambda item: item[1][0]._rank in _THEIRS))

    def theirs(self) -> list[Tool]:
        """The tools that the user has added, by MCP or a plug-in."""
        added = self.each(lambda each: each.tools() if each._rank in _THEIRS else ())
        return [tool for tools in added for tool in tools]

    def understand(self, words: str, usual: Language) -> tuple[Sequence[ToolCall], Language] | None:
        for language in starting_with(usual):
            for provider in reversed(self._all):
                if calls := self._calls(provider, methodcaller("understand", words, language)):
                    return calls, language
        return None

    def follow_up(
        self, words: str, usual: Language, earlier: ToolCall
    ) -> tuple[Sequence[ToolCall], Language] | None:
        owner, _ = self.tools().get(earlier.name, (None, None))
        for language in starting_with(usual):
            ask = methodcaller("follow_up", words, language, earlier)
            if owner and (calls := self._calls(owner, ask)):
                return calls, language
        return None

    def _calls(
        self, provider: ToolProvider, ask: Callable[[ToolProvider], Sequence[ToolCall]]
    ) -> list[ToolCall]:
        """None if another's tool has taken the name, since it wants other arguments."""
        found = self._guarded(provider, lambda each: list(ask(each)))
        if not found or not found[0]:
            return []
        owners = {name: owner for name, (owner, _) in self.tools().items()}
        if not all(owners.get(call.name) is provider for call in found[0]):
            return []
        return [replace(call, id=new_call_id(), is_instant=True) for call in found[0]]

    def _guarded(
        self, provider: ToolProvider, use: Callable[[ToolProvider], Result]
    ) -> list[Result]:
        try:
            return [use(provider)]
        except Exception as error:
            self._fault(type(provider).__module__, error)
            self._all = [each for each in self._all if each is not provider]
            return []

    def _fault(self, module: str, error: Exception) -> None:
        if module.startswith("sonia_tui."):
            raise error
        cause = f"{type(error).__name__}: {error}"
        text = tr("toolbox.left_out", name=module, cause=cause)
        self._emit(Notice("warning", log.unexpected("a tool provider", error, text)))
