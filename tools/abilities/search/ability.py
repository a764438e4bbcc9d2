"""Web search, through the user's own SearXNG."""

from dataclasses import replace

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult, Trait
from sonia_tui.tools.defining import acting, brief, done, tool
from sonia_tui.tools.provider.online import (
    QUERY,
    Online,
    Unanswered,
    fetch_json,
    plain,
    quoted_for_a_model,
)

RESULTS = 5


class Search(Online):
    request_kind = "search"
    defers_to = "guess"  # "look up the weather" is for the weather

    @property
    def is_on(self) -> bool:
        return bool(self.context.settings.searxng_url)

    def tools(self) -> list[Tool]:
        search = tool("search_web", "Search the web.", acting(self._search), ["query"], query=QUERY)
        return [self.guarded(replace(search, risk="fetch", traits=Trait.OPEN_ENDED))]

    def stand_in(self, subject: str, words: str) -> ToolCall | None:
        is_served = subject == "news" and self.is_on
        return ToolCall("search_web", {"query": brief(words)}) if is_served else None

    def _search(self, arguments: Arguments, language: Language) -> ToolResult:
        query = {"q": arguments["query"], "format": "json", "language": language}
        try:
            found = fetch_json(self.context.settings.searxng_url, "/search", query)
        except Unanswered as fault:  # which is how it says that JSON is not among its formats
            raise Unanswered("search.no_json") if fault.status == 403 else fault from None
        answers = [a["answer"] if isinstance(a, dict) else a for a in found.get("answers", ())]
        lines = [plain(answer, 300) for answer in answers[:1]]
        results = found["results"][:RESULTS]
        lines += [
            f"{plain(each['title'], 100)}: {plain(each.get('content') or '', 300)}"
            for each in results
        ]
        if not lines:
            return done(tr_in(language, "search.nothing"))
        sources = " ".join(plain(each.get("url", ""), 200) for each in results)
        text = quoted_for_a_model("\n".join([*lines, sources]))
        return ToolResult(True, text, tr_in(language, "search.found", result=lines[0]))
