"""Keeps llama.cpp's reading of the system prompt and the tools on disk.

That spares it the first read after a restart. It also gives a recurrent model, which can step
back only to one of its few checkpoints, a place to go back to when those are too late.
"""

import hashlib
import json
import re
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.system.storage import write_private
from sonia_tui.engines.llm.endpoint import Endpoint
from sonia_tui.engines.llm.faults import Refusal
from sonia_tui.engines.llm.manners import Body
from sonia_tui.tools.cancellation import Cancellation

_FILE = {"filename": "sonia-start.bin"}
# It ends this far before the user's words, so that the server can make a checkpoint in between.
_TOKENS_SHORT = 8
_SHAPING = ("tools", "chat_template_kwargs", "reasoning_effort")
_CACHED = re.compile(rb'"prompt_progress":\{[^}]*"cache":(\d+)')


class SavedStart:
    """Every request goes through it. Our own file `stamp` says what the server's holds."""

    def __init__(self, stamp: Path, slot: int) -> None:
        self._stamp, self._slot = stamp, slot
        self._loading, self._counting = threading.Lock(), threading.Lock()
        self._begun = self._ended = 0  # of the requests that the server may put in our slot
        self._start: object = None  # the latest, with the server that has it
        self._opening: object = None  # the two messages that followed it
        self._tokens = 0  # that are saved of it; 0 if the server cannot save

    def stream(
        self, endpoint: Endpoint, body: Body, seconds: float, cancellation: Cancellation
    ) -> Generator[bytes, None, None]:
        """As `Endpoint.stream`, for a chat request."""

        def answer(body: Body) -> Generator[bytes, None, None]:
            with self._counted(body):
                yield from endpoint.stream(path, body, seconds, cancellation)

        path, server = f"{endpoint.api}/chat/completions", _Server(endpoint, seconds, cancellation)
        has_start = "tools" in body and body["messages"][0]["role"] == "system"
        if not (has_start and self._loaded(server, body, is_lost=False)):
            with closing(answer(body)) as pieces:
                first = next(pieces, b"")
                cached = _CACHED.search(first) if has_start else None
                if not cached or int(cached[1]) >= self._tokens:
                    yield first
                    yield from pieces
                    return
            self._loaded(server, body, is_lost=True)
        yield from answer(body | {"id_slot": self._slot})

    def _loaded(self, server: "_Server", body: Body, is_lost: bool) -> bool:
        """Whether the start had to be put into the slot, and now is there."""
        while not self._loading.acquire(timeout=0.05):
            if server.cancellation.cancelled:
                return False
        try:
            start = server.endpoint, body["messages"][0], body["tools"]
            # The user's line may have a note on it, so the first reply tells that exchanges went.
            opening, before = body["messages"][2:3], self._opening
            has_slid = bool(self._tokens and before and opening != before)
            self._opening = opening
            if start == self._start and not (has_slid or is_lost):
                return False
            self._tokens = 0
            with suppress(Refusal, LookupError, TypeError, ValueError, OSError):
                self._tokens = self._load(server, body) if server.can_save() else 0
            self._start = None if server.cancellation.cancelled else start
            return bool(self._tokens)
        finally:
            self._loading.release()

    def _load(self, server: "_Server", body: Body) -> int:
        tokens = server.start_of(body)
        digest = hashlib.sha256(json.dumps([server.model(), tokens]).encode()).hexdigest()
        with suppress(OSError, Refusal, ValueError):
            is_ours = self._stamp.read_text() == digest
            if is_ours and server.on_slot(self._slot, "restore")["n_restored"] == len(tokens):
                return len(tokens)
        self._stamp.unlink(missing_ok=True)
        ended = self._ended
        server.read(tokens, self._slot)
        with self._counting:
            if self._begun != ended:  # the slot may now hold the user's words
                return 0
            if server.on_slot(self._slot, "save")["n_saved"] != len(tokens):  # another program's
                server.on_slot(self._slot, "erase")
                server.on_slot(self._slot, "save")
                return 0
        with suppress(SoniaError):
            write_private(self._stamp, digest)
            return len(tokens)
        return 0

    @contextmanager
    def _counted(self, body: Body) -> Iterator[None]:
        may_take_it = body.get("id_slot", self._slot) == self._slot
        with self._counting:
            self._begun += may_take_it
        try:
            yield
        finally:
            with self._counting:
                self._ended += may_take_it


class _Server:
    """The parts of llama-server's API that this takes. A cancelled call raises ValueError."""

    def __init__(self, endpoint: Endpoint, seconds: float, cancellation: Cancellation) -> None:
        self.endpoint, self.cancellation, self._seconds = endpoint, cancellation, seconds

    def can_save(self) -> bool:
        """With `--slot-save-path` it objects to the action, and without it to the whole request."""
        try:
            self.on_slot(0, "none")
        except Refusal as refusal:
            return refusal.status == 400
        return False

    def model(self) -> list[object]:
        """The server cannot tell one model's saved state from another's of the same shape."""
        about = self.endpoint.page(f"{self.endpoint.root}/props", self.cancellation)
        facts = [about["model_path"], about.get("build_info")]
        with suppress(OSError):  # a container has paths of its own
            state = Path(about["model_path"]).stat()
            facts += [state.st_size, state.st_mtime]
        return facts

    def start_of(self, body: Body) -> list[int]:
        """The tokens that come before the user's first words, whatever those are."""

        def tokens(words: str) -> Any:
            messages = [body["messages"][0], {"role": "user", "content": words}]
            shape = {field: body[field] for field in _SHAPING if field in body}
            text = self._ask("apply-template", shape | {"messages": messages})["prompt"]
            return self._ask("tokenize", {"content": text, "add_special": True})["tokens"]

        one, other = tokens("a"), tokens("b")
        shared = [a == b for a, b in zip(one, other, strict=False)].index(False)
        return list(one[: max(shared - _TOKENS_SHORT, 1)])

    def read(self, tokens: list[int], slot: int) -> None:
        self.on_slot(slot, "erase")
        body = {"prompt": tokens, "n_predict": 0, "id_slot": slot}
        self._post("completion", body | {"stream": True, "return_progress": True})

    def on_slot(self, slot: int, action: str) -> Any:
        return self._ask(f"slots/{slot}?action={action}", _FILE)

    def _ask(self, path: str, body: Body) -> Any:
        return json.loads(self._post(path, body))

    def _post(self, path: str, body: Body) -> bytes:
        place = f"{self.endpoint.root}/{path}"
        return b"".join(self.endpoint.stream(place, body, self._seconds, self.cancellation))
