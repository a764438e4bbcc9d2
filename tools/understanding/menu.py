"""What a language model is offered: which tools, and the words that come with them.

A model must read its prompt again from the first thing that changes. So the start of the prompt
stands until the settings change, and what comes and goes is in a note after the user's words.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sonia_tui.config.languages import DEFAULT_LANGUAGE
from sonia_tui.config.settings import Settings
from sonia_tui.tools.contract import Request, Tool, ToolCall, ToolResult, ToolSpec, Trait
from sonia_tui.tools.defining import brief
from sonia_tui.tools.provider import Tier, ToolProvider
from sonia_tui.tools.provider.registry import Providers
from sonia_tui.tools.understanding.relay import RELAY, signature, unwrapped
from sonia_tui.tools.understanding.shortlist import shortlist

_ESSENTIAL = ("type", "enum", "description", "required")
_MOST_PLUG_IN_TOOLS = 10  # in the start. More are treated as the servers' are
_NOTE_CHARACTERS, _FIRST_LINE_CHARACTERS, _SKILL_CHARACTERS = 640, 420, 160
# In English, as the descriptions are.
_FURTHER_TOOLS = f"Further tools, to call with {RELAY.name}:"
_SKILLS = "If the request fits one of these skills, call read_skill and follow it:"


@dataclass(frozen=True)
class Start:
    settings: Settings  # that it is for
    words: str  # the providers' additions to the system prompt
    specs: tuple[ToolSpec, ...]  # those that a model can best do without come last
    spare: frozenset[str]


class Menu:
    def __init__(self, providers: Providers, servers: ToolProvider) -> None:
        self._providers, self._servers = providers, servers
        self._start: Start | None = None

    def specs(self) -> tuple[ToolSpec, ...]:
        """All that are offered now, in the start or through the relay."""
        spare = self.spare_tools()
        offered = (tool.spec for tool in self._offered().values())
        return tuple(_shortened(spec) if spec.name in spare else spec for spec in offered)

    def start(self) -> Start:
        start, settings = self._start, self._providers.context.settings
        is_current = start and start.settings == settings
        if not start or not is_current or (RELAY not in start.specs and self._beyond(start)):
            self._start = start = self._new_start(settings)
        return start

    def relayed(self) -> Mapping[str, Tool]:
        """Those that are offered, and not in the start."""
        return self._beyond(self.start())

    def note(self, request: Request, earlier: str = "") -> str:
        """On the relayed tools and the skills that suit it. Keep it off the audio thread.

        `earlier` is the turn before.
        """
        skills = self._skills()
        candidates = [*self.relayed().values(), *skills]
        classifier = self._providers.context.host.classifier
        lines: dict[str, list[str]] = {_FURTHER_TOOLS: [], _SKILLS: []}
        room = _NOTE_CHARACTERS
        for at, tool in enumerate(shortlist(candidates, classifier, request, earlier)):
            is_skill = any(tool is skill for skill in skills)
            line = _skill_line(tool.spec) if is_skill else _tool_line(tool, is_first=not at)
            if len(line) <= room:
                room -= len(line)
                lines[_SKILLS if is_skill else _FURTHER_TOOLS].append(line)
        return "\n".join("\n- ".join([title, *own]) for title, own in lines.items() if own)

    def meant_by(self, call: ToolCall) -> ToolCall:
        return unwrapped(call, self._offered())

    def spare_tools(self) -> frozenset[str]:
        """Those that a model with little room can do without, since plain wordings reach them."""
        tools = self._providers.tools().items()
        return frozenset(name for name, (owner, _) in tools if owner.tier is Tier.EVERYDAY)

    def fetching_tools(self) -> frozenset[str]:
        """The names of those whose results hold text that others wrote."""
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
        request = Request("chat", DEFAULT_LANGUAGE, "hello")
        shortlist([*self._servers.tools(), *self._skills()], classifier, request, "")

    def _offered(self) -> dict[str, Tool]:
        return {name: tool for name, (_, tool) in self._providers.tools().items() if tool.offered}

    def _skills(self) -> Sequence[Tool]:
        """As tools that do nothing, to be ranked among the real ones."""
        specs = (ToolSpec(name, text, {}) for name, text in self._providers.skills().items())
        return [Tool(spec, lambda *_: ToolResult(False, "")) for spec in specs]

    def _beyond(self, start: Start) -> dict[str, Tool]:
        """A server's tool is never in it, though one of ours may be whose name it has taken."""
        listed = {spec.name for spec in start.specs} - {t.spec.name for t in self._servers.tools()}
        return {name: tool for name, tool in self._offered().items() if name not in listed}

    def _new_start(self, settings: Settings) -> Start:
        theirs = {tool.spec.name for tool in self._servers.tools()}
        if len({*self.added_tools()} - theirs) > _MOST_PLUG_IN_TOOLS:
            theirs.update(self.added_tools())
        relay = [RELAY] if theirs or settings.mcp_config else []
        specs = (*relay, *(spec for spec in self.specs() if spec.name not in theirs))
        words = "\n\n".join(filter(None, self._providers.each(lambda provider: provider.prompt())))
        return Start(settings, words, specs, self.spare_tools())


def _tool_line(tool: Tool, is_first: bool) -> str:
    explained = signature(tool, is_explained=is_first)
    is_short = len(explained) <= _FIRST_LINE_CHARACTERS
    return brief(explained if is_short else signature(tool, False), _FIRST_LINE_CHARACTERS)


def _skill_line(skill: ToolSpec) -> str:
    return f"{skill.name}: {brief(skill.description, _SKILL_CHARACTERS)}"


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
