"""Parses a streamed chat completion: bytes in, reply parts out. Pure."""

import json
import math
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import httpx2

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.config.system.event_stream import EVENT_BYTES, events_in
from sonia_tui.engines.llm.contract import ReplyPart, Token
from sonia_tui.engines.llm.deltas import Deltas
from sonia_tui.engines.llm.faults import Refusal
from sonia_tui.engines.llm.manners import Proof
from sonia_tui.engines.llm.thinking import ThinkingFilter
from sonia_tui.engines.llm.tool_calls import CallAssembler

_END = "[DONE]"
_KEEP_ALIVE = re.compile(r"ping|keep.?alive|heartbeat", re.I)  # as the name of an event
_COMMENT = re.compile(r"^(?::|event:|id:|retry:|data:\s*$).*", re.M)
# Older llama-server's own field, and a proxy's bare JSON. A reader of events skips both.
_STRAY_ERROR = re.compile(r'^(?:error:|(?=\{"error": ?[{"].*\}\s*$))(.+)', re.M)
_TOO_LONG = ("length", "max_tokens", "model_length")
_FILTERED = ("content_filter", "safety", "recitation", "prohibited_content", "sensitive")


class StreamParser:
    """Raises Refusal for an error inside the stream, and SoniaError for a stream that is wrong."""

    def __init__(self, wary: bool = False) -> None:
        self.thinking = ThinkingFilter(wary)
        self.done = False
        self.progress = 0  # grows with real work, and not with keep-alives or empty deltas
        self.tokens: list[Token] = []  # all the text so far, as it came
        self._wary = wary
        self._calls = CallAssembler()
        self._text, self._thought = Deltas(), Deltas()
        self._chances: deque[float] = deque()  # of each piece of text that is still held
        self._characters = 0
        self._began = False
        self._finish_reason = ""
        self._details: list[dict[str, Any]] = []
        self.proof: Proof | None = None

    @property
    def has_written(self) -> bool:
        return self._characters > 0

    @property
    def cut_by(self) -> str:
        reason = self._finish_reason
        return "length" if reason in _TOO_LONG else "filter" if reason.startswith(_FILTERED) else ""

    def read(self, body: Iterable[bytes]) -> Iterator[ReplyPart]:
        """One response. After a Refusal, the next request's may follow."""
        self.done = self._began = False
        self._finish_reason = ""
        tail, has_events = bytearray(), False

        def kept() -> Iterator[bytes]:
            for piece in body:
                tail.extend(piece)
                if len(tail) > EVENT_BYTES and not has_events:
                    raise SoniaError(tr("llm.malformed"))
                del tail[:-EVENT_BYTES]
                yield piece

        try:
            for event in events_in(kept()):
                has_events = True
                if event.event == "error":
                    raise Refusal(200, event.data)
                if not _KEEP_ALIVE.fullmatch(event.event):
                    yield from self._documents(event.data)
                if self.done:
                    break
        except httpx2.SSEError as error:
            raise SoniaError(tr("llm.malformed")) from error
        text = tail.decode("utf-8-sig", "replace")
        if stray := _STRAY_ERROR.search(text):
            raise Refusal(200, stray[1])
        if not has_events and (whole := _COMMENT.sub("", text).strip()):  # it was not streamed
            yield from self._documents(whole)
            self.done = True
        yield from self._finish()

    def _finish(self) -> Iterator[ReplyPart]:
        """Calls come only now, so a broken stream runs none."""
        yield from self._written(self._text.flush())
        if self._began and not (self.done or self._finish_reason):
            raise SoniaError(tr("llm.cut_off"))
        cut_short = bool(self.cut_by)
        if not (cut_short and self._wary):  # else what is held may be thinking that never ended
            yield from self.thinking.flush(cut_short)
        calls = [] if self.cut_by == "filter" else self._calls.calls(cut_short)
        if not calls and not self.thinking.has_text:
            faults = {"length": tr("llm.only_thought"), "filter": tr("llm.filtered")}
            raise SoniaError(faults.get(self.cut_by, tr("llm.empty")))
        if calls:
            signatures = zip((call.id for call in calls), self._calls.signatures, strict=True)
            details = [
                {key: x.whole() if isinstance(x, Deltas) else x for key, x in detail.items()}
                for detail in self._details
            ]
            self.proof = Proof(dict(signatures), details, self._thought.whole())
        yield from calls

    def _documents(self, data: str) -> Iterator[ReplyPart]:
        """There are several if the server puts no blank line between its events."""
        decoder = json.JSONDecoder(strict=False)
        try:
            while (data := data.lstrip()) and not data.startswith(_END):
                chunk, end = decoder.raw_decode(data)
                data = data[end:]
                yield from self._chunk(chunk[0] if isinstance(chunk, list) else chunk)
        except (ValueError, TypeError, AttributeError, LookupError, RecursionError) as error:
            raise SoniaError(tr("llm.malformed")) from error
        self.done = bool(data)

    def _chunk(self, chunk: Mapping[str, Any]) -> list[ReplyPart]:
        if chunk.get("error") or "error" in (chunk.get("object"), chunk.get("type")):
            raise Refusal(200, chunk)
        self._began = True
        self.progress += "prompt_progress" in chunk
        choice = (chunk.get("choices") or [{}])[0]
        self._finish_reason = (choice.get("finish_reason") or self._finish_reason).lower()
        if choice.get("error") or self._finish_reason == "error":
            raise Refusal(200, choice if choice.get("error") else "")
        delta = choice.get("delta") or choice.get("message") or {}
        text, thought = _text_and_thought(delta.get("content") or delta.get("refusal") or "")
        thought += delta.get("reasoning_content") or delta.get("reasoning") or ""
        parts: list[ReplyPart] = []
        if self._finish_reason and not choice.get("delta"):  # the whole message, to sum up
            parts = self._written(self._text.flush())
            text = text.removeprefix(self._text.text)
        self._count("".join(self._thought.push(thought)))
        scores = [each["logprob"] for each in (choice.get("logprobs") or {}).get("content") or ()]
        self._chances += [math.exp(min(0, *scores)) if scores else 0] * bool(text)
        for detail in delta.get("reasoning_details") or ():
            added = _join_detail(self._details, detail)
            self._count("" if thought else added or " ")
        lone_call = [{"function": delta["function_call"]}] if delta.get("function_call") else ()
        for fragment in delta.get("tool_calls") or lone_call:
            added = self._calls.push(fragment)
            self._count(str({**(fragment.get("function") or {}), "arguments": added}))
        return parts + self._written(self._text.push(text))

    def _written(self, pieces: list[str]) -> list[ReplyPart]:
        parts: list[ReplyPart] = []
        for piece in pieces:
            chance = self._chances.popleft()
            self._count(piece)
            self.tokens += [Token(piece, chance)] * bool(piece)
            parts += self.thinking.push(piece)
        return parts

    def _count(self, written: str) -> None:
        self.progress += bool(written)
        self._characters += len(written)
        if self._characters > limits.REPLY_CHARACTERS:
            raise SoniaError(tr("llm.endless", characters=limits.REPLY_CHARACTERS))


def _text_and_thought(content: Any) -> tuple[str, str]:
    """`content` is text, a part, or a list of parts."""
    if isinstance(content, str):
        return content, ""
    if isinstance(content, list):
        parts = [_text_and_thought(part) for part in content]
        return "".join(text for text, _ in parts), "".join(thought for _, thought in parts)
    kind = content.get("type") or "text"
    words = "".join(_text_and_thought(content.get("text") or content.get("refusal") or ""))
    if kind in ("text", "output_text", "refusal") and not content.get("thought"):
        return words, ""
    return "", words + "".join(_text_and_thought(content.get("thinking") or ""))


def _join_detail(details: list[dict[str, Any]], detail: Mapping[str, Any]) -> str:
    """The pieces of one block of thinking go back whole, with the signature that came last.

    Gives the text that this piece adds.
    """
    last = details[-1] if details else {}
    is_same = all(last.get(field) == detail.get(field) for field in ("type", "index"))
    if not (last and is_same and "data" not in detail):
        details.append(last := {})
    added = []
    for field, value in detail.items():
        if field in ("text", "summary") and value:
            last[field] = last.get(field) or Deltas()
            added += last[field].push(value)
        elif value or field not in last:
            last[field] = value
    return "".join(added)
