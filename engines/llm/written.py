"""Takes the calls that a model wrote as text out of its streamed reply. Pure."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from sonia_tui.engines.llm.call_text import NAMESPACES, call_with, calls_in_markup, calls_in_value
from sonia_tui.engines.llm.contract import ReplyPart
from sonia_tui.engines.llm.dialects import WrittenCall, rows
from sonia_tui.engines.llm.lookahead import Lookahead, Phrases, scanned
from sonia_tui.tools.contract import ToolCall

_CALL = re.compile("|".join(row.letters for row in rows(WrittenCall)))
_RESULT = re.compile(
    r"(start|begin|end)?(tool|function)(response|result|output)s?(start|begin|end)?|observation"
)
_ENDS_OF_MESSAGE = ("eomid", "eotid", "call", "imend", "end")
_EVERYDAY = ("function", "tool", "observation", "invoke")  # as placeholders in usage lines
_LONGEST_MARK = 200
_HARMONY = Phrases(
    f"{start}{channel}to=functions."
    for start in ("", "<|start|>assistant", "<|start|>assistant ")
    for channel in ("", "<|channel|>commentary ", "<|channel|>analysis ")
)
_LABELS = Phrases(
    f"{label}{colon}"
    for label in ("tool call", "tool_call", "function call", "function_call", "action", "tool")
    for colon in (":", "s:")
)
_ARGUMENT_LABELS = Phrases(
    ("action input:", "arguments:", "parameters:", "args:", "input:", "[args]", "with arguments")
)
_FUNCTOOLS = Phrases(["functools["])


class _Found(NamedTuple):
    end: int
    calls: list[ToolCall] | None = None  # None: the text up to `end` is ordinary


class _Mark(NamedTuple):
    end: int
    letters: str
    closes: bool
    is_bare: bool  # of attributes
    is_empty: bool  # <a/>


def without_written_calls(
    parts: Iterable[ReplyPart], tool_names: Collection[str]
) -> Iterator[ReplyPart]:
    """All calls come last, and each once."""
    names = frozenset(tool_names)
    spelt = Phrases(f"{space}{name}" for name in names for space in ("", *NAMESPACES))
    return scanned(parts, lambda reply: _Scan(reply, names, spelt).parts())


class _Scan:
    """What was looked at is not looked at again, beyond a few words, so the time is linear."""

    def __init__(self, reply: Lookahead, names: frozenset[str], spelt: Phrases) -> None:
        self._reply, self._names, self._spelt = reply, names, spelt
        self._initials = {each[0] for p in (spelt, _LABELS, _FUNCTOOLS) for each in p.whole if each}
        self._in_code = False

    def parts(self) -> Iterator[ReplyPart]:
        reply, written = self._reply, list[ToolCall]()
        start = at = 0
        has_text = False
        while True:
            if not reply.has_arrived(at) or self._may_open(at):
                yield from reply.text(start, at)
                has_text, start = has_text or start < at, at
            if not reply[at]:
                break
            found = self._may_open(at) and self._find(at)
            if found and found.calls is not None:
                yield from reply.text(start, at)
                has_text = has_text or start < at
                written += found.calls
                start = at = found.end if has_text else reply.skip(found.end, " \t\r\n.,;")
            else:
                at = found.end if found else at + 1
        yield from _once(written, [call for _, call in reply.calls])

    def _may_open(self, at: int) -> bool:
        char, before = self._reply[at], self._reply[at - 1]
        begins_word = not before.isalnum() and before != "_"
        return char in "<[{`~" or (begins_word and char.lower() in self._initials)

    def _find(self, at: int) -> _Found | None:
        reply = self._reply
        if reply.has(at, "```") or reply.has(at, "~~~"):
            return self._fenced(at)
        if self._in_code:
            return None
        if reply[at] != "`":
            return self._call(at)
        if (mark := self._mark(at + 1)) and reply[mark.end] == "`":
            return _Found(mark.end + 1)  # talk about the mark
        found = self._call(at + 1)
        return found and _Found(found.end + (reply[found.end] == "`"), found.calls)

    def _call(self, at: int) -> _Found | None:
        reply = self._reply
        if end := reply.after(at, _HARMONY):
            return self._marked(at, end)
        if reply[at] in ("<", "[") and (found := self._after_mark(at)):
            return found
        if reply[at] in ("{", "["):
            return self._value(at)
        if end := reply.after(at, _FUNCTOOLS):
            return self._value(end - 1)
        if reply[at - 1] in ("", "\n") and (end := reply.after(at, _LABELS)):
            end = reply.skip(end)
            return self._value(end) or self._named(end)
        return self._named(at)

    def _fenced(self, at: int) -> _Found:
        reply, fence = self._reply, self._reply[at] * 3
        body = opened = reply.skip(at, fence)
        if self._in_code:
            self._in_code = False
            return _Found(opened)
        while reply[body].isalnum() or reply[body] == "_":
            body += 1
        body = opened if reply[body] == "(" else body
        kind = _letters(reply.between(opened, body))
        if _RESULT.fullmatch(kind):
            return _Found(self._past(body, fence), [])
        if _CALL.fullmatch(kind):
            end = self._past(body, fence)
            text = reply.between(body, end).removesuffix(fence).strip()
            calls = calls_in_value(text.replace(")\n", "),"), self._names)
            return _Found(end, calls or calls_in_markup(text, self._names, closed=True))
        calls, first = None, reply.skip(body)
        end = first
        while (found := self._printed(end) or self._call(end)) and found.calls is not None:
            calls, end = (calls or []) + found.calls, reply.skip(found.end, " \t\r\n,;")
        is_program = reply[end] not in ("", fence[0]) and reply[first].isalpha()
        if calls is not None and not is_program:
            return _Found(self._past(end, fence), calls)
        self._in_code = True
        return _Found(found.end if found else end)

    def _past(self, at: int, fence: str) -> int:
        while self._reply[at] and not self._reply.has(at, fence):
            at += 1
        return self._reply.skip(at, fence)

    def _printed(self, at: int) -> _Found | None:
        found = self._named(at + len("print(")) if self._reply.has(at, "print(") else None
        return found and _Found(self._reply.skip(found.end, ")"), found.calls)

    def _value(self, at: int) -> _Found | None:
        reply = self._reply
        if reply[at] not in ("{", "["):
            return None
        inside = reply.skip(at + 1)
        if reply[at] == "[" and reply[inside] != "{":
            name = reply.after(inside, self._spelt)
            if not (name and reply[name] == "("):
                return None
        elif reply[at] == "{" and reply[inside] not in ('"', "'", "“", "{"):
            key = reply.skip(inside, "abcdefghijklmnopqrstuvwxyz_")
            if reply[key] != ":":
                return None
        end = self._balanced(at)
        text = reply.between(at, end)
        if text.startswith("{{") and text.endswith("}}"):  # as a template's example shows it
            text = text[1:-1]
        calls = calls_in_value(text, self._names)
        return _Found(end if calls is None else reply.skip(end, "}]"), calls)

    def _named(self, at: int) -> _Found | None:
        reply = self._reply
        if not (named := reply.after(at, self._spelt)):
            return None
        start = named
        if reply[start] != "(":
            start = reply.skip(start, " \t\r\n:")
            start = reply.skip(reply.after(start, _ARGUMENT_LABELS) or start, " \t\r\n:")
            if reply[start] != "{":
                return None
        end = self._balanced(start)
        name = reply.between(at, named)
        return _Found(end, [call_with(name, reply.between(start, end), self._names)])

    def _balanced(self, at: int) -> int:
        """The end of the brackets that open here, or where it shows that they never close."""
        reply, depth, quote, last = self._reply, 0, "", ""
        while char := reply[at]:
            if quote:
                at += char == "\\" and bool(reply[at + 1])
                quote = "" if char == quote else quote
            elif char == '"' or (char == "'" and last in "{[(,:="):
                quote = char
            elif char in "{[(":
                depth += 1
            elif char in "}])":
                depth -= 1
                if not depth:
                    return at + 1
            elif reply.has(at, '<|"|>'):
                at += 4
            elif self._leaves_value(at):
                break
            last = last if char.isspace() else char
            at += 1
        return at

    def _leaves_value(self, at: int) -> bool:
        reply = self._reply
        is_prose = reply.has(at, "\n\n") and reply[at + 2].isalpha()
        return is_prose or reply.has(at, "```") or reply.has(at, "</")

    def _mark(self, at: int) -> _Mark | None:
        reply = self._reply
        closer = {"<": ">", "[": "]"}.get(reply[at])
        if not closer:
            return None
        end = at + 1
        while end - at < _LONGEST_MARK and (reply[end].isalnum() or reply[end] in [*"/|｜_▁-"]):
            end += 1
        name, named = reply.between(at + 1, end), end
        letters = _letters(name)
        is_ours = _CALL.fullmatch(letters) or _RESULT.fullmatch(letters) or name in self._names
        if closer == "]" and not (is_ours and "_" in name and name not in self._names):
            return None
        while is_ours and end - at < _LONGEST_MARK and reply[end] not in ("", "\n", "{", closer):
            end += 1
        if reply[end] == closer:
            closes = "/" in name[:2] or letters.startswith("end") or letters.endswith("end")
            closes = closes or (name.endswith("|") and not name.startswith("|"))
            return _Mark(end + 1, letters, closes, end == named, reply[end - 1] == "/")
        is_cut = not reply[end] and letters.startswith(("tool", "function"))
        if is_cut or (is_ours and reply[named] == "="):
            return _Mark(end, "toolcall", closes=False, is_bare=False, is_empty=False)
        return None

    def _after_mark(self, at: int) -> _Found | None:
        reply = self._reply
        if not (mark := self._mark(at)):
            return None
        is_result = _RESULT.fullmatch(mark.letters)
        is_tool = reply.between(at + 1, mark.end).strip("/>").partition(" ")[0] in self._names
        if not (is_result or is_tool or _CALL.fullmatch(mark.letters)):
            return None
        if mark.closes and not (is_tool and reply[at + 1] != "/"):
            return _Found(mark.end, [])
        if mark.letters in _EVERYDAY and mark.is_bare:
            inside = reply.skip(mark.end)
            if reply[inside] not in ("{", "<") and not reply.after(inside, self._spelt):
                return None
        if mark.is_empty:
            return _Found(mark.end, calls_in_markup(reply.between(at, mark.end), self._names, True))
        if not is_result:
            return self._marked(at, mark.end, mark.letters if is_tool else "")
        at = mark.end
        while reply[at]:
            if (last := self._mark(at)) and last.closes and _RESULT.fullmatch(last.letters):
                return _Found(last.end, [])
            at += 1
        return _Found(at, [])

    def _marked(self, start: int, at: int, own: str = "") -> _Found:
        """Ends at a closing mark, or after the arguments: many templates have no such mark."""
        reply, in_element = self._reply, False
        while char := reply[at]:
            if mark := self._mark(at):
                at = mark.end
                is_last = mark.closes and (_CALL.fullmatch(mark.letters) or mark.letters == own)
                if is_last or mark.letters in _ENDS_OF_MESSAGE:
                    break
            elif reply.has(at, "<param") or reply.has(at, "<arg ") or reply.has(at, "<arg="):
                in_element, at = True, at + 1
            elif reply.has(at, "[ARGS]") or reply.has(at, "[CALL_ID]"):
                at += len("[ARGS]")
            elif char in "{[(" and not in_element:
                return self._listed(start, at)
            else:
                at += 1
            in_element = in_element or bool(mark and mark.letters == "argkey")
        return _Found(at, calls_in_markup(reply.between(start, at), self._names, bool(char)))

    def _listed(self, start: int, at: int) -> _Found:
        """One call's arguments, or any number of whole calls, and the marks that close them."""
        reply, calls = self._reply, list[ToolCall]()
        while True:
            end = self._balanced(at)
            calls += calls_in_markup(reply.between(start, end), self._names, closed=True)
            start = at = reply.skip(end, " \t\r\n,;}])")
            if reply[at] != "{":
                break
        while True:
            if reply.has(at, "```") and self._mark(reply.skip(at + 3)):
                at = reply.skip(at + 3)
            mark = self._mark(at)
            if not (mark and (mark.closes or mark.letters in _ENDS_OF_MESSAGE)):
                return _Found(end, calls)
            end = mark.end
            at = reply.skip(end)


def _letters(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())


def _once(written: list[ToolCall], real: list[ToolCall]) -> list[ToolCall]:
    def key(call: ToolCall) -> str:
        return json.dumps([call.name, dict(call.arguments), call.malformed], sort_keys=True)

    whole = {call.name for call in written + real if call.malformed is None}
    seen = set(map(key, real))
    wanted = (call for call in written if call.malformed is None or call.name not in whole)
    return [call for each, call in {key(c): c for c in wanted}.items() if each not in seen] + real
