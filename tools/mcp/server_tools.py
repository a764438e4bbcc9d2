"""A server's own tools: reads run at once, and writes are grounded and held to the policy."""

import os
import re
from collections import deque
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, Literal

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.contract import Action, Arguments, Tool, ToolResult, ToolSpec, Turn
from sonia_tui.tools.defining import listed
from sonia_tui.tools.mcp import dates
from sonia_tui.tools.mcp.connection import Connection
from sonia_tui.tools.mcp.entry import ServerConfig
from sonia_tui.tools.mcp.grounding import Grounding, Ungrounded
from sonia_tui.tools.mcp.home.guard import guarded
from sonia_tui.tools.mcp.home.house import LIVE_CONTEXT, House, intent_of
from sonia_tui.tools.mcp.outcomes import read_result, refusal, write_result
from sonia_tui.tools.mcp.picking import answering_part

_READS_REMEMBERED = 8
_DESCRIPTION_CHARACTERS = 1000
_PROSE = re.compile(r"(?i)message|msg|body|text|content|description|comment|summary|note|subject")
_WORKING_FOLDER = re.compile(
    r"(?i)(repo(sitory)?|project|work(ing|space)?)_?(path|dir\w*|root)|cwd"
)


class _Noting(Grounding):
    """Lets through what the model composed, for the user to approve."""

    composed: tuple[str, ...] = ()

    def check(self, name: str, value: Any, schema: Any) -> Any:
        try:
            return super().check(name, value, schema)
        except Ungrounded:
            self.composed, self.indirect = (*self.composed, name), True
            return value


class ServerTools:
    def __init__(self, connection: Connection, write_policy: str) -> None:
        self._connection = connection
        self._config = connection.config
        self._write_policy = write_policy
        self.house = House(connection)
        self._places = _configured_paths(connection.config)
        self._reads: deque[set[str]] = deque(maxlen=_READS_REMEMBERED)

    def tools(self) -> list[Tool]:
        is_a_home = self.house.is_there
        return [self._tool(spec, is_a_home) for spec in self._connection.offered().values()]

    def _tool(self, spec: ToolSpec, is_a_home: bool) -> Tool:
        is_the_state = is_a_home and intent_of(spec.name) == LIVE_CONTEXT
        reads = is_the_state or spec.name in self._config.read_only
        write = partial(self._write, spec, self._write_policy)
        prepare = partial(self._read, spec) if reads else write
        risk: Literal["read", "write"] = "read" if reads else "write"
        tool = Tool(self._described(spec), prepare, risk=risk, known=self._known(spec))
        if not is_a_home:
            return tool
        return guarded(tool, self.house, write, partial(self._write, spec, "confirm"))

    def _known(self, spec: ToolSpec) -> Arguments:
        """The repository or root that a tool works in, where the config names just one."""
        folders = self._places[1:] or self._places
        names = filter(_WORKING_FOLDER.fullmatch, _arguments_of(spec))
        is_plain = len(folders) == 1 and not self._config.url
        return dict.fromkeys(names, str(folders[0])) if is_plain else {}

    def _described(self, spec: ToolSpec) -> ToolSpec:
        """A model cannot fill in `repo_path` unless it is told the folder."""
        description = spec.description[:_DESCRIPTION_CHARACTERS]
        if re.search("path|dir|repo", " ".join(_arguments_of(spec)), re.I) and not self._config.url:
            folders = filter(Path.is_dir, self._places[1:] or self._places)
            description += f" (Folder: {', '.join(map(str, folders)) or self._config.folder})"
        return replace(spec, description=description)

    def _read(self, spec: ToolSpec, arguments: Arguments, turn: Turn) -> Action:
        def run() -> ToolResult:
            reply = self._connection.call(spec.name, arguments)
            if reply.ok:
                paths = {v for v in arguments.values() if isinstance(v, str) and os.path.isabs(v)}  # noqa: PTH117
                self._reads.append(paths | _identifiers(reply.text))
            part = answering_part(reply.text, spec, turn.words, turn.language)
            return read_result(reply, self._config.name, turn.language, part)

        return Action(run)

    def _write(
        self, spec: ToolSpec, policy: str, proposed: Arguments, turn: Turn
    ) -> Action | ToolResult:
        language, now = turn.language, dates.local_now()
        if policy == "deny":
            return refusal(tr_in(language, "mcp.denied"))
        grounding = _Noting(turn, now, self._places, set().union(*self._reads))
        arguments = grounding.check(spec.name, proposed, spec.parameters)
        made_up = [name for name in grounding.composed if not _PROSE.search(name)]
        if made_up and not turn.model_has_tools:  # a small model's names and ids are never right
            turn.asked_for = _as_words(made_up[0])
            return refusal(tr_in(language, "mcp.ask", argument=turn.asked_for))
        tool, server = f"“{spec.title}”" if spec.title else _as_words(spec.name), self._config.name
        confirm = tr_in(language, "mcp.use", tool=tool)
        known = self._known(spec)  # the panel shows it, and a path is long to hear
        if told := {k: v for k, v in arguments.items() if k not in known or known[k] != v}:
            details = _recited(told, language, now)
            confirm = tr_in(language, "mcp.use_with", tool=tool, arguments=details)
        if grounding.composed:
            names = listed(list(dict.fromkeys(map(_as_words, grounding.composed))), language)
            confirm = tr_in(language, "mcp.composed", action=confirm, arguments=names)

        def run() -> ToolResult:
            reply = self._connection.call(spec.name, arguments)
            part = answering_part(reply.text, spec, turn.words, language)
            return write_result(reply, tool, server, language, part)

        asks = policy == "confirm" or grounding.indirect
        return Action(
            run, writes=True, confirm=confirm if asks else None, arguments=arguments,
            needs_word=spec.name in self._connection.destructive,
        )  # fmt: skip


def _arguments_of(spec: ToolSpec) -> list[str]:
    properties = spec.parameters.get("properties")
    return list(properties) if isinstance(properties, dict) else []


def _configured_paths(config: ServerConfig) -> list[Path]:
    """The working folder, then the arguments that name a folder."""
    words = [word.rpartition("=")[2] for word in config.argv[1:]]
    paths = [config.folder, *(config.folder / word for word in words if word)]
    return [Path(os.path.normpath(path)) for path in paths if os.path.isdir(path)]  # noqa: PTH112


def _identifiers(text: str) -> set[str]:
    """File names and ids, which nobody says aloud, as opposed to ordinary words."""
    tokens = (token.strip(".:") for token in re.findall(r"[\w./:@+-]{3,200}", text[:100_000]))
    return {token for token in tokens if not token.isalpha()}


def _as_words(name: str) -> str:
    return re.sub(r"[_-]+|(?<=[a-z])(?=[A-Z])", " ", name).lower()


def _recited(value: Any, language: Language, now: datetime) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{_as_words(k)} {_recited(v, language, now)}" for k, v in value.items())
    if isinstance(value, list):
        return ", ".join(_recited(item, language, now) for item in value)
    if isinstance(value, bool):
        return tr_in(language, "mcp.on" if value else "mcp.off")
    if isinstance(value, str):
        moment = dates.read_iso(value)
        return dates.say(moment, language, now) if moment else f"“{value}”"
    return tr_in(language, "mcp.empty") if value is None else str(value)
