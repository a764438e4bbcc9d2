"""Takes a model's thinking out of its streamed text. Pure."""

import re

from sonia_tui.engines.llm.contract import Retract, Text

_OPENERS = ("<think>", "<thinking>", "[THINK]")
_CLOSERS = ("</think>", "</thinking>", "[/THINK]")
_TAGS = _OPENERS + _CLOSERS
_TAG = re.compile("|".join(map(re.escape, _TAGS)))
_LONGEST_TAG = max(map(len, _TAGS))


class ThinkingFilter:
    """Some templates open the thinking themselves, so that only its closing tag arrives.

    That shows too late to do more than retract. With `wary`, for a model that did it before,
    the text is held until a tag or the end shows what it was.
    """

    def __init__(self, wary: bool = False) -> None:
        self.began_thinking = False  # a closing tag came first
        self.has_text = False
        self._held: list[str] | None = [] if wary else None
        self._maybe_tag = ""
        self._thinking = False
        self._seen_tag = False

    def push(self, delta: str) -> list[Text | Retract]:
        parts: list[Text | Retract] = []
        rest = self._maybe_tag + delta
        while tag := _TAG.search(rest):
            parts += self._text(rest[: tag.start()]) + self._tag(tag[0])
            rest = rest[tag.end() :]
        cut = _start_of_possible_tag(rest)
        self._maybe_tag = rest[cut:]
        return parts + self._text(rest[:cut])

    def flush(self) -> list[Text | Retract]:
        rest, self._maybe_tag = self._maybe_tag, ""
        return self._release() + self._text(rest)

    def _tag(self, tag: str) -> list[Text | Retract]:
        parts: list[Text | Retract]
        if tag in _CLOSERS and not self._seen_tag:
            parts = [Retract()] if self.has_text else []
            self.began_thinking, self.has_text, self._held = True, False, None
        else:
            parts = self._release()
        self._seen_tag, self._thinking = True, tag in _OPENERS
        return parts

    def _release(self) -> list[Text | Retract]:
        held, self._held = self._held, None
        return self._text("".join(held or ()))

    def _text(self, text: str) -> list[Text | Retract]:
        if self._held is not None:
            self._held.append(text)
            return []
        text = text if self.has_text else text.lstrip()
        if self._thinking or not text:
            return []
        self.has_text = True
        return [Text(text)]


def _start_of_possible_tag(text: str) -> int:
    for start in range(max(0, len(text) - _LONGEST_TAG), len(text)):
        if any(tag.startswith(text[start:]) for tag in _TAGS):
            return start
    return len(text)
