"""The opening of the Wikipedia article that best fits a subject."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from sonia_tui.config.languages import Language, alternatives, language_data
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult
from sonia_tui.tools.defining import acting, brief, done, tool
from sonia_tui.tools.provider.online import (
    QUERY,
    Online,
    Unanswered,
    fetch_json,
    plain,
    quoted_for_a_model,
)
from sonia_tui.tools.reading.numbers import numbers_in
from sonia_tui.tools.reading.sentences import names_in
from sonia_tui.tools.words import words_of

SENTENCES = 2
_OFFERED = 3
# Its own `exsentences` ends a sentence at "c." and "Jr.", so the whole opening is asked for.
_QUERY = {
    "action": "query", "format": "json", "formatversion": 2, "generator": "search", "gsrlimit": 6,
    "prop": "extracts|pageprops", "ppprop": "disambiguation", "exintro": 1, "explaintext": 1,
    "redirects": 1,
}  # fmt: skip
_BRACKETS = re.compile(r" \((?:[^()]|\([^()]*\)){0,300}\)")


class Wikipedia(Online):
    priority = -2  # "search Wikipedia for" is no web search
    request_kind = "search"
    defers_to = "guess"

    @property
    def is_on(self) -> bool:
        return self.context.settings.wikipedia

    def tools(self) -> list[Tool]:
        run = acting(self._look_up)
        look_up = tool("search_wikipedia", "An article's summary.", run, ["query"], query=QUERY)
        return [self.guarded(replace(look_up, risk="fetch"))]

    def calls_in(self, words: str, language: Language) -> Sequence[ToolCall]:
        calls = super().calls_in(words, language)
        if calls or not (question := self.context.topic.question_of(self)):
            return calls
        title = _title_meant(words, question.arguments["titles"], language)
        return [ToolCall(question.name, {"query": title})] if title else []

    def _look_up(self, arguments: Arguments, language: Language) -> ToolResult:
        pages = self._pages(arguments["query"], language)
        if pages and _is_a_list_of_meanings(pages[0]):
            return self._ask_which(pages, language)
        if not pages or not (summary := _summary(pages[0].get("extract") or "", language)):
            return done(tr_in(language, "wikipedia.nothing"))
        text = quoted_for_a_model(f"{plain(pages[0]['title'], 100)}: {summary}")
        return ToolResult(True, text, tr_in(language, "wikipedia.found", summary=summary))

    def _pages(self, subject: str, language: Language) -> list[Any]:
        """The best first. They come in the order of their ids, with their rank as `index`."""
        settings = self.context.settings
        base, contact = (
            settings.wikipedia_url.replace("{language}", language),
            settings.wikipedia_contact,
        )
        try:
            found = fetch_json(base, "/w/api.php", {**_QUERY, "gsrsearch": subject}, contact)
        except Unanswered as fault:
            if fault.status in (403, 429) and not contact:
                raise Unanswered("wikipedia.no_contact", fault.status) from None
            raise
        if "error" in found:  # as when its search is too busy
            raise Unanswered("wikipedia.failed")
        pages = found.get("query", {}).get("pages", ())
        return sorted(pages, key=lambda page: (page["title"] != subject, page.get("index", 0)))

    def _ask_which(self, pages: list[Any], language: Language) -> ToolResult:
        name = _BRACKETS.sub("", plain(pages[0]["title"], 100))
        articles = (plain(page["title"], 100) for page in pages if not _is_a_list_of_meanings(page))
        titles = [title for title in articles if set(words_of(name)) <= set(words_of(title))]
        self.context.topic.turn_to(self, ToolCall("search_wikipedia", {"titles": titles}))
        key = "wikipedia.which" if titles else "wikipedia.ambiguous"
        words = tr_in(language, key, name=name, titles="; ".join(titles[:_OFFERED]))
        return ToolResult(True, quoted_for_a_model(words), words)


def _title_meant(words: str, titles: list[str], language: Language) -> str | None:
    """The one that an answer to "Which do you mean?" names, by its words or its place."""
    filler = set(alternatives(language_data(language, "grammar/wikipedia")["around_answers"]))
    for name in names_in(words, language)[:1]:
        said = set(words_of(name)) - filler
        meant = [title for title in titles if said and said <= set(words_of(title))]
        if not meant and len(said) == 1 and (place := numbers_in(language).ordinals.get(min(said))):
            meant = titles[:_OFFERED][place - 1 : place]
        return meant[0] if len(meant) == 1 else None
    return None


def _is_a_list_of_meanings(page: Any) -> bool:
    return "disambiguation" in (page.get("pageprops") or {})  # its value is empty


def _summary(extract: str, language: Language) -> str:
    from sonia_tui.tools.knowledge.passages import sentences_of

    # Brackets hold pronunciations and dates, which are no use aloud.
    text = plain(_BRACKETS.sub("", extract[:5_000]), 5_000)
    return brief(" ".join(islice(sentences_of(text, language), SENTENCES)), 700)
