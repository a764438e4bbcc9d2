"""Every tool provider, ours like anyone else's, found by its entry point."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import EntryPoint
from operator import methodcaller
from typing import Any, TypeVar, cast

from sonia_tui.config.languages import LANGUAGES, Language, abilities, examples_of, starting_with
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import strings_of, tr
from sonia_tui.config.system import log
from sonia_tui.tools.contract import Tool, ToolCall, Trait, new_call_id
from sonia_tui.tools.events import Notice
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.provider.context import Neighbours, ProviderContext
from sonia_tui.tools.provider.reader import Reader, Reading
from sonia_tui.tools.provider.sources import Document, Query
from sonia_tui.tools.reading.sentences import intents_of, tables_of
from sonia_tui.tools.reading.wording import compile_all

Result = TypeVar("Result")
Understood = tuple[Sequence[ToolCall], Language]


class Providers:
    """A third party's provider that raises is left out, with a warning. One of ours is a bug."""

    def __init__(self, shared: Callable[[Neighbours], ProviderContext]) -> None:
        self.context = shared(self)
        self._all: dict[str, ToolProvider] = {}
        self._readers: dict[str, Reader] = {}
        self._contexts = [self.context]
        for name, entry in abilities().items():
            self.add(name, partial(_load, entry), entry.module)

    def add(self, name: str, make: Callable[[ProviderContext], object], module: str) -> None:
        self._contexts.append(context := replace(self.context, name=name))
        try:
            if not isinstance(provider := make(context), ToolProvider):
                raise TypeError(f"{name} is no ToolProvider")
            reader = provider.open_reader()
            if not _is_ours(module):
                _check_data(name)
                reader = cast(Reader, _GuardedReader(reader, partial(self._leave_out, provider)))
        except Exception as error:
            self._fault(module, error)
            return
        every = [*self._all.items(), (name, provider)]
        self._all = dict(sorted(every, key=lambda it: (it[1].tier, it[1].priority, it[0])))
        self._readers[name] = reader

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def each(self, use: Callable[[ToolProvider], Result]) -> list[Result]:
        return [result for each in self._all.values() for result in self.ask(each, use)]

    def ask(self, provider: ToolProvider, use: Callable[[ToolProvider], Result]) -> list[Result]:
        """Its one answer, or none if it raises."""
        try:
            return [use(provider)]
        except Exception as error:
            self._leave_out(provider, error)
            return []

    def reconfigure(self, settings: Settings) -> None:
        for context in self._contexts:
            context.settings = settings
        self.each(lambda provider: provider.reconfigure(settings))

    # Providers and their tools

    def named(self, name: str) -> ToolProvider | None:
        return self._all.get(name)

    def find(self, kind: type[Result]) -> Result:
        return next(each for each in self._all.values() if isinstance(each, kind))

    def tools(self) -> dict[str, tuple[ToolProvider, Tool]]:
        found: dict[str, tuple[ToolProvider, Tool]] = {}
        for pairs in self.each(lambda p: [(tool.spec.name, (p, tool)) for tool in p.tools()]):
            for name, pair in pairs:
                found.setdefault(name, pair)
        return dict(sorted(found.items(), key=lambda item: item[1][0].tier is Tier.ADDED))

    def tool(self, name: str) -> Tool | None:
        return self._first_with(name)[1]

    def owner_of(self, call: ToolCall) -> ToolProvider | None:
        return self._first_with(call.name)[0]

    def _first_with(self, name: str) -> tuple[ToolProvider, Tool] | tuple[None, None]:
        """A request asks this several times, so it stops before listing every provider's tools."""
        listed = ((p, t) for p in self._all.values() for t in self.ask(p, methodcaller("tools")))
        found = ((p, tool) for p, tools in listed for tool in tools if tool.spec.name == name)
        return next(found, (None, None))

    def has_trait(self, call: ToolCall, trait: Trait) -> bool:
        return bool((tool := self.tool(call.name)) and trait in tool.traits)

    def added_tools(self) -> list[Tool]:
        added = self.each(lambda each: each.tools() if each.tier is Tier.ADDED else ())
        return [tool for tools in added for tool in tools]

    def skills(self) -> Mapping[str, str]:
        return {k: v for found in self.each(lambda each: each.skills()) for k, v in found.items()}

    def summaries(self, language: Language, has_a_model: bool) -> Sequence[str]:
        def summary(provider: ToolProvider) -> str:
            return provider.summary(language) if has_a_model or not provider.needs_a_model else ""

        return list(filter(None, self.each(summary)))

    def briefings(self, language: Language) -> Sequence[Callable[[], str]]:
        def line(provider: ToolProvider, make: Callable[[], str]) -> str:
            return "".join(self.ask(provider, lambda _: "".join(make())))

        makers = self.each(lambda provider: (provider, provider.briefing(language)))
        return [partial(line, provider, make) for provider, make in makers if make]

    def contents(self, language: Language) -> Sequence[str]:
        held = self.each(lambda provider: provider.contents(language).values())
        return [line for headings in held for lines in headings for line in lines]

    def offered_names(self, besides: object) -> Mapping[str, bool]:
        def names(provider: ToolProvider) -> dict[str, bool]:
            tools = () if provider is besides else provider.tools()
            return {t.spec.name: provider.tier is not Tier.ESSENTIAL for t in tools if t.offered}

        return {name: way for each in reversed(self.each(names)) for name, way in each.items()}

    def has_a_source(self) -> bool:
        return any(self.each(lambda provider: provider.is_a_source))

    def search(self, query: Query) -> Sequence[Document]:
        return [each for found in self.each(lambda p: list(p.search(query))) for each in found]

    # Their understanding

    def reader(self, name: str) -> Reader | None:
        return self._readers[name] if name in self._all else None

    def reader_of(self, call: ToolCall) -> Reader | None:
        owner = self.owner_of(call)
        return self.reader(owner.context.name) if owner else None

    def understand(self, words: str, usual: Language) -> Understood | None:
        """The calls that a grammar has for the whole of `words`, and the language that has them."""
        for language in starting_with(usual):
            if calls := self._first_calls(methodcaller("understand", words, language)):
                return calls, language
        return None

    def follow_up(self, words: str, usual: Language, earlier: ToolCall) -> Understood | None:
        owner = self.owner_of(earlier)
        for language in starting_with(usual):
            ask = methodcaller("follow_up", words, language, earlier)
            if owner and (calls := self._calls(owner, ask)):
                return calls, language
        return None

    def taking_every_turn(self, words: str, language: Language) -> list[ToolCall]:
        return self._first_calls(methodcaller("takes_every_turn", words, language))

    def last_resort(self, words: str, language: Language) -> list[ToolCall]:
        return self._first_calls(methodcaller("last_resort", words, language))

    def _first_calls(self, ask: Callable[[ToolProvider], Sequence[ToolCall]]) -> list[ToolCall]:
        found = (self._calls(provider, ask) for provider in reversed(self._all.values()))
        return next(filter(None, found), [])

    def _calls(
        self, provider: ToolProvider, ask: Callable[[ToolProvider], Sequence[ToolCall]]
    ) -> list[ToolCall]:
        """None if another's tool has taken the name, since it wants other arguments."""
        calls = next(iter(self.ask(provider, lambda each: list(ask(each)))), [])
        if not all(self.owner_of(call) is provider for call in calls):
            return []
        return [replace(call, id=new_call_id(), is_instant=True) for call in calls]

    def _leave_out(self, provider: ToolProvider, error: Exception) -> None:
        self._fault(type(provider).__module__, error)
        self._all = {name: each for name, each in self._all.items() if each is not provider}

    def _fault(self, module: str, error: Exception) -> None:
        if _is_ours(module):
            raise error
        text = tr("toolbox.left_out", name=module, cause=f"{type(error).__name__}: {error}")
        self.context.emit(Notice("warning", log.unexpected("a tool provider", error, text)))


class _GuardedReader:
    """Where a third party's reader raises, the answer is that of one which reads nothing."""

    def __init__(self, reader: Reader, on_fault: Callable[[Exception], None]) -> None:
        self._reader, self._blank, self._on_fault = reader, Reader(reader.context), on_fault

    def __getattr__(self, name: str) -> Any:
        def guarded(*arguments: object) -> object:
            try:
                if (result := member(*arguments)) is None and name == "read":
                    raise TypeError("read returned None, and not a Reading")
                if isinstance(result, Reading) and result.unread:
                    tr(result.unread)
                return result
            except Exception as error:
                self._on_fault(error)
                return getattr(self._blank, name)(*arguments)

        return guarded if callable(member := getattr(self._reader, name)) else member


def prepare_data(name: str) -> None:
    """Parses now what its first request would wait for."""
    for language in LANGUAGES:
        strings_of(name, language)
        compile_all(name, language)
        for table in tables_of(name, language):
            intents_of(name, language, table)


def _check_data(name: str) -> None:
    """A fault in a plug-in's files must not wait for a request."""
    prepare_data(name)
    for language in LANGUAGES:
        examples_of(name, language)
        for key, text in strings_of(name, language).items():
            if key.startswith("doing.") and "{" in text:
                raise ValueError(f"the string {key} can have no placeholder")


def _load(entry: EntryPoint, context: ProviderContext) -> object:
    return entry.load()(context)


def _is_ours(module: str) -> bool:
    return module.startswith("sonia_tui.")
