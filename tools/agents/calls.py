"""One tool call of an agent's, from fields that may be missing or of any type."""

import difflib
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

DIFF_LINES = 400
_COMPARED_LINES = 3000  # beyond their common start and end; comparing takes quadratic time
_CONTEXT = 2
_CHANGES = ("edit", "delete", "move")
_PATHS = ("path", "file_path", "filePath", "filepath", "absolute_path")
_FOLDERS = ("cwd", "workdir", "directory", "dir_path")

Clean = Callable[[str], str]
"""Blots the secrets in an agent's text."""


@dataclass(frozen=True)
class Call:
    fields: Mapping[str, Any]  # the protocol's

    def updated(self, fields: Mapping[str, Any]) -> "Call":
        given = {name: value for name, value in fields.items() if value is not None}
        if self.edits and not Call(given).edits:  # its result would take the place of its diff
            given.pop("content", None)
        return Call({**self.fields, **given})

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        return value if isinstance(value, str) else ""

    @property
    def id(self) -> str:
        return str(self.fields.get("toolCallId"))

    @property
    def input(self) -> Mapping[str, Any]:
        given = self.fields.get("rawInput")
        return given if isinstance(given, dict) else {"input": given} if given else {}

    @property
    def command(self) -> str | None:
        """Whatever its kind is said to be."""
        match self.input.get("command") or self.input.get("cmd"), self.input.get("args"):
            case str(program), [*words]:
                return f"{program} {shlex.join(map(str, words))}"
            case str(line), _:
                return line
            case [*words], _:
                return shlex.join(map(str, words))
        return None

    @property
    def runs(self) -> bool:
        return self.text("kind") == "execute" or self.command is not None

    @property
    def changes_files(self) -> bool:
        return self.text("kind") in _CHANGES or bool(self.edits)

    @property
    def folder(self) -> Path:
        named = (self.input.get(name) for name in _FOLDERS)
        return Path.cwd() / next((each for each in named if isinstance(each, str)), "")

    @property
    def edits(self) -> list[dict[str, Any]]:
        return [each for each in self._objects("content") if each.get("type") == "diff"]

    @property
    def paths(self) -> list[str]:
        named = [each.get("path") for each in (*self.edits, *self._objects("locations"))]
        named += [self.input.get(name) for name in _PATHS]
        return list(dict.fromkeys(near(each) for each in named if each and isinstance(each, str)))

    def diff(self, clean: Clean) -> str:
        lines = [line for edit in self.edits for line in _diff_lines(edit)]
        more = [f"… +{len(lines) - DIFF_LINES}"] if len(lines) > DIFF_LINES else []
        return clean("\n".join([*lines[:DIFF_LINES], *more]))

    def _objects(self, name: str) -> list[dict[str, Any]]:
        items = self.fields.get(name)
        return [each for each in items if isinstance(each, dict)] if isinstance(items, list) else []


def near(path: str) -> str:
    """From the present folder, if it is in there."""
    return path.removeprefix(f"{Path.cwd()}/")


def _diff_lines(edit: Mapping[str, Any]) -> Iterator[str]:
    old, new = (str(edit.get(name) or "").splitlines() for name in ("oldText", "newText"))
    yield f"@ {near(str(edit.get('path')))}"
    for _ in range(2):  # from each end
        pairs = enumerate(zip(old, new, strict=False))
        same = next((at for at, (a, b) in pairs if a != b), min(len(old), len(new)))
        old, new = (lines[max(same - _CONTEXT, 0) :][::-1] for lines in (old, new))
    if len(old) + len(new) > _COMPARED_LINES:
        yield from (*(f"-{line}" for line in old), *(f"+{line}" for line in new))
        return
    lines = list(difflib.unified_diff(old, new, n=_CONTEXT, lineterm=""))[3:]
    yield from ("…" if line.startswith("@@") else line for line in lines)
