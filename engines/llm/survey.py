"""Asks a server what it runs. Each kind tells its context size in a place of its own."""

from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sonia_tui.config.errors import SoniaError
from sonia_tui.engines.llm.endpoint import Endpoint
from sonia_tui.tools.cancellation import Cancellation

# Ollama's and LM Studio's smallest default.
ASSUMED_CONTEXT = 4096
# For a hosted service that does not say. If it is too much, an overflow lowers it.
_ASSUMED_HOSTED_CONTEXT = 32_768
# Smaller models judged little better than chance; docs/language-models.md has the figures.
SMALL_PARAMETERS = 1_000_000_000


@dataclass(frozen=True)
class Survey:
    model: str
    context: int
    calls_tools: bool = True
    parameters: int = 0  # 0 if unknown
    is_llama_cpp: bool = False
    settled: bool = True  # False until a server that loads models on demand has loaded ours
    caches_prompts: bool = True  # False for an unknown one, which may be a proxy to a paid service

    @property
    def is_small(self) -> bool:
        return 0 < self.parameters < SMALL_PARAMETERS


def survey(endpoint: Endpoint, wanted: str, cancellation: Cancellation) -> Survey:
    """Raises SoniaError if the server is down or refuses the key."""
    models = _rows(endpoint.page(f"{endpoint.api}/models", cancellation), "data")
    chatty = (str(row.get("id", "")) for row in models if "embed" not in str(row.get("id")))
    name = wanted or next(chatty, "")
    listed = _row(models, "id", name) or (models[0] if len(models) == 1 else {})
    if context := _number(listed, "max_model_len") or _number(listed, "context_length"):
        return Survey(name, context)  # vLLM and the like

    props = endpoint.page(f"{endpoint.root}/props", cancellation)  # llama.cpp
    if context := _number(props, "default_generation_settings", "n_ctx"):
        tools = _at(props, "chat_template_caps", "supports_tool_calls") is not False
        parameters = _number(listed, "meta", "n_params")
        return Survey(name, context, tools, parameters, is_llama_cpp=True)

    for path, rows, name_field, size_field in (
        ("/api/ps", "models", "name", "context_length"),  # Ollama
        ("/api/v0/models", "data", "id", "loaded_context_length"),  # LM Studio
    ):
        page = endpoint.page(endpoint.root + path, cancellation)
        if isinstance(_at(page, rows), list):
            context = _number(_row(_rows(page, rows), name_field, name), size_field)
            return Survey(name, context or ASSUMED_CONTEXT, settled=bool(context))
    context = ASSUMED_CONTEXT if endpoint.is_local else _ASSUMED_HOSTED_CONTEXT
    return Survey(name, context, caches_prompts=False)


def busy_slot(
    endpoint: Endpoint, max_tokens: Container[int], cancellation: Cancellation
) -> int | None:
    """The llama-server slot that is at work on a request with one of our token limits."""
    with suppress(SoniaError):
        for slot in _rows(endpoint.page(f"{endpoint.root}/slots", cancellation)):
            if slot.get("is_processing") and _number(slot, "params", "max_tokens") in max_tokens:
                return _number(slot, "id")
    return None


def _at(value: object, *path: str) -> object:
    for field in path:
        value = value.get(field) if isinstance(value, dict) else None
    return value


def _number(value: object, *path: str) -> int:
    number = _at(value, *path)
    return number if isinstance(number, int) and number > 0 else 0


def _rows(value: object, *path: str) -> list[dict[str, Any]]:
    rows = _at(value, *path)
    return [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []


def _row(rows: list[dict[str, Any]], field: str, name: str) -> dict[str, Any]:
    return next((row for row in rows if row.get(field) in (name, f"{name}:latest")), {})
