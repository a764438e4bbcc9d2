"""Whether the language model, and so all that enters the conversation, is on another machine."""

import re
from collections.abc import Mapping
from typing import Any

from sonia_tui.config.settings import Settings

_CLOUD = re.compile(r":([^/]*-)?cloud$", re.I)
_SECONDS = 3


def model_is_elsewhere(settings: Settings) -> bool:
    """In doubt, it is. May ask a server on this machine what it does with the model."""
    if settings.llm_via_pi or not settings.llm_base_url:
        return settings.llm_via_pi
    import httpx2

    from sonia_tui.config.system import http

    url = http.web_address(settings.llm_base_url)
    if not url or not http.is_this_machine(url.host):
        return True
    if not (name := settings.llm_model or settings.model):
        return False  # a relayed model is used only when it is named
    root = url.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/v1")
    key = settings.llm_api_key.strip()
    try:
        with http.client(headers={"Authorization": f"Bearer {key}"} if key else {}) as client:
            page = client.get(url.copy_with(path=f"{root}/api/tags"), timeout=_SECONDS)
    except (httpx2.HTTPError, UnicodeError):
        return True
    try:
        rows = [row for row in page.json()["models"] if row["name"] in (name, f"{name}:latest")]
    except (ValueError, KeyError, TypeError):
        rows = []  # it is not Ollama
    return is_relayed(name, rows[0] if rows else {})


def is_relayed(name: str, tags: Mapping[str, Any]) -> bool:
    """By Ollama to its cloud. `tags` is the model's row in /api/tags."""
    return bool(tags.get("remote_host") or tags.get("remote_model") or _CLOUD.search(name))
