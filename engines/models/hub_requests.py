"""Requests to the Hugging Face hub, and what its refusals mean."""

import os
import re
import time
from contextlib import AbstractContextManager

import httpx2
import huggingface_hub
from huggingface_hub import constants

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.safe_text import quoted
from sonia_tui.config.strings import tr
from sonia_tui.config.system import http
from sonia_tui.engines.models.passing import PassingError

LONGEST_WAIT_SECONDS = 60.0
_RETRIES = 3
_REDIRECTS = 5


class Refused(SoniaError):
    """The hub has no such file, or not for this user."""


def ask(method: str, path: str, what: str, retry_seconds: float) -> httpx2.Response:
    """Waits out a busy hub. The answer may be a redirect to its store of large files."""
    if constants.HF_HUB_OFFLINE:
        raise PassingError(tr("models.offline", what=what))
    waits: list[float] = []
    while (response := _answer(method, path)).is_error:
        fault = refusal(what, response)
        waits.append(wait_asked(response) or (len(waits) + 1) * retry_seconds)
        is_hopeless = len(waits) > _RETRIES or sum(waits) > LONGEST_WAIT_SECONDS
        if is_hopeless or not isinstance(fault, PassingError):
            raise fault
        time.sleep(waits[-1])
    return response


def stream(path: str, start: int) -> AbstractContextManager[httpx2.Response]:
    return _client(constants.HF_HUB_DOWNLOAD_TIMEOUT).stream(
        "GET", _endpoint() + path, headers={"Range": f"bytes={start}-"}, follow_redirects=True
    )


def refusal(what: str, response: httpx2.Response) -> SoniaError:
    status = response.status_code
    if status in (401, 403):
        text = tr("models.refused", what=what, status=status)
    elif status == 404:
        text = tr("models.not_found", what=what)
    else:
        text = tr("models.hub_failed", what=what, status=status)
    if said := quoted(response.headers.get("X-Error-Message", "")):
        text = f"{text} {tr('llm.it_said', detail=said)}"
    return PassingError(text) if status in (408, 429) or status >= 500 else Refused(text)


def wait_asked(response: httpx2.Response) -> float:
    until_reset = re.search(r"\bt=(\d{1,9})", response.headers.get("RateLimit", ""))
    stated = float(until_reset[1]) if until_reset and response.status_code == 429 else 0.0
    return http.retry_after(response.headers) or stated


def cause_of(error: Exception) -> str:
    return quoted(str(error)) or type(error).__name__


def not_a_hub() -> SoniaError:
    """As a network's sign-in page answers."""
    return PassingError(tr("models.not_a_hub", endpoint=_endpoint()))


def _answer(method: str, path: str) -> httpx2.Response:
    client = _client(constants.HF_HUB_ETAG_TIMEOUT)
    try:
        response = client.request(method, _endpoint() + path)
        for _ in range(_REDIRECTS):  # of a renamed repository, or a small file
            if not response.next_request or "X-Linked-Size" in response.headers:
                break
            earlier, response = response.headers, client.send(response.next_request)
            if "X-Repo-Commit" in earlier:
                response.headers.setdefault("X-Repo-Commit", earlier["X-Repo-Commit"])
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        text = tr("models.unreachable", endpoint=_endpoint(), cause=cause_of(error))
        raise PassingError(text) from error
    return response


def _client(seconds: float) -> httpx2.Client:
    headers = {"Accept-Encoding": "identity"}
    if not constants.HF_HUB_DISABLE_IMPLICIT_TOKEN and (token := huggingface_hub.get_token()):
        headers["Authorization"] = f"Bearer {token}"  # httpx2 drops it when sent on to a CDN
    return http.client(headers=headers, timeout=seconds)


def _endpoint() -> str:
    return (os.environ.get("HF_ENDPOINT") or constants.ENDPOINT).rstrip("/")
