"""Fetches files from the Hugging Face hub into its standard cache.

The hub's own client finds the files and supplies the token. The transfer is ours, since that
client neither resumes after a restart nor checks a file's hash.
"""

import os
import re
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("HF_HUB_VERBOSITY", "error")

import httpx
import huggingface_hub
from filelock import FileLock
from huggingface_hub import constants
from huggingface_hub.errors import OfflineModeIsEnabled

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.strings import tr
from sonia_tui.engines.models import cache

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
    with _asking(repo):
        api = huggingface_hub.HfApi(_endpoint())
        found = api.model_info(repo, timeout=constants.HF_HUB_ETAG_TIMEOUT).siblings or []
    return sorted(file.rfilename for file in found)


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


def _bytes_to_fetch(repo: str, patterns: Sequence[str]) -> int:
    """Raises SoniaError if a file is refused or there is no room. Downloads nothing."""
    files = _look_up_all(repo, patterns)
    try:
        _make_room(files)
    except OSError as error:
        raise cache.cannot_store(error) from error
    return sum(file.size - file.held for file in files)


def _look_up_all(repo: str, patterns: Sequence[str]) -> list[_File]:
    files: list[_File] = []
    for name in _expanded(repo, patterns):
        files.append(_look_up(repo, name, files[0].commit if files else "main"))
    return files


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
    with _asking(f"{repo}/{name}"):
        found = huggingface_hub.get_hf_file_metadata(
            _url(repo, name, revision), endpoint=_endpoint()
        )
    commit, etag = found.commit_hash or "", found.etag or ""
    # All three become paths in the cache.
    is_plain = all(re.fullmatch(r"[\w-]+", part) for part in (commit, etag))
    if not is_plain or found.size is None or {"", ".."} & set(name.split("/")):
        raise SoniaError(tr("models.not_a_hub", endpoint=_endpoint()))
    return _File(repo, name, commit, etag, found.size)


@contextmanager
def _asking(what: str) -> Iterator[None]:
    try:
        yield
    except OfflineModeIsEnabled as error:
        raise SoniaError(tr("models.offline", what=what)) from error
    except Exception as error:  # which HTTP library raises depends on the client's version
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status:
            raise _refusal(what, status) from error
        cause = str(error) or type(error).__name__
        raise SoniaError(tr("models.unreachable", endpoint=_endpoint(), cause=cause)) from error


def _refusal(what: str, status: int) -> SoniaError:
    if status in (401, 403):
        return SoniaError(tr("models.refused", what=what, status=status))
    if status == 404:
        return SoniaError(tr("models.not_found", what=what))
    return SoniaError(tr("models.hub_failed", what=what, status=status))


def _make_room(files: Sequence[_File]) -> None:
    blobs = files[0].blob.parent
    blobs.mkdir(parents=True, exist_ok=True)
    needed, free = sum(file.size - file.held for file in files), shutil.disk_usage(blobs).free
    if needed > free:
        path = cache.hub_cache()
        raise SoniaError(tr("models.no_room", path=path, needed=needed / 1e6, free=free / 1e6))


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
    raise SoniaError(tr("models.corrupt", file=file.name))


def _fill_draft(file: _File, progress: _Progress) -> None:
    file.draft.touch()
    furthest, fruitless = file.held, 0
    while file.held < file.size:
        if fruitless == FRUITLESS_TRIES:
            raise SoniaError(tr("models.cut", file=file.name, percent=100 * file.held // file.size))
        time.sleep(fruitless * RETRY_SECONDS)
        _append(file, progress)
        fruitless = 0 if file.held > furthest else fruitless + 1
        furthest = max(furthest, file.held)


def _append(file: _File, progress: _Progress) -> None:
    """Add to the draft whatever one request brings."""
    headers = {"Accept-Encoding": "identity", "Range": f"bytes={file.held}-"}
    if not constants.HF_HUB_DISABLE_IMPLICIT_TOKEN and (token := huggingface_hub.get_token()):
        headers["Authorization"] = f"Bearer {token}"  # httpx drops it when sent on to a CDN
    url, timeout = _url(file.repo, file.name, file.commit), constants.HF_HUB_DOWNLOAD_TIMEOUT
    try:
        with httpx.stream(
            "GET", url, headers=headers, timeout=timeout, follow_redirects=True
        ) as response:
            if response.is_client_error and response.status_code not in (408, 429):
                raise _refusal(f"{file.repo}/{file.name}", response.status_code)
            response.raise_for_status()
            with file.draft.open("ab" if response.status_code == 206 else "wb") as draft:
                for block in response.iter_bytes():
                    draft.write(block)
                    progress.tick()
                    if draft.tell() > file.size:
                        break
    except httpx.HTTPError:
        pass  # the caller asks again for as long as that brings more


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
    (root / "refs").mkdir(exist_ok=True)
    (root / "refs" / "main").write_text(commit)
    return snapshot


def _endpoint() -> str:
    return (os.environ.get("HF_ENDPOINT") or constants.ENDPOINT).rstrip("/")


def _url(repo: str, name: str, revision: str) -> str:
    return huggingface_hub.hf_hub_url(repo, name, revision=revision, endpoint=_endpoint())


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
