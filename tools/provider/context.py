"""What a provider is given: the same for ours as for a third party's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Protocol, TypeVar

from sonia_tui.config.languages import Language
from sonia_tui.config.settings import Settings
from sonia_tui.config.system.storage import Sift
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.contract import Announce, Tool
from sonia_tui.tools.events import Emit
from sonia_tui.tools.provider.history import History
from sonia_tui.tools.provider.host import Host
from sonia_tui.tools.provider.sources import Document, Query
from sonia_tui.tools.provider.topic import Topic
from sonia_tui.tools.schedule.clocks import Clocks, local_time
from sonia_tui.tools.schedule.scheduler import Scheduler
from sonia_tui.tools.store import Store

Content = TypeVar("Content")
Provider = TypeVar("Provider")


class Neighbours(Protocol):
    """What one provider may know of the others."""

    def find(self, kind: type[Provider]) -> Provider: ...

    def tool(self, name: str) -> Tool | None: ...

    def has_a_source(self) -> bool: ...

    def search(self, query: Query) -> Sequence[Document]:
        """What each source has for it."""

    def added_tools(self) -> Sequence[Tool]:
        """Those that the user has added, by MCP or a plug-in."""

    def skills(self) -> Mapping[str, str]:
        """The description of each active one, by name."""

    def summaries(self, language: Language, has_a_model: bool) -> Sequence[str]: ...

    def briefings(self, language: Language) -> Sequence[Callable[[], str]]: ...

    def contents(self, language: Language) -> Sequence[str]:
        """Each thing that they hold for the user, such as a note."""

    def offered_names(self, besides: object) -> Mapping[str, bool]:
        """Of the other providers' tools, and whether each gives way to one that was added."""


@dataclass
class ProviderContext:
    name: str  # of its entry point, by which its grammar, strings and examples are found
    settings: Settings  # replaced when the user changes one, so read it at each use
    emit: Emit
    announce: Announce  # said until it was heard to its end or withdrawn
    clock: Clocks
    closing: Cancellation
    host: Host
    scheduler: Scheduler
    providers: Neighbours
    topic: Topic = field(default_factory=Topic)
    history: History = field(default_factory=History)

    @property
    def today(self) -> date:
        return local_time(self.clock).date()

    def store(
        self, name: str, parse: Callable[[Any], Content], version: int = 1, sift: Sift | None = None
    ) -> Store[Content]:
        """The file `name`.json of the data folder. See `Store` for `parse` and `sift`."""
        return Store(self.settings, self.emit, name, parse, version, sift)
