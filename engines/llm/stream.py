"""Parses a streamed chat completion: bytes in, reply parts out. Pure."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.engines.llm.contract import ReplyPart, Token
from sonia_tui.engines.llm.faults import Refusal
from sonia_tui.engines.llm.manners import Proof
from sonia_tui.engines.llm.thinking import ThinkingFilter
from sonia_tui.engines.llm.tool_calls import CallAssembler

_LINE_BYTES = 1_000_000
_OTHER_FIELDS = (b":", b"event:", b"id:", b"retry:")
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
        self._unended_line = b""
        self._characters = 0
        self._began = False
        self._finish_reason = ""
        self._document = bytearray()  # an answer that was not streamed may have many lines
        self._thought: list[str] = []
        self._details: list[dict[str, Any]] = []
        self.proof: Proof | None = None

    @property
    def has_written(self) -> bool:
        return self._characters > 0

    @property
    def cut_by(self) -> str:
        reason = self._finish_reason
        return "length" if reason in _TOO_LONG else "filter" if reason.startswith(_FILTERED) else ""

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
        if self._document:
            self.done = True
            yield from self._event(bytes(self._document))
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
            self.proof = Proof(dict(signatures), self._details, "".join(self._thought))
        yield from calls

    def expect_another_answer(self) -> None:
        """What a refused request left must not be read with the next one's."""
        self.done = self._began = False
        self._finish_reason, self._unended_line = "", b""
        self._document.clear()

    def _line(self, line: bytes) -> list[ReplyPart]:
        if self._document or (not self._began and line in (b"{", b"[", b"[{")):
            self._document += line
            if len(self._document) > _LINE_BYTES:
                raise SoniaError(tr("llm.malformed"))
            return []
        payload = line.removeprefix(b"data:").strip()
        if not payload or line.startswith(_OTHER_FIELDS):
            return []
        if payload == b"[DONE]":
            self.done = True
            return []
        if line.startswith(b"error:"):  # older llama-server
            raise Refusal(200, line.removeprefix(b"error:").decode(errors="replace"))
        return self._event(payload)

    def _event(self, payload: bytes) -> list[ReplyPart]:
        try:
            chunk = json.loads(payload.decode(errors="replace"))
            return self._chunk(chunk[0] if isinstance(chunk, list) else chunk)
        except (ValueError, TypeError, AttributeError, LookupError, RecursionError) as error:
            raise SoniaError(tr("llm.malformed")) from error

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
        self._count(text + thought)
        scores = [each["logprob"] for each in (choice.get("logprobs") or {}).get("content") or ()]
        self.tokens += [Token(text, math.exp(min(0, *scores)) if scores else 0)] * bool(text)
        self._thought += [thought] * bool(thought)
        for detail in delta.get("reasoning_details") or ():
            self._count("" if thought else str(detail.get("text") or " "))
            _join_detail(self._details, dict(detail))
        lone_call = [{"function": delta["function_call"]}] if delta.get("function_call") else ()
        for fragment in delta.get("tool_calls") or lone_call:
            self._count(str(fragment.get("function")))
            self._calls.push(fragment)
        return list(self.thinking.push(text))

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


def _join_detail(details: list[dict[str, Any]], detail: dict[str, Any]) -> None:
    """The pieces of one block of thinking go back whole, with the signature that came last."""
    last = details[-1] if details else {}
    is_same = all(last.get(field) == detail.get(field) for field in ("type", "index"))
    if last and is_same and "data" not in detail:
        for field, value in detail.items():
            if value:
                last[field] = last.get(field, "") + value if field in ("text", "summary") else value
    else:
        details.append(detail)
