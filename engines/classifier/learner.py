"""Loads the classifier's models after Ready, and fits them the first time."""

import base64
import hashlib
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import safetensors.numpy

from sonia_tui.config.catalogue import Model
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import LANGUAGES, data_files
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.classifier import heads, wholeness
from sonia_tui.engines.classifier.embedding import Embedding, Vectors
from sonia_tui.engines.events import Emit, Notice
from sonia_tui.engines.models.children import Child
from sonia_tui.engines.models.choosing import choose, only_downloads
from sonia_tui.tools.cancellation import Cancellation

_SURE_BY_LETTERS = 0.95
_LONGEST_WAIT_S = 90
_DOWNLOAD_WAIT_S = 20
_UNNOTICED_S = 1
_TEXTS_KEPT = 10_000
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}  # its threads spin, and the matrices are small


class Learner:
    """A `Classifier`. Until the embedding's head is fitted, the letters' serves alone."""

    def __init__(self, settings: Settings, emit: Emit) -> None:
        self.is_hurried = False  # someone is speaking live, who must not wait for a better guess
        self._settings, self._emit = settings, emit
        self._closing = Cancellation()
        self._starting = threading.Lock()
        self._letters: heads.Head | None = None
        self._embedding: Embedding | None = None
        self._meaning: heads.Head | None = None
        self._has_letters, self._has_embedding, self._done = (threading.Event() for _ in range(3))
        self._described: dict[str, Vectors] = {}
        self._vector = lru_cache(maxsize=64)(self._vector_of)

    def start(self) -> None:
        if self._starting.acquire(blocking=False):
            threading.Thread(target=self._run, name="learner", daemon=True).start()

    def prepare(self) -> None:
        """Fetch and fit now, in place of `start`. Raises SoniaError."""
        self._starting.acquire(blocking=False)
        self._load(self._emit)

    def close(self) -> None:
        self._closing.cancel()

    def intents(self, words: str) -> Mapping[str, float]:
        self.start()
        self._has_letters.wait(_LONGEST_WAIT_S)
        if not (letters := self._letters):
            return {}
        scores = heads.letter_scores(letters, words)
        if not self.is_hurried and heads.softmax(scores).max() < _SURE_BY_LETTERS:
            self._wait_for(self._done)
        if meaning := self._meaning:
            scores += self._vector(words) @ meaning["weights"]
            scores /= 2
        return _by_intent(letters, heads.softmax(scores))

    def neighbours(self, words: str) -> Mapping[str, float]:
        letters, meaning = self._letters, self._meaning
        if not (letters and meaning):
            return {}
        return _by_intent(letters, heads.votes(meaning, self._vector(words)))

    def likeness(self, words: str, texts: Sequence[str]) -> Sequence[float]:
        self.start()
        self._wait_for(self._has_embedding)
        if not self._embedding:
            return ()
        known = self._described if len(self._described) < _TEXTS_KEPT else {}
        if new := [text for text in texts if text not in known]:
            self._described = known = known | dict(zip(new, self._embedding.of(new), strict=True))
        return [float(known[text] @ self._vector(words)) for text in texts]

    def wholeness(self, words: str) -> float | None:
        if not (meaning := self._meaning):
            return None
        return wholeness.log_odds(meaning["whole"], words, self._vector(words))

    def _wait_for(self, event: threading.Event) -> None:
        """A download that stalls is waited for once."""
        if not self._has_embedding.wait(_DOWNLOAD_WAIT_S):
            self._has_embedding.set()
        elif self._embedding and not event.wait(_UNNOTICED_S):
            self._emit(Notice("info", tr("engine.fitting")))
            event.wait(_LONGEST_WAIT_S)

    def _vector_of(self, words: str) -> Vectors:
        assert self._embedding
        vector: Vectors = self._embedding.of([words])[0]
        return vector

    def _run(self) -> None:
        try:
            self._load(only_downloads(self._emit))
        except SoniaError as error:
            if not self._closing.cancelled:
                key = "engine.no_embedding" if self._letters else "engine.no_classifier"
                self._emit(Notice("info" if self._letters else "warning", tr(key, cause=error)))

    def _load(self, emit: Emit) -> None:
        settings = self._settings
        try:
            self._letters = self._head("letters", [])
            self._has_letters.set()
            _, files = choose("embedding", settings.embedding_model, settings, emit, self._open)
            self._has_embedding.set()
            self._meaning = self._head("meaning", files)
        finally:
            for event in (self._has_letters, self._has_embedding, self._done):
                event.set()

    def _open(self, model: Model, folder: Path) -> list[Path]:
        files = [folder / name for name in model.files]
        self._embedding = Embedding(files[0], files[1])
        return files

    def _head(self, name: str, embedding: Sequence[Path]) -> heads.Head:
        """A cache that is damaged or cannot be written costs only the time of fitting again."""
        folder = self._settings.cache_dir / "fitted"
        path = folder / f"{name}-{_digest(embedding)}.safetensors"
        with suppress(OSError, safetensors.SafetensorError):
            return safetensors.numpy.load_file(path)
        content = self._fitted(embedding)
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            for old in folder.glob(f"{name}-*"):
                old.unlink()
            path.write_bytes(content)
        return safetensors.numpy.load(content)

    def _fitted(self, embedding: Sequence[Path]) -> bytes:
        command = [sys.executable, "-P", "-m", f"{__package__}.fitting"]
        try:
            child = Child(command, self._settings, _ONE_THREAD, own_session=False)
        except OSError as error:
            raise SoniaError(str(error)) from error
        with self._closing.calling(child.end):
            child.send({"embedding": list(map(str, embedding))})
            printed = "".join(child.lines())
        try:
            content = base64.b64decode(printed)
            safetensors.deserialize(content)
        except (ValueError, safetensors.SafetensorError):
            raise SoniaError(child.last_words()) from None
        return content


def _by_intent(letters: heads.Head, shares: Vectors) -> dict[str, float]:
    return dict(
        zip(letters["intents"].tobytes().decode().split("\n"), shares.tolist(), strict=True)
    )


def _digest(embedding: Sequence[Path]) -> str:
    digest = hashlib.sha256(repr([heads.VERSION, *(p.resolve() for p in embedding)]).encode())
    for language in LANGUAGES:
        for name, path in data_files(language, "examples").items():
            digest.update(name.encode() + path.read_bytes())
    return digest.hexdigest()[:16]
