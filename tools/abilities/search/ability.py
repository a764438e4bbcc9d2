"""Web search, through the user's own SearXNG."""

from dataclasses import replace

from sonia_tui.config.strings import Language, tr_in
from sonia_tui.tools.contract import Arguments, Tool, ToolResult
from sonia_tui.tools.defining import acting, done, tool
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
    name = "search"
    _kind = "search"

    @property
    def is_on(self) -> bool:
        return bool(self.context.settings.searxng_url)

    def tools(self) -> list[Tool]:
        search = tool("search_web", "Search the web.", acting(self._search), ["query"], query=QUERY)
        return [self.guarded(replace(search, risk="fetch"))]

    def _search(self, arguments: Arguments, language: Language) -> ToolResult:
        query = {"q": arguments["query"], "format": "json", "language": language}
        try:
            found = fetch_json(self.context.settings.searxng_url, "/search", query)
        except Unanswered as fault:  # which is how it says that JSON is not among its formats
            raise Unanswered("search.no_json") if fault.status == 403 else fault from None
        answers = [
            each["answer"] if isinstance(each, dict) else each for each in found.get("answers", ())
        ]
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
