"""Parses a streamed chat completion: bytes in, reply parts out. Pure."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.engines.llm.contract import ReplyPart
from sonia_tui.engines.llm.faults import Refusal
from sonia_tui.engines.llm.thinking import ThinkingFilter
from sonia_tui.engines.llm.tool_calls import CallAssembler

_LINE_BYTES = 1_000_000
_OTHER_FIELDS = (b":", b"event:", b"id:", b"retry:")


class StreamParser:
    """Raises Refusal for an error inside the stream, and SoniaError for a stream that is wrong."""

    def __init__(self, wary: bool = False) -> None:
        self.thinking = ThinkingFilter(wary)
        self.done = False
        self.progress = 0  # grows with real work, and not with keep-alives or empty deltas
        self._wary = wary
        self._calls = CallAssembler()
        self._unended_line = b""
        self._characters = 0
        self._began = False
        self._finish_reason: object = None

    @property
    def has_written(self) -> bool:
        return self._characters > 0

    def push(self, data: bytes) -> Iterator[ReplyPart]:
        *lines, self._unended_line = (self._unended_line + data).split(b"\n")
        if len(self._unended_line) > _LINE_BYTES:
            raise SoniaError(tr("llm.malformed"))
        for line in lines:
            if not self.done:
                yield from self._line(line.strip())

    def finish(self) -> Iterator[ReplyPart]:
        """The end of the body. Calls come only now, so a broken stream runs none."""
        yield from self.push(b"\n")
        if self._began and not (self.done or self._finish_reason):
            raise SoniaError(tr("llm.cut_off"))
        cut_short = self._finish_reason == "length"
        if not (cut_short and self._wary):  # else what is held may be thinking that never ended
            yield from self.thinking.flush()
        calls = self._calls.calls(cut_short)
        if not calls and not self.thinking.has_text:
            raise SoniaError(tr("llm.only_thought") if cut_short else tr("llm.empty"))
        yield from calls

    def _line(self, line: bytes) -> list[ReplyPart]:
        payload = line.removeprefix(b"data:").strip()
        if not payload or line.startswith(_OTHER_FIELDS):
            return []
        if payload == b"[DONE]":
            self.done = True
            return []
        try:
            if line.startswith(b"error:"):  # older llama-server
                raise Refusal(200, json.loads(line.removeprefix(b"error:")))
            return self._chunk(json.loads(payload.decode(errors="replace")))
        except (ValueError, TypeError, AttributeError, LookupError, RecursionError) as error:
            raise SoniaError(tr("llm.malformed")) from error

    def _chunk(self, chunk: Mapping[str, Any]) -> list[ReplyPart]:
        if chunk.get("error") or chunk.get("object") == "error":
            raise Refusal(200, chunk)
        self._began = True
        self.progress += "prompt_progress" in chunk
        choice = (chunk.get("choices") or [{}])[0]
        self._finish_reason = choice.get("finish_reason") or self._finish_reason
        delta = choice.get("delta") or choice.get("message") or {}
        text = delta.get("content") or ""
        self._count(text + (delta.get("reasoning_content") or delta.get("reasoning") or ""))
        for fragment in delta.get("tool_calls") or ():
            self._count(str(fragment.get("function")))
            self._calls.push(fragment)
        return list(self.thinking.push(text))

    def _count(self, written: str) -> None:
        self.progress += bool(written)
        self._characters += len(written)
        if self._characters > limits.REPLY_CHARACTERS:
            raise SoniaError(tr("llm.endless", characters=limits.REPLY_CHARACTERS))
