"""Assembles tool calls from streamed fragments, as servers really send them. Pure."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sonia_tui.tools.contract import ToolCall


@dataclass
class _Draft:
    index: object
    id: object
    name: str = ""
    arguments: str = ""
    signature: object = None


class CallAssembler:
    def __init__(self) -> None:
        self._drafts: list[_Draft] = []

    def push(self, fragment: Mapping[str, Any]) -> None:
        function = fragment.get("function") or {}
        name, arguments = str(function.get("name") or ""), function.get("arguments")
        if not isinstance(arguments, str):
            arguments = "" if arguments is None else json.dumps(arguments, ensure_ascii=False)
        draft = self._draft_for(fragment.get("index"), fragment.get("id"), name, arguments)
        draft.name = draft.name or name
        draft.arguments += arguments
        draft.signature = fragment.get("extra_content") or draft.signature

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
            another = (id and last.id) or (arguments and json_object(last.arguments) is not None)
            if not (name and last.name and another):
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
