"""Asks a server what it runs. Each kind tells its context size in a place of its own."""

import re
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from sonia_tui.config.errors import SoniaError
from sonia_tui.config.safe_text import quoted
from sonia_tui.config.strings import tr
from sonia_tui.engines.llm.endpoint import Endpoint
from sonia_tui.tools.cancellation import Cancellation
from sonia_tui.tools.shell.elsewhere import is_relayed

# Ollama's and LM Studio's smallest default.
ASSUMED_CONTEXT = 4096
# For a hosted service that does not say. If it is too much, an overflow lowers it.
_ASSUMED_HOSTED_CONTEXT = 32_768
# Smaller models judged little better than chance; docs/language-models.md has the figures.
SMALL_PARAMETERS = 1_000_000_000
LARGE_PARAMETERS = 3_000_000_000
# "0.6b", "0_5b" or "360M", but not the "a3b" of a mixture's active part.
_SIZE = re.compile(r"(?<![a-z\d.])(0_\d|\d{1,4}(?:\.\d{1,3})?)([bm])(?![a-z\d])", re.I)
_FEWEST_PARAMETERS = 50_000_000  # "1M" in a name is the length of its context
_NOT_FOR_CHAT = re.compile(r"embed|rerank|whisper|\btts\b|dall-e|moderation", re.I)


@dataclass(frozen=True)
class Survey:
    model: str
    context: int
    calls_tools: bool = True
    parameters: int = 0  # 0 if unknown
    is_llama_cpp: bool = False
    build: str = ""  # of llama.cpp. Our server for small models only speaks its API
    settled: bool = True  # False until a server that loads models on demand has loaded ours
    caches_prompts: bool = True  # False for an unknown one, which may be a proxy to a paid service
    is_relayed: bool = False  # by Ollama to its cloud
    first_listed: str = ""  # for a server that turns out to have no default model

    @property
    def is_small(self) -> bool:
        return 0 < self.parameters < SMALL_PARAMETERS

    @property
    def is_restricted(self) -> bool:
        return 0 < self.parameters < LARGE_PARAMETERS

    @property
    def is_large(self) -> bool:
        return self.parameters >= LARGE_PARAMETERS


def survey(endpoint: Endpoint, wanted: str, cancellation: Cancellation) -> Survey:
    """Raises SoniaError if the server is down or refuses the key."""
    page = cache(lambda path: endpoint.page(path, cancellation))
    listing = page(f"{endpoint.api}/models")
    models = _rows(listing, "data") or _rows(listing)
    names = [str(row.get("id", "")) for row in models]
    name = wanted or _first_for_chat(names, lambda: page(f"{endpoint.root}/api/tags"))
    listed = _row(models, "id", name) or (models[0] if len(models) == 1 else {})
    named = _size_in(name.rsplit("/", 1)[-1])
    if context := _number(listed, "max_model_len") or _number(listed, "context_length"):
        return Survey(name, context, parameters=named)  # vLLM and the like

    props = page(f"{endpoint.root}/props")  # llama.cpp
    if context := _number(props, "default_generation_settings", "n_ctx"):
        tools = _at(props, "chat_template_caps", "supports_tool_calls") is not False
        parameters = _number(listed, "meta", "n_params") or named
        build = str(_at(props, "build_info") or "")
        return Survey(name, context, tools, parameters, is_llama_cpp=True, build=build)

    if _has_rows(loaded := page(f"{endpoint.root}/api/ps"), "models"):  # Ollama
        tags = _row(_rows(page(f"{endpoint.root}/api/tags"), "models"), "name", name)
        parameters = _size_in(_at(tags, "details", "parameter_size")) or named
        if is_relayed(name, tags):
            return Survey(
                name, _ASSUMED_HOSTED_CONTEXT, True, parameters, caches_prompts=False,
                is_relayed=True,
            )  # fmt: skip
        context = _number(_row(_rows(loaded, "models"), "name", name), "context_length")
        return Survey(name, context or ASSUMED_CONTEXT, True, parameters, settled=bool(context))

    if _has_rows(loaded := page(f"{endpoint.root}/api/v0/models"), "data"):  # LM Studio
        context = _number(_row(_rows(loaded, "data"), "id", name), "loaded_context_length")
        sizes = _row(_rows(page(f"{endpoint.root}/api/v1/models"), "models"), "key", name)
        parameters = _size_in(sizes.get("params_string")) or named
        return Survey(name, context or ASSUMED_CONTEXT, True, parameters, settled=bool(context))

    context = ASSUMED_CONTEXT if endpoint.is_local else _ASSUMED_HOSTED_CONTEXT
    if not wanted and _has_rows(listing, "data") and all(map(_is_of_mlx_lm, models)):
        # It lists every model in the hub's cache, and would load the first in place of its own.
        size = named if len(models) == 1 else 0
        return Survey("default_model", context, True, size, caches_prompts=False, first_listed=name)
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


def _first_for_chat(names: list[str], ollamas_tags: Callable[[], object]) -> str:
    """Raises SoniaError rather than choose a model that sends the user's words elsewhere."""
    chatty = [name for name in names if not _NOT_FOR_CHAT.search(name)]
    rows = _rows(ollamas_tags(), "models") if chatty else []
    tags = {name: _row(rows, "name", name) for name in chatty}
    chatty = [name for name in chatty if "bert" not in str(_at(tags[name], "details", "family"))]
    local = [name for name in chatty if not is_relayed(name, tags[name])]
    if chatty and not local:
        raise SoniaError(tr("llm.only_cloud", model=quoted(chatty[0])))
    return next(iter(local), "")


def _is_of_mlx_lm(row: dict[str, Any]) -> bool:
    return "owned_by" not in row and "/" in str(row.get("id"))


def _has_rows(page: object, field: str) -> bool:
    return isinstance(_at(page, field), list)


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
