"""The opening of the Wikipedia article that best fits a subject."""

import re
from dataclasses import replace

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Arguments, Tool, ToolResult
from sonia_tui.tools.defining import acting, done, tool
from sonia_tui.tools.provider.online import QUERY, Online, fetch_json, plain, quoted_for_a_model

SENTENCES = 2
_QUERY = {
    "action": "query", "format": "json", "formatversion": 2, "generator": "search", "gsrlimit": 1,
    "prop": "extracts", "exintro": 1, "explaintext": 1, "exsentences": SENTENCES, "redirects": 1,
}  # fmt: skip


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

    def _look_up(self, arguments: Arguments, language: Language) -> ToolResult:
        base = self.context.settings.wikipedia_url.replace("{language}", language)
        found = fetch_json(base, "/w/api.php", {**_QUERY, "gsrsearch": arguments["query"]})
        if "error" in found:
            raise ValueError
        pages = found.get("query", {}).get("pages", ())
        if not pages or not pages[0].get("extract"):
            return done(tr_in(language, "wikipedia.nothing"))
        # Brackets hold pronunciations and dates, which are no use aloud.
        summary = plain(re.sub(r" \([^()]{0,300}\)", "", pages[0]["extract"][:5_000]), 700)
        text = quoted_for_a_model(f"{plain(pages[0]['title'], 100)}: {summary}")
        return ToolResult(True, text, tr_in(language, "wikipedia.found", summary=summary))
