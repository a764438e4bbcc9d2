"""Reads a document a step at a time, and keeps the place."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sonia_tui.config.languages import Language, language_data
from sonia_tui.config.safe_text import inert
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.abilities.documents.index.collection import Collection
from sonia_tui.tools.abilities.documents.naming import Target, labels_of, picked, targets_of
from sonia_tui.tools.abilities.documents.recital import Recital, Recited
from sonia_tui.tools.contract import Arguments, ToolResult
from sonia_tui.tools.defining import done, failed
from sonia_tui.tools.events import Source
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.provider.topic import TOPIC_SECONDS
from sonia_tui.tools.reading.sentences import names_in
from sonia_tui.tools.words import words_of

KEPT_SECONDS = 6 * 3600  # since the last move: dough has to rise
_KEPT_AT_THE_END = 15 * 60
_CHOICES_SAID = 4


@dataclass(frozen=True)
class _Place:
    """It holds none of the text, which is looked up at each move and so follows an edit."""

    target: Target
    at: int
    until: float


class ReadingAloud:
    def __init__(self, context: ProviderContext, collection: Callable[[], Collection]) -> None:
        self._context, self._collection = context, collection
        self._place: _Place | None = None
        self.choices: Sequence[Target] = ()  # between which she has just asked
        self.last_words = ""

    @property
    def is_reading(self) -> bool:
        return bool((place := self._place) and self._context.clock.steady() < place.until)

    def lists(self, ingredient: str) -> bool:
        place = self._place
        return bool(place and place.target.outline(self._collection()).ingredients_with(ingredient))

    def choice_in(self, words: str, language: Language) -> int | None:
        """The place among `choices` that an answer names."""
        choices, places = self.choices, language_data(language, "grammar/common")["places"]
        for name in names_in(words, language) if choices else ():
            said = range(min(len(choices), _CHOICES_SAID))
            if (place := places.get(" ".join(words_of(name)))) and place <= len(said):
                return said[int(place - 1 if place > 0 else place)]
            if len(fitting := picked(name, labels_of(choices))) == 1:
                return fitting[0]
        return None

    def begin(self, arguments: Arguments, language: Language) -> ToolResult:
        collection, (choices, self.choices) = self._collection(), (self.choices, ())
        if "choice" in arguments:
            targets = choices[arguments["choice"] :][:1]
        else:
            targets = targets_of(arguments["title"], arguments["manner"], language, collection)
        if not targets:
            key = "documents.none" if collection.is_complete else "documents.none_yet"
            return failed(tr_in(language, key), final=True)
        if len(targets) == 1:
            return self._say(targets[0], Recital.opening, language)
        self.choices = sorted(targets, key=lambda each: (each.name, each.path))
        *others, last = labels_of(self.choices)[:_CHOICES_SAID]
        key = "documents.which_of_many" if targets[_CHOICES_SAID:] else "documents.which"
        words = tr_in(language, key, others="; ".join(others), last=last, count=len(targets))
        return ToolResult(True, words, words, final=True)

    def move(self, arguments: Arguments, language: Language) -> ToolResult:
        place, to, self.choices = self._place, arguments["to"], ()
        if not place or to == "stop":
            self.forget()
            return done(tr_in(language, "documents.stopped_reading"))
        wanted = arguments.get("ingredient", "")
        moves: dict[str, Callable[[Recital], Recited]] = {
            "next": lambda recital: recital.next(place.at),
            "back": lambda recital: recital.back(place.at),
            "again": lambda recital: recital.again(place.at),
            "start": Recital.opening,
            "ingredients": lambda recital: recital.ingredients(place.at, wanted),
            "left": lambda recital: recital.left(place.at),
            "step": lambda recital: recital.step(place.at, arguments.get("index", 1)),
        }
        return self._say(place.target, moves[to], language)

    def forget(self) -> None:
        self._place, self.choices, self.last_words = None, (), ""

    def _say(
        self, target: Target, move: Callable[[Recital], Recited], language: Language
    ) -> ToolResult:
        outline = target.outline(self._collection())
        if not (outline.parts or outline.ingredients):
            self.forget()
            return failed(tr_in(language, "documents.gone"), final=True)
        said = move(Recital(target.name, outline, language))
        seconds = KEPT_SECONDS if said.at < len(outline.parts) - 1 else _KEPT_AT_THE_END
        until = self._context.clock.steady() + (TOPIC_SECONDS if said.is_over else seconds)
        self._place, self.last_words = _Place(target, said.at, until), said.words
        if said.quote:
            source = Source("document", target.title, said.quote, said.passage, inert(target.path))
            self._context.emit(source)
        return ToolResult(True, said.words, said.words, final=True)
