"""Takes a model's thinking out of its streamed text. Pure."""

import re

from sonia_tui.engines.llm.contract import Retract, Text
from sonia_tui.engines.llm.dialects import Thinking, rows

_OPENERS = {mark.lower() for row in rows(Thinking) for mark in row.openers}
_CLOSERS = {mark.lower() for row in rows(Thinking) for mark in row.closers}
_PACKAGING = {mark.lower() for row in rows(Thinking) for mark in row.packaging}
_MESSAGE_END = "<|end|>"  # Harmony's, which ends an answer as well as thinking
# Harmony from a server that strips its special tokens: "analysisThe user...assistantfinalHello".
_BARE_OPENER, _BARE_CLOSER = "analysis", "assistantfinal"
_QUOTES = tuple("\"'“‘«")


class _Marks:
    def __init__(self, *marks: str) -> None:
        self.pattern = re.compile("|".join(map(re.escape, marks)), re.IGNORECASE | re.ASCII)
        self._starts = {mark[:end] for mark in marks for end in range(1, len(mark))}
        self._longest = max(map(len, marks))

    def start_of_unfinished(self, text: str) -> int:
        places = range(max(0, len(text) - self._longest), len(text))
        return next((at for at in places if text[at:].lower() in self._starts), len(text))


_IN_ANSWER = _Marks(*_OPENERS, *_CLOSERS, *_PACKAGING, _MESSAGE_END)
_IN_THINKING = _Marks(*_CLOSERS, _MESSAGE_END, _BARE_CLOSER)


class _Prose:
    """Follows the answer far enough to tell a mark from talk about one."""

    def __init__(self) -> None:
        self.last = ""
        self._open_ticks = self._run = 0

    @property
    def is_quoting(self) -> bool:
        return bool(self._after_run()) or self.last in _QUOTES

    def add(self, text: str) -> None:
        for char in text:
            if char == "`":
                self._run += 1
                continue
            self._open_ticks, self._run = self._after_run(), 0
            if char == "\n" and self._open_ticks < 3:
                self._open_ticks = 0
        self.last = text[-1:] or self.last

    def _after_run(self) -> int:
        if not self._open_ticks:
            return self._run
        return 0 if self._run >= self._open_ticks else self._open_ticks


class ThinkingFilter:
    """Some templates open the thinking themselves, so that only its closing tag arrives.

    That shows too late to do more than retract. With `wary`, for a model that did it before,
    the text is held until a tag or the end shows what it was.
    """

    def __init__(self, wary: bool = False) -> None:
        self.began_thinking = False  # a closing tag came first
        self.has_text = False
        self._held: list[str] | None = [] if wary else None
        self._unread = ""
        self._thinking = self._seen_tag = self._has_begun = False
        self._prose = _Prose()
        self._maybe_prose: list[str] | None = None  # from an opener in mid-sentence on

    def push(self, delta: str) -> list[Text | Retract]:
        parts: list[Text | Retract] = []
        rest = self._unread + delta
        if not self._has_begun:
            if _BARE_OPENER.startswith(rest):
                self._unread = rest
                return []
            self._has_begun = True
            self._thinking = self._seen_tag = bool(re.match(f"{_BARE_OPENER}[A-Z]", rest))
        while tag := self._marks.pattern.search(rest):
            parts += self._text(rest[: tag.start()])
            parts += self._text(tag[0]) if self._is_mention(tag[0]) else self._tag(tag[0])
            rest = rest[tag.end() :]
        cut = self._marks.start_of_unfinished(rest)
        self._unread = rest[cut:]
        return parts + self._text(rest[:cut])

    def flush(self, cut_short: bool = False) -> list[Text | Retract]:
        rest, self._unread = self._unread, ""
        if self._maybe_prose is not None and not cut_short:  # it never closed
            rest, self._thinking = "".join(self._maybe_prose) + rest, False
        return self._release() + self._text(rest)

    @property
    def _marks(self) -> _Marks:
        return _IN_THINKING if self._thinking else _IN_ANSWER

    def _is_mention(self, tag: str) -> bool:
        """Thinking may end on a quotation mark, so only code excuses a closer."""
        is_after_quote = self._prose.last in _QUOTES and tag.lower() not in _OPENERS
        return not self._thinking and self._prose.is_quoting and not is_after_quote

    def _tag(self, written: str) -> list[Text | Retract]:
        parts: list[Text | Retract]
        tag = written.lower()
        if tag in _PACKAGING:
            return []
        if tag in _CLOSERS and not self._seen_tag:
            parts = [Retract()] if self.has_text else []
            self.began_thinking, self.has_text, self._held = True, False, None
            self._prose = _Prose()
        else:
            parts = self._release()
        self._seen_tag, self._thinking = True, tag in _OPENERS
        is_in_sentence = self._thinking and self.has_text and self._prose.last == " "
        self._maybe_prose = [written] if is_in_sentence else None
        return parts

    def _release(self) -> list[Text | Retract]:
        held, self._held = self._held, None
        return self._passed_on("".join(held or ()))

    def _text(self, text: str) -> list[Text | Retract]:
        if self._thinking:
            if self._maybe_prose is not None:
                self._maybe_prose.append(text)
            return []
        self._prose.add(text)
        if self._held is not None:
            self._held.append(text)
            return []
        return self._passed_on(text)

    def _passed_on(self, text: str) -> list[Text | Retract]:
        text = text if self.has_text else text.lstrip()
        self.has_text |= bool(text)
        return [Text(text)] if text else []
