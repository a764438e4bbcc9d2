"""Assembles tool calls from streamed fragments, as servers really send them. Pure."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sonia_tui.config import limits
from sonia_tui.tools.contract import ToolCall


@dataclass
class _Draft:
    index: object
    id: object
    name: str = ""
    joined: str = ""
    restated: str = ""  # as it reads if a fragment may repeat all those before it
    signature: object = None

    @property
    def arguments(self) -> str:
        """Only one of the two readings can be JSON."""
        is_restated = json_object(self.joined) is None and json_object(self.restated) is not None
        return self.restated if is_restated else self.joined


class CallAssembler:
    def __init__(self) -> None:
        self._drafts: list[_Draft] = []

    def push(self, fragment: Mapping[str, Any]) -> str:
        """Gives what it adds to the arguments."""
        function = fragment.get("function") or {}
        name, arguments = str(function.get("name") or ""), function.get("arguments")
        if not isinstance(arguments, str):
            arguments = "" if arguments is None else json.dumps(arguments, ensure_ascii=False)
        draft = self._draft_for(fragment.get("index"), fragment.get("id"), name, arguments)
        draft.name = draft.name or name
        added = arguments.removeprefix(draft.restated)
        draft.joined = (draft.joined + arguments)[: limits.REPLY_CHARACTERS]
        draft.restated += added
        draft.signature = fragment.get("extra_content") or draft.signature
        return added

    def calls(self, cut_short: bool) -> list[ToolCall]:
        """Each gets an id of ours, since a server's may be empty, repeated or refused later."""
        return [_finished(draft, cut_short) for draft in self._drafts if draft.name]

    @property
    def signatures(self) -> list[object]:
        """One for each of `calls`."""
        return [draft.signature for draft in self._drafts if draft.name]

    def _draft_for(self, index: object, id: object, name: str, arguments: str) -> _Draft:
        """An index may be missing or always 0, and an id missing or empty."""
        peers = [draft for draft in self._drafts if index is None or draft.index == index]
        if known := [draft for draft in peers if id and draft.id == id]:
            return known[-1]
        if peers:
            last = peers[-1]
            if not (name and last.name):
                return last
            if not ((id and last.id) or (arguments and json_object(last.arguments) is not None)):
                return last
        self._drafts.append(_Draft(index, id))
        return self._drafts[-1]


def json_object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text, parse_constant=_refuse)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


def _finished(draft: _Draft, cut_short: bool) -> ToolCall:
    if draft.arguments.strip() in ("", "null") and not cut_short:
        return ToolCall(draft.name, {})
    arguments = json_object(draft.arguments)
    if arguments is None:
        return ToolCall(draft.name, {}, malformed=draft.arguments or "{")
    return ToolCall(draft.name, arguments)
