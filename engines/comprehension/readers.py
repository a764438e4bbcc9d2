"""Fetches, converts and loads each language's models for answering, when they are first wanted."""

import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from sonia_tui.config.catalogue import RANKERS, READERS, Model
from sonia_tui.config.errors import SoniaError
from sonia_tui.config.languages import Language
from sonia_tui.config.settings import Settings
from sonia_tui.config.strings import tr
from sonia_tui.engines.comprehension.encoder import Encoder
from sonia_tui.engines.events import Emit, Notice
from sonia_tui.engines.models.children import Child
from sonia_tui.engines.models.choosing import only_downloads, open_model
from sonia_tui.engines.models.converted import converted
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.provider.comprehension import Span

_HURRIED_WAIT_S, _LONGEST_WAIT_S = 3, 90
_THREADS = 2
_REVISION = "1"


@dataclass
class _Loaded:
    ranker: Encoder | None = None
    reader: Encoder | None = None
    is_over: threading.Event = field(default_factory=threading.Event)  # the wait for them


class Readers:
    """A `Comprehension`."""

    def __init__(self, settings: Settings, emit: Emit) -> None:
        self.is_hurried = False  # someone is speaking live, who must not wait for a download
        self._settings, self._emit = settings, emit
        self._closing, self._lock = Cancellation(), threading.Lock()
        self._languages: dict[Language, _Loaded] = {}

    def prepare(self, language: Language) -> None:
        with self._lock:
            if language not in self._languages:
                self._languages[language] = _Loaded()
                load = partial(self._load, language)
                threading.Thread(target=load, name="readers", daemon=True).start()

    def close(self) -> None:
        self._closing.cancel()

    def relevance(self, question: str, texts: Sequence[str], language: Language) -> Sequence[float]:
        self.prepare(language)
        loaded = self._languages[language]
        loaded.is_over.wait(_HURRIED_WAIT_S if self.is_hurried else _LONGEST_WAIT_S)
        loaded.is_over.set()  # a download that stalls is waited for once
        if not loaded.ranker:
            return ()
        with ThreadPoolExecutor(_THREADS) as threads:  # a text is too short to share out
            return [*threads.map(partial(loaded.ranker.score, question), texts)]

    def span(self, question: str, context: str, text: str, language: Language) -> Span | None:
        reader = self._languages.get(language, _Loaded()).reader
        return reader.span(question, context, text) if reader else None

    def open(self, language: Language, emit: Emit) -> tuple[Encoder, Encoder | None]:
        """Its ranker, and its reader if it has one. Raises SoniaError."""
        ranker, reader = open_model(RANKERS[language], emit, self._encoder), READERS.get(language)
        return ranker, open_model(reader, emit, self._encoder) if reader else None

    def _load(self, language: Language) -> None:
        loaded = self._languages[language]
        try:
            ranker, loaded.reader = self.open(language, only_downloads(self._emit))
            loaded.ranker = ranker  # last, since its choices must not go unchecked
        except SoniaError as error:
            if not self._closing.cancelled:
                self._emit(Notice("info", tr("engine.no_readers", cause=error)))
        finally:
            loaded.is_over.set()

    def _encoder(self, model: Model, folder: Path) -> Encoder:
        build = partial(self._convert, folder)
        graph = converted(self._settings, folder, model.id, build, _REVISION)
        return Encoder(graph, folder / model.files[-1])

    def _convert(self, source: Path, target: Path) -> None:
        command = [
            sys.executable,
            "-P",
            "-m",
            f"{__package__}.conversion",
            f"{source}",
            f"{target}",
        ]
        child = Child(command, self._settings, {}, own_session=False)
        with self._closing.calling(child.end):
            is_done = [*child.lines()] == ["done"]
        if not is_done:
            raise ValueError(child.last_words())
