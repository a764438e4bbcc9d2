"""The user's documents: a source of answers, and something to read aloud."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from sonia_tui.config.languages import Language
from sonia_tui.config.safe_text import inert
from sonia_tui.config.settings import Settings
from sonia_tui.tools.abilities.documents.patterns import has
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult, Trait
from sonia_tui.tools.defining import LABEL, acting, tool
from sonia_tui.tools.knowledge.shelf import shelf_of
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.provider.sources import Block, Document, Query
from sonia_tui.tools.reading import slots
from sonia_tui.tools.reading.said import Phrase
from sonia_tui.tools.reading.sentences import FOLLOW_UPS, calls_in

if TYPE_CHECKING:  # these are imported late, since nothing before Ready needs them
    from sonia_tui.tools.abilities.documents.index.collection import Collection
    from sonia_tui.tools.abilities.documents.naming import Manner
    from sonia_tui.tools.abilities.documents.reading_aloud import ReadingAloud

READ, MOVE = "read_document", "move_in_document"
_MOVES = ["next", "back", "again", "start", "ingredients", "left", "step", "stop"]
_RESULTS = 4
_NAME_WORDS = 10


class Documents(ToolProvider):
    tier = Tier.EVERYDAY
    priority = 1  # while something is being read, "what's next?" is not the calendar's
    request_kind = "fact"
    returns_own_words = True  # its secrets were blotted as it was indexed, by rules of its own

    def __init__(self, context: ProviderContext) -> None:
        super().__init__(context)
        self._lock = threading.Lock()
        self._opened: Collection | None = None
        self._known: tuple[Settings | None, list[str]] = None, []
        self._is_warm = self._is_closed = False
        read = tool(
            READ, "Read one of the user's documents aloud.", acting(self._read), title=LABEL,
            manner={"enum": ["loosely", "title", "how"]}, choice={"type": "integer", "minimum": 0},
        )  # fmt: skip
        move = tool(
            MOVE, "Go on in the document that is being read.", acting(self._move), ["to"],
            to={"enum": _MOVES}, index={"type": "integer"}, ingredient={"type": "string"},
        )  # fmt: skip
        self._tools = [
            replace(each, risk="fetch", offered=False, traits=Trait.USERS_OWN)
            for each in (read, move)
        ]

    def tools(self) -> Sequence[Tool]:
        return self._tools

    def summary(self, language: Language) -> str:
        return super().summary(language) if self._opened and self._opened.has_files else ""

    def search(self, query: Query) -> Sequence[Document]:
        found = []
        for hit in self._collection().search(query.terms, _RESULTS) if self._places() else ():
            chunk = hit.chunk
            blocks = (*(Block("heading", text) for text in chunk.headings), *chunk.blocks)
            other = "" if hit.name.lower() == hit.title.lower() else hit.name
            found.append(Document("document", hit.title, blocks, inert(hit.path), other))
        return found

    # Understanding

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        if not self._places():
            return []
        return self._going_on(words, language) or self._beginning(words, language, False)

    def follow_up(self, words: str, language: Language, earlier: ToolCall) -> Sequence[ToolCall]:
        """Its follow-ups outlast a few turns, so `understand` has them."""
        return []

    def last_resort(self, words: str, language: Language) -> Sequence[ToolCall]:
        return self._beginning(words, language, True) if self._places() else []

    def _going_on(self, words: str, language: Language) -> list[ToolCall]:
        aloud, is_topic = self._aloud, self.context.topic.is_about(self)
        if is_topic and (choice := aloud.choice_in(words, language)) is not None:
            return [ToolCall(READ, {"choice": choice})]
        if not aloud.is_reading:
            return []
        follows = is_topic or self.context.host.last_words() == aloud.last_words
        for call in calls_in(self.name, words, language, FOLLOW_UPS):
            arguments = dict(call.arguments)
            is_listed = "ingredient" not in arguments or aloud.lists(arguments["ingredient"])
            if is_listed and (not arguments.pop("follows", False) or follows):
                return [ToolCall(MOVE, arguments)]
        return []

    def _beginning(self, words: str, language: Language, is_unclaimed: bool) -> list[ToolCall]:
        """`is_unclaimed`: no other ability wants the words, so a looser name will do."""
        from sonia_tui.tools.abilities.documents.naming import targets_of

        for call in calls_in(self.name, words, language, name=_name_in):
            name, verb = call.arguments["name"], call.arguments["verb"]
            if has(name, "others") and not has(name, "file"):
                return []
            is_document = has(name, "document")
            manner: Manner = "how" if verb == "how" else "loosely"
            if verb == "read" and not (is_document or is_unclaimed):
                manner = "title"
            if verb == "give" and not has(name, "stepwise"):
                continue
            collection = self._collection()
            is_plain = verb == "read" and has(name, "plainly")
            if targets_of(name, manner, language, collection) or (
                is_plain and collection.has_files
            ):
                return [ToolCall(READ, {"title": name, "manner": manner})]
        return []

    # Its tools

    def _read(self, arguments: Arguments, language: Language) -> ToolResult:
        result = self._aloud.begin(arguments, language)
        if self._aloud.choices:
            self.context.topic.turn_to(self, ToolCall(READ, {}))
        return result

    def _move(self, arguments: Arguments, language: Language) -> ToolResult:
        return self._aloud.move(arguments, language)

    @cached_property
    def _aloud(self) -> "ReadingAloud":
        from sonia_tui.tools.abilities.documents.reading_aloud import ReadingAloud

        return ReadingAloud(self.context, self._collection)

    # Its life

    def warm_up(self) -> None:
        self._is_warm = True
        self._collection()  # with no places, it erases what an earlier run has indexed

    def reconfigure(self, settings: Settings) -> None:
        if self._opened or self._is_warm:
            self._collection()

    def forget(self) -> None:
        if self._opened:
            self._aloud.forget()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        if self._opened:
            self._opened.close()

    def _places(self) -> list[str]:
        """Kept until the settings change, since each caption asks."""
        settings, (known_for, places) = self.context.settings, self._known
        if known_for is not settings:
            places = [str(path.absolute()) for path in shelf_of(settings).documents]
            self._known = settings, places
        return places

    def _collection(self) -> "Collection":
        """Of the places that the setting has now. A question may come before `warm_up`."""
        from sonia_tui.tools.abilities.documents.index.collection import Collection

        with self._lock:
            places, context = self._places(), self.context
            if not self._opened or (self._opened.places != places and not self._is_closed):
                self._opened = Collection(places, context.settings, context.emit, self._opened)
                if self._is_closed:
                    self._opened.close()
            return self._opened


def _name_in(phrase: Phrase) -> slots.Filled:
    fits = len(phrase.words) <= _NAME_WORDS and len(phrase.text) <= slots.TASK_CHARACTERS
    return {"name": phrase.text} if fits and slots.is_content(phrase) else None
