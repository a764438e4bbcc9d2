"""A connection to a speech server with OpenAI's audio API, such as audio.cpp's."""

import json
from collections.abc import Iterator
from typing import Any, Literal

import httpx2

from sonia_tui.config.errors import SoniaError, UsageError
from sonia_tui.config.safe_text import quoted
from sonia_tui.config.strings import tr
from sonia_tui.config.system import http

TIMEOUT = httpx2.Timeout(30.0, connect=3.0)
MAX_BYTES = 32_000_000  # of one answer: minutes of speech


class RefusedError(SoniaError):
    """The server answered with an error, and gave `reason`."""

    def __init__(self, text: str, reason: str) -> None:
        super().__init__(text)
        self.reason = reason


class SpeechServer:
    def __init__(self, url: str, task: Literal["asr", "tts"], model: str, key: str) -> None:
        if not (base := http.web_address(url.strip().rstrip("/").removesuffix("/v1") + "/v1/")):
            raise UsageError(tr("speech.bad_url", flag=f"--{task}-url"))
        self.address = base.netloc.decode()  # without any password
        self._task = task
        self._model = model
        self._key = key
        self.client = http.client(
            base_url=base,
            headers={b"Authorization": f"Bearer {key}".encode()} if key else {},
            timeout=TIMEOUT,
        )

    @property
    def name(self) -> str:
        return f"{self._model} @ {self.address}" if self._model else self.address

    def model(self) -> str:
        """The one that the user named, or else the server's first for this task."""
        if not self._model:
            fitting = (row for row in self._listed() if row.get("task", self._task) == self._task)
            self._model = str(next((row["id"] for row in fitting if "id" in row), ""))
        if not self._model:
            flag = f"--{self._task}-model"
            raise SoniaError(tr("speech.server_no_model", address=self.address, flag=flag))
        return self._model

    def streams(self) -> bool:
        """Whether audio.cpp has the model set up to hear as the sound arrives."""
        rows = self._listed()
        return any(row.get("id") == self.model() and row.get("mode") == "streaming" for row in rows)

    def field(self, method: str, route: str, name: str, kind: type, **request: Any) -> Any:
        """One field of a JSON answer."""
        try:
            value = json.loads(b"".join(self.blocks(method, route, **request)))[name]
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise self.malformed() from error
        if not isinstance(value, kind):
            raise self.malformed()
        return value

    def blocks(self, method: str, route: str, **request: Any) -> Iterator[bytes]:
        """The answer as it arrives."""
        try:
            with self.client.stream(method, route, **request) as response:
                if not response.is_success:
                    raise self._refusal(response)
                for block in response.iter_bytes():
                    if response.num_bytes_downloaded > MAX_BYTES:
                        raise self.malformed()
                    yield block
        except httpx2.HTTPError as error:
            cause = self._without_key(str(error) or type(error).__name__)
            raise SoniaError(tr("speech.server_down", address=self.address, cause=cause)) from error

    def malformed(self) -> SoniaError:
        return SoniaError(tr("speech.server_malformed", address=self.address))

    def _listed(self) -> list[dict[str, Any]]:
        return [row for row in self.field("GET", "models", "data", list) if isinstance(row, dict)]

    def _refusal(self, response: httpx2.Response) -> RefusedError:
        body = next(response.iter_bytes(4096), b"").decode(errors="replace")
        reason = quoted(self._without_key(http.error_text(body))) or tr("llm.no_reason")
        status = response.status_code
        key = "speech.server_key" if status in (401, 403) else "speech.server_refused"
        return RefusedError(tr(key, address=self.address, status=status, reason=reason), reason)

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "…") if self._key else text
