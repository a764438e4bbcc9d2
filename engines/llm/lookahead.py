"""A streamed reply as text that can be indexed, and is fetched only as far as it is looked at."""

from collections.abc import Callable, Iterable, Iterator

from sonia_tui.engines.llm.contract import ReplyPart, Retract, Text
from sonia_tui.tools.contract import ToolCall


class _Retracted(Exception):
    """Unwinds a scan, so that what it held back is forgotten too."""


class Phrases:
    """Fixed texts, in any letter case."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self.whole = frozenset(phrase.lower() for phrase in phrases)
        self.starts = frozenset(each[:end] for each in self.whole for end in range(len(each)))


class Lookahead:
    """What a scan decides depends on the characters alone, never on how they were cut."""

    def __init__(self, parts: Iterator[ReplyPart]) -> None:
        self.calls: list[tuple[int, ToolCall]] = []  # each with the length of the text before it
        self._parts = parts
        self._chars: list[str] = []

    def __getitem__(self, at: int) -> str:
        """Waits for that character. Empty past the end."""
        while at >= len(self._chars):
            part = next(self._parts, None)
            if part is None:
                return ""
            if isinstance(part, Retract):
                raise _Retracted
            if isinstance(part, Text):
                self._chars += part.delta
            else:
                self.calls.append((len(self._chars), part))
        return self._chars[at] if at >= 0 else ""

    def has_arrived(self, at: int) -> bool:
        return at < len(self._chars)

    def between(self, start: int, end: int) -> str:
        return "".join(self._chars[start:end])

    def text(self, start: int, end: int) -> list[Text]:
        return [Text(text)] if (text := self.between(start, end)) else []

    def has(self, at: int, text: str) -> bool:
        return all(self[at + offset] == char for offset, char in enumerate(text))

    def after(self, at: int, phrases: Phrases) -> int | None:
        """The end of the longest of them that begins here."""
        seen, end = "", None
        while seen in phrases.starts and (char := self[at]):
            seen, at = seen + char.lower(), at + 1
            end = at if seen in phrases.whole else end
        return end

    def skip(self, at: int, chars: str = " \t\r\n") -> int:
        while (char := self[at]) and char in chars:
            at += 1
        return at


def scanned(
    parts: Iterable[ReplyPart], scan: Callable[[Lookahead], Iterator[ReplyPart]]
) -> Iterator[ReplyPart]:
    """The parts that `scan` gives. It starts afresh after each retraction."""
    source, calls = iter(parts), list[tuple[int, ToolCall]]()
    while True:
        reply = Lookahead(source)
        reply.calls += [(0, call) for _, call in calls]  # only text is retracted
        try:
            yield from scan(reply)
        except _Retracted:
            calls = reply.calls
            yield Retract()
        else:
            return
