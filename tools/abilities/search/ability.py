"""Web search, through the user's own SearXNG."""

from dataclasses import replace

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.abilities.search.findings import findings_in
from sonia_tui.tools.contract import Arguments, Tool, ToolCall, ToolResult, Trait
from sonia_tui.tools.defining import acting, brief, done, failed, tool
from sonia_tui.tools.provider.online import (
    QUERY,
    Online,
    Unanswered,
    fetch_json,
    plain,
    quoted_for_a_model,
)

# It answers 403 when JSON is not among its formats. Its limiter lets only browsers through.
_REFUSALS = {403: "search.no_json", 429: "search.limited"}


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
        except Unanswered as fault:
            raise Unanswered(_REFUSALS.get(fault.status, fault.key), fault.status) from None
        if findings := findings_in(found):
            sources = " ".join(filter(None, (each.url for each in findings)))
            text = quoted_for_a_model("\n".join([*(each.text for each in findings), sources]))
            return ToolResult(True, text, tr_in(language, "search.found", result=findings[0].text))
        if silent := found.get("unresponsive_engines"):
            causes = "; ".join(plain(f"{name}, {cause}", 60) for name, cause in silent[:3])
            return failed(tr_in(language, "search.unresponsive", causes=causes), final=True)
        return done(tr_in(language, "search.nothing"))
