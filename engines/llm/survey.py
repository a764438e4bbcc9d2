"""Asks a server what it runs. Each kind tells its context size in a place of its own."""

import re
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
# "0.6b", "0_5b" or "360M", but not the "a3b" of a mixture's active part.
_SIZE = re.compile(r"(?<![a-z\d.])(0_\d|\d{1,4}(?:\.\d{1,3})?)([bm])(?![a-z\d])", re.I)
_FEWEST_PARAMETERS = 50_000_000  # "1M" in a name is the length of its context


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
    named = _size_in(name.rsplit("/", 1)[-1])
    if context := _number(listed, "max_model_len") or _number(listed, "context_length"):
        return Survey(name, context, parameters=named)  # vLLM and the like

    props = endpoint.page(f"{endpoint.root}/props", cancellation)  # llama.cpp
    if context := _number(props, "default_generation_settings", "n_ctx"):
        tools = _at(props, "chat_template_caps", "supports_tool_calls") is not False
        parameters = _number(listed, "meta", "n_params") or named
        return Survey(name, context, tools, parameters, is_llama_cpp=True)

    for path, rows, name_field, size_field, stated_size in (
        ("/api/ps", "models", "name", "context_length", _size_by_ollama),
        ("/api/v0/models", "data", "id", "loaded_context_length", _size_by_lm_studio),
    ):
        page = endpoint.page(endpoint.root + path, cancellation)
        if isinstance(_at(page, rows), list):
            context = _number(_row(_rows(page, rows), name_field, name), size_field)
            parameters = _size_in(stated_size(endpoint, name, cancellation)) or named
            return Survey(name, context or ASSUMED_CONTEXT, True, parameters, settled=bool(context))
    context = ASSUMED_CONTEXT if endpoint.is_local else _ASSUMED_HOSTED_CONTEXT
    return Survey(name, context, parameters=named, caches_prompts=False)


def busy_slot(
    endpoint: Endpoint, max_tokens: Container[int], cancellation: Cancellation
) -> int | None:
    """The llama-server slot that is at work on a request with one of our token limits."""
    with suppress(SoniaError):
        for slot in _rows(endpoint.page(f"{endpoint.root}/slots", cancellation)):
            if slot.get("is_processing") and _number(slot, "params", "max_tokens") in max_tokens:
                return _number(slot, "id")
    return None


def _size_by_ollama(endpoint: Endpoint, name: str, cancellation: Cancellation) -> object:
    models = _rows(endpoint.page(f"{endpoint.root}/api/tags", cancellation), "models")
    return _at(_row(models, "name", name), "details", "parameter_size")


def _size_by_lm_studio(endpoint: Endpoint, name: str, cancellation: Cancellation) -> object:
    models = _rows(endpoint.page(f"{endpoint.root}/api/v1/models", cancellation), "models")
    return _row(models, "key", name).get("params_string")


def _size_in(text: object) -> int:
    """The number of parameters that it states, or 0."""
    sizes = (
        round(float(number.replace("_", ".")) * (10**9 if unit in "bB" else 10**6))
        for number, unit in _SIZE.findall(str(text))
    )
    return max((size for size in sizes if size >= _FEWEST_PARAMETERS), default=0)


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
