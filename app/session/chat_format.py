"""The shape of chat.json: the original Sonia's, with a few more fields that it ignores."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

from sonia_tui.config import limits
from sonia_tui.config.languages import LANGUAGES
from sonia_tui.config.system.sieve import Sieve, number_in
from sonia_tui.engines.conversation import Conversation, Entry
from sonia_tui.engines.events import Source
from sonia_tui.engines.llm.tool_calls import json_object
from sonia_tui.tools.contract import new_call_id

VERSION = 1
_LATEST = 10**11  # later times are no dates
# An entry's marks, and whether each is usually set. Only an unusual one is stored.
_MARKS = ("language", "interrupted", "ok", "aside", "free", "at", "announced")
_USUALLY = {name: name == "ok" for name in _MARKS}
_SOURCE_FIELDS = [field.name for field in fields(Source)]
HEAD = re.compile(rb'\{"v": 1, "next_id": \d+, "entries": \[\n')
END = b"\n]}\n"


def document_of(entries: Sequence[Entry], next_id: int) -> str:
    return f'{{"v": {VERSION}, "next_id": {next_id}, "entries": [\n{rows_of(entries)}{END.decode()}'


def rows_of(entries: Sequence[Entry]) -> str:
    """One to a line. Encoding 10,000 in one call would hold up the audio threads."""
    return ",\n".join(json.dumps(_stored(entry), ensure_ascii=False) for entry in entries)


def is_blank(data: bytes) -> bool:
    """Whether it is the file of a cleared conversation."""
    head = HEAD.match(data)
    return bool(head and data[head.end() :] == END)


def usable(document: Any, sieve: Sieve) -> dict[str, Any]:
    ids = set[int]()

    def checked(row: Any) -> Any:
        row = row | {"id": number_in(row["id"])}
        if _entry(row).id in ids:
            raise ValueError
        ids.add(row["id"])
        return row

    rows, next_id = sieve.each(document["entries"], checked), 1
    with suppress(TypeError):
        next_id = int(number_in(document.get("next_id")))
    return {"next_id": next_id, "entries": rows}


def from_document(document: Any) -> Conversation:
    entries = [_entry(row) for row in document["entries"]]
    highest = max((entry.id for entry in entries), default=0)
    return Conversation(_paired(entries), max(document.get("next_id", 1), highest + 1))


def _stored(entry: Entry) -> dict[str, object]:
    marks = {name: getattr(entry, name) for name in _USUALLY}
    unusual = {name: mark for name, mark in marks.items() if bool(mark) != _USUALLY[name]}
    if entry.sources:
        unusual["sources"] = [vars(source) for source in entry.sources]
    return {"id": entry.id, "msg": entry.message, **unusual}


def _entry(row: Any) -> Entry:
    stored, id = row["msg"], row["id"]
    role = stored["role"]
    if role not in ("system", "user", "assistant", "tool") or type(id) is not int or id < 1:
        raise ValueError
    message: dict[str, Any] = {"role": role, "content": _text(stored.get("content"))}
    if role == "tool":
        message["tool_call_id"] = str(stored.get("tool_call_id") or "")
    elif role == "assistant" and stored.get("tool_calls"):
        message["tool_calls"] = [_call(call) for call in stored["tool_calls"]]
    language = row.get("language") if row.get("language") in LANGUAGES else None
    interrupted, aside = row.get("interrupted") is True, row.get("aside") is True
    at = row["at"] if type(row.get("at")) in (int, float) and 0 < row["at"] < _LATEST else None
    ok, free = row.get("ok") is not False, row.get("free") is True
    announced = row.get("announced") is True
    sources = _sources(row.get("sources")) if role == "assistant" else ()
    return Entry(id, message, language, interrupted, ok, aside, at, free, announced, sources)


def _sources(stored: Any) -> tuple[Source, ...]:
    """One that is damaged is left out, and its reply stays."""
    sources = []
    for each in stored[: limits.SOURCES_OF_A_REPLY] if isinstance(stored, list) else ():
        with suppress(TypeError, ValueError):
            known = {name: each[name] for name in _SOURCE_FIELDS if name in each}
            sources.append(Source(**known).shortened())
    return tuple(sources)


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content or ())


def _call(call: Any) -> dict[str, Any]:
    name, arguments = call["function"]["name"], call["function"].get("arguments")
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments, ensure_ascii=False)
    function = {
        "name": str(name),
        "arguments": "{}" if json_object(arguments) is None else arguments,
    }
    return {"id": str(call.get("id") or ""), "type": "function", "function": function}


def _paired(entries: list[Entry]) -> list[Entry]:
    """Without system messages, calls that have no result, and results that have no call."""
    groups: list[list[Entry]] = []
    for entry in entries:
        if entry.message["role"] in ("user", "assistant"):
            groups.append([entry])
        elif entry.message["role"] == "tool" and groups:
            groups[-1].append(entry)
    return [entry for first, *results in groups for entry in _answered(first, results)]


def _answered(asking: Entry, results: list[Entry]) -> list[Entry]:
    if "tool_calls" not in asking.message:
        return [asking]
    waiting = list(asking.message["tool_calls"])
    calls: list[Mapping[str, Any]] = []
    kept = []
    for result in results:
        call = next((c for c in waiting if c["id"] == result.message["tool_call_id"]), None)
        if call:
            waiting.remove(call)
            is_usable = call["id"] and all(call["id"] != other["id"] for other in calls)
            id = call["id"] if is_usable else new_call_id()
            calls.append(call | {"id": id})
            kept.append(replace(result, message={**result.message, "tool_call_id": id}))
    message = {"role": "assistant", "content": asking.message["content"]}
    if calls:
        return [replace(asking, message=message | {"tool_calls": calls}), *kept]
    return [replace(asking, message=message)] if message["content"] else []
