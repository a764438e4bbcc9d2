"""Which files a command's words lead to, and whether any may hold a secret."""

# ruff: noqa: PTH111  (pathlib raises on an unknown user, where the shell keeps the word)

import fnmatch
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from sonia_tui.tools.blotting.files import has_sensitive_name, real
from sonia_tui.tools.shell.policy.syntax import Word

FILES_EXAMINED = 20_000


class TooManyFiles(Exception):
    """The words reach further than can be checked quickly."""


class Files:
    """Looks at the disk for one command line, at no more than FILES_EXAMINED names in all."""

    def __init__(self, own: Sequence[Path]) -> None:
        self._allowance = FILES_EXAMINED
        self._own = own
        self._own_names = set(map(str, own))

    def expand(self, word: Word, cwd: Path) -> list[str]:
        """At least every argument that the shell could make of `word`."""
        text = os.path.expanduser(word.text) if word.from_home else word.text
        if not word.is_glob:
            return [text]
        first, *others = text.split("/")
        found = self._matching(first, cwd)
        for part in others:
            found = [
                f"{head}/{name}"
                for head in found
                for name in self._matching(part, cwd / f"{head}/")
            ]
        return sorted(path for path in found if os.path.lexists(cwd / path)) or [text]

    def names_secret(self, argument: str, cwd: Path) -> bool:
        return any(self._is_secret(cwd / path) for path in paths_within(argument))

    def holds_secret(self, folder: Path) -> bool:
        """Whether reading all that is under `folder`, links included, would reach a secret."""
        pending, seen = [real(folder)], set()
        while pending:
            current = pending.pop()
            if current in seen:
                continue
            seen.add(current)
            if self._is_secret(current):
                return True
            for entry in self._entries(current):
                if has_sensitive_name(entry.path) or entry.path in self._own_names:
                    return True
                if entry.is_symlink() or entry.is_dir():
                    pending.append(real(Path(entry.path)))
        return False

    def _is_secret(self, path: Path) -> bool:
        target = real(path)
        spellings = (str(path), os.path.normpath(path).replace("//", "/"), str(target))
        return any(map(has_sensitive_name, spellings)) or any(map(target.is_relative_to, self._own))

    def _matching(self, part: str, folder: Path) -> list[str]:
        if not re.search(r"[*?\[]", part):
            return [part]
        # Shells differ over what is in brackets, so they stand for anything.
        pattern = re.sub(r"\[.*\]", "*", part, flags=re.DOTALL)
        names = [entry.name for entry in self._entries(folder)]
        if part.startswith("."):
            names += [".", ".."]  # older shells match these
        elif not part.startswith("["):
            names = [name for name in names if not name.startswith(".")]
        return fnmatch.filter(names, pattern)

    def _entries(self, folder: Path) -> Iterator[os.DirEntry[str]]:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                self._allowance -= 1
                if self._allowance < 0:
                    raise TooManyFiles
                yield entry


def paths_within(argument: str) -> set[str]:
    """Paths also come as `--file=PATH`, `-fPATH`, `@PATH` and `HEAD:PATH`."""
    paths = {argument, *re.split(r"[=:@,]", argument)}
    if letters := re.match(r"-[a-zA-Z]{1,20}", argument):
        paths.update(argument[start:] for start in range(2, letters.end() + 1))
    return {*paths, *map(os.path.expanduser, paths)} - {""}
