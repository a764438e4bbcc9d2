"""Which file or folder some words name, written ("docs/a.md") or spoken ("calc dot py")."""

# ruff: noqa: PTH110, PTH111, PTH112  (pathlib raises on words that can be no path)

import os
import re
import time
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path, PurePath

from sonia_tui.tools.shell.desk.said import Said
from sonia_tui.tools.words import words_of

_MOST_NAMES = 5_000
_FRESH_SECONDS = 2
_NAME_WORDS = 8
_BUILT = {"node_modules", "__pycache__", "venv", "target", "dist", "build", "vendor", "Library"}
_WRITTEN = re.compile(r"[\"“`]([^\"”`]+)[\"”`]|([^\s\"“”`]+)")
_STANDARD = re.compile(r"readme|changelog|\w+file|gitignore|pyproject")


@dataclass(frozen=True)
class Named:
    paths: Sequence[str]  # several if the words fit them equally
    is_certain: bool  # else an ordinary word, which happens to be a name here
    rest: str  # the other words

    @property
    def is_a_folder(self) -> bool:
        return os.path.isdir(os.path.expanduser(self.paths[0]))


def named_in(said: Said) -> Named | None:
    return _written(said) or _spoken(said)


def known_paths() -> Sequence[str]:
    """Under the folder where she was started, the nearest first."""
    return _walked(Path.cwd(), int(time.monotonic() / _FRESH_SECONDS))[0]


def _written(said: Said) -> Named | None:
    for found in _WRITTEN.finditer(said.words):
        text = found[1] or found[2].strip("'(),;:?!").rstrip(".")
        is_a_path = found[1] or re.search(r"\w[./]|[./]\w", text)
        if is_a_path and os.path.exists(os.path.expanduser(text)):
            return Named([text], True, said.words.replace(found[0], " "))
    return None


def _spoken(said: Said) -> Named | None:
    marks = said.grammar["marks"]
    every = said.line.split()
    places = [at for at, word in enumerate(every) if word not in marks]
    index = _walked(Path.cwd(), int(time.monotonic() / _FRESH_SECONDS))[1]
    fitting = []
    for at, start in enumerate(places):
        for end in places[at : at + _NAME_WORDS]:
            key = "".join(word for word in every[start : end + 1] if word not in marks)
            if every[start : end + 1] == ["read", "me"]:  # where it is a name, `heard` joined it
                continue
            before, after = " ".join(every[:start]), " ".join(every[end + 1 :])
            around = Said(f"{before} xx {after}", said.language)
            for path, is_whole in index.get(key, ()):
                if rank := _rank(path, is_whole, key, around):
                    fitting.append((rank, path, f"{before} {after}"))
    if not fitting:
        return None
    best, _, rest = max(fitting)
    return Named(sorted({path for rank, path, _ in fitting if rank == best}), best[0], rest)


def _rank(path: str, is_whole: bool, key: str, around: Said) -> tuple[bool, int, int, int] | None:
    """`around` has "xx" in place of the name."""
    is_a_folder, parents = os.path.isdir(path), words_of(str(PurePath(path).parent))
    is_spelt_out = is_whole and not is_a_folder and "." in PurePath(path).name[1:]
    is_marked = around.has("called_a_folder" if is_a_folder else "called_a_file")
    is_certain = is_spelt_out or is_marked or bool(_STANDARD.fullmatch(key))
    is_other = around.has("with_an_ending") and not is_spelt_out
    if is_a_folder:  # neither "my documents folder" nor "in git" means one of these
        is_other |= (bool(parents) and around.has("my_own")) or PurePath(path).name[0] == "."
    if is_other or not (is_certain or (key[2:] and around.has("called_plainly"))):
        return None
    return is_certain, len(key), sum(word in around.line.split() for word in parents), -len(parents)


@lru_cache(maxsize=1)  # each caption asks
def _walked(root: Path, _moment: int) -> tuple[list[str], Mapping[str, list[tuple[str, bool]]]]:
    """The paths, and for each way to say a name its paths and whether it has their ending."""
    paths = list(islice(_under(root), _MOST_NAMES))
    index = defaultdict(list)
    for path in paths:
        name = path.rpartition("/")[2]
        forms = {name.rpartition(".")[0] or name.removesuffix("s"): False, name: True, path: True}
        for form, is_whole in forms.items():
            index["".join(words_of(form))].append((path, is_whole))
    return paths, dict(index)


def _under(root: Path) -> Iterator[str]:
    pending = deque([""])
    while pending:
        folder = pending.popleft()
        with suppress(OSError), os.scandir(root / folder) as entries:
            for entry in entries:
                yield folder + entry.name
                is_skipped = entry.name in _BUILT or entry.name.startswith(".")
                if entry.is_dir(follow_symlinks=False) and not is_skipped:
                    pending.append(f"{folder}{entry.name}/")
