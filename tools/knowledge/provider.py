"""Answers a question from the sources, for any engine, and tells where an answer came from."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

from sonia_tui.config import limits
from sonia_tui.config.languages import Language
from sonia_tui.config.settings import usual_language
from sonia_tui.config.settings.places import in_use
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Arguments, Request, Tool, ToolCall, ToolResult, Trait
from sonia_tui.tools.defining import done, read_tool
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.provider.online import QUERY
from sonia_tui.tools.reading.sentences import first_call

if TYPE_CHECKING:
    from sonia_tui.tools.knowledge.answer import Answer

_ANSWERS_KEPT = 8  # a reply may be prepared several times before its turn is certain


class Knowledge(ToolProvider):
    tier = Tier.EVERYDAY
    priority = -1
    request_kind = "fact"
    returns_own_words = True

    def __init__(self, context: ProviderContext) -> None:
        super().__init__(context)
        self._prepared: deque[tuple[str, Answer]] = deque(maxlen=_ANSWERS_KEPT)
        self._last: Answer | None = None
        self._piped = ""

    def tools(self) -> Sequence[Tool]:
        answer = read_tool("answer_from_source", "", self._answer, ["question"], question=QUERY)
        piped = read_tool("answer_from_piped_text", "", self._about_piped, [], question=QUERY)
        search = read_tool(
            "search_library", "Passages from the offline encyclopedia and the user's documents.",
            self._search, ["question"], question=QUERY,
        )  # fmt: skip
        own = [
            replace(answer, risk="fetch", foretell=self._foretell),
            replace(piped, risk="fetch"),
            replace(read_tool("tell_more", "", self._tell_more), risk="fetch"),
            replace(read_tool("tell_source", "", self._tell_source), risk="fetch"),
        ]
        is_offered = bool(self._places)
        return [
            *(replace(tool, offered=False, traits=Trait.USERS_OWN) for tool in own),
            replace(search, risk="fetch", offered=is_offered, traits=Trait.UNGATED),
        ]

    def understand(self, words: str, language: Language) -> Sequence[ToolCall]:
        """Most of its sentences are meant for it only straight after an answer from a source."""
        follows = bool(self.context.topic.source or self.context.host.last_source())
        calls = first_call(self.name, words, language, follows)
        return () if calls and calls[0].name == "tell_more" and not self._last else calls

    def consult(self, request: Request) -> Request:
        """The request with an answer in place of talk, if a source has one. It has no effects."""
        from sonia_tui.tools.knowledge import consulting  # it would delay Ready

        found = consulting.for_request(request, self._last, self.context)
        asked = {"question": found.question.text[: limits.QUESTION_CHARACTERS]}
        # A note needs no rewording, and nothing near health is left to a model.
        is_note = found.answer and found.answer.passage.document.origin == "note"
        is_for_a_model = found.passages and not (is_note or request.health_topic)
        briefing = ToolCall("search_library", asked) if is_for_a_model else None
        is_unserved = not (request.calls or request.health_topic or request.tool or request.skill)
        if not (answer := found.answer or (found.offer if is_unserved else None)):
            return replace(request, briefing=briefing) if request.talk else request
        self._prepared.appendleft((asked["question"], answer))
        calls = [ToolCall("answer_from_source", asked, is_instant=True)]
        if consulting.keeps_referral(request, found.question):
            return replace(request, calls=calls)
        fact = Request("fact", request.language, request.words, 1, talk="world", briefing=briefing)
        if found.answer:
            return replace(fact, calls=calls)
        return replace(fact, waiting=calls, reply=tr_in(request.language, "knowledge.offer"))

    def call_about(self, piped: str, question: str) -> ToolCall:
        """The text is no argument of it, since those are stored and shown to models."""
        self._piped = piped
        asked = {"question": question[: limits.QUESTION_CHARACTERS]}
        return ToolCall("answer_from_piped_text", asked, is_instant=True)

    def commit(self, request: Request) -> None:
        """After any other subject, "he" and "tell me more" no longer mean her last answer's."""
        is_own = any(call.name == tool.spec.name for call in request.calls for tool in self.tools())
        if self._last and not (is_own or self._last.outlives(request.words, request.language)):
            self._last = None

    def warm_up(self) -> None:
        import_module("sonia_tui.tools.knowledge.consulting")
        model = self.context.host.comprehension
        if model and (self._places or self.context.providers.has_a_source()):
            model.prepare(usual_language(self.context.settings))

    def forget(self) -> None:
        self._last = None
        self._prepared.clear()

    @property
    def _places(self) -> Sequence[str]:
        return in_use("library", self.context.settings.library)

    def _foretell(self, arguments: Arguments, language: Language) -> str:
        answer = self._prepared_for(arguments)
        return answer.words if answer else ""

    def _prepared_for(self, arguments: Arguments) -> "Answer | None":
        return next((a for asked, a in [*self._prepared] if asked == arguments["question"]), None)

    def _answer(self, arguments: Arguments, language: Language) -> ToolResult:
        return self._told(self._prepared_for(arguments), "knowledge.unknown", language)

    def _about_piped(self, arguments: Arguments, language: Language) -> ToolResult:
        from sonia_tui.tools.knowledge.piped import about_piped

        text, self._piped = self._piped, ""
        words, source = about_piped(text, arguments["question"], language, self.context)
        if source:
            self.context.emit(source)
        return done(words)

    def _tell_more(self, arguments: Arguments, language: Language) -> ToolResult:
        return self._told(self._last and self._last.more(), "knowledge.no_more", language)

    def _told(self, answer: "Answer | None", otherwise: str, language: Language) -> ToolResult:
        if not answer:
            return done(tr_in(language, otherwise))
        self._last = answer.after(self._last)
        self.context.emit(answer.source)
        return done(answer.words)

    def _search(self, arguments: Arguments, language: Language) -> ToolResult:
        from sonia_tui.tools.knowledge.consulting import EVERY, consult
        from sonia_tui.tools.knowledge.question import Question

        found = consult(Question.of(arguments["question"], language), EVERY, self.context)
        lines = [
            f"- {each.context or each.document.origin}: {each.quote}" for each in found.passages
        ]
        heading = "knowledge.passages" if lines else "knowledge.nothing"
        text = "\n".join([tr_in(language, heading), *lines])
        return replace(self._told(found.answer, "knowledge.unknown", language), text=text)

    def _tell_source(self, arguments: Arguments, language: Language) -> ToolResult:
        if not (source := self.context.host.last_source()):
            return done(tr_in(language, "knowledge.from.nowhere"))
        self.context.emit(source)
        key = "data" if source.origin == "library" and not source.place else source.origin
        words = tr_in(language, f"knowledge.from.{key}", title=source.title, place=source.place)
        return done(words)
