"""Lists a folder, and quotes a file or answers from it. What `cat` would ask about is refused."""

# ruff: noqa: PTH111, PTH112  (pathlib raises on words that can be no path)

import os
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from sonia_tui.config.languages import Language
from sonia_tui.config.safe_text import inert, one_line
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.blotting.files import own_secrets
from sonia_tui.tools.blotting.secrets import blotted
from sonia_tui.tools.contract import Arguments, ToolResult
from sonia_tui.tools.defining import brief
from sonia_tui.tools.events import Source
from sonia_tui.tools.knowledge.answer import Answer
from sonia_tui.tools.knowledge.given_text import answer_from, document_of, nearest_in
from sonia_tui.tools.knowledge.saying import sentence
from sonia_tui.tools.provider.context import ProviderContext
from sonia_tui.tools.provider.sources import Document
from sonia_tui.tools.shell.desk.said import Said
from sonia_tui.tools.shell.desk.telling import Refusal, some_of, told
from sonia_tui.tools.shell.policy.paths import FILES_EXAMINED, Files
from sonia_tui.tools.words import words_of

_MOST_BYTES = 1_000_000
_READ_OUT = 400  # characters
_PROSE = re.compile(r"(?i).*\.(md|markdown|txt|rst|adoc)|(.*/)?(readme|licen[cs]e|notes|todo)")
_DEFINITION = re.compile(
    r"(?m)^[ \t]*(?:(?:export|default|pub(?:\(\w+\))?|async|public|abstract) )*"
    r"(?:def|class|fn|func(?: \([^()\n]*\))?|function|struct|enum|trait|interface) (\w+)"
    r"|^(?:export )?const (\w+) = (?:async )?\([^()\n]*\) =>"
    r"|^\w[\w *]{0,80}[ *](\w+)\([^;()]{0,400}\)\s{0,4}\{"
)
_TARGET = re.compile(r"(?m)^(\w[\w./-]*) *:(?!=)")


class Folder:
    """The one where she was started, and any path that the user wrote out."""

    def __init__(self, context: ProviderContext, language: Language) -> None:
        self._context, self._language = context, language

    def place(self, _: Arguments) -> ToolResult:
        return self._told("desk.place", "", name=Path.cwd())

    def locate(self, arguments: Arguments) -> ToolResult:
        paths = arguments["paths"]
        return self._told("desk.found", "\n".join(paths), names=some_of(paths, self._language))

    def listing(self, arguments: Arguments) -> ToolResult:
        name = self._only(arguments["paths"])
        path = self._allowed(name)
        if not os.path.isdir(path):
            raise Refusal(self._language, "desk.no_folder", name=name)
        try:
            with os.scandir(path) as entries:
                every = {each.name: os.path.isdir(each) for each in islice(entries, FILES_EXAMINED)}
        except OSError as error:
            raise Refusal(self._language, "desk.closed", name=name, cause=error.strerror) from None
        ordered = sorted(every, key=lambda each: (each.startswith("."), each.lower()))
        whole = "\n".join(one_line(each) + "/" * every[each] for each in ordered)
        names = [each for each in ordered if not each.startswith(".")] or ordered
        title = path.resolve().name or name
        if not names:
            return self._told("desk.empty", "", name=title)
        key = "desk.holds" if names[1:] else "desk.holds_one"
        key = "desk.holds_many" if len(every) == FILES_EXAMINED else key
        some = some_of(names, self._language)
        return self._told(key, whole, name=title, count=len(names), names=some)

    def quote(self, arguments: Arguments) -> ToolResult:
        name = self._only(arguments["paths"])
        if not (text := self.text_of(name)).strip():
            return self._told("desk.empty", "", name=name)
        lines = text.removesuffix("\n").split("\n")
        if arguments.get("is_counted"):
            return self._told("desk.line_count", "", name=name, count=len(lines))
        if span := arguments.get("lines"):
            first, last = sorted(max(at if at > 0 else len(lines) + at + 1, 1) for at in span)
            if first > len(lines):
                return self._told("desk.line_count", "", name=name, count=len(lines))
            text = "\n".join(lines[first - 1 : last])
        said = "; ".join(line.rstrip(";, ") for line in text.split("\n") if words_of(line))
        if is_prose := _PROSE.fullmatch(name):
            said = " ".join(sentence(each.text) for each in self._document(name, text).blocks)
        opening = _opening(said)
        self._cite(name, text.strip()[:_READ_OUT], text)
        if not opening:
            return self._told("desk.no_words", text, name=name)
        is_code = not (is_prose or span) and lines[1:] and _definitions(name, text)
        if opening == " ".join(said.split()) and not is_code:
            return self._told("desk.quoted", text, name=name, text=opening)
        if is_prose or span:
            return self._told("desk.begins", text, name=name, text=opening)
        shown = self._told("desk.on_screen", text, name=name, count=len(lines))
        return told(f"{shown.spoken} {self._defined(name, text)}", text, self._language)

    def outline(self, arguments: Arguments) -> ToolResult:
        name = self._only(arguments["paths"])
        text = self.text_of(name)
        if not (words := self._defined(name, text)):
            return self._told("desk.no_definitions", text, name=name)
        rows = "\n".join(" ".join(found[0].split()) for found in _definitions(name, text))
        self._cite(name, rows, text)
        return told(words, rows, self._language)

    def answer(self, arguments: Arguments) -> ToolResult:
        paths, is_unnamed = arguments["paths"], arguments.get("is_unnamed")
        question = Said(arguments["question"], self._language)
        asked = " ".join(w for w in question.line.split() if not _is_framing(w, self._language))
        names = paths if is_unnamed else [self._only(paths)]
        documents = [self._document(name, self.text_of(name)) for name in names]
        for document in documents:
            if found := answer_from(document, asked, self._language, self._context.host):
                return self._quoted("desk.quoted", found)
        if found := nearest_in(documents, asked, self._language):
            return self._quoted("desk.nearest", found)
        if not (is_unnamed or question.has("inquiring")):
            return self.quote(arguments)
        whole = "" if is_unnamed else self.text_of(paths[0])
        words = tr_in(self._language, "desk.no_answer", name=paths[0])
        return told(words, f"{words}\n\n{whole}".strip(), self._language)

    def _quoted(self, key: str, found: Answer) -> ToolResult:
        self._context.emit(source := found.source)
        return self._told(key, source.passage, name=source.title, text=found.words)

    def text_of(self, name: str) -> str:
        """Less its secrets. Raises Refusal."""
        path = self._allowed(name)
        try:
            if not path.is_file():  # a pipe would never end
                raise Refusal(self._language, "desk.no_file", name=name)
            with path.open("rb") as file:
                data = file.read(_MOST_BYTES + 1)
        except OSError as error:
            raise Refusal(self._language, "desk.closed", name=name, cause=error.strerror) from None
        if b"\0" in data or data.startswith(b"%PDF"):
            raise Refusal(self._language, "desk.binary", name=name)
        if len(data) > _MOST_BYTES:
            raise Refusal(self._language, "desk.too_large", name=name)
        text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
        return blotted(text, self._context.settings)

    def _allowed(self, name: str) -> Path:
        own = own_secrets(self._context.settings.mcp_config)
        if Files(own).names_secret(name, Path.cwd()):
            raise Refusal(self._language, "desk.secret", name=name)
        return Path(os.path.expanduser(name))

    def _only(self, paths: Sequence[str]) -> str:
        if paths[1:]:
            raise Refusal(self._language, "desk.which", names=some_of(paths, self._language))
        return paths[0]

    def _document(self, name: str, text: str) -> Document:
        return document_of(name, text, str(Path(name).absolute()), bool(_PROSE.fullmatch(name)))

    def _defined(self, name: str, text: str) -> str:
        names = [found[found.lastindex or 0] for found in _definitions(name, text)]
        some = some_of(list(dict.fromkeys(names)), self._language) if names else ""
        return some and tr_in(self._language, "desk.defines", names=some)

    def _cite(self, name: str, quote: str, text: str) -> None:
        place = inert(str(Path(name).absolute()))
        self._context.emit(Source("document", one_line(name), inert(quote), inert(text), place))

    def _told(self, key: str, whole: str, **fields: object) -> ToolResult:
        return told(tr_in(self._language, key, **fields), whole, self._language)


def _definitions(name: str, text: str) -> list[re.Match[str]]:
    return list((_TARGET if name.lower().endswith("makefile") else _DEFINITION).finditer(text))


def _is_framing(word: str, language: Language) -> bool:
    """As "according" is: the answer will not have it."""
    return Said(word, language).has("framing")


def _opening(text: str) -> str:
    """Whole sentences, where there are any."""
    short = brief(text, _READ_OUT)
    sentences = re.match(r".{80,}[.!?](?= )", short) if short.endswith("…") else None
    return sentences[0] if sentences else short
