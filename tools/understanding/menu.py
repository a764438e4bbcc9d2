"""What a language model is offered: which tools, and the words that come with them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sonia_tui.config.languages import DEFAULT_LANGUAGE, Language, language_data
from sonia_tui.tools.contract import ToolSpec, Trait
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.provider.registry import Providers
from sonia_tui.tools.understanding.shortlist import Shortlist

_ESSENTIAL = ("type", "enum", "description", "required")


class Menu:
    def __init__(self, providers: Providers, servers: ToolProvider) -> None:
        self._providers, self._servers = providers, servers
        self._shortlist = Shortlist()

    def specs(self, words: str = "", language: Language = DEFAULT_LANGUAGE) -> tuple[ToolSpec, ...]:
        """With at most five of the servers' tools: those for `words`, or else the last five.

        Given `words`, keep it off the audio thread.
        """
        spare, theirs = self.spare_tools(), self._servers.tools()
        if words:
            self._shortlist.choose(theirs, self._providers.context.host.classifier, words, language)
        left_out = {tool.spec.name for tool in theirs} - self._shortlist.of(theirs)
        tools = self._providers.tools().items()
        offered = (tool.spec for name, (_, tool) in tools if tool.offered and name not in left_out)
        return tuple(_shortened(spec) if spec.name in spare else spec for spec in offered)

    def prompt(self, language: Language = DEFAULT_LANGUAGE) -> str:
        own = self._providers.each(lambda provider: provider.prompt())
        return "\n\n".join(filter(None, [language_data(language, "prompts")["tools"], *own]))

    def spare_tools(self) -> frozenset[str]:
        """Those that a model with little room can do without, since plain wordings reach them."""
        tools = self._providers.tools().items()
        return frozenset(name for name, (owner, _) in tools if owner.tier is Tier.EVERYDAY)

    def fetching_tools(self) -> frozenset[str]:
        """The names of those whose results hold text from the internet or a calendar."""
        tools = self._providers.tools().items()
        return frozenset(name for name, (_, tool) in tools if tool.risk == "fetch")

    def added_tools(self) -> list[str]:
        """The names of those that the user has turned on, by a server or a plug-in."""
        return [tool.spec.name for tool in self._providers.added_tools() if tool.offered]

    def has_open_tools(self) -> bool:
        """Whether a model could do more than the built-in abilities."""
        offered = (tool for _, tool in self._providers.tools().values() if tool.offered)
        is_open = any(Trait.OPEN_ENDED in tool.traits for tool in offered)
        return is_open or bool(self._providers.added_tools())

    def warm_up(self) -> None:
        classifier = self._providers.context.host.classifier
        Shortlist().choose(self._servers.tools(), classifier, "", DEFAULT_LANGUAGE)


def _shortened(spec: ToolSpec) -> ToolSpec:
    """Without its limits, which cost a model many tokens."""

    def essentials(schema: Mapping[str, Any]) -> dict[str, Any]:
        kept = {key: value for key, value in schema.items() if key in _ESSENTIAL}
        if "items" in schema:
            kept["items"] = essentials(schema["items"])
        if "properties" in schema:
            kept["properties"] = {n: essentials(each) for n, each in schema["properties"].items()}
        return kept

    return replace(spec, parameters=essentials(spec.parameters))
