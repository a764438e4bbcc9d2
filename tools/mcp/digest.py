"""A server's answer, short and plain enough to say."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from sonia_tui.config.languages import Language
from sonia_tui.config.strings import tr_in
from sonia_tui.tools.mcp.wording import as_words

DIGEST_CHARACTERS = 300
_READ_CHARACTERS = 4000
_DEEPEST = 7
_MOST_PARTS = 300
_JSON_START = re.compile(r"(?:\A\s*|^)[{\[]", re.M)
_UNSAID = re.compile(
    r"\b(id|uuid|sha|url|etag|cursor|token|secret|password|api key)$|^(ok|success)$"
)
_WRAPPERS = ("result", "results", "data", "items", "content", "text", "value")
_HINT = re.compile(
    r"^[ \t]*\(use .*$| \(use \".*\)$|^[-=#*`|+ \t]+", re.M
)  # git's advice; rules and bullets
_HASH = re.compile(r"\b([0-9a-f]{7})[0-9a-f]{33}\b")


def digest(text: str, language: Language, characters: int = DIGEST_CHARACTERS) -> str:
    """Empty if the answer holds nothing."""
    said = ", ".join(islice(_phrases([*_parts(text)], language, 0), characters))
    said = re.sub(r"(?<=[.:;!?]), ", " ", said)
    said = _HASH.sub(r"\1", " ".join(said.split()))
    if len(said) <= characters:
        return said
    # Whole words only: half of a key would no longer be recognised and hidden.
    return said[: characters + 1].rpartition(" ")[0].rstrip(",;:") + "…"


def _parts(text: str) -> Iterator[Any]:
    """Prose and JSON in their order: a result may have a summary, and then its data."""
    end = 0
    for found in islice(_JSON_START.finditer(text), _MOST_PARTS):
        if found.start() >= end:
            with suppress(ValueError, RecursionError):
                value, after = json.JSONDecoder().raw_decode(text, found.end() - 1)
                if not text[after:].partition("\n")[0].strip():  # "[1] See below" is prose
                    yield from (text[end : found.start()], value)
                    end = after
    yield text[end:]


def _phrases(value: Any, language: Language, depth: int) -> Iterator[str]:
    if depth > _DEEPEST:
        return
    if isinstance(value, dict):
        for key, member in value.items():
            name = as_words(key[:100])
            if _UNSAID.search(name) and len(value) > 1:
                continue
            phrases = _phrases(member, language, depth + 1)
            if first := next(phrases, ""):
                yield first if name in _WRAPPERS else f"{name}: {first}"
                yield from phrases
    elif isinstance(value, list):
        for member in value:
            yield from _phrases(member, language, depth + 1)
    elif isinstance(value, bool):
        yield tr_in(language, "mcp.yes" if value else "mcp.no")
    elif value not in (None, "null"):
        plain = _HINT.sub("", str(value)[:_READ_CHARACTERS])
        lines = filter(None, map(str.strip, plain.split("\n")))
        if text := " ".join(each if each[-1] in ".,:;!?" else f"{each};" for each in lines):
            yield text.removesuffix(";")
