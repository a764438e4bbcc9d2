"""Fetches files from the Hugging Face hub into its standard cache.

The hub's own client supplies the token and the settings. The requests are ours, since that client
neither resumes after a restart nor checks a file's hash.
"""

import os
import re
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("HF_HUB_VERBOSITY", "error")

import httpx2
from filelock import FileLock

from sonia_tui.config.catalogue import REVISIONS
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.engines.models import cache
from sonia_tui.engines.models import hub_requests as requests
from sonia_tui.engines.models.passing import PassingError

REPORT_SECONDS = 0.25
RETRY_SECONDS = 1.0
FRUITLESS_TRIES = 3

Report = Callable[[int, int], None]


@dataclass(frozen=True)
class _File:
    repo: str
    name: str
    commit: str
    etag: str
    size: int
    is_latest: bool

    @property
    def blob(self) -> Path:
        return cache.repo_cache(self.repo) / "blobs" / self.etag

    @property
    def draft(self) -> Path:
        return self.blob.with_name(f"{self.etag}.incomplete")

    @property
    def held(self) -> int:
        return _size(self.blob) or _size(self.draft)


class _Progress:
    def __init__(self, files: Sequence[_File], report: Report) -> None:
        self._files = files
        self._report = report
        self._due = 0.0

    def tick(self) -> None:
        if time.monotonic() >= self._due:
            self.report()

    def report(self) -> None:
        self._due = time.monotonic() + REPORT_SECONDS
        self._report(sum(f.held for f in self._files), sum(f.size for f in self._files))


def list_files(repo: str) -> list[str]:
    response = requests.ask("GET", f"/api/models/{repo}", repo, RETRY_SECONDS)
    try:
        return sorted(str(file["rfilename"]) for file in response.json().get("siblings") or ())
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise requests.not_a_hub() from error


def fetch(repo: str, patterns: Sequence[str], report: Report) -> Path:
    files = _look_up_all(repo, patterns)
    progress = _Progress(files, report)
    try:
        _make_room(files)
        progress.report()
        for file in files:
            _fetch_blob(file, progress)
        progress.report()
        with _lock(repo, "snapshots"):
            return _link(files)
    except OSError as error:
        raise cache.cannot_store(error) from error


def bytes_to_fetch(repo: str, patterns: Sequence[str]) -> int:
    """Raises SoniaError if a file is refused or there is no room. Downloads nothing."""
    files = _look_up_all(repo, patterns)
    try:
        _make_room(files)
    except OSError as error:
        raise cache.cannot_store(error) from error
    return sum(file.size - file.held for file in files)


def _look_up_all(repo: str, patterns: Sequence[str]) -> list[_File]:
    names = _expanded(repo, patterns)
    if pinned := REVISIONS.get(repo):
        # A mirror may keep only the latest, and a voice may be newer than the pin.
        with suppress(requests.Refused):
            return [_look_up(repo, name, pinned) for name in names]
    first = _look_up(repo, names[0], "main")
    return [first, *(_look_up(repo, name, first.commit) for name in names[1:])]


def _expanded(repo: str, patterns: Sequence[str]) -> list[str]:
    listed = list_files(repo) if any(map(cache.is_glob, patterns)) else []
    names = []
    for pattern in patterns:
        found = cache.matching(listed, pattern) if cache.is_glob(pattern) else [pattern]
        if not found:
            raise SoniaError(tr("models.lacks", source=repo, files=pattern))
        names += found
    return list(dict.fromkeys(names))


def _look_up(repo: str, name: str, revision: str) -> _File:
    response = requests.ask("HEAD", _path(repo, name, revision), f"{repo}/{name}", RETRY_SECONDS)
    found = response.headers
    commit = found.get("X-Repo-Commit", "")
    etag = (found.get("X-Linked-Etag") or found.get("ETag", "")).removeprefix("W/").strip('"')
    size = found.get("X-Linked-Size") or (response.is_success and found.get("Content-Length")) or ""
    # All three become paths in the cache.
    is_plain = all(re.fullmatch(r"[\w-]+", part) for part in (commit, etag))
    if not is_plain or not size.isdecimal() or {"", ".."} & set(name.split("/")):
        raise requests.not_a_hub()
    return _File(repo, name, commit, etag, int(size), revision == "main")


def _make_room(files: Sequence[_File]) -> None:
    blobs = files[0].blob.parent
    blobs.mkdir(parents=True, exist_ok=True)
    needed, free = sum(file.size - file.held for file in files), shutil.disk_usage(blobs).free
    if needed > free:
        path = cache.hub_cache()
        raise PassingError(tr("models.no_room", path=path, needed=needed / 1e6, free=free / 1e6))


def _lock(repo: str, name: str) -> FileLock:
    return FileLock(cache.hub_cache() / ".locks" / cache.repo_cache(repo).name / f"{name}.lock")


def _fetch_blob(file: _File, progress: _Progress) -> None:
    with _lock(file.repo, file.etag):
        if file.blob.exists() and cache.has_hash(file.blob, file.etag):
            return
        file.blob.unlink(missing_ok=True)
        for _ in range(2):  # the fault may lie in the part kept from an earlier run
            _fill_draft(file, progress)
            if _size(file.draft) == file.size and cache.has_hash(file.draft, file.etag):
                file.draft.replace(file.blob)
                return
            file.draft.unlink()
    raise PassingError(tr("models.corrupt", file=file.name))


def _fill_draft(file: _File, progress: _Progress) -> None:
    file.draft.touch()
    furthest, fruitless = file.held, 0
    while file.held < file.size:
        cause, wait = _append(file, progress)
        fruitless = 0 if file.held > furthest else fruitless + 1
        furthest = max(furthest, file.held)
        if fruitless == FRUITLESS_TRIES or wait > requests.LONGEST_WAIT_SECONDS:
            percent = 100 * file.held // file.size
            raise PassingError(tr("models.cut", file=file.name, percent=percent, cause=cause))
        time.sleep(max(wait, fruitless * RETRY_SECONDS))


def _append(file: _File, progress: _Progress) -> tuple[str, float]:
    """Add to the draft whatever one request brings. Returns why it ended, and how long to wait."""
    try:
        with requests.stream(_path(file.repo, file.name, file.commit), file.held) as response:
            if not response.is_success:
                refusal = requests.refusal(f"{file.repo}/{file.name}", response)
                if not isinstance(refusal, PassingError):
                    raise refusal
                return f"HTTP {response.status_code}", requests.wait_asked(response)
            with file.draft.open("ab" if response.status_code == 206 else "wb") as draft:
                for block in response.iter_bytes():
                    draft.write(block)
                    progress.tick()
                    if draft.tell() > file.size:
                        break
    except httpx2.HTTPError as error:
        return requests.cause_of(error), 0
    return f"HTTP {response.status_code}", 0


def _link(files: Sequence[_File]) -> Path:
    """Done last, so that a glob never finds half a model."""
    root, commit = cache.repo_cache(files[0].repo), files[0].commit
    snapshot = root / "snapshots" / commit
    for file in files:
        link = snapshot / file.name
        link.parent.mkdir(parents=True, exist_ok=True)
        if not link.exists():
            link.unlink(missing_ok=True)
            link.symlink_to(os.path.relpath(file.blob, link.parent))
    if files[0].is_latest:
        (root / "refs").mkdir(exist_ok=True)
        (root / "refs" / "main").write_text(commit)
    return snapshot


def _path(repo: str, name: str, revision: str) -> str:
    return f"/{repo}/resolve/{revision}/{quote(name)}"


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
